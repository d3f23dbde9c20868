//! The findings that a change introduces, as its reviewer needs them.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Config, Finding, Severity};
use crate::source::Citation;
use crate::wording::and_list;

/// The note that stands for a finding which only the change's own edit of the configuration hides.
pub(super) fn silenced(finding: Finding, hidden_by: Citation) -> Finding {
    let message =
        format!("this change edits `{}` to hide a new {}: {}", Config::FILE, finding.severity.name(), finding.message);

    Finding { severity: Severity::Note, silenced: Some(finding.severity), message, ..finding }
        .related("hidden here", hidden_by)
}

/// Joins the findings that say the same of several components or install methods. The loud ones come first.
pub fn one_for_each_cause(findings: Vec<Finding>) -> Vec<Finding> {
    let mut by_cause: IndexMap<_, Vec<Finding>> = IndexMap::new();
    for (position, finding) in findings.into_iter().sorted().enumerate() {
        let rest = finding.subject.as_ref().map(|subject| finding.message.replacen(subject, "", 1)).ok_or(position);
        by_cause.entry((finding.rule, finding.severity.name(), rest)).or_default().push(finding);
    }

    by_cause.into_values().filter_map(joined).sorted_by_key(|finding| !finding.is_loud()).collect()
}

fn joined(alike: Vec<Finding>) -> Option<Finding> {
    let mut alike = alike.into_iter();
    let (mut first, others) = (alike.next()?, alike.collect_vec());

    let subjects =
        others.iter().filter(|other| other.subject != first.subject).filter_map(|other| other.subject.as_ref());
    let subjects = and_list(subjects);
    if !subjects.is_empty() {
        first.message += &format!(". The same goes for {subjects}");
    }

    for Finding { subject, at, related, faults, .. } in others {
        let related = related.into_iter().map(|place| (place.label, place.at));
        first = first.related_all([(subject.unwrap_or_default(), at)].into_iter().chain(related));
        first.faults.extend(faults);
    }
    Some(first)
}
