//! A generated CRD is missing from the kustomization beside it, or the kustomization lists a file that is not there.
//!
//! Installs that apply the kustomization skip that kind, or fail.
//!
//! Bad: a new file in `_crds/bases`, and nothing else.
//!
//! Good: the file under `resources` in `_crds/kustomization.yaml`.

use super::{Context, Finding, Rule, Severity};
use crate::source::RepoPath;

pub fn check(context: &Context) -> Vec<Finding> {
    let mut found = Vec::new();
    let covers = |entry: &str, file: &RepoPath| file.as_str() == entry || file.is_under(entry);
    for folder in &context.crd_folders {
        let Some(listed) = &folder.listed else { continue };
        for crd in folder.crds.iter().filter(|crd| !listed.iter().any(|entry| covers(&entry.text, crd.at.path()))) {
            if !context.may_call_absent(Rule::UnlistedCrd, "the kustomization", folder.unread_listing.as_ref()) {
                break;
            }
            let at = listed.last().map_or(folder.kustomization.at(0), |last| last.at.clone());
            let message = format!(
                "the kustomization leaves out the CRD `{}.{}`. Add its file to `resources`",
                crd.plural, crd.group
            );
            found.push(
                Finding::new(Severity::Error, Rule::UnlistedCrd, at, message).related("the CRD", crd.at.path().at(0)),
            );
        }
        for entry in listed.iter().filter(|entry| !folder.files.iter().any(|file| covers(&entry.text, file))) {
            let name = entry.text.rsplit('/').next().unwrap_or_default();
            let message = format!("the kustomization lists `{name}`, which is not there. Correct or remove the entry");
            found.push(Finding::new(Severity::Error, Rule::UnlistedCrd, entry.at.clone(), message));
        }
    }
    found
}
