//! Files that lie outside a checkout and that it is built with: Go's module cache, and other folders of its repository.
//!
//! They are read only to understand the checkout's own code, and are never cited.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::work_tree::WorkTree;
use super::{Entry, Files, Journal, ObjectId, ReadError, RepoPath};

/// A folder of another tree, seen as a tree of its own.
pub struct OutsideFolder {
    tree: Box<dyn Files + Send + Sync>,
    folder: String,
}

impl OutsideFolder {
    pub(super) fn new(tree: impl Files + Send + Sync + 'static, folder: &str) -> Option<Self> {
        let is_plain = folder.is_empty() || RepoPath::new(folder).is_some();
        is_plain.then(|| Self { tree: Box::new(tree), folder: folder.to_owned() })
    }

    /// The entries of one of its folders, as if that were `seen_as`.
    pub(super) fn entries(&self, folder: &str, seen_as: &str) -> Vec<Entry> {
        let whole = [&self.folder, folder].join("/");
        let entries = self.tree.entries(whole.trim_matches('/')).unwrap_or_default().into_iter();
        entries
            .filter_map(|entry| Some(Entry { path: RepoPath::within(seen_as, entry.path.name())?, ..entry }))
            .collect()
    }

    pub fn file(&self, path: &str) -> Result<(ObjectId, Vec<u8>), ReadError> {
        self.tree.file(&RepoPath::within(&self.folder, path).ok_or(ReadError::Absent)?)
    }
}

/// Where Go keeps the modules that it has downloaded.
#[derive(Clone)]
pub struct ModuleCache {
    pub folder: PathBuf,
    journal: Journal,
}

impl ModuleCache {
    /// As `go env GOMODCACHE` would give it.
    pub fn user_folder() -> Option<PathBuf> {
        let first_of_path = || env::split_paths(&go_setting("GOPATH")?).next();
        let in_path = || Some(first_of_path().or_else(|| Some(dirs::home_dir()?.join("go")))?.join("pkg/mod"));
        go_setting("GOMODCACHE").map(PathBuf::from).or_else(in_path).filter(|folder| folder.is_absolute())
    }

    pub fn new(folder: &Path, journal: &Journal) -> Self {
        Self { folder: folder.to_owned(), journal: journal.clone() }
    }

    /// It has no files if the module was never downloaded.
    pub(super) fn module(&self, path: &str, version: &str) -> Option<OutsideFolder> {
        OutsideFolder::new(WorkTree::new(&self.folder, &self.journal), &escaped(&format!("{path}@{version}")))
    }
}

/// From the environment, or else from the file that `go env -w` writes.
fn go_setting(name: &str) -> Option<String> {
    let written = || {
        let file = env::var_os("GOENV").map(PathBuf::from).or_else(|| Some(dirs::config_dir()?.join("go/env")))?;
        let text = fs::read_to_string(file).ok()?;
        text.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
    };
    env::var(name).ok().filter(|value| !value.is_empty()).or_else(written)
}

/// Some file systems do not tell capitals apart, so Go writes `A` as `!a`.
fn escaped(name: &str) -> String {
    let mut escaped = String::new();
    for letter in name.chars() {
        escaped.extend(letter.is_ascii_uppercase().then_some('!'));
        escaped.push(letter.to_ascii_lowercase());
    }
    escaped
}
