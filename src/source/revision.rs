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
    pub(super) fn parent_folder(&self) -> Option<Self> {
        let root = RepoPath::new(&self.root)?.folder().to_owned();
        Some(Self { root, ..self.clone() })
    }

    /// The repository as seen from the checkout's root, which may be above the folder in which it was discovered.
    pub(super) fn repository_at_root(&self) -> Result<Repository, SourceError> {
        let depth = |folder: &str| folder.split_terminator('/').count();
        self.repository.further_up(depth(&self.repository.prefix) - depth(&self.root))
    }

    pub(super) fn blob_id(&self, path: &RepoPath) -> Result<ObjectId, ReadError> {
        child(&self.folder(path.folder())?, path.name(), Mode::File)
    }

    /// The files under `folder` that `other` does not have with the same content.
    pub(super) fn files_not_in(&self, other: &Self, folder: &str) -> Result<Vec<RepoPath>, SourceError> {
        let (own, others) = (self.whole_folder(folder)?, other.whole_folder(folder)?);
        let differing =
            own.iter().filter(|entry| !others.iter().any(|same| same.id == entry.id && same.name == entry.name));

        let mut files = Vec::new();
        for (mode, path) in differing.filter_map(|entry| Some((entry.mode, RepoPath::within(folder, &entry.name)?))) {
            match mode {
                Mode::Folder => files.extend(self.files_not_in(other, path.as_str())?),
                Mode::File | Mode::Link => files.push(path),
            }
        }
        Ok(files)
    }

    /// Every file at any depth. `on_failure` is told of each folder that cannot be listed.
    pub fn files_under(&self, folder: &str, on_failure: &dyn Fn(&str, ReadError)) -> Vec<RepoPath> {
        let tree = self.folder(folder).map_err(|error| on_failure(folder, error)).unwrap_or_default();
        self.repository.read_ahead(tree.iter().filter(|entry| entry.mode == Mode::Folder).map(|entry| &entry.id));

        let mut files = Vec::new();
        for entry in self.entries(folder).unwrap_or_default() {
            match entry.is_folder {
                true => files.extend(self.files_under(entry.path.as_str(), on_failure)),
                false => files.push(entry.path),
            }
        }
        files
    }

    /// Whether the clone cannot list the root or a folder in it.
    pub(super) fn lacks_top_folders(&self) -> bool {
        let Ok(root) = self.whole_folder("") else { return true };
        root.iter().any(|entry| entry.mode == Mode::Folder && self.whole_folder(&entry.name).is_err())
    }

    /// Empty for a folder that the revision does not have, and an error for one that only the clone lacks.
    fn whole_folder(&self, folder: &str) -> Result<Arc<[TreeEntry]>, SourceError> {
        match self.folder(folder) {
            Err(ReadError::MissingObject) => Err(SourceError::MissingObjects(format!("{:.9}", self.commit.as_str()))),
            listed => Ok(listed.unwrap_or_default()),
        }
    }

    fn folder(&self, folder: &str) -> Result<Arc<[TreeEntry]>, ReadError> {
        let mut names = self.root.split('/').chain(folder.split('/')).filter(|name| !name.is_empty());
        names.try_fold(self.repository.tree(&self.tree)?, |tree, name| {
            self.repository.tree(&child(&tree, name, Mode::Folder)?)
        })
    }
}

fn child(tree: &[TreeEntry], name: &str, mode: Mode) -> Result<ObjectId, ReadError> {
    let mut named = tree.iter().filter(|entry| entry.name == name);
    match named.next() {
        Some(_) if name.contains(char::REPLACEMENT_CHARACTER) && named.next().is_some() => {
            Err(ReadError::AmbiguousName)
        }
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

    fn file(&self, path: &RepoPath) -> Result<(ObjectId, Vec<u8>), ReadError> {
        let id = self.blob_id(path)?;
        self.repository.blob(&id).map(|bytes| (id, bytes))
    }
}
