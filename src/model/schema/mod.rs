//! The API as its Go types declare it.

mod crd;
mod generated;
mod kind;
mod lookup;
pub mod marker;
pub mod member;
mod overview;
mod presence;
mod reader;
mod spec;
mod stale;
mod structs;
mod table;
mod uses;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::program::FieldUsage;
pub use crd::CrdSchema;
pub use kind::{DeclaredKind, group_folder};
pub use lookup::{FieldLookupError, NamedField};
pub use marker::{Markers, unquoted};
pub use overview::FieldOverview;
pub use reader::LibraryStructs;
pub use spec::{FieldSpec, ValueLimit};
pub use stale::{StaleField, StaleOutput};
pub use structs::{ApiField, ApiSchema, parent_path};
pub use table::{FieldAlteration, FieldDifference, FieldTable};
pub use uses::{FieldSearch, FieldUse};

/// What code does with a field or a key of an API object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ObjectAccess {
    Writes,
    Removes,
    Reads,
}

impl std::fmt::Display for ObjectAccess {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Writes => "writes",
            Self::Removes => "removes",
            Self::Reads => "reads",
        })
    }
}
