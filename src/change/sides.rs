//! Opens the base and the head of a change.

use std::collections::BTreeSet;

use crate::model::Target;
use crate::source::{Patched, RepoPath, Snapshot, SourceError, differing};

pub struct Sides {
    /// What the base is examined through. The head's is the target that was asked.
    pub base_target: Target,
    pub base: Snapshot,
    pub head: Snapshot,
    /// The files that differ, sorted.
    pub paths: Vec<RepoPath>,
    pub comparison: Comparison,
}

/// What is compared with what.
pub enum Comparison {
    /// `typed` is the user's name for the commit, or for the branch that the change left there.
    Since {
        commit: String,
        typed: String,
    },
    /// `is_applied` says whether the tree is the patch's result, and not its starting point.
    Patch {
        name: String,
        is_applied: bool,
    },
    Planned,
}

impl Sides {
    /// From where the target left `revision`, or else the default branch.
    pub fn since(target: &Target, revision: Option<&str>) -> Result<Self, SourceError> {
        let head = target.open()?;
        let typed = match revision {
            Some(revision) => revision.to_owned(),
            None => target.repository()?.default_branch()?,
        };

        let commit = target.fork_point(&typed)?;
        let base_target = target.at(&commit);
        let base = base_target.open()?;

        let paths = differing(&base, &head, head.may_differ_from(&base)?);
        Ok(Self { base_target, base, head, paths, comparison: Comparison::Since { commit, typed } })
    }

    /// The target is one side, and the patch gives the other.
    pub fn around_patch(target: &Target, name: &str, patch: &str) -> Result<Self, SourceError> {
        let tree = target.open()?;
        let Patched { overlay, is_applied } = Patched::read(patch, &tree)?;
        let patched_paths = BTreeSet::from_iter(overlay.keys().cloned());
        let other_side = target.open()?.with_overlay(overlay);

        // The cache knows a base by its target, which would open the tree as it is.
        let (base_target, base, head) =
            if is_applied { (target.without_cache(), other_side, tree) } else { (target.clone(), tree, other_side) };

        let paths = differing(&base, &head, patched_paths);
        Ok(Self { base_target, base, head, paths, comparison: Comparison::Patch { name: name.to_owned(), is_applied } })
    }
}
