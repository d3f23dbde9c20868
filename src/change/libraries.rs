//! The libraries that a change alters.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::is_vendored;
use crate::golang::Directive;
use crate::model::Checkout;
use crate::model::code::imports::dependent_libraries;
use crate::source::RepoPath;

/// `go mod vendor` lists each vendored module's version here.
const VENDOR_LIST: &str = "vendor/modules.txt";

/// The directives of `go.mod` that bear on all code, and not on single libraries.
const BUILD_DIRECTIVES: [&str; 4] = ["module", "go", "toolchain", "godebug"];

#[derive(Default)]
pub(super) struct ChangedLibraries {
    /// The vendored packages that changed, and those that import one.
    pub folders: BTreeSet<String>,
    /// Whether all code counts as changed, as when `vendor/` does not show what a change to `go.mod` comes to.
    pub may_be_any: bool,
}

impl ChangedLibraries {
    /// A planned change has no base.
    pub fn find(base: Option<&Checkout>, head: &Checkout, paths: &[RepoPath]) -> Self {
        let touched = |name: &str| paths.iter().find(|path| path.as_str() == name);
        let is_all_vendored = |module_file| {
            touched(VENDOR_LIST).is_some()
                && base.is_some_and(|base| build_settings(base, module_file) == build_settings(head, module_file))
        };
        let may_be_any = touched("go.mod").is_some_and(|module_file| !is_all_vendored(module_file));

        let changed =
            paths.iter().filter(|path| is_part_of_a_library(path)).map(RepoPath::folder).unique().collect_vec();

        // Whatever imports a package that came or went has changed too, so there is nothing to look for.
        let is_on_both_sides = |folder: &&str| base.into_iter().chain([head]).all(|side| has_go_files(side, folder));
        let may_have_importers = changed.iter().any(is_on_both_sides);

        // Reading vendor/ is dear, and cannot narrow down an upgrade that all binaries import.
        let may_be_any = may_be_any || may_have_importers && is_imported_by_all(head, &changed);
        let folders = match may_have_importers && !may_be_any {
            true => dependent_libraries(head.program, changed),
            false => changed.into_iter().map(str::to_owned).collect(),
        };
        Self { folders, may_be_any }
    }
}

/// Any file may be embedded, apart from the prose that `go mod vendor` copies along.
fn is_part_of_a_library(path: &RepoPath) -> bool {
    let is_prose = path.name().ends_with(".md") || !path.name().contains('.');
    is_vendored(path) && path.as_str() != VENDOR_LIST && !is_prose
}

fn is_imported_by_all(head: &Checkout, libraries: &[&str]) -> bool {
    let mut binaries = head.profile().binaries(head.snapshot());
    binaries.retain(|binary| !(head.profile().is_example)(&binary.name));

    let mut linked = binaries.iter().map(|binary| binary.linked(head.program));
    linked.all(|linked| libraries.iter().any(|library| linked.contains(*library)))
}

fn has_go_files(side: &Checkout, folder: &str) -> bool {
    side.snapshot().entries(folder).iter().any(|entry| super::is_go_file(&entry.path))
}

fn build_settings(side: &Checkout, module_file: &RepoPath) -> Vec<(String, Vec<String>)> {
    let directives = Directive::all_in(&side.snapshot().read(module_file).unwrap_or_default()).into_iter();
    let settings = directives.filter(|directive| BUILD_DIRECTIVES.contains(&directive.verb.as_str()));
    settings.map(|directive| (directive.verb, directive.words)).collect()
}
