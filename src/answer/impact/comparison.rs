//! Which declarations differ between two states of some Go files.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use super::change::{Declaration, How};
use crate::golang::{DeclKind, ExprKind, GoFile, tokens};
use crate::program::{Program, Symbol, Unit};
use crate::source::RepoPath;

pub fn unit_at<'p>(program: &'p Program, path: &RepoPath) -> Option<Unit<'p>> {
    let package = program.package(path.folder());
    let is_it = |unit: &Unit| unit.file.path == *path;
    package
        .units()
        .find(is_it)
        .or_else(|| package.test_units(program).find(is_it))
        .or_else(|| package.bulk_units(program).find(is_it))
}

fn units_at<'p>(program: &'p Program, files: &[&RepoPath]) -> Vec<Unit<'p>> {
    files.iter().filter_map(|path| unit_at(program, path)).collect()
}

/// `files` are of one package.
pub fn declarations(base: &Program, head: &Program, files: &[&RepoPath]) -> Vec<Declaration> {
    let (old_units, new_units) = (units_at(base, files), units_at(head, files));
    let (old, new) = (fingerprints(&old_units, &new_units), fingerprints(&new_units, &old_units));
    let has = |side: &[(Declaration, u64)], found: &Declaration, print: Option<u64>| {
        side.iter().any(|(other, own)| other.subject == found.subject && print.is_none_or(|print| print == *own))
    };
    let changed = new.iter().filter(|(found, print)| !has(&old, found, Some(*print)));
    let changed = changed.map(|(found, _)| Declaration {
        how: if has(&old, found, None) { How::Modified } else { How::Added },
        ..found.clone()
    });
    let removed = old
        .iter()
        .filter(|(found, _)| !has(&new, found, None))
        .map(|(found, _)| Declaration { how: How::Removed, ..found.clone() });
    changed.chain(removed).collect()
}

/// Those of `files`, which are of one package, that differ in what no declaration shows.
pub fn beyond_declarations<'f>(base: &Program, head: &Program, files: &[&'f RepoPath]) -> Vec<&'f RepoPath> {
    let sides = [base, head].map(|program| units_at(program, files));
    let [old, new] = sides.each_ref().map(|units| units.iter().flat_map(|unit| loose_parts(&unit.file.go)).counts());

    // A part that only moved to another of the files is on both sides.
    let has_unmatched_part = |unit: &&Unit| loose_parts(&unit.file.go).any(|part| old.get(part) != new.get(part));
    let differing = sides.iter().flatten().filter(has_unmatched_part).map(|unit| &unit.file.path).collect_vec();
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

/// Only the parts whose text the other side lacks are parsed.
fn fingerprints(units: &[Unit], others: &[Unit]) -> Vec<(Declaration, u64)> {
    let mut found = Vec::new();
    for unit in units {
        let twin = others.iter().find(|other| {
            other.file.path == unit.file.path && other.file.go.import_text().eq(unit.file.go.import_text())
        });
        let kept: BTreeSet<_> =
            twin.into_iter().flat_map(|twin| twin.file.go.outline()).map(|part| part.text).collect();
        found.extend(
            unit.symbols_where(|text| !kept.contains(text))
                .map(|symbol| (Declaration::of(symbol, How::Modified), fingerprint(symbol))),
        );
    }
    found
}

/// Of its tokens, with an import's path in place of its alias, and of the values that `iota` gave it.
fn fingerprint(symbol: Symbol) -> u64 {
    let (file, mut hasher) = (&symbol.unit.file.go, DefaultHasher::new());
    let spans = match &symbol.decl.kind {
        DeclKind::Func { func, receiver } => {
            receiver.as_ref().map(|receiver| receiver.is_pointer).hash(&mut hasher);
            vec![func.span]
        }
        DeclKind::Type { definition, is_alias, .. } => {
            is_alias.hash(&mut hasher);
            vec![definition.span]
        }
        DeclKind::Value { ty, value, is_const, result } => {
            (is_const, result).hash(&mut hasher);
            ty.iter().chain(value).map(|expr| expr.span).collect()
        }
    };

    let imports = file.imports().map(|import| (import.alias.as_deref(), &*import.path)).collect_vec();
    for token in spans.into_iter().flat_map(|span| plain_tokens(file.source(span))) {
        let import = imports
            .iter()
            .find(|(alias, path)| alias.unwrap_or(path.rsplit('/').next().unwrap_or_default()).as_bytes() == token);
        import
            .map_or(token, |(_, path)| path.as_bytes())
            .iter()
            .filter(|byte| **byte != b'\r')
            .for_each(|byte| hasher.write_u8(*byte));
        hasher.write_u8(0);
    }

    symbol.decl.walk(&mut |expr| {
        if let ExprKind::Int(value) = expr.kind {
            value.hash(&mut hasher);
        }
        true
    });
    hasher.finish()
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
