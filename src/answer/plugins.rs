//! Which scheduler and Search proxy plugins are there?

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::{Error, Report};
use crate::karmada::plugin::{self, ListedPlugin};
use crate::model::Checkout;
use crate::model::process::component::Component;
use crate::source::Citation;

#[derive(Serialize, JsonSchema)]
pub struct Plugins {
    pub plugins: Vec<PluginRow>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct PluginRow {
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
    let mut plugins = Vec::new();
    for component in checkout.chosen(component)? {
        let listed = plugin::list(checkout, component).plugins;
        plugins.extend(listed.into_iter().map(|plugin| PluginRow::new(component, plugin)));
    }
    Ok(Plugins { plugins })
}

impl PluginRow {
    fn new(component: &Component, plugin: ListedPlugin) -> Self {
        let ListedPlugin { name, gates, extension_points, order, at } = plugin;
        let extension_points = extension_points.into_iter().map(|point| point.name()).collect();
        Self { component: component.name.clone(), name, gates, extension_points, order, at }
    }

    fn cells(&self) -> [Cell; 5] {
        [
            Cell::text(&self.name),
            Cell::text(self.extension_points.join(", ")),
            Cell::text(self.order.iter().join("")),
            Cell::text(self.gates.join(", ")),
            Cell::at(&self.at),
        ]
    }
}

impl Report for Plugins {
    fn describe(&self, document: &mut Document) {
        if self.plugins.is_empty() {
            document.text("No plugins were found. Only the scheduler and Search's proxy have any.");
        }

        for rows in self.plugins.chunk_by(|a, b| a.component == b.component) {
            let columns = ["Plugin", "Extension points", "Order", "Needs", "Registered at"];
            document.title(&rows[0].component);
            document.table(&columns, rows.iter().map(PluginRow::cells));
        }
    }
}
