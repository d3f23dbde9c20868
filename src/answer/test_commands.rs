//! The commands that run some tests: exact ones for a shell, and short ones for people to paste.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::model::testing::{Focus, UnitTest};
use crate::source::RepoPath;
use crate::wording::shell_line;

/// A longer command would not fit one row of a terminal.
const LONGEST: usize = 116;

#[derive(Default)]
pub struct TestCommands {
    /// The tests of each package, narrowest package first.
    packages: IndexMap<String, IndexSet<String>>,
    /// Ginkgo's blocks, each with its file.
    blocks: BTreeSet<(RepoPath, Focus)>,
}

impl TestCommands {
    pub fn add_tests<'t>(&mut self, tests: impl IntoIterator<Item = &'t UnitTest>) {
        for test in tests {
            self.packages.entry(test.package.clone()).or_default().insert(test.name.clone());
        }
    }

    pub fn add_specs<'s>(&mut self, blocks: impl IntoIterator<Item = (&'s RepoPath, &'s Focus)>) {
        self.blocks.extend(blocks.into_iter().map(|(path, focus)| (path.clone(), focus.clone())));
    }

    pub fn add_all(&mut self, other: &Self) {
        for (package, names) in &other.packages {
            self.packages.entry(package.clone()).or_default().extend(names.iter().cloned());
        }
        self.blocks.extend(other.blocks.iter().cloned());
    }

    pub fn package_count(&self) -> usize {
        self.packages.len()
    }

    /// One for each package.
    pub fn exact_for_tests(&self) -> Vec<String> {
        self.packages.iter().map(|(folder, names)| go_test(folder, names)).collect()
    }

    /// One for each suite.
    pub fn exact_for_specs(&self) -> Vec<String> {
        self.suites().iter().map(|blocks| suite_command(blocks)).collect()
    }

    /// A package is run whole where the names of its tests would be too long.
    pub fn short_for_tests(&self) -> Vec<String> {
        let mut commands = Vec::new();
        let mut whole_at = None;
        let mut whole = Vec::new();
        for (folder, names) in &self.packages {
            match go_test(folder, names) {
                exact if exact.len() <= LONGEST => commands.push(exact),
                _ => {
                    whole_at.get_or_insert(commands.len());
                    whole.push(folder);
                }
            }
        }

        let position = whole_at.unwrap_or(0);
        commands.splice(position..position, short_for_packages(whole));
        commands
    }

    pub fn short_for_specs(&self) -> Vec<String> {
        self.suites().iter().map(|blocks| short_suite_command(blocks)).collect()
    }

    /// For a shell. The end-to-end specs need a cluster, and are left for the user to start.
    pub fn script(&self) -> Vec<String> {
        let specs = self.exact_for_specs().into_iter().map(|command| format!("# {command}"));
        self.exact_for_tests().into_iter().chain(specs).collect()
    }

    fn suites(&self) -> Vec<Vec<(&RepoPath, &Focus)>> {
        let blocks = self.blocks.iter().map(|(path, focus)| (path, focus)).sorted_by_key(|(path, _)| path.folder());
        blocks.collect_vec().chunk_by(|(a, _), (b, _)| a.folder() == b.folder()).map(<[_]>::to_vec).collect()
    }
}

fn go_test(folder: &str, names: &IndexSet<String>) -> String {
    shell_line(["go", "test", &format!("./{folder}"), "-run", &format!("^({})$", names.iter().join("|"))])
}

/// A command that runs all the tests of these packages, if there are any.
pub fn go_test_packages<'f>(folders: impl IntoIterator<Item = &'f String>) -> Option<String> {
    let packages = folders.into_iter().map(|folder| format!("./{folder}")).collect_vec();
    (!packages.is_empty()).then(|| format!("go test {}", shell_line(packages)))
}

/// The same in as many short commands as it takes.
pub fn short_for_packages<'f>(folders: impl IntoIterator<Item = &'f String>) -> Vec<String> {
    let mut commands: Vec<String> = Vec::new();
    for package in folders.into_iter().map(|folder| shell_line([format!("./{folder}")])) {
        match commands.last_mut().filter(|last| last.len() + package.len() < LONGEST) {
            Some(last) => *last += &format!(" {package}"),
            None => commands.push(format!("go test {package}")),
        }
    }
    commands
}

/// Whole files where their lines would be too long, and the whole suite where even their names would be.
fn short_suite_command(blocks: &[(&RepoPath, &Focus)]) -> String {
    let (exact, suite) = (suite_command(blocks), format!("./{}", blocks[0].0.folder()));
    if exact.len() <= LONGEST || blocks.iter().any(|(_, focus)| **focus == Focus::Suite) {
        return exact;
    }

    let has_lines = blocks.iter().all(|(_, focus)| matches!(focus, Focus::Lines { .. }));
    let stems: Option<Vec<_>> = blocks.iter().map(|(path, _)| path.name().strip_suffix("_test.go")).dedup().collect();
    let by_file = stems.filter(|_| has_lines).map(|stems| format!("--focus-file=/({})_test.go", stems.join("|")));

    // A whole suite takes long, so a second row is worth it.
    let narrower = by_file.map(|filter| shell_line(["ginkgo", &filter, &suite])).into_iter().chain([exact]);
    narrower.into_iter().find(|command| command.len() <= 2 * LONGEST).unwrap_or_else(|| shell_line(["ginkgo", &suite]))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_commands_are_short_and_run_every_test() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut commands = TestCommands::default();
            for number in 0..random.usize(..60) {
                let (package, at) = (format!("pkg/p{}", random.usize(..12)), RepoPath::new("a.go").unwrap().at(1));
                commands.add_tests([&UnitTest { package, name: format!("Test{}{number}x", "y".repeat(number)), at }]);
            }

            let short = commands.short_for_tests();
            assert!(short.iter().all(|command| command.len() <= LONGEST), "{short:?}");
            for (package, names) in &commands.packages {
                let running = short.iter().filter(|command| command.split(' ').contains(&&*format!("./{package}")));
                let command = running.exactly_one().ok().unwrap();
                assert!(!command.contains("-run") || names.iter().all(|name| command.contains(name)));
            }
        }
    }

    #[test]
    fn many_specs_go_by_their_files() {
        let files = ["e2e/a_test.go", "e2e/b_test.go"].map(|path| RepoPath::new(path).unwrap());
        let blocks = (1..20).map(|block| Focus::Lines { start: block * 100, end: block * 100 + 9 }).collect_vec();

        let mut commands = TestCommands::default();
        commands.add_specs(files.iter().cartesian_product(&blocks));
        assert_eq!(commands.short_for_specs(), ["ginkgo '--focus-file=/(a|b)_test.go' ./e2e"]);
        assert!(commands.script()[0].starts_with("# ginkgo --focus-file=/a_test.go:100-109,200-209"));
    }
}
