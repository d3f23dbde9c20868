//! What do the supplied objects say of each cluster, for one binding?

mod describe;
mod missing;
mod sentences;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::Error;
use super::explanation::{Basis, ConsultedPlace, choose, only};
use crate::karmada::mirror::Table;
use crate::karmada::placement::binding::{Binding, Policy, ResourceReference, TargetCluster};
use crate::karmada::placement::cluster::Cluster;
use crate::karmada::placement::code::{Filter, SchedulerCode};
use crate::karmada::placement::diagnosis::{ClusterStanding, Diagnosis, Observed, SchedulingObjects};
use crate::karmada::placement::division::{Share, Strategy};
use crate::karmada::placement::eligibility::{ClusterVerdict, TermState};
use crate::karmada::placement::evidence::Evidence;
use crate::karmada::placement::reason::{ClusterReason, StepOutcome};
use crate::karmada::placement::replicas::Assignment;
use crate::model::Checkout;
use crate::source::Citation;
use crate::supplied::{InputLine, SuppliedError, SuppliedFile, log, objects};

pub struct PlacementRequest<'r> {
    pub binding: &'r SuppliedFile,
    /// Picks one of several bindings, by `NAME` or `NAMESPACE/NAME`.
    pub name: Option<&'r str>,
    pub clusters: &'r SuppliedFile,
    pub policy: Option<&'r SuppliedFile>,
    pub events: Option<&'r SuppliedFile>,
    pub log: Option<&'r SuppliedFile>,
}

#[derive(Serialize, JsonSchema)]
pub struct PlacementExplanation {
    pub binding: BindingSummary,
    pub terms: Vec<TermRow>,
    pub clusters: Vec<ClusterRow>,
    pub replicas: Option<ReplicaDivision>,
    pub evidence: Vec<EvidenceRow>,
    pub notes: Vec<String>,
    pub filters: Vec<FilterRow>,
    #[serde(flatten)]
    pub basis: Basis,
}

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

pub fn answer(checkout: &Checkout, request: &PlacementRequest, table: &Table) -> Result<PlacementExplanation, Error> {
    let binding = pick(objects::read(request.binding)?, request.name)?;
    let (clusters, mut scheduler): (Result<Vec<Cluster>, _>, _) =
        rayon::join(|| objects::read(request.clusters), || SchedulerCode::read(checkout, table));
    let clusters = clusters?;
    let policies: Option<Vec<Policy>> = request.policy.map(objects::read).transpose()?;
    let events = request.events.map(objects::read).transpose()?.unwrap_or_default();
    let log = request.log.map(log::read).transpose()?;

    log.iter().for_each(|log| scheduler.heed(log));
    let (policies, log) = (policies.as_deref(), log.as_ref());
    let objects = SchedulingObjects { binding: &binding, clusters: &clusters, policies, events: &events, log };
    let diagnosis = Diagnosis::new(&scheduler, &objects);

    let inputs = [Some(request.binding), Some(request.clusters), request.policy, request.events, request.log];
    let mut basis = Basis::new(inputs);
    diagnosis.consulted.iter().for_each(|code| basis.consult(checkout, code));
    missing::list(&mut basis, checkout.profile(), &binding, &diagnosis);

    let Diagnosis { terms, first_term_at, clusters, assignment, evidence, caveats, .. } = diagnosis;
    let notes = sentences::STANDING_NOTES.into_iter().chain(caveats.into_iter().map(sentences::caveat));
    Ok(PlacementExplanation {
        binding: BindingSummary::from(&binding),
        terms: terms.into_iter().map(|(name, state)| TermRow { name, state, at: first_term_at.clone() }).collect(),
        clusters: clusters.into_iter().map(ClusterRow::from).collect(),
        replicas: assignment.map(|assignment| ReplicaDivision::new(binding.spec.replicas, assignment)),
        evidence: evidence.into_iter().map(EvidenceRow::from).collect(),
        notes: notes.map(str::to_owned).collect(),
        filters: scheduler.filters.iter().map(FilterRow::from).collect(),
        basis,
    })
}

fn pick(bindings: Vec<Binding>, name: Option<&str>) -> Result<Binding, Error> {
    let is_named = |binding: &Binding| name.is_none_or(|name| name == binding.name() || name == binding.key());
    let (named, others): (Vec<_>, Vec<_>) = bindings.into_iter().partition(is_named);
    if named.is_empty() {
        let problem = format!("no supplied binding is named {:?}", name.unwrap_or_default());
        return Err(choose(problem, "--name", others.iter().map(Binding::key)));
    }

    let binding = only(named, "binding", "--name", Binding::key)?;
    match binding.spec.clusters.iter().map(|target| &target.name).duplicates().next() {
        Some(name) => {
            Err(SuppliedError::BadObject(binding.at.clone(), format!("`spec.clusters` has {name:?} twice")).into())
        }
        None => Ok(binding),
    }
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
    fn new(total: u32, Assignment { strategy, counting, agrees, at }: Assignment) -> Self {
        Self { total, strategy, explanation: sentences::counting(counting).to_owned(), agrees, at }
    }
}
