//! All that the supplied objects say of each cluster, for one binding.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::binding::Binding;
use super::caveat::{self, Caveat};
use super::cluster::Cluster;
use super::code::SchedulerCode;
use super::division::Share;
use super::eligibility::{ClusterVerdict, Eligibility, Judgement, TermState};
use super::evidence::{Evidence, SchedulingHistory};
use super::origin::PlacementOrigin;
use super::policy::{Placement, Policy};
use super::reason::{ClusterReason, Objection, SchedulingStep, StepOutcome};
use super::replicas::{self, Assignment};
use crate::karmada::mirror::Mirror;
use crate::source::Citation;
use crate::supplied::InputLine;
use crate::supplied::objects::PrintedForm;
use crate::supplied::scheduling::{SchedulerLog, SuppliedEvent};

/// What the user collected from a running Karmada.
pub struct SchedulingObjects<'s> {
    pub binding: &'s Binding,
    pub clusters: &'s [Cluster],
    pub policies: Option<&'s [Policy]>,
    pub events: &'s [SuppliedEvent],
    pub log: Option<&'s SchedulerLog>,
}

pub struct Diagnosis<'c> {
    /// Those of `clusterAffinities`, by name. Empty unless that is read.
    pub terms: Vec<(String, TermState)>,
    /// Where the scheduler picks the term to start at.
    pub first_term_at: Citation,
    /// One for each supplied cluster, target and rejected cluster, by name.
    pub clusters: Vec<ClusterStanding>,
    /// `None` without a placement.
    pub assignment: Option<Assignment>,
    pub evidence: Vec<Evidence>,
    pub caveats: BTreeSet<Caveat>,
    pub has_policy: bool,
    pub has_current_event: bool,
    pub has_current_attempt: bool,
    /// The code whose rules were applied.
    pub consulted: Vec<&'c Mirror>,
}

pub struct ClusterStanding {
    pub name: String,
    pub observed: Observed,
    /// For a rejected cluster, what says so.
    pub rejection: Option<Evidence>,
    pub verdict: ClusterVerdict,
    pub reasons: Vec<ClusterReason>,
    /// The overflow entry that alone lets it in.
    pub overflow: Option<String>,
    /// `None` unless it is a target.
    pub replicas: Option<u32>,
    pub weight: Option<u64>,
    pub expected_replicas: Option<Share>,
    /// `None` if its Cluster object was not supplied.
    pub input: Option<InputLine>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ExplainPlacementObserved")]
pub enum Observed {
    Selected,
    Rejected,
    NotSelected,
    /// No binding was supplied.
    Unknown,
}

impl<'c> Diagnosis<'c> {
    pub fn new(scheduler: &'c SchedulerCode, objects: &SchedulingObjects) -> Self {
        let &SchedulingObjects { binding, clusters, policies, events, log } = objects;
        let origin = PlacementOrigin::new(binding, policies.unwrap_or_default());
        let (placement, division) = (origin.placement(), &scheduler.division);

        let eligibility = Eligibility::judge(scheduler, binding, placement, clusters);
        let history = SchedulingHistory::read(binding, clusters, events, log);
        let mut standings = standings(binding, &eligibility, &history.rejections);
        let assignment =
            placement.map(|placement| replicas::assign(division, binding, placement, &eligibility, &mut standings));

        let mut caveats = BTreeSet::from_iter(caveat::of_binding(binding));
        caveats.extend(
            (binding.spec.placement.is_none() && placement.is_some()).then_some(Caveat::PlacementFromElsewhere),
        );
        caveats.extend((policies.is_some() && origin.policy.is_none()).then_some(Caveat::NoPolicyFits));
        let form =
            if binding.spec.placement.is_some() { Some(binding.form) } else { origin.policy.map(|policy| policy.form) };
        let has_labels = placement.is_some_and(Placement::matches_labels);
        caveats.extend((form == Some(PrintedForm::Described) && has_labels).then_some(Caveat::DescribedLabels));
        caveats.extend(caveat::of_unread_fields(scheduler, binding, placement));
        caveats.extend(caveat::of_drift(binding, &eligibility, &standings));
        caveats
            .extend(placement.and_then(|placement| caveat::of_later_terms(division, binding, placement, &eligibility)));

        let term_loop = scheduler.term_loop(&binding.kind);
        let mut consulted = vec![&scheduler.pipeline];
        consulted.extend((!eligibility.terms.is_empty()).then_some(term_loop));
        consulted.extend(assignment.is_some().then_some(division));
        consulted.extend(scheduler.filters.iter().map(|filter| &filter.code));

        Self {
            terms: eligibility.terms.iter().map(|(term, state)| (term.affinity_name.clone(), *state)).collect(),
            first_term_at: term_loop.cite(&["getAffinityIndex"]),
            clusters: standings,
            assignment,
            evidence: origin.evidence().chain(history.evidence).collect(),
            caveats,
            has_policy: origin.policy.is_some(),
            has_current_event: history.has_current_event,
            has_current_attempt: history.has_current_attempt,
            consulted,
        }
    }

    /// For a binding that `policy` would make. Nothing is observed of it, and its replicas are not known.
    pub fn foreseen(
        scheduler: &'c SchedulerCode,
        binding: &Binding,
        policy: Option<&Policy>,
        clusters: &[Cluster],
    ) -> Self {
        let policies = policy.map(std::slice::from_ref);
        let mut all = Self::new(scheduler, &SchedulingObjects { binding, clusters, policies, events: &[], log: None });

        for standing in &mut all.clusters {
            (standing.observed, standing.weight, standing.expected_replicas) = (Observed::Unknown, None, None);
        }
        // The division of replicas bears only on whether a later term is reached.
        all.consulted.retain(|code| !all.terms.is_empty() || !std::ptr::eq(*code, &scheduler.division));
        all.caveats.remove(&Caveat::PlacementFromElsewhere);
        all.caveats.insert(Caveat::NoBinding);
        all.caveats.extend(policy.filter(|policy| policy.metadata.uid.is_none()).map(|_| Caveat::PolicyNotAdmitted));
        Self { assignment: None, evidence: Vec::new(), ..all }
    }
}

fn standings(
    binding: &Binding,
    eligibility: &Eligibility,
    rejections: &BTreeMap<String, Evidence>,
) -> Vec<ClusterStanding> {
    let targets = BTreeMap::from_iter(binding.spec.clusters.iter().map(|target| (&*target.name, target.replicas)));
    let judged = BTreeMap::from_iter(eligibility.clusters.iter().map(|judged| (judged.cluster.name(), judged)));
    let names = judged.keys().chain(targets.keys()).copied().chain(rejections.keys().map(String::as_str));

    BTreeSet::from_iter(names)
        .into_iter()
        .map(|name| ClusterStanding::new(name, judged.get(name).copied(), targets.get(name), rejections.get(name)))
        .collect()
}

impl ClusterStanding {
    fn new(name: &str, judged: Option<&Judgement>, replicas: Option<&u32>, rejection: Option<&Evidence>) -> Self {
        let observed = match (replicas, rejection) {
            (Some(_), _) => Observed::Selected,
            (None, Some(_)) => Observed::Rejected,
            (None, None) => Observed::NotSelected,
        };
        let reasons = match judged {
            Some(judged) => judged.reasons.clone(),
            None => vec![ClusterReason::new(
                SchedulingStep::Input,
                StepOutcome::Unresolved,
                Objection::ClusterNotSupplied,
                None,
            )],
        };

        Self {
            name: name.to_owned(),
            observed,
            rejection: rejection.cloned(),
            verdict: judged.map_or(ClusterVerdict::Unresolved, |judged| judged.verdict),
            reasons,
            overflow: judged.and_then(|judged| judged.overflow).map(str::to_owned),
            replicas: replicas.copied(),
            weight: None,
            expected_replicas: None,
            input: judged.map(|judged| judged.cluster.at.clone()),
        }
    }
}
