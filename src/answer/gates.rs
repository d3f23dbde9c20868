//! Which feature gates can be set?

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::{Error, Report};
use crate::model::Checkout;
use crate::model::process::command::{Command, Depth, LibraryFlags};
use crate::model::process::gate::{Gate, GateSet};
use crate::source::{Citation, Unresolved};

#[derive(Serialize, JsonSchema)]
pub struct Gates {
    pub gates: Vec<Row>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "GateRow")]
pub struct Row {
    pub component: String,
    pub name: String,
    pub default: Option<bool>,
    pub stage: Option<String>,
    /// Whether it cannot be changed from its default.
    pub locked: bool,
    pub at: Citation,
}

pub fn answer(checkout: &Checkout, component: Option<&str>) -> Result<Gates, Error> {
    let rows =
        checkout.with_commands(&checkout.chosen(component)?, Depth::Wiring, LibraryFlags::Skip, |mut command| {
            let partial = GateSet::of(&mut command).filter(|set| set.is_shared);
            let what = format!(
                "{} also takes the gates that libraries add to a shared set, which are not listed",
                command.component.name
            );
            checkout.note(partial.map(|set| Unresolved::new(set.site.cite(), what)));
            checkout.note(GateSet::gaps_of(&mut command));

            let rows = list(&mut command);
            let unknown = rows.iter().filter(|row| row.default.is_none());
            checkout.note(
                unknown.map(|row| Unresolved::new(row.at.clone(), format!("the default of {} is not known", row.name))),
            );
            rows
        });
    Ok(Gates { gates: rows.concat() })
}

pub fn list(command: &mut Command) -> Vec<Row> {
    let component = command.component;
    let row = |gate: Gate| Row {
        component: component.name.clone(),
        name: gate.name.to_owned(),
        default: gate.default,
        stage: gate.stage.map(str::to_owned),
        locked: gate.is_locked,
        at: gate.site.cite(),
    };
    GateSet::of(command).into_iter().flat_map(|set| set.gates).map(row).collect()
}

pub fn on_or_off(is_on: Option<bool>) -> &'static str {
    is_on.map_or("unknown", |is_on| if is_on { "on" } else { "off" })
}

impl Report for Gates {
    fn describe(&self, document: &mut Document) {
        let tables = self.gates.chunk_by(|a, b| a.component == b.component).collect_vec();
        let places = |rows: &[Row]| rows.iter().map(|row| row.at.clone()).collect_vec();
        if tables.is_empty() {
            document.text("No component here defines feature gates of its own.");
        }
        // Components that share one table of gates are shown together.
        for rows in tables.iter().unique_by(|rows| places(rows)) {
            document.title(
                tables.iter().filter(|other| places(other) == places(rows)).map(|other| &other[0].component).join(", "),
            );
            let cells = |row: &Row| {
                let default = format!("{}{}", on_or_off(row.default), if row.locked { ", locked" } else { "" });
                [
                    Cell::text(&row.name),
                    Cell::text(default),
                    Cell::text(row.stage.as_deref().unwrap_or("unknown")),
                    Cell::at(&row.at),
                ]
            };
            document.table(&["Gate", "Default", "Stage", "Defined at"], rows.iter().map(cells));
        }
    }
}
