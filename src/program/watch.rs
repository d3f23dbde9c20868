//! Notes what a computation reads of the Go code, down to single declarations.
//!
//! An interpreter belongs to one thread, and its values lead into packages by plain references. So the notes are kept by
//! the thread. Code that hands packages to other threads has to note [`CodeRead::Untracked`].

use std::cell::RefCell;
use std::ops::Deref;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::footprint::CodeRead;
use super::look::PackageLook;
use super::package::FileKind;
use crate::golang::{GoFile, Import, Span, SyntaxError};
use crate::source::RepoPath;

/// In the order first read. Only a package's code has looks.
pub(super) type ReadNotes = IndexMap<CodeRead, FxHashSet<PackageLook>, FxBuildHasher>;

thread_local! {
    static NOTES: RefCell<Option<ReadNotes>> = const { RefCell::new(None) };
}

pub(super) fn notes_during<T>(work: impl FnOnce() -> T) -> (T, ReadNotes) {
    let outer = NOTES.replace(Some(ReadNotes::default()));
    let value = work();
    (value, NOTES.replace(outer).unwrap_or_default())
}

pub(super) fn is_watching() -> bool {
    NOTES.with_borrow(Option::is_some)
}

pub(super) fn note(read: impl FnOnce() -> CodeRead) {
    NOTES.with_borrow_mut(|notes| _ = notes.as_mut().map(|notes| notes.entry(read()).or_default()));
}

pub(super) fn note_look(folder: &Arc<str>, look: impl FnOnce() -> PackageLook) {
    NOTES.with_borrow_mut(|notes| {
        if let Some(notes) = notes {
            notes.entry(CodeRead::Files(folder.clone(), FileKind::Code)).or_default().insert(look());
        }
    });
}

/// A Go file that notes how it is looked at. Whatever has no method here counts as reading all of it.
pub struct WatchedFile {
    pub(super) unwatched: GoFile,
    /// Its folder and its path. `None` for a file that only counts with all the others of its kind in the package.
    pub(super) place: Option<(Arc<str>, RepoPath)>,
}

impl WatchedFile {
    fn noting(&self, look: impl FnOnce(RepoPath) -> PackageLook) -> &GoFile {
        if let Some((folder, path)) = &self.place {
            note_look(folder, || look(path.clone()));
        }
        &self.unwatched
    }

    pub fn has_text(&self, text: &str) -> bool {
        self.noting(|path| PackageLook::Search(path, text.to_owned())).text().contains(text)
    }

    pub fn imports(&self) -> impl Iterator<Item = &Import> {
        self.noting(PackageLook::Imports).imports()
    }

    pub fn import_text(&self) -> impl Iterator<Item = &str> {
        self.noting(PackageLook::Imports).import_text()
    }

    /// A span comes from a declaration, and that has been noted.
    pub fn source(&self, span: Span) -> &str {
        self.unwatched.source(span)
    }

    /// Whoever reads a package depends on this and on the header of each of its files.
    pub fn package_name(&self) -> Option<&str> {
        self.unwatched.package_name()
    }

    pub fn header(&self) -> &str {
        self.unwatched.header()
    }

    /// Nothing is kept that read a package with any.
    pub fn errors(&self) -> Vec<SyntaxError> {
        self.unwatched.errors()
    }
}

impl Deref for WatchedFile {
    type Target = GoFile;

    fn deref(&self) -> &GoFile {
        self.noting(PackageLook::Whole)
    }
}
