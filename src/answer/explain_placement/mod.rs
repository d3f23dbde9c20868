//! What do the supplied objects say of each cluster, for one binding or for the one that a policy would make?

mod describe;
mod missing;
mod propagation;
mod rows;
mod sentences;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::Error;
use super::explanation::{Basis, choose, only};
use crate::karmada::mirror::Table;
use crate::karmada::placement::binding::Binding;
use crate::karmada::placement::cluster::Cluster;
use crate::karmada::placement::code::SchedulerCode;
use crate::karmada::placement::diagnosis::{Diagnosis, SchedulingObjects};
use crate::karmada::placement::policy::Policy;
use crate::karmada::propagation::Propagation;
use crate::model::Checkout;
use crate::supplied::objects::{self, PrintedForm};
use crate::supplied::scheduling::SchedulerLog;
use crate::supplied::{SuppliedError, SuppliedFile};
use propagation::PropagationRow;
use rows::{BindingSummary, ClusterRow, EvidenceRow, FilterRow, ReplicaDivision, TermRow};

pub struct PlacementRequest<'r> {
    pub binding: Option<&'r SuppliedFile>,
    /// Picks one of several bindings, or without a binding one of several policies, by `NAME` or `NAMESPACE/NAME`.
    pub name: Option<&'r str>,
    pub clusters: &'r SuppliedFile,
    pub policy: Option<&'r SuppliedFile>,
    pub workload: Option<&'r SuppliedFile>,
    /// That of the controller-manager.
    pub manifest: Option<&'r SuppliedFile>,
    pub events: Option<&'r SuppliedFile>,
    pub log: Option<&'r SuppliedFile>,
}

#[derive(Serialize, JsonSchema)]
pub struct PlacementExplanation {
    /// Null if none was supplied.
    pub binding: Option<BindingSummary>,
    /// The step before the binding, for each workload. Empty for a binding without a workload.
    pub propagation: Vec<PropagationRow>,
    /// Without a binding, the workload and the policy that `clusters` is about.
    pub foreseen_for: Option<String>,
    pub terms: Vec<TermRow>,
    pub clusters: Vec<ClusterRow>,
    pub replicas: Option<ReplicaDivision>,
    pub evidence: Vec<EvidenceRow>,
    pub notes: Vec<String>,
    pub filters: Vec<FilterRow>,
    #[serde(flatten)]
    pub basis: Basis,
}

pub fn answer(checkout: &Checkout, request: &PlacementRequest, table: &Table) -> Result<PlacementExplanation, Error> {
    request.check()?;
    let binding = request.binding.map(|input| pick(objects::read(input)?, request.name)).transpose()?;
    let (clusters, mut scheduler): (Result<Vec<Cluster>, _>, _) =
        rayon::join(|| objects::read(request.clusters), || SchedulerCode::read(checkout, table));
    let clusters = clusters?;
    let policies: Option<Vec<Policy>> = request.policy.map(objects::read).transpose()?;
    let workloads = request.workload.map(|input| propagation::workloads(checkout, input)).transpose()?;

    let PlacementRequest { policy, workload, manifest, events, log, .. } = *request;
    let mut basis = Basis::new([request.binding, Some(request.clusters), policy, workload, manifest, events, log]);
    basis.lacks_beyond_table(&clusters);

    let all_policies = policies.as_deref().unwrap_or_default();
    let asked = propagation::asked_policy(all_policies, request.name.filter(|_| binding.is_none()))?;
    let mut propagations = Vec::new();
    if binding.is_none() || workloads.is_some() {
        let detector = propagation::detector(checkout, request, table, &mut basis)?;
        let templates = propagation::templates(workloads.as_deref().unwrap_or_default(), all_policies, asked)?;
        propagations.extend(templates.into_iter().map(|template| detector.judge(template, all_policies, asked)));
    }
    let rows = propagations.iter().map(|one| PropagationRow::new(one, asked)).collect_vec();

    let (diagnosis, foreseen_for) = match &binding {
        Some(binding) => {
            let log = log.map(|log| SchedulerLog::read(log, &binding.key())).transpose()?;
            log.iter().for_each(|log| scheduler.heed(log));

            // A described binding has its events under it.
            let described = request.binding.filter(|_| binding.form == PrintedForm::Described);
            let events = events.map(objects::read).transpose()?;
            let events = events.or_else(|| objects::read(described?).ok()).unwrap_or_default();

            let (policies, log) = (policies.as_deref(), log.as_ref());
            let objects = SchedulingObjects { binding, clusters: &clusters, policies, events: &events, log };
            let diagnosis = Diagnosis::new(&scheduler, &objects);
            missing::list(&mut basis, checkout.profile(), binding, &diagnosis);
            (diagnosis, None)
        }
        None => {
            let first = propagations.iter().position_min_by_key(|one| one.state()).unwrap_or_default();
            let Propagation { template, policy, .. } = &propagations[first];
            let policy = policy.or(asked);
            missing::list_before_binding(&mut basis, checkout.profile(), request, template);

            let under = policy.iter().map(|policy| format!(" under {}", propagation::policy_name(policy))).join("");
            let diagnosis = Diagnosis::foreseen(&scheduler, &template.binding(policy), policy, &clusters);
            (diagnosis, Some(rows[first].workload.label() + &under))
        }
    };
    diagnosis.consulted.iter().for_each(|code| basis.consult(checkout, code));

    let Diagnosis { terms, first_term_at, clusters, assignment, evidence, caveats, .. } = diagnosis;
    let notes = sentences::STANDING_NOTES.into_iter().chain(caveats.into_iter().map(sentences::caveat));
    let replicas = binding.as_ref().zip(assignment);
    Ok(PlacementExplanation {
        binding: binding.as_ref().map(BindingSummary::from),
        propagation: rows,
        foreseen_for,
        terms: terms.into_iter().map(|(name, state)| TermRow { name, state, at: first_term_at.clone() }).collect(),
        clusters: clusters.into_iter().map(ClusterRow::from).collect(),
        replicas: replicas.map(|(binding, assignment)| ReplicaDivision::new(binding.spec.replicas, assignment)),
        evidence: evidence.into_iter().map(EvidenceRow::from).collect(),
        notes: notes.map(str::to_owned).collect(),
        filters: scheduler.filters.iter().map(FilterRow::from).collect(),
        basis,
    })
}

impl PlacementRequest<'_> {
    /// An input that was passed over would give a sure answer to another question.
    fn check(&self) -> Result<(), Error> {
        let (problem, help) = match self {
            Self { binding: None, policy: None, .. } => {
                ("there is neither a binding nor a policy", "give --binding or --policy")
            }
            Self { workload: Some(_), policy: None, .. } => {
                ("a workload is matched with policies", "give --policy too")
            }
            Self { binding: None, .. } if self.events.or(self.log).is_some() => {
                ("events and the scheduler's log are about a binding", "give --binding too")
            }
            Self { binding: Some(_), workload: None, manifest: Some(_), .. } => {
                ("the manifest bears only on whether a workload gets a binding", "give --workload too")
            }
            _ => return Ok(()),
        };
        Err(Error::Choice { problem: problem.to_owned(), help: help.to_owned() })
    }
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
