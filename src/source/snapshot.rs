//! One state of a checkout, with a record of what was read from it.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::git::{ObjectId, Repository};
use super::head::HeadCheck;
use super::revision::Revision;
use super::sparse::Completed;
use super::work_tree::WorkTree;
use super::{Journal, ModuleCache, OutsideFolder, Overlay, ReadError, RepoPath, SourceError, Unresolved, decode, lock};

#[derive(Clone, Serialize)]
pub struct Entry {
    pub path: RepoPath,
    pub is_folder: bool,
}

impl Entry {
    /// The entry of `folder` that is or holds `path`.
    pub(super) fn towards(path: &RepoPath, folder: &str) -> Option<Self> {
        let entry = RepoPath::within(folder, path.as_str()[folder.len()..].trim_start_matches('/').split('/').next()?)?;
        Some(Self { is_folder: entry != *path, path: entry })
    }
}

/// A tree of files. An empty folder name is the root.
pub trait Files {
    fn entries(&self, folder: &str) -> Result<Vec<Entry>, ReadError>;
    fn file(&self, path: &RepoPath) -> Result<(ObjectId, Vec<u8>), ReadError>;

    /// Whether there is a file or a folder at `path`.
    fn has(&self, path: &str) -> bool {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        self.entries(folder).is_ok_and(|entries| entries.iter().any(|entry| entry.path.as_str() == path))
    }
}

/// What an answer was read from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Origin {
    pub commit: Option<String>,
    /// Whether a file that was read differs from `commit`.
    pub dirty: bool,
}

pub struct Snapshot {
    backing: Backing,
    overlay: Overlay,
    unreadable: Mutex<BTreeMap<RepoPath, ReadError>>,
    /// The files that were read from the work tree.
    seen: Mutex<FxHashMap<RepoPath, ObjectId>>,
    is_torn: AtomicBool,
    module_cache: Option<ModuleCache>,
    /// Each is read in the place of the folder that it comes with. Longest folder first.
    stand_ins: OnceLock<Vec<(String, OutsideFolder)>>,
}

enum Backing {
    Revision(Revision),
    WorkTree { tree: Arc<Completed>, head: Mutex<Option<HeadCheck>> },
}

impl Snapshot {
    /// Opens the nearest folder at or above `folder` that `is_root` accepts, on disk or in `revision`.
    pub fn open(
        folder: &Path,
        revision: Option<&str>,
        is_root: fn(&dyn Files) -> bool,
        journal: &Journal,
    ) -> Result<Self, SourceError> {
        let folder = Self::folder_at(folder)?;
        if let Some(name) = revision {
            return Self::at_revision(Arc::new(Repository::discover(&folder, journal)?), name, is_root);
        }

        let disk = |root: &Path| WorkTree::new(root, journal);
        let completed = |root: &Path| Completed::new(disk(root), Repository::discover(root, journal).ok());
        let tree = folder.ancestors().find(|root| is_root(&disk(root))).map(completed);
        let tree = tree.or_else(|| folder.ancestors().map(completed).find(|tree| is_root(tree)));
        tree.map(Self::on_disk).ok_or(SourceError::NotACheckout)
    }

    pub fn at_revision(
        repository: Arc<Repository>,
        name: &str,
        is_root: fn(&dyn Files) -> bool,
    ) -> Result<Self, SourceError> {
        let revision = Revision::open(repository, name)?;
        let candidates = || successors(Some(revision.clone()), Revision::parent_folder);
        match candidates().find(|candidate| is_root(candidate)) {
            Some(root) => Ok(Self::backed_by(Backing::Revision(root))),
            None if candidates().any(|candidate| candidate.lacks_top_folders()) => {
                Err(SourceError::MissingObjects(name.to_owned()))
            }
            None => Err(SourceError::NotACheckoutAt(name.to_owned())),
        }
    }

    /// The same files, from the nearest folder above the root that `is_root` accepts.
    pub fn enclosing(&self, is_root: fn(&dyn Files) -> bool) -> Option<Self> {
        match &self.backing {
            Backing::Revision(revision) => {
                let mut above = successors(revision.parent_folder(), Revision::parent_folder);
                Some(Self::backed_by(Backing::Revision(above.find(|candidate| is_root(candidate))?)))
            }
            Backing::WorkTree { tree, .. } => {
                let disk = successors(tree.disk.parent_folder(), WorkTree::parent_folder).find(|disk| is_root(disk))?;
                let repository = disk.repository();
                Some(Self::on_disk(Completed::new(disk, repository)))
            }
        }
    }

    fn on_disk(tree: Completed) -> Self {
        let tree = Arc::new(tree);
        Self::backed_by(Backing::WorkTree { head: Mutex::new(Some(HeadCheck::start(tree.clone()))), tree })
    }

    fn backed_by(backing: Backing) -> Self {
        let (unreadable, seen, is_torn) = Default::default();
        Self {
            backing,
            overlay: Overlay::new(),
            unreadable,
            seen,
            is_torn,
            module_cache: None,
            stand_ins: OnceLock::new(),
        }
    }

    /// The folder that `path` is, or that holds it.
    pub fn folder_at(path: &Path) -> Result<PathBuf, SourceError> {
        let mut folder = path.canonicalize().map_err(|error| SourceError::NoFolder(error.kind()))?;
        if !folder.is_dir() {
            folder.pop();
        }
        Ok(folder)
    }

    pub fn with_overlay(self, overlay: Overlay) -> Self {
        Self { overlay, ..self }
    }

    pub fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    pub fn with_module_cache(self, module_cache: Option<ModuleCache>) -> Self {
        Self { module_cache, ..self }
    }

    pub fn downloaded_module(&self, path: &str, version: &str) -> Option<OutsideFolder> {
        self.module_cache.as_ref()?.module(path, version)
    }

    /// A folder such as `../api`. `None` if that lies outside the repository too.
    pub fn folder_beside(&self, relative: &str) -> Option<OutsideFolder> {
        let inner = relative.trim_start_matches("../").trim_start_matches("..").trim_end_matches('/');
        let levels = relative.split('/').take_while(|segment| *segment == "..").count();

        match &self.backing {
            Backing::Revision(revision) => {
                OutsideFolder::new(successors(Some(revision.clone()), Revision::parent_folder).nth(levels)?, inner)
            }
            Backing::WorkTree { tree, .. } => {
                let depth = tree.repository.as_ref()?.prefix.split_terminator('/').count();
                let mut above = successors(tree.disk.parent_folder(), WorkTree::parent_folder).take(depth);
                OutsideFolder::new(above.nth(levels.checked_sub(1)?)?, inner)
            }
        }
    }

    /// Has other folders read in the place of some that the checkout lacks. Only the first call counts.
    pub fn read_instead(&self, stand_ins: impl FnOnce() -> Vec<(String, OutsideFolder)>) {
        self.stand_ins.get_or_init(stand_ins);
    }

    /// The folder that is read for `path`, and the way from there.
    fn stand_in_for<'p>(&self, path: &'p str) -> Option<(&OutsideFolder, &'p str)> {
        self.stand_ins.get().filter(|_| path.starts_with("vendor/"))?.iter().find_map(|(folder, stand_in)| {
            let rest = path.strip_prefix(folder.as_str())?;
            Some((stand_in, if rest.is_empty() { rest } else { rest.strip_prefix('/')? }))
        })
    }

    /// A revision, with all that git's index has in its place.
    pub fn with_staged_changes(self) -> Result<Self, SourceError> {
        let Backing::Revision(revision) = &self.backing else { return Err(SourceError::NotARepository) };
        let (repository, mut overlay) = (revision.repository_at_root()?, Overlay::new());

        for (path, id) in repository.staged_since(&revision.commit)? {
            let content = id.and_then(|id| self.noting_failure(path.as_str(), repository.blob(&id)));
            overlay.insert(path, content.map(|bytes| decode(&bytes)));
        }
        Ok(self.with_overlay(overlay))
    }

    /// Where a file on disk is in a work tree.
    pub fn repo_path(&self, file: &Path) -> Option<RepoPath> {
        if let Backing::WorkTree { tree, .. } = &self.backing { tree.disk.real_path(file) } else { None }
    }

    /// Every file in which this differs from the revision `base`, and perhaps some more.
    pub fn may_differ_from(&self, base: &Self) -> Result<BTreeSet<RepoPath>, SourceError> {
        let Backing::Revision(base) = &base.backing else { return Err(SourceError::NotARepository) };
        match &self.backing {
            Backing::Revision(own) => {
                Ok(own.files_not_in(base, "")?.into_iter().chain(base.files_not_in(own, "")?).collect())
            }
            Backing::WorkTree { tree, .. } => {
                let touched = tree
                    .repository
                    .as_ref()
                    .ok_or(SourceError::NotARepository)?
                    .touched_since(&base.commit)
                    .ok_or(SourceError::NoChangedFiles)?;
                Ok(touched.into_iter().collect())
            }
        }
    }

    /// What names a file's content, where that is known without reading it.
    pub fn known_id(&self, path: &RepoPath) -> Option<ObjectId> {
        if let Backing::Revision(revision) = &self.backing {
            revision.blob_id(path).ok().filter(|_| !self.overlay.contains_key(path))
        } else {
            None
        }
    }

    /// The files of a folder that `is_wanted` takes by name, sorted, each with what names its content. That is `None`
    /// for one that cannot be read.
    pub fn ids(&self, folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<(RepoPath, Option<ObjectId>)> {
        let files = self.entries(folder).into_iter().filter(|entry| !entry.is_folder && is_wanted(entry.path.name()));
        let id = |path: &RepoPath| self.known_id(path).or_else(|| lock(&self.seen).get(path).cloned());
        let id = |path: &RepoPath| id(path).or_else(|| Some(self.read_with_id(path)?.0));
        files.map(|Entry { path, .. }| (path.clone(), id(&path))).collect()
    }

    /// False once a file could not be read, or has changed between two readings.
    pub fn is_sound(&self) -> bool {
        lock(&self.unreadable).is_empty() && !self.is_torn.load(Ordering::Relaxed)
    }

    /// For files that are about to be read, by their [known ids](Self::known_id).
    pub fn read_ahead(&self, ids: &[ObjectId]) {
        if let Backing::Revision(revision) = &self.backing {
            revision.repository.read_ahead(ids.iter());
        }
    }

    /// The files without the overlay.
    pub fn files(&self) -> &dyn Files {
        match &self.backing {
            Backing::Revision(revision) => revision,
            Backing::WorkTree { tree, .. } => &**tree,
        }
    }

    /// The entries of a folder, sorted, whether or not git ignores them.
    pub fn entries(&self, folder: &str) -> Vec<Entry> {
        // An import path is repository text, and must not lead out of the checkout.
        if !folder.is_empty() && RepoPath::new(folder).is_none() {
            return Vec::new();
        }

        if let Some((stand_in, inner)) = self.stand_in_for(folder) {
            return stand_in.entries(inner, folder);
        }

        let mut entries = self.noting_failure(folder, self.files().entries(folder)).unwrap_or_default();
        entries.retain(|entry| !self.overlay.contains_key(&entry.path));
        entries.extend(self.overlaid_under(folder).filter_map(|path| Entry::towards(path, folder)));
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        entries
    }

    pub fn entry(&self, path: &RepoPath) -> Option<Entry> {
        self.entries(path.folder()).into_iter().find(|entry| entry.path == *path)
    }

    /// A folder and those at any depth under it.
    pub fn folders_from(&self, folder: &str) -> Vec<String> {
        let inner = self.entries(folder).into_iter().filter(|entry| entry.is_folder);
        [folder.to_owned()].into_iter().chain(inner.flat_map(|entry| self.folders_from(entry.path.as_str()))).collect()
    }

    /// The files at any depth under a folder, sorted, without those that git ignores.
    pub fn files_under(&self, folder: &str) -> Vec<RepoPath> {
        let mut files = match &self.backing {
            Backing::Revision(revision) => {
                revision.files_under(folder, &|folder, error| self.note_failure(folder, error))
            }
            Backing::WorkTree { tree, .. } => tree.files_under(folder),
        };

        files.retain(|path| !self.overlay.contains_key(path));
        files.extend(self.overlaid_under(folder).cloned());
        files.sort_unstable();
        files.dedup();
        files
    }

    /// A file's text. One that exists and cannot be read is listed by [`Self::finish`].
    pub fn read(&self, path: &RepoPath) -> Option<String> {
        Some(self.read_with_id(path)?.1)
    }

    pub fn read_with_id(&self, path: &RepoPath) -> Option<(ObjectId, String)> {
        if let Some(text) = self.overlay.get(path) {
            return text.clone().map(|text| (ObjectId::for_blob(text.as_bytes()), text));
        }

        if let Some((stand_in, inner)) = self.stand_in_for(path.as_str()) {
            return stand_in.file(inner).ok().map(|(id, bytes)| (id, decode(&bytes)));
        }

        let (id, bytes) = self.noting_failure(path.as_str(), self.files().file(path))?;
        if let Backing::WorkTree { head, .. } = &self.backing {
            let earlier = lock(&self.seen).insert(path.clone(), id.clone());
            if earlier.as_ref() != Some(&id) {
                self.is_torn.fetch_or(earlier.is_some(), Ordering::Relaxed);
                lock(head).iter_mut().for_each(|head| head.compare(path.clone(), id.clone()));
            }
        }
        Some((id, decode(&bytes)))
    }

    fn overlaid_under(&self, folder: &str) -> impl Iterator<Item = &RepoPath> {
        self.overlay
            .iter()
            .filter(move |(path, text)| text.is_some() && (folder.is_empty() || path.is_under(folder)))
            .map(|(path, _)| path)
    }

    fn noting_failure<T>(&self, path: &str, result: Result<T, ReadError>) -> Option<T> {
        result.map_err(|error| self.note_failure(path, error)).ok()
    }

    fn note_failure(&self, path: &str, error: ReadError) {
        if let Some(path) = RepoPath::new(path).filter(|_| error != ReadError::Absent) {
            lock(&self.unreadable).insert(path, error);
        }
    }

    /// The files and folders that exist and could not be read so far.
    pub fn unreadable(&self) -> BTreeMap<RepoPath, ReadError> {
        lock(&self.unreadable).clone()
    }

    /// Ends the reading: the commit that it stands on, and what could not be read.
    pub fn finish(&self) -> (Origin, Vec<Unresolved>) {
        let origin = match &self.backing {
            Backing::Revision(revision) => Origin { commit: Some(revision.commit.as_str().to_owned()), dirty: false },
            Backing::WorkTree { head, .. } => lock(head).take().and_then(HeadCheck::finish).unwrap_or_default(),
        };

        let unreadable = std::mem::take(&mut *lock(&self.unreadable)).into_iter();
        (
            Origin { dirty: origin.dirty || !self.overlay.is_empty(), ..origin },
            unreadable
                .map(|(path, error)| Unresolved::new(path.at(0), format!("could not be read: {error}")))
                .collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changes_between_two_readings_makes_the_snapshot_unsound() {
        let (root, path) = (tempfile::tempdir().unwrap(), RepoPath::new("a.go").unwrap());
        let snapshot = Snapshot::open(root.path(), None, |_| true, &Journal::default()).unwrap();
        for (text, is_sound) in [("old", true), ("old", true), ("new", false)] {
            std::fs::write(root.path().join("a.go"), text).unwrap();
            assert_eq!((snapshot.read(&path).unwrap(), snapshot.is_sound()), (text.to_owned(), is_sound));
        }
    }
}
