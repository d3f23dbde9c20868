//! The one definition of "this test can execute this declaration".
//!
//! A test executes what it names, and what that names in turn. A method needs two things: the test has to get to the
//! method's type, and to a call that fits the method. That keeps a common name such as `Get` from joining everything
//! to everything.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::mention_graph::{MentionGraph, MentionNode, MethodCall, MethodName, NodeId};
use super::method_call::{is_called_unseen, needs_arguments};
use crate::golang::{Declares, tokens};

/// For each node, the positions in `tests` of those that can execute it.
pub fn tests_executing(graph: &MentionGraph, tests: &[NodeId]) -> Vec<FixedBitSet> {
    let (unnamed, methods) = (unnamed_edges(graph, tests), methods_by_condition(graph));
    let mut flow = Flow::starting_at(tests, graph.nodes.len() + 2 * graph.method_name_count());

    while let Some(vertex) = flow.next_grown() {
        let arrived = flow.tests_at[vertex].clone();

        if let Some(node) = graph.nodes.get(vertex) {
            let calls = node.calls.iter().flat_map(|call| vertices_of_call(graph, *call));
            let named = node.mentions.iter().chain(unnamed.get(&vertex).into_iter().flatten());
            named.copied().chain(calls).for_each(|target| flow.add(target, &arrived));
        }

        for &(method, other_condition) in methods.get(&vertex).into_iter().flatten() {
            let meeting_both = &arrived & &flow.tests_at[other_condition];
            flow.add(method, &meeting_both);
        }
    }
    flow.tests_at
}

/// What a test can get to: a node, or, numbered after the nodes, a call of some method name.
type Vertex = usize;

/// Each method name has a vertex for all its calls, and one for those that may have arguments.
fn call_vertex(graph: &MentionGraph, name: MethodName, with_arguments: bool) -> Vertex {
    graph.nodes.len() + 2 * name + usize::from(with_arguments)
}

fn vertices_of_call(graph: &MentionGraph, call: MethodCall) -> [Vertex; 2] {
    [false, call.may_have_arguments].map(|with_arguments| call_vertex(graph, call.name, with_arguments))
}

/// For the type and for the call that a method needs: that method, and the other of the two.
fn methods_by_condition(graph: &MentionGraph) -> FxHashMap<Vertex, Vec<(NodeId, Vertex)>> {
    let mut methods: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (method, node) in graph.nodes.iter().enumerate() {
        let Some(name) = graph.method_name(node) else { continue };

        let call = call_vertex(graph, name, needs_arguments(node.outline.text));
        // A type in a large generated file is not in the graph, so the call alone has to do.
        let receiver = graph.declared(node.folder(), node.outline.receiver).first().copied().unwrap_or(call);
        let call = if node.name().is_some_and(is_called_unseen) { receiver } else { call };

        methods.entry(receiver).or_default().push((method, call));
        methods.entry(call).or_default().push((method, receiver));
    }
    methods
}

/// What runs without being named: a test binary's `TestMain`, Ginkgo's specs, and the `init` that fills a variable.
fn unnamed_edges(graph: &MentionGraph, tests: &[NodeId]) -> FxHashMap<NodeId, Vec<NodeId>> {
    let mut edges: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &test in tests {
        edges.entry(test).or_default().extend(graph.declared(graph.nodes[test].folder(), "TestMain"));
    }

    for (id, node) in graph.nodes.iter().enumerate() {
        if runs_specs(node) {
            let specs = graph.declared(node.folder(), "_").iter().filter(|&&id| graph.nodes[id].unit.file.is_test());
            edges.entry(id).or_default().extend(specs);
        }

        if node.outline.declares == Declares::Func && node.name() == Some("init") {
            let variables = node.mentions.iter().filter(|&&id| graph.nodes[id].outline.text.starts_with("var"));
            variables.unique().for_each(|&variable| edges.entry(variable).or_default().push(id));
        }
    }
    edges
}

/// Whether it is test code that names one of Ginkgo's functions for running a suite.
fn runs_specs(node: &MentionNode) -> bool {
    const RUNNER: &str = "RunSpecs";

    node.unit.file.is_test()
        && node.outline.text.contains(RUNNER)
        && tokens(node.outline.text).any(|(_, token)| token.starts_with(RUNNER.as_bytes()))
}

/// Sets of tests on their way through the graph.
struct Flow {
    tests_at: Vec<FixedBitSet>,
    /// The vertices with tests that they have not passed on yet.
    grown: VecDeque<Vertex>,
    is_grown: FixedBitSet,
}

impl Flow {
    fn starting_at(tests: &[NodeId], vertex_count: usize) -> Self {
        let mut tests_at = vec![FixedBitSet::with_capacity(tests.len()); vertex_count];
        for (position, &test) in tests.iter().enumerate() {
            tests_at[test].insert(position);
        }

        Self { tests_at, grown: tests.iter().copied().collect(), is_grown: FixedBitSet::with_capacity(vertex_count) }
    }

    fn add(&mut self, vertex: Vertex, tests: &FixedBitSet) {
        if tests.is_subset(&self.tests_at[vertex]) {
            return;
        }

        self.tests_at[vertex].union_with(tests);
        if !self.is_grown.put(vertex) {
            self.grown.push_back(vertex);
        }
    }

    fn next_grown(&mut self) -> Option<Vertex> {
        self.grown.pop_front().inspect(|&vertex| self.is_grown.remove(vertex))
    }
}
