//! From places that the user plans to edit to a change.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::declarations::unit_at;
use super::{Change, ChangedDeclaration, ChangedLibraries, Edit, is_own_go_file};
use crate::model::{Checkout, Profile};
use crate::program::{Symbol, Unit};
use crate::source::RepoPath;

#[derive(Debug, miette::Diagnostic, thiserror::Error)]
pub enum UnknownPlace {
    #[error("{path} has no line {line}")]
    #[diagnostic(help("lines count from 1, in the revision that is read"))]
    Line { path: RepoPath, line: u32 },

    #[error("this revision has no file or folder `{name}` there")]
    #[diagnostic(help("give a path from the root of the checkout, with an optional :LINE"))]
    Path { name: String },
}

impl Change {
    /// `places` are `PATH` or `PATH:LINE`, as typed.
    pub fn planned(checkout: &Checkout, places: &[String]) -> Result<Self, UnknownPlace> {
        let mut change = Self {
            paths: Vec::new(),
            declarations: Vec::new(),
            other_files: Vec::new(),
            unreadable_code: None,
            first_line: None,
            unfollowed_folders: BTreeSet::new(),
            libraries: ChangedLibraries::default(),
            altered_gates: Vec::new(),
            remarked_types: Vec::new(),
            is_planned: true,
            profile: checkout.profile(),
        };

        for place in places {
            let (files, line) = files_at(checkout, place)?;
            files.into_iter().for_each(|path| change.plan(checkout, path, line));
        }

        change.paths.sort();
        change.paths.dedup();
        change.add_embedding_variables(checkout, Edit::Planned);
        change.find_altered_gates(None, checkout);
        change.libraries = ChangedLibraries::find(None, checkout, &change.paths);
        Ok(change)
    }

    fn plan(&mut self, checkout: &Checkout, path: RepoPath, line: Option<u32>) {
        match unit_at(checkout.program, &path).filter(|_| is_own_go_file(&path)) {
            Some(unit) => self.declarations.extend(declarations_on(self.profile, unit, line)),
            None => self.other_files.push((path.clone(), Edit::Planned)),
        }
        self.paths.push(path);
    }
}

/// The files that a typed place names. A path is taken from the root, or else from the folder given to `-C`.
fn files_at(checkout: &Checkout, place: &str) -> Result<(Vec<RepoPath>, Option<u32>), UnknownPlace> {
    let (typed, line) = split_place(place);
    let snapshot = checkout.snapshot();

    let from_root = RepoPath::new(typed.trim_start_matches("./").trim_end_matches('/'));
    // This opens the work tree again, so it waits until the first has failed.
    let from_folder = std::iter::once_with(|| checkout.target.repo_path(&typed)).flatten();
    let Some(entry) = from_root.into_iter().chain(from_folder).find_map(|path| snapshot.entry(&path)) else {
        let name = typed.rsplit('/').find(|name| !name.is_empty()).unwrap_or_default();
        return Err(UnknownPlace::Path { name: name.to_owned() });
    };

    let path = entry.path;
    match line {
        _ if entry.is_folder => Ok((snapshot.files_under(path.as_str()), None)),
        Some(line) if line == 0 || line as usize > snapshot.read(&path).map_or(0, |text| text.lines().count()) => {
            Err(UnknownPlace::Line { path, line })
        }
        _ => Ok((vec![path], line)),
    }
}

/// The path and the line of `PATH[:LINE[:COLUMN]]`. The path may have colons of its own.
fn split_place(place: &str) -> (String, Option<u32>) {
    let mut pieces = place.trim().split(':').collect_vec();
    let last_of_path = pieces.iter().rposition(|piece| piece.bytes().any(|byte| !byte.is_ascii_digit()));
    let numbers = pieces.split_off(last_of_path.map_or(0, |last| last + 1));

    (pieces.join(":").replace('\\', "/"), numbers.first().and_then(|line| line.parse().ok()))
}

/// A field of the API stands for itself, and any other line for the declaration that it is in.
fn declarations_on(profile: &Profile, unit: Unit, line: Option<u32>) -> Vec<ChangedDeclaration> {
    let fields = line.map(|line| ChangedDeclaration::planned_fields(profile, unit, line)).unwrap_or_default();
    if !fields.is_empty() {
        return fields;
    }

    symbols_on(unit, line).into_iter().map(|symbol| ChangedDeclaration::new(profile, symbol, Edit::Planned)).collect()
}

/// A comment belongs to the declaration below it. A line among the imports stands for the whole file.
fn symbols_on(unit: Unit<'_>, line: Option<u32>) -> Vec<Symbol<'_>> {
    let mut outline = unit.file.go.outline().peekable();
    let Some(line) = line.filter(|line| outline.peek().is_some_and(|first| *line + 1 >= first.line)) else {
        return unit.symbols_where(|_| true).collect();
    };
    let Some(part) = outline.find(|part| part.line as usize + part.text.trim_end().lines().count() > line as usize)
    else {
        return Vec::new();
    };

    // A group in brackets has many declarations.
    let declared = unit.symbols_where(|text| std::ptr::eq(text, part.text)).collect_vec();
    let last_start = declared.iter().map(|symbol| symbol.decl.line).filter(|start| *start <= line).max();
    declared.into_iter().filter(|symbol| last_start.is_none_or(|start| symbol.decl.line == start)).collect()
}
