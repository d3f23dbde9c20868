//! A manifest passes a value that the component's own validation refuses.
//!
//! The process exits at once.
//!
//! Bad: `--cargo-workers=0`, where `Validate` asks for at least 1.
//!
//! Good: a value that passes.

use super::{Context, Finding, Rule};

pub fn check(context: &Context) -> Vec<Finding> {
    context.launched(Rule::RejectedValue)
}
