//! Which revision the evidence is about.

use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::BuildEvidence;
use crate::answer::Error;
use crate::model::Target;
use crate::source::{Release, Repository, SourceError};
use crate::supplied::run::LoggedRun;

#[derive(Serialize, JsonSchema)]
pub struct Build {
    pub basis: BuildBasis,
    /// Which revision was used, and how sure that is.
    pub description: String,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum BuildBasis {
    Rev,
    Log,
    Binary,
    Image,
    WorkTree,
}

/// What one piece of evidence says the revision is.
struct Claim {
    basis: BuildBasis,
    revision: String,
    /// Where it says so.
    witness: String,
    is_dirty: bool,
}

impl Build {
    /// Also gives where to read, and a message for each piece of evidence that says otherwise.
    pub fn identify(target: &Target, evidence: &BuildEvidence) -> Result<(Self, Target, Vec<String>), Error> {
        let claims = claims(target, evidence);
        let Some((chosen, others)) = claims.split_first() else {
            let description = "the work tree, since nothing names a build; what is deployed may differ".to_owned();
            return Ok((Self { basis: BuildBasis::WorkTree, description }, target.clone(), Vec::new()));
        };

        let repository = target.repository()?;
        let commit = chosen.commit(&repository).map_err(|error| chosen.not_found(error))?;
        let differing = others.iter().filter(|other| other.commit(&repository).ok().as_ref() != Some(&commit));
        let conflicts = Vec::from_iter(differing.map(|other| {
            format!("{} says {}, but {} says {}", chosen.witness, chosen.revision, other.witness, other.revision)
        }));

        let certainty = match chosen.basis {
            _ if chosen.is_dirty => "it was built with uncommitted changes, so its code may differ",
            BuildBasis::Image => "likely but not sure, since any image can be given any tag",
            BuildBasis::Rev if others.is_empty() => "nothing shows that this is what is deployed",
            BuildBasis::Rev if !conflicts.is_empty() => "the evidence says otherwise",
            BuildBasis::Rev => "the evidence agrees",
            _ => "the build itself recorded this",
        };
        let description = format!("{}, from {}; {certainty}", chosen.revision, chosen.witness);
        Ok((Self { basis: chosen.basis, description }, target.at(&commit), conflicts))
    }
}

impl Claim {
    fn commit(&self, repository: &Repository) -> Result<String, SourceError> {
        Ok(repository.resolve(&self.revision)?.0.as_str().to_owned())
    }

    fn not_found(&self, error: SourceError) -> Error {
        match self.basis {
            BuildBasis::Rev => error.into(),
            _ => Error::MissingBuild {
                revision: self.revision.clone(),
                witness: self.witness.clone(),
                fetch: self.fetch(&error),
            },
        }
    }

    /// The revision is a hash or a release tag, so it needs no quotes.
    fn fetch(&self, error: &SourceError) -> String {
        match error {
            _ if self.revision.len() == 40 => format!("git fetch origin {}", self.revision),
            _ if self.revision.starts_with('v') => format!("git fetch origin tag {}", self.revision),
            SourceError::ShallowClone(_) => "git fetch --unshallow --tags".to_owned(),
            _ => "git fetch --tags origin".to_owned(),
        }
    }
}

/// The surest first.
fn claims(target: &Target, evidence: &BuildEvidence) -> Vec<Claim> {
    let by_option = target.revision.clone().map(|revision| Claim {
        basis: BuildBasis::Rev,
        revision,
        witness: "--rev".to_owned(),
        is_dirty: false,
    });
    [by_option, claim_of_log(evidence), claim_of_binary(evidence), claim_of_image(evidence)]
        .into_iter()
        .flatten()
        .collect()
}

impl LoggedRun {
    /// The commit or release that its version line names.
    pub(super) fn revision(&self) -> Option<String> {
        let version = self.version.as_ref()?;
        as_hash(version.git_commit.as_deref()).or(as_tag(version.git_version.as_deref()))
    }
}

fn claim_of_log(evidence: &BuildEvidence) -> Option<Claim> {
    let run = &evidence.log.as_ref()?.run;
    let (version, revision) = run.version.as_ref().zip(run.revision())?;

    let is_dirty = version.git_tree_state.as_deref() == Some("dirty");
    Some(Claim { basis: BuildBasis::Log, revision, witness: format!("the version line at {}", version.at), is_dirty })
}

fn claim_of_binary(evidence: &BuildEvidence) -> Option<Claim> {
    let (name, info) = evidence.binary.as_ref()?;
    let revision = as_hash(info.variable("gitCommit"))
        .or(as_hash(info.vcs_revision.as_deref()))
        .or(as_tag(info.module_version.as_deref()))?;

    let is_dirty = info.variable("gitTreeState") == Some("dirty") || info.vcs_modified == Some(true);
    Some(Claim { basis: BuildBasis::Binary, revision, witness: format!("the build information of {name}"), is_dirty })
}

fn claim_of_image(evidence: &BuildEvidence) -> Option<Claim> {
    let component = evidence.component.clone().unwrap_or_else(|| evidence.profile.main_name());
    let (tag, at) = evidence.configuration.as_ref()?.image_tag(evidence.profile, &component)?;

    let witness = format!("the image tag at {at}");
    Some(Claim { basis: BuildBasis::Image, revision: as_tag(Some(tag))?, witness, is_dirty: false })
}

fn as_hash(text: Option<&str>) -> Option<String> {
    text.filter(|text| text.len() >= 7 && text.chars().all(|c| c.is_ascii_hexdigit())).map(str::to_owned)
}

fn as_tag(text: Option<&str>) -> Option<String> {
    text.filter(|text| Release::is_tag(text)).map(str::to_owned)
}
