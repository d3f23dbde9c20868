//! The layers that `docs/architecture.md` describes, held against the source.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use walkdir::WalkDir;

/// Each may use only those before it. The last two may not use each other either.
const LAYERS: [&str; 16] = [
    "wording", "cache", "source", "golang", "program", "manifest", "supplied", "model", "karmada", "change", "rules",
    "answer", "render", "question", "mcp", "cli",
];

/// From here on, code reads facts, and never Go or the interpreter.
const FIRST_READER_OF_FACTS: &str = "rules";

struct SourceFile {
    /// From `src/`.
    path: String,
    /// Without comments and unit tests.
    code: String,
}

impl SourceFile {
    fn layer(&self) -> &str {
        self.path.split(['/', '.']).next().unwrap()
    }

    fn type_names(&self) -> impl Iterator<Item = &str> {
        self.code.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| {
            let mut words = line.split(' ').skip_while(|word| word.starts_with("pub"));
            let (keyword, name) = words.next_tuple()?;
            matches!(keyword, "struct" | "enum" | "trait" | "type").then(|| first_identifier(name))
        })
    }

    fn used_layers(&self) -> impl Iterator<Item = &str> {
        let paths = self.code.split("crate::").skip(1);
        paths.map(first_identifier).unique()
    }
}

fn first_identifier(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric()).next().unwrap()
}

fn source_files() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = WalkDir::new(&root).min_depth(1).into_iter().map(|entry| entry.unwrap().into_path());

    let mut files = Vec::new();
    for file in paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
        let path = file.strip_prefix(&root).unwrap().iter().map(|name| name.to_str().unwrap()).join("/");
        let text = fs::read_to_string(&file).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        files.push(SourceFile { path, code: lines.filter(|line| !line.trim_start().starts_with("//")).join("\n") });
    }

    files.retain(|file| !matches!(file.layer(), "lib" | "main"));
    assert!(files.len() > 100);
    files
}

fn rank(layer: &str) -> usize {
    LAYERS.iter().position(|known| *known == layer).unwrap_or_else(|| panic!("`{layer}` is no layer"))
}

fn assert_none(faults: impl Iterator<Item = String>) {
    let faults = faults.collect_vec();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_layer_uses_only_those_before_it() {
    let mut faults = Vec::new();
    for file in source_files() {
        let is_forbidden = |used: &&str| rank(used) > rank(file.layer()) || (file.layer(), *used) == ("cli", "mcp");
        faults.extend(file.used_layers().filter(is_forbidden).map(|used| format!("{} uses {used}", file.path)));

        // `super` must not be a way round.
        let climb = "super::".repeat(file.path.trim_end_matches("/mod.rs").split('/').count());
        faults.extend(file.code.contains(&climb).then(|| format!("{} leaves its layer by {climb}", file.path)));
    }
    assert_none(faults.into_iter());
}

#[test]
fn rules_and_answers_read_only_facts() {
    const OF_THE_INTERPRETER: [&str; 10] = [
        "crate::golang",
        "crate::program",
        ".program",
        ".machine",
        "controller::run",
        "::startup",
        "command::Command",
        "{Command",
        "with_commands",
        "try_command",
    ];

    let mut faults = Vec::new();
    for file in source_files().iter().filter(|file| rank(file.layer()) >= rank(FIRST_READER_OF_FACTS)) {
        let mentions = |name: &&str| {
            let mut endings = file.code.split(name).skip(1);
            endings.any(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        let used = OF_THE_INTERPRETER.into_iter().filter(mentions);
        faults.extend(used.map(|name| format!("{} has {name}", file.path)));
    }
    assert_none(faults.into_iter());
}

#[test]
fn a_module_with_a_folder_is_its_mod_rs() {
    let files = source_files();
    let has_folder = |file: &&SourceFile| {
        let folder = file.path.replace(".rs", "/");
        files.iter().any(|other| other.path.starts_with(&folder))
    };
    assert_none(files.iter().filter(has_folder).map(|file| file.path.clone()));
}

#[test]
fn a_type_name_has_one_meaning() {
    let files = source_files();
    let outside_tests = files.iter().filter(|file| !file.path.contains("tests"));
    let declared = outside_tests.flat_map(|file| file.type_names().map(|name| (name, file.path.as_str())));

    let doubled = declared.into_group_map().into_iter().filter(|(_, paths)| paths.len() > 1);
    assert_none(doubled.map(|(name, paths)| format!("{name} is declared in {}", paths.join(" and "))));
}
