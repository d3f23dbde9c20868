//! What does changing a controller touch?

mod alias;
mod code;
mod effects;
mod inputs;
mod signals;
mod summary;
mod wiring;

use itertools::Itertools;

use super::Error;
use super::graph::{GraphNode, NodeKind};
use super::map::{Map, MapBuilder, MapKind, Maps, Role};
use crate::model::Checkout;
use crate::model::facts::details::{Anatomy, AnatomyOf};
use crate::model::facts::{ApiCallFact, Facts};
use crate::model::process::component::Component;
use crate::model::survey::{Part, Survey};

/// The roles in which the Push and the Pull side of one controller differ in more than their place.
const COMPARED: [Role; 10] = [
    Role::Default,
    Role::SyncMode,
    Role::Reconciler,
    Role::Watch,
    Role::Predicate,
    Role::Injected,
    Role::Flag,
    Role::Gate,
    Role::Metric,
    Role::Event,
];

/// One controller in one component, and the map being drawn of it.
struct Drawing<'d> {
    checkout: &'d Checkout<'d>,
    component: &'d Component,
    name: &'d str,
    facts: &'d Facts,
    anatomy: &'d Anatomy,
    /// Whether to include all that it reaches.
    is_full: bool,
    rows: MapBuilder,
}

pub fn answer(checkout: &Checkout, name: &str, component: Option<&str>, is_full: bool) -> Result<Maps, Error> {
    let mut components = checkout.chosen_with_controllers(component)?;
    let mut maps = draw_each(checkout, name, components.clone(), is_full)?;

    // Only now are all controllers set up, to learn what their reconcilers are called.
    if maps.is_empty() {
        let (controller, having) = alias::controller_behind(checkout, name, component)?;
        components.retain(|component| having.contains(&component.name));

        maps = draw_each(checkout, &controller, components, is_full)?;
        maps.iter_mut().for_each(|map| map.notes.insert(0, format!("`{name}` is one of its reconcilers.")));
    }
    Ok(Maps::new(MapKind::Controller, maps, &COMPARED))
}

/// One map for each of the components that has a controller of this name.
fn draw_each(checkout: &Checkout, name: &str, components: Vec<&Component>, is_full: bool) -> Result<Vec<Map>, Error> {
    let survey = Survey { controller: Some(name), ..Survey::with_objects(components) };
    let detail = AnatomyOf { has_shared_options: is_full };
    let (parts, installs) = rayon::join(|| survey.facts_and(checkout, &detail), || checkout.installs());
    checkout.note(installs.unreadable());

    // This takes a run of every part, and several times as long as the rest.
    let everyone = (is_full && !parts.is_empty())
        .then(|| checkout.quietly(|quiet| Survey::with_objects(checkout.components.iter().collect()).facts(quiet)));

    let mut maps = Vec::new();
    for part in parts.iter().filter(|part| part.controller.is_some()).unique_by(|part| &part.component) {
        let (component, (facts, anatomy)) = (checkout.component(&part.component)?, &part.found);
        maps.push(
            Drawing { checkout, component, name, facts, anatomy, is_full, rows: MapBuilder::default() }
                .draw(everyone.as_deref()),
        );
    }
    Ok(maps)
}

impl Drawing<'_> {
    fn draw(mut self, everyone: Option<&[Part<Facts>]>) -> Map {
        self.checkout.note(self.facts.gaps.iter().cloned().chain(self.anatomy.by_default.gap()));

        self.summary();
        self.registration();
        self.reconcilers();
        self.watches();
        self.predicates();
        self.injections();
        self.effects();
        self.readers(everyone);

        self.flags();
        self.docs();
        self.gates();

        self.indexes();
        self.metrics();
        self.events();
        self.rows.add_named(self.facts);

        self.code();
        self.tests();
        self.manifests();
        self.api_calls();
        self.rows.into_map(self.component, self.name)
    }

    fn manifests(&mut self) {
        let (installs, name, selectors) = (self.checkout.installs(), self.name, &self.anatomy.selectors);
        self.rows.add_deployments(installs, self.component);

        self.rows.add_arguments(installs, self.component, |flag, value| {
            let entry = value.split(',').find(|entry| entry.trim_start_matches('-') == name)?;
            selectors.iter().any(|selector| selector == flag).then(|| format!("has `{entry}` in --{flag}"))
        });
    }

    fn api_calls(&mut self) {
        let calls = self.facts.sorted_api_calls();
        self.checkout.note(calls.iter().filter_map(|call| call.gap_in_own_code()));
        self.rows.add_identities(self.checkout, self.component, &calls);

        let by_resource = calls.into_iter().into_group_map_by(|call| &call.resource.name).into_iter().sorted();
        self.rows.leading_out.extend(by_resource.map(|(_, calls)| vec![resource_box(&calls)]));
    }
}

/// `calls` are those of one resource.
fn resource_box(calls: &[&ApiCallFact]) -> GraphNode {
    let ApiCallFact { resource, at, .. } = calls[0];
    let name = if resource.is_any() { "kinds chosen at run time" } else { &resource.name };
    let verbs = calls.iter().map(|call| call.verb).sorted().dedup().join(" ");

    NodeKind::Resource.node(name).with([verbs]).at(at.clone())
}
