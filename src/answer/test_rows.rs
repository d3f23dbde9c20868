//! The rows and commands of a map that concern tests.

use itertools::Itertools;

use super::map::{MapBuilder, Role};
use super::test_commands::{TestCommands, go_test_packages};
use crate::model::Checkout;
use crate::model::facts::DeclarationId;
use crate::model::process::component::Component;
use crate::model::testing::{Clue, Spec, Suites, tests_beside};
use crate::wording::{count, excerpt, folded_list};

impl MapBuilder {
    /// One row for each file with tests of `declarations`. The first declaration's package comes first.
    pub fn add_unit_tests(&mut self, checkout: &Checkout, declarations: &[DeclarationId], role: Role) {
        let tests = tests_beside(checkout, declarations);

        for file in tests.chunk_by(|a, b| a.test.at.path() == b.test.at.path()) {
            let targets = file.iter().flat_map(|found| &found.targets).map(|target| format!("`{}`", target.name));
            self.cite(
                role,
                file[0].test.at.clone(),
                format!("{} of {}", count(file.len(), "test"), folded_list(targets, 3)),
            );
        }

        let mut added = TestCommands::default();
        added.add_tests(tests.iter().map(|found| &found.test));
        self.commands.extend(added.exact_for_tests());
        self.tests.add_all(&added);

        // Under another role, the tests belong to one stage of a larger map.
        if role == Role::UnitTest {
            self.commands.extend(go_test_packages(tests.iter().map(|found| &found.test.package).dedup()));
            if !self.has(role) {
                self.notes.push("No unit test mentions its code.".to_owned());
            }
        }
    }

    /// One row for each file with specs that use one of `clues`, and for each other file with one of `file_names`.
    pub fn add_specs(&mut self, checkout: &Checkout, component: &Component, clues: &[Clue], file_names: &[String]) {
        let suites = Suites::read(checkout);

        let using = suites.specs_using(component, clues);
        for file in using.chunk_by(|a, b| a.at.path() == b.at.path()) {
            let titles = folded_list(file.iter().map(title), 1);
            let used = folded_list(file.iter().map(|spec| format!("`{}`", spec.uses)), 2);
            self.cite(Role::E2eTest, file[0].at.clone(), format!("{titles}, by {used}"));
        }

        let mut named = suites.specs_in_files_named(component, file_names);
        named.retain(|spec| using.iter().all(|other| other.at.path() != spec.at.path()));
        for spec in named.iter().unique_by(|spec| spec.at.path()) {
            self.cite(Role::E2eTest, spec.at.clone(), format!("{}, by the file's name", title(spec)));
        }

        if !self.has(Role::E2eTest) {
            self.notes.push("No end-to-end spec could be linked to it.".to_owned());
        }

        let mut added = TestCommands::default();
        added.add_specs(using.iter().chain(&named).map(|spec| (spec.at.path(), &spec.focus)));
        self.commands.extend(added.exact_for_specs());
        self.tests.add_all(&added);
    }
}

fn title(spec: &Spec) -> String {
    spec.title.as_deref().map_or("a spec".to_owned(), excerpt)
}
