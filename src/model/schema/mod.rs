//! The API as its Go types declare it.

mod kind;
pub mod marker;
pub mod member;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use kind::DeclaredKind;

/// What code does with a field or a key of an API object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ObjectAccess {
    Writes,
    Removes,
    Reads,
}
