//! Which files differ between two states of a checkout.

use std::collections::{BTreeMap, BTreeSet};

use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};

use super::{RepoPath, Snapshot, SourceError};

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
        // No line of a plain patch starts with an escape, and copying one often loses its last line break.
        let is_coloured = text.lines().any(|line| line.starts_with('\x1b'));
        let plain = if is_coloured { anstream::adapter::strip_str(text).to_string() } else { text.to_owned() };
        let text: String = plain.lines().flat_map(|line| [line, "\n"]).collect();
        let is_git = text.lines().any(|line| line.starts_with("diff --git "));
        let options = || if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
        let files: Result<Vec<_>, _> = PatchSet::parse(&text, options()).collect();
        let files = files.map_err(|error| SourceError::BadPatch(error.to_string()))?;
        let apply = |is_applied: bool| {
            let mut overlay = Overlay::new();
            let ordered: Vec<_> = if is_applied { files.iter().rev().collect() } else { files.iter().collect() };
            for file in ordered {
                let (mut from, mut to) = paths(file.operation())?;
                let is_copy = matches!(file.operation(), FileOperation::Copy { .. });
                if is_applied {
                    std::mem::swap(&mut from, &mut to);
                }
                let read = |path: &RepoPath| {
                    overlay.get(path).cloned().unwrap_or_else(|| Some(snapshot.read(path)?.replace("\r\n", "\n")))
                };
                let failure = || {
                    SourceError::PatchDoesNotApply(
                        from.as_ref().or(to.as_ref()).map(RepoPath::to_string).unwrap_or_default(),
                    )
                };
                let old = match &from {
                    Some(path) => read(path).ok_or_else(failure)?,
                    None => to.as_ref().and_then(read).map_or(Ok(String::new()), |_| Err(failure()))?,
                };
                let new = match file.patch().as_text() {
                    Some(patch) => diffy::apply(&old, &if is_applied { patch.reverse() } else { patch.clone() })
                        .map_err(|_| failure())?,
                    // All that matters of a binary file is that it differs.
                    None => old + "\0",
                };
                overlay.extend(from.filter(|_| !is_copy || is_applied).map(|path| (path, None)));
                overlay.extend(to.filter(|_| !is_copy || !is_applied).map(|path| (path, Some(new))));
            }
            Ok(Self { overlay, is_applied })
        };
        // Added lines alone may apply a second time, so the tree is first taken to have them.
        apply(true).or_else(|_| apply(false))
    }
}

/// The old and the new path.
fn paths(operation: &FileOperation<str>) -> Result<(Option<RepoPath>, Option<RepoPath>), SourceError> {
    let checked = |path: &str| {
        RepoPath::new(path)
            .map(Some)
            .ok_or_else(|| SourceError::BadPatch("it names a path outside the checkout".to_owned()))
    };
    let prefixed = |path: &str| {
        checked(
            ["a/", "b/", "i/", "w/", "c/", "./"].iter().find_map(|prefix| path.strip_prefix(prefix)).unwrap_or(path),
        )
    };
    Ok(match operation {
        FileOperation::Delete(path) => (prefixed(path)?, None),
        FileOperation::Create(path) => (None, prefixed(path)?),
        FileOperation::Modify { modified, .. } => (prefixed(modified)?, prefixed(modified)?),
        FileOperation::Rename { from, to } | FileOperation::Copy { from, to } => (checked(from)?, checked(to)?),
    })
}

/// Of `candidates`, the files whose lines differ, that only one side has, or that cannot be compared.
pub fn differing(base: &Snapshot, head: &Snapshot, candidates: BTreeSet<RepoPath>) -> Vec<RepoPath> {
    let differs = |path: &RepoPath| match (base.known_id(path), head.known_id(path)) {
        (Some(old), Some(new)) => old != new,
        _ if base.entry(path).is_some() != head.entry(path).is_some() => true,
        _ => match (base.read(path), head.read(path)) {
            (Some(old), Some(new)) => !old.lines().eq(new.lines()),
            (None, None) => head.entry(path).is_some_and(|entry| !entry.is_folder),
            _ => true,
        },
    };
    candidates.into_iter().filter(differs).collect()
}
