//! What does changing a controller touch?

mod code;
mod inputs;
mod signals;
mod wiring;

use itertools::Itertools;

use super::map::{Map, Maps, Role, Rows};
use super::{Checkout, Error};
use crate::model::command::{Command, Depth, LibraryFlags};
use crate::model::run::Run;
use crate::model::startup::Startup;
use crate::program::Site;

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
    let found = checkout.with_commands(&components, Depth::Whole, LibraryFlags::Skip, |command| {
        map_of(checkout, command, name, is_full)
    });
    let (maps, others): (Vec<_>, Vec<_>) = found.into_iter().partition_result();
    match others.iter().flatten().map(String::as_str).collect_vec() {
        _ if !maps.is_empty() => Ok(Maps::new("controller", maps, &COMPARED)),
        known if known.is_empty() => Err(Error::no_registry(component)),
        known => Err(Error::unknown_name("controller", name, component, known)),
    }
}

/// The map, or else the names that the component does have.
fn map_of(checkout: &Checkout, command: Command, name: &str, is_full: bool) -> Result<Map, Vec<String>> {
    let mut startup = Startup::run(command, |_| false);
    let controllers = startup.controllers();
    let Some(controller) = controllers.iter().find(|controller| controller.name == name) else {
        return Err(controllers.iter().map(|controller| controller.name.to_owned()).collect());
    };
    let disabled: Option<Option<Site>> = startup.disabled_by_default().get(name).copied();
    let selectors = startup.selectors();
    Ok(startup.examine(controller, |run| {
        checkout.note(run.unresolved());
        let mut drawing = Drawing { checkout, run, rows: Rows::default(), is_full };
        drawing.registration(disabled);
        drawing.reconcilers();
        let predicates = drawing.watches();
        let injected = drawing.injections();
        drawing.flags(&selectors);
        drawing.gates();
        drawing.indexes();
        let clues = [drawing.metrics(), drawing.events()].concat();
        drawing.code();
        drawing.tests(&[predicates, injected].concat(), clues);
        drawing.rows.into_map(&drawing.run.component.name, name)
    }))
}
