//! A manifest sets a feature gate that the binary does not define.
//!
//! The process exits at once.
//!
//! Bad: `--feature-gates=FastLanes=true`.
//!
//! Good: a gate that `karmap gates` lists.

use super::{Facts, Finding};

pub const NAME: &str = "unknown-gate";

pub fn check(facts: &Facts) -> Vec<Finding> {
    facts.launched(NAME)
}
