//! The record of what a value was computed from.

use std::hash::Hash;
use std::sync::Mutex;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{Digest, digest, lock};

/// Something that computations read from, such as the disk or a Go module.
pub trait Reader: Sync {
    /// Says what was read, well enough to read it again.
    type Read: Sync;

    /// Otherwise reads are repeated in their order, and none after the first that differs.
    const REPEATS_IN_PARALLEL: bool;

    /// The digest of what `read` gives now. `None` if it cannot be repeated.
    fn repeat(&self, read: &Self::Read) -> Option<Digest>;

    /// For a reader that can tell this with less work.
    fn gives(&self, read: &Self::Read, earlier: &Digest) -> bool {
        self.repeat(read) == Some(*earlier)
    }

    /// A value that was stored with these reads, all of which hold. A reader may bring it up to date, or refuse it.
    fn restore<T>(&self, _reads: &Reads<Self::Read>, decode: impl FnOnce() -> Option<T>) -> Option<T> {
        decode()
    }
}

/// All that a computation read, in order, with the digest of what each read gave.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reads<R>(Vec<(R, Digest)>);

impl<R: Sync> Reads<R> {
    /// Whether each read gives the same again, so that the computation would too.
    pub fn holds_in<In: Reader<Read = R>>(&self, reader: &In) -> bool {
        let is_same = |(read, digest): &(R, Digest)| reader.gives(read, digest);
        if In::REPEATS_IN_PARALLEL {
            // One at a time, so that a slow read holds up no others.
            self.0.par_iter().with_max_len(1).all(is_same)
        } else {
            self.0.iter().all(is_same)
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &R> {
        self.0.iter().map(|(read, _)| read)
    }

    /// For a reader that repeats them in parallel, and so gives up sooner if these differ.
    pub fn starting_with(mut self, is_likely_to_differ: impl Fn(&R) -> bool) -> Self {
        self.0.sort_by_cached_key(|(read, _)| !is_likely_to_differ(read));
        self
    }

    pub fn then(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
    }

    /// Stands for all that the reads gave.
    pub fn results(&self) -> Option<Digest> {
        digest(&Vec::from_iter(self.0.iter().map(|(_, digest)| digest)))
    }
}

impl<R> FromIterator<(R, Digest)> for Reads<R> {
    fn from_iter<I: IntoIterator<Item = (R, Digest)>>(reads: I) -> Self {
        Self(Vec::from_iter(reads))
    }
}

/// Collects the reads of one computation. Threads can share it.
pub struct Recorder<R>(Mutex<IndexMap<R, Noted, FxBuildHasher>>);

#[derive(Clone, Copy, PartialEq)]
enum Noted {
    Gave(Digest),
    /// It gave two different results, as a file does that is edited while it is being read.
    Unsteady,
}

impl<R> Default for Recorder<R> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<R: Clone + Eq + Hash> Recorder<R> {
    pub fn note(&self, read: R, result: &impl Serialize) {
        self.add([(read, digest(result).map_or(Noted::Unsteady, Noted::Gave))]);
    }

    /// Whoever reuses a stored value depends on all that it read.
    pub fn include(&self, reads: Reads<R>) {
        self.add(reads.0.into_iter().map(|(read, digest)| (read, Noted::Gave(digest))));
    }

    /// The same for a value that was just computed.
    pub fn include_recorded(&self, inner: &Self) {
        let noted = lock(&inner.0).clone();
        self.add(noted);
    }

    fn add(&self, more: impl IntoIterator<Item = (R, Noted)>) {
        let mut all = lock(&self.0);
        for (read, noted) in more {
            let earlier = all.entry(read).or_insert(noted);
            if *earlier != noted {
                *earlier = Noted::Unsteady;
            }
        }
    }

    /// What `read` was noted to give.
    pub fn digest_of(&self, read: &R) -> Option<Digest> {
        match lock(&self.0).get(read)? {
            Noted::Gave(digest) => Some(*digest),
            Noted::Unsteady => None,
        }
    }

    /// The record so far. `None` if any read was unsteady.
    pub fn reads(&self) -> Option<Reads<R>> {
        let steady = |(read, noted): (&R, &Noted)| match noted {
            Noted::Gave(digest) => Some((read.clone(), *digest)),
            Noted::Unsteady => None,
        };
        lock(&self.0).iter().map(steady).collect()
    }
}
