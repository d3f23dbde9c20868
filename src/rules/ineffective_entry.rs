//! An entry of `--controllers` or `--plugins` in a manifest has no effect.
//!
//! Another mention wins, or a gate keeps the controller or plugin from starting.
//!
//! Bad: `--controllers=*,tariff` with its gate off.
//!
//! Good: the gate on as well, and each name once.

use super::{Context, Finding, Rule};

pub fn check(context: &Context) -> Vec<Finding> {
    context.launched(Rule::IneffectiveEntry)
}
