//! What a request does, as RBAC names it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// In alphabetical order, which is how they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Verb {
    /// Of a request that is not known.
    Any,
    Approve,
    Bind,
    Create,
    Delete,
    DeleteCollection,
    Escalate,
    Get,
    List,
    Patch,
    Sign,
    Update,
    Watch,
}

impl Verb {
    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "*",
            Self::Approve => "approve",
            Self::Bind => "bind",
            Self::Create => "create",
            Self::Delete => "delete",
            Self::DeleteCollection => "deletecollection",
            Self::Escalate => "escalate",
            Self::Get => "get",
            Self::List => "list",
            Self::Patch => "patch",
            Self::Sign => "sign",
            Self::Update => "update",
            Self::Watch => "watch",
        }
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
