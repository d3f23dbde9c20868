//! Which scheduler and Search proxy plugins are there?

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::{Error, Report};
use crate::karmada;
use crate::karmada::plugin::Plugin;
use crate::model::Checkout;
use crate::model::process::component::Component;
use crate::program::Machine;
use crate::source::{Citation, Unresolved};

#[derive(Default, Serialize, JsonSchema)]
pub struct Plugins {
    pub plugins: Vec<Row>,
    /// Why there may be further ones.
    #[serde(skip)]
    pub gaps: Vec<Unresolved>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "PluginRow")]
pub struct Row {
    pub component: String,
    pub name: String,
    /// The gates that must be on for it to be registered.
    pub gates: Vec<String>,
    /// Of a scheduler plugin: `Filter`, `Score`.
    pub extension_points: Vec<&'static str>,
    /// Of a proxy plugin. The lowest is tried first.
    pub order: Option<i64>,
    pub at: Citation,
}

pub fn answer(checkout: &Checkout, component: Option<&str>) -> Result<Plugins, Error> {
    let mut all = Plugins::default();
    for component in checkout.chosen(component)? {
        all.plugins.extend(list(checkout, component).plugins);
    }
    Ok(all)
}

pub fn list(checkout: &Checkout, component: &Component) -> Plugins {
    let arena = bumpalo::Bump::new();
    let mut machine = Machine::new(checkout.program, &arena);
    let plugins = match () {
        _ if karmada::is_scheduler(component) => Plugin::of_scheduler(&mut machine),
        _ if karmada::is_search(component) => Plugin::of_proxy(&mut machine),
        _ => Vec::new(),
    };

    let unnamed = plugins.iter().filter(|plugin| plugin.name.is_none());
    let gaps = unnamed
        .map(|plugin| Unresolved::new(plugin.site.cite(), "plugins whose names are not known may be registered here"));
    let gaps = gaps.chain(machine.record.lapses.iter().cloned()).collect_vec();
    checkout.note(gaps.iter().cloned());

    let mut rows = Vec::new();
    for (name, plugin) in plugins.iter().filter_map(|plugin| Some((plugin.name?, plugin))) {
        rows.push(Row {
            component: component.name.clone(),
            name: name.to_owned(),
            gates: plugin.gates().map(str::to_owned).collect(),
            extension_points: plugin.extension_points().into_iter().map(|(point, _)| point).collect(),
            order: plugin.order(&mut machine),
            at: plugin.site.cite(),
        });
    }
    Plugins { plugins: rows, gaps }
}

impl Report for Plugins {
    fn describe(&self, document: &mut Document) {
        if self.plugins.is_empty() {
            document.text("No plugins were found. Only the scheduler and Search's proxy have any.");
        }
        for rows in self.plugins.chunk_by(|a, b| a.component == b.component) {
            document.title(&rows[0].component);
            let cells = |row: &Row| {
                let texts = [
                    row.name.clone(),
                    row.extension_points.join(", "),
                    row.order.iter().join(""),
                    row.gates.join(", "),
                ];
                texts.map(Cell::Text).into_iter().chain([Cell::at(&row.at)])
            };
            document.table(&["Plugin", "Extension points", "Order", "Needs", "Registered at"], rows.iter().map(cells));
        }
    }
}
