//! A manifest's `--controllers` turns every controller off.
//!
//! The process runs, and does nothing.
//!
//! Bad: `--controllers=-beacon`.
//!
//! Good: `--controllers=*,-beacon`.

use super::Facts;
use crate::answer::Finding;

pub const NAME: &str = "nothing-enabled";

pub fn check(facts: &Facts) -> Vec<Finding> {
    facts.launched(NAME)
}
