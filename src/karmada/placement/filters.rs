//! What each filter says of one cluster.

use itertools::Itertools;

use super::affinity::Mismatch;
use super::binding::Binding;
use super::cluster::{Cluster, ClusterPart, Taint};
use super::code::Filter;
use super::policy::{AffinityTerm, Placement};
use super::reason::{ClusterReason, Objection, SchedulingStep, StepOutcome};
use crate::karmada::mirror::Behaviour::*;
use crate::source::Citation;

/// One filter, put to one cluster.
#[derive(Clone, Copy)]
pub struct FilterCall<'a> {
    pub filter: &'a Filter,
    pub binding: &'a Binding,
    pub cluster: &'a Cluster,
}

impl FilterCall<'_> {
    /// All that it has against the cluster, except through `clusterAffinities`.
    pub fn reasons(self, placement: Option<&Placement>, is_target: bool) -> Vec<ClusterReason> {
        let code = &self.filter.code;
        if !code.is_known() {
            return vec![self.unresolved(Objection::FilterNotModelled, code.change_at())];
        }

        let groups = &self.binding.spec.workload_affinity_groups;
        let reasons = match placement {
            _ if let Some(part) = self.needed_part(placement).filter(|part| !self.cluster.shows(*part)) => {
                vec![self.not_shown(part)]
            }
            _ if code.does(FiltersApi) => Vec::from_iter(self.api()),
            _ if code.does(FiltersEviction) => Vec::from_iter(self.eviction()),
            _ if code.does(FiltersAffinityGroup) => Vec::from_iter(self.group(&groups.affinity_group)),
            _ if code.does(FiltersAntiAffinityGroup) => Vec::from_iter(self.group(&groups.anti_affinity_group)),
            None => vec![self.unresolved(Objection::PlacementNotSupplied, code.at.clone())],
            Some(placement) if code.does(FiltersTaints) => self.taints(placement),
            Some(placement) if code.does(FiltersSpread) => self.spread(placement),
            Some(placement) if code.does(FiltersAffinity) => self.affinity(placement),
            Some(_) => Vec::new(),
        };

        let has_partial_list = self.cluster.shows(ClusterPart::Apis) && !self.cluster.lists_every_api();
        let exempts_targets = code.does(ExemptsTargets) || code.does(ExemptsTargetsIfPartial) && has_partial_list;
        if is_target && exempts_targets { reasons.into_iter().map(|one| self.exempt(one)).collect() } else { reasons }
    }

    /// The part of a cluster that it goes by, apart from an affinity.
    fn needed_part(self, placement: Option<&Placement>) -> Option<ClusterPart> {
        let mut spreads = placement.iter().flat_map(|placement| &placement.spread_constraints);
        let spreads_by_location =
            spreads.any(|spread| matches!(&*spread.spread_by_field, "provider" | "region" | "zone"));

        let code = &self.filter.code;
        (code.does(FiltersApi).then_some(ClusterPart::Apis))
            .or(code.does(FiltersTaints).then_some(ClusterPart::Taints))
            .or((code.does(FiltersSpread) && spreads_by_location).then_some(ClusterPart::Location))
    }

    pub fn not_shown(self, part: ClusterPart) -> ClusterReason {
        self.unresolved(Objection::NotShown(part), self.filter.code.at.clone())
    }

    pub fn unresolved(self, objection: Objection, at: Citation) -> ClusterReason {
        ClusterReason::new(
            SchedulingStep::Filter(self.filter.name.clone()),
            StepOutcome::Unresolved,
            objection,
            Some(at),
        )
    }

    /// Cites the filter's `nth` refusal.
    fn fails(self, objection: Objection, nth: usize) -> ClusterReason {
        let Filter { code, doubt, .. } = self.filter;
        let at = code.mentions("Unschedulable").nth(nth).unwrap_or(&code.at).clone();

        let outcome = if doubt.is_some() { StepOutcome::Unresolved } else { StepOutcome::Fails };
        ClusterReason { outcome, doubt: doubt.clone(), ..self.unresolved(objection, at) }
    }

    fn exempt(self, reason: ClusterReason) -> ClusterReason {
        let at = Some(self.filter.code.cite(&["TargetContains"]));
        ClusterReason { outcome: StepOutcome::Exempt, at, matcher: None, ..reason }
    }

    fn api(self) -> Option<ClusterReason> {
        let (api_version, kind) = (&self.binding.spec.resource.api_version, &self.binding.spec.resource.kind);
        let is_listed = self.cluster.lists_api(api_version, kind);
        (!is_listed)
            .then(|| self.fails(Objection::LacksApi { api_version: api_version.clone(), kind: kind.clone() }, 0))
    }

    fn eviction(self) -> Option<ClusterReason> {
        let reason = self.binding.spec.graceful_eviction_tasks.0.get(self.cluster.name())?;
        Some(self.fails(Objection::BeingEvicted(reason.clone()), 0))
    }

    fn group(self, group: &str) -> Option<ClusterReason> {
        let code = &self.filter.code;
        (!group.is_empty()).then(|| self.unresolved(Objection::InGroup(group.to_owned()), code.cite(&["ByIndex"])))
    }

    fn taints(self, placement: &Placement) -> Vec<ClusterReason> {
        let repelling = self.cluster.spec.taints.iter().filter(|taint| self.repels(taint));
        repelling
            .filter(|taint| !placement.cluster_tolerations.iter().any(|toleration| toleration.tolerates(taint)))
            .map(|taint| self.fails(Objection::Taint(taint.clone()), 0))
            .collect()
    }

    fn repels(self, taint: &Taint) -> bool {
        taint.effect == "NoSchedule" || taint.effect == "NoExecute" && !self.filter.code.does(IgnoresNoExecute)
    }

    fn spread(self, placement: &Placement) -> Vec<ClusterReason> {
        // In the order of the filter's refusals.
        let fields = [
            ("provider", self.cluster.spec.provider.is_empty()),
            ("region", self.cluster.spec.region.is_empty()),
            ("zone", self.cluster.zones(&self.filter.code).is_empty()),
        ];

        let mut reasons = Vec::new();
        for (nth, (field, is_empty)) in fields.into_iter().enumerate() {
            if is_empty && placement.spread_constraints.iter().any(|spread| spread.spread_by_field == field) {
                reasons.push(self.fails(Objection::CannotSpread(field), nth));
            }
        }
        reasons
    }

    fn affinity(self, placement: &Placement) -> Vec<ClusterReason> {
        let Some(affinity) = &placement.cluster_affinity else { return Vec::new() };
        affinity.mismatches(self.cluster, &self.filter.code).map(|mismatch| self.mismatch(mismatch)).collect()
    }

    fn mismatch(self, mismatch: Mismatch) -> ClusterReason {
        if let Some(part) = mismatch.not_shown() {
            return self.not_shown(part);
        }
        let matcher = Some(mismatch.cite(&self.filter.code));
        ClusterReason { matcher, ..self.fails(Objection::Affinity(mismatch), 0) }
    }

    /// A term, and then the overflow entries that count for this binding.
    fn tiers(self, term: &AffinityTerm) -> impl Iterator<Item = &AffinityTerm> {
        let has_overflow = self.filter.code.does(ReadsOverflow) && self.binding.is_workload();
        [term].into_iter().chain(term.overflow_affinities.iter().filter(move |_| has_overflow))
    }

    /// The term itself or the overflow entry that lets the cluster in.
    pub fn matching_tier(self, term: &AffinityTerm) -> Option<&AffinityTerm> {
        self.tiers(term).find(|tier| tier.affinity.matches(self.cluster, &self.filter.code))
    }

    /// The part of the cluster that is not shown, and by which it may match the term.
    pub fn undecided_by(self, term: &AffinityTerm) -> Option<ClusterPart> {
        self.tiers(term).find_map(|tier| tier.affinity.undecided_by(self.cluster, &self.filter.code))
    }

    /// For a term that the cluster does not match.
    pub fn term_reasons(self, term: &AffinityTerm) -> Vec<ClusterReason> {
        self.tiers(term).map(|tier| self.tier_reason(tier, !std::ptr::eq(tier, term))).collect()
    }

    fn tier_reason(self, tier: &AffinityTerm, is_overflow: bool) -> ClusterReason {
        let mismatches = tier.affinity.mismatches(self.cluster, &self.filter.code).collect_vec();
        let matcher = mismatches.first().map(|mismatch| mismatch.cite(&self.filter.code));

        let objection = Objection::Term { name: tier.affinity_name.clone(), is_overflow, mismatches };
        ClusterReason { matcher, ..self.fails(objection, 0) }
    }
}
