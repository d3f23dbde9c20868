//! What each filter says of one cluster.

use itertools::Itertools;

use super::affinity::Mismatch;
use super::binding::{Binding, Placement, Term};
use super::cluster::Cluster;
use super::eligibility::{Outcome, Reason};
use super::scheduler::Filter;
use crate::karmada::mirror::Behaviour::*;
use crate::source::Citation;

/// One filter, put to one cluster.
#[derive(Clone, Copy)]
pub struct Check<'a> {
    pub filter: &'a Filter,
    pub binding: &'a Binding,
    pub cluster: &'a Cluster,
}

impl Check<'_> {
    /// All that it has against the cluster, except through `clusterAffinities`.
    pub fn reasons(self, placement: Option<&Placement>, is_target: bool) -> Vec<Reason> {
        let code = &self.filter.code;
        let groups = &self.binding.spec.workload_affinity_groups;
        let reasons = match placement {
            _ if !code.is_known() => {
                return vec![self.unresolved("karmap has no model of this code", code.change_at())];
            }
            _ if code.does(FiltersApi) => self.api(),
            _ if code.does(FiltersEviction) => self.eviction(),
            _ if code.does(FiltersAffinityGroup) => self.group(&groups.affinity_group),
            _ if code.does(FiltersAntiAffinityGroup) => self.group(&groups.anti_affinity_group),
            None => vec![self.unresolved("no placement was supplied", code.at.clone())],
            Some(placement) if code.does(FiltersTaints) => self.taints(placement),
            Some(placement) if code.does(FiltersSpread) => self.spread(placement),
            Some(placement) if code.does(FiltersAffinity) => self.affinity(placement),
            Some(_) => Vec::new(),
        };
        let is_exempt =
            code.does(ExemptsTargets) || code.does(ExemptsTargetsIfPartial) && !self.cluster.lists_every_api();
        let exempt = |reason: Reason| Reason {
            outcome: Outcome::Exempt,
            message: format!("a current target passes, although {}", reason.message),
            at: Some(code.cite(&["TargetContains"])),
            matcher: None,
            ..reason
        };
        if is_target && is_exempt { reasons.into_iter().map(exempt).collect() } else { reasons }
    }

    pub fn unresolved(self, message: impl Into<String>, at: Citation) -> Reason {
        Reason::new(&self.filter.name, Outcome::Unresolved, message, Some(at))
    }

    /// Cites the filter's `nth` refusal.
    fn fails(self, message: String, nth: usize) -> Reason {
        let code = &self.filter.code;
        let at = code.mentions("Unschedulable").nth(nth).unwrap_or(&code.at).clone();
        match &self.filter.doubt {
            Some(doubt) => self.unresolved(format!("{message}; but the filter may not run: {doubt}"), at),
            None => Reason::new(&self.filter.name, Outcome::Fails, message, Some(at)),
        }
    }

    fn api(self) -> Vec<Reason> {
        let resource = &self.binding.spec.resource;
        let message = || format!("`status.apiEnablements` lacks `{} {}`", resource.api_version, resource.kind);
        let is_listed = self.cluster.lists_api(&resource.api_version, &resource.kind);
        Vec::from_iter((!is_listed).then(|| self.fails(message(), 0)))
    }

    fn eviction(self) -> Vec<Reason> {
        let task =
            self.binding.spec.graceful_eviction_tasks.iter().find(|task| task.from_cluster == self.cluster.name());
        Vec::from_iter(task.map(|task| self.fails(format!("a graceful eviction task leaves it ({})", task.reason), 0)))
    }

    fn group(self, group: &str) -> Vec<Reason> {
        let message = || format!("the other bindings of the group `{group}`, and the plugin's gate, decide");
        Vec::from_iter((!group.is_empty()).then(|| self.unresolved(message(), self.filter.code.cite(&["ByIndex"]))))
    }

    fn taints(self, placement: &Placement) -> Vec<Reason> {
        let counts =
            |effect: &str| effect == "NoSchedule" || effect == "NoExecute" && !self.filter.code.does(IgnoresNoExecute);
        (self.cluster.spec.taints.iter().filter(|taint| counts(&taint.effect)))
            .filter(|taint| !placement.cluster_tolerations.iter().any(|toleration| toleration.tolerates(taint)))
            .map(|taint| self.fails(format!("the taint `{taint}` is not tolerated"), 0))
            .collect()
    }

    fn spread(self, placement: &Placement) -> Vec<Reason> {
        let fields = [
            ("provider", self.cluster.spec.provider.is_empty()),
            ("region", self.cluster.spec.region.is_empty()),
            ("zone", self.cluster.zones(&self.filter.code).is_empty()),
        ];
        let is_used = |field: &str| placement.spread_constraints.iter().any(|spread| spread.spread_by_field == field);
        let lacking = fields.into_iter().enumerate().filter(|(_, (field, is_empty))| *is_empty && is_used(field));
        lacking.map(|(nth, (field, _))| self.fails(format!("it has no {field} to spread by"), nth)).collect()
    }

    fn affinity(self, placement: &Placement) -> Vec<Reason> {
        let mismatches =
            placement.cluster_affinity.iter().flat_map(|affinity| affinity.mismatches(self.cluster, &self.filter.code));
        let reason = |mismatch: Mismatch| Reason {
            matcher: Some(mismatch.cite(&self.filter.code).into()),
            ..self.fails(mismatch.message().to_owned(), 0)
        };
        mismatches.map(reason).collect()
    }

    /// A term, and then the overflow entries that count for this binding.
    fn tiers(self, term: &Term) -> impl Iterator<Item = &Term> {
        let has_overflow = self.filter.code.does(ReadsOverflow) && self.binding.is_workload();
        [term].into_iter().chain(term.overflow_affinities.iter().filter(move |_| has_overflow))
    }

    /// The term itself or the overflow entry that lets the cluster in.
    pub fn matching_tier(self, term: &Term) -> Option<&Term> {
        self.tiers(term).find(|tier| tier.affinity.matches(self.cluster, &self.filter.code))
    }

    /// For a term that the cluster does not match.
    pub fn term_reasons(self, term: &Term) -> Vec<Reason> {
        let code = &self.filter.code;
        let reason = |tier: &Term| {
            let mismatches = tier.affinity.mismatches(self.cluster, code).collect_vec();
            let why = mismatches.iter().map(|mismatch| mismatch.message()).join("; ");
            let noun = if std::ptr::eq(tier, term) { "term" } else { "overflow" };
            let matcher = mismatches.first().map(|mismatch| mismatch.cite(code).into());
            Reason { matcher, ..self.fails(format!("{noun} `{}`: {why}", tier.affinity_name), 0) }
        };
        self.tiers(term).map(reason).collect()
    }
}
