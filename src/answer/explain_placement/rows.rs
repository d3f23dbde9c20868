//! The parts of a diagnosis, as the answer has them.

use schemars::JsonSchema;
use serde::Serialize;

use super::sentences;
use crate::answer::explanation::ConsultedPlace;
use crate::karmada::placement::binding::{Binding, ResourceReference, TargetCluster};
use crate::karmada::placement::code::Filter;
use crate::karmada::placement::diagnosis::{ClusterStanding, Observed};
use crate::karmada::placement::division::{Share, Strategy};
use crate::karmada::placement::eligibility::{ClusterVerdict, TermState};
use crate::karmada::placement::evidence::Evidence;
use crate::karmada::placement::reason::{ClusterReason, StepOutcome};
use crate::karmada::placement::replicas::Assignment;
use crate::source::Citation;
use crate::supplied::InputLine;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ExplainPlacementIdentity")]
pub struct BindingSummary {
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub uid: Option<String>,
    pub generation: Option<i64>,
    pub workload: ResourceReference,
    /// From `spec.clusters`.
    pub targets: Vec<TargetCluster>,
    pub input: InputLine,
}

#[derive(Serialize, JsonSchema)]
pub struct TermRow {
    pub name: String,
    pub state: TermState,
    pub at: Citation,
}

#[derive(Serialize, JsonSchema)]
pub struct FilterRow {
    pub name: String,
    pub modelled: bool,
    pub conditional: bool,
    pub at: Citation,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ExplainPlacementRow")]
pub struct ClusterRow {
    pub name: String,
    pub observed: Observed,
    /// For a rejected cluster, what says so.
    pub rejection: Option<EvidenceRow>,
    pub policy: ClusterVerdict,
    /// The filters that fail or cannot be decided.
    pub reasons: Vec<ReasonRow>,
    /// The filters that it passes only because it is a target.
    pub exemptions: Vec<ReasonRow>,
    /// The overflow entry that alone lets it in.
    pub overflow: Option<String>,
    pub replicas: Option<u32>,
    pub weight: Option<u64>,
    pub expected_replicas: Option<Share>,
    /// Null for a target whose Cluster object was not supplied.
    pub input: Option<InputLine>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Reason")]
pub struct ReasonRow {
    pub filter: String,
    pub outcome: StepOutcome,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Citation>,
    /// The part of the shared matcher that decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matcher: Option<ConsultedPlace>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Evidence")]
pub struct EvidenceRow {
    pub input: InputLine,
    pub says: String,
    pub stale: bool,
    /// Why it does not describe the binding as supplied.
    pub stale_because: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Replicas")]
pub struct ReplicaDivision {
    pub total: u32,
    pub strategy: Strategy,
    pub explanation: String,
    /// Whether `spec.clusters` has the expected counts; null when there are no expectations or no targets.
    pub agrees: Option<bool>,
    pub at: Citation,
}

impl From<&Binding> for BindingSummary {
    fn from(binding: &Binding) -> Self {
        Self {
            kind: binding.kind.clone(),
            namespace: binding.metadata.namespace.clone(),
            name: binding.name().to_owned(),
            uid: binding.metadata.uid.clone(),
            generation: binding.metadata.generation,
            workload: binding.spec.resource.clone(),
            targets: binding.spec.clusters.clone(),
            input: binding.at.clone(),
        }
    }
}

impl From<&Filter> for FilterRow {
    fn from(filter: &Filter) -> Self {
        Self {
            name: filter.name.clone(),
            modelled: filter.code.is_known(),
            conditional: filter.doubt.is_some(),
            at: filter.registered_at.clone(),
        }
    }
}

impl From<ClusterStanding> for ClusterRow {
    fn from(standing: ClusterStanding) -> Self {
        let reasons = standing.reasons.into_iter().map(ReasonRow::from);
        let (exemptions, reasons) = reasons.partition(|reason| reason.outcome == StepOutcome::Exempt);

        Self {
            name: standing.name,
            observed: standing.observed,
            rejection: standing.rejection.map(EvidenceRow::from),
            policy: standing.verdict,
            reasons,
            exemptions,
            overflow: standing.overflow,
            replicas: standing.replicas,
            weight: standing.weight,
            expected_replicas: standing.expected_replicas,
            input: standing.input,
        }
    }
}

impl From<ClusterReason> for ReasonRow {
    fn from(reason: ClusterReason) -> Self {
        Self {
            filter: sentences::step(&reason.raised_by).to_owned(),
            outcome: reason.outcome,
            message: sentences::reason(&reason),
            at: reason.at,
            matcher: reason.matcher.map(|at| ConsultedPlace { at }),
        }
    }
}

impl From<Evidence> for EvidenceRow {
    fn from(Evidence { input, shows, stale }: Evidence) -> Self {
        let (says, stale_because) = (sentences::observation(shows), stale.map(sentences::staleness));
        Self { input, says, stale: stale_because.is_some(), stale_because }
    }
}

impl ReplicaDivision {
    pub fn new(total: u32, Assignment { strategy, counting, agrees, at }: Assignment) -> Self {
        Self { total, strategy, explanation: sentences::counting(counting).to_owned(), agrees, at }
    }
}
