//! A condition in the code, as the facts about the scheduler and Search refer to it.

use serde::{Deserialize, Serialize};

use crate::program::Guard;
use crate::source::Citation;

/// One side of an `if` or the like.
#[derive(Serialize, Deserialize)]
pub struct Branch {
    pub at: Citation,
    /// The Go text of the condition.
    pub condition: String,
    /// False for the side on which it fails.
    pub holds: bool,
}

impl From<&Guard<'_>> for Branch {
    fn from(guard: &Guard) -> Self {
        Self { at: guard.site.cite(), condition: guard.source.to_owned(), holds: guard.holds }
    }
}
