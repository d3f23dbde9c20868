//! A manifest names a controller that the binary does not register.
//!
//! The name is ignored without a word, so the controller that was meant keeps its default.
//!
//! Bad: `--controllers=*,-shipstatus`.
//!
//! Good: `--controllers=*,-shipStatus`.

use super::{Context, Finding, Rule};

pub fn check(context: &Context) -> Vec<Finding> {
    context.launched(Rule::UnknownController)
}
