//! Where parts meet: one writes a field or a key of an object, and another reads it or is woken by the change.

use std::collections::BTreeSet;

use super::api::Verb;
use super::facts::{
    ANY_NAME, ApiCallFact, EffectFact, EffectSubject, EffectTarget, EventKind, Facts, ObjectKind, Passage, WatchFact,
};
use super::install::Server;
use super::schema::ObjectAccess;
use crate::source::Citation;

/// A field or a key that a part changes, and where others can find that.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct SentChange<'f> {
    pub subject: &'f EffectSubject,
    carried_in: Option<&'f ObjectKind>,
    servers: BTreeSet<Server>,
}

pub struct Uptake<'f> {
    pub at: &'f Citation,
    /// False if it may be of other objects than those that were written.
    pub is_sure: bool,
}

/// How a change gets through one watch.
pub struct Waking<'f> {
    /// What the watch compares, which the change alters. `None` if it takes updates whatever they change.
    pub compared: Option<&'f EffectSubject>,
    /// The comparison, or else the watch.
    pub at: &'f Citation,
    pub passage: Passage,
}

impl<'f> SentChange<'f> {
    /// `calls` are the writer's. An object that is carried in another is on its way to some other server.
    pub fn new(calls: &[ApiCallFact], subject: &'f EffectSubject, carried_in: Option<&'f ObjectKind>) -> Self {
        let sent = carried_in.unwrap_or(&subject.kind);
        let servers = match servers_of(calls.iter().filter(|call| call.is_own_write() && is_for(call, sent))) {
            Some(servers) if carried_in.is_some() => &BTreeSet::from(Server::ALL) - &servers,
            Some(servers) => servers,
            None => BTreeSet::from(Server::ALL),
        };
        Self { subject, carried_in, servers }
    }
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

    pub fn written<'f>(&self, change: &'f EffectFact) -> SentChange<'f> {
        SentChange::new(&self.api_calls, &change.subject, change.carried_in.as_ref())
    }

    /// Its read that is likeliest to see `written`.
    pub fn uptake_of(&self, written: &SentChange) -> Option<Uptake<'_>> {
        let reads = self.effects.iter().filter(|effect| effect.access == ObjectAccess::Reads);
        let uptakes = reads.filter(|read| read.subject.sees(written.subject)).filter_map(|read| {
            let is_sure = self.surely_gets(&read.subject.kind, written)?;
            Some((read.subject.name != written.subject.name, Uptake { at: &read.at, is_sure }))
        });
        Some(uptakes.min_by_key(|(is_inexact, uptake)| (!uptake.is_sure, *is_inexact))?.1)
    }

    /// Where a watch of its looks at `written`, to tell which events matter.
    pub fn filter_on(&self, written: &SentChange) -> Option<&Citation> {
        let is_fed = |watch: &&WatchFact| {
            let mut feeds =
                watch.feeds.iter().filter(|feed| feed.server.is_none_or(|it| written.servers.contains(&it)));
            !written.subject.kind.is_any() && feeds.any(|feed| ObjectKind::from(&feed.resource) == written.subject.kind)
        };
        let filters = self.watches.iter().filter(is_fed).filter_map(|watch| watch.filters.get(&EventKind::Update));

        filters.filter(|filter| filter.passage != Passage::Never).find_map(|filter| {
            let tested = || {
                filter.tests.iter().find(|(subject, _)| subject.name != ANY_NAME && subject.overlaps(written.subject))
            };
            Some(filter.comparison_of(written.subject).or_else(tested)?.1)
        })
    }

    /// Whether its objects of this kind are those that `written` is on. False if they only may be, and `None` if not.
    fn surely_gets(&self, kind: &ObjectKind, written: &SentChange) -> Option<bool> {
        if written.carried_in == Some(kind) && !kind.is_any() {
            return None;
        }

        // What it does not fetch by name is among the kinds that it chooses, or is sent by a server that it talks to.
        let fetches = self.api_calls.iter().filter(|call| matches!(call.verb, Verb::Get | Verb::List | Verb::Watch));
        let possible = preferring(fetches.collect(), |call| is_for(call, kind));
        let named = preferring(possible.clone(), |call| ObjectKind::from(&call.resource) == *kind);
        let [nearest, widest] = [named, possible].map(|calls| servers_of(calls.into_iter()));
        let meets =
            |sources: &Option<BTreeSet<Server>>| sources.as_ref().is_none_or(|it| !it.is_disjoint(&written.servers));

        let is_same_kind = *kind == written.subject.kind;
        let is_elsewhere_too = || kind.is_any() && nearest.as_ref().is_some_and(|it| !it.is_subset(&written.servers));
        if is_same_kind && meets(&nearest) && !is_elsewhere_too() {
            return Some(true);
        }
        // The control plane's objects may be copied to its members.
        let may_be_copied = is_same_kind && !kind.is_any() && written.servers.contains(&Server::ControlPlane);
        (meets(&widest) || may_be_copied && widest?.contains(&Server::Member)).then_some(false)
    }

    /// For each watch that an update of `changed` may get through.
    pub fn wakings_by(&self, changed: &EffectSubject) -> impl Iterator<Item = Waking<'_>> {
        self.watches.iter().filter_map(|watch| watch.waking_by(changed))
    }
}

/// Those that fit, or all if none does.
fn preferring(calls: Vec<&ApiCallFact>, fits: impl Fn(&ApiCallFact) -> bool) -> Vec<&ApiCallFact> {
    let (fitting, others): (Vec<_>, Vec<_>) = calls.into_iter().partition(|call| fits(call));
    if fitting.is_empty() { others } else { fitting }
}

fn is_for(call: &ApiCallFact, kind: &ObjectKind) -> bool {
    call.resource.is_any() || ObjectKind::from(&call.resource) == *kind
}

/// `None` if there is no call, or the server of one is not known.
fn servers_of<'c>(calls: impl Iterator<Item = &'c ApiCallFact>) -> Option<BTreeSet<Server>> {
    calls.map(|call| call.server).collect::<Option<BTreeSet<_>>>().filter(|servers| !servers.is_empty())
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
