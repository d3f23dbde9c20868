//! What each controller does on one side, minus what it does on the other.
//!
//! Behaviour has no places in it, so moving or renaming code changes none.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::surface::{EntryKind, Surface};
use crate::model::api::{Purpose, Verb};
use crate::model::controller::wake::EventFilters;
use crate::model::facts::{
    ANY_NAME, ApiCallFact, EffectSubject, EffectTarget, EventFilter, EventKind, FactKind, Facts, ObjectKind, Passage,
    WatchFact, WatchSource,
};
use crate::model::install::Server;
use crate::model::schema::ObjectAccess;
use crate::model::survey::Part;
use crate::source::{Citation, Unresolved};

#[derive(Default, Serialize, Deserialize)]
pub struct Behaviours {
    /// By component and controller.
    parts: BTreeMap<(String, Option<String>), PartBehaviour>,
    /// By component, why it may have further controllers.
    gaps: BTreeMap<String, Unresolved>,
}

#[derive(Default, Serialize, Deserialize)]
struct PartBehaviour {
    deeds: BTreeMap<Deed, Citation>,
    /// Those of each watch of a kind.
    filters: BTreeMap<ObjectKind, Vec<EventFilters>>,
    /// The calls that its watches make, which go without saying.
    for_watches: BTreeSet<Deed>,
    is_registered: bool,
    /// Why it may do more.
    gap: Option<Unresolved>,
}

/// One thing that a controller does.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Deed {
    Watch(ObjectKind),
    /// Taking events from a Go channel.
    Channel,
    /// `resource` is `*` for a kind that is chosen at run time.
    Call {
        server: Option<Server>,
        resource: String,
        verb: Verb,
    },
    Effect {
        access: ObjectAccess,
        subject: EffectSubject,
        carried_in: Option<ObjectKind>,
    },
}

pub struct BehaviourChange {
    pub component: String,
    pub controller: Option<String>,
    pub deed: Deed,
    pub turn: BehaviourTurn,
    /// In the base for what has stopped.
    pub at: Citation,
    /// Set if the side that lacks it was not all followed, and so may have it all the same.
    pub doubt: Option<Unresolved>,
}

pub enum BehaviourTurn {
    Starts,
    Stops,
    /// Of a watch: each event that gets through otherwise, with its filter before and after.
    Filters(Vec<(EventKind, EventFilter, EventFilter)>),
}

impl BehaviourChange {
    pub fn is_of_effect(&self) -> bool {
        matches!(self.deed, Deed::Effect { .. })
    }
}

impl Behaviours {
    pub fn new(parts: &[Part<Facts>], surface: &Surface) -> Self {
        let parts =
            parts.iter().map(|part| ((part.component.clone(), part.controller.clone()), PartBehaviour::new(part)));
        Self { parts: parts.collect(), gaps: surface.gaps_of(EntryKind::Controller).collect() }
    }

    pub fn changes_to(&self, head: &Self) -> Vec<BehaviourChange> {
        let mut changes = Vec::new();
        for name @ (component, controller) in self.parts.keys().merge(head.parts.keys()).dedup() {
            let [was_absent, is_absent] = [self, head]
                .map(|side| PartBehaviour { gap: side.gaps.get(component).cloned(), ..PartBehaviour::default() });
            let (old, new) = match (self.parts.get(name), head.parts.get(name), self.renamed_in(head, component)) {
                (Some(_), None, Some(_)) => continue,
                (None, Some(new), Some(old)) => (old, new),
                (old, new, _) => (old.unwrap_or(&was_absent), new.unwrap_or(&is_absent)),
            };

            for (deed, turn, at) in old.changes_to(new) {
                // The rest of a process goes by the binary's name, so what is said of it must hold for all of that.
                let lacking = if matches!(turn, BehaviourTurn::Stops) { head } else { self };
                if controller.is_none() && matches!(deed, Deed::Call { .. }) && lacking.is_done_in(component, &deed) {
                    continue;
                }

                let doubt = match turn {
                    BehaviourTurn::Starts => old.gap.as_ref().map(|gap| gap.elsewhere("the base")),
                    BehaviourTurn::Stops => new.gap.clone(),
                    BehaviourTurn::Filters(_) => None,
                };
                changes.push(BehaviourChange {
                    component: component.clone(),
                    controller: controller.clone(),
                    deed,
                    turn,
                    at,
                    doubt,
                });
            }
        }
        changes
    }

    fn is_done_in(&self, component: &str, deed: &Deed) -> bool {
        self.parts.iter().any(|((of, _), part)| of == component && part.may_do(deed))
    }

    /// Where just one controller goes and one comes, and they do the same or go by their types, it has a new name.
    fn renamed_in(&self, head: &Self, component: &str) -> Option<&PartBehaviour> {
        let (old, new) = (self.only_one_beyond(head, component)?, head.only_one_beyond(self, component)?);
        (!old.is_registered && !new.is_registered || old.deeds.keys().eq(new.deeds.keys())).then_some(old)
    }

    fn only_one_beyond(&self, other: &Self, component: &str) -> Option<&PartBehaviour> {
        let beyond = self.parts.iter().filter(|(name, _)| name.0 == component && !other.parts.contains_key(name));
        Some(beyond.exactly_one().ok()?.1)
    }
}

impl PartBehaviour {
    fn new(part: &Part<Facts>) -> Self {
        let facts = &part.found;
        let gap = facts.gaps.first().or(facts.blind_spot(FactKind::Effect)).cloned();
        let mut behaviour = Self { is_registered: part.is_registered, gap, ..Self::default() };

        for watch in &facts.watches {
            if matches!(watch.source, WatchSource::Channel) {
                behaviour.deeds.entry(Deed::Channel).or_insert_with(|| watch.at.clone());
            } else if !watch.filters.is_empty() {
                watch.object_kinds().for_each(|kind| behaviour.add_watch(kind, watch));
            }
        }

        // What a watch or a library needs goes with that.
        let calls = facts.sorted_api_calls().into_iter().filter(|call| !call.resource.is_left_out());
        let (for_watches, others): (Vec<_>, Vec<_>) = calls.partition(|call| call.purpose == Purpose::Informer);
        behaviour.for_watches = for_watches.into_iter().map(Deed::from).collect();
        for call in others {
            if call.purpose != Purpose::Cache || !behaviour.for_watches.contains(&call.into()) {
                behaviour.deeds.entry(call.into()).or_insert_with(|| call.at.clone());
            }
        }

        for effect in facts
            .changes()
            .filter(|effect| effect.subject.name != ANY_NAME || effect.subject.what != EffectTarget::Field)
        {
            let deed = Deed::Effect {
                access: effect.access,
                subject: effect.subject.clone(),
                carried_in: effect.carried_in.clone(),
            };
            behaviour.deeds.entry(deed).or_insert_with(|| effect.at.clone());
        }
        behaviour
    }

    fn add_watch(&mut self, kind: ObjectKind, watch: &WatchFact) {
        self.deeds.entry(Deed::Watch(kind.clone())).or_insert_with(|| watch.at.clone());
        self.filters.entry(kind).or_default().push(watch.telling_filters());
    }

    fn changes_to<'b>(&'b self, new: &'b Self) -> impl Iterator<Item = (Deed, BehaviourTurn, Citation)> {
        let started = new.deeds_beyond(self).map(|(deed, at)| (deed.clone(), BehaviourTurn::Starts, at.clone()));
        let stopped = self.deeds_beyond(new).map(|(deed, at)| (deed.clone(), BehaviourTurn::Stops, at.clone()));

        let filtered = new.filters.iter().filter_map(|(kind, filters)| {
            let (events, deed) = (changed_filters(self.filters.get(kind)?, filters), Deed::Watch(kind.clone()));
            (!events.is_empty()).then(|| (deed.clone(), BehaviourTurn::Filters(events), new.deeds[&deed].clone()))
        });
        filtered.chain(started).chain(stopped)
    }

    /// Without the fields inside one that is listed.
    fn deeds_beyond<'b>(&'b self, other: &'b Self) -> impl Iterator<Item = (&'b Deed, &'b Citation)> {
        let beyond =
            self.deeds.iter().filter(|(deed, _)| !other.may_do(deed) && !other.retells(deed, self)).collect_vec();
        let holders = beyond.iter().map(|(deed, _)| *deed).collect_vec();
        beyond.into_iter().filter(move |(deed, _)| !holders.iter().any(|holder| holder.holds(deed)))
    }

    /// Whether it does this, or something that only says it more or less exactly.
    fn may_do(&self, deed: &Deed) -> bool {
        let is_told_by_fields = |holder: &Deed| self.deeds.keys().any(|own| holder.holds(own));
        let covers =
            |own: &Deed| own.is_same_call(deed) || deed.holds(own) || own.holds(deed) && !is_told_by_fields(own);
        self.deeds.contains_key(deed) || self.for_watches.contains(deed) || self.deeds.keys().any(covers)
    }

    /// Whether an effect of the `other` side's has only gained or lost its kind here. One that both sides have on any
    /// kind stands for no other.
    fn retells(&self, deed: &Deed, other: &Self) -> bool {
        self.deeds.keys().any(|own| own.is_same_effect(deed) && !other.deeds.contains_key(own))
    }
}

impl From<&ApiCallFact> for Deed {
    fn from(call: &ApiCallFact) -> Self {
        Self::Call { server: call.server, resource: call.resource.path(), verb: call.verb }
    }
}

impl Deed {
    /// Whether both write fields, and the other's lies within this one's.
    fn holds(&self, other: &Self) -> bool {
        let (Self::Effect { access, subject: outer, .. }, Self::Effect { access: other_access, subject: inner, .. }) =
            (self, other)
        else {
            return false;
        };
        (access, &outer.kind, outer.what) == (other_access, &inner.kind, EffectTarget::Field)
            && inner.name.len() > outer.name.len()
            && outer.overlaps(inner)
    }

    /// Whether the two are the same, but that the server of one is not known.
    fn is_same_call(&self, other: &Self) -> bool {
        let (
            Self::Call { server: a, resource, verb },
            Self::Call { server: b, resource: other_resource, verb: other_verb },
        ) = (self, other)
        else {
            return false;
        };
        (resource, verb) == (other_resource, other_verb) && (a.is_none() || b.is_none())
    }

    /// Whether the two are the same, but that the kind of one is not known.
    fn is_same_effect(&self, other: &Self) -> bool {
        let (
            Self::Effect { access, subject: a, carried_in: None },
            Self::Effect { access: other_access, subject: b, carried_in: None },
        ) = (self, other)
        else {
            return false;
        };
        (access, a.what, &a.name) == (other_access, b.what, &b.name) && (a.kind.is_any() || b.kind.is_any())
    }
}

fn changed_filters(old: &[EventFilters], new: &[EventFilters]) -> Vec<(EventKind, EventFilter, EventFilter)> {
    let pairs = EventKind::OF_INFORMER
        .into_iter()
        .filter_map(|event| Some((event, together(old, event)?, together(new, event)?)));
    pairs.filter(|(_, old, new)| essence(old) != essence(new)).collect()
}

/// An event gets to a controller if any of its watches of the kind lets it.
fn together(watches: &[EventFilters], event: EventKind) -> Option<EventFilter> {
    watches.iter().filter_map(|filters| filters.get(&event)).cloned().reduce(|mut all, one| {
        all.passage = all.passage.max(one.passage);
        all.compares.extend(one.compares);
        all.tests.extend(one.tests);
        all.after_a_change.extend(one.after_a_change);
        all
    })
}

/// What decides which events pass. Whether a comparison could be decided depends on how it is written.
fn essence(filter: &EventFilter) -> (Passage, BTreeSet<&EffectSubject>) {
    match filter.passage {
        Passage::Never | Passage::Always => (filter.passage, BTreeSet::new()),
        Passage::OnChange | Passage::Sometimes => (Passage::Sometimes, filter.all_subjects()),
    }
}
