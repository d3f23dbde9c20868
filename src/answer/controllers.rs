//! Which controllers are registered, and which start outside the registry?

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::gates::on_or_off;
use super::{Error, Report};
use crate::model::Checkout;
use crate::model::controller::run::Run;
use crate::model::controller::{Controller, Start};
use crate::model::process::command::{Command, Depth, LibraryFlags};
use crate::model::process::startup::Startup;
use crate::program::Fact;
use crate::source::{Citation, Unresolved};

#[derive(Default, Serialize, JsonSchema)]
pub struct Controllers {
    pub controllers: Vec<Row>,
    pub unregistered: Vec<Row>,
    /// Why there may be further ones.
    #[serde(skip)]
    pub gaps: Vec<Unresolved>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ControllerRow")]
pub struct Row {
    pub component: String,
    pub name: String,
    /// Null when that could not be determined.
    pub disabled_by_default: Option<bool>,
    /// The gates that must be on for it to start.
    pub gates: Vec<String>,
    /// All that must be so for it to start: `Gate=true`, `--flag=false`, or a `--flag` whose value decides.
    pub conditions: Vec<String>,
    pub at: Citation,
    /// For a controller outside the registry, its type.
    pub initializer: Named,
    pub reconcilers: Vec<Reconciler>,
}

#[derive(Serialize, JsonSchema)]
pub struct Named {
    pub name: String,
    pub at: Citation,
}

#[derive(Serialize, JsonSchema)]
pub struct Reconciler {
    #[serde(rename = "type")]
    pub type_name: String,
    /// The name that it logs under; null for a plain runnable.
    pub runtime_name: Option<String>,
    pub at: Citation,
}

pub fn answer(checkout: &Checkout, component: Option<&str>) -> Result<Controllers, Error> {
    let components = checkout.chosen_with_controllers(component)?;
    let mut all = Controllers::default();
    for found in
        checkout.with_commands(&components, Depth::Wiring, LibraryFlags::Skip, |command| list(checkout, command))
    {
        all.controllers.extend(found.controllers);
        all.unregistered.extend(found.unregistered);
        all.gaps.extend(found.gaps);
    }
    if all.controllers.is_empty() && all.gaps.is_empty() { Err(Error::no_registry(component)) } else { Ok(all) }
}

/// The error for a name that no component has.
pub fn unknown(checkout: &Checkout, name: &str, component: Option<&str>) -> Error {
    let known = |all: Controllers| {
        let names = all.controllers.iter().chain(&all.unregistered).map(|row| row.name.as_str());
        Error::unknown_name("controller", name, component, names)
    };
    answer(checkout, component).map_or_else(|error| error, known)
}

pub fn list<'a>(checkout: &Checkout, command: Command<'a>) -> Controllers {
    let mut startup = Startup::run(command, |_| false);
    let gaps = startup.dispatch.gaps.clone();
    checkout.note(gaps.iter().cloned());
    let (registered, unregistered, defaults) = (startup.registered(), startup.unregistered(), startup.defaults());
    checkout.note(defaults.values().filter_map(|default| default.gap()));

    let mut rows = |controllers: Vec<Controller<'a>>| {
        let is_off = |name| defaults.get(name).map_or(Some(false), |default| default.is_off());
        controllers.iter().map(|one| startup.examine(one, |run| row(checkout, run, is_off(one.name)))).collect()
    };
    Controllers { controllers: rows(registered), unregistered: rows(unregistered), gaps }
}

fn row(checkout: &Checkout, run: &Run, disabled_by_default: Option<bool>) -> Row {
    checkout.note(run.unresolved());
    let requirements = run.requirements();
    let (initializer, deciding_flags) = match &run.controller.start {
        Start::Registered { .. } | Start::Process => {
            (run.controller.initializer().map(|function| (function.symbol, function.site())), &[][..])
        }
        Start::Unregistered(found) => (Some((found.declaration, found.declaration.site())), &found.deciding_flags[..]),
    };
    let reconciler = |found: &crate::model::controller::reconciler::Reconciler| Reconciler {
        type_name: found.type_name(),
        runtime_name: found.runtime_name(),
        at: found.entry.map_or(found.at.site, |entry| entry.site()).cite(),
    };
    Row {
        component: run.component.name.clone(),
        name: run.controller.name.to_owned(),
        disabled_by_default,
        gates: requirements
            .iter()
            .filter(|fact| fact.is_on)
            .filter_map(|fact| Some(fact.input.gate()?.to_owned()))
            .collect(),
        conditions: requirements
            .iter()
            .map(Fact::to_string)
            .chain(deciding_flags.iter().map(|flag| format!("--{flag}")))
            .collect(),
        at: run.controller.site.cite(),
        initializer: Named {
            name: initializer.map(|(symbol, _)| symbol.local_name()).unwrap_or_default(),
            at: initializer.map_or(run.controller.site, |(_, site)| site).cite(),
        },
        reconcilers: run.reconcilers.iter().map(reconciler).collect(),
    }
}

impl Report for Controllers {
    fn describe(&self, document: &mut Document) {
        let needs = |row: &Row| {
            Cell::text(row.conditions.iter().map(|condition| condition.trim_end_matches("=true")).join(", "))
        };
        let logs_as =
            |row: &Row| Cell::text(row.reconcilers.iter().filter_map(|found| found.runtime_name.as_ref()).join(", "));
        if self.controllers.is_empty() {
            document.text("No registry of controllers was recognised.");
        }
        for (component, rows) in &self.controllers.iter().chunk_by(|row| &row.component) {
            document.title(component);
            let cells = |row: &Row| {
                let default = Cell::text(on_or_off(row.disabled_by_default.map(|is_off| !is_off)));
                [Cell::text(&row.name), default, needs(row), Cell::at(&row.initializer.at), logs_as(row)]
            };
            document.table(&["Controller", "Default", "Needs", "Initializer", "Logs as"], rows.map(cells));
            let outside = self.unregistered.iter().filter(|row| row.component == *component).collect_vec();
            if !outside.is_empty() {
                document.heading("Started outside the registry, whatever --controllers says");
                let cells = |row: &Row| [Cell::text(&row.name), needs(row), Cell::at(&row.at), logs_as(row)];
                document.table(&["Type", "Needs", "Started at", "Logs as"], outside.into_iter().map(cells));
            }
        }
    }
}
