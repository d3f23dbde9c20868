//! Which clusters pass every filter, and under which term of `clusterAffinities`.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::binding::Binding;
use super::cluster::Cluster;
use super::code::{Filter, SchedulerCode};
use super::filters::FilterCall;
use super::policy::{AffinityTerm, Placement};
use super::reason::{ClusterReason, Objection, SchedulingStep, StepOutcome};
use crate::karmada::mirror::{Behaviour, Mirror};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "EligibilityVerdict")]
pub enum ClusterVerdict {
    Eligible,
    Unresolved,
    Ineligible,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TermState {
    /// Before the term that the status names.
    PassedOver,
    NoEligibleCluster,
    Applies,
    MayApply,
    NotReached,
}

pub struct Judgement<'a> {
    pub cluster: &'a Cluster,
    pub verdict: ClusterVerdict,
    pub reasons: Vec<ClusterReason>,
    /// The overflow entry that alone lets it in.
    pub overflow: Option<&'a str>,
}

pub struct Eligibility<'a> {
    pub clusters: Vec<Judgement<'a>>,
    /// Empty unless `clusterAffinities` is read.
    pub terms: Vec<(&'a AffinityTerm, TermState)>,
}

impl<'a> Eligibility<'a> {
    pub fn judge(
        scheduler: &'a SchedulerCode,
        binding: &'a Binding,
        placement: Option<&'a Placement>,
        clusters: &'a [Cluster],
    ) -> Self {
        let targets: FxHashSet<_> = binding.spec.clusters.iter().map(|target| target.name.as_str()).collect();
        let mut all = Self { clusters: Vec::new(), terms: Vec::new() };
        for cluster in clusters {
            let mut reasons = Vec::from_iter(skipped(&scheduler.pipeline, cluster));
            for filter in &scheduler.filters {
                let call = FilterCall { filter, binding, cluster };
                reasons.extend(call.reasons(placement, targets.contains(cluster.name())));
            }
            all.clusters.push(Judgement { cluster, verdict: verdict(&reasons), reasons, overflow: None });
        }

        if let Some(placement) = placement
            && placement.cluster_affinity.is_none()
            && !placement.cluster_affinities.is_empty()
            && let Some(filter) = scheduler.filters.iter().find(|filter| reads_terms(filter))
        {
            all.choose_term(filter, scheduler.term_loop(&binding.kind), binding, &placement.cluster_affinities);
            all.apply_terms(filter, binding);
        }

        if !scheduler.pipeline.is_known() {
            // Even a failing filter proves nothing once the code that runs the filters is another.
            all.clusters.iter_mut().for_each(|judged| judged.verdict = ClusterVerdict::Unresolved);
        }
        all
    }

    /// Whether replicas are shared out over the overflow tiers of the term that applies.
    pub fn overflows(&self, division: &Mirror) -> bool {
        let mut applying = self.terms.iter().filter(|(_, state)| *state == TermState::Applies);
        division.does(Behaviour::ReadsOverflow) && applying.any(|(term, _)| !term.overflow_affinities.is_empty())
    }

    fn choose_term(&mut self, filter: &Filter, code: &Mirror, binding: &Binding, terms: &'a [AffinityTerm]) {
        let observed = binding.status.scheduler_observing_affinity_name.as_ref();
        let restarts = code.does(Behaviour::RestartsTerms) && binding.awaits_reschedule();
        let start = terms.iter().position(|term| !restarts && Some(&term.affinity_name) == observed).unwrap_or(0);

        let (mut is_open, mut is_settled) = (false, false);
        for (index, term) in terms.iter().enumerate() {
            let state = match self.best_verdict_under(term, filter, binding) {
                _ if !code.is_known() => TermState::MayApply,
                _ if index < start => TermState::PassedOver,
                _ if is_settled => TermState::NotReached,
                None | Some(ClusterVerdict::Ineligible) => TermState::NoEligibleCluster,
                Some(best) => {
                    is_settled = best == ClusterVerdict::Eligible;
                    is_open |= !is_settled;
                    if is_open { TermState::MayApply } else { TermState::Applies }
                }
            };
            self.terms.push((term, state));
        }
    }

    /// Of the other filters, on the clusters that match the term.
    fn best_verdict_under(&self, term: &AffinityTerm, filter: &Filter, binding: &Binding) -> Option<ClusterVerdict> {
        let verdicts = self.clusters.iter().filter_map(|judged| {
            let call = FilterCall { filter, binding, cluster: judged.cluster };
            match call.matching_tier(term) {
                Some(_) => Some(judged.verdict),
                None => call.undecided_by(term).map(|_| judged.verdict.max(ClusterVerdict::Unresolved)),
            }
        });
        verdicts.min()
    }

    fn terms_in(&self, states: &[TermState]) -> Vec<&'a AffinityTerm> {
        self.terms.iter().filter(|(_, state)| states.contains(state)).map(|(term, _)| *term).collect()
    }

    fn apply_terms(&mut self, filter: &Filter, binding: &Binding) {
        let possible = self.terms_in(&[TermState::Applies, TermState::MayApply]);
        let has_winner = !possible.is_empty();
        let terms = if has_winner { possible } else { self.terms_in(&[TermState::NoEligibleCluster]) };

        for judged in &mut self.clusters {
            let call = FilterCall { filter, binding, cluster: judged.cluster };
            let tiers = terms.iter().filter_map(|term| call.matching_tier(term)).collect_vec();
            match (&terms[..], &tiers[..]) {
                (_, []) if let Some(part) = terms.iter().find_map(|term| call.undecided_by(term)) => {
                    judged.reasons.push(call.not_shown(part));
                }
                (_, []) => judged.reasons.extend(terms.iter().flat_map(|term| call.term_reasons(term))),
                ([term], [tier]) if !std::ptr::eq(*term, *tier) => judged.overflow = Some(&tier.affinity_name),
                _ if has_winner && tiers.len() < terms.len() => {
                    judged.reasons.push(call.unresolved(Objection::MatchesSomeTerms, filter.code.at.clone()));
                }
                _ => {}
            }
            judged.verdict = verdict(&judged.reasons);
        }
    }
}

fn reads_terms(filter: &Filter) -> bool {
    filter.code.is_known() && filter.code.does(Behaviour::ReadsTerms)
}

/// What keeps a cluster from reaching the filters.
fn skipped(pipeline: &Mirror, cluster: &Cluster) -> Option<ClusterReason> {
    let (outcome, objection, at) = if !pipeline.is_known() {
        (StepOutcome::Unresolved, Objection::PipelineNotModelled, pipeline.change_at())
    } else if pipeline.does(Behaviour::SkipsDeleting) && cluster.metadata.deletion_timestamp.is_some() {
        (StepOutcome::Fails, Objection::BeingDeleted, pipeline.cite(&["DeletionTimestamp"]))
    } else if pipeline.does(Behaviour::NeedsReady) && !cluster.is_ready() {
        (StepOutcome::Fails, Objection::NotReady, pipeline.cite(&["GetReadyClusters"]))
    } else {
        return None;
    };
    Some(ClusterReason::new(SchedulingStep::Scheduler, outcome, objection, Some(at)))
}

fn verdict(reasons: &[ClusterReason]) -> ClusterVerdict {
    let verdicts = reasons.iter().map(|reason| match reason.outcome {
        StepOutcome::Fails => ClusterVerdict::Ineligible,
        StepOutcome::Unresolved => ClusterVerdict::Unresolved,
        StepOutcome::Exempt => ClusterVerdict::Eligible,
    });
    verdicts.max().unwrap_or(ClusterVerdict::Eligible)
}
