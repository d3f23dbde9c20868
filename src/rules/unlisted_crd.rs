//! A generated CRD is missing from the kustomization beside it, or the kustomization lists a file that is not there.
//!
//! Installs that apply the kustomization skip that kind, or fail.
//!
//! Bad: a new file in `_crds/bases`, and nothing else.
//!
//! Good: the file under `resources` in `_crds/kustomization.yaml`.

use super::{Finding, Rule, RuleContext, Severity};
use crate::manifest::Word;
use crate::model::install::Crd;
use crate::source::{Citation, RepoPath};

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for folder in &context.crd_folders {
        let Some(listed) = &folder.listed else { continue };

        let end_of_list = listed.last().map_or(folder.kustomization.at(0), |last| last.at.clone());
        let unlisted =
            folder.crds.iter().filter(|crd| !listed.iter().any(|entry| covers(entry, crd.at.path()))).filter(|_| {
                context.may_call_absent(Rule::UnlistedCrd, "the kustomization", folder.unread_listing.as_ref())
            });
        found.extend(
            unlisted.map(|crd| Finding { severity: context.severity_of_absence(), ..left_out(crd, &end_of_list) }),
        );

        let dangling = listed.iter().filter(|entry| !folder.files.iter().any(|file| covers(entry, file)));
        found.extend(dangling.map(not_there));
    }
    found
}

fn covers(entry: &Word<Citation>, file: &RepoPath) -> bool {
    file.as_str() == entry.text || file.is_under(&entry.text)
}

fn left_out(Crd { plural, group, at, .. }: &Crd, end_of_list: &Citation) -> Finding {
    let message = format!("the kustomization leaves out the CRD `{plural}.{group}`. Add its file to `resources`");
    Finding::new(Severity::Error, Rule::UnlistedCrd, end_of_list.clone(), message).related("the CRD", at.path().at(0))
}

fn not_there(entry: &Word<Citation>) -> Finding {
    let name = entry.text.rsplit('/').next().unwrap_or_default();
    let message = format!("the kustomization lists `{name}`, which is not there. Correct or remove the entry");
    Finding::new(Severity::Error, Rule::UnlistedCrd, entry.at.clone(), message)
}
