//! A component has several replicas, and leader election is off.
//!
//! All of them act on the same objects at once.
//!
//! Bad: `replicas: 2` with `--leader-elect=false`.
//!
//! Good: one replica, or leader election.

use super::{Facts, Finding};

pub const NAME: &str = "replicas-without-election";

pub fn check(facts: &Facts) -> Vec<Finding> {
    facts.launched(NAME)
}
