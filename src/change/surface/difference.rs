//! One side's surface minus the other's.

use itertools::Itertools;

use super::{Attributes, DefaultValue, EntryScope, Key, Surface, SurfaceEntry};
use crate::source::{Citation, Unresolved};

/// Both lists have incompatible differences first, then the other public ones.
#[derive(Default)]
pub struct SurfaceChange {
    pub differences: Vec<Difference>,
    /// What may only seem to differ, because one side is not all known.
    pub doubtful: Vec<(Difference, SurfaceDoubt)>,
}

pub struct Difference {
    pub key: Key,
    pub alteration: Alteration,
    /// In the base for what was removed.
    pub at: Citation,
}

pub enum Alteration {
    Added { default: Option<DefaultValue>, attributes: Attributes },
    Removed,
    Default { old: Option<DefaultValue>, new: Option<DefaultValue> },
    Attributes { old: Attributes, new: Attributes },
}

pub enum SurfaceDoubt {
    /// The head's list of this kind is open.
    HiddenInHead(Unresolved),
    HiddenInBase(Unresolved),
    /// The head makes the same call here, to a server that is not known.
    UnknownServer(Citation),
    DefaultKnownOnOneSide,
    LabelsKnownOnOneSide,
}

impl SurfaceChange {
    pub fn between(base: &Surface, head: &Surface) -> Self {
        let keys = base.entries.keys().merge(head.entries.keys()).dedup();
        let all = keys.filter_map(|key| Difference::between(key, base.entries.get(key), head.entries.get(key)));

        let mut change = Self::default();
        for difference in all.sorted_by_cached_key(Difference::rank) {
            match difference.doubt(base, head) {
                Some(doubt) => change.doubtful.push((difference, doubt)),
                None => change.differences.push(difference),
            }
        }
        change
    }
}

impl Difference {
    /// Whether a command line, dashboard or client that worked before may stop working, or behave otherwise.
    pub fn is_incompatible(&self) -> bool {
        self.key.kind.is_public() && matches!(self.alteration, Alteration::Removed | Alteration::Default { .. })
    }

    fn between(key: &Key, old: Option<&SurfaceEntry>, new: Option<&SurfaceEntry>) -> Option<Self> {
        let alteration = match (old, new) {
            (None, Some(new)) => Alteration::Added { default: new.default.clone(), attributes: new.attributes.clone() },
            (Some(_), None) => Alteration::Removed,
            (Some(old), Some(new)) if old.default != new.default => {
                Alteration::Default { old: old.default.clone(), new: new.default.clone() }
            }
            (Some(old), Some(new)) if old.attributes != new.attributes => {
                Alteration::Attributes { old: old.attributes.clone(), new: new.attributes.clone() }
            }
            _ => return None,
        };
        Some(Self { key: key.clone(), alteration, at: new.or(old)?.at.clone() })
    }

    /// What matters most to users first, then alphabetically.
    fn rank(&self) -> impl Ord + use<> {
        let Key { kind, name, scope, .. } = &self.key;
        let scope = match scope {
            EntryScope::Anywhere => String::new(),
            EntryScope::Server(server) => server.to_string(),
            EntryScope::Install(method) => method.clone(),
        };
        (!self.is_incompatible(), !kind.is_public(), kind.to_string(), name.clone(), scope)
    }

    /// Why both sides may be the same all the same.
    fn doubt(&self, base: &Surface, head: &Surface) -> Option<SurfaceDoubt> {
        let list = (self.key.component.clone(), self.key.kind);

        match &self.alteration {
            Alteration::Added { .. } => base.gaps.get(&list).cloned().map(SurfaceDoubt::HiddenInBase),
            Alteration::Removed => {
                head.gaps.get(&list).cloned().map(SurfaceDoubt::HiddenInHead).or_else(|| self.to_unknown_server(head))
            }
            Alteration::Default { old, new } => {
                (old.is_some() != new.is_some()).then_some(SurfaceDoubt::DefaultKnownOnOneSide)
            }
            Alteration::Attributes { old, new } => {
                [old, new].contains(&&Attributes::Metric { labels: None }).then_some(SurfaceDoubt::LabelsKnownOnOneSide)
            }
        }
    }

    fn to_unknown_server(&self, head: &Surface) -> Option<SurfaceDoubt> {
        let vague = head.entries.get(&Key { scope: EntryScope::Anywhere, ..self.key.clone() })?;
        Some(SurfaceDoubt::UnknownServer(vague.at.clone()))
    }
}
