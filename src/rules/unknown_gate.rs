//! A manifest sets a feature gate that the binary does not define.
//!
//! The process exits at once.
//!
//! Bad: `--feature-gates=FastLanes=true`.
//!
//! Good: a gate that `karmap gates` lists.

use super::{Context, Finding, Rule};

pub fn check(context: &Context) -> Vec<Finding> {
    context.launched(Rule::UnknownGate)
}
