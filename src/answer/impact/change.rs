//! From changed files and planned places to declarations.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::comparison::{self, unit_at};
use crate::answer::Error;
use crate::golang::{DeclKind, tokens};
use crate::model::Checkout;
use crate::program::{Program, Resolver, Subject, Symbol, Unit};
use crate::rules::Finding;
use crate::source::{Citation, RepoPath};
use crate::wording::count;

pub struct Change {
    pub compared: String,
    pub paths: Vec<RepoPath>,
    pub declarations: Vec<Declaration>,
    /// The files that are not the module's Go code, or that its declarations do not account for.
    pub others: Vec<(RepoPath, How)>,
    /// The packages that differ in more than their declarations show.
    pub unfollowed_folders: BTreeSet<String>,
    /// A Go file that a side cannot read. What it declares would seem to be added or removed.
    pub unreadable_code: Option<RepoPath>,
    pub is_planned: bool,
    /// The first changed line that can alter behaviour.
    first_line: Option<Citation>,
}

#[derive(Clone)]
pub struct Declaration {
    pub subject: Subject,
    pub how: How,
    /// On the old side for one that was removed.
    pub at: Citation,
    pub is_function: bool,
    pub is_type: bool,
    pub is_generated: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Added,
    Modified,
    Removed,
    Planned,
}

#[derive(Serialize, JsonSchema)]
pub struct Changed {
    pub path: String,
    /// Null for a file that is not the module's Go code, which has no place either.
    pub name: Option<String>,
    pub change: How,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Citation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_at: Option<Citation>,
    /// False for what is generated or a test.
    #[serde(skip)]
    pub is_written_code: bool,
}

impl Declaration {
    pub(super) fn of(symbol: Symbol, how: How) -> Self {
        Self {
            subject: Subject::of(symbol),
            how,
            at: symbol.site().cite(),
            is_function: symbol.decl.func().is_some(),
            is_type: matches!(symbol.decl.kind, DeclKind::Type { .. }),
            is_generated: symbol.unit.file.is_generated,
        }
    }

    /// `None` for one that was removed. Unlike its subject, this tells each `_` and `init` apart.
    pub fn symbol<'a>(&self, names: &Resolver<'a>) -> Option<Symbol<'a>> {
        let unit = unit_at(names.program, self.at.path()).filter(|_| self.how != How::Removed)?;
        unit.find(&self.subject.receiver, &self.subject.name).find(|symbol| symbol.site().cite() == self.at)
    }

    pub fn is_in_test(&self) -> bool {
        self.at.path().name().ends_with("_test.go") || self.at.path().is_under("test")
    }
}

fn is_own_go(path: &RepoPath) -> bool {
    path.name().ends_with(".go") && !path.is_under("vendor") && !path.as_str().contains("/testdata/")
}

/// Prose, pictures, tests and the project's housekeeping.
pub fn is_inert(path: &RepoPath) -> bool {
    path.is_under("docs") && !path.is_under("docs/command-line-flags")
        || path.is_under(".github")
        || path.is_under("test")
        || matches!(path.name(), "OWNERS" | "README.md")
}

impl Change {
    /// Declarations are compared within their package, so one that only moved to another file has not changed.
    pub fn between(base: &Checkout, head: &Checkout, paths: Vec<RepoPath>, compared: String) -> Self {
        let (go_files, others): (Vec<_>, Vec<_>) = paths.iter().partition(|path| is_own_go(path));
        let by_state: Vec<_> = go_files.into_par_iter().map(|path| (GoState::of(base, head, path), path)).collect();
        let mut by_state = by_state.into_iter().into_group_map();
        let [built, not_built, unreadable] = [GoState::Built, GoState::NotBuilt, GoState::Unreadable]
            .map(|state| by_state.remove(&state).unwrap_or_default());

        let packages = built.into_iter().into_group_map_by(|path| path.folder()).into_values().sorted().collect_vec();
        let declarations = packages
            .par_iter()
            .flat_map_iter(|files| comparison::declarations(base.program, head.program, files))
            .collect();
        let beyond =
            packages.iter().flat_map(|files| comparison::beyond_declarations(base.program, head.program, files));
        let unfollowed = beyond.chain(unreadable.iter().copied()).collect_vec();
        let in_product = unfollowed.iter().filter(|path| !path.name().ends_with("_test.go"));
        let unfollowed_folders = in_product.map(|path| path.folder().to_owned()).collect();
        let unreadable_code = unreadable.first().copied().cloned();

        let first_line = |path: &RepoPath| {
            let (old, new) = (base.snapshot().read(path).unwrap_or_default(), head.snapshot().read(path)?);
            let same = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
            let written = new.lines().zip(1..).skip(same).find(|(line, _)| !line.trim().is_empty());
            Some(path.at(written.map_or(0, |(_, number)| number)))
        };
        let is_product = |path: &&RepoPath| {
            !is_inert(path)
                && !path.is_under("vendor")
                && !path.name().ends_with("_test.go")
                && !path.name().ends_with(".md")
        };
        let first_line = paths.iter().filter(is_product).find_map(first_line);
        let how = |path: &RepoPath| match [base, head].map(|side| side.snapshot().entry(path).is_some()) {
            [false, _] => How::Added,
            [_, false] => How::Removed,
            _ => How::Modified,
        };
        let others = others.into_iter().chain(not_built);
        let others = others.filter(|path| path.is_under("vendor") || !has_only_new_comments(base, head, path));
        // A library counts by the package.
        let others = others
            .chain(unfollowed)
            .sorted()
            .dedup_by(|a, b| a.is_under("vendor") && a.folder() == b.folder())
            .map(|path| (path.clone(), how(path)))
            .collect();
        let mut change = Self {
            compared,
            paths,
            declarations,
            others,
            unfollowed_folders,
            unreadable_code,
            is_planned: false,
            first_line,
        };
        change.add_embedding(head.program, How::Modified);
        change
    }

    pub fn planned(checkout: &Checkout, places: &[String]) -> Result<Self, Error> {
        let mut change = Self {
            compared: String::new(),
            paths: Vec::new(),
            declarations: Vec::new(),
            others: Vec::new(),
            unfollowed_folders: BTreeSet::new(),
            unreadable_code: None,
            is_planned: true,
            first_line: None,
        };
        for place in places {
            let (files, line) = files_at(checkout, place)?;
            for path in files {
                match unit_at(checkout.program, &path).filter(|_| is_own_go(&path)) {
                    Some(unit) => change
                        .declarations
                        .extend(symbols_on(unit, line).into_iter().map(|symbol| Declaration::of(symbol, How::Planned))),
                    None => change.others.push((path.clone(), How::Planned)),
                }
                change.paths.push(path);
            }
        }
        change.paths = change.paths.into_iter().sorted().dedup().collect();
        change.compared = format!("a planned change to {}", count(change.paths.len(), "file"));
        change.add_embedding(checkout.program, How::Planned);
        Ok(change)
    }

    /// A file that `//go:embed` takes in changes the variable below that line.
    fn add_embedding(&mut self, program: &Program, how: How) {
        let files = self.others.iter().map(|(path, _)| path).filter(|path| !path.is_under("vendor"));
        let folders = files.flat_map(|path| {
            path.as_str()
                .match_indices('/')
                .map(move |(slash, _)| (&path.as_str()[..slash], &path.as_str()[slash + 1..]))
        });
        let mut variables = Vec::new();
        for (unit, inner) in
            folders.flat_map(|(folder, inner)| program.package(folder).units().map(move |unit| (unit, inner)))
        {
            let directives = unit
                .file
                .go
                .text()
                .lines()
                .zip(1..)
                .filter_map(|(line, number)| Some((line.trim().strip_prefix("//go:embed ")?, number)));
            let takes = |pattern: &str| {
                glob::Pattern::new(pattern).is_ok_and(|glob| glob.matches(inner))
                    || inner.starts_with(&format!("{pattern}/"))
            };
            for (_, line) in directives.filter(|(patterns, _)| patterns.split_whitespace().any(takes)) {
                variables.extend(unit.symbols_where(|_| true).find(|symbol| symbol.decl.line > line));
            }
        }
        self.declarations.extend(variables.into_iter().unique().map(|symbol| Declaration::of(symbol, how)));
    }

    /// The packages whose code changed. A change to `go.mod` stands for any library.
    pub fn folders(&self) -> BTreeSet<String> {
        let libraries = self
            .others
            .iter()
            .filter(|(path, _)| path.is_under("vendor") && path.name().ends_with(".go") || path.as_str() == "go.mod");
        let in_code = self.declarations.iter().filter(|found| !found.at.path().name().ends_with("_test.go"));
        in_code
            .map(|found| found.subject.folder.clone())
            .chain(self.unfollowed_folders.iter().cloned())
            .chain(libraries.map(|(path, _)| path.folder().to_owned()))
            .collect()
    }

    /// False for a change to tests and prose alone.
    pub fn can_alter_behaviour(&self) -> bool {
        self.declarations.iter().any(|found| !found.is_in_test()) || self.others.iter().any(|(path, _)| !is_inert(path))
    }

    pub fn touches(&self, path: &RepoPath) -> bool {
        self.paths.binary_search(path).is_ok()
    }

    /// A review shows only what is on a changed line, so a finding is put there, with its own place as a related one.
    pub fn anchor(&self, finding: &mut Finding) {
        if self.touches(finding.at.path()) {
            return;
        }
        let related = finding
            .related
            .iter()
            .position(|related| self.touches(related.at.path()))
            .map(|index| finding.related.remove(index).at);
        if let Some(changed) = related.or_else(|| self.first_line.clone()) {
            let own = std::mem::replace(&mut finding.at, changed);
            *finding = finding.clone().related("not touched by this change", own);
        }
    }

    pub fn listed(&self) -> Vec<Changed> {
        let declaration = |found: &Declaration| {
            let at_if = |is_on_side: bool| is_on_side.then(|| found.at.clone());
            let (at, base_at) = (at_if(found.how != How::Removed), at_if(found.how == How::Removed));
            Changed {
                path: found.at.path().to_string(),
                name: Some(found.subject.to_string()),
                change: found.how,
                at,
                base_at,
                is_written_code: !found.is_generated && !found.at.path().name().ends_with("_test.go"),
            }
        };
        let file = |(path, change): &(RepoPath, How)| Changed {
            path: path.to_string(),
            name: None,
            change: *change,
            at: None,
            base_at: None,
            is_written_code: false,
        };
        self.declarations.iter().map(declaration).chain(self.others.iter().map(file)).collect()
    }
}

/// How far the two sides of a Go file can be compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum GoState {
    /// On at least one side.
    Built,
    NotBuilt,
    /// On at least one side.
    Unreadable,
}

impl GoState {
    fn of(base: &Checkout, head: &Checkout, path: &RepoPath) -> Self {
        let without_unit = [base, head].into_iter().filter(|side| unit_at(side.program, path).is_none()).collect_vec();
        let is_unreadable =
            |side: &&Checkout| side.snapshot().entry(path).is_some() && side.snapshot().read(path).is_none();

        match without_unit.len() {
            _ if without_unit.iter().any(is_unreadable) => Self::Unreadable,
            2 => Self::NotBuilt,
            _ => Self::Built,
        }
    }
}

fn has_only_new_comments(base: &Checkout, head: &Checkout, path: &RepoPath) -> bool {
    let Some((_, extension @ ("go" | "yaml" | "yml" | "sh" | "tpl"))) = path.name().rsplit_once('.') else {
        return false;
    };
    let (Some(old), Some(new)) = (base.snapshot().read(path), head.snapshot().read(path)) else { return false };

    match extension {
        "go" => tokens(&old).map(|(_, token)| token).eq(tokens(&new).map(|(_, token)| token)),
        _ => lines_of_code(&old).eq(lines_of_code(&new)),
    }
}

/// A script's `#!` line is no comment, and a template's action runs even in one.
fn lines_of_code(text: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| line.trim_start().starts_with('#') && !line.starts_with("#!") && !line.contains("{{");
    text.lines().filter(move |line| !line.trim().is_empty() && !is_comment(line))
}

/// The files that a typed place names. A path is taken from the root, or else from the folder given to `-C`.
fn files_at(checkout: &Checkout, place: &str) -> Result<(Vec<RepoPath>, Option<u32>), Error> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let mut pieces = place.trim().split(':').collect_vec();
    let numbers = pieces
        .split_off(pieces.iter().rposition(|piece| !is_number(piece) && !piece.is_empty()).map_or(0, |last| last + 1));
    let (typed, line) = (pieces.join(":").replace('\\', "/"), numbers.first().and_then(|line| line.parse().ok()));
    let snapshot = checkout.snapshot();
    let from_root = RepoPath::new(typed.trim_start_matches("./").trim_end_matches('/'));
    // This opens the work tree again, so it waits until the first has failed.
    let from_folder = std::iter::once_with(|| checkout.target.repo_path(&typed)).flatten();
    for path in from_root.into_iter().chain(from_folder) {
        match (snapshot.entry(&path), line) {
            (None, _) => {}
            (Some(entry), _) if entry.is_folder => return Ok((snapshot.files_under(path.as_str()), None)),
            (Some(_), Some(line))
                if line == 0 || line as usize > snapshot.read(&path).map_or(0, |text| text.lines().count()) =>
            {
                return Err(Error::Choice {
                    problem: format!("{path} has no line {line}"),
                    help: "lines count from 1, in the revision that is read".to_owned(),
                });
            }
            (Some(_), line) => return Ok((vec![path], line)),
        }
    }
    let name = typed.rsplit('/').find(|name| !name.is_empty()).unwrap_or_default();
    Err(Error::Choice {
        problem: format!("this revision has no file or folder `{name}` there"),
        help: "give a path from the root of the checkout, with an optional :LINE".to_owned(),
    })
}

/// A comment belongs to the declaration below it. A line among the imports stands for the whole file.
fn symbols_on(unit: Unit<'_>, line: Option<u32>) -> Vec<Symbol<'_>> {
    let Some(line) = line.filter(|line| unit.file.go.outline().next().is_some_and(|first| *line + 1 >= first.line))
    else {
        return unit.symbols_where(|_| true).collect();
    };
    let part =
        unit.file.go.outline().find(|part| (part.line as usize + part.text.trim_end().lines().count()) > line as usize);
    let declared =
        part.map(|part| unit.symbols_where(|text| std::ptr::eq(text, part.text)).collect_vec()).unwrap_or_default();
    let last_start = declared.iter().map(|symbol| symbol.decl.line).filter(|start| *start <= line).max();
    declared.into_iter().filter(|symbol| last_start.is_none_or(|start| symbol.decl.line == start)).collect()
}
