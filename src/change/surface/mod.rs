//! The *surface* of one side: all that users and operators can see of it by name.

mod difference;
mod gather;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

pub use difference::{Alteration, Difference, SurfaceChange, SurfaceDoubt};

use crate::model::facts::{EffectTarget, FactKind, Requirements};
use crate::model::install::Server;
use crate::source::{Citation, Unresolved};

#[derive(Default, Serialize, Deserialize)]
pub struct Surface {
    entries: BTreeMap<Key, SurfaceEntry>,
    /// By component and kind, why there may be further entries.
    gaps: BTreeMap<(String, EntryKind), Unresolved>,
}

/// What makes two entries the same one on both sides.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    pub component: String,
    pub kind: EntryKind,
    pub name: String,
    pub scope: EntryScope,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum EntryKind {
    Flag,
    Gate,
    Controller,
    Plugin,
    /// What a manifest passes to the component.
    Argument,
    RbacRule,
    /// These two belong to no component, and are compared by `ApiChange`.
    ApiKind,
    ApiField,
    /// These three are of one controller, and are compared by `Behaviours`.
    Watch,
    Predicate,
    Effect(EffectTarget),
    /// Found by running the component.
    Fact(FactKind),
}

/// Where within its component an entry holds.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum EntryScope {
    /// Also for a call to a server that is not known.
    Anywhere,
    Server(Server),
    /// The name of an install method.
    Install(String),
}

#[derive(Serialize, Deserialize)]
struct SurfaceEntry {
    /// `None` if it has none, or that is not known.
    default: Option<DefaultValue>,
    attributes: Attributes,
    at: Citation,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum DefaultValue {
    /// As pflag prints it.
    Text(String),
    Switch(bool),
}

/// What can change about an entry, apart from its default.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Attributes {
    None,
    Flag { type_name: Option<String>, is_deprecated: bool },
    Gate { stage: Option<String> },
    Controller { needs: Requirements },
    Plugin { gates: Vec<String> },
    Argument { value: String },
    Metric { labels: Option<Vec<String>> },
}

impl Surface {
    /// Each component that may have further entries of this kind, and why.
    pub(super) fn gaps_of(&self, kind: EntryKind) -> impl Iterator<Item = (String, Unresolved)> {
        let of_kind = self.gaps.iter().filter(move |((_, open), _)| *open == kind);
        of_kind.map(|((component, _), why)| (component.clone(), why.clone()))
    }
}

impl EntryKind {
    /// The kinds that a command's `--help` lists.
    pub(super) const IN_HELP: [Self; 3] = [Self::Flag, Self::Gate, Self::Controller];

    /// Whether a command line, dashboard or client may rely on it.
    fn is_public(self) -> bool {
        match self {
            Self::Flag | Self::Gate | Self::Controller | Self::Plugin | Self::ApiKind | Self::ApiField => true,
            Self::Argument | Self::RbacRule | Self::Watch | Self::Predicate | Self::Effect(_) => false,
            Self::Fact(kind) => kind.is_public(),
        }
    }
}

/// As JSON spells it.
impl fmt::Display for EntryKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Flag => "flag",
            Self::Gate => "gate",
            Self::Controller => "controller",
            Self::Plugin => "plugin",
            Self::Argument => "argument",
            Self::RbacRule => "rbac-rule",
            Self::ApiKind => "api-kind",
            Self::ApiField => "api-field",
            Self::Watch => "watch",
            Self::Predicate => "predicate",
            Self::Effect(EffectTarget::Field) => "field-write",
            Self::Effect(what) => what.noun(),
            Self::Fact(kind) => return kind.fmt(f),
        })
    }
}
