//! A controller or a process as the pictures see it: the kinds that wake it, and those that it writes.

use std::fmt;
use std::ops::Range;

use itertools::Itertools;

use super::{EffectListing, EffectRow};
use crate::answer::effect_words::{kind_words, place_words};
use crate::answer::graph::{GraphNode, NodeKind};
use crate::answer::uses::User;
use crate::answer::web::WebTopic;
use crate::model::api::Verb;
use crate::model::facts::{EffectFact, Facts, ObjectKind, Passage, WatchFact};
use crate::model::install::Server;
use crate::model::schema::ObjectAccess;
use crate::source::Citation;

pub struct Actor {
    pub user: User,
    /// The mode of the clusters that it serves, unless it serves all alike.
    pub mode: Option<String>,
    at: Citation,
    pub watches: Vec<WatchFact>,
    pub wakers: Vec<Waker>,
    pub writes: Vec<KindWrite>,
    /// Its rows among the listing's effects.
    effects: Range<usize>,
}

/// A Secret on a member cluster wakes nobody who watches those of the control plane.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PlacedKind {
    pub kind: ObjectKind,
    /// `None` when it is not known.
    pub server: Option<Server>,
}

pub struct Waker {
    pub kind: PlacedKind,
    /// A position in [`Actor::watches`].
    pub watch: usize,
}

pub struct KindWrite {
    pub kind: PlacedKind,
    /// `None` for a change that no request of its own carries, such as a webhook's patch.
    pub verb: Option<Verb>,
    pub at: Citation,
}

impl Actor {
    /// `rows` end with its own, from `start` on.
    pub fn new(
        user: User,
        facts: Facts,
        rows: &[EffectRow],
        start: usize,
        is_wanted: impl Fn(&ObjectKind) -> bool,
    ) -> Self {
        let mut writes = writes(&facts, &rows[start..]);
        writes.retain(|write| is_wanted(&write.kind.kind));
        let mut wakers = wakers(&facts.watches);
        wakers.retain(|waker| is_wanted(&waker.kind.kind));

        let entry = facts.reconcilers.iter().find_map(|reconciler| reconciler.entry.as_ref());
        let at = entry.map_or(&facts.start.at, |entry| &entry.at).clone();
        let mode = facts.sync_mode.map(|mode| mode.name);
        Self { user, mode, at, watches: facts.watches, wakers, writes, effects: start..rows.len() }
    }

    pub fn effects<'l>(&self, listing: &'l EffectListing) -> impl Iterator<Item = &'l EffectFact> + use<'l> {
        listing.effects[self.effects.clone()].iter().map(|row| &row.fact)
    }

    pub fn changes<'l>(&self, listing: &'l EffectListing) -> impl Iterator<Item = &'l EffectFact> + use<'l> {
        self.effects(listing).filter(|effect| effect.access != ObjectAccess::Reads)
    }

    pub fn created(&self) -> impl Iterator<Item = &PlacedKind> {
        self.writes.iter().filter(|write| write.verb == Some(Verb::Create)).map(|write| &write.kind).unique()
    }

    pub fn woken_by(&self) -> impl Iterator<Item = &PlacedKind> {
        self.wakers.iter().map(|waker| &waker.kind).unique()
    }

    pub fn topic(&self) -> WebTopic {
        let name = self.user.to_string();
        WebTopic { id: format!("controller {name}"), kind: NodeKind::Controller, name, group: "Controllers" }
    }

    pub fn node(&self) -> GraphNode {
        let mode = self.mode.as_ref().map(|mode| format!("{mode} clusters"));
        let mut node = NodeKind::Controller.node(&self.user).with(mode).at(self.at.clone());
        node.topic = Some(self.topic().id);
        node
    }
}

fn writes(facts: &Facts, rows: &[EffectRow]) -> Vec<KindWrite> {
    let mut all = Vec::new();
    for call in facts.api_calls.iter().filter(|call| call.is_own_write()) {
        let kind = PlacedKind::new(ObjectKind::from(&call.resource), call.server);
        all.push(KindWrite { kind, verb: Some(call.verb), at: call.at.clone() });
    }

    for EffectRow { fact, .. } in rows.iter().filter(|row| row.fact.access != ObjectAccess::Reads) {
        if all.iter().all(|write| write.kind.kind != *sent_kind(fact)) {
            let kind = PlacedKind::new(sent_kind(fact).clone(), Some(Server::ControlPlane));
            all.push(KindWrite { kind, verb: None, at: fact.at.clone() });
        }
    }
    all
}

fn wakers(watches: &[WatchFact]) -> Vec<Waker> {
    let mut all = Vec::new();
    for (position, watch) in watches.iter().enumerate() {
        if watch.filters.values().any(|filter| filter.passage != Passage::Never) {
            let kinds = watch.feeds.iter().map(|feed| PlacedKind::new(ObjectKind::from(&feed.resource), feed.server));
            all.extend(kinds.unique().map(|kind| Waker { kind, watch: position }));
        }
    }
    all
}

/// The kind of the object that goes to the server.
pub fn sent_kind(effect: &EffectFact) -> &ObjectKind {
    effect.carried_in.as_ref().unwrap_or(&effect.subject.kind)
}

pub fn kind_topic(kind: &ObjectKind) -> WebTopic {
    let name = kind_words(kind, None);
    let id = if kind.is_any() { "kind *".to_owned() } else { format!("kind {kind}.{}", kind.group) };
    WebTopic { id, kind: NodeKind::Resource, name, group: "Kinds" }
}

impl PlacedKind {
    fn new(kind: ObjectKind, server: Option<Server>) -> Self {
        Self { kind, server }
    }

    /// ` on member clusters`, or nothing for the server that is usually meant.
    pub fn place(&self) -> &'static str {
        if self.server.is_none() { " on an unknown server" } else { place_words(self.server) }
    }

    pub fn node(&self) -> GraphNode {
        let WebTopic { id, name, .. } = kind_topic(&self.kind);
        let place = Some(self.place().trim()).filter(|place| !place.is_empty());

        let mut node = NodeKind::Resource.node(name).apart_by(&id).apart_by(self.place()).with(place);
        node.topic = Some(id);
        node
    }
}

impl fmt::Display for PlacedKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", kind_words(&self.kind, None), self.place())
    }
}
