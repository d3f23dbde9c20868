//! An impact as a graph: the change, the code that it alters, and who runs or tests that code.

use super::{Impact, Link};
use crate::answer::graph::{Graph, Kind};
use crate::wording::count;

impl Impact {
    pub(super) fn graph(&self) -> Graph {
        let mut graph = Graph::new(&self.compared);
        let change = Kind::Input.node("The change").with([count(self.changed_files, "file")]);
        let changed = |via: &[Link]| via.last().map(|link| Kind::Code.node(&link.name).at(link.at.clone()));
        let mut lead = |nodes: &[Option<_>]| graph.path([&change].into_iter().chain(nodes.iter().flatten()).cloned());
        lead(&[]);
        for found in &self.controllers {
            let mut controller = Kind::Controller.node(&found.name);
            controller.at = found.via.first().map(|link| link.at.clone());
            lead(&[changed(&found.via), Some(controller), Some(Kind::Controller.node(&found.component))]);
        }
        for found in &self.components {
            if !found.via.is_empty() || self.controllers.iter().all(|other| other.component != found.name) {
                lead(&[changed(&found.via), Some(Kind::Controller.node(&found.name))]);
            }
        }
        for found in &self.surface {
            lead(&[Some(Kind::Option.node("Public surface").with([format!("{} {}", found.name, found.change)]))]);
        }
        for test in &self.testing.tests {
            lead(&[Some(Kind::Test.node("Unit tests").with([&test.package]).at(test.at.clone()))]);
        }
        for spec in &self.testing.e2e {
            lead(&[Some(Kind::Test.node("End-to-end specs").with([spec.at.path().name()]).at(spec.at.clone()))]);
        }
        graph
    }
}
