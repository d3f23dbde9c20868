//! Findings that say that something never happens, which hold only if all of a component was followed.

use super::RuleContext;
use crate::model::facts::{FactKind, Facts};
use crate::model::survey::{Part, by_component};
use crate::rules::Finding;
use crate::source::Unresolved;
use crate::wording::count;

impl RuleContext<'_> {
    /// What `find` misses in each component's parts. `missed` is the kind of fact that it looks for, if it is one.
    pub fn absences(&self, missed: Option<FactKind>, find: impl Fn(&[Part<Facts>]) -> Vec<Finding>) -> Vec<Finding> {
        by_component(self.parts).flat_map(|parts| self.unless_hidden(missed, parts, find(parts))).collect()
    }

    /// `findings`, or else one unresolved row if a gap in `parts` may hide what they miss.
    pub fn unless_hidden(
        &self,
        missed: Option<FactKind>,
        parts: &[Part<Facts>],
        findings: Vec<Finding>,
    ) -> Vec<Finding> {
        let gap = parts.iter().find_map(|part| part.found.gaps.first().or_else(|| part.found.blind_spot(missed?)));
        let (Some(why), Some(first)) = (gap, findings.first()) else { return findings };

        let withheld = count(findings.len(), "possible finding");
        let what = format!("{withheld} of `{}` could not be decided: {}", first.rule, why.what);
        self.checkout.note([Unresolved::new(why.at.clone(), what)]);
        Vec::new()
    }
}
