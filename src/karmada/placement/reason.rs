//! What a filter has against a cluster.

use schemars::JsonSchema;
use serde::Serialize;

use super::affinity::Mismatch;
use super::cluster::{ClusterPart, Taint};
use super::code::FilterDoubt;
use crate::source::Citation;

#[derive(Clone)]
pub struct ClusterReason {
    pub raised_by: SchedulingStep,
    pub outcome: StepOutcome,
    pub objection: Objection,
    /// Why the filter may not run, where that is all that keeps the objection from deciding.
    pub doubt: Option<FilterDoubt>,
    pub at: Option<Citation>,
    /// The part of the shared matcher that decides.
    pub matcher: Option<Citation>,
}

/// Where a cluster is stopped on its way to being eligible.
#[derive(Clone)]
pub enum SchedulingStep {
    /// The supplied objects.
    Input,
    /// The code that offers it to the filters.
    Scheduler,
    Filter(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "EligibilityOutcome")]
pub enum StepOutcome {
    Fails,
    Unresolved,
    Exempt,
}

#[derive(Clone)]
pub enum Objection {
    ClusterNotSupplied,
    NotShown(ClusterPart),
    PlacementNotSupplied,
    PipelineNotModelled,
    FilterNotModelled,
    BeingDeleted,
    NotReady,
    LacksApi {
        api_version: String,
        kind: String,
    },
    /// A graceful eviction task, with its reason.
    BeingEvicted(String),
    /// The other bindings of this affinity group decide.
    InGroup(String),
    Taint(Taint),
    /// It lacks this field, by which replicas are to be spread.
    CannotSpread(&'static str),
    Affinity(Mismatch),
    /// A term of `clusterAffinities`, or one of its overflow entries.
    Term {
        name: String,
        is_overflow: bool,
        mismatches: Vec<Mismatch>,
    },
    /// It is not known which term applies, and it does not match them all.
    MatchesSomeTerms,
}

impl ClusterReason {
    pub(super) fn new(
        raised_by: SchedulingStep,
        outcome: StepOutcome,
        objection: Objection,
        at: Option<Citation>,
    ) -> Self {
        Self { raised_by, outcome, objection, doubt: None, at, matcher: None }
    }
}
