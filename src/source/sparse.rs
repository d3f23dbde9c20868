//! The files that a sparse checkout leaves off the disk. They are still part of it, so they are read from git.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use super::work_tree::WorkTree;
use super::{Entry, Files, ObjectId, ReadError, RepoPath, Repository};

/// A work tree, with whatever git leaves out of it.
pub struct Completed {
    pub disk: WorkTree,
    pub repository: Option<Arc<Repository>>,
    left_out: BTreeMap<RepoPath, ObjectId>,
}

impl Completed {
    pub fn new(disk: WorkTree, repository: Option<Repository>) -> Self {
        let left_out = repository.as_ref().and_then(Repository::sparse_files).unwrap_or_default();
        Self { disk, repository: repository.map(Arc::new), left_out }
    }

    pub fn files_under(&self, folder: &str) -> Vec<RepoPath> {
        self.disk.files_under(folder).into_iter().chain(self.left_out_under(folder).cloned()).collect()
    }

    fn left_out_under(&self, folder: &str) -> impl Iterator<Item = &RepoPath> {
        let files =
            self.left_out.range((RepoPath::new(folder).map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded));
        let near = files.map(|(path, _)| path).take_while(move |path| path.as_str().starts_with(folder));
        near.filter(move |path| folder.is_empty() || path.is_under(folder))
    }
}

impl Files for Completed {
    fn entries(&self, folder: &str) -> Result<Vec<Entry>, ReadError> {
        let left_out: Vec<_> = self.left_out_under(folder).filter_map(|path| Entry::towards(path, folder)).collect();
        match self.disk.entries(folder) {
            Err(ReadError::Absent) if !left_out.is_empty() => Ok(left_out),
            on_disk => Ok(on_disk?.into_iter().chain(left_out).collect()),
        }
    }

    fn file(&self, path: &RepoPath) -> Result<(ObjectId, Vec<u8>), ReadError> {
        match (self.disk.file(path), self.repository.as_ref().zip(self.left_out.get(path))) {
            (Err(ReadError::Absent), Some((repository, id))) => Ok((id.clone(), repository.blob(id)?)),
            (on_disk, _) => on_disk,
        }
    }
}
