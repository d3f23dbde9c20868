//! A manifest's `--controllers` or `--plugins` turns everything off.
//!
//! The process runs, and does nothing.
//!
//! Bad: `--controllers=-beacon`.
//!
//! Good: `--controllers=*,-beacon`.

use super::{Facts, Finding};

pub const NAME: &str = "nothing-enabled";

pub fn check(facts: &Facts) -> Vec<Finding> {
    facts.launched(NAME)
}
