//! The tests to run for a change, narrowest first.

use std::collections::BTreeSet;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::change::{Change, How};
use super::reach::{Link, Targets};
use crate::answer::test_rows::{ginkgo_commands, go_test};
use crate::model::Checkout;
use crate::model::code::imports::dependent_tests;
use crate::model::testing::{self, Clue, Focus, MentionGraph, Suites, UnitTest as Test};
use crate::source::{Citation, RepoPath};
use crate::wording::shell_line;

#[derive(Default, Serialize, JsonSchema)]
pub struct Testing {
    /// The test functions that can execute the change.
    pub tests: Vec<Test>,
    /// Every package with tests that imports it.
    pub test_packages: Vec<String>,
    pub e2e: Vec<Spec>,
    /// Changed functions that no unit test can reach.
    pub untested: Vec<Link>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Spec {
    pub at: Citation,
    pub title: Option<String>,
    #[serde(skip)]
    focus: Focus,
}

impl Spec {
    pub fn of(spec: &testing::Spec) -> Self {
        Self { at: spec.at.clone(), title: spec.title.clone(), focus: spec.focus.clone() }
    }
}

/// The packages whose tests may reach the change, and a graph that has those tests.
pub fn candidates<'a>(checkout: &Checkout<'a>, change: &Change) -> (BTreeSet<String>, MentionGraph<'a>) {
    let packages = importing(checkout, &change.folders());
    let is_changed = |folder: &str| change.paths.iter().any(|path| path.folder() == folder);
    let has_tests = |folder: &str| (packages.contains(folder) || is_changed(folder)) && !folder.starts_with("test/");
    let graph = MentionGraph::of_module(checkout, has_tests);
    (packages, graph)
}

/// The packages that import one of `folders` at any depth, or whose tests do. An empty folder stands for any.
fn importing(checkout: &Checkout, folders: &BTreeSet<String>) -> BTreeSet<String> {
    let program = checkout.program;
    match folders.first().map(String::as_str) {
        None => BTreeSet::new(),
        Some("") => dependent_tests(program, program.own_packages().into_iter().map(|package| &*package.folder)),
        Some(_) => dependent_tests(program, folders.iter().map(String::as_str)),
    }
}

impl Testing {
    pub fn of(
        checkout: &Checkout,
        graph: MentionGraph,
        change: &Change,
        targets: &Targets,
        packages: &BTreeSet<String>,
    ) -> Self {
        let functions = targets.0.keys().cloned().collect_vec();
        let chosen = graph.choose_tests(&functions);
        let is_changed = |folder: &str| change.paths.iter().any(|path| path.folder() == folder);
        let tests = chosen.tests.into_iter();
        let is_untested = |subject| chosen.untested.contains(subject);
        let changed =
            change.declarations.iter().filter(|found| found.is_function && !found.is_in_test() && !found.is_generated);
        // A changed test, or a file that the tests of the nearest package may read.
        let nearest = |path: &'_ RepoPath| {
            path.as_str().rmatch_indices('/').map(|(slash, _)| path.as_str()[..slash].to_owned()).find(|folder| {
                !checkout.program.package(folder).files.is_empty()
                    || checkout.program.package(folder).has_tests(checkout.program)
            })
        };
        let others = change
            .others
            .iter()
            .map(|(path, _)| path)
            .filter(|path| !path.is_under("vendor"))
            .chain(change.declarations.iter().map(|found| found.at.path()));
        let beside = others
            .unique()
            .filter_map(nearest)
            .filter(|folder| checkout.program.package(folder).has_tests(checkout.program))
            .collect_vec();
        let mut testing = Self {
            tests: tests
                .sorted_by_key(|test| (!is_changed(&test.package), test.package.clone(), test.at.clone()))
                .collect(),
            test_packages: packages
                .iter()
                .chain(&beside)
                .unique()
                .filter(|folder| !folder.starts_with("test/"))
                .sorted_by_key(|folder| !beside.contains(folder))
                .cloned()
                .collect(),
            untested: changed
                .filter(|found| is_untested(&found.subject))
                .map(|found| Link { name: found.subject.to_string(), at: found.at.clone() })
                .collect(),
            e2e: Vec::new(),
        };
        testing.add_specs(&specs_of(checkout, change));
        testing
    }

    pub fn add_specs<'s>(&mut self, specs: impl IntoIterator<Item = &'s Spec>) {
        self.e2e = self.e2e.iter().cloned().chain(specs.into_iter().cloned()).sorted().dedup().collect();
    }

    /// One command for each package.
    pub fn narrow_commands(&self) -> Vec<String> {
        let command = |tests: &[Test]| {
            go_test(&tests[0].package, &tests.iter().map(|test| test.name.as_str()).unique().collect_vec())
        };
        self.tests.chunk_by(|a, b| a.package == b.package).map(command).collect()
    }

    pub fn package_command(&self) -> Option<String> {
        let packages = self.test_packages.iter().map(|folder| format!("./{folder}"));
        (!self.test_packages.is_empty())
            .then(|| shell_line(["go".to_owned(), "test".to_owned()].into_iter().chain(packages)))
    }

    pub fn e2e_commands(&self) -> Vec<String> {
        ginkgo_commands(self.e2e.iter().map(|spec| (spec.at.path(), &spec.focus)))
    }
}

/// The specs that changed, and those that use a changed declaration.
fn specs_of(checkout: &Checkout, change: &Change) -> Vec<Spec> {
    let suites = Suites::read(checkout);
    let present = change.declarations.iter().filter(|found| found.how != How::Removed);
    let (in_suites, others): (Vec<_>, Vec<_>) =
        present.partition(|found| found.subject.name == "_" && found.at.path().is_under("test"));
    let named = others.into_iter().filter(|found| {
        found.subject.receiver.is_empty() && !found.at.path().name().ends_with("_test.go")
            || found.at.path().is_under("test")
    });
    let clues = named.map(|found| Clue::Declaration(found.subject.clone())).collect_vec();
    let using = checkout.components.first().map(|component| suites.specs_using(component, &clues)).unwrap_or_default();
    let changed = in_suites.into_iter().filter_map(|found| suites.spec_declared_at(&found.at));
    changed.chain(using).map(|spec| Spec::of(&spec)).collect()
}
