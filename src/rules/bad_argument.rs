//! A manifest has an argument that cannot be parsed.
//!
//! The process exits at once.
//!
//! Bad: `--hail-interval=10`, or `--leader-elect false`.
//!
//! Good: `--hail-interval=10s` and `--leader-elect=false`.

use super::{Facts, Finding};

pub const NAME: &str = "bad-argument";

pub fn check(facts: &Facts) -> Vec<Finding> {
    facts.launched(NAME)
}
