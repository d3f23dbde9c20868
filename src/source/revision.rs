//! The files of one commit, read from git's objects.

use std::sync::Arc;

use super::git::{Mode, ObjectId, Repository, TreeEntry};
use super::{Entry, Files, ReadError, RepoPath, SourceError};

#[derive(Clone)]
pub struct Revision {
    pub repository: Arc<Repository>,
    pub commit: ObjectId,
    tree: ObjectId,
    /// The checkout's root inside the repository; empty when they are the same.
    root: String,
}

impl Revision {
    /// The revision `name`, rooted at the folder in which the repository was discovered.
    pub fn open(repository: Arc<Repository>, name: &str) -> Result<Self, SourceError> {
        let (commit, tree) = repository.resolve(name)?;
        Ok(Self { root: repository.prefix.clone(), repository, commit, tree })
    }

    /// The same commit, rooted one folder further up.
    pub fn parent_folder(&self) -> Option<Self> {
        let root = RepoPath::new(&self.root)?.folder().to_owned();
        Some(Self { root, ..self.clone() })
    }

    pub fn blob_id(&self, path: &RepoPath) -> Result<ObjectId, ReadError> {
        child(&self.folder(path.folder())?, path.name(), Mode::File)
    }

    /// The files under `folder` that `other` does not have with the same content.
    pub fn files_not_in(&self, other: &Self, folder: &str) -> Vec<RepoPath> {
        let (own, others) = (self.folder(folder).unwrap_or_default(), other.folder(folder).unwrap_or_default());
        let differing =
            own.iter().filter(|entry| !others.iter().any(|same| same.id == entry.id && same.name == entry.name));
        let named = differing.filter_map(|entry| Some((entry.mode, RepoPath::within(folder, &entry.name)?)));
        named
            .flat_map(
                |(mode, path)| if mode == Mode::Folder { self.files_not_in(other, path.as_str()) } else { vec![path] },
            )
            .collect()
    }

    fn folder(&self, folder: &str) -> Result<Arc<[TreeEntry]>, ReadError> {
        let mut names = self.root.split('/').chain(folder.split('/')).filter(|name| !name.is_empty());
        names.try_fold(self.repository.tree(&self.tree)?, |tree, name| {
            self.repository.tree(&child(&tree, name, Mode::Folder)?)
        })
    }
}

fn child(tree: &[TreeEntry], name: &str, mode: Mode) -> Result<ObjectId, ReadError> {
    match tree.iter().find(|entry| entry.name == name) {
        Some(entry) if entry.mode == mode => Ok(entry.id.clone()),
        Some(entry) if entry.mode == Mode::Link => Err(ReadError::Link),
        _ => Err(ReadError::Absent),
    }
}

impl Files for Revision {
    fn entries(&self, folder: &str) -> Result<Vec<Entry>, ReadError> {
        let entry = |found: &TreeEntry| {
            Some(Entry { path: RepoPath::within(folder, &found.name)?, is_folder: found.mode == Mode::Folder })
        };
        Ok(self.folder(folder)?.iter().filter_map(entry).collect())
    }

    fn files_under(&self, folder: &str) -> Vec<RepoPath> {
        let tree = self.folder(folder).unwrap_or_default();
        self.repository.read_ahead(tree.iter().filter(|entry| entry.mode == Mode::Folder).map(|entry| &entry.id));
        let entries = self.entries(folder).unwrap_or_default().into_iter();
        entries
            .flat_map(|entry| if entry.is_folder { self.files_under(entry.path.as_str()) } else { vec![entry.path] })
            .collect()
    }

    fn file(&self, path: &RepoPath) -> Result<(ObjectId, Vec<u8>), ReadError> {
        let id = self.blob_id(path)?;
        self.repository.blob(&id).map(|bytes| (id, bytes))
    }
}
