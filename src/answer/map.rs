//! A map: the places that a change to one thing touches, grouped by role.

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::graph::GraphNode;
pub use super::role::Role;
use super::test_commands::TestCommands;
use super::uses::Uses;
use crate::model::facts::{EffectTarget, FactKind, Facts, NamedFact, Requirements};
use crate::model::process::component::Component;
use crate::model::survey::Part;
use crate::source::Citation;
use crate::wording::{count, folded_list, when};

#[derive(Clone, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[schemars(rename = "Item")]
pub struct MapItem {
    pub role: Role,
    pub label: String,
    pub at: Citation,
}

#[derive(Serialize, JsonSchema)]
pub struct Map {
    /// Null for what belongs to no one component, such as a field.
    pub component: Option<String>,
    pub name: String,
    /// What has no place to cite, such as what is absent or not reached.
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub reach: Option<Reach>,
    pub items: Vec<MapItem>,
    /// `go test` commands, narrowest first.
    pub commands: Vec<String>,
    #[serde(skip)]
    pub tests: TestCommands,
    #[serde(skip)]
    pub summary: Vec<SummaryLine>,
    /// What marks the rows that only this map has.
    #[serde(skip)]
    pub short_component: String,
    #[serde(skip)]
    pub leading_in: Vec<Vec<GraphNode>>,
    #[serde(skip)]
    pub leading_out: Vec<Vec<GraphNode>>,
}

/// One of the few lines that open a map.
#[derive(PartialEq, Eq, Hash)]
pub struct SummaryLine {
    pub term: &'static str,
    pub text: String,
    /// Stands in place of a text.
    pub at: Option<Citation>,
}

/// A component's controllers, by whether a flag or gate bears on them.
#[derive(Serialize, JsonSchema)]
pub struct Reach {
    pub reaches: Vec<String>,
    pub does_not_reach: Vec<String>,
}

impl Reach {
    /// `None` for a component without controllers.
    pub fn new<T>(parts: &[Part<T>], is_reached: impl Fn(&T) -> bool) -> Option<Self> {
        let named = |wanted| {
            parts
                .iter()
                .filter(|part| is_reached(&part.found) == wanted)
                .filter_map(|part| part.controller.clone())
                .collect()
        };
        parts
            .iter()
            .any(|part| part.controller.is_some())
            .then(|| Self { reaches: named(true), does_not_reach: named(false) })
    }
}

/// What is said of a place, and what must be so for that to hold.
type Label = (String, Requirements);

/// A map being drawn. Rows of one role at one place become one item.
#[derive(Default)]
pub struct MapBuilder {
    /// Each place with the order in which it was first added, and its labels.
    rows: BTreeMap<(Role, Citation), (usize, Vec<Label>)>,
    pub notes: Vec<String>,
    pub reach: Option<Reach>,
    pub commands: Vec<String>,
    pub tests: TestCommands,
    summary: Vec<SummaryLine>,
    /// The paths of its graph that end at the thing mapped, and those that start there.
    pub leading_in: Vec<Vec<GraphNode>>,
    pub leading_out: Vec<Vec<GraphNode>>,
}

impl MapBuilder {
    pub fn places(&self, role: Role) -> impl Iterator<Item = &Citation> {
        self.rows.keys().filter(move |(found, _)| *found == role).map(|(_, at)| at)
    }

    pub fn cite(&mut self, role: Role, at: Citation, text: impl Into<String>) {
        self.cite_when(role, at, text, Requirements::new());
    }

    pub fn cite_when(&mut self, role: Role, at: Citation, text: impl Into<String>, conditions: Requirements) {
        let position = self.rows.len();
        self.rows.entry((role, at)).or_insert((position, Vec::new())).1.push((text.into(), conditions));
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Adds a line to those that open the map, unless `text` is empty.
    pub fn tell(&mut self, term: &'static str, text: impl Into<String>) {
        let text = text.into();
        self.summary.extend((!text.is_empty()).then_some(SummaryLine { term, text, at: None }));
    }

    pub fn tell_place(&mut self, term: &'static str, at: &Citation) {
        self.summary.push(SummaryLine { term, text: String::new(), at: Some(at.clone()) });
    }

    /// Tells what the rows of one role say, in at most `limit` lines.
    pub fn tell_rows(&mut self, term: &'static str, role: Role, limit: usize) {
        let rows = self.rows.iter().filter(|((found, _), _)| *found == role).map(|(_, row)| row);
        let labels = rows.sorted_by_key(|(position, _)| position).flat_map(|(_, labels)| labels);
        let mut lines = labels.map(|(text, _)| text.clone()).unique().collect_vec();

        let last = folded_list(lines.split_off(lines.len().min(limit - 1)), 1);
        lines.into_iter().chain([last]).for_each(|line| self.tell(term, line));
    }

    /// The facts that need no more than their name and place.
    pub fn add_named(&mut self, facts: &Facts) {
        for NamedFact { kind, name, at, .. } in facts.named() {
            let (role, verb) = match kind {
                FactKind::Storage => (Role::Storage, "serves"),
                FactKind::Webhook => (Role::Handler, "serves"),
                // These have sections of their own, or no place in a map.
                FactKind::ApiCall | FactKind::EventReason | FactKind::Index | FactKind::Metric => continue,
                FactKind::Effect | FactKind::MetricRegistration => continue,
            };
            self.cite(role, at, format!("{verb} `{name}`"));
        }
    }

    /// Puts a count in place of the rows of one role.
    pub fn fold(&mut self, role: Role, noun: &str) {
        let number = self.places(role).count();
        self.rows.retain(|(found, _), _| *found != role);
        self.notes.extend((number > 0).then(|| format!("With --all: {}.", count(number, noun))));
    }

    pub fn has(&self, role: Role) -> bool {
        self.places(role).next().is_some()
    }

    pub fn into_map(self, component: &Component, name: &str) -> Map {
        let short_component = component.profile.short_name(&component.name).to_owned();
        Map { component: Some(component.name.clone()), short_component, ..self.into_shared_map(name) }
    }

    /// For what belongs to no one component.
    pub fn into_shared_map(self, name: &str) -> Map {
        let ordered = self.rows.into_iter().sorted_by_key(|((role, _), (position, _))| (*role, *position));
        let items = ordered.map(|((role, at), (_, labels))| MapItem { role, label: joined(labels), at }).collect();
        Map {
            component: None,
            name: name.to_owned(),
            notes: self.notes,
            reach: self.reach,
            items,
            commands: self.commands,
            tests: self.tests,
            summary: self.summary,
            short_component: String::new(),
            leading_in: self.leading_in,
            leading_out: self.leading_out,
        }
    }
}

/// The labels of one place as one. Of those that differ only in their conditions, the shared conditions stay.
fn joined(labels: Vec<Label>) -> String {
    let mut by_text: IndexMap<String, Requirements> = IndexMap::new();
    for (text, conditions) in labels {
        by_text.entry(text).and_modify(|shared| *shared = &*shared & &conditions).or_insert(conditions);
    }
    by_text.into_iter().map(|(text, shared)| text + &when(shared)).join("; ")
}

/// What is mapped.
#[derive(Clone, Copy, PartialEq)]
pub enum MapKind {
    Controller,
    Field,
    Key(EffectTarget),
    Flag,
    Gate,
    Metric,
    Webhook,
    Scheduler,
    SchedulerPlugin,
    SearchBoundary,
    SearchStorage,
}

impl fmt::Display for MapKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Controller => "controller",
            Self::Field => "field",
            Self::Key(what) => what.noun(),
            Self::Flag => "flag",
            Self::Gate => "gate",
            Self::Metric => "metric",
            Self::Webhook => "webhook",
            Self::Scheduler => "scheduler",
            Self::SchedulerPlugin => "scheduler plugin",
            Self::SearchBoundary => "search boundary",
            Self::SearchStorage => "search storage",
        })
    }
}

impl Serialize for MapKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Maps {
    /// `controller`, `flag` and so on.
    #[schemars(with = "String")]
    pub kind: MapKind,
    pub maps: Vec<Map>,
    /// What only one of several maps has.
    pub differences: Vec<MapDifference>,
    /// Only for a field or a key of API objects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uses: Option<Uses>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MapDifference")]
pub struct MapDifference {
    pub component: String,
    #[serde(flatten)]
    pub item: MapItem,
}

impl Maps {
    /// The maps, and the items of the roles `compared` that not all of them have.
    pub fn new(kind: MapKind, maps: Vec<Map>, compared: &[Role]) -> Self {
        let mut differences = Vec::new();
        for map in &maps {
            let items = map.items.iter().filter(|item| compared.contains(&item.role));
            let differing = items.filter(|item| maps.iter().any(|other| other.count_like(item) == 0));
            let component = map.component.clone().unwrap_or_default();
            differences
                .extend(differing.map(|item| MapDifference { component: component.clone(), item: item.clone() }));
        }

        differences.sort_by_key(|difference| difference.item.role);
        Self { kind, maps, differences, uses: None }
    }

    /// The one map of a field or a key of API objects.
    pub fn with_uses(kind: MapKind, mut rows: MapBuilder, name: &str, uses: Uses) -> Self {
        let later = std::mem::take(&mut rows.summary);
        uses.summarise(&mut rows);
        rows.summary.extend(later);

        Self { uses: Some(uses), ..Self::new(kind, vec![rows.into_shared_map(name)], &[]) }
    }
}

impl Map {
    /// Its items that say the same, wherever they stand.
    pub(super) fn count_like(&self, item: &MapItem) -> usize {
        self.items.iter().filter(|other| (other.role, &other.label) == (item.role, &item.label)).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::facts::{InputName, Requirement};

    fn label(text: &str, gates: &[&str]) -> Label {
        let conditions = gates.iter().map(|gate| Requirement { input: InputName::Gate(gate.to_string()), is_on: true });
        (text.to_owned(), conditions.collect())
    }

    #[test]
    fn labels_share_their_conditions_and_keep_their_words() {
        assert_eq!(joined(vec![label("reads X", &["A", "B"]), label("reads X", &["B"])]), "reads X when B=true");

        let guards = vec![label("goes on when A=true", &[]), label("goes on when B=true", &[])];
        assert_eq!(joined(guards), "goes on when A=true; goes on when B=true");
    }
}
