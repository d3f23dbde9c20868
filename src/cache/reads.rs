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
}

/// All that a computation read, in order, with the digest of what each read gave.
#[derive(Serialize, Deserialize)]
pub struct Reads<R>(Vec<(R, Digest)>);

impl<R: Sync> Reads<R> {
    /// Whether each read gives the same again, so that the computation would too.
    pub fn holds_in<In: Reader<Read = R>>(&self, reader: &In) -> bool {
        let is_same = |(read, digest): &(R, Digest)| reader.repeat(read) == Some(*digest);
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
}

/// Collects the reads of one computation. Threads can share it.
pub struct Recorder<R>(Mutex<IndexMap<R, Noted, FxBuildHasher>>);

#[derive(Clone, Copy, PartialEq)]
enum Noted {
    Gave(Digest),
    /// The digest is taken at the end, if the record is wanted at all.
    Deferred,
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

    /// For a reader that gives the same for as long as it lives.
    pub fn note_deferred(&self, read: R) {
        self.add([(read, Noted::Deferred)]);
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
            Noted::Deferred | Noted::Unsteady => None,
        }
    }

    /// The record so far, in which `deferred` supplies the digests that were put off. `None` if any read has none.
    pub fn reads(&self, deferred: impl Fn(&R) -> Option<Digest>) -> Option<Reads<R>> {
        let all = lock(&self.0).clone();

        let mut reads = Vec::with_capacity(all.len());
        for (read, noted) in all {
            let digest = match noted {
                Noted::Gave(digest) => digest,
                Noted::Deferred => deferred(&read)?,
                Noted::Unsteady => return None,
            };
            reads.push((read, digest));
        }
        Some(Reads(reads))
    }
}
