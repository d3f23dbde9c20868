//! What do the supplied objects say of each cluster, for one binding?

mod context;
mod describe;
mod evidence;
mod replicas;

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::Error;
use super::explanation::{Basis, choose, only};
use crate::karmada::mirror::Table;
use crate::karmada::placement::binding::{Binding, Placement, Policy, Reference, Target};
use crate::karmada::placement::cluster::Cluster;
use crate::karmada::placement::division::Share;
use crate::karmada::placement::eligibility::{Eligibility, Outcome, Reason, TermState, Verdict};
use crate::karmada::placement::scheduler::Scheduler;
use crate::model::Checkout;
use crate::source::Citation;
use crate::supplied::{Input, InputLine, SuppliedError, log, objects, scheduling};
use context::Context;
pub use evidence::Evidence;
pub use replicas::Replicas;

pub struct Request<'r> {
    pub binding: &'r Input,
    /// Picks one of several bindings, by `NAME` or `NAMESPACE/NAME`.
    pub name: Option<&'r str>,
    pub clusters: &'r Input,
    pub policy: Option<&'r Input>,
    pub events: Option<&'r Input>,
    pub log: Option<&'r Input>,
}

#[derive(Serialize, JsonSchema)]
pub struct Explanation {
    pub binding: Identity,
    pub terms: Vec<TermRow>,
    pub clusters: Vec<Row>,
    pub replicas: Option<Replicas>,
    pub evidence: Vec<Evidence>,
    pub notes: Vec<String>,
    pub filters: Vec<FilterRow>,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ExplainPlacementIdentity")]
pub struct Identity {
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub uid: Option<String>,
    pub generation: Option<i64>,
    pub workload: Reference,
    /// From `spec.clusters`.
    pub targets: Vec<Target>,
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

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ExplainPlacementObserved")]
pub enum Observed {
    Selected,
    Rejected,
    NotSelected,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ExplainPlacementRow")]
pub struct Row {
    pub name: String,
    pub observed: Observed,
    /// For a rejected cluster, what says so.
    pub rejection: Option<Evidence>,
    pub policy: Verdict,
    /// The filters that fail or cannot be decided.
    pub reasons: Vec<Reason>,
    /// The filters that it passes only because it is a target.
    pub exemptions: Vec<Reason>,
    /// The overflow entry that alone lets it in.
    pub overflow: Option<String>,
    pub replicas: Option<u32>,
    pub weight: Option<u64>,
    pub expected_replicas: Option<Share>,
    /// Null for a target whose Cluster object was not supplied.
    pub input: Option<InputLine>,
}

pub fn answer(checkout: &Checkout, request: &Request, table: &Table) -> Result<Explanation, Error> {
    let binding = pick(objects::read(request.binding)?, request.name)?;
    let (clusters, mut scheduler): (Result<Vec<Cluster>, _>, _) =
        rayon::join(|| objects::read(request.clusters), || Scheduler::read(checkout.program, table));
    let clusters = clusters?;
    let policies: Option<Vec<Policy>> = request.policy.map(objects::read).transpose()?;
    let events = request.events.map(objects::read).transpose()?;
    let log = request.log.map(log::read).transpose()?;
    for (name, at) in log.iter().flat_map(scheduling::disabled_plugins) {
        let named = scheduler.filters.iter_mut().filter(|filter| filter.name == name);
        named.for_each(|filter| filter.doubt = Some(format!("{at} says that it is disabled")));
    }

    let context = Context::new(&binding, policies.as_deref());
    let placement: Option<&Placement> = context.placement();
    let eligibility = Eligibility::of(&scheduler, &binding, placement, &clusters);
    let mut observations = evidence::collect(&binding, &clusters, events.as_deref(), log.as_ref());
    let mut rows = rows(&binding, &eligibility, &mut observations.rejections);
    let replicas =
        placement.map(|placement| replicas::explain(&scheduler.division, &binding, placement, &eligibility, &mut rows));

    let mut basis =
        Basis::new([Some(request.binding), Some(request.clusters), request.policy, request.events, request.log]);
    let term_loop = scheduler.term_loop(&binding.kind);
    let used = [
        (true, &scheduler.pipeline),
        (!eligibility.terms.is_empty(), term_loop),
        (replicas.is_some(), &scheduler.division),
    ];
    let used = used.into_iter().filter_map(|(is_used, code)| is_used.then_some(code));
    used.chain(scheduler.filters.iter().map(|filter| &filter.code)).for_each(|code| basis.consult(checkout, code));
    context.list_missing(&mut basis, &observations, &rows, replicas.as_ref());

    Ok(Explanation {
        notes: context.notes(&scheduler, &eligibility, &rows),
        terms: Vec::from_iter(eligibility.terms.iter().map(|(term, state)| TermRow {
            name: term.affinity_name.clone(),
            state: *state,
            at: term_loop.cite(&["getAffinityIndex"]),
        })),
        filters: Vec::from_iter(scheduler.filters.iter().map(|filter| FilterRow {
            name: filter.name.clone(),
            modelled: filter.code.is_known(),
            conditional: filter.doubt.is_some(),
            at: filter.registered_at.clone(),
        })),
        evidence: context.evidence().into_iter().chain(observations.evidence).collect(),
        binding: identity(&binding),
        clusters: rows,
        replicas,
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

fn identity(binding: &Binding) -> Identity {
    Identity {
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

/// One for each supplied cluster, target and rejected cluster, by name.
fn rows(binding: &Binding, eligibility: &Eligibility, rejections: &mut BTreeMap<String, Evidence>) -> Vec<Row> {
    let targets: BTreeMap<_, _> =
        binding.spec.clusters.iter().map(|target| (target.name.as_str(), target.replicas)).collect();
    let judged: BTreeMap<_, _> = eligibility.clusters.iter().map(|judged| (judged.cluster.name(), judged)).collect();
    let names = judged.keys().chain(targets.keys()).map(|name| name.to_string()).chain(rejections.keys().cloned());
    let names = names.sorted().dedup().collect_vec();
    let row = |name: String| {
        let (judged, replicas, rejection) =
            (judged.get(&*name), targets.get(&*name).copied(), rejections.remove(&name));
        let absent = || vec![Reason::new("input", Outcome::Unresolved, "its Cluster object was not supplied", None)];
        let all = judged.map_or_else(absent, |judged| judged.reasons.clone());
        let (exemptions, reasons) = all.into_iter().partition(|reason| reason.outcome == Outcome::Exempt);
        Row {
            name,
            observed: match (replicas, &rejection) {
                (Some(_), _) => Observed::Selected,
                (None, Some(_)) => Observed::Rejected,
                (None, None) => Observed::NotSelected,
            },
            rejection,
            policy: judged.map_or(Verdict::Unresolved, |judged| judged.verdict),
            reasons,
            exemptions,
            overflow: judged.and_then(|judged| judged.overflow).map(str::to_owned),
            replicas,
            weight: None,
            expected_replicas: None,
            input: judged.map(|judged| judged.cluster.at.clone()),
        }
    };
    names.into_iter().map(row).collect()
}
