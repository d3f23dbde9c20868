//! The tests to run for a change, narrowest first.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::file_readers::file_readers;
use super::{AlteredFunctions, Change, ChangedDeclaration, DeclarationKind, enclosing_folders, is_vendored};
use crate::model::Checkout;
use crate::model::code::imports::dependent_tests;
use crate::model::facts::DeclarationId;
use crate::model::testing::{Clue, MentionGraph, Spec, Suites, UnitTest};
use crate::source::{Citation, RepoPath};

/// The tests that may get to a change, going by imports.
pub struct TestCandidates<'a> {
    packages: BTreeSet<String>,
    /// Test code that reads a changed file.
    readers: Vec<DeclarationId>,
    /// Has the tests of those packages, and of the changed ones.
    pub(super) graph: MentionGraph<'a>,
}

pub struct TestPlan {
    /// Those that can execute the change. The tests of changed packages come first.
    pub tests: Vec<UnitTest>,
    /// The packages with tests that lie around a changed file, then those that import a changed package.
    pub packages: Vec<String>,
    /// The specs that changed, and those that use a changed declaration.
    pub specs: Vec<Spec>,
    /// Changed functions that no unit test can execute.
    pub untested: Vec<(DeclarationId, Citation)>,
}

impl<'a> TestCandidates<'a> {
    pub fn find(head: &Checkout<'a>, change: &Change) -> Self {
        let (mut packages, readers) = (importing_tests(head, change), file_readers(head, change));
        packages.extend(readers.iter().map(|reader| reader.folder.clone()));

        let graph = MentionGraph::of_module(head, |folder| {
            (packages.contains(folder) || change.touches_folder(folder)) && !needs_a_cluster(head, folder)
        });
        Self { packages, readers, graph }
    }

    pub fn choose(self, head: &Checkout, change: &Change, altered: &AlteredFunctions) -> TestPlan {
        let asking_gates = change.altered_gates.iter().flat_map(|gate| self.graph.functions_using(gate));
        let wanted = altered.ids().cloned().chain(asking_gates).chain(self.readers).collect_vec();

        let mut chosen = self.graph.choose_tests(&wanted);
        chosen
            .tests
            .sort_by_cached_key(|test| (!change.touches_folder(&test.package), test.package.clone(), test.at.clone()));

        let untested = change.declarations.iter().filter(|found| {
            found.kind == DeclarationKind::Function && found.is_written_product() && chosen.untested.contains(&found.id)
        });

        let around = packages_around(head, change);
        let packages = self.packages.into_iter().chain(around.iter().cloned()).unique();
        let packages = packages.filter(|folder| !needs_a_cluster(head, folder));

        TestPlan {
            untested: untested.map(|found| (found.id.clone(), found.at.clone())).collect(),
            tests: chosen.tests,
            packages: packages.sorted_by_key(|folder| !around.contains(folder)).collect(),
            specs: specs(head, change),
        }
    }
}

/// Whether this is a package of the end-to-end tests.
fn needs_a_cluster(head: &Checkout, folder: &str) -> bool {
    folder.split_once('/').is_some_and(|(top, _)| top == head.profile().test_folder)
}

fn importing_tests(head: &Checkout, change: &Change) -> BTreeSet<String> {
    let (program, changed) = (head.program, change.packages());

    if change.libraries.may_be_any {
        dependent_tests(program, program.own_packages().into_iter().map(|package| package.folder.as_str()))
    } else if changed.is_empty() {
        BTreeSet::new()
    } else {
        dependent_tests(program, changed.iter().map(String::as_str))
    }
}

/// The packages whose tests changed, or may read a changed file.
fn packages_around(head: &Checkout, change: &Change) -> Vec<String> {
    let other_files = change.other_files.iter().map(|(path, _)| path).filter(|path| !is_vendored(path));
    let paths = other_files.chain(change.declarations.iter().map(|found| found.at.path())).unique();
    paths.filter_map(|path| tested_package_around(head, path)).collect()
}

/// The nearest package around a file, if it has tests.
fn tested_package_around(head: &Checkout, path: &RepoPath) -> Option<String> {
    let mut packages = enclosing_folders(path).map(|folder| head.program.package(folder));
    let nearest = packages.find(|package| !package.files.is_empty() || package.has_tests())?;
    nearest.has_tests().then(|| nearest.folder.clone())
}

fn specs(head: &Checkout, change: &Change) -> Vec<Spec> {
    let suites = Suites::read(head);
    let is_in_suites = |found: &ChangedDeclaration| found.at.path().is_under(head.profile().test_folder);

    // Ginkgo's specs are declared as `var _ = Describe(…)`.
    let (declaring_specs, others): (Vec<_>, Vec<_>) =
        change.present_declarations().partition(|found| found.id.name == "_" && is_in_suites(found));
    let changed = declaring_specs.into_iter().filter_map(|found| suites.spec_declared_at(&found.at));

    let usable =
        others.into_iter().filter(|found| is_in_suites(found) || found.id.receiver.is_empty() && !found.is_test_code);
    let clues = usable.map(|found| Clue::Declaration(found.id.clone()));
    let fields = change.present_declarations().filter(|found| found.kind == DeclarationKind::Field);
    let clues = clues.chain(fields.flat_map(|found| &found.api_fields).cloned().map(Clue::Field)).collect_vec();
    let using = head.components.first().into_iter().flat_map(|component| suites.specs_using(component, &clues));

    changed.chain(using).collect()
}
