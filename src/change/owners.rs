//! Who can approve a change, by the nearest OWNERS files.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::{enclosing_folders, is_vendored};
use crate::manifest::yaml;
use crate::source::{Citation, RepoPath, Snapshot};

const ROOT: &str = "";

#[derive(Serialize, JsonSchema)]
pub struct Owners {
    pub at: Citation,
    pub approvers: Vec<String>,
    pub reviewers: Vec<String>,
}

pub fn nearest_owners(snapshot: &Snapshot, paths: &[RepoPath]) -> Vec<Owners> {
    let one_of_each_folder = paths.iter().unique_by(|path| if is_vendored(path) { ROOT } else { path.folder() });

    let nearest = one_of_each_folder.filter_map(|path| {
        // A library's own OWNERS have no say here.
        let folders = enclosing_folders(path).filter(|_| !is_vendored(path));
        folders.chain([ROOT]).find_map(|folder| Owners::read(snapshot, folder))
    });
    nearest.unique_by(|owners| owners.at.clone()).collect()
}

impl Owners {
    /// `None` unless the folder has a file that names approvers.
    fn read(snapshot: &Snapshot, folder: &str) -> Option<Self> {
        let path = RepoPath::within(folder, "OWNERS")?;
        let documents = yaml::read(&snapshot.read(&path)?, &|_| ()).nodes;

        let [approvers, reviewers] = ["approvers", "reviewers"].map(|key| {
            let items = documents.iter().flat_map(|document| document.items(&[key]));
            items.filter_map(|name| name.as_str().map(str::to_owned)).collect_vec()
        });
        (!approvers.is_empty()).then(|| Self { at: path.at(0), approvers, reviewers })
    }
}
