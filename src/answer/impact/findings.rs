//! The findings that a change introduces, as a review shows them.

use crate::change::{Change, Companion, with_one_for_flag_docs};
use crate::model::Checkout;
use crate::rules::{BadConfig, Config, Finding, one_for_each_cause, search_overreach};

/// Those of `introduced`, and of the warnings for OpenSearch, that the configuration lets through. Each is on a changed
/// line. A planned change has no base.
pub fn for_review(
    base: Option<&Checkout>,
    head: &Checkout,
    change: &Change,
    introduced: Vec<Finding>,
) -> Result<Vec<Finding>, BadConfig> {
    let all = [introduced, search_overreach(head, change)].concat();
    if all.is_empty() && base.is_none() {
        return Ok(all);
    }

    // The change may be the one that repairs the file.
    let earlier = Config::read(base.unwrap_or(head).snapshot()).unwrap_or_default();
    let reported = Config::read(head.snapshot())?.reported_after(&earlier, all);

    Ok(one_for_each_cause(reported).into_iter().map(|finding| on_changed_line(change, finding)).collect())
}

/// A file that a finding already sends the reviewer to needs no second mention.
pub fn remaining_companions(mut companions: Vec<Companion>, findings: &[Finding]) -> Vec<Companion> {
    let loud = findings.iter().filter(|finding| finding.is_loud());
    let cited = loud.flat_map(|finding| finding.related.iter().map(|related| &related.at).chain([&finding.at]));
    let files = Vec::from_iter(cited.map(|at| at.path()));

    companions.retain(|companion| !files.contains(&companion.at.path()));
    with_one_for_flag_docs(companions)
}

/// A review shows only what is on a changed line, so a finding is put there, with its own place as a related one.
fn on_changed_line(change: &Change, mut finding: Finding) -> Finding {
    if change.touches(finding.at.path()) {
        return finding;
    }

    let position = finding.related.iter().position(|related| change.touches(related.at.path()));
    let related = position.map(|position| finding.related.remove(position).at);
    let Some(changed) = related.or_else(|| change.first_line.clone()) else { return finding };

    let own = std::mem::replace(&mut finding.at, changed);
    finding.related("not touched by this change", own)
}
