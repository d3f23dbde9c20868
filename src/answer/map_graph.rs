//! A map as a graph: flags, options, controllers, resources and tests.

use itertools::Itertools;

use super::graph::{Graph, GraphNode, NodeKind};
use super::map::{Map, MapKind, Role};
use super::map_layout::title;
use super::uses::Uses;
use crate::model::facts::details::OptionField;

impl From<&OptionField> for GraphNode {
    fn from(field: &OptionField) -> Self {
        NodeKind::Option.declared(&field.name, &field.at)
    }
}

impl Map {
    pub(super) fn graph(&self, kind: MapKind, uses: Option<&Uses>) -> Graph {
        let mut subject = match kind {
            MapKind::Flag => NodeKind::Input.node(format!("--{}", self.name)),
            MapKind::Gate => NodeKind::Input.node(&self.name),
            _ if uses.is_some() => NodeKind::Resource.node(&self.name),
            MapKind::Metric => NodeKind::Resource.node(&self.name),
            _ => NodeKind::Controller.node(&self.name),
        };
        subject.at = self.items.first().map(|item| item.at.clone());

        // A controller may have the name of its kind, or of its component.
        let subject = subject.apart_by("subject");
        let mut graph = Graph::new(title(kind, &[self]));
        graph.path([subject.clone()]);
        uses.iter().for_each(|uses| uses.draw(&mut graph, &subject));
        for path in &self.leading_in {
            graph.path(path.iter().chain([&subject]).cloned());
        }
        for path in &self.leading_out {
            graph.path([&subject].into_iter().chain(path).cloned());
        }
        for name in self.reach.iter().filter(|_| self.leading_out.is_empty()).flat_map(|reach| &reach.reaches) {
            graph.path([subject.clone(), NodeKind::Controller.node(name)]);
        }

        let has_paths = subject.kind == NodeKind::Input || kind == MapKind::Controller;
        for items in self.items.chunk_by(|a, b| a.role.heading() == b.role.heading()) {
            let Some(kind) = box_for(items[0].role, has_paths) else { continue };
            let files = items.iter().map(|item| item.at.path().name()).unique();
            let node = kind.node(items[0].role.heading()).with(files).at(items[0].at.clone());
            graph.path(if kind == NodeKind::Input { [node, subject.clone()] } else { [subject.clone(), node] });
        }
        graph
    }
}

/// The box that stands for a section of a map. There is none for what the paths show, or for mere detail.
fn box_for(role: Role, has_paths: bool) -> Option<NodeKind> {
    match role {
        Role::UnitTest | Role::E2eTest => Some(NodeKind::Test),
        Role::Flag | Role::Gate => (!has_paths).then_some(NodeKind::Input),
        Role::Definition | Role::Registration | Role::Default | Role::Initializer | Role::SyncMode => None,
        Role::Writer | Role::ApiCall | Role::Writes | Role::Reads | Role::Copy | Role::Sent | Role::Woken => None,
        Role::Option | Role::Propagation | Role::Guard | Role::Context | Role::Injected => None,
        Role::Reconciler | Role::Watch | Role::Predicate | Role::Index | Role::Docs | Role::Rbac => None,
        _ => Some(NodeKind::Code),
    }
}
