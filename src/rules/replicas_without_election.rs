//! A component has several replicas, and leader election is off.
//!
//! All of them act on the same objects at once.
//!
//! Bad: `replicas: 2` with `--leader-elect=false`.
//!
//! Good: one replica, or leader election.

use super::{Context, Finding, Rule};

pub fn check(context: &Context) -> Vec<Finding> {
    context.launched(Rule::ReplicasWithoutElection)
}
