//! A component's probe asks a port that its flags do not open to the kubelet.
//!
//! The pod is restarted over and over, or is never ready.
//!
//! Bad: a probe on port 9441 with `--health-probe-bind-address=:9440`.
//!
//! Good: the same port, on an address other than loopback.

use super::Facts;
use crate::answer::Finding;

pub const NAME: &str = "probe-port";

pub fn check(facts: &Facts) -> Vec<Finding> {
    facts.launched(NAME)
}
