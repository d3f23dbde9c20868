//! What is found at each step on the way from an object to its binding.

use schemars::JsonSchema;
use serde::Serialize;

use super::selection::Specificity;
use crate::karmada::placement::origin::PolicyKind;
use crate::karmada::placement::policy::Policy;
use crate::source::Citation;
use crate::supplied::InputLine;

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DetectorStage {
    Api,
    Namespace,
    Object,
    Policy,
    Overrides,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DetectorState {
    Passes,
    Unresolved,
    Stops,
}

pub struct DetectorStep<'s> {
    pub stage: DetectorStage,
    pub cause: DetectorCause<'s>,
    pub at: Citation,
    pub input: Option<InputLine>,
}

pub enum DetectorCause<'s> {
    NotModelled,
    /// The entries of this flag are not known, or one is no pattern that can be read.
    FlagNotKnown(&'static str),
    Listed {
        flag: &'static str,
        entry: String,
        is_default: bool,
    },

    ApiAlwaysSkipped,
    ApiWatched,

    NamespaceNotKnown,
    Reserved(&'s str),
    NamespaceWatched(&'s str),

    TokenSecret,
    /// It is a Secret, and only the object shows its type.
    MayBeTokenSecret,
    AuthenticationConfig,
    ClaimedByController(&'s str),

    NoPolicyMatches,
    /// It depends on what is not known of the template.
    ChoiceOpen,
    Chosen {
        policy: &'s Policy,
        lead: Option<Lead>,
    },
    /// The policy that is asked about loses to this one.
    Outranked {
        policy: &'s Policy,
        lead: Lead,
    },
    /// The policy that is asked about does not select it, and this one does.
    GoesElsewhere(&'s Policy),
    /// `keeps_out` says that the policy which is asked about is another.
    Claimed {
        kind: PolicyKind,
        name: &'s str,
        keeps_out: bool,
    },
    /// The same, but this policy may preempt it.
    MayBePreempted {
        name: &'s str,
        by: &'s Policy,
    },

    WaitsForOverrides(&'s [String]),
}

/// What puts one policy ahead of the next.
#[derive(Clone, Copy)]
pub enum Lead {
    Namespaced,
    Priority(i64),
    Selector(Specificity),
    Name,
}

impl DetectorCause<'_> {
    pub fn state(&self) -> DetectorState {
        use DetectorCause::*;

        match self {
            ApiWatched | NamespaceWatched(_) | Chosen { .. } | Claimed { keeps_out: false, .. } => {
                DetectorState::Passes
            }

            NotModelled | FlagNotKnown(_) | NamespaceNotKnown | MayBeTokenSecret => DetectorState::Unresolved,
            ChoiceOpen | MayBePreempted { .. } | WaitsForOverrides(_) => DetectorState::Unresolved,

            Listed { .. } | ApiAlwaysSkipped | Reserved(_) | TokenSecret | AuthenticationConfig => DetectorState::Stops,
            ClaimedByController(_) | NoPolicyMatches => DetectorState::Stops,
            Outranked { .. } | GoesElsewhere(_) | Claimed { .. } => DetectorState::Stops,
        }
    }
}

impl DetectorStage {
    pub(super) fn finds(self, cause: DetectorCause<'_>, at: Citation) -> DetectorStep<'_> {
        DetectorStep { stage: self, cause, at, input: None }
    }
}
