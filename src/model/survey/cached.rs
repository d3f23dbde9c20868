//! A survey that reuses what a part was found to do, wherever the declarations that it read are the same.

use std::any::type_name;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Inquiry, Part, Pending, Survey};
use crate::cache::{Digest, digest};
use crate::model::Checkout;
use crate::model::facts::Facts;
use crate::model::facts::details::Detail;
use crate::model::process::command::Command;
use crate::program::{Footprint, Program};

/// What is kept of a run.
#[derive(Clone, Copy, Serialize)]
enum Kept {
    Facts,
    /// Only what was read, for a run that gathered no facts.
    Footprint,
    /// With a digest of the question. Gathering the facts first may run further code, so the two are kept apart.
    Detail {
        question: Option<Digest>,
        follows_facts: bool,
    },
}

impl Kept {
    fn for_detail<D: Detail>(detail: &D, follows_facts: bool) -> Self {
        Self::Detail { question: question(detail), follows_facts }
    }
}

fn question<D: Detail>(detail: &D) -> Option<Digest> {
    digest(&(type_name::<D>(), detail))
}

impl Survey<'_> {
    /// Notes their gaps too.
    pub fn facts(&self, checkout: &Checkout) -> Vec<Part<Facts>> {
        let parts = Vec::from_iter(self.facts_and(checkout, &()).into_iter().map(|part| part.map(|(facts, ())| facts)));
        checkout.note(parts.iter().flat_map(|part| part.found.gaps.iter().cloned()));
        parts
    }

    pub fn facts_and<D: Detail>(&self, checkout: &Checkout, detail: &D) -> Vec<Part<(Facts, D::Found)>> {
        self.visit(checkout, &FactsAnd(detail))
    }

    pub fn details<D: Detail>(&self, checkout: &Checkout, detail: &D) -> Vec<Part<D::Found>> {
        self.visit(checkout, &OnlyDetail(detail))
    }
}

struct FactsAnd<'d, D>(&'d D);

impl<D: Detail> Inquiry for FactsAnd<'_, D> {
    type Found = (Facts, D::Found);

    fn is_for(&self, command: &mut Command) -> bool {
        self.0.is_for(command)
    }

    fn choice(&self) -> Option<Digest> {
        question(self.0).filter(|_| D::IS_FOR_SOME)
    }

    /// A detail that concerns nothing which the part read is known to be empty.
    fn recall(&self, cache: &PartCache) -> Option<Self::Found> {
        let kept = || cache.get(Kept::for_detail(self.0, true)).map(|(_, found)| found);
        let (read, facts) = cache.get(Kept::Facts)?;
        Some((facts, if self.0.concerns(&read) { kept()? } else { D::Found::default() }))
    }

    fn gather(&self, pending: &Pending) -> Self::Found {
        let (both, read) = pending.run(|run| (Facts::gather(run), self.0.gather(run)));
        if let Some((cache, read)) = pending.cache.as_ref().zip(read) {
            cache.put(Kept::Facts, &read, &both.0);
            if self.0.concerns(&read) {
                cache.put(Kept::for_detail(self.0, true), &read, &both.1);
            }
        }
        both
    }
}

struct OnlyDetail<'d, D>(&'d D);

impl<D: Detail> Inquiry for OnlyDetail<'_, D> {
    type Found = D::Found;

    fn is_for(&self, command: &mut Command) -> bool {
        self.0.is_for(command)
    }

    fn choice(&self) -> Option<Digest> {
        question(self.0).filter(|_| D::IS_FOR_SOME)
    }

    fn recall(&self, cache: &PartCache) -> Option<D::Found> {
        let is_apart = || cache.get(Kept::Footprint).is_some_and(|(read, ())| !self.0.concerns(&read));
        let kept = cache.get(Kept::for_detail(self.0, false)).map(|(_, found)| found);
        kept.or_else(|| is_apart().then(D::Found::default))
    }

    fn gather(&self, pending: &Pending) -> D::Found {
        let (found, read) = pending.run(|run| self.0.gather(run));
        if let Some((cache, read)) = pending.cache.as_ref().zip(read) {
            match self.0.concerns(&read) {
                true => cache.put(Kept::for_detail(self.0, false), &read, &found),
                false => cache.put(Kept::Footprint, &read, &()),
            }
        }
        found
    }
}

/// The entries of one part.
pub(super) struct PartCache<'c> {
    pub program: &'c Program<'c>,
    /// Stands for the component, for how it is surveyed, and for all that its startup read.
    pub startup: Digest,
    /// Among the parts of the component.
    pub index: usize,
}

impl PartCache<'_> {
    fn get<T: DeserializeOwned>(&self, entry: Kept) -> Option<(Footprint, T)> {
        self.program.recall(&(entry, self.startup, self.index))
    }

    fn put(&self, entry: Kept, read: &Footprint, value: &impl Serialize) {
        self.program.keep(&(entry, self.startup, self.index), Some(read), value);
    }
}
