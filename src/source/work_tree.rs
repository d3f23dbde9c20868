//! The files of a checkout as they stand on disk.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Entry, Files, ReadError, RepoPath};

pub struct WorkTree {
    pub root: PathBuf,
}

impl WorkTree {
    /// Links are refused: one could lead out of the checkout, and a revision holds only its text.
    fn locate(&self, path: &str) -> Result<PathBuf, ReadError> {
        let mut wanted = self.root.clone();
        for name in path.split('/').filter(|name| !name.is_empty()) {
            wanted.push(name);
            if wanted.is_symlink() {
                return Err(ReadError::Link);
            }
        }
        Ok(wanted)
    }

    pub fn repo_path(&self, path: &Path) -> Option<RepoPath> {
        RepoPath::new(&path.strip_prefix(&self.root).ok()?.iter().map(|name| name.to_string_lossy()).join("/"))
    }
}

impl Files for WorkTree {
    fn entries(&self, folder: &str) -> Result<Vec<Entry>, ReadError> {
        let mut entries = Vec::new();
        for found in walkdir::WalkDir::new(self.locate(folder)?).min_depth(1).max_depth(1) {
            let found = found.map_err(|error| error.into_io_error().map_or(ReadError::Link, ReadError::from))?;
            let path = RepoPath::within(folder, &found.file_name().to_string_lossy());
            entries.extend(path.map(|path| Entry { path, is_folder: found.file_type().is_dir() }));
        }
        Ok(entries)
    }

    fn files_under(&self, folder: &str) -> Vec<RepoPath> {
        let Ok(start) = self.locate(folder) else { return Vec::new() };
        // Only the checkout's own rules apply, so that every user gets the same answer.
        let mut walk = ignore::WalkBuilder::new(start);
        walk.hidden(false).ignore(false).git_global(false).filter_entry(|entry| entry.file_name() != ".git");
        let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
        files.filter_map(|entry| self.repo_path(entry.path())).collect()
    }

    fn bytes(&self, path: &RepoPath) -> Result<Vec<u8>, ReadError> {
        let file = self.locate(path.as_str())?;
        match fs::metadata(&file)? {
            found if !found.is_file() => Err(ReadError::Absent),
            found if found.len() > ReadError::SIZE_LIMIT => Err(ReadError::TooLarge),
            _ => Ok(fs::read(file)?),
        }
    }
}
