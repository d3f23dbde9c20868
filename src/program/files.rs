//! Go files by their content, so that none is parsed twice: not for another revision, and not in a later run.

use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::cache::{Cache, CacheEntry};
use crate::golang::{GoFile, Parts};
use crate::source::{ObjectId, RepoPath, Snapshot, lock};

#[derive(Default)]
pub struct GoFiles {
    cache: Option<Cache>,
    by_content: Mutex<FxHashMap<ObjectId, Arc<OnceLock<Arc<Parts>>>>>,
}

impl GoFiles {
    pub fn new(cache: Option<Cache>) -> Self {
        Self { cache, by_content: Mutex::default() }
    }

    /// Those of `paths` that can be read.
    pub(super) fn read<'p>(&self, snapshot: &Snapshot, paths: &'p [RepoPath]) -> Vec<(&'p RepoPath, GoFile)> {
        let ids: Vec<_> = paths.iter().map(|path| snapshot.known_id(path)).collect();
        let unread = ids.iter().flatten().filter(|id| !lock(&self.by_content).contains_key(id));
        snapshot.read_ahead(&Vec::from_iter(unread.cloned()));
        paths.iter().zip(ids).filter_map(|(path, id)| Some((path, self.read_one(snapshot, path, id)?))).collect()
    }

    fn read_one(&self, snapshot: &Snapshot, path: &RepoPath, id: Option<ObjectId>) -> Option<GoFile> {
        let known = id.and_then(|id| lock(&self.by_content).get(&id)?.get().cloned());
        known.or_else(|| self.load(snapshot, path)).map(GoFile::sharing)
    }

    fn load(&self, snapshot: &Snapshot, path: &RepoPath) -> Option<Arc<Parts>> {
        let (id, text) = snapshot.read_with_id(path)?;
        let cached = self.cache_entry(&id);
        let shared = lock(&self.by_content).entry(id).or_default().clone();
        Some(shared.get_or_init(|| Arc::new(Parts::new(text, || cached?.get()))).clone())
    }

    /// Puts what was parsed in the cache.
    pub fn save(&self) {
        let files = lock(&self.by_content).clone();
        let parsed: Vec<_> = files
            .par_iter()
            .filter_map(|(id, parts)| Some((self.cache_entry(id)?, parts.get()?.to_store()?)))
            .collect();
        Cache::put(&parsed);
    }

    fn cache_entry(&self, id: &ObjectId) -> Option<CacheEntry> {
        self.cache.as_ref()?.entry(&("go", id))
    }
}
