//! The rows and commands of a map that concern tests.

use itertools::Itertools;

use super::map::{MapBuilder, Role};
use crate::model::Checkout;
use crate::model::facts::DeclarationId;
use crate::model::process::component::Component;
use crate::model::testing::{Clue, Focus, Spec, Suites, tests_beside};
use crate::source::RepoPath;
use crate::wording::{count, excerpt, shell_line, some_of};

/// A command that runs these tests of a package.
pub fn go_test(folder: &str, names: &[&str]) -> String {
    let (package, pattern) = (format!("./{folder}"), format!("^({})$", names.join("|")));
    shell_line(["go", "test", &package, "-run", &pattern])
}

/// A command that runs all the tests of these packages, if there are any.
pub fn go_test_packages<'f>(folders: impl IntoIterator<Item = &'f String>) -> Option<String> {
    let packages = folders.into_iter().map(|folder| format!("./{folder}")).collect_vec();
    (!packages.is_empty()).then(|| shell_line(["go", "test"].into_iter().chain(packages.iter().map(String::as_str))))
}

/// One command for each suite, which runs the specs of these blocks, each given with its file.
pub fn ginkgo_commands<'s>(blocks: impl IntoIterator<Item = (&'s RepoPath, &'s Focus)>) -> Vec<String> {
    let blocks = blocks.into_iter().sorted_by_key(|(path, focus)| (path.folder(), *path, *focus)).dedup().collect_vec();
    blocks.chunk_by(|(a, _), (b, _)| a.folder() == b.folder()).map(suite_command).collect()
}

fn suite_command(blocks: &[(&RepoPath, &Focus)]) -> String {
    let has = |wanted: Focus| blocks.iter().any(|(_, focus)| **focus == wanted);
    let files = blocks.chunk_by(|(a, _), (b, _)| a == b);

    // Ginkgo matches a pattern anywhere in a spec's absolute path.
    let filters = if has(Focus::Suite) {
        Vec::new()
    } else if has(Focus::FileInFirstVersion) {
        let pattern = files.map(|file| format!("/{}", file[0].0.name())).join("|");
        vec!["--regexScansFilePath".to_owned(), format!("--focus={pattern}")]
    } else {
        files.map(|file| format!("--focus-file=/{}:{}", file[0].0.name(), line_ranges(file))).collect()
    };
    shell_line(["ginkgo".to_owned()].into_iter().chain(filters).chain([format!("./{}", blocks[0].0.folder())]))
}

/// `blocks` are sorted. Ranges that overlap are joined.
fn line_ranges(blocks: &[(&RepoPath, &Focus)]) -> String {
    let ranges = blocks.iter().filter_map(|(_, focus)| match focus {
        Focus::Lines { start, end } => Some((*start, *end)),
        _ => None,
    });
    let joined = ranges.coalesce(|a, b| if b.0 <= a.1 { Ok((a.0, a.1.max(b.1))) } else { Err((a, b)) });
    joined.map(|(start, end)| format!("{start}-{end}")).join(",")
}

impl MapBuilder {
    /// One row for each file with tests of `declarations`. The first declaration's package comes first.
    pub fn add_unit_tests(&mut self, checkout: &Checkout, declarations: &[DeclarationId], role: Role) {
        let tests = tests_beside(checkout, declarations);

        for file in tests.chunk_by(|a, b| a.test.at.path() == b.test.at.path()) {
            let targets = file.iter().flat_map(|found| &found.targets).map(|target| format!("`{}`", target.name));
            self.cite(
                role,
                file[0].test.at.clone(),
                format!("{} of {}", count(file.len(), "test"), some_of(targets, 3)),
            );
        }

        let packages = tests.chunk_by(|a, b| a.test.package == b.test.package);
        for package in packages.clone() {
            let names = package.iter().map(|found| found.test.name.as_str()).collect_vec();
            self.commands.push(go_test(&package[0].test.package, &names));
        }

        // Under another role, the tests belong to one stage of a larger map.
        if role == Role::UnitTest {
            self.commands.extend(go_test_packages(packages.map(|package| &package[0].test.package)));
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
            let others = if file.len() > 1 { format!(" and {} more", file.len() - 1) } else { String::new() };
            let used = some_of(file.iter().map(|spec| format!("`{}`", spec.uses)), 2);
            self.cite(Role::E2eTest, file[0].at.clone(), format!("{}{others}, by {used}", title(&file[0])));
        }

        let mut named = suites.specs_in_files_named(component, file_names);
        named.retain(|spec| using.iter().all(|other| other.at.path() != spec.at.path()));
        for spec in named.iter().unique_by(|spec| spec.at.path()) {
            self.cite(Role::E2eTest, spec.at.clone(), format!("{}, by the file's name", title(spec)));
        }

        if !self.has(Role::E2eTest) {
            self.notes.push("No end-to-end spec could be linked to it.".to_owned());
        }
        self.commands.extend(ginkgo_commands(using.iter().chain(&named).map(|spec| (spec.at.path(), &spec.focus))));
    }
}

fn title(spec: &Spec) -> String {
    spec.title.as_deref().map_or("a spec".to_owned(), excerpt)
}
