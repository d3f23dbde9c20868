//! The two sides of a change.

use std::collections::BTreeSet;

use super::change::Change;
use crate::answer::{Answer, Error};
use crate::model::{Checkout, Target};
use crate::source::{Patched, RepoPath, Snapshot, differing};
use crate::supplied::Input;
use crate::wording::count;

pub enum Request {
    /// Since the merge base with the default branch.
    Branch,
    Since(String),
    Patch(Input),
    /// `PATH` or `PATH:LINE`, as typed.
    Planned(Vec<String>),
}

/// A planned change has no base.
pub fn with_change<R>(
    target: &Target,
    request: &Request,
    analyse: impl FnOnce(Option<&Checkout>, &Checkout, Change) -> Result<R, Error>,
) -> Result<Answer<R>, Error> {
    let head = target.open()?;
    let (old_target, base, head, candidates, compared) = match request {
        Request::Planned(places) => {
            return target.answer(&head, |checkout| analyse(None, checkout, Change::planned(checkout, places)?));
        }
        Request::Patch(input) => {
            let Patched { overlay, is_applied } = Patched::read(&input.text()?, &head)?;
            let (paths, other) = (BTreeSet::from_iter(overlay.keys().cloned()), target.open()?.with_overlay(overlay));
            match is_applied {
                true => (
                    target.without_cache(),
                    other,
                    head,
                    paths,
                    format!("`{}`, which the tree already has", input.name()),
                ),
                false => (
                    target.clone(),
                    head,
                    other,
                    paths,
                    format!("`{}`; lines are those of the tree with it applied", input.name()),
                ),
            }
        }
        Request::Since(base) => since(target, head, base)?,
        Request::Branch => since(target, head, &target.repository()?.default_branch()?)?,
    };
    target.store.expect_two_sides();
    let paths = differing(&base, &head, candidates);
    let compared = format!("{} in {compared}", count(paths.len(), "file"));
    let both = old_target.answer(&base, |base| {
        target.answer(&head, |head| analyse(Some(base), head, Change::between(base, head, paths, compared)))
    })?;
    // What could not be read on the old side has no place in the new one.
    let mut answer = both.report;
    let unread = both
        .unresolved
        .iter()
        .filter(|found| found.what.contains("could not be read") || found.what.contains("only what parsed"));
    answer.unresolved.extend(unread.map(|found| found.elsewhere("the base")));
    Ok(answer)
}

fn since(
    target: &Target,
    head: Snapshot,
    name: &str,
) -> Result<(Target, Snapshot, Snapshot, BTreeSet<RepoPath>, String), Error> {
    let commit = target.fork_point(name)?;
    let base = target.at(&commit).open()?;
    let candidates = head.may_differ_from(&base)?;
    let named = if commit.starts_with(name) { String::new() } else { format!(" (`{name}`)") };
    Ok((target.at(&commit), base, head, candidates, format!("the change since {commit:.9}{named}")))
}
