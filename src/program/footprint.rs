//! The Go code that a computation read, and the reuse of its result wherever that code is the same.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::look::PackageLook;
use super::package::{FileKind, name_key};
use super::watch::{is_watching, note, notes_during};
use super::{DeclarationId, Program};
use crate::cache::{Digest, Reader, Reads, digest};
use crate::source::{Move, MovedLines, lock};

pub type Footprint = Reads<CodeRead>;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CodeRead {
    /// The modules' paths, which say where each import leads.
    Module,
    Files(Arc<str>, FileKind),
    /// Some of the code of one of the module's packages.
    Looks {
        folder: Arc<str>,
        /// Of all its code at the time. While that is the same, the looks are neither decoded nor repeated.
        files: Digest,
        /// The looks, and the first line of each declaration that they gave.
        looks: ByteBuf,
    },
    Entries(String),
    /// Something that is not kept track of, so that the result cannot be reused.
    Untracked,
}

impl CodeRead {
    fn package_folder(&self) -> Option<&str> {
        if let Self::Files(folder, _) | Self::Looks { folder, .. } = self { Some(folder) } else { None }
    }

    fn may_give(&self, id: &DeclarationId) -> bool {
        let Self::Looks { looks, .. } = self else { return true };
        let named = PackageLook::Named(name_key(&id.receiver, &id.name));
        decoded(looks)
            .is_none_or(|(all, _)| all.iter().any(|look| *look == named || matches!(look, PackageLook::Whole(_))))
    }
}

impl Footprint {
    /// The packages whose code the computation may have run.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.iter().filter_map(CodeRead::package_folder)
    }

    /// False if the computation surely never saw this declaration.
    pub fn may_have(&self, id: &DeclarationId) -> bool {
        // A large generated file is no part of the looks.
        let mut in_package = self.iter().filter(|read| read.package_folder() == Some(&id.folder));
        in_package.any(|read| read.may_give(id))
    }
}

impl Program<'_> {
    /// What `compute` gave before, in this run or an earlier one, if the code that it read is the same here. `key` has
    /// to hold all else that it depends on, and it has to stay on one thread.
    pub fn kept<T: Serialize + DeserializeOwned>(&self, key: &impl Serialize, compute: impl FnOnce() -> T) -> T {
        // As a part of a larger computation, it has to be read for that.
        if is_watching() {
            return compute();
        } else if let Some((_, value)) = self.recall(key) {
            return value;
        }

        let (value, footprint) = self.watch_if_wanted(compute);
        self.keep(key, footprint.as_ref(), &value);
        value
    }

    pub fn recall<T: DeserializeOwned>(&self, key: &impl Serialize) -> Option<(Footprint, T)> {
        self.store.filter(|store| store.is_wanted())?.get(key, self)
    }

    pub fn keep(&self, key: &impl Serialize, footprint: Option<&Footprint>, value: &impl Serialize) {
        if let Some((store, footprint)) = self.store.zip(footprint) {
            store.put(key, footprint, value);
        }
    }

    /// Without a footprint where nothing could be reused anyway.
    pub fn watch_if_wanted<T>(&self, work: impl FnOnce() -> T) -> (T, Option<Footprint>) {
        if self.store.is_some_and(|store| store.is_wanted()) { self.watch(work) } else { (work(), None) }
    }

    /// There is no footprint if what `work` read is not all known, or if any of it was faulty: a result that is reused
    /// would not report the fault.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> (T, Option<Footprint>) {
        let (value, notes) = notes_during(|| {
            note(|| CodeRead::Module);
            work()
        });

        let footprint: Option<Footprint> = notes.into_iter().map(|(read, looks)| self.settled(read, looks)).collect();
        let is_sound =
            |footprint: &Footprint| footprint.folders().all(|folder| self.errors_in(folder).next().is_none());
        (value, footprint.filter(|footprint| is_sound(footprint) && self.snapshot.is_sound()))
    }

    /// For a computation that uses something which was read elsewhere.
    pub fn note_untracked(&self) {
        note(|| CodeRead::Untracked);
    }

    /// Whether all that was read is the same here, and on the same lines.
    pub fn has_in_place(&self, footprint: &Footprint) -> bool {
        footprint.holds_in(self) && self.moved_since(footprint).is_some_and(|moved| moved.is_empty())
    }

    fn is_untouched(&self, read: &CodeRead) -> bool {
        matches!(read, CodeRead::Looks { folder, files, .. }
            if self.repeat(&CodeRead::Files(folder.clone(), FileKind::Code)) == Some(*files))
    }

    /// For a footprint that holds.
    fn moved_since(&self, footprint: &Footprint) -> Option<MovedLines> {
        let mut moves = Vec::new();
        for read in footprint.iter().filter(|read| !self.is_untouched(read)) {
            let CodeRead::Looks { folder, looks, .. } = read else { continue };
            let (looks, lines) = decoded(looks)?;

            for ((path, part), first) in self.unwatched_package(folder).declarations_in(&looks).zip(lines) {
                moves.push((path.clone(), Move { from: first..=first + part.further_lines(), to: part.line }));
            }
        }
        MovedLines::new(moves)
    }

    /// Libraries seldom change, and so count as a whole.
    fn settled(&self, read: CodeRead, looks: FxHashSet<PackageLook>) -> Option<(CodeRead, Digest)> {
        let whole = self.repeat(&read)?;
        let CodeRead::Files(folder, FileKind::Code) = &read else { return Some((read, whole)) };
        let package = self.unwatched_package(folder);
        if package.is_vendored() {
            return Some((read, whole));
        }

        let looks = looks.into_iter().sorted_unstable().collect_vec();
        let lines = package.declarations_in(&looks).map(|(_, part)| part.line).collect_vec();
        let encoded = postcard::to_stdvec(&(&looks, lines)).ok()?.into();
        Some((CodeRead::Looks { folder: folder.clone(), files: whole, looks: encoded }, package.digest_of(&looks)?))
    }
}

fn decoded(looks: &[u8]) -> Option<(Vec<PackageLook>, Vec<u32>)> {
    postcard::from_bytes(looks).ok()
}

impl Reader for Program<'_> {
    type Read = CodeRead;
    /// In order, no file is read that the computation would not read again.
    const REPEATS_IN_PARALLEL: bool = false;

    fn gives(&self, read: &CodeRead, earlier: &Digest) -> bool {
        self.is_untouched(read) || self.repeat(read) == Some(*earlier)
    }

    fn restore<T>(&self, footprint: &Footprint, decode: impl FnOnce() -> Option<T>) -> Option<T> {
        self.moved_since(footprint)?.applied_to(decode)
    }

    fn repeat(&self, read: &CodeRead) -> Option<Digest> {
        if let Some(known) = lock(&self.loaded.digests).get(read) {
            return *known;
        }

        let found = match read {
            CodeRead::Module => digest(&self.loaded.modules),
            CodeRead::Files(folder, kind) => {
                digest(&self.snapshot.ids(folder, |name| FileKind::from_name(name) == Some(*kind)))
            }
            CodeRead::Looks { folder, looks, .. } => self.unwatched_package(folder).digest_of(&decoded(looks)?.0),
            CodeRead::Entries(folder) => digest(&self.snapshot.entries(folder)),
            CodeRead::Untracked => None,
        };
        lock(&self.loaded.digests).insert(read.clone(), found);
        found
    }
}
