//! A survey that reuses what a part was found to do, wherever the packages that it read are the same.

use std::any::type_name;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Part, Pending, Survey};
use crate::cache::{Digest, digest};
use crate::model::Checkout;
use crate::model::facts::Facts;
use crate::model::facts::details::Detail;
use crate::model::process::command::LibraryFlags;
use crate::program::{Footprint, Program};

/// What is kept of a run.
#[derive(Clone, Copy, Serialize)]
enum Kept {
    Facts,
    /// Only which packages were read, for a run that gathered no facts.
    Footprint,
    /// With a digest of the question. Gathering the facts first may run further code, so the two are kept apart.
    Detail {
        question: Option<Digest>,
        follows_facts: bool,
    },
}

impl Kept {
    fn for_detail<D: Detail>(detail: &D, follows_facts: bool) -> Self {
        Self::Detail { question: digest(&(type_name::<D>(), detail)), follows_facts }
    }
}

impl Survey<'_> {
    /// Notes their gaps too.
    pub fn facts(&self, checkout: &Checkout) -> Vec<Part<Facts>> {
        let parts = Vec::from_iter(self.facts_and(checkout, &()).into_iter().map(|part| part.map(|(facts, ())| facts)));
        checkout.note(parts.iter().flat_map(|part| part.found.gaps.iter().cloned()));
        parts
    }

    pub fn facts_and<D: Detail>(&self, checkout: &Checkout, detail: &D) -> Vec<Part<(Facts, D::Found)>> {
        let entry = Kept::for_detail(detail, true);
        self.visit(checkout, &|command| detail.is_for(command), |pending| {
            let cache = PartCache::new(checkout, self, pending);
            if let Some(both) = cache.facts_and(detail, entry) {
                return both;
            }

            let watched = checkout.program.watched();
            pending.run(&watched, |run| {
                let facts = Facts::gather(run);
                cache.put(Kept::Facts, &watched, &facts);

                let found = detail.gather(run);
                cache.put(entry, &watched, &found);
                (facts, found)
            })
        })
    }

    pub fn details<D: Detail>(&self, checkout: &Checkout, detail: &D) -> Vec<Part<D::Found>> {
        let entry = Kept::for_detail(detail, false);
        self.visit(checkout, &|command| detail.is_for(command), |pending| {
            let cache = PartCache::new(checkout, self, pending);
            if let Some((_, found)) = cache.get(entry) {
                return found;
            } else if cache.rules_out(detail) {
                return D::Found::default();
            }

            let watched = checkout.program.watched();
            let found = pending.run(&watched, |run| detail.gather(run));
            cache.put(entry, &watched, &found);
            cache.put(Kept::Footprint, &watched, &true);
            found
        })
    }
}

/// The entries of one part.
struct PartCache<'c> {
    checkout: &'c Checkout<'c>,
    /// The component's folder, whether libraries' flags were read and objects followed, and the part's index.
    part: (&'c str, [bool; 2], usize),
    /// What startup read. `None` when nothing can be kept.
    at_startup: Option<&'c Footprint>,
}

impl<'c> PartCache<'c> {
    fn new(checkout: &'c Checkout<'c>, survey: &Survey, pending: &'c Pending) -> Self {
        let manner = [survey.libraries == LibraryFlags::Read, survey.follows_objects];
        let part = (pending.startup.command.component.folder.as_str(), manner, pending.index);
        let at_startup = checkout.target.store.is_wanted().then(|| pending.at_startup()).flatten();
        Self { checkout, part, at_startup }
    }

    fn get<T: DeserializeOwned>(&self, entry: Kept) -> Option<(Footprint, T)> {
        self.checkout.target.store.get(&(entry, self.part, self.at_startup?), self.checkout.program)
    }

    fn put<T: Serialize>(&self, entry: Kept, watched: &Program, value: &T) {
        if let Some(at_startup) = self.at_startup.filter(|_| size_of::<T>() > 0)
            && let Some(read) = watched.footprint()
        {
            self.checkout.target.store.put(&(entry, self.part, at_startup), &read, value);
        }
    }

    /// Whether an earlier run read none of the packages that this detail concerns.
    fn rules_out(&self, detail: &impl Detail) -> bool {
        let is_apart = |read: &Footprint| !read.folders().any(|folder| detail.concerns(folder));
        self.at_startup.is_some_and(is_apart)
            && self.get::<bool>(Kept::Footprint).is_some_and(|(read, _)| is_apart(&read))
    }

    /// A detail that concerns none of the packages which the part read is known to be empty.
    fn facts_and<D: Detail>(&self, detail: &D, entry: Kept) -> Option<(Facts, D::Found)> {
        let is_concerned = |read: &Footprint| read.folders().any(|folder| detail.concerns(folder));
        let kept = || self.get(entry).map(|(_, found)| found);

        // Facts take longer to load, so they wait until the detail is known to be there.
        let found = if is_concerned(self.at_startup?) { Some(kept()?) } else { None };
        let (read, facts) = self.get(Kept::Facts)?;

        let found = found.or_else(|| if is_concerned(&read) { kept() } else { Some(D::Found::default()) })?;
        Some((facts, found))
    }
}
