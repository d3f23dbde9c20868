//! What an evaluation gives besides its text.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::MarkedText;
use crate::source::{Citation, Unresolved};

#[derive(Default)]
pub struct TemplateOutput {
    pub text: MarkedText,
    pub unresolved: Vec<Unresolved>,
    pub assumptions: Vec<Assumption>,
    pub reads: BTreeSet<ValueRead>,
}

/// A place where evaluation went on without knowing something.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Assumption {
    pub at: Citation,
    pub assumed: Assumed,
}

/// Each names the template or the opaque value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Assumed {
    OpaqueTemplate(Arc<str>),
    TrueCondition(Arc<str>),
    EmptyRange(Arc<str>),
}

impl From<Assumption> for Unresolved {
    fn from(Assumption { at, assumed }: Assumption) -> Self {
        let what = match assumed {
            Assumed::OpaqueTemplate(name) => format!("template `{name}` is not in the tree, so its text is not known"),
            Assumed::TrueCondition(name) => format!("`{name}` is not known, so the condition is taken to hold"),
            Assumed::EmptyRange(name) => format!("`{name}` is not known, so the range over it is taken to be empty"),
        };
        Self::new(at, what)
    }
}

/// The keys that lead from `.Values` to one value.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValuePath(Arc<[Arc<str>]>);

impl ValuePath {
    pub fn keys(&self) -> Vec<&str> {
        self.0.iter().map(|key| &**key).collect()
    }

    pub fn child(&self, key: &str) -> Self {
        Self(self.0.iter().cloned().chain([key.into()]).collect())
    }

    /// Whether this is `other` or lies under it.
    pub fn starts_with(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }
}

/// `.Values.image.tag`
impl fmt::Display for ValuePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(".Values")?;
        self.0.iter().try_for_each(|key| write!(f, ".{key}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ValueRead {
    pub path: ValuePath,
    pub usage: Usage,
    pub at: Citation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// Looked up. Of a map, this says nothing of its keys: it may only have been tested.
    Found,
    /// A map that was printed, ranged over or handed to a template outside the tree, so all under it counts as read.
    Whole,
    /// The path's last key does not exist.
    Missing,
}
