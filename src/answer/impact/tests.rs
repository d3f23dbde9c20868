//! The tests to run for a change, narrowest first.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::change::{Change, How};
use super::reach::{Link, Targets};
use crate::answer::test_rows::{ginkgo_commands, go_test};
use crate::model::Checkout;
use crate::model::testing::e2e::{self, Clue, Suites};
use crate::model::testing::ginkgo::Focus;
use crate::model::testing::mention_graph::MentionGraph;
use crate::program::{Package, Program, Resolver};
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

#[derive(Serialize, JsonSchema)]
pub struct Test {
    pub package: String,
    pub name: String,
    pub at: Citation,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Spec {
    pub at: Citation,
    pub title: Option<String>,
    #[serde(skip)]
    focus: Focus,
}

impl Spec {
    pub fn of(spec: &e2e::Spec) -> Self {
        Self { at: spec.site.cite(), title: spec.title.map(str::to_owned), focus: spec.focus.clone() }
    }
}

/// The packages whose tests may reach the change, and a graph that has those tests.
pub fn candidates<'a>(program: &'a Program<'a>, change: &Change) -> (BTreeSet<String>, MentionGraph<'a>) {
    let packages = importing(program, &change.folders());
    let is_changed = |folder: &str| change.paths.iter().any(|path| path.folder() == folder);
    let has_tests = |folder: &str| (packages.contains(folder) || is_changed(folder)) && !folder.starts_with("test/");
    let graph = MentionGraph::of(program, has_tests);
    (packages, graph)
}

/// The packages that import one of `folders` at any depth, or whose tests do. An empty folder stands for any.
fn importing(program: &Program, folders: &BTreeSet<String>) -> BTreeSet<String> {
    let packages = program.own_packages();
    let imports: Vec<_> = packages.par_iter().map(|package| package.imported_folders(program)).collect();
    let mut found = folders.clone();
    loop {
        let imports_one = |(package, imports): &(&&Package, &&[String])| {
            !found.contains(&package.folder)
                && (found.contains("") || imports.iter().any(|folder| found.contains(folder)))
        };
        let further =
            packages.iter().zip(&imports).filter(imports_one).map(|(package, _)| package.folder.clone()).collect_vec();
        if further.is_empty() {
            break;
        }
        found.extend(further);
    }
    let by_tests = |package: &&Package| {
        found.contains(&package.folder)
            || package
                .test_units(program)
                .flat_map(|unit| unit.file.go.imports())
                .any(|import| found.contains(&*program.folder_of(&import.path)))
    };
    packages
        .into_par_iter()
        .filter(|package| package.has_tests(program) && !folders.is_empty())
        .filter(by_tests)
        .map(|package| package.folder.clone())
        .collect()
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
        let (all, reaching) = graph.tests_reaching(&functions);
        let is_changed = |folder: &str| change.paths.iter().any(|path| path.folder() == folder);
        let chosen = reaching.iter().flat_map(|tests| tests.ones()).unique().map(|index| &all[index]);
        let tests = chosen.map(|test| Test {
            package: test.site.folder().to_owned(),
            name: test.name.to_owned(),
            at: test.site.cite(),
        });
        let is_untested = |subject| {
            functions.iter().position(|function| function == subject).is_some_and(|index| reaching[index].is_clear())
        };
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
    let (names, suites) = (Resolver::new(checkout.program), Suites::read(checkout.profile(), checkout.program));
    let present = change.declarations.iter().filter(|found| found.how != How::Removed);
    let (in_suites, others): (Vec<_>, Vec<_>) =
        present.partition(|found| found.subject.name == "_" && found.at.path().is_under("test"));
    let named = others.into_iter().filter(|found| {
        found.subject.receiver.is_empty() && !found.at.path().name().ends_with("_test.go")
            || found.at.path().is_under("test")
    });
    let clues = named.filter_map(|found| found.subject.find(&names)).map(Clue::Symbol).collect_vec();
    let using =
        checkout.components.first().map(|component| suites.specs_using(&names, component, &clues)).unwrap_or_default();
    let changed = in_suites.into_iter().filter_map(|found| e2e::Spec::declared_by(&names, found.symbol(&names)?));
    changed.chain(using).map(|spec| Spec::of(&spec)).collect()
}
