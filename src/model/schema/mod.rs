//! The API as its Go types declare it.

pub mod member;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What code does with a field or a key of an API object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ObjectAccess {
    Writes,
    Removes,
    Reads,
}
