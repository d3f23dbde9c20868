//! Things and what leads from one to another, in no particular format.

use std::fmt::Display;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::source::Citation;
use crate::wording::unfolded;

#[derive(Clone)]
pub struct Graph {
    pub title: String,
    nodes: IndexMap<(NodeKind, String, String), GraphNode>,
    /// Positions in [`Self::nodes`].
    pub edges: IndexSet<(usize, usize)>,
    /// Those of the edges that run against the way in which it is read.
    pub returning: IndexSet<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeKind {
    /// A flag, a gate, an install method or a change: where things start.
    Input,
    Option,
    /// A controller, plugin or component.
    Controller,
    Resource,
    Code,
    Test,
}

/// Nodes of one kind, name and identity are one node, with the details of all and the place of the first.
#[derive(Clone)]
pub struct GraphNode {
    pub kind: NodeKind,
    pub name: String,
    identity: String,
    pub details: IndexSet<String>,
    pub at: Option<Citation>,
    /// What it stands for in the answer's [`Web`](super::web::Web).
    pub topic: Option<String>,
}

impl NodeKind {
    pub fn node(self, name: impl Display) -> GraphNode {
        let (name, identity) = (name.to_string(), String::new());
        GraphNode { kind: self, name, identity, details: IndexSet::new(), at: None, topic: None }
    }

    /// For what is declared at one place. Its namesakes elsewhere are other things.
    pub fn declared(self, name: impl Display, at: &Citation) -> GraphNode {
        self.node(name).apart_by(at).at(at.clone())
    }
}

impl GraphNode {
    const MOST_DETAILS: usize = 3;
    const LONGEST_LINE: usize = 48;

    pub fn at(self, at: Citation) -> Self {
        Self { at: Some(at), ..self }
    }

    /// Keeps it apart from other things of its name.
    pub fn apart_by(self, identity: impl Display) -> Self {
        Self { identity: format!("{} {identity}", self.identity), ..self }
    }

    pub fn with(mut self, details: impl IntoIterator<Item = impl Display>) -> Self {
        self.details.extend(details.into_iter().map(|detail| unfolded(&detail.to_string())));
        self
    }

    /// Its name and its first details, each short enough for a box.
    pub fn lines(&self) -> Vec<String> {
        let shown = if self.details.len() > Self::MOST_DETAILS + 1 { Self::MOST_DETAILS } else { self.details.len() };
        let more = (shown < self.details.len()).then(|| format!("and {} more", self.details.len() - shown));
        let short = |line: &String| match line.replace('`', "") {
            line if line.chars().count() > Self::LONGEST_LINE => format!("{line:.0$}…", Self::LONGEST_LINE - 1),
            line => line,
        };
        [&self.name].into_iter().chain(self.details.iter().take(shown)).map(short).chain(more).collect()
    }
}

impl Graph {
    pub fn new(title: impl Display) -> Self {
        let title = title.to_string().replace('`', "");
        Self { title, nodes: IndexMap::new(), edges: IndexSet::new(), returning: IndexSet::new() }
    }

    /// Adds the nodes, and an edge from each to the next. Add what matters most first: a format may cut the rest.
    pub fn path(&mut self, nodes: impl IntoIterator<Item = GraphNode>) {
        let positions = nodes.into_iter().map(|node| self.add(node)).dedup().collect_vec();
        self.edges.extend(positions.into_iter().tuple_windows::<(_, _)>());
    }

    /// An edge that is drawn from right to left.
    pub fn back(&mut self, from: GraphNode, to: GraphNode) {
        let edge = (self.add(from), self.add(to));
        self.edges.insert(edge);
        self.returning.insert(edge);
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &GraphNode> {
        self.nodes.values()
    }

    fn add(&mut self, node: GraphNode) -> usize {
        let entry = self.nodes.entry((node.kind, node.name.clone(), node.identity.clone()));
        let (position, known) = (entry.index(), entry.or_insert_with(|| node.clone()));
        known.details.extend(node.details);
        known.at = known.at.take().or(node.at);
        position
    }

    /// Its first nodes, and the edges among them.
    pub fn first(&self, count: usize) -> Self {
        let mut graph = self.clone();
        graph.nodes.truncate(count);
        graph.edges.retain(|(from, to)| *from.max(to) < count);
        graph
    }
}
