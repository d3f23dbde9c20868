//! Two sides of a change compared: what differs, what that reaches, and what should go along with it.
//!
//! The old side is the *base*, and the new one the *head*. A planned change has only a head. All results are typed
//! values; `answer::impact` words them.

mod api;
mod api_companions;
mod behaviour;
mod binaries;
mod companions;
mod components;
mod declarations;
mod downstream;
mod embedding;
mod examples;
mod fields;
mod file_readers;
mod files;
mod gate_table;
mod libraries;
mod owners;
mod planned;
mod reach;
mod search;
mod sides;
pub mod surface;
mod tests;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

pub use api::{ApiChange, ApiDifference, KindDifference};
pub use behaviour::{BehaviourChange, BehaviourTurn, Behaviours, Deed};
pub use binaries::Binaries;
pub use companions::{Companion, CompanionReason, Generated, companions, with_one_for_flag_docs};
pub use components::{AffectedBinary, ComponentCause, affected_binaries};
pub use declarations::{ChangedDeclaration, DeclarationKind};
pub use downstream::{Consumer, downstream};
pub use owners::{Owners, nearest_owners};
pub use planned::UnknownPlace;
pub use reach::{AlteredFunctions, Hop, PartReach, Waypoint};
pub use sides::{Comparison, Sides};
pub use tests::{TestCandidates, TestPlan};

use crate::model::Profile;
use crate::model::facts::DeclarationId;
use crate::source::{Citation, RepoPath};
use libraries::ChangedLibraries;

pub struct Change {
    /// Every file that differs, sorted.
    pub paths: Vec<RepoPath>,
    pub declarations: Vec<ChangedDeclaration>,
    /// The files that are not the module's Go code, or that its declarations do not account for.
    pub other_files: Vec<(RepoPath, Edit)>,
    /// A Go file that a side cannot read. What it declares would seem to be added or removed.
    pub unreadable_code: Option<RepoPath>,
    /// The first changed line that can alter behaviour.
    pub first_line: Option<Citation>,
    /// The packages that differ in more than their declarations show.
    unfollowed_folders: BTreeSet<String>,
    libraries: ChangedLibraries,
    /// The constants of the feature gates whose entries in a table of gates differ.
    altered_gates: Vec<DeclarationId>,
    remarked_types: Vec<fields::RemarkedType>,
    is_planned: bool,
    profile: &'static Profile,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "How")]
pub enum Edit {
    Added,
    Modified,
    Removed,
    Planned,
}

impl Change {
    /// Whether nothing but comments and layout differs.
    pub fn is_empty(&self) -> bool {
        self.declarations.is_empty() && self.other_files.is_empty()
    }

    pub fn touches(&self, path: &RepoPath) -> bool {
        self.paths.binary_search(path).is_ok()
    }

    /// Whether this line of the head is in a declaration that changed.
    pub fn has_changed_code_at(&self, at: &Citation) -> bool {
        let mut in_file = self.present_declarations().filter(|found| found.at.path() == at.path());
        in_file.any(|found| found.at.line() <= at.line() && at.line() <= Some(found.last_line))
    }

    /// False for a change to tests and prose alone.
    pub fn can_alter_behaviour(&self) -> bool {
        self.declarations.iter().any(|found| !found.is_test_code) || self.has_other_files_that_matter()
    }

    pub fn touches_api_packages(&self) -> bool {
        self.paths.iter().any(|path| self.profile.is_api_package(path.folder()))
    }

    fn has_other_files_that_matter(&self) -> bool {
        self.other_files.iter().any(|(path, _)| !self.profile.is_inert(path))
    }

    fn touches_folder(&self, folder: &str) -> bool {
        self.paths.iter().any(|path| path.folder() == folder)
    }

    fn touches_installs(&self) -> bool {
        self.paths.iter().any(|path| self.profile.is_install_file(path))
    }

    /// Those that the head has.
    fn present_declarations(&self) -> impl Iterator<Item = &ChangedDeclaration> {
        self.declarations.iter().filter(|found| found.edit != Edit::Removed)
    }

    /// The folders of the packages whose code changed, apart from their tests. A library's is under `vendor/`.
    fn packages(&self) -> BTreeSet<String> {
        let declared = self.declarations.iter().map(|found| found.at.path()).filter(|path| !is_test_file(path));
        let others = self.unfollowed_folders.iter().chain(&self.libraries.folders).cloned();
        declared.map(|path| path.folder().to_owned()).chain(others).collect()
    }
}

fn is_go_file(path: &RepoPath) -> bool {
    path.name().ends_with(".go")
}

fn is_test_file(path: &RepoPath) -> bool {
    path.name().ends_with("_test.go")
}

fn is_vendored(path: &RepoPath) -> bool {
    path.is_under("vendor")
}

fn is_own_go_file(path: &RepoPath) -> bool {
    is_go_file(path) && !is_vendored(path) && !path.as_str().contains("/testdata/")
}

/// The folders around a file, innermost first, without the root.
fn enclosing_folders(path: &RepoPath) -> impl DoubleEndedIterator<Item = &str> {
    path.as_str().rmatch_indices('/').map(|(slash, _)| &path.as_str()[..slash])
}
