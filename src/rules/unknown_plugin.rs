//! A manifest names a scheduler plugin that the binary does not register.
//!
//! The name is ignored without a word, so the plugin that was meant keeps its default.
//!
//! Bad: `--plugins=*,-Tonnage`.
//!
//! Good: a plugin that `karmap plugins` lists.

use super::{Context, Finding, Rule};

pub fn check(context: &Context) -> Vec<Finding> {
    context.launched(Rule::UnknownPlugin)
}
