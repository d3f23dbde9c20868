//! Who writes, removes and reads a field or a key of API objects.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::Cell;
use super::graph::{Graph, GraphNode, NodeKind};
use super::map::{MapBuilder, Role};
use super::map_layout::MapSection;
use crate::model::Profile;
use crate::model::schema::ObjectAccess;
use crate::source::Citation;
use crate::wording::folded_list;

/// How many a line of the summary names.
pub const USERS_IN_SUMMARY: usize = 8;

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "Use")]
pub struct UseRow {
    pub access: ObjectAccess,
    /// The line that names the field or key.
    pub at: Citation,
    /// Whether the line copies a whole struct that holds the field, and does not name it.
    pub implied: bool,
    /// The function or variable that the line is in.
    pub function: Option<String>,
    /// Those that reach it.
    pub controllers: Vec<User>,
}

/// A controller, the rest of a process, or a client.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct User {
    pub component: String,
    /// Null for code outside any controller.
    pub name: Option<String>,
    #[serde(skip)]
    label: String,
}

impl User {
    /// People read `binding`, `agent/execution` and `karmada-scheduler`.
    pub fn new(profile: &Profile, component: &str, controller: Option<&str>) -> Self {
        let label = match controller {
            None => component.to_owned(),
            Some(name) if component == profile.main_name() => name.to_owned(),
            Some(name) => format!("{}/{name}", profile.short_name(component)),
        };
        Self { component: component.to_owned(), name: controller.map(str::to_owned), label }
    }
}

impl std::fmt::Display for User {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.label)
    }
}

/// Writers first, then by place.
#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Uses(Vec<UseRow>);

impl Uses {
    /// Rows of one access at one place become one.
    pub fn new(rows: impl IntoIterator<Item = UseRow>) -> Self {
        let mut rows = rows.into_iter().sorted_by_key(|row| (row.implied, row.access, row.at.clone())).collect_vec();
        rows.dedup_by(|next, kept| {
            let is_same = (kept.implied, kept.access, &kept.at) == (next.implied, next.access, &next.at);
            if is_same {
                kept.controllers = kept.controllers.iter().chain(&next.controllers).unique().cloned().collect();
            }
            is_same
        });
        Self(rows)
    }

    /// A line that both writes and reads is shown once, among the writes.
    fn shown(&self) -> impl Iterator<Item = &UseRow> {
        self.0.iter().unique_by(|row| &row.at)
    }

    pub(super) fn sections(&self) -> Vec<MapSection> {
        let mut sections = Vec::new();
        for (heading, rows) in &self.shown().chunk_by(|row| row.heading()) {
            // What a controller runs matters more than what only a client or nobody does.
            let rows = rows.sorted_by_key(|row| row.controllers.is_empty()).collect_vec();
            let role = if rows[0].implied { Role::Generated } else { Role::Use };
            sections.push(MapSection {
                role,
                heading,
                rows: rows.chunk_by(|a, b| a.is_beside(b)).map(cells).collect(),
            });
        }
        sections
    }

    /// Names those who write, remove and read it.
    pub(super) fn summarise(&self, map: &mut MapBuilder) {
        for access in [ObjectAccess::Writes, ObjectAccess::Removes, ObjectAccess::Reads] {
            let rows = self.0.iter().filter(|row| !row.implied && row.access == access).collect_vec();
            let users = folded_list(rows.iter().flat_map(|row| &row.controllers), USERS_IN_SUMMARY);

            if let Some(first) = rows.first() {
                map.tell(
                    first.heading(),
                    if users.is_empty() { "code that no component was seen to run" } else { &users },
                );
            }
        }
    }

    /// From each writer to `subject`, and from there to each reader.
    pub(super) fn draw(&self, graph: &mut Graph, subject: &GraphNode) {
        for row in self.shown().filter(|row| !row.implied) {
            let nobody = row.controllers.is_empty().then_some("other code");
            for user in row.controllers.iter().map(|user| user.label.as_str()).chain(nobody) {
                // Two boxes for one that does both keep the graph flowing one way.
                let node =
                    NodeKind::Controller.node(format!("{user} {}", row.access)).with(&row.function).at(row.at.clone());
                let is_reader = row.access == ObjectAccess::Reads;
                graph.path(if is_reader { [subject.clone(), node] } else { [node, subject.clone()] });
            }
        }
    }
}

impl UseRow {
    fn heading(&self) -> &'static str {
        match (self.implied, self.access) {
            (false, ObjectAccess::Writes) => "Written by",
            (false, ObjectAccess::Removes) => "Removed by",
            (false, ObjectAccess::Reads) => "Read by",
            (true, ObjectAccess::Reads) => "Read as part of a whole struct",
            (true, _) => "Written as part of a whole struct",
        }
    }

    fn is_beside(&self, other: &Self) -> bool {
        (self.at.path(), &self.function, &self.controllers) == (other.at.path(), &other.function, &other.controllers)
    }
}

/// The uses within one function share a row.
fn cells(rows: &[&UseRow]) -> Vec<Cell> {
    let UseRow { at, function, controllers, .. } = rows[0];
    let users = (!controllers.is_empty()).then(|| folded_list(controllers.iter().map(|user| &user.label), 4));
    let function = function.as_ref().map(|name| format!("in `{name}`"));

    let lines = rows[1..].iter().filter_map(|row| row.at.line()).collect_vec();
    let further = match lines[..] {
        [] => None,
        [line] => Some(format!("(and line {line})")),
        _ => Some(format!("(and lines {})", folded_list(&lines, 4))),
    };
    vec![Cell::at(at), Cell::text([users, function, further].into_iter().flatten().join(" "))]
}
