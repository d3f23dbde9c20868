//! The files of a checkout as they stand on disk.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::journal::SourceQuery;
use super::{Entry, Files, Journal, ObjectId, ReadError, RepoPath, Repository, lock};

pub struct WorkTree {
    root: Arc<Path>,
    journal: Journal,
    /// Those that are known to be neither links nor behind one.
    plain_folders: Mutex<FxHashSet<String>>,
    listed: Mutex<FxHashMap<String, Result<Vec<Entry>, ReadError>>>,
}

impl WorkTree {
    pub fn new(root: &Path, journal: &Journal) -> Self {
        Self { root: root.into(), journal: journal.clone(), plain_folders: Mutex::default(), listed: Mutex::default() }
    }

    pub(super) fn parent_folder(&self) -> Option<Self> {
        Some(Self::new(self.root.parent()?, &self.journal))
    }

    pub(super) fn repository(&self) -> Option<Repository> {
        Repository::discover(&self.root, &self.journal).ok()
    }

    /// Links are refused: one could lead out of the checkout, and a revision holds only its text.
    fn locate(&self, folder: &str) -> Result<PathBuf, ReadError> {
        let Some(path) = RepoPath::new(folder) else { return Ok(self.root.join(folder)) };
        if lock(&self.plain_folders).contains(folder) {
            return Ok(self.root.join(folder));
        }

        let found = self.on_disk(&path)?;
        if found.symlink_metadata()?.is_symlink() {
            return Err(ReadError::Link);
        }
        if !folder.contains(char::REPLACEMENT_CHARACTER) {
            lock(&self.plain_folders).insert(folder.to_owned());
        }
        Ok(found)
    }

    /// A name of which some letters were [replaced](RepoPath::spelling) has to be looked for in its folder.
    fn on_disk(&self, path: &RepoPath) -> Result<PathBuf, ReadError> {
        let folder = self.locate(path.folder())?;
        if !path.name().contains(char::REPLACEMENT_CHARACTER) {
            return Ok(folder.join(path.name()));
        }

        let entries = fs::read_dir(folder)?.flatten().filter(|entry| spelling(&entry.file_name()) == path.name());
        let only = entries.at_most_one().map_err(|_| ReadError::AmbiguousName)?;
        Ok(only.ok_or(ReadError::Absent)?.path())
    }

    /// The place in the checkout of an absolute path, with links followed.
    pub(super) fn real_path(&self, path: &Path) -> Option<RepoPath> {
        let found = path.canonicalize().ok().and_then(|path| self.repo_path(&path));
        self.journal.note(&self.root, || (SourceQuery::RealPath(path.to_owned()), &found));
        found
    }

    fn repo_path(&self, path: &Path) -> Option<RepoPath> {
        RepoPath::new(&path.strip_prefix(&self.root).ok()?.iter().map(spelling).join("/"))
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, ReadError> {
        let mut entries = Vec::new();
        for found in walkdir::WalkDir::new(self.locate(folder)?).min_depth(1).max_depth(1) {
            let found = found.map_err(|error| error.into_io_error().map_or(ReadError::Link, ReadError::from))?;
            let path = RepoPath::within(folder, &spelling(found.file_name()));
            entries.extend(path.map(|path| Entry { path, is_folder: found.file_type().is_dir() }));
        }
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }

    /// Every file at any depth, except those that git ignores.
    pub fn files_under(&self, folder: &str) -> Vec<RepoPath> {
        let files = self.walk(folder);
        self.journal.note(&self.root, || (SourceQuery::FilesUnder(folder.to_owned()), &files));
        files
    }

    fn walk(&self, folder: &str) -> Vec<RepoPath> {
        let Ok(start) = self.locate(folder) else { return Vec::new() };
        // Only the checkout's own rules apply, so that every user gets the same answer.
        let mut walk = ignore::WalkBuilder::new(start);
        walk.hidden(false).ignore(false).git_global(false).filter_entry(|entry| entry.file_name() != ".git");
        let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
        files.filter_map(|entry| self.repo_path(entry.path())).sorted_unstable().collect()
    }

    fn read(&self, path: &RepoPath) -> Result<Vec<u8>, ReadError> {
        let file = self.on_disk(path)?;
        match file.symlink_metadata()? {
            found if found.is_symlink() => Err(ReadError::Link),
            found if !found.is_file() => Err(ReadError::Absent),
            found if found.len() > ReadError::SIZE_LIMIT => Err(ReadError::TooLarge),
            _ => Ok(fs::read(file)?),
        }
    }
}

fn spelling(name: &OsStr) -> String {
    RepoPath::spelling(name.as_encoded_bytes())
}

impl Files for WorkTree {
    fn entries(&self, folder: &str) -> Result<Vec<Entry>, ReadError> {
        if let Some(known) = lock(&self.listed).get(folder) {
            return known.clone();
        }
        let entries = self.list(folder);
        let seen = || entries.as_ref().map_err(ReadError::to_string);
        self.journal.note(&self.root, || (SourceQuery::Entries(folder.to_owned()), seen()));
        lock(&self.listed).insert(folder.to_owned(), entries.clone());
        entries
    }

    fn file(&self, path: &RepoPath) -> Result<(ObjectId, Vec<u8>), ReadError> {
        let file = self.read(path).map(|bytes| (ObjectId::for_blob(&bytes), bytes));
        let seen = || file.as_ref().map(|(id, _)| id).map_err(ReadError::to_string);
        self.journal.note(&self.root, || (SourceQuery::File(path.clone()), seen()));
        file
    }
}
