//! The ways in which Go code is read, and how to repeat each.

use serde::{Deserialize, Serialize};

use super::Program;
use super::package::FileKind;
use crate::cache::{Digest, Reader, Reads, digest};
use crate::source::lock;

/// The code that a computation read. Its result holds in any revision or work tree where that code is the same.
pub type Footprint = Reads<CodeRead>;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CodeRead {
    /// The modules' paths, which say where each import leads.
    Module,
    Files(String, FileKind),
    FoldersFrom(String),
    /// Something that is not kept track of, so that the result cannot be reused.
    Untracked,
}

impl CodeRead {
    fn package_folder(&self) -> Option<&str> {
        if let Self::Files(folder, _) = self { Some(folder) } else { None }
    }
}

impl Footprint {
    /// The packages whose code the computation may have run.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.iter().filter_map(CodeRead::package_folder)
    }
}

impl Program<'_> {
    /// What was read through a [watched](Self::watched) program. `None` if that is not all known, or if any of it was
    /// faulty: a result that is reused would not report the fault.
    pub fn footprint(&self) -> Option<Footprint> {
        let footprint = self.recorder.as_ref()?.reads(|read| self.repeat(read))?;
        let has_syntax_error = footprint.folders().any(|folder| self.errors_in(folder).next().is_some());
        (!has_syntax_error && self.snapshot.is_sound()).then_some(footprint)
    }

    pub(super) fn note(&self, read: impl FnOnce() -> CodeRead) {
        if let Some(recorder) = &self.recorder {
            recorder.note_deferred(read());
        }
    }
}

impl Reader for Program<'_> {
    type Read = CodeRead;
    /// In order, no file is read that the computation would not read again.
    const REPEATS_IN_PARALLEL: bool = false;

    fn repeat(&self, read: &CodeRead) -> Option<Digest> {
        if let Some(known) = lock(&self.loaded.digests).get(read) {
            return *known;
        }

        let found = match read {
            CodeRead::Module => digest(&self.loaded.modules),
            CodeRead::Files(folder, kind) => {
                digest(&self.snapshot.ids(folder, |name| FileKind::from_name(name) == Some(*kind)))
            }
            CodeRead::FoldersFrom(folder) => digest(&self.snapshot.folders_from(folder)),
            CodeRead::Untracked => None,
        };
        lock(&self.loaded.digests).insert(read.clone(), found);
        found
    }
}
