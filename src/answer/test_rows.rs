//! The rows and commands of a map that concern tests.

use itertools::Itertools;

use super::map::{Role, Rows};
use crate::model::testing::e2e::Spec;
use crate::model::testing::ginkgo::Focus;
use crate::model::testing::unit_test::tests_mentioning;
use crate::program::{Program, Resolver, Subject, Symbol};
use crate::source::RepoPath;
use crate::wording::{count, excerpt, shell_line, some_of};

/// A command that runs these tests of a package.
pub fn go_test(folder: &str, names: &[&str]) -> String {
    let (package, pattern) = (format!("./{folder}"), format!("^({})$", names.join("|")));
    shell_line(["go", "test", &package, "-run", &pattern])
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

impl Rows {
    pub fn add_unit_tests_of<'s>(&mut self, program: &'s Program, subjects: impl Iterator<Item = &'s Subject>) {
        let names = Resolver::new(program);
        self.add_unit_tests(
            &names,
            &subjects.unique().filter_map(|subject| subject.find(&names)).collect_vec(),
            Role::UnitTest,
        );
    }

    /// One row for each file with tests of `subjects`. The first subject's package comes first.
    pub fn add_unit_tests<'a>(&mut self, names: &Resolver<'a>, subjects: &[Symbol<'a>], role: Role) {
        let mut whole_packages = Vec::new();
        for package in subjects.iter().map(|subject| subject.unit.package).unique_by(|package| &package.folder) {
            let tests = tests_mentioning(names, package, subjects);
            for file in tests.chunk_by(|a, b| std::ptr::eq(a.function.unit.file, b.function.unit.file)) {
                let used =
                    some_of(file.iter().flat_map(|test| &test.uses).map(|symbol| format!("`{}`", symbol.name())), 3);
                self.add(role, file[0].function.site(), format!("{} of {used}", count(file.len(), "test")));
            }
            if !tests.is_empty() {
                self.commands
                    .push(go_test(&package.folder, &tests.iter().map(|test| test.function.name()).collect_vec()));
                whole_packages.push(format!("./{}", package.folder));
            }
        }
        if role == Role::UnitTest && !self.has(role) {
            self.notes.push("No unit test mentions its code.".to_owned());
        }
        if role == Role::UnitTest && !whole_packages.is_empty() {
            self.commands.push(shell_line(["go", "test"].into_iter().chain(whole_packages.iter().map(String::as_str))));
        }
    }

    /// One row for each file of `using`, and for each other file that is `named` after the subject.
    pub fn add_specs(&mut self, using: &[Spec], named: &[Spec]) {
        let title = |spec: &Spec| spec.title.map_or("a spec".to_owned(), excerpt);
        for file in using.chunk_by(|a, b| std::ptr::eq(a.site.file, b.site.file)) {
            let others = if file.len() > 1 { format!(" and {} more", file.len() - 1) } else { String::new() };
            let used = some_of(file.iter().map(|spec| format!("`{}`", spec.uses)), 2);
            self.add(Role::E2eTest, file[0].site, format!("{}{others}, by {used}", title(&file[0])));
        }
        let named = named
            .iter()
            .filter(|spec| using.iter().all(|other| other.site.file.path != spec.site.file.path))
            .collect_vec();
        for spec in named.iter().unique_by(|spec| &spec.site.file.path) {
            self.add(Role::E2eTest, spec.site, format!("{}, by the file's name", title(spec)));
        }
        if !self.has(Role::E2eTest) {
            self.notes.push("No end-to-end spec could be linked to it.".to_owned());
        }
        self.commands
            .extend(ginkgo_commands(using.iter().chain(named).map(|spec| (&spec.site.file.path, &spec.focus))));
    }
}
