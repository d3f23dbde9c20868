//! The code that a computation looked at. Its result holds in any revision or work tree where that code is the same.

use std::sync::Mutex;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::Program;
use super::package::Kind;
use crate::cache::digest;
use crate::source::lock;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Look {
    /// The module's name, which tells its own imports from others.
    Module,
    Files(String, Kind),
    FoldersFrom(String),
    /// Something that is not kept track of.
    Other,
}

/// In the order in which they were first taken.
pub(super) type Looks = Mutex<IndexSet<Look, FxBuildHasher>>;

/// What each look gives in one snapshot.
pub(super) type Digests = Mutex<FxHashMap<Look, Option<Digest>>>;

type Digest = [u8; 20];

#[derive(Serialize, Deserialize)]
pub struct Footprint(Vec<(Look, Digest)>);

impl Footprint {
    /// Stops at the first difference, and so reads no file that the computation would not read again.
    pub fn holds_in(&self, program: &Program) -> bool {
        self.0.iter().all(|(look, digest)| program.digest(look) == Some(*digest))
    }

    /// The packages whose code the computation may have run.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|(look, _)| if let Look::Files(folder, _) = look { Some(&**folder) } else { None })
    }
}

impl Program<'_> {
    /// What was looked at through a [watched](Self::watched) program. `None` if that is not all known, or if any of it
    /// was faulty: a result that is reused would not report the fault.
    pub fn footprint(&self) -> Option<Footprint> {
        let looks = lock(self.looks.as_ref()?).clone();
        let is_faulty = |look: &Look| matches!(look, Look::Files(folder, _) if self.errors_in(folder).next().is_some());
        let each =
            looks.into_iter().map(|look| Some((look.clone(), self.digest(&look).filter(|_| !is_faulty(&look))?)));
        each.collect::<Option<_>>().filter(|_| self.snapshot.is_sound()).map(Footprint)
    }

    pub(super) fn note(&self, look: impl FnOnce() -> Look) {
        if let Some(looks) = &self.looks {
            lock(looks).insert(look());
        }
    }

    fn digest(&self, look: &Look) -> Option<Digest> {
        if let Some(known) = lock(&self.loaded.digests).get(look) {
            return *known;
        }
        let found = match look {
            Look::Module => digest(&self.loaded.module),
            Look::Files(folder, kind) => digest(&self.snapshot.ids(folder, |name| Kind::of(name) == Some(*kind))),
            Look::FoldersFrom(folder) => digest(&self.snapshot.folders_from(folder)),
            Look::Other => None,
        };
        lock(&self.loaded.digests).insert(look.clone(), found);
        found
    }
}
