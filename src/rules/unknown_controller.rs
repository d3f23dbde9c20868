//! A manifest names a controller that the binary does not register.
//!
//! The name is ignored without a word, so the controller that was meant keeps its default.
//!
//! Bad: `--controllers=*,-shipstatus`.
//!
//! Good: `--controllers=*,-shipStatus`.

use super::{Facts, Finding};

pub const NAME: &str = "unknown-controller";

pub fn check(facts: &Facts) -> Vec<Finding> {
    facts.launched(NAME)
}
