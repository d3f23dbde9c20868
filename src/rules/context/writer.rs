//! Who changes what in API objects.

use super::RuleContext;
use crate::model::facts::{EffectFact, Facts};
use crate::model::survey::Part;

impl RuleContext<'_> {
    /// Every write and removal, with the part that makes it.
    pub fn changes(&self) -> impl Iterator<Item = (&Part<Facts>, &EffectFact)> {
        self.parts.iter().flat_map(|part| part.found.changes().map(move |change| (part, change)))
    }
}

/// As a message calls it.
pub fn actor(part: &Part<Facts>) -> String {
    part.controller.as_ref().map_or_else(|| part.component.clone(), |name| format!("`{name}`"))
}
