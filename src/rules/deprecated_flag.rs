//! A manifest passes a flag that is marked as deprecated.
//!
//! It may have no effect already, and the process stops starting once the flag is removed.
//!
//! Bad: `--secure-port=10351` after `MarkDeprecated("secure-port", …)`.
//!
//! Good: the flag that the deprecation message names, or none.

use super::{Context, Finding, Rule};

pub fn check(context: &Context) -> Vec<Finding> {
    context.launched(Rule::DeprecatedFlag)
}
