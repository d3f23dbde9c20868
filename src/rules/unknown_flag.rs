//! A manifest passes a flag that the binary does not define.
//!
//! The process exits at once.
//!
//! Bad: `--shore-kubeconfig` for a binary that has `--kubeconfig`.
//!
//! Good: a flag that `karmap flags` lists for that component.

use super::{Context, Finding, Rule};

pub fn check(context: &Context) -> Vec<Finding> {
    context.launched(Rule::UnknownFlag)
}
