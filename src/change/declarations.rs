//! Which declarations differ between two states of some Go files.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use super::fields::api_fields;
use super::{Edit, is_test_file};
use crate::golang::{DeclKind, ExprKind, GoFile, Span, tokens};
use crate::model::facts::{DeclarationId, Declared};
use crate::model::process::gate_table::gate_entries;
use crate::model::{Checkout, Profile};
use crate::program::{Program, Symbol, Unit};
use crate::source::{Citation, RepoPath};

pub struct ChangedDeclaration {
    pub id: DeclarationId,
    pub kind: DeclarationKind,
    pub edit: Edit,
    /// In the base for one that was removed.
    pub at: Citation,
    pub(super) last_line: u32,
    pub is_generated: bool,
    /// In a test file, or in the folder of the end-to-end tests and their helpers.
    pub is_test_code: bool,
    pub(super) is_gate_table: bool,
    /// The fields of the API that it is, or declares.
    pub api_fields: Vec<Declared>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DeclarationKind {
    Function,
    Type,
    Value,
    /// Of a struct of the API, which is the receiver in its id.
    Field,
}

impl ChangedDeclaration {
    pub(super) fn new(profile: &Profile, symbol: Symbol, edit: Edit) -> Self {
        let kind = match symbol.decl.kind {
            _ if symbol.decl.func().is_some() => DeclarationKind::Function,
            DeclKind::Type { .. } => DeclarationKind::Type,
            _ => DeclarationKind::Value,
        };

        let file = symbol.unit.file;
        Self {
            id: DeclarationId::of(symbol),
            kind,
            edit,
            at: symbol.site().cite(),
            last_line: last_line(symbol),
            is_generated: file.is_generated,
            is_test_code: file.is_test() || file.path.is_under(profile.test_folder),
            is_gate_table: gate_entries(symbol).is_some(),
            api_fields: api_fields(profile, symbol),
        }
    }

    pub(super) fn is_method(&self) -> bool {
        self.kind == DeclarationKind::Function && !self.id.receiver.is_empty()
    }

    pub fn is_in_test_file(&self) -> bool {
        is_test_file(self.at.path())
    }

    /// Whether it is neither test code nor generated.
    pub(super) fn is_written_product(&self) -> bool {
        !self.is_test_code && !self.is_generated
    }

    /// `None` for one that was removed. Unlike its id, this tells each `_` and `init` apart.
    pub(super) fn symbol<'p>(&self, head: &'p Program) -> Option<Symbol<'p>> {
        let unit = unit_at(head, self.at.path()).filter(|_| self.edit != Edit::Removed)?;
        unit.find(&self.id.receiver, &self.id.name).find(|symbol| symbol.site().cite() == self.at)
    }
}

fn last_line(symbol: Symbol) -> u32 {
    let span = match &symbol.decl.kind {
        DeclKind::Func { func, .. } => Some(func.span),
        DeclKind::Value { value, .. } => value.as_ref().map(|value| value.span),
        DeclKind::Type { .. } => None,
    };
    let lines = span.map_or(0, |span| symbol.unit.file.go.source(span).matches('\n').count());
    symbol.decl.line + lines as u32
}

/// `None` for a file that is not there, or not built.
pub fn unit_at<'p>(program: &'p Program, path: &RepoPath) -> Option<Unit<'p>> {
    let package = program.package(path.folder());
    let is_it = |unit: &Unit| unit.file.path == *path;

    // Each later kind of file is read only when it is asked for.
    package
        .units()
        .find(is_it)
        .or_else(|| package.test_units(program).find(is_it))
        .or_else(|| package.bulk_units(program).find(is_it))
}

fn units_at<'p>(side: &Checkout<'p>, files: &[&RepoPath]) -> Vec<Unit<'p>> {
    files.iter().filter_map(|path| unit_at(side.program, path)).collect()
}

/// `files` are of one package. What was removed comes last.
pub fn changed(base: &Checkout, head: &Checkout, files: &[&RepoPath]) -> Vec<ChangedDeclaration> {
    let (old_units, new_units) = (units_at(base, files), units_at(head, files));
    let (old, new) = (versions(&old_units, &new_units), versions(&new_units, &old_units));

    let mut found = Vec::new();
    for version in &new {
        let earlier = old.iter().filter(|earlier| earlier.id == version.id).collect_vec();
        if earlier.iter().all(|earlier| earlier.fingerprint != version.fingerprint) {
            let edit = if earlier.is_empty() { Edit::Added } else { Edit::Modified };
            found.push(ChangedDeclaration::new(head.profile(), version.symbol, edit));
        }
    }

    let removed = old.iter().filter(|version| new.iter().all(|later| later.id != version.id));
    found.extend(removed.map(|version| ChangedDeclaration::new(base.profile(), version.symbol, Edit::Removed)));
    found
}

/// Those of `files`, which are of one package, that differ in what no declaration shows.
pub fn differing_otherwise<'f>(base: &Checkout, head: &Checkout, files: &[&'f RepoPath]) -> Vec<&'f RepoPath> {
    let sides = [units_at(base, files), units_at(head, files)];
    let [old, new] = sides.each_ref().map(|units| units.iter().flat_map(|unit| loose_parts(&unit.file.go)).counts());

    // A part that only moved to another of the files is on both sides.
    let differing =
        sides.iter().flatten().filter(|unit| loose_parts(&unit.file.go).any(|part| old.get(part) != new.get(part)));
    let differing = differing.map(|unit| &unit.file.path).collect_vec();
    files.iter().copied().filter(|path| differing.contains(path)).collect()
}

/// Imports that are there for their `init`, and directives such as `//go:embed`.
fn loose_parts(file: &GoFile) -> impl Iterator<Item = &str> {
    let blank_imports = file.imports().filter(|import| import.alias.as_deref() == Some("_"));
    let directives = file.text().lines().map(str::trim).filter(|line| {
        line.strip_prefix("//go:").is_some_and(|rest| !matches!(rest.split(' ').next(), Some("build" | "generate")))
    });
    blank_imports.map(|import| &*import.path).chain(directives)
}

/// A declaration as one side has it.
struct DeclarationVersion<'a> {
    id: DeclarationId,
    symbol: Symbol<'a>,
    fingerprint: u64,
}

/// Only the declarations whose text the other side lacks are parsed and listed.
fn versions<'a>(units: &[Unit<'a>], other_side: &[Unit]) -> Vec<DeclarationVersion<'a>> {
    let mut found = Vec::new();
    for unit in units {
        // Under other imports, the same text may mean something else.
        let counterpart = other_side.iter().find(|other| {
            other.file.path == unit.file.path && other.file.go.import_text().eq(unit.file.go.import_text())
        });
        let outline = counterpart.into_iter().flat_map(|other| other.file.go.outline());
        let unchanged = BTreeSet::from_iter(outline.map(|part| part.text));

        for symbol in unit.symbols_where(|text| !unchanged.contains(text)) {
            found.push(DeclarationVersion { id: DeclarationId::of(symbol), symbol, fingerprint: fingerprint(symbol) });
        }
    }
    found
}

/// Of its tokens, with an import's path in place of its alias, and of the values that `iota` gave it.
pub(super) fn fingerprint(symbol: Symbol) -> u64 {
    let (file, mut hasher) = (&symbol.unit.file.go, DefaultHasher::new());
    let spans = hash_form(&symbol.decl.kind, &mut hasher);
    spans.into_iter().for_each(|span| hash_tokens(file, file.source(span), &mut hasher));

    symbol.decl.walk(&mut |expr| {
        if let ExprKind::Int(value) = expr.kind {
            value.hash(&mut hasher);
        }
        true
    });
    hasher.finish()
}

/// `source` is a part of `file`.
pub(super) fn hash_tokens(file: &GoFile, source: &str, hasher: &mut DefaultHasher) {
    let imports = import_paths_by_name(file);
    for token in plain_tokens(source) {
        let meaning = imports.iter().find(|(name, _)| *name == token).map_or(token, |(_, path)| path);
        meaning.iter().filter(|byte| **byte != b'\r').for_each(|byte| hasher.write_u8(*byte));
        hasher.write_u8(0);
    }
}

/// Hashes what a declaration says outside its body, and gives the spans of that body.
fn hash_form(kind: &DeclKind, hasher: &mut DefaultHasher) -> Vec<Span> {
    match kind {
        DeclKind::Func { func, receiver } => {
            receiver.as_ref().map(|receiver| receiver.is_pointer).hash(hasher);
            vec![func.span]
        }
        DeclKind::Type { definition, is_alias, .. } => {
            is_alias.hash(hasher);
            vec![definition.span]
        }
        DeclKind::Value { ty, value, is_const, result } => {
            (is_const, result).hash(hasher);
            ty.iter().chain(value).map(|expr| expr.span).collect()
        }
    }
}

fn import_paths_by_name(file: &GoFile) -> Vec<(&[u8], &[u8])> {
    file.imports().map(|import| (import.name().as_bytes(), import.path.as_bytes())).collect()
}

/// Without commas, which layout adds, and with `interface{}` as `any`, which is another name for it.
fn plain_tokens(source: &str) -> Vec<&[u8]> {
    const EMPTY_INTERFACE: [&[u8]; 3] = [b"interface", b"{", b"}"];

    let mut plain = Vec::new();
    for (_, token) in tokens(source).filter(|(_, token)| *token != b",") {
        plain.push(token);
        if plain.ends_with(&EMPTY_INTERFACE) {
            plain.truncate(plain.len() - EMPTY_INTERFACE.len());
            plain.push(b"any");
        }
    }
    plain
}
