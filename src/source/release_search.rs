//! Looks for things in the files of every release. Releases share most of their folders and files, and each is read once.

use std::sync::Mutex;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::git::{Mode, TreeEntry};
use super::{ObjectId, Release, Repository, decode, lock};

/// Paths start at the root of the repository.
pub trait SoughtCode: Sync {
    fn may_be_in_folder(&self, name: &str) -> bool;
    fn may_be_in_file(&self, path: &str) -> bool;
    /// Which of the things the file has.
    fn found_in(&self, path: &str, text: &str) -> FixedBitSet;
}

struct ReleaseSearch<'s, S> {
    repository: &'s Repository,
    sought: &'s S,
    known: Mutex<FxHashMap<(String, ObjectId), Option<FixedBitSet>>>,
}

impl Repository {
    /// What each release has, in the order of their versions. `None` for one whose objects this clone lacks.
    pub fn search_releases(&self, sought: &impl SoughtCode) -> Vec<(Release, Option<FixedBitSet>)> {
        let search = ReleaseSearch { repository: self, sought, known: Mutex::default() };
        let releases = self.releases();

        // Neighbouring releases have most in common, so each thread takes a run of them.
        let runs = releases.par_chunks(releases.len().div_ceil(rayon::current_num_threads()).max(1));
        runs.flat_map_iter(|run| run.iter().map(|release| (release.clone(), search.release(release)))).collect()
    }
}

impl<S: SoughtCode> ReleaseSearch<'_, S> {
    fn release(&self, release: &Release) -> Option<FixedBitSet> {
        let (_, tree) = self.repository.resolve(&format!("refs/tags/{release}")).ok()?;
        self.folder("", &tree)
    }

    fn folder(&self, folder: &str, id: &ObjectId) -> Option<FixedBitSet> {
        let entries = self.repository.tree(id).ok()?;
        let keys =
            entries.iter().filter_map(|entry| Some((entry.mode, (self.path_of(folder, entry)?, entry.id.clone()))));
        let keys: Vec<_> = keys.collect();

        let unread = keys.iter().filter(|(_, key)| !lock(&self.known).contains_key(key));
        self.repository.read_ahead(unread.map(|(_, (_, id))| id));

        let mut found = FixedBitSet::new();
        for (mode, key) in keys {
            found.union_with(&self.entry(mode, key)?);
        }
        Some(found)
    }

    /// `None` for an entry that is not searched.
    fn path_of(&self, folder: &str, TreeEntry { name, mode, .. }: &TreeEntry) -> Option<String> {
        match mode {
            Mode::Folder => self.sought.may_be_in_folder(name).then(|| format!("{folder}{name}/")),
            Mode::File => Some(format!("{folder}{name}")).filter(|path| self.sought.may_be_in_file(path)),
            Mode::Link => None,
        }
    }

    fn entry(&self, mode: Mode, key: (String, ObjectId)) -> Option<FixedBitSet> {
        if let Some(found) = lock(&self.known).get(&key) {
            return found.clone();
        }

        let (path, id) = &key;
        let found = match mode {
            Mode::Folder => self.folder(path, id),
            _ => self.repository.blob(id).ok().map(|bytes| self.sought.found_in(path, &decode(&bytes))),
        };
        lock(&self.known).insert(key, found.clone());
        found
    }
}
