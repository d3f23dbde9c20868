//! The way from a policy to a member cluster, and the way of the status back. Both are found from who creates what.

use std::ptr;

use itertools::Itertools;

use super::EffectListing;
use super::actor::{Actor, PlacedKind};
use crate::answer::effect_words::outline_of;
use crate::answer::graph::{Graph, GraphNode};
use crate::karmada::placement::POLICY_KINDS;
use crate::model::controller::watch::Relation;
use crate::model::facts::{EffectFact, EffectSubject, EffectTarget};
use crate::model::install::Server;
use crate::wording::and_list;

/// One step towards the member clusters.
struct Leg<'l> {
    from: Vec<&'l PlacedKind>,
    actors: Vec<&'l Actor>,
    to: Vec<&'l PlacedKind>,
}

/// One who writes the status of some kinds, when the objects of the next leg change.
struct StatusReport<'l> {
    actor: &'l Actor,
    /// Whether it is the one who made those objects. It then knows how that went without being woken.
    is_maker: bool,
    from: Vec<&'l PlacedKind>,
    to: Vec<&'l PlacedKind>,
}

/// Empty where nothing is created on a member cluster.
fn legs(listing: &EffectListing) -> Vec<Leg<'_>> {
    let delivering = listing.actors.iter().filter(|actor| delivers(actor)).collect_vec();
    let mut leg = Leg {
        from: delivering.iter().flat_map(|actor| reconciled(actor)).unique().collect(),
        to: delivering
            .iter()
            .flat_map(|actor| actor.created())
            .filter(|kind| may_be_on_member(kind))
            .unique()
            .collect(),
        actors: delivering,
    };

    // Backwards, to whoever creates what wakes the leg before. Each kind and actor is taken once.
    let mut legs: Vec<Leg> = Vec::new();
    while !leg.actors.is_empty() && !leg.from.is_empty() {
        let to = leg.from.clone();
        legs.insert(0, leg);

        let is_new = |actor: &&Actor| legs.iter().flat_map(|leg| &leg.actors).all(|known| !ptr::eq(*known, *actor));
        let creators =
            listing.actors.iter().filter(is_new).filter(|actor| actor.created().any(|kind| to.contains(&kind)));
        let actors = creators.collect_vec();

        let from = actors.iter().flat_map(|actor| actor.woken_by()).unique();
        let from =
            from.filter(|kind| !may_be_on_member(kind) && legs.iter().all(|leg| !leg.from.contains(kind))).collect();
        leg = Leg { from, actors, to };
    }
    from_policies(legs)
}

fn reconciled(actor: &Actor) -> impl Iterator<Item = &PlacedKind> {
    let wakers = actor.wakers.iter().filter(|waker| actor.watches[waker.watch].relation == Relation::Reconciles);
    wakers.map(|waker| &waker.kind).filter(|kind| !may_be_on_member(kind))
}

/// One who serves a mode of clusters is drawn even if its client's server is not known, which its box then says.
fn delivers(actor: &Actor) -> bool {
    let mut created = actor.created().filter(|kind| kind.server.is_some() || actor.mode.is_some());
    reconciled(actor).next().is_some() && created.any(may_be_on_member)
}

fn may_be_on_member(kind: &PlacedKind) -> bool {
    matches!(kind.server, Some(Server::Member) | None)
}

/// Many ways end on a member cluster. Where some start at a policy, only those are kept.
fn from_policies(mut legs: Vec<Leg<'_>>) -> Vec<Leg<'_>> {
    let is_policy = |kind: &&PlacedKind| POLICY_KINDS.contains(&kind.kind.name.as_str());
    let first = legs.iter().rposition(|leg| leg.from.iter().any(is_policy));
    legs.drain(..first.unwrap_or(0));

    let mut reached = legs.first().map(|leg| leg.from.clone()).unwrap_or_default();
    reached.retain(|kind| first.is_none() || is_policy(kind));
    for leg in &mut legs {
        leg.actors.retain(|actor| actor.woken_by().any(|kind| reached.contains(&kind)));
        leg.from.retain(|kind| leg.actors.iter().any(|actor| actor.woken_by().contains(kind)));
        leg.to.retain(|kind| leg.actors.iter().any(|actor| actor.created().contains(kind)));
        reached.extend(&leg.to);
    }
    legs
}

/// For each leg from the last, who answers a change at its end by writing a status at its start or earlier.
fn reports<'l>(listing: &'l EffectListing, legs: &[Leg<'l>]) -> Vec<Vec<StatusReport<'l>>> {
    let mut all = Vec::new();
    for (position, leg) in legs.iter().enumerate().rev() {
        let earlier = legs[..=position].iter().flat_map(|leg| &leg.from).copied().collect_vec();
        let reports = listing.actors.iter().map(|actor| {
            let written = actor.changes(listing).filter(|effect| is_in(effect, "status"));
            let written = written.map(|effect| &effect.subject.kind).collect_vec();
            StatusReport {
                actor,
                is_maker: position + 1 == legs.len() && delivers(actor),
                from: leg.to.iter().copied().filter(|kind| hears_of_status(actor, kind)).collect(),
                to: earlier.iter().copied().filter(|kind| written.contains(&&kind.kind)).collect(),
            }
        });
        all.push(
            reports.filter(|report| (report.is_maker || !report.from.is_empty()) && !report.to.is_empty()).collect(),
        );
    }
    all
}

fn is_in(effect: &EffectFact, section: &str) -> bool {
    effect.subject.what == EffectTarget::Field && effect.subject.name.split('.').next() == Some(section)
}

fn hears_of_status(actor: &Actor, kind: &PlacedKind) -> bool {
    let status = EffectSubject { kind: kind.kind.clone(), what: EffectTarget::Field, name: "status".to_owned() };
    let mut wakers = actor.wakers.iter().filter(|waker| waker.kind == *kind);
    wakers.any(|waker| kind.kind.is_any() || actor.watches[waker.watch].waking_by(&status).is_some())
}

/// Those who are woken by an object on its way and change its spec, as a scheduler does, each with the fields.
fn amenders<'l>(listing: &'l EffectListing, kind: &PlacedKind) -> Vec<(&'l Actor, Vec<String>)> {
    let woken =
        listing.actors.iter().filter(|actor| actor.woken_by().contains(kind) && !actor.created().contains(kind));
    let with_fields = woken.map(|actor| {
        let written = actor.changes(listing).filter(|effect| effect.subject.kind == kind.kind && is_in(effect, "spec"));
        (actor, written.map(|effect| outline_of(&effect.subject).name).unique().collect_vec())
    });
    with_fields.filter(|(_, fields)| !fields.is_empty()).collect()
}

pub fn graph(listing: &EffectListing) -> Option<Graph> {
    let legs = legs(listing);
    let mut graph = Graph::new("To a member cluster, and back");

    for leg in &legs {
        for actor in &leg.actors {
            let woken_by = actor.woken_by().filter(|kind| leg.from.contains(kind));
            woken_by.for_each(|kind| graph.path([kind.node(), actor.node()]));
            actor
                .created()
                .filter(|kind| leg.to.contains(kind))
                .for_each(|kind| graph.path([actor.node(), kind.node()]));
        }

        for kind in leg.to.iter().filter(|kind| !may_be_on_member(kind)) {
            for (actor, fields) in amenders(listing, kind) {
                let amender = actor.node().apart_by("amends").with(fields);
                graph.path([amender.clone(), kind.node()]);
                graph.back(kind.node(), amender);
            }
        }
    }

    for (step, reports) in reports(listing, &legs).iter().enumerate() {
        for StatusReport { actor, is_maker, from, to } in reports {
            let reporter = if *is_maker { actor.node() } else { actor.node().apart_by(step) };
            from.iter().for_each(|kind| graph.back(status_node(kind), reporter.clone()));
            to.iter().for_each(|kind| graph.back(reporter.clone(), status_node(kind)));
        }
    }
    (!legs.is_empty()).then_some(graph)
}

/// The way turns at the object on the member cluster, which so has one box for both.
fn status_node(kind: &PlacedKind) -> GraphNode {
    if may_be_on_member(kind) { kind.node() } else { kind.node().apart_by("status").with(["its status"]) }
}

/// The two ways in words, a line for each step.
pub fn summary(listing: &EffectListing) -> Vec<(&'static str, String)> {
    let legs = legs(listing);
    let out = legs.iter().map(|Leg { from, actors, to }| {
        let users = actors.iter().map(|actor| &actor.user);
        [and_list(from), and_list(users), and_list(to)].join(" → ")
    });

    let back = reports(listing, &legs).into_iter().filter(|reports| !reports.is_empty()).map(|reports| {
        let users = and_list(reports.iter().map(|report| &report.actor.user));
        let from = and_list(reports.iter().flat_map(|report| &report.from));
        let to = format!("the status of {}", and_list(reports.iter().flat_map(|report| &report.to)));
        [from, users, to].iter().filter(|step| !step.is_empty()).join(" → ")
    });

    let under = |term, (index, line)| (if index == 0 { term } else { "" }, line);
    out.enumerate().map(|line| under("Out", line)).chain(back.enumerate().map(|line| under("Back", line))).collect()
}
