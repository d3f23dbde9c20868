//! Findings that say that something never happens, which hold only if all of a component was followed.

use serde::{Deserialize, Serialize};

use super::{Context, PartFacts};
use crate::model::survey::{Part, by_component};
use crate::rules::Finding;
use crate::source::Unresolved;
use crate::wording::count;

/// What a gap in a run may hide.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Hidden {
    Anything,
    Metrics,
    Indexes,
    Webhooks,
}

#[derive(Serialize, Deserialize)]
pub struct Gap {
    pub hides: Hidden,
    pub why: Unresolved,
}

impl Context<'_> {
    /// What `find` misses in each component's parts.
    pub fn absences(&self, subject: Hidden, find: impl Fn(&[Part<PartFacts>]) -> Vec<Finding>) -> Vec<Finding> {
        by_component(self.parts).flat_map(|parts| self.unless_hidden(subject, parts, find(parts))).collect()
    }

    /// `findings`, or else one unresolved row if a gap in `parts` may hide what they miss.
    pub fn unless_hidden(&self, subject: Hidden, parts: &[Part<PartFacts>], findings: Vec<Finding>) -> Vec<Finding> {
        let mut gaps = parts.iter().flat_map(|part| &part.found.gaps);
        let gap = gaps.find(|gap| gap.hides == subject || gap.hides == Hidden::Anything);
        let (Some(Gap { why, .. }), Some(first)) = (gap, findings.first()) else { return findings };

        let withheld = count(findings.len(), "possible finding");
        let what = format!("{withheld} of `{}` could not be decided: {}", first.rule, why.what);
        self.checkout.note([Unresolved::new(why.at.clone(), what)]);
        Vec::new()
    }
}
