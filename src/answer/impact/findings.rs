//! The findings that a change introduces, as a review shows them.

use crate::change::Change;
use crate::model::Checkout;
use crate::rules::{BadConfig, Config, Finding, search_overreach};

/// Those that the head's configuration lets through, each on a changed line.
pub fn for_review(head: &Checkout, change: &Change, introduced: Vec<Finding>) -> Result<Vec<Finding>, BadConfig> {
    let reported = Config::read(head.snapshot())?.reported(introduced);
    Ok(reported.into_iter().map(|finding| on_changed_line(change, finding)).collect())
}

/// The warnings for OpenSearch that the head's configuration lets through. They need no base.
pub fn about_search(head: &Checkout, change: &Change) -> Result<Vec<Finding>, BadConfig> {
    let warnings = search_overreach(head, change);
    if warnings.is_empty() { Ok(warnings) } else { Ok(Config::read(head.snapshot())?.reported(warnings)) }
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
