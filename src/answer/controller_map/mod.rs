//! What does changing a controller touch?

mod code;
mod inputs;
mod signals;
mod wiring;

use std::collections::BTreeSet;

use itertools::Itertools;

use super::graph::Kind;
use super::map::{Maps, Role, Rows};
use super::rbac::{self, Call};
use super::{Error, controllers};
use crate::model::Checkout;
use crate::model::controller::run::Run;
use crate::model::process::command::{Command, Depth, LibraryFlags};
use crate::model::process::startup::Startup;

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

/// One controller's run, and the map being drawn from it.
struct Drawing<'d, 'r, 'a> {
    checkout: &'d Checkout<'d>,
    run: &'d mut Run<'r, 'a>,
    rows: Rows,
    /// Whether to include all that it reaches.
    is_full: bool,
}

pub fn answer(checkout: &Checkout, name: &str, component: Option<&str>, is_full: bool) -> Result<Maps, Error> {
    let components = checkout.chosen_with_controllers(component)?;
    let draw = || {
        checkout.with_commands(&components, Depth::Whole, LibraryFlags::Skip, |command| {
            draw(checkout, command, name, is_full)
        })
    };
    let (drawn, installs) = rayon::join(draw, || checkout.installs());
    let mut maps = Vec::new();
    for Drawn { component, mut rows, calls, selectors } in drawn.into_iter().flatten() {
        let component = checkout.component(&component)?;
        rows.add_deployments(installs, component);
        rows.add_arguments(installs, component, |flag, value| {
            let entry = value.split(',').find(|entry| entry.trim_start_matches('-') == name);
            entry
                .filter(|_| selectors.iter().any(|selector| selector == flag))
                .map(|entry| format!("has `{entry}` in --{flag}"))
        });
        rows.add_identities(installs, component, &calls);
        rows.leading_out.extend(calls.iter().into_group_map_by(|call| &call.resource.name).into_iter().sorted().map(
            |(name, calls)| {
                let name = if calls[0].resource.is_any() { "kinds chosen at run time" } else { name };
                let verbs = calls.iter().map(|call| &call.verb).sorted().dedup().join(" ");
                vec![Kind::Resource.node(name).with([verbs]).at(calls[0].at.clone())]
            },
        ));
        maps.push(rows.into_map(&component.name, name));
    }
    checkout.note(installs.unreadable());
    if maps.is_empty() {
        Err(controllers::unknown(checkout, name, component))
    } else {
        Ok(Maps::new("controller", maps, &COMPARED))
    }
}

/// What the code says of a controller. Its manifests are read meanwhile.
struct Drawn {
    component: String,
    rows: Rows,
    calls: BTreeSet<Call>,
    selectors: Vec<String>,
}

fn draw(checkout: &Checkout, command: Command, name: &str, is_full: bool) -> Option<Drawn> {
    let mut startup = Startup::run(command, |_| false);
    let controller = startup.controllers().into_iter().find(|controller| controller.name == name)?;
    let (default, selectors) = (startup.defaults().get(name).copied(), startup.dispatch.selectors.clone());
    checkout.note(default.and_then(|default| default.gap()));
    Some(startup.examine(&controller, |run| {
        let (component, calls) = (run.component.name.clone(), rbac::calls(checkout, run));
        let mut drawing = Drawing { checkout, run, rows: Rows::default(), is_full };
        drawing.registration(default);
        drawing.reconcilers();
        let predicates = drawing.watches();
        let injected = drawing.injections();
        drawing.flags(&selectors);
        drawing.gates();
        drawing.indexes();
        let clues = [drawing.metrics(), drawing.events()].concat();
        drawing.code();
        drawing.tests(&[predicates, injected].concat(), clues);
        Drawn { component, rows: drawing.rows, calls, selectors: selectors.iter().map(ToString::to_string).collect() }
    }))
}
