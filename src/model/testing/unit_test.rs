//! The Go test functions that can execute some declarations.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::execution::tests_executing;
use super::mention_graph::{MentionGraph, MentionNode, NodeId};
use crate::golang::Declares;
use crate::model::Checkout;
use crate::program::DeclarationId;
use crate::source::Citation;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Test")]
pub struct UnitTest {
    pub package: String,
    pub name: String,
    pub at: Citation,
}

/// The tests of a graph that can execute some declarations.
pub struct ChosenTests {
    pub tests: Vec<UnitTest>,
    /// The declarations that none of them can execute.
    pub untested: Vec<DeclarationId>,
}

/// A test of declarations in its own package.
pub struct PackageTest {
    pub test: UnitTest,
    /// Those that it calls itself, or else those that it can execute through other code.
    pub targets: Vec<DeclarationId>,
}

impl MentionGraph<'_> {
    pub fn choose_tests(&self, declarations: &[DeclarationId]) -> ChosenTests {
        let executions = Executions::new(self, declarations);

        let untested = declarations.iter().zip(&executions.by_declaration).filter(|(_, tests)| tests.is_clear());
        ChosenTests {
            tests: executions.chosen().map(|(_, node)| UnitTest::new(node)).collect(),
            untested: untested.map(|(declaration, _)| declaration.clone()).collect(),
        }
    }
}

/// The tests that can execute a declaration of their own package, without leaving that package on the way. Only those
/// packages are read. They keep the order of `declarations`.
pub fn tests_beside(checkout: &Checkout, declarations: &[DeclarationId]) -> Vec<PackageTest> {
    let folders = declarations.iter().map(|declaration| &declaration.folder).unique().collect_vec();
    folders.into_par_iter().flat_map_iter(|folder| tests_in(checkout, folder, declarations)).collect()
}

fn tests_in(checkout: &Checkout, folder: &str, declarations: &[DeclarationId]) -> Vec<PackageTest> {
    let package = checkout.program.package(folder);
    if !package.has_tests() {
        return Vec::new();
    }

    let declarations = declarations.iter().filter(|found| found.folder == folder).unique().cloned().collect_vec();
    let graph = MentionGraph::of_package(checkout.program, package);
    let executions = Executions::new(&graph, &declarations);

    let mut found = Vec::new();
    for (position, node) in executions.chosen() {
        let executed = declarations.iter().zip(&executions.by_declaration).filter(|(_, tests)| tests[position]);
        let (direct, indirect): (Vec<_>, Vec<_>) =
            executed.map(|(declaration, _)| declaration.clone()).partition(|found| names(&graph, node, found));
        found.push(PackageTest {
            test: UnitTest::new(node),
            targets: if direct.is_empty() { indirect } else { direct },
        });
    }
    found
}

/// Whether the test's own text has the declaration.
fn names(graph: &MentionGraph, test: &MentionNode, declaration: &DeclarationId) -> bool {
    graph.find(declaration).into_iter().any(|id| match graph.method_name(&graph.nodes[id]) {
        Some(name) => test.calls.iter().any(|call| call.name == name),
        None => test.mentions.contains(&id),
    })
}

/// Which of a graph's tests can execute which declaration.
struct Executions<'g, 'a> {
    graph: &'g MentionGraph<'a>,
    tests: Vec<NodeId>,
    /// Positions in `tests`.
    by_declaration: Vec<FixedBitSet>,
}

impl<'g, 'a> Executions<'g, 'a> {
    fn new(graph: &'g MentionGraph<'a>, declarations: &[DeclarationId]) -> Self {
        let tests = graph.nodes.iter().positions(is_test).collect_vec();
        let by_node = tests_executing(graph, &tests);

        let by_declaration = declarations.iter().map(|declaration| {
            let none = FixedBitSet::with_capacity(tests.len());
            graph.find(declaration).into_iter().fold(none, |all, id| &all | &by_node[id])
        });
        Self { graph, by_declaration: by_declaration.collect(), tests }
    }

    /// The tests that can execute any, each with its position.
    fn chosen(&self) -> impl Iterator<Item = (usize, &'g MentionNode<'a>)> {
        let any = self.by_declaration.iter().fold(FixedBitSet::new(), |all, tests| &all | tests);
        any.into_ones().map(|position| (position, &self.graph.nodes[self.tests[position]]))
    }
}

/// Whether `go test` runs this declaration as a test.
fn is_test(node: &MentionNode) -> bool {
    let suffix = node.name().and_then(|name| name.strip_prefix("Test"));

    node.unit.file.is_test()
        && node.outline.declares == Declares::Func
        && suffix.is_some_and(|suffix| suffix != "Main" && !suffix.starts_with(char::is_lowercase))
}

impl UnitTest {
    fn new(node: &MentionNode) -> Self {
        Self {
            package: node.folder().to_owned(),
            name: node.name().unwrap_or_default().to_owned(),
            at: node.unit.file.cite(node.outline.line),
        }
    }
}
