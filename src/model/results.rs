//! What was computed from some packages. It serves the other side of a change, and later runs, wherever those
//! packages are the same.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cache::{Cache, digest};
use crate::program::{Footprint, Program};
use crate::source::lock;

pub struct Results {
    cache: Option<Cache>,
    /// Those of this run, by a digest of the key.
    fresh: Mutex<FxHashMap<[u8; 20], Vec<u8>>>,
    has_two_sides: AtomicBool,
}

impl Results {
    pub fn new(cache: Option<Cache>) -> Self {
        Self { cache, fresh: Mutex::default(), has_two_sides: AtomicBool::default() }
    }

    pub fn expect_two_sides(&self) {
        self.has_two_sides.store(true, Ordering::Relaxed);
    }

    /// False when nothing could use them again.
    pub fn are_wanted(&self) -> bool {
        self.cache.is_some() || self.has_two_sides.load(Ordering::Relaxed)
    }

    pub fn get<T: DeserializeOwned>(&self, key: &impl Serialize, program: &Program) -> Option<(Footprint, T)> {
        let key = digest(key)?;
        let holding = |bytes: Vec<u8>| {
            let (footprint, value) = postcard::take_from_bytes::<Footprint>(&bytes).ok()?;
            footprint.holds_in(program).then_some(())?;
            Some((footprint, postcard::from_bytes(value).ok()?))
        };
        let fresh = lock(&self.fresh).get(&key).cloned();
        fresh.and_then(holding).or_else(|| holding(self.cache.as_ref()?.slot(&key)?.get()?))
    }

    /// `value` may depend only on the key, and on what was read through the `watched` program.
    pub fn put(&self, key: &impl Serialize, watched: &Program, value: &impl Serialize) {
        let bytes = watched.footprint().and_then(|footprint| postcard::to_stdvec(&(footprint, value)).ok());
        lock(&self.fresh).extend(digest(key).zip(bytes));
    }

    /// Puts those of this run in the cache.
    pub fn store(&self) {
        let fresh = std::mem::take(&mut *lock(&self.fresh)).into_iter();
        Cache::put(&Vec::from_iter(fresh.filter_map(|(key, bytes)| Some((self.cache.as_ref()?.slot(&key)?, bytes)))));
    }
}
