//! The ways in which the disk and git are read, and how to repeat each.
//!
//! Files are compared by content, never by time or size.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use elsa::sync::FrozenMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::work_tree::WorkTree;
use super::{Files, ObjectId, RepoPath, Repository, lock};
use crate::cache::{Digest, Reader, Recorder};

/// Told of every read of the disk or of git. It serves one question, and the default one records nothing.
#[derive(Clone, Default)]
pub struct Journal {
    recorder: Option<Arc<Recorder<SourceRead>>>,
    /// What each git command printed. One that was run to check an earlier answer is not run again for the new one.
    printed: Arc<Mutex<FxHashMap<SourceRead, Option<String>>>>,
    /// The files that were found to differ from what an earlier answer read.
    edited: Arc<Mutex<Vec<SourceRead>>>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourceRead {
    /// The root of a work tree, or the folder in which git ran.
    folder: Arc<Path>,
    query: SourceQuery,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum SourceQuery {
    Entries(String),
    FilesUnder(String),
    File(RepoPath),
    RealPath(PathBuf),
    GitDiscover,
    GitResolve(String),
    GitCommand(Vec<String>),
    /// Recorded only when it fails: an object that is there cannot change.
    GitObject(ObjectId),
}

impl Journal {
    /// One for the same question, which tells `recorder` of its reads.
    pub fn recording_in(&self, recorder: &Arc<Recorder<SourceRead>>) -> Self {
        Self { recorder: Some(recorder.clone()), ..self.clone() }
    }

    pub fn recorder(&self) -> Option<&Recorder<SourceRead>> {
        self.recorder.as_deref()
    }

    /// For checking whether earlier reads still hold.
    pub fn rereader(&self) -> impl Reader<Read = SourceRead> {
        let recorder = Arc::default();
        Rereader { journal: self.recording_in(&recorder), recorder, folders: FrozenMap::new() }
    }

    /// A file that was edited since an earlier answer tends to be edited again.
    pub fn was_edited(&self, read: &SourceRead) -> bool {
        lock(&self.edited).contains(read)
    }

    /// `read` gives the query and its result. It is called only if this records.
    pub(super) fn note<T: Serialize>(&self, folder: &Arc<Path>, read: impl FnOnce() -> (SourceQuery, T)) {
        if let Some(recorder) = &self.recorder {
            let (query, result) = read();
            recorder.note(SourceRead { folder: folder.clone(), query }, &result);
        }
    }

    /// What a git command prints. `run` is called only the first time.
    pub(super) fn git_output(
        &self,
        folder: &Arc<Path>,
        arguments: &[&str],
        run: impl FnOnce() -> Option<String>,
    ) -> Option<String> {
        let query = SourceQuery::GitCommand(arguments.iter().map(ToString::to_string).collect());
        let read = SourceRead { folder: folder.clone(), query };

        let earlier = lock(&self.printed).get(&read).cloned();
        let printed = earlier.unwrap_or_else(run);

        self.note(folder, || (read.query.clone(), &printed));
        lock(&self.printed).insert(read, printed.clone());
        printed
    }
}

/// Repeats a read through the code that first made it, and takes the digest from what that code notes.
struct Rereader {
    journal: Journal,
    recorder: Arc<Recorder<SourceRead>>,
    folders: FrozenMap<Arc<Path>, Box<OpenFolder>>,
}

struct OpenFolder {
    tree: WorkTree,
    repository: OnceLock<Option<Repository>>,
}

impl Rereader {
    fn open(&self, folder: &Arc<Path>) -> &OpenFolder {
        self.folders.get(folder).unwrap_or_else(|| {
            let opened = OpenFolder { tree: WorkTree::new(folder, &self.journal), repository: OnceLock::new() };
            self.folders.insert(folder.clone(), Box::new(opened))
        })
    }

    fn repository(&self, folder: &Arc<Path>) -> Option<&Repository> {
        self.open(folder).repository.get_or_init(|| Repository::discover(folder, &self.journal).ok()).as_ref()
    }
}

impl Reader for Rereader {
    type Read = SourceRead;
    const REPEATS_IN_PARALLEL: bool = true;

    fn repeat(&self, read: &SourceRead) -> Option<Digest> {
        let tree = &self.open(&read.folder).tree;
        let repository = || self.repository(&read.folder);

        match &read.query {
            SourceQuery::Entries(folder) => _ = tree.entries(folder),
            SourceQuery::FilesUnder(folder) => _ = tree.files_under(folder),
            SourceQuery::File(path) => _ = tree.file(path),
            SourceQuery::RealPath(path) => _ = tree.real_path(path),
            SourceQuery::GitDiscover => _ = repository(),
            SourceQuery::GitResolve(name) => _ = repository()?.resolve(name),
            SourceQuery::GitCommand(words) => _ = repository()?.output(&words.iter().map(String::as_str).collect_vec()),
            SourceQuery::GitObject(id) => _ = repository()?.blob(id),
        }
        self.recorder.digest_of(read)
    }

    fn gives(&self, read: &SourceRead, earlier: &Digest) -> bool {
        let is_same = self.repeat(read) == Some(*earlier);
        if !is_same && matches!(read.query, SourceQuery::File(_)) {
            lock(&self.journal.edited).push(read.clone());
        }
        is_same
    }
}
