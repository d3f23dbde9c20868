//! The events that a watch lets through to its controller.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::effect::subjects_read;
use super::{EffectSubject, EffectTarget};
use crate::model::object::ObjectRead;
use crate::program::HandleKind;
use crate::source::Citation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    Create,
    Update,
    Delete,
    /// From a channel.
    Generic,
}

/// From the strictest to the most open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Passage {
    Never,
    /// Only an update that changes something which is compared.
    OnChange,
    /// It depends on the object, or on what is not known.
    Sometimes,
    Always,
}

/// What a watch's predicates and handler make of one kind of event. Their subjects have the kind `*`.
#[derive(Clone, Serialize, Deserialize)]
pub struct EventFilter {
    pub passage: Passage,
    /// Whether they may hand work on by themselves, even for an event that they refuse.
    pub may_enqueue: bool,
    /// The function that runs first on the event.
    pub first_function: Option<Citation>,
    /// What they read of the object as it was before an update, each with its first place.
    pub compares: BTreeMap<EffectSubject, Citation>,
    /// What they read only of the object as it is.
    pub tests: BTreeMap<EffectSubject, Citation>,
    /// What they read of an update in which anything may have changed.
    pub after_a_change: BTreeSet<EffectSubject>,
}

impl EventKind {
    pub const OF_INFORMER: [Self; 3] = [Self::Create, Self::Update, Self::Delete];

    /// Of controller-runtime's predicates and handlers.
    pub fn method(self) -> &'static str {
        match self {
            Self::Create => "Create",
            Self::Update => "Update",
            Self::Delete => "Delete",
            Self::Generic => "Generic",
        }
    }

    /// Of their `Funcs`.
    pub fn function_field(self) -> &'static str {
        match self {
            Self::Create => "CreateFunc",
            Self::Update => "UpdateFunc",
            Self::Delete => "DeleteFunc",
            Self::Generic => "GenericFunc",
        }
    }
}

impl EventFilter {
    pub fn new(passage: Passage, reads: &[ObjectRead]) -> Self {
        let [compares, mut tests] = [true, false].map(|wanted| {
            let is_of_side = |read: &&ObjectRead| matches!(read.source.base.kind, HandleKind::Watched { is_old, .. } if is_old == wanted);
            let subjects = subjects_read(reads.iter().filter(is_of_side)).into_iter().rev();
            BTreeMap::from_iter(subjects.map(|(subject, at)| (subject.of_any_kind(), at)))
        });

        tests.retain(|subject, _| !compares.contains_key(subject));
        Self { passage, may_enqueue: false, first_function: None, compares, tests, after_a_change: BTreeSet::new() }
    }

    pub fn subjects(&self) -> impl Iterator<Item = &EffectSubject> {
        self.compares.keys().chain(self.tests.keys())
    }

    /// With those that are looked at only once something has changed.
    pub fn all_subjects(&self) -> BTreeSet<&EffectSubject> {
        self.subjects().chain(&self.after_a_change).collect()
    }

    /// Where it compares `changed`, or something that holds it. The generation stands for all of the spec.
    pub fn comparison_of(&self, changed: &EffectSubject) -> Option<(&EffectSubject, &Citation)> {
        let is_in_spec = changed.what == EffectTarget::Field && changed.name.split('.').next() == Some("spec");
        let mut compared = self.compares.iter().filter(|_| self.passage != Passage::Never);

        let direct = compared.clone().find(|(subject, _)| subject.overlaps(changed));
        direct.or_else(|| compared.find(|(subject, _)| is_in_spec && subject.name == "metadata.generation"))
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.method().to_lowercase())
    }
}
