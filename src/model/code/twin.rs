//! Twins: two functions that do the same, one for a namespaced kind and one for its cluster-scoped form.
//!
//! Two kinds are such a pair if their specs have one type. Two functions are if each names just one of the kinds, and no
//! other function is closer to either in its sequence of tokens.

use std::hash::BuildHasher;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::golang::{Declares, Mention, Outlined, mentions, tokens};
use crate::model::Checkout;
use crate::model::facts::ObjectKind;
use crate::model::schema::DeclaredKind;
use crate::program::{Package, Resolver, Symbol, Type, Unit};
use crate::source::Citation;

/// The share of their phrases that twins have in common, at least.
const LIKENESS: f32 = 0.5;
/// Any two getters look alike.
const FEWEST_PHRASES: usize = 24;

pub struct Twins {
    /// The namespaced side comes first.
    pub functions: [TwinFunction; 2],
    likeness: f32,
}

#[derive(Clone)]
pub struct TwinFunction {
    pub kind: ObjectKind,
    /// With its receiver's type.
    pub name: String,
    pub at: Citation,
    last_line: u32,
}

struct TwinCandidate {
    function: TwinFunction,
    /// A hash of each run of four tokens.
    phrases: FxHashSet<u64>,
}

impl Twins {
    /// All that a function in one of these folders can be part of.
    pub fn around(checkout: &Checkout, folders: &[&str]) -> Vec<Self> {
        let mut packages = checkout.program.own_packages();
        packages.retain(|package| folders.iter().any(|folder| parent_of(folder) == parent_of(&package.folder)));
        Self::among(checkout, &packages)
    }

    pub fn in_folders<'f>(checkout: &Checkout, folders: impl Iterator<Item = &'f str>) -> Vec<Self> {
        Self::among(checkout, &folders.map(|folder| checkout.program.package(folder)).collect_vec())
    }

    fn among(checkout: &Checkout, packages: &[&Package]) -> Vec<Self> {
        twin_kinds(checkout).par_iter().flat_map(|kinds| Self::for_kinds(checkout, packages, kinds)).collect()
    }

    /// Each function with the other.
    pub fn both_ways(&self) -> [(&TwinFunction, &TwinFunction); 2] {
        let [first, second] = &self.functions;
        [(first, second), (second, first)]
    }

    /// Whether these are the same two functions, and less alike.
    pub fn are_further_apart_than(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&TwinFunction, &TwinFunction)| (&a.name, a.at.path()) == (&b.name, b.at.path());
        self.likeness < other.likeness && self.functions.iter().zip(&other.functions).all(is_same)
    }

    fn for_kinds(checkout: &Checkout, packages: &[&Package], kinds: &[DeclaredKind; 2]) -> Vec<Self> {
        let import_path = checkout.program.import_path(&kinds[0].id.folder);
        let units = packages.iter().flat_map(|package| package.units());
        let written =
            units.filter(|unit| !unit.file.is_generated && !unit.file.path.is_under(checkout.profile().test_folder));

        let mut sides = [Vec::new(), Vec::new()];
        for (side, candidate) in written.flat_map(|unit| candidates_in(unit, kinds, &import_path)) {
            sides[side].push(candidate);
        }

        let [namespaced, cluster_scoped] = &sides;
        let mutual = namespaced.iter().filter_map(|one| {
            let other = one.closest(cluster_scoped)?;
            (other.closest(namespaced)?.function.at == one.function.at).then_some([one, other])
        });
        mutual
            .map(|both| Self { likeness: both[0].likeness(both[1]), functions: both.map(|one| one.function.clone()) })
            .collect()
    }
}

impl TwinFunction {
    pub fn holds(&self, at: &Citation) -> bool {
        at.path() == self.at.path() && self.at.line() <= at.line() && at.line() <= Some(self.last_line)
    }
}

impl TwinCandidate {
    /// Twins are in one package, or in two side by side.
    fn closest<'c>(&self, others: &'c [Self]) -> Option<&'c Self> {
        let near =
            others.iter().filter(|other| self.is_near_in_size(other) && other.parent_folder() == self.parent_folder());
        let alike = near.map(|other| (self.likeness(other), other)).filter(|(likeness, _)| *likeness >= LIKENESS);
        Some(alike.max_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    fn parent_folder(&self) -> &str {
        parent_of(self.function.at.path().folder())
    }

    fn is_near_in_size(&self, other: &Self) -> bool {
        let sizes = [self, other].map(|one| one.phrases.len() as f32);
        sizes[0].min(sizes[1]) >= LIKENESS * sizes[0].max(sizes[1])
    }

    fn likeness(&self, other: &Self) -> f32 {
        let shared = self.phrases.intersection(&other.phrases).count();
        shared as f32 / (self.phrases.len() + other.phrases.len() - shared) as f32
    }
}

fn parent_of(folder: &str) -> &str {
    folder.rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn twin_kinds(checkout: &Checkout) -> Vec<[DeclaredKind; 2]> {
    let (names, kinds) = (Resolver::new(checkout.program), checkout.declared_kinds());
    let with_spec = kinds.iter().filter_map(|kind| Some((kind, spec_of(&names, kind)?)));
    let (cluster_scoped, namespaced): (Vec<_>, Vec<_>) = with_spec.partition(|(kind, _)| kind.is_cluster_scoped);

    let pairs = namespaced.iter().cartesian_product(&cluster_scoped);
    let alike = pairs.filter(|(one, other)| one.1 == other.1 && one.0.id.folder == other.0.id.folder);
    alike.map(|(one, other)| [one.0.clone(), other.0.clone()]).collect()
}

fn spec_of<'a>(names: &Resolver<'a>, kind: &'a DeclaredKind) -> Option<Symbol<'a>> {
    names.declaration(names.field(Type::Named(kind.id.find(names)?), "Spec")?.1)
}

/// The functions that name just one of the kinds, each with the index of that.
fn candidates_in(unit: Unit, kinds: &[DeclaredKind; 2], import_path: &str) -> Vec<(usize, TwinCandidate)> {
    let import = unit.file.go.imports().find(|import| &*import.path == import_path);
    if import.is_none() && unit.package.import_path != import_path {
        return Vec::new();
    }

    let functions = unit.file.go.outline().filter(|part| matches!(part.declares, Declares::Func | Declares::Method));
    let likely = functions.filter(|part| kinds.iter().any(|kind| part.text.contains(&kind.name)));
    let candidates = likely.filter_map(|part| {
        let named = mentions(part.text).filter_map(|mention| match (mention, import) {
            (Mention::Selected(Some(package), name), Some(import)) if package == import.name().as_bytes() => Some(name),
            (Mention::Bare(name), None) => Some(name),
            _ => None,
        });
        let side = named.filter_map(|name| side_named(name, kinds)).all_equal_value().ok()?;

        let (function, phrases) = (twin_function(unit, part, &kinds[side]), phrases(part.text, kinds));
        (phrases.len() >= FEWEST_PHRASES).then_some((side, TwinCandidate { function, phrases }))
    });
    candidates.collect()
}

/// A list counts as its kind.
fn side_named(name: &[u8], kinds: &[DeclaredKind; 2]) -> Option<usize> {
    kinds.iter().position(|kind| kind.name.as_bytes() == name.strip_suffix(b"List").unwrap_or(name))
}

fn twin_function(unit: Unit, part: Outlined, kind: &DeclaredKind) -> TwinFunction {
    TwinFunction {
        kind: ObjectKind { name: kind.name.clone(), group: kind.group.clone() },
        name: [part.receiver].into_iter().filter(|name| !name.is_empty()).chain(part.names()).join("."),
        at: unit.file.cite(part.line),
        last_line: part.line + part.further_lines(),
    }
}

/// Without what twins differ in by nature: texts, the names of variables, and the kind.
fn phrases(text: &str, kinds: &[DeclaredKind; 2]) -> FxHashSet<u64> {
    const STRUCTURE: [&[u8]; 10] =
        [b"if", b"else", b"for", b"range", b"return", b"func", b"switch", b"case", b"defer", b"nil"];

    let plain = tokens(text).map(|(_, token)| token).tuple_windows().map(|(before, token)| match token[0] {
        b'"' | b'`' => &b"text"[..],
        _ if side_named(token, kinds).is_some() => b"kind",
        first if first.is_ascii_alphabetic() && before != b"." && !STRUCTURE.contains(&token) => b"name",
        _ => token,
    });
    plain.tuple_windows().map(|phrase: (_, _, _, _)| FxBuildHasher.hash_one(phrase)).collect()
}
