//! A manifest has an argument that cannot be parsed.
//!
//! The process exits at once.
//!
//! Bad: `--hail-interval=10`, or `--leader-elect false`.
//!
//! Good: `--hail-interval=10s` and `--leader-elect=false`.

use super::{Context, Finding, Rule};

pub fn check(context: &Context) -> Vec<Finding> {
    context.launched(Rule::BadArgument)
}
