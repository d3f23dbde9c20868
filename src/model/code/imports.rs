//! Which packages import which, at any depth. A package is named by its folder, and a library's is under `vendor/`.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;

use crate::golang::{GoFile, is_built};
use crate::model::process::component::Component;
use crate::program::{Package, Program};

/// `roots`, and all that they import. Libraries are listed, and not looked into.
pub fn dependencies<'p>(program: &'p Program, roots: impl IntoIterator<Item = &'p str>) -> BTreeSet<String> {
    closure(roots, |folder| {
        let is_library = folder.starts_with("vendor/");
        let imported = if is_library { &[] } else { program.package(folder).imported_folders(program) };
        imported.iter().map(String::as_str)
    })
}

/// `roots`, and the module's packages that import one of them.
pub fn dependents<'p>(program: &'p Program, roots: impl IntoIterator<Item = &'p str>) -> BTreeSet<String> {
    let packages = program.own_packages().into_par_iter();
    let imports: Vec<_> = packages.map(|package| (&package.folder, package.imported_folders(program))).collect();
    importing(roots, imports.into_iter().map(|(importer, imported)| (importer.as_str(), imported)))
}

/// The libraries `roots`, and the libraries that import one of them. This reads all of `vendor/`, and keeps none of it.
pub fn dependent_libraries<'p>(program: &Program, roots: impl IntoIterator<Item = &'p str>) -> BTreeSet<String> {
    let (snapshot, roots) = (program.snapshot(), Vec::from_iter(roots));
    let files = snapshot.files_under("vendor");

    let folders = files.iter().map(|path| path.folder()).unique().collect_vec();
    let imports: Vec<_> = folders.into_par_iter().map(|folder| (folder, library_imports(program, folder))).collect();
    importing(roots, imports.iter().map(|(importer, imported)| (*importer, &imported[..])))
}

fn library_imports(program: &Program, folder: &str) -> Vec<String> {
    let snapshot = program.snapshot();
    let mut files = snapshot.entries(folder);
    files.retain(|entry| !entry.is_folder && is_built(entry.path.name(), ""));
    snapshot.read_ahead(&files.iter().filter_map(|file| snapshot.known_id(&file.path)).collect_vec());

    let mut imported = Vec::new();
    for text in files.iter().filter_map(|file| snapshot.read(&file.path)) {
        let opening = GoFile::new(up_to_first_declaration(&text).to_owned());
        imported.extend(opening.imports().map(|import| program.folder_of(&import.path).into_owned()));
    }
    imported
}

/// Imports come before all other declarations.
fn up_to_first_declaration(text: &str) -> &str {
    let Some(last_import) = memchr::memmem::rfind(text.as_bytes(), b"\nimport") else { return "" };
    let mut lines = text[last_import..].match_indices('\n').map(|(offset, _)| last_import + offset + 1);

    let declares =
        |start: &usize| ["func ", "type ", "var ", "const "].iter().any(|word| text[*start..].starts_with(word));
    &text[..lines.find(declares).unwrap_or(text.len())]
}

/// `roots`, and each package in `imports` that leads to one of them.
fn importing<'r: 'p, 'p>(
    roots: impl IntoIterator<Item = &'r str>,
    imports: impl Iterator<Item = (&'p str, &'p [String])>,
) -> BTreeSet<String> {
    let edges = imports.flat_map(|(importer, imported)| imported.iter().map(move |folder| (folder.as_str(), importer)));
    let importers = edges.into_group_map();

    closure(roots.into_iter().map(|root| -> &'p str { root }), |folder| {
        importers.get(folder).into_iter().flatten().copied()
    })
}

/// The packages whose test binaries link one of `roots`.
pub fn dependent_tests<'p>(program: &'p Program, roots: impl IntoIterator<Item = &'p str>) -> BTreeSet<String> {
    let dependents = dependents(program, roots);

    let with_tests = program.own_packages().into_par_iter().filter(|package| package.has_tests());
    with_tests
        .filter(|package| dependents.contains(&package.folder) || tests_import(program, package, &dependents))
        .map(|package| package.folder.clone())
        .collect()
}

fn tests_import(program: &Program, package: &Package, folders: &BTreeSet<String>) -> bool {
    let mut imports = package.test_units(program).flat_map(|unit| unit.file.go.imports());
    imports.any(|import| folders.contains(&*program.folder_of(&import.path)))
}

/// `roots`, and every folder that `next` leads to from one that was found.
fn closure<'p, Folders: Iterator<Item = &'p str>>(
    roots: impl IntoIterator<Item = &'p str>,
    next: impl Fn(&'p str) -> Folders,
) -> BTreeSet<String> {
    let mut found = BTreeSet::from_iter(roots);
    let mut pending = Vec::from_iter(found.iter().copied());
    while let Some(folder) = pending.pop() {
        pending.extend(next(folder).filter(|folder| found.insert(folder)));
    }

    found.into_iter().map(str::to_owned).collect()
}

impl Component {
    /// The folders of the packages that are linked into it.
    pub fn linked(&self, program: &Program) -> BTreeSet<String> {
        dependencies(program, [self.folder.as_str()])
    }
}
