//! What a name means in a file: a declaration, an import, or a member of a library.

use std::cell::RefCell;
use std::hash::Hash;
use std::ptr;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::library;
use super::loader::Program;
use super::package::{Package, SourceFile, Symbol, Unit};
use super::types::Member;
use crate::golang::{DeclKind, Declares, Expr, ExprKind};

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Symbol(Symbol<'a>),
    Import(&'a str),
    /// Declared in code that is not read: a library, or a generated function or type.
    Library {
        package: &'a str,
        name: &'a str,
    },
    /// Predeclared, or declared nowhere that parsed.
    Undeclared(&'a str),
}

type Lookups<K, V> = RefCell<FxHashMap<K, V>>;

/// `compute` may use the cache too.
pub(super) fn remembered<K: Eq + Hash, V: Copy>(cache: &Lookups<K, V>, key: K, compute: impl FnOnce() -> V) -> V {
    let known = cache.borrow().get(&key).copied();
    known.unwrap_or_else(|| {
        let value = compute();
        cache.borrow_mut().insert(key, value);
        value
    })
}

/// Looks names up for one thread, and remembers the answers. Its clones share them.
#[derive(Clone)]
pub struct Resolver<'a> {
    pub program: &'a Program<'a>,
    reads_flag_libraries: bool,
    /// Without and with the flag libraries.
    known: Rc<[Resolved<'a>; 2]>,
}

#[derive(Default)]
pub(super) struct Resolved<'a> {
    meanings: Lookups<*const Expr, Option<Meaning<'a>>>,
    pub members: Lookups<(Symbol<'a>, &'a str), Member<'a>>,
    in_files: Lookups<(*const SourceFile, &'a str), Meaning<'a>>,
    imported: Lookups<&'a str, &'a Package>,
}

impl<'a> Resolver<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        Self { program, reads_flag_libraries: false, known: Rc::default() }
    }

    pub(super) fn known(&self) -> &Resolved<'a> {
        &self.known[usize::from(self.reads_flag_libraries)]
    }

    /// Whether the vendored packages that define flags are read like the module's own.
    pub fn reads_flag_libraries(&self) -> bool {
        self.reads_flag_libraries
    }

    pub fn read_flag_libraries(&mut self, reads: bool) {
        self.reads_flag_libraries = reads;
    }

    /// The meaning of `name` or `package.name`; `None` for any other expression.
    pub fn meaning(&self, unit: Unit<'a>, expr: &'a Expr) -> Option<Meaning<'a>> {
        match &expr.kind {
            ExprKind::Name(name) => remembered(&self.known().meanings, expr, || Some(self.name(unit, name))),
            ExprKind::Select(qualifier, name) if matches!(qualifier.kind, ExprKind::Name(_)) => {
                remembered(&self.known().meanings, expr, || Some(self.exported(self.import(unit, qualifier)?, name)))
            }
            _ => None,
        }
    }

    /// The import path that `expr` stands for, without loading that package.
    pub fn import(&self, unit: Unit<'a>, expr: &'a Expr) -> Option<&'a str> {
        let ExprKind::Name(name) = &expr.kind else { return None };
        if let Meaning::Import(path) = self.name(unit, name) { Some(path) } else { None }
    }

    fn name(&self, unit: Unit<'a>, name: &'a str) -> Meaning<'a> {
        remembered(&self.known().in_files, (ptr::from_ref(unit.file), name), || self.look_up(unit, name))
    }

    /// Cheapest first: the last resorts read other packages.
    fn look_up(&self, unit: Unit<'a>, name: &'a str) -> Meaning<'a> {
        if let Some(symbol) = self.in_scope(unit, "", name) {
            return declared(symbol);
        }

        let imports = || unit.file.go.imports();
        let unaliased = || imports().filter(|import| import.alias.is_none());
        let by_path = imports().find(|import| import.alias.as_deref() == Some(name));
        if let Some(import) = by_path.or_else(|| unaliased().find(|import| is_usually_called(&import.path, name))) {
            return Meaning::Import(&import.path);
        }

        if is_predeclared(name) {
            return Meaning::Undeclared(name);
        }
        if let Some(meaning) = self.meaning_in_bulk(unit.package, name) {
            return meaning;
        }

        let by_clause = unaliased().find(|import| self.program.imported(&import.path).name() == Some(name));
        let imported = by_clause.map(|import| Meaning::Import(&import.path));
        imported.or_else(|| self.in_dot_imports(unit, name)).unwrap_or(Meaning::Undeclared(name))
    }

    /// A library is not read, and may have any name. So a package of the module that declares it comes first.
    fn in_dot_imports(&self, unit: Unit<'a>, name: &'a str) -> Option<Meaning<'a>> {
        let dotted = unit.file.go.imports().filter(|import| import.alias.as_deref() == Some("."));
        dotted
            .map(|import| self.exported(&import.path, name))
            .filter(|found| !matches!(found, Meaning::Undeclared(_)))
            .max_by_key(|found| matches!(found, Meaning::Symbol(_)))
    }

    pub fn exported(&self, import_path: &'a str, name: &'a str) -> Meaning<'a> {
        if self.program.own_folder(import_path).is_none() && !self.reads_library(import_path) {
            return Meaning::Library { package: import_path, name };
        }
        let package = self.imported(import_path);
        let found = package.find("", name).map(declared);
        found.or_else(|| self.meaning_in_bulk(package, name)).unwrap_or(Meaning::Undeclared(name))
    }

    /// A package-level declaration of any package, vendored ones included.
    pub fn declared_in(&self, import_path: &'a str, name: &'a str) -> Option<Symbol<'a>> {
        let package = self.imported(import_path);
        package.find("", name).or_else(|| self.in_bulk(package, name))
    }

    fn imported(&self, import_path: &'a str) -> &'a Package {
        remembered(&self.known().imported, import_path, || self.program.imported(import_path))
    }

    fn reads_library(&self, import_path: &str) -> bool {
        self.reads_flag_libraries && library::may_define_flags(self.program, import_path)
    }

    /// Whether the bodies of this declaration's package are followed.
    pub fn reads(&self, symbol: Symbol<'a>) -> bool {
        !symbol.unit.package.is_vendored() || self.reads_flag_libraries
    }

    /// A method of `receiver`, or a package-level name when that is empty, as `unit` sees it.
    pub fn in_scope(&self, unit: Unit<'a>, receiver: &'a str, name: &'a str) -> Option<Symbol<'a>> {
        if !unit.file.is_test() {
            return unit.package.find(receiver, name);
        }
        // An external test package shares the folder, but not the names.
        let clause = unit.file.go.package_name();
        let mut tests = unit.package.test_units(self.program).filter(|test| test.file.go.package_name() == clause);
        let in_tests = tests.find_map(|test| test.find(receiver, name).next());
        in_tests.or_else(|| unit.package.find(receiver, name).filter(|_| unit.package.name() == clause))
    }

    /// A generated function can be very long, and is not parsed only to learn that it is not read.
    fn meaning_in_bulk(&self, package: &'a Package, name: &'a str) -> Option<Meaning<'a>> {
        let mut generated = package.bulk_units(self.program).filter(|unit| unit.file.is_generated);
        let is_it = |(_, declares, _, candidate)| (declares, candidate) == (Declares::Func, name);
        match generated.any(|unit| unit.file.go.candidates().any(is_it)) {
            true => Some(Meaning::Library { package: &package.import_path, name }),
            false => self.in_bulk(package, name).map(declared),
        }
    }

    fn in_bulk(&self, package: &'a Package, name: &'a str) -> Option<Symbol<'a>> {
        package.bulk_units(self.program).find_map(|unit| unit.find("", name).next())
    }
}

fn declared(symbol: Symbol<'_>) -> Meaning<'_> {
    if symbol.unit.file.is_generated && !matches!(symbol.decl.kind, DeclKind::Value { .. }) {
        return Meaning::Library { package: &symbol.unit.package.import_path, name: symbol.name() };
    }
    Meaning::Symbol(symbol)
}

/// `a/b/v2` is `b` or `v2`, and `yaml.v3`, `go-yaml` and `yaml-go` are `yaml`.
fn is_usually_called(import_path: &str, name: &str) -> bool {
    if !import_path.contains(name) {
        return false;
    }
    let mut segments = import_path.rsplit('/');
    let last = segments.next().unwrap_or_default();
    let is_version = last.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok_and(|major| major > 1));
    let stem = if is_version { segments.next().unwrap_or(last) } else { last };
    [last, stem.split('.').next().unwrap_or(stem).trim_start_matches("go-").trim_end_matches("-go")].contains(&name)
}

pub(super) fn is_predeclared(name: &str) -> bool {
    PREDECLARED.contains(&name)
}

#[rustfmt::skip]
const PREDECLARED: &[&str] = &[
    "any", "append", "bool", "byte", "cap", "clear", "close", "comparable", "complex", "complex64", "complex128",
    "copy", "delete", "error", "float32", "float64", "imag", "int", "int8", "int16", "int32", "int64", "len", "make",
    "max", "min", "new", "panic", "print", "println", "real", "recover", "rune", "string", "uint", "uint8", "uint16",
    "uint32", "uint64", "uintptr", "_",
];
