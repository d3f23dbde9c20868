//! An impact as a graph: the change, the code that it alters, and who runs or tests that code, and who is downstream.

use super::Impact;
use super::rows::Link;
use crate::answer::graph::{Graph, GraphNode, NodeKind};
use crate::wording::count;

impl Impact {
    pub(super) fn graph(&self) -> Graph {
        let mut graph = Graph::new(&self.compared);
        let change = NodeKind::Input.node("The change").with([count(self.changed_files, "file")]);
        graph.path([change.clone()]);

        for path in self.paths_to_binaries().into_iter().chain(self.leaves().map(|leaf| vec![leaf])) {
            graph.path([change.clone()].into_iter().chain(path));
        }
        graph
    }

    /// From each field or key that the change writes to those who take it up.
    pub(super) fn downstream_graph(&self) -> Graph {
        let mut graph = Graph::new("What the change writes, and who reads that or is woken by it");
        for row in &self.downstream {
            let consumer = NodeKind::Controller.node(&row.user).with([format!("{} {}", row.verb(false), row.words)]);
            graph.path([NodeKind::Resource.node(&row.words), consumer.at(row.at.clone())]);
        }
        graph
    }

    fn paths_to_binaries(&self) -> Vec<Vec<GraphNode>> {
        let mut paths = Vec::new();

        for found in &self.controllers {
            let mut controller = NodeKind::Controller.node(&found.name).apart_by(&found.component);
            controller.at = found.via.first().map(|link| link.at.clone());
            paths.push(
                changed_code(&found.via).chain([controller, NodeKind::Controller.node(&found.component)]).collect(),
            );
        }

        for found in &self.components {
            if !found.via.is_empty() || self.controllers.iter().all(|other| other.component != found.name) {
                paths.push(changed_code(&found.via).chain([NodeKind::Controller.node(&found.name)]).collect());
            }
        }
        paths
    }

    /// The surface and the tests. Nodes of one name become one.
    fn leaves(&self) -> impl Iterator<Item = GraphNode> {
        let (tests, specs) = (self.testing.tests.iter(), self.testing.e2e.iter());

        let surface = self.surface.iter().map(|found| format!("{} {}", found.name, found.change));
        let surface = surface.map(|line| NodeKind::Option.node("Public surface").with([line]));
        let tests = tests.map(|test| NodeKind::Test.node("Unit tests").with([&test.package]).at(test.at.clone()));
        let specs =
            specs.map(|spec| NodeKind::Test.node("End-to-end specs").with([spec.at.path().name()]).at(spec.at.clone()));

        surface.chain(tests).chain(specs)
    }
}

/// The end of a chain, if it has one.
fn changed_code(via: &[Link]) -> impl Iterator<Item = GraphNode> {
    via.last().map(|link| NodeKind::Code.declared(&link.name, &link.at).with([link.at.path().name()])).into_iter()
}
