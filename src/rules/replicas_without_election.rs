//! A component has several replicas, and leader election is off.
//!
//! All of them act on the same objects at once.
//!
//! Bad: `replicas: 2` with `--leader-elect=false`.
//!
//! Good: one replica, or leader election.

use super::context::launch::breach;
use super::{Finding, Rule, RuleContext};
use crate::karmada::launch::ComponentLaunch;
use crate::model::process::election::Election;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.in_deployments(in_launch)
}

pub(super) fn in_launch(launch: &ComponentLaunch) -> Option<Finding> {
    let replicas = launch.contract.as_ref()?.replicas.as_ref()?;
    let (Some(Election::Off), Some(count @ 2..)) = (&launch.process.election, replicas.count) else { return None };

    let message = format!("{count} replicas run with leader election off, so all of them work at once");
    Some(breach(launch, Rule::ReplicasWithoutElection, &replicas.at, None, &message))
}
