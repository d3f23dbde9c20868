//! A Go package of cases, as Go runs it and as the machine does. A case is an exported function without parameters
//! that returns a string, an integer or a boolean.

use std::fs;
use std::process::Command;

use bumpalo::Bump;
use itertools::Itertools;
use karmap::internals::{GoFiles, Machine, Program, Shape, Snapshot, Text, Value};
use tempfile::TempDir;

pub struct Cases {
    folder: TempDir,
    names: Vec<String>,
}

/// What the machine says of a value.
#[derive(Debug, PartialEq)]
pub enum Claim {
    /// As Go prints them. Text may have gaps.
    OneOf(Vec<String>),
    Unknown,
}

impl Cases {
    pub fn new<'f>(files: impl IntoIterator<Item = &'f str>, names: Vec<String>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("go.mod"), "module m\n\ngo 1.25\n").unwrap();
        fs::create_dir(folder.path().join("cases")).unwrap();
        for (index, text) in files.into_iter().enumerate() {
            fs::write(folder.path().join(format!("cases/file{index}.go")), text).unwrap();
        }
        Self { folder, names }
    }

    pub fn printed_by_go(&self) -> Vec<String> {
        let prints = self.names.iter().map(|name| format!("fmt.Println(cases.{name}())")).join("\n");
        let main = format!("package main\nimport (\"fmt\"; \"m/cases\")\nfunc main() {{\n{prints}\n}}\n");
        fs::write(self.folder.path().join("main.go"), main).unwrap();

        let mut go = Command::new("go");
        go.args(["run", "."]).current_dir(&self.folder).env("GOTOOLCHAIN", "local").env("CGO_ENABLED", "0");
        let output = go.output().expect("Go is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let printed = String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect_vec();
        assert_eq!(printed.len(), self.names.len());
        printed
    }

    pub fn claims(&self) -> Vec<Claim> {
        let snapshot = Snapshot::open(self.folder.path(), None, |_| true, &Default::default()).unwrap();
        let files = GoFiles::default();
        let program = Program::new(&snapshot, &files);
        let claims = self.names.iter().map(|name| claim(&program, name)).collect();
        assert_eq!(program.syntax_errors(), []);
        claims
    }
}

fn claim(program: &Program, name: &str) -> Claim {
    let arena = Bump::new();
    let mut machine = Machine::new(program, &arena);
    machine.is_wiring = true;
    let case = program.package("cases").find("", name).unwrap();
    let function = machine.value_of(case);

    let Some(result) = machine.invoke(case.site(), function, &[]) else { return Claim::OneOf(Vec::new()) };
    let result_type = function.function().unwrap().result_types().next().unwrap();
    let zeros = [("string", ""), ("bool", "false"), ("int", "0")];
    let (_, zero) = zeros.into_iter().find(|(name, _)| machine.names.is_predeclared(result_type, name)).unwrap();
    let all: Option<Vec<_>> = result.alternatives(&arena).map(|one| printed(one, zero)).collect();
    all.map_or(Claim::Unknown, |all| Claim::OneOf(all.into_iter().unique().collect()))
}

fn printed(value: Value, zero: &str) -> Option<String> {
    Some(match value.shape {
        _ if !value.is_certain => return None,
        Shape::Zero => zero.to_owned(),
        Shape::Str(text) => text.text.to_owned(),
        Shape::Int(number) => number.to_string(),
        Shape::Bool(value) => value.to_string(),
        _ => return None,
    })
}

impl Claim {
    pub fn is_exactly(&self, printed: &str) -> bool {
        matches!(self, Self::OneOf(all) if all == &[printed])
    }

    pub fn allows(&self, printed: &str) -> bool {
        let Self::OneOf(all) = self else { return true };
        all.iter().any(|text| fits(text, printed))
    }
}

/// Whether `printed` is `text` with its gaps filled.
fn fits(text: &str, printed: &str) -> bool {
    let Some((start, rest)) = text.split_once(Text::GAP) else { return text == printed };
    let (middle, end) = rest.rsplit_once(Text::GAP).unwrap_or(("", rest));
    let inside = printed.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    inside
        .and_then(|inside| middle.split(Text::GAP).try_fold(inside, |left, part| Some(left.split_once(part)?.1)))
        .is_some()
}
