//! What is found at one checkpoint, and what follows from it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::karmada::mirror::Mirror;
use crate::karmada::placement::affinity::Mismatch;
use crate::karmada::placement::cluster::{ClusterPart, ObjectCondition};
use crate::source::Citation;
use crate::supplied::InputLine;

pub struct VisibilityCheck {
    pub cause: VisibilityCause,
    /// The code that decides.
    pub at: Option<Citation>,
    /// The supplied line that decides.
    pub input: Option<InputLine>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ExplainSearchState")]
pub enum State {
    /// It does not decide what Search answers, or is decided elsewhere.
    Outside,
    Confirmed,
    /// The evidence, or a model of the code, is missing.
    Missing,
    Failing,
}

/// Registries go by their names.
pub enum VisibilityCause {
    NotModelled,
    DecidedElsewhere,
    /// Two or more of one state.
    Several(Vec<VisibilityCause>),

    // The APIService.
    ApiServiceNotSupplied,
    ApiServiceOfOtherGroup,
    /// With its `Available` condition.
    Availability(Option<ObjectCondition>),

    // A flag that turns a part of Search off.
    FlagsUnread,
    FlagAbsent(&'static str),
    ManifestNotSupplied,
    /// No container runs the binary of this name.
    NoContainer(String),
    ContainersDiffer(&'static str),
    /// The argument that sets it, and whether to true.
    FlagSet(String, bool),
    FlagValueUnknown(String),
    FlagValueInvalid(String),
    /// A variable among the arguments may hold it.
    FlagMayBeSet(&'static str),
    /// With its default, if that is known.
    FlagUnset(&'static str, Option<bool>),

    // The registries.
    KindNotSelected,
    /// What keeps each registry with the kind from the cluster.
    ClusterNotTargeted(Vec<(String, Vec<Mismatch>)>),
    Selected {
        registries: Vec<String>,
        covers_namespace: bool,
    },

    // The cluster. A condition is its `Ready` one.
    ClusterNotSupplied,
    NotShown(ClusterPart),
    ClusterBeingDeleted(Option<ObjectCondition>),
    /// It is not ready, and the revision does not ask.
    ReadinessIgnored(Option<ObjectCondition>),
    Readiness(Option<ObjectCondition>),
    ApiListed,
    ApiNotListed,
    ApiListIncomplete,

    // The backend.
    NoOpenSearch,
    /// This registry sets it.
    OpenSearch(String),

    // The proxy.
    NoProxy,
    NotSelectedForProxy,
    NamespaceIgnored,
    KeptFor(Vec<String>),
    /// These namespaces are kept, and the object's is not given.
    NamespaceNotGiven(Vec<String>),
    /// The registries differ on the namespace, and the revision does not merge them.
    LastRegistryWins,
    /// These namespaces are selected, and a registry that shares another cluster may add the object's.
    NamespaceMayLeak(Vec<String>),
    /// Only these namespaces are kept.
    NamespaceNotKept(Vec<String>),
}

impl VisibilityCause {
    fn state(&self) -> State {
        use VisibilityCause::*;

        match self {
            DecidedElsewhere => State::Outside,
            Several(causes) => causes.iter().map(Self::state).max().unwrap_or(State::Missing),
            Availability(Some(condition)) | Readiness(Some(condition)) if condition.is_true() => State::Confirmed,

            FlagSet(_, false) | FlagUnset(_, Some(false)) | Selected { .. } | ApiListed | NoOpenSearch => {
                State::Confirmed
            }
            NamespaceIgnored | KeptFor(_) => State::Confirmed,

            Availability(Some(_)) | FlagSet(_, true) | FlagUnset(_, Some(true)) | FlagValueInvalid(_) => State::Failing,
            KindNotSelected | ClusterNotTargeted(_) | ClusterBeingDeleted(_) | Readiness(_) => State::Failing,
            ApiNotListed | NotSelectedForProxy | NamespaceNotKept(_) => State::Failing,

            NotModelled | ApiServiceNotSupplied | ApiServiceOfOtherGroup | Availability(None) => State::Missing,
            FlagsUnread | FlagAbsent(_) | ManifestNotSupplied | NoContainer(_) | ContainersDiffer(_) => State::Missing,
            FlagValueUnknown(_) | FlagMayBeSet(_) | FlagUnset(_, None) => State::Missing,
            ClusterNotSupplied | ReadinessIgnored(_) | ApiListIncomplete | OpenSearch(_) | NoProxy => State::Missing,
            NotShown(_) | NamespaceNotGiven(_) | LastRegistryWins | NamespaceMayLeak(_) => State::Missing,
        }
    }
}

impl VisibilityCheck {
    pub fn state(&self) -> State {
        self.cause.state()
    }

    pub(super) fn new(cause: VisibilityCause) -> Self {
        Self { cause, at: None, input: None }
    }

    pub(super) fn at(self, at: Citation) -> Self {
        Self { at: Some(at), ..self }
    }

    pub(super) fn by(self, input: &InputLine) -> Self {
        Self { input: Some(input.clone()), ..self }
    }

    /// `check`, as long as karmap has a model of all this code.
    pub(super) fn mirroring(code: &[&Mirror], check: impl FnOnce() -> Self) -> Self {
        match code.iter().find(|code| !code.is_known()) {
            Some(changed) => Self::new(VisibilityCause::NotModelled).at(changed.change_at()),
            None => check(),
        }
    }

    /// The worse of the two. If they are equally bad, both causes count.
    pub(super) fn and(self, other: Self) -> Self {
        if other.state() > self.state() {
            other
        } else if other.state() < self.state() || other.state() == State::Confirmed {
            self
        } else {
            Self { cause: VisibilityCause::Several(vec![self.cause, other.cause]), ..self }
        }
    }
}
