//! Which packages import which, at any depth. A package is named by its folder, and a library's is under `vendor/`.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;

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
    let importers = imports
        .into_iter()
        .flat_map(|(importer, imported)| imported.iter().map(|folder| (folder.as_str(), importer.as_str())))
        .into_group_map();

    closure(roots, |folder| importers.get(folder).into_iter().flatten().copied())
}

/// The packages whose test binaries link one of `roots`.
pub fn dependent_tests<'p>(program: &'p Program, roots: impl IntoIterator<Item = &'p str>) -> BTreeSet<String> {
    let dependents = dependents(program, roots);

    let with_tests = program.own_packages().into_par_iter().filter(|package| package.has_tests(program));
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
