//! Which clusters pass every filter, and under which term of `clusterAffinities`.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::binding::{Binding, Placement, Term};
use super::cluster::Cluster;
use super::filters::Check;
use super::scheduler::{Filter, Scheduler};
use crate::karmada::mirror::{Behaviour, Mirror};
use crate::source::Citation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "EligibilityVerdict")]
pub enum Verdict {
    Eligible,
    Unresolved,
    Ineligible,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "EligibilityOutcome")]
pub enum Outcome {
    Fails,
    Unresolved,
    Exempt,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reason {
    pub filter: String,
    pub outcome: Outcome,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Citation>,
    /// The part of the shared matcher that decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matcher: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[schemars(rename = "EligibilityPlace")]
pub struct Place {
    pub at: Citation,
}

impl From<Citation> for Place {
    fn from(at: Citation) -> Self {
        Self { at }
    }
}

impl Reason {
    pub fn new(filter: &str, outcome: Outcome, message: impl Into<String>, at: Option<Citation>) -> Self {
        Self { filter: filter.to_owned(), outcome, message: message.into(), at, matcher: None }
    }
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
    pub verdict: Verdict,
    pub reasons: Vec<Reason>,
    /// The overflow entry that alone lets it in.
    pub overflow: Option<&'a str>,
}

pub struct Eligibility<'a> {
    pub clusters: Vec<Judgement<'a>>,
    /// Empty unless `clusterAffinities` is read.
    pub terms: Vec<(&'a Term, TermState)>,
}

impl<'a> Eligibility<'a> {
    pub fn of(
        scheduler: &'a Scheduler,
        binding: &'a Binding,
        placement: Option<&'a Placement>,
        clusters: &'a [Cluster],
    ) -> Self {
        let targets: FxHashSet<_> = binding.spec.clusters.iter().map(|target| target.name.as_str()).collect();
        let judge = |cluster: &'a Cluster| {
            let mut reasons = Vec::from_iter(skipped(&scheduler.pipeline, cluster));
            for filter in &scheduler.filters {
                reasons.extend(Check { filter, binding, cluster }.reasons(placement, targets.contains(cluster.name())));
            }
            Judgement { cluster, verdict: verdict(&reasons), reasons, overflow: None }
        };
        let mut all = Self { clusters: clusters.iter().map(judge).collect(), terms: Vec::new() };
        let reads_terms = |filter: &&Filter| filter.code.is_known() && filter.code.does(Behaviour::ReadsTerms);
        if let Some(placement) =
            placement.filter(|found| found.cluster_affinity.is_none() && !found.cluster_affinities.is_empty())
            && let Some(filter) = scheduler.filters.iter().find(reads_terms)
        {
            all.choose_term(filter, scheduler.term_loop(&binding.kind), binding, &placement.cluster_affinities);
            all.apply_terms(filter, binding);
        }
        if !scheduler.pipeline.is_known() {
            // Even a failing filter proves nothing once the code that runs the filters is another.
            all.clusters.iter_mut().for_each(|judged| judged.verdict = Verdict::Unresolved);
        }
        all
    }

    /// Whether replicas are shared out over the overflow tiers of the term that applies.
    pub fn overflows(&self, division: &Mirror) -> bool {
        let mut applying = self.terms.iter().filter(|(_, state)| *state == TermState::Applies);
        division.does(Behaviour::ReadsOverflow) && applying.any(|(term, _)| !term.overflow_affinities.is_empty())
    }

    fn choose_term(&mut self, filter: &Filter, code: &Mirror, binding: &Binding, terms: &'a [Term]) {
        let observed = binding.status.scheduler_observing_affinity_name.as_ref();
        let restarts = code.does(Behaviour::RestartsTerms) && binding.awaits_reschedule();
        let start = terms.iter().position(|term| !restarts && Some(&term.affinity_name) == observed).unwrap_or(0);
        let (mut is_open, mut is_settled) = (false, false);
        for (index, term) in terms.iter().enumerate() {
            let matches =
                |judged: &&Judgement| Check { filter, binding, cluster: judged.cluster }.matching_tier(term).is_some();
            let state = match self.clusters.iter().filter(matches).map(|judged| judged.verdict).min() {
                _ if !code.is_known() => TermState::MayApply,
                _ if index < start => TermState::PassedOver,
                _ if is_settled => TermState::NotReached,
                None | Some(Verdict::Ineligible) => TermState::NoEligibleCluster,
                Some(best) => {
                    is_settled = best == Verdict::Eligible;
                    is_open |= !is_settled;
                    if is_open { TermState::MayApply } else { TermState::Applies }
                }
            };
            self.terms.push((term, state));
        }
    }

    fn apply_terms(&mut self, filter: &Filter, binding: &Binding) {
        let with = |states: &[TermState]| {
            self.terms.iter().filter(|(_, state)| states.contains(state)).map(|(term, _)| *term).collect_vec()
        };
        let possible = with(&[TermState::Applies, TermState::MayApply]);
        let has_winner = !possible.is_empty();
        let terms = if has_winner { possible } else { with(&[TermState::NoEligibleCluster]) };
        for judged in &mut self.clusters {
            let check = Check { filter, binding, cluster: judged.cluster };
            let tiers = terms.iter().filter_map(|term| check.matching_tier(term)).collect_vec();
            match (&terms[..], &tiers[..]) {
                (_, []) => judged.reasons.extend(terms.iter().flat_map(|term| check.term_reasons(term))),
                ([term], [tier]) if !std::ptr::eq(*term, *tier) => judged.overflow = Some(&tier.affinity_name),
                _ if has_winner && tiers.len() < terms.len() => {
                    let message = "it matches only some of the terms that may apply";
                    judged.reasons.push(check.unresolved(message, filter.code.at.clone()));
                }
                _ => {}
            }
            judged.verdict = verdict(&judged.reasons);
        }
    }
}

/// What keeps a cluster from reaching the filters.
fn skipped(pipeline: &Mirror, cluster: &Cluster) -> Option<Reason> {
    let reason = |outcome, message, at| Some(Reason::new("scheduler", outcome, message, Some(at)));
    if !pipeline.is_known() {
        reason(Outcome::Unresolved, "karmap has no model of the code that runs the filters", pipeline.change_at())
    } else if pipeline.does(Behaviour::SkipsDeleting) && cluster.metadata.deletion_timestamp.is_some() {
        reason(Outcome::Fails, "it is being deleted", pipeline.cite(&["DeletionTimestamp"]))
    } else if pipeline.does(Behaviour::NeedsReady) && !cluster.is_ready() {
        reason(Outcome::Fails, "this revision considers only Ready clusters", pipeline.cite(&["GetReadyClusters"]))
    } else {
        None
    }
}

fn verdict(reasons: &[Reason]) -> Verdict {
    let of = |reason: &Reason| match reason.outcome {
        Outcome::Fails => Verdict::Ineligible,
        Outcome::Unresolved => Verdict::Unresolved,
        Outcome::Exempt => Verdict::Eligible,
    };
    reasons.iter().map(of).max().unwrap_or(Verdict::Eligible)
}
