//! Who can approve a change, by the nearest OWNERS files.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::manifest::yaml;
use crate::source::{Citation, RepoPath, Snapshot};

#[derive(Serialize, JsonSchema)]
pub struct Owners {
    pub at: Citation,
    pub approvers: Vec<String>,
    pub reviewers: Vec<String>,
}

pub fn of(snapshot: &Snapshot, paths: &[RepoPath]) -> Vec<Owners> {
    let read = |folder: &str| {
        let path = RepoPath::within(folder, "OWNERS")?;
        let documents = yaml::read(&snapshot.read(&path)?, &|_| ()).nodes;
        let names = |key| {
            documents
                .iter()
                .flat_map(|document| document.items(&[key]))
                .filter_map(|name| name.as_str().map(str::to_owned))
                .collect_vec()
        };
        Some(Owners { at: path.at(0), approvers: names("approvers"), reviewers: names("reviewers") })
            .filter(|owners| !owners.approvers.is_empty())
    };
    let nearest = |folder: &str| {
        std::iter::successors(Some(folder), |folder| {
            (!folder.is_empty()).then(|| folder.rsplit_once('/').map_or("", |(outer, _)| outer))
        })
        .find_map(read)
    };
    let folders = paths.iter().map(|path| if path.is_under("vendor") { "" } else { path.folder() }).unique();
    folders.filter_map(nearest).unique_by(|owners| owners.at.clone()).collect()
}
