//! Which declarations can lead to which, by the names in their text. It parses nothing, so it only rules out.
//!
//! A method can run only where its name is selected and its type is mentioned too. That keeps a common name such as
//! `Get` from joining everything to everything.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::unit_test::is_test_name;
use crate::golang::{DeclKind, Declares, Mention, Outlined, mentions, tokens};
use crate::program::library::CALLED_METHODS;
use crate::program::{Program, Site, Subject, Symbol, Unit};

/// Further methods that libraries call on whatever they are handed.
const IMPLICIT: [&str; 12] = [
    "String",
    "Error",
    "Unwrap",
    "Is",
    "Set",
    "Type",
    "Read",
    "Write",
    "Close",
    "MarshalJSON",
    "UnmarshalJSON",
    "DeepCopyObject",
];

type Id = usize;

pub struct MentionGraph<'a> {
    nodes: Vec<Node<'a>>,
    /// By folder and name. Only functions, types and values are here.
    declared: FxHashMap<(&'a str, &'a [u8]), Vec<Id>>,
}

/// A top-level declaration, or a group of them in brackets.
struct Node<'a> {
    unit: Unit<'a>,
    part: Outlined<'a>,
    /// What it names, apart from methods.
    names: Vec<Id>,
    /// The methods whose names it selects, by an index into the names of all methods.
    selects: Vec<usize>,
    /// For a method, the index of its name.
    method: Option<usize>,
}

impl Node<'_> {
    /// Whether it is test code that names one of Ginkgo's functions for running a suite.
    fn runs_specs(&self) -> bool {
        const RUNNER: &str = "RunSpecs";

        self.unit.file.is_test()
            && self.part.text.contains(RUNNER)
            && tokens(self.part.text).any(|(_, token)| token.starts_with(RUNNER.as_bytes()))
    }

    fn subject(&self) -> Option<Subject> {
        let name = self.part.names().next()?.to_owned();
        Some(Subject { folder: self.unit.package.folder.clone(), receiver: self.part.receiver.to_owned(), name })
    }
}

/// A test function.
pub struct Test<'a> {
    pub name: &'a str,
    pub site: Site<'a>,
}

impl<'a> MentionGraph<'a> {
    /// Of the module's code, and of the tests of the packages that `has_tests` takes.
    pub fn of(program: &'a Program<'a>, has_tests: impl Fn(&str) -> bool + Sync) -> Self {
        let packages = program.own_packages().into_par_iter();
        let units: Vec<Unit> = packages
            .flat_map_iter(|package| {
                package
                    .units()
                    .chain(has_tests(&package.folder).then(|| package.test_units(program)).into_iter().flatten())
            })
            .collect();
        let node = |unit: Unit<'a>| {
            unit.file.go.outline().map(move |part| Node {
                unit,
                part,
                names: Vec::new(),
                selects: Vec::new(),
                method: None,
            })
        };
        let mut nodes = units.into_iter().flat_map(node).collect_vec();
        let (mut declared, mut methods) = (FxHashMap::<_, Vec<Id>>::default(), FxHashMap::default());
        for (id, node) in nodes.iter_mut().enumerate() {
            for name in node.part.names().map(str::as_bytes) {
                let next = methods.len();
                match node.part.declares {
                    Declares::Method => node.method = Some(*methods.entry(name).or_insert(next)),
                    _ => declared.entry((node.unit.package.folder.as_str(), name)).or_default().push(id),
                }
            }
        }
        let in_tests = nodes.iter().map(|node| node.unit.file.is_test()).collect_vec();
        nodes.par_chunk_by_mut(|a, b| std::ptr::eq(a.unit.file, b.unit.file)).for_each(|file| {
            let unit = file[0].unit;
            let imports = unit.file.own_imports(program);
            for node in file {
                for mention in mentions(node.part.text).collect::<FxHashSet<_>>() {
                    let (qualifier, name) = match mention {
                        Mention::Bare(name) => (&b"."[..], name),
                        Mention::Selected(qualifier, name) => {
                            node.selects.extend(methods.get(name));
                            (qualifier.unwrap_or_default(), name)
                        }
                    };
                    let own = (qualifier == b".").then_some(unit.package.folder.as_str());
                    let folders = imports
                        .iter()
                        .filter(|(alias, _)| alias.as_bytes() == qualifier)
                        .map(|(_, folder)| *folder)
                        .chain(own);
                    let targets = folders.filter_map(|folder| declared.get(&(folder, name))).flatten();
                    // `_` and `init` cannot be referred to, nor can tests from other code.
                    node.names.extend(
                        targets
                            .filter(|&&id| !matches!(name, b"_" | b"init") && (unit.file.is_test() || !in_tests[id])),
                    );
                }
            }
        });
        Self { nodes, declared }
    }

    fn find(&self, subject: &Subject) -> Vec<Id> {
        match self.declared.get(&(subject.folder.as_str(), subject.name.as_bytes())) {
            Some(ids) if subject.receiver.is_empty() => ids.clone(),
            _ => self
                .nodes
                .iter()
                .positions(|node| {
                    node.part.receiver == subject.receiver
                        && node.unit.package.folder == subject.folder
                        && node.part.names().contains(&subject.name.as_str())
                })
                .collect(),
        }
    }

    /// The functions that mention a type or value, directly or through other values.
    pub fn functions_using(&self, subject: &Subject) -> Vec<Subject> {
        let (mut functions, mut found, mut next) = (Vec::new(), vec![subject.clone()], 0);
        while let Some(used) = found.get(next).cloned() {
            let ids = self.find(&used);
            // A group in brackets declares many names, and only one of them is meant.
            let names_it = |text: &str| tokens(text).any(|(_, token)| token == used.name.as_bytes());
            for node in self
                .nodes
                .iter()
                .filter(|node| node.names.iter().any(|id| ids.contains(id)) && names_it(node.part.text))
            {
                let declared = || node.unit.symbols_where(|text| std::ptr::eq(text, node.part.text));
                let uses_it = |symbol: &Symbol| matches!(&symbol.decl.kind, DeclKind::Value { value: Some(value), .. } if names_it(node.unit.file.go.source(value.span)));
                match node.part.declares {
                    Declares::Func | Declares::Method => functions.extend(node.subject()),
                    Declares::Values => found.extend(
                        declared()
                            .filter(uses_it)
                            .map(Subject::of)
                            .filter(|value| !found.contains(value))
                            .collect_vec(),
                    ),
                    // Whatever holds a type is not changed by it in any way that its name would show.
                    _ => {}
                }
            }
            next += 1;
        }
        functions
    }

    /// The tests, and for each of `functions` the indices of those that can execute it.
    pub fn tests_reaching(&self, functions: &[Subject]) -> (Vec<Test<'a>>, Vec<FixedBitSet>) {
        let test_name = |node: &Node<'a>| {
            node.part
                .names()
                .next()
                .filter(|name| node.unit.file.is_test() && node.part.declares == Declares::Func && is_test_name(name))
        };
        let tests = self.nodes.iter().enumerate().filter_map(|(id, node)| Some((id, test_name(node)?))).collect_vec();
        let live = self.propagate(&tests.iter().map(|(id, _)| *id).collect_vec());
        let reaching = |function: &Subject| {
            self.find(function).into_iter().fold(FixedBitSet::with_capacity(tests.len()), |all, id| &all | &live[id])
        };
        let test =
            |&(id, name): &(Id, &'a str)| Test { name, site: self.nodes[id].unit.file.site(self.nodes[id].part.line) };
        (tests.iter().map(test).collect(), functions.iter().map(reaching).collect())
    }

    /// What runs without being named: a test binary's `TestMain`, Ginkgo's specs, and the `init` that fills a variable.
    fn implicit_edges(&self, tests: &[Id]) -> FxHashMap<Id, Vec<Id>> {
        let named = |id: Id, name: &'static str| {
            self.declared
                .get(&(self.nodes[id].unit.package.folder.as_str(), name.as_bytes()))
                .into_iter()
                .flatten()
                .copied()
        };
        let mains = tests.iter().flat_map(|&test| named(test, "TestMain").map(move |main| (test, main)));
        let runners = self.nodes.iter().positions(Node::runs_specs);
        let specs = runners.flat_map(|runner| named(runner, "_").map(move |spec| (runner, spec)));
        let from_tests = mains.chain(specs.filter(|(_, spec)| self.nodes[*spec].unit.file.is_test()));

        let inits = self
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| node.part.declares == Declares::Func && node.part.names().eq(["init"]));
        let variables = inits.flat_map(|(init, node)| node.names.iter().map(move |&variable| (variable, init)));
        from_tests
            .chain(variables.filter(|(variable, _)| self.nodes[*variable].part.text.starts_with("var")))
            .into_grouping_map()
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }

    /// For each node, the tests that reach it.
    fn propagate(&self, tests: &[Id]) -> Vec<FixedBitSet> {
        let count = self.nodes.len();
        // The name of a method is a further node. A method gets the tests that reach both its name and its type.
        let mut joins: FxHashMap<Id, Vec<(Id, Id)>> = FxHashMap::default();
        for (method, node) in self.nodes.iter().enumerate() {
            let owner = self
                .declared
                .get(&(node.unit.package.folder.as_str(), node.part.receiver.as_bytes()))
                .and_then(|ids| ids.first());
            let Some(name) = node.method else { continue };
            // A type in a large generated file is not here, so the name alone has to do.
            let owner = owner.copied().unwrap_or(count + name);
            let is_implicit = node.part.names().any(|name| IMPLICIT.contains(&name) || CALLED_METHODS.contains(&name));
            let name = if is_implicit { owner } else { count + name };
            joins.entry(owner).or_default().push((method, name));
            joins.entry(name).or_default().push((method, owner));
        }
        let (implicit, size) = (
            self.implicit_edges(tests),
            count + self.nodes.iter().filter_map(|node| node.method).max().map_or(0, |last| last + 1),
        );
        let mut live = vec![FixedBitSet::with_capacity(tests.len()); size];
        tests.iter().enumerate().for_each(|(index, &id)| live[id].insert(index));
        let (mut queue, mut is_queued) =
            (std::collections::VecDeque::from_iter(tests.iter().copied()), FixedBitSet::with_capacity(size));
        while let Some(id) = queue.pop_front() {
            is_queued.remove(id);
            let reaching = live[id].clone();
            let mut add = |live: &mut [FixedBitSet], target: Id, tests: &FixedBitSet| {
                if !tests.is_subset(&live[target]) {
                    live[target].union_with(tests);
                    queue.extend((!is_queued.put(target)).then_some(target));
                }
            };
            let named = self
                .nodes
                .get(id)
                .into_iter()
                .flat_map(|node| node.names.iter().copied().chain(node.selects.iter().map(|name| count + name)));
            named
                .chain(implicit.get(&id).into_iter().flatten().copied())
                .for_each(|target| add(&mut live, target, &reaching));
            for &(method, other) in joins.get(&id).into_iter().flatten() {
                let both = &reaching & &live[other];
                add(&mut live, method, &both);
            }
        }
        live
    }
}
