//! Which files differ between two states of a checkout.

use std::collections::{BTreeMap, BTreeSet};

use diffy::patch_set::{FileOperation, FilePatch, ParseOptions, PatchSet};

use super::prefix::Prefixes;
use super::{RepoPath, Snapshot, SourceError};

/// How many folders are taken off the paths of a patch that does not show its prefixes.
const DEEPEST_PREFIX: usize = 4;

/// The text that some files have in place of a snapshot's own; `None` for one that is not there.
pub type Overlay = BTreeMap<RepoPath, Option<String>>;

/// A patch, as it relates to a snapshot.
pub struct Patched {
    /// The other side of the patch.
    pub overlay: Overlay,
    /// Whether the snapshot is the patch's result, and not its starting point.
    pub is_applied: bool,
}

impl Patched {
    pub fn read(text: &str, snapshot: &Snapshot) -> Result<Self, SourceError> {
        let text = plain_text(text);
        let is_git = text.lines().any(|line| line.starts_with("diff --git "));
        let options = if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
        let files: Result<Vec<_>, _> = PatchSet::parse(&text, options).collect();
        let files = files.map_err(|error| SourceError::BadPatch(error.to_string()))?;

        // The prefixes that the patch shows are tried first, and their error is the one to report.
        let shown = Prefixes::shown_by(&text);
        let first = Self::either_way(&files, snapshot, shown);

        // A patch that only creates files applies at any depth, so it cannot confirm a guess.
        let can_confirm = files.iter().any(|file| !matches!(file.operation(), FileOperation::Create(_)));
        let mut guesses = (0..=DEEPEST_PREFIX).filter(|_| can_confirm).map(|depth| Prefixes::Folders(depth, depth));
        first.or_else(|error| guesses.find_map(|guess| Self::either_way(&files, snapshot, guess).ok()).ok_or(error))
    }

    fn either_way(files: &[FilePatch<str>], snapshot: &Snapshot, prefixes: Prefixes) -> Result<Self, SourceError> {
        // Added lines alone may apply a second time, so the tree is first taken to have them.
        Self::from_files(files.iter().rev(), snapshot, prefixes, true)
            .or_else(|_| Self::from_files(files.iter(), snapshot, prefixes, false))
    }

    fn from_files<'f>(
        files: impl Iterator<Item = &'f FilePatch<'f, str>>,
        snapshot: &Snapshot,
        prefixes: Prefixes,
        is_applied: bool,
    ) -> Result<Self, SourceError> {
        let mut patched = Self { overlay: Overlay::new(), is_applied };
        for file in files {
            patched.add(file, snapshot, prefixes)?;
        }
        Ok(patched)
    }

    /// Applies one file's patch, or undoes it if the snapshot has it already.
    fn add(&mut self, file: &FilePatch<str>, snapshot: &Snapshot, prefixes: Prefixes) -> Result<(), SourceError> {
        let (mut from, mut to) = prefixes.paths(file.operation())?;
        if self.is_applied {
            std::mem::swap(&mut from, &mut to);
        }
        let failure =
            SourceError::PatchDoesNotApply(from.as_ref().or(to.as_ref()).map(RepoPath::to_string).unwrap_or_default());

        let old = match (&from, &to) {
            (Some(path), _) => self.text_of(path, snapshot),
            // A file that is to be created must not be there.
            (None, Some(path)) if self.text_of(path, snapshot).is_some() => None,
            (None, _) => Some(String::new()),
        };
        let new = old.and_then(|old| match file.patch().as_text() {
            Some(patch) if self.is_applied => diffy::apply(&old, &patch.reverse()).ok(),
            Some(patch) => diffy::apply(&old, patch).ok(),
            // All that matters of a binary file is that it differs.
            None => Some(old + "\0"),
        });
        let new = new.ok_or(failure)?;

        // The original of a copy stays as it is.
        let is_copy = matches!(file.operation(), FileOperation::Copy { .. });
        self.overlay.extend(from.filter(|_| !is_copy || self.is_applied).map(|path| (path, None)));
        self.overlay.extend(to.filter(|_| !is_copy || !self.is_applied).map(|path| (path, Some(new))));
        Ok(())
    }

    fn text_of(&self, path: &RepoPath, snapshot: &Snapshot) -> Option<String> {
        self.overlay.get(path).cloned().unwrap_or_else(|| Some(snapshot.read(path)?.replace("\r\n", "\n")))
    }
}

/// A patch without colours, and with the last line break that copying it often loses.
fn plain_text(patch: &str) -> String {
    // No line of a plain patch starts with an escape.
    let is_coloured = patch.lines().any(|line| line.starts_with('\x1b'));
    let plain = if is_coloured { anstream::adapter::strip_str(patch).to_string() } else { patch.to_owned() };
    plain.lines().flat_map(|line| [line, "\n"]).collect()
}

/// Of `candidates`, the files whose lines differ, that only one side has, or that cannot be compared.
pub fn differing(base: &Snapshot, head: &Snapshot, candidates: BTreeSet<RepoPath>) -> Vec<RepoPath> {
    candidates.into_iter().filter(|path| differs(base, head, path)).collect()
}

fn differs(base: &Snapshot, head: &Snapshot, path: &RepoPath) -> bool {
    if let (Some(old), Some(new)) = (base.known_id(path), head.known_id(path)) {
        return old != new;
    }
    if base.entry(path).is_some() != head.entry(path).is_some() {
        return true;
    }

    match (base.read(path), head.read(path)) {
        (Some(old), Some(new)) => !old.lines().eq(new.lines()),
        (None, None) => head.entry(path).is_some_and(|entry| !entry.is_folder),
        _ => true,
    }
}
