//! Which feature gates can be set?

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::{Error, Report};
use crate::model::Checkout;
use crate::model::facts::listings::{GateFact, GateListing, Listing};
use crate::source::{Citation, Unresolved};
use crate::wording::count;

#[derive(Serialize, JsonSchema)]
pub struct Gates {
    pub gates: Vec<GateRow>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct GateRow {
    pub component: String,
    pub name: String,
    pub default: Option<bool>,
    pub stage: Option<String>,
    /// Whether it cannot be changed from its default.
    pub locked: bool,
    pub at: Citation,
}

pub fn answer(checkout: &Checkout, component: Option<&str>) -> Result<Gates, Error> {
    let mut rows = Vec::new();
    for GateListing { gates, shared_at } in checkout.gates(&checkout.chosen(component)?) {
        let Listing { component, entries, gaps } = gates;
        let partial =
            format!("{component} also takes the gates that libraries add to a shared set, which are not listed");
        checkout.note(shared_at.map(|at| Unresolved::new(at, partial)).into_iter().chain(gaps));

        for GateFact { name, default, stage, is_locked, at } in entries {
            checkout.note(
                default.is_none().then(|| Unresolved::new(at.clone(), format!("the default of {name} is not known"))),
            );
            rows.push(GateRow { component: component.clone(), name, default, stage, locked: is_locked, at });
        }
    }
    Ok(Gates { gates: rows })
}

/// `Name: Beta, on by default`.
pub fn summary(gate: &GateFact) -> String {
    let default = match gate.default {
        Some(_) => format!("{} by default", on_or_off(gate.default)),
        None => "of unknown default".to_owned(),
    };
    format!("{}: {}, {default}", gate.name, gate.stage.as_deref().unwrap_or("of unknown stage"))
}

pub fn on_or_off(is_on: Option<bool>) -> &'static str {
    is_on.map_or("unknown", |is_on| if is_on { "on" } else { "off" })
}

impl Report for Gates {
    fn describe(&self, document: &mut Document) {
        let tables = self.gates.chunk_by(|a, b| a.component == b.component).collect_vec();
        let places = |rows: &[GateRow]| rows.iter().map(|row| row.at.clone()).collect_vec();
        if tables.is_empty() {
            document.text("No component here defines feature gates of its own.");
        }

        // Components that share one table of gates are shown together.
        for rows in tables.iter().unique_by(|rows| places(rows)) {
            let sharing = tables.iter().filter(|other| places(other) == places(rows));
            document.title(sharing.map(|other| &other[0].component).join(", "));
            let on = rows.iter().filter(|row| row.default == Some(true)).count();
            document.text(format!("{}, {on} on by default.", count(rows.len(), "gate")));
            document.table(&["Gate", "Default", "Stage", "Defined at"], rows.iter().map(GateRow::cells));
        }
    }
}

impl GateRow {
    fn cells(&self) -> [Cell; 4] {
        let default = format!("{}{}", on_or_off(self.default), if self.locked { ", locked" } else { "" });
        let stage = self.stage.as_deref().unwrap_or("unknown");
        [Cell::text(&self.name), Cell::text(default), Cell::text(stage), Cell::at(&self.at)]
    }
}
