//! Where parts meet: one writes a field or a key of an object, and another reads it or is woken by the change.

use super::facts::{
    ANY_NAME, EffectFact, EffectSubject, EffectTarget, EventKind, Facts, ObjectKind, Passage, WatchFact,
};
use super::schema::ObjectAccess;
use crate::source::Citation;

/// How a change gets through one watch.
pub struct Waking<'f> {
    /// What the watch compares, which the change alters. `None` if it takes updates whatever they change.
    pub compared: Option<&'f EffectSubject>,
    /// The comparison, or else the watch.
    pub at: &'f Citation,
    pub passage: Passage,
}

impl EffectSubject {
    /// Whether a read of `self` may see a write of `written`. A key is the same on a kind that is chosen at run time.
    pub fn sees(&self, written: &Self) -> bool {
        let may_be_any = self.what != EffectTarget::Field && (self.kind.is_any() || written.kind.is_any());
        let is_same_kind = self.kind == written.kind && !self.kind.is_any();
        (is_same_kind || may_be_any) && self.name != ANY_NAME && written.name != ANY_NAME && self.overlaps(written)
    }
}

impl Facts {
    pub fn changes(&self) -> impl Iterator<Item = &EffectFact> {
        self.effects.iter().filter(|effect| effect.access != ObjectAccess::Reads)
    }

    /// Its first read that may see a write of `written`.
    pub fn read_of(&self, written: &EffectSubject) -> Option<&EffectFact> {
        let reads = self.effects.iter().filter(|effect| effect.access == ObjectAccess::Reads);
        reads.filter(|read| read.subject.sees(written)).min_by_key(|read| read.subject.name != written.name)
    }

    /// For each watch that an update of `changed` may get through.
    pub fn wakings_by(&self, changed: &EffectSubject) -> impl Iterator<Item = Waking<'_>> {
        self.watches.iter().filter_map(|watch| watch.waking_by(changed))
    }
}

impl WatchFact {
    pub fn waking_by(&self, changed: &EffectSubject) -> Option<Waking<'_>> {
        let is_of_kind =
            self.feeds.iter().any(|feed| !changed.kind.is_any() && ObjectKind::from(&feed.resource) == changed.kind);
        let filter = self.filters.get(&EventKind::Update).filter(|_| is_of_kind)?;

        match (filter.comparison_of(changed), filter.passage) {
            (Some((compared, at)), passage) => Some(Waking { compared: Some(compared), at, passage }),
            (None, Passage::Never | Passage::OnChange) => None,
            (None, passage) => Some(Waking { compared: None, at: &self.at, passage }),
        }
    }
}
