//! Which revision the evidence is about.

use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::Evidence;
use crate::answer::Error;
use crate::model::Target;
use crate::source::{Release, Repository, SourceError};

#[derive(Serialize, JsonSchema)]
pub struct Build {
    pub basis: Basis,
    /// Which revision was used, and how sure that is.
    pub description: String,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "BuildBasis")]
pub enum Basis {
    Rev,
    Log,
    Binary,
    Image,
    WorkTree,
}

/// What one piece of evidence says the revision is.
struct Claim {
    basis: Basis,
    revision: String,
    /// Where it says so.
    witness: String,
    is_dirty: bool,
}

impl Build {
    /// Also gives where to read, and a message for each piece of evidence that says otherwise.
    pub fn identify(target: &Target, evidence: &Evidence) -> Result<(Self, Target, Vec<String>), Error> {
        let mut claims = claims(evidence);
        if let Some(revision) = &target.revision {
            claims.insert(
                0,
                Claim { basis: Basis::Rev, revision: revision.clone(), witness: "--rev".to_owned(), is_dirty: false },
            );
        }
        let Some((chosen, others)) = claims.split_first() else {
            let description = "the work tree, since nothing names a build; what is deployed may differ".to_owned();
            return Ok((Self { basis: Basis::WorkTree, description }, target.clone(), Vec::new()));
        };
        let repository = target.repository()?;
        let commit = chosen.commit(&repository).map_err(|error| match chosen.basis {
            Basis::Rev => Error::from(error),
            _ => Error::MissingBuild {
                revision: chosen.revision.clone(),
                witness: chosen.witness.clone(),
                fetch: chosen.fetch(&error),
            },
        })?;
        let differs = |other: &&Claim| other.commit(&repository).ok().as_ref() != Some(&commit);
        let conflict = |other: &Claim| {
            format!("{} says {}, but {} says {}", chosen.witness, chosen.revision, other.witness, other.revision)
        };
        let certainty = match chosen.basis {
            _ if chosen.is_dirty => "it was built with uncommitted changes, so its code may differ",
            Basis::Image => "likely but not sure, since any image can be given any tag",
            Basis::Rev if others.is_empty() => "nothing shows that this is what is deployed",
            Basis::Rev if others.iter().any(|other| differs(&other)) => "the evidence says otherwise",
            Basis::Rev => "the evidence agrees",
            _ => "the build itself recorded this",
        };
        let description = format!("{}, from {}; {certainty}", chosen.revision, chosen.witness);
        Ok((
            Self { basis: chosen.basis, description },
            target.at(&commit),
            others.iter().filter(differs).map(conflict).collect(),
        ))
    }
}

impl Claim {
    fn commit(&self, repository: &Repository) -> Result<String, SourceError> {
        Ok(repository.resolve(&self.revision)?.0.as_str().to_owned())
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
fn claims(evidence: &Evidence) -> Vec<Claim> {
    let hash = |text: Option<&str>| {
        text.filter(|text| text.len() >= 7 && text.chars().all(|c| c.is_ascii_hexdigit())).map(str::to_owned)
    };
    let tag = |text: Option<&str>| text.filter(|text| Release::is_tag(text)).map(str::to_owned);
    let logged = || {
        let version = evidence.log.as_ref()?.run.version.as_ref()?;
        let revision = hash(version.git_commit.as_deref()).or(tag(version.git_version.as_deref()))?;
        let is_dirty = version.git_tree_state.as_deref() == Some("dirty");
        Some(Claim { basis: Basis::Log, revision, witness: format!("the version line at {}", version.at), is_dirty })
    };
    let built = || {
        let (name, info) = evidence.binary.as_ref()?;
        let revision = hash(info.variable("gitCommit"))
            .or(hash(info.vcs_revision.as_deref()))
            .or(tag(info.module_version.as_deref()))?;
        let is_dirty = info.variable("gitTreeState") == Some("dirty") || info.vcs_modified == Some(true);
        Some(Claim { basis: Basis::Binary, revision, witness: format!("the build information of {name}"), is_dirty })
    };
    let tagged = || {
        let image = evidence.deployed.as_ref()?.container.image.as_ref()?;
        let revision = tag(image.text.split('@').next()?.rsplit(':').next())?;
        Some(Claim {
            basis: Basis::Image,
            revision,
            witness: format!("the image tag at {}", image.at),
            is_dirty: false,
        })
    };
    [logged(), built(), tagged()].into_iter().flatten().collect()
}
