//! Which controllers are registered, and which start outside the registry?

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::gates::on_or_off;
use super::{Error, Report};
use crate::model::Checkout;
use crate::model::facts::listings::ListedController;
use crate::model::facts::{Declared, ReconcilerFact, Requirement, StartKind};
use crate::source::Citation;
use crate::wording::{and_list, count};

#[derive(Default, Serialize, JsonSchema)]
pub struct Controllers {
    pub controllers: Vec<ControllerRow>,
    pub unregistered: Vec<ControllerRow>,
    #[serde(skip)]
    expects_registry: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ControllerRow {
    pub component: String,
    pub name: String,
    /// Null when that could not be determined.
    pub disabled_by_default: Option<bool>,
    /// The gates that must be on for it to start.
    pub gates: Vec<String>,
    /// All that must be so for it to start: `Gate=true`, `--flag=false`, or a `--flag` whose value decides.
    pub conditions: Vec<String>,
    /// The same, for people.
    #[serde(skip)]
    needs: String,
    pub at: Citation,
    /// For a controller outside the registry, its type.
    pub initializer: Named,
    pub reconcilers: Vec<ReconcilerRow>,
}

#[derive(Serialize, JsonSchema)]
pub struct Named {
    pub name: String,
    pub at: Citation,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Reconciler")]
pub struct ReconcilerRow {
    #[serde(rename = "type")]
    pub type_name: String,
    /// The name that it logs under; null for a plain runnable.
    pub runtime_name: Option<String>,
    pub at: Citation,
}

pub fn answer(checkout: &Checkout, component: Option<&str>) -> Result<Controllers, Error> {
    let listings = checkout.controllers(&checkout.chosen_with_controllers(component)?);

    let found = checkout.profile().found;
    checkout.note(found.filter(|_| component.is_none()).into_iter().flat_map(|layout| layout.not_understood()));

    let mut all = Controllers { expects_registry: found.is_none(), ..Controllers::default() };
    for listing in &listings {
        checkout.note(listing.gaps.iter().cloned());

        for controller in &listing.entries {
            checkout.note(controller.gaps.iter().cloned().chain(controller.by_default.gap()));
            let is_registered = matches!(controller.start.kind, StartKind::Registered { .. });
            let rows = if is_registered { &mut all.controllers } else { &mut all.unregistered };
            rows.push(ControllerRow::new(&listing.component, controller));
        }
    }

    let has_none =
        all.controllers.is_empty() && all.expects_registry && listings.iter().all(|listing| listing.gaps.is_empty());
    if has_none { Err(Error::no_registry(component)) } else { Ok(all) }
}

/// The error for a name that no component has.
pub fn unknown(checkout: &Checkout, name: &str, component: Option<&str>) -> Error {
    let known = |all: Controllers| {
        let names = all.controllers.iter().chain(&all.unregistered).map(|row| row.name.as_str());
        Error::unknown_name("controller", name, component, names)
    };
    answer(checkout, component).map_or_else(|error| error, known)
}

impl ControllerRow {
    fn new(component: &str, ListedController { name, by_default, start, reconcilers, .. }: &ListedController) -> Self {
        let initializer = match &start.kind {
            StartKind::Unregistered { own_type, .. } => Some(own_type),
            _ => start.initializer(),
        };
        let initializer = Named {
            name: initializer.map(Declared::local_name).unwrap_or_default(),
            at: initializer.map_or(&start.at, |found| &found.at).clone(),
        };

        let deciding_flags = start.deciding_flags().iter().map(|flag| format!("--{flag}"));
        Self {
            component: component.to_owned(),
            name: name.clone(),
            disabled_by_default: by_default.is_on().map(|is_on| !is_on),
            gates: start.gates().map(str::to_owned).collect(),
            conditions: start.needs.iter().map(ToString::to_string).chain(deciding_flags.clone()).collect(),
            needs: start.needs.iter().map(short_need).chain(deciding_flags).join(", "),
            at: start.at.clone(),
            initializer,
            reconcilers: reconcilers.iter().map(ReconcilerRow::from).collect(),
        }
    }

    fn logs_as(&self) -> Cell {
        Cell::text(self.reconcilers.iter().filter_map(|found| found.runtime_name.as_ref()).join(", "))
    }

    fn registered_cells(&self) -> [Cell; 5] {
        let default = Cell::text(on_or_off(self.disabled_by_default.map(|is_off| !is_off)));
        [Cell::text(&self.name), default, Cell::text(&self.needs), Cell::at(&self.initializer.at), self.logs_as()]
    }

    /// For a component without a registry.
    fn handed_cells(&self) -> [Cell; 4] {
        let first = self.reconcilers.iter().min_by_key(|reconciler| reconciler.runtime_name.is_none());
        let (own_type, at) = first.map_or((&self.initializer.name, &self.at), |first| (&first.type_name, &first.at));
        [Cell::text(&self.name), Cell::text(&self.needs), Cell::text(own_type), Cell::at(at)]
    }

    fn unregistered_cells(&self) -> [Cell; 4] {
        [Cell::text(&self.name), Cell::text(&self.needs), Cell::at(&self.at), self.logs_as()]
    }
}

/// What must be on goes by its name alone.
fn short_need(need: &Requirement) -> String {
    if need.is_on { need.input.to_string() } else { need.to_string() }
}

impl From<&ReconcilerFact> for ReconcilerRow {
    fn from(reconciler: &ReconcilerFact) -> Self {
        let at = reconciler.entry.as_ref().map_or(&reconciler.at, |entry| &entry.at).clone();
        Self { type_name: reconciler.type_name(), runtime_name: reconciler.runtime_name.clone(), at }
    }
}

impl Controllers {
    fn tally(&self, component: &str) -> String {
        let rows =
            self.controllers.iter().chain(&self.unregistered).filter(|row| row.component == component).collect_vec();
        let off = rows.iter().filter(|row| row.disabled_by_default == Some(true)).map(|row| &row.name);
        let conditional = rows.iter().filter(|row| !row.conditions.is_empty()).map(|row| &row.name);

        let exceptions = [("off by default", and_list(off)), ("behind a gate or a flag", and_list(conditional))];
        let exceptions = exceptions.iter().filter(|(_, names)| !names.is_empty());
        count(rows.len(), "controller") + &exceptions.map(|(state, names)| format!("; {state}: {names}")).join("")
    }
}

impl Report for Controllers {
    fn describe(&self, document: &mut Document) {
        if self.controllers.is_empty() && self.expects_registry {
            document.text("No registry of controllers was recognised.");
        } else if self.controllers.is_empty() && self.unregistered.is_empty() {
            document.text("Nothing is known to be handed to the manager.");
        }

        let components = self.controllers.iter().chain(&self.unregistered).map(|row| row.component.as_str()).unique();
        document.summary(components.map(|component| (component, self.tally(component))));

        for rows in self.controllers.chunk_by(|a, b| a.component == b.component) {
            let component = &rows[0].component;
            document.title(component);
            let header = ["Controller", "Default", "Needs", "Initializer", "Logs as"];
            document.table(&header, rows.iter().map(ControllerRow::registered_cells));

            let outside = self.unregistered.iter().filter(|row| row.component == *component).collect_vec();
            if !outside.is_empty() {
                document.heading("Started outside the registry, whatever --controllers says");
                let header = ["Type", "Needs", "Started at", "Logs as"];
                document.table(&header, outside.into_iter().map(ControllerRow::unregistered_cells));
            }
        }

        let by_component = self.unregistered.chunk_by(|a, b| a.component == b.component);
        for rows in by_component.filter(|rows| self.controllers.iter().all(|row| row.component != rows[0].component)) {
            document.title(&rows[0].component);
            document.table(&["Controller", "Needs", "Type", "Runs"], rows.iter().map(ControllerRow::handed_cells));
        }
    }
}
