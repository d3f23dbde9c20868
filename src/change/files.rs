//! From the files that differ between two sides to a change.

use itertools::Itertools;
use rayon::prelude::*;

use super::declarations::{self, unit_at};
use super::{Change, ChangedLibraries, Edit, is_own_go_file, is_test_file, is_vendored};
use crate::golang::tokens;
use crate::model::Checkout;
use crate::source::{Citation, RepoPath};

impl Change {
    /// Declarations are compared within their package, so one that only moved to another file has not changed.
    pub fn between(base: &Checkout, head: &Checkout, paths: Vec<RepoPath>) -> Self {
        let (go_files, not_go): (Vec<_>, Vec<_>) = paths.iter().partition(|path| is_own_go_file(path));
        let [built, not_built, unreadable] = sort_go_files(base, head, go_files);

        let packages = built.into_iter().into_group_map_by(|path| path.folder()).into_values().sorted().collect_vec();
        let declarations =
            packages.par_iter().flat_map_iter(|files| declarations::changed(base, head, files)).collect();

        let beyond_declarations =
            packages.iter().flat_map(|files| declarations::differing_otherwise(base, head, files));
        let unfollowed = beyond_declarations.chain(unreadable.iter().copied()).collect_vec();
        let in_product = unfollowed.iter().filter(|path| !is_test_file(path));
        let unfollowed_folders = in_product.map(|path| path.folder().to_owned()).collect();

        let others = not_go.into_iter().chain(not_built);
        let others = others.filter(|path| is_vendored(path) || !has_only_new_comments(base, head, path));
        let others = others.chain(unfollowed).sorted().dedup_by(|a, b| is_in_one_library(a, b));
        let other_files = others.map(|path| (path.clone(), edit_to(base, head, path))).collect();

        let mut change = Self {
            declarations,
            other_files,
            unreadable_code: unreadable.first().copied().cloned(),
            first_line: first_line_that_matters(base, head, &paths),
            unfollowed_folders,
            libraries: ChangedLibraries::find(Some(base), head, &paths),
            altered_gates: Vec::new(),
            remarked_types: Vec::new(),
            is_planned: false,
            profile: head.profile(),
            paths,
        };
        change.narrow_to_fields(base, head);
        change.add_embedding_variables(head, Edit::Modified);
        change.find_altered_gates(Some(base), head);
        change
    }
}

/// How far the two sides of a Go file can be compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum GoFileState {
    /// On at least one side.
    Built,
    NotBuilt,
    /// On at least one side.
    Unreadable,
}

/// Those that are built, those that are not, and those that cannot be read.
fn sort_go_files<'p>(base: &Checkout, head: &Checkout, files: Vec<&'p RepoPath>) -> [Vec<&'p RepoPath>; 3] {
    let states: Vec<_> = files.into_par_iter().map(|path| (state_of(base, head, path), path)).collect();
    let mut by_state = states.into_iter().into_group_map();

    let order = [GoFileState::Built, GoFileState::NotBuilt, GoFileState::Unreadable];
    order.map(|state| by_state.remove(&state).unwrap_or_default())
}

fn state_of(base: &Checkout, head: &Checkout, path: &RepoPath) -> GoFileState {
    let lacking = [base, head].into_iter().filter(|side| unit_at(side.program, path).is_none()).collect_vec();

    if lacking.iter().any(|side| side.snapshot().entry(path).is_some() && side.snapshot().read(path).is_none()) {
        GoFileState::Unreadable
    } else if lacking.len() == 2 {
        GoFileState::NotBuilt
    } else {
        GoFileState::Built
    }
}

/// A library counts by the package.
fn is_in_one_library(a: &RepoPath, b: &RepoPath) -> bool {
    is_vendored(a) && a.folder() == b.folder()
}

fn edit_to(base: &Checkout, head: &Checkout, path: &RepoPath) -> Edit {
    match [base, head].map(|side| side.snapshot().entry(path).is_some()) {
        [false, _] => Edit::Added,
        [_, false] => Edit::Removed,
        _ => Edit::Modified,
    }
}

fn first_line_that_matters(base: &Checkout, head: &Checkout, paths: &[RepoPath]) -> Option<Citation> {
    let mut in_product = paths.iter().filter(|path| {
        !(head.profile().is_inert(path) || is_vendored(path) || is_test_file(path) || path.name().ends_with(".md"))
    });
    in_product.find_map(|path| first_changed_line(base, head, path))
}

/// `None` for a file that was removed.
fn first_changed_line(base: &Checkout, head: &Checkout, path: &RepoPath) -> Option<Citation> {
    let (old, new) = (base.snapshot().read(path).unwrap_or_default(), head.snapshot().read(path)?);

    let unchanged = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
    let written = new.lines().zip(1..).skip(unchanged).find(|(line, _)| !line.trim().is_empty());
    Some(path.at(written.map_or(0, |(_, number)| number)))
}

fn has_only_new_comments(base: &Checkout, head: &Checkout, path: &RepoPath) -> bool {
    let Some((_, extension @ ("go" | "yaml" | "yml" | "sh" | "tpl"))) = path.name().rsplit_once('.') else {
        return false;
    };
    let (Some(old), Some(new)) = (base.snapshot().read(path), head.snapshot().read(path)) else { return false };

    match extension {
        "go" => tokens(&old).map(|(_, token)| token).eq(tokens(&new).map(|(_, token)| token)),
        _ => old.lines().filter(is_code).eq(new.lines().filter(is_code)),
    }
}

/// A script's `#!` line is no comment, and a template's action runs even in one.
fn is_code(line: &&str) -> bool {
    let is_comment = line.trim_start().starts_with('#') && !line.starts_with("#!") && !line.contains("{{");
    !line.trim().is_empty() && !is_comment
}
