//! The files of one part of Search.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Boundary;
use crate::karmada::layout::SEARCH_FILES;
use crate::model::Checkout;
use crate::program::Program;
use crate::source::{Citation, RepoPath};

#[derive(Serialize, Deserialize)]
pub struct SearchFile {
    pub boundary: Boundary,
    /// For Go code that people write, its first declaration.
    pub at: Citation,
    pub kind: SearchFileKind,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum SearchFileKind {
    Code {
        has_tests_beside: bool,
    },
    Test,
    Generated,
    /// A manifest, a script or a page.
    Other,
}

impl SearchFile {
    pub fn list(checkout: &Checkout, boundaries: &[Boundary]) -> Vec<Self> {
        let paths = SEARCH_FILES.iter().flat_map(|folder| checkout.snapshot().files_under(folder));
        let by_boundary = paths.filter_map(|path| Some((Boundary::of(&path)?, path))).into_group_map();

        let mut files = Vec::new();
        for (boundary, paths) in boundaries.iter().filter_map(|boundary| by_boundary.get_key_value(boundary)) {
            files.extend(paths.iter().map(|path| Self::read(checkout.program, *boundary, path, paths)));
        }
        files
    }

    fn read(program: &Program, boundary: Boundary, path: &RepoPath, all: &[RepoPath]) -> Self {
        let (kind, line) = if is_test(path) {
            (SearchFileKind::Test, None)
        } else if !path.name().ends_with(".go") {
            (SearchFileKind::Other, None)
        } else if is_generated(program, path) {
            (SearchFileKind::Generated, None)
        } else {
            let has_tests_beside = all.iter().any(|other| is_test(other) && other.folder() == path.folder());
            (SearchFileKind::Code { has_tests_beside }, first_declaration(program, path))
        };
        Self { boundary, at: path.at(line.unwrap_or(0)), kind }
    }
}

fn is_test(path: &RepoPath) -> bool {
    path.name().ends_with("_test.go") || path.folder().ends_with("/testing")
}

/// By its header.
fn is_generated(program: &Program, path: &RepoPath) -> bool {
    let package = program.package(path.folder());
    let mut units = package.units().chain(std::iter::once_with(|| package.bulk_units(program)).flatten());
    units.find(|unit| unit.file.path == *path).is_some_and(|unit| unit.file.is_generated)
}

fn first_declaration(program: &Program, path: &RepoPath) -> Option<u32> {
    let file = program.package(path.folder()).files.iter().find(|file| file.path == *path)?;
    Some(file.go.decls().next()?.line)
}
