//! A manifest's `--controllers` or `--plugins` turns everything off.
//!
//! The process runs, and does nothing.
//!
//! Bad: `--controllers=-beacon`.
//!
//! Good: `--controllers=*,-beacon`.

use super::{Context, Finding, Rule};

pub fn check(context: &Context) -> Vec<Finding> {
    context.launched(Rule::NothingEnabled)
}
