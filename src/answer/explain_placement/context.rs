//! Where the placement comes from, what qualifies the answer, and what else would have to be collected.

use super::evidence::{Evidence, Observations};
use super::{Observed, Replicas, Row};
use crate::answer::explanation::{Basis, word};
use crate::karmada::mirror::{Behaviour, Mirror};
use crate::karmada::placement::binding::{Binding, Placement, Policy, PolicyFields};
use crate::karmada::placement::cluster::ClusterFields;
use crate::karmada::placement::division::Strategy;
use crate::karmada::placement::eligibility::{Eligibility, TermState, Verdict};
use crate::karmada::placement::scheduler::Scheduler;
use crate::manifest::yaml;
use crate::supplied::objects::{Schema, typed};
use crate::wording::some_of;

const APPLIED_PLACEMENT: &str = "policy.karmada.io/applied-placement";

pub struct Context<'c> {
    binding: &'c Binding,
    policies: Option<&'c [Policy]>,
    /// The supplied policy that the binding names, or the only one if it names none.
    policy: Option<&'c Policy>,
    /// What the scheduler last worked from, by its annotation.
    applied: Option<Placement>,
}

impl<'c> Context<'c> {
    pub fn new(binding: &'c Binding, policies: Option<&'c [Policy]>) -> Self {
        let policy = match (owner(binding), policies.unwrap_or_default()) {
            (Some((kind, name)), all) => all.iter().find(|policy| {
                let is_in_scope =
                    policy.metadata.namespace.is_none() || policy.metadata.namespace == binding.metadata.namespace;
                policy.kind == kind && policy.name() == name && is_in_scope
            }),
            (None, [only]) => Some(only),
            (None, _) => None,
        };
        let annotation = binding.metadata.annotations.get(APPLIED_PLACEMENT);
        let applied = annotation.and_then(|text| typed(yaml::read(text, &|_| binding.at.clone()).nodes.first()?).ok());
        Self { binding, policies, policy, applied }
    }

    /// Bindings carry their placement from v1.5. Before that the scheduler read it from the policy.
    pub fn placement(&self) -> Option<&Placement> {
        let of_policy =
            self.policy.filter(|policy| !self.is_other_incarnation(policy)).map(|policy| &policy.spec.placement);
        self.binding.spec.placement.as_ref().or(of_policy).or(self.applied.as_ref())
    }

    fn is_other_incarnation(&self, policy: &Policy) -> bool {
        let key = format!("{}.karmada.io/permanent-id", policy.kind.to_lowercase());
        policy.metadata.labels.get(&key).zip(self.binding.metadata.labels.get(&key)).is_some_and(|(a, b)| a != b)
    }

    /// What the binding's own status and the policy show.
    pub fn evidence(&self) -> Vec<Evidence> {
        let binding = self.binding;
        let mut all = Vec::from_iter(self.status());
        if let Some(applied) = &self.applied {
            let stale = (Some(applied) != self.placement()).then(|| "the placement has changed since".to_owned());
            all.push(Evidence::new(
                &binding.at,
                format!("`{APPLIED_PLACEMENT}` records the placement behind the targets"),
                stale,
            ));
        }
        if let Some(policy) = self.policy {
            let stale = if self.is_other_incarnation(policy) {
                Some("its permanent ID is not the one on the binding")
            } else {
                (Some(&policy.spec.placement) != self.placement())
                    .then_some("its placement is not the binding's, which is what the scheduler reads")
            };
            let relation =
                if owner(binding).is_some() { "is named by" } else { "was supplied for, but is not named by," };
            let says = format!("{} `{}` {relation} the binding", policy.kind, policy.key());
            all.push(Evidence::new(&policy.at, says, stale.map(str::to_owned)));
        }
        all
    }

    /// The observed generation advances only on success, so it says nothing of when a failure happened.
    fn status(&self) -> Option<Evidence> {
        let binding = self.binding;
        let generations = binding.status.scheduler_observed_generation.zip(binding.metadata.generation);
        let behind = generations
            .filter(|(seen, own)| seen != own)
            .map(|(seen, own)| format!("the scheduler last succeeded with generation {seen}, and this is {own}"));

        let (says, stale) = match (binding.status.conditions.get("Scheduled"), behind) {
            (Some(failed), Some(behind)) if !failed.is_true() => (format!("{failed} ({behind})"), None),
            (Some(condition), behind) => (condition.to_string(), behind),
            (None, behind) => ("the binding's status".to_owned(), Some(behind?)),
        };
        Some(Evidence::new(&binding.at, says, stale))
    }

    /// What, apart from the filters, can take the scheduler past the term that applies.
    fn note_on_later_terms(&self, division: &Mirror, eligibility: &Eligibility) -> Option<&'static str> {
        let placement = self.placement()?;
        eligibility.terms.iter().find(|(_, state)| *state == TermState::NotReached)?;

        let strategy = Strategy::of(self.binding, placement, division);
        if !division.is_known() || strategy == Strategy::Unknown {
            return Some("Whether anything but the filters moves this binding to a later term is not known.");
        }

        let (overflows, spreads) = (eligibility.overflows(division), placement.applies_spread_constraints());
        let needs_capacity = match strategy {
            Strategy::Aggregated | Strategy::DynamicWeight => true,
            Strategy::StaticWeight => overflows || spreads,
            Strategy::Duplicated => overflows,
            Strategy::Uncounted | Strategy::Unknown => false,
        };
        Some(match (needs_capacity, spreads) {
            (true, true) => {
                "The scheduler also moves to the next term when capacity or spread constraints are not met."
            }
            (true, false) => "The scheduler also moves to the next term when capacity is short.",
            (false, true) => "The scheduler also moves to the next term when the spread constraints are not met.",
            (false, false) => {
                "A full cluster does not move this binding to a later term: its strategy ignores free capacity."
            }
        })
    }

    pub fn notes(&self, scheduler: &Scheduler, eligibility: &Eligibility, rows: &[Row]) -> Vec<String> {
        let (binding, unplaced) = (self.binding, Placement::default());
        let (spec, placement) = (&binding.spec, self.placement().unwrap_or(&unplaced));
        let may_do =
            |behaviour| scheduler.filters.iter().any(|filter| filter.code.does(behaviour) || !filter.code.is_known());
        let terms = &placement.cluster_affinities;
        let observed_term = binding.status.scheduler_observing_affinity_name.as_ref();
        let leaves_term = eligibility.terms.iter().any(|(term, state)| {
            Some(&term.affinity_name) == observed_term && *state != TermState::Applies && *state != TermState::MayApply
        });
        let has_row = |observed, policy| rows.iter().any(|row| row.observed == observed && row.policy == policy);
        let other_scheduler =
            spec.scheduler_name.as_ref().is_some_and(|name| !matches!(&**name, "" | "default-scheduler"));
        let notes = [
            (true, "Cluster objects are current state, which may not be what the scheduler saw."),
            (
                true,
                "Policy applies the filters of this revision's registry. It does not show that they ran, and eligible does not mean selected.",
            ),
            (binding.metadata.deletion_timestamp.is_some(), "The binding is being deleted."),
            (spec.suspension.scheduling, "Scheduling is suspended by `spec.suspension.scheduling`."),
            (other_scheduler, "`spec.schedulerName` is not the default. That scheduler may have other filters."),
            (binding.awaits_reschedule(), "An explicit reschedule is pending."),
            (
                !spec.required_by.is_empty(),
                "The workload also follows the bindings in `spec.requiredBy`, whose clusters are not shown here.",
            ),
            (
                spec.placement.is_none() && self.placement().is_some(),
                "The binding has no `spec.placement`, so the policy's is used, or else the applied one.",
            ),
            (
                self.policies.is_some() && self.policy.is_none(),
                "No supplied policy can be tied to this binding, so none is used.",
            ),
            (
                !terms.is_empty() && placement.cluster_affinity.is_some(),
                "`clusterAffinity` is set, so the filter does not read `clusterAffinities`.",
            ),
            (!terms.is_empty() && !may_do(Behaviour::ReadsTerms), "This revision does not read `clusterAffinities`."),
            (
                terms.iter().any(|term| !term.overflow_affinities.is_empty()) && !may_do(Behaviour::ReadsOverflow),
                "This revision does not read `overflowAffinities`.",
            ),
            (
                !spec.graceful_eviction_tasks.is_empty() && !may_do(Behaviour::FiltersEviction),
                "This revision has no filter for eviction tasks.",
            ),
            (leaves_term, "The next scheduling would not stay on the term that the status names."),
            (
                has_row(Observed::Selected, Verdict::Ineligible),
                "A target is ineligible now. It stays a target until the binding is scheduled again.",
            ),
            (
                has_row(Observed::Rejected, Verdict::Eligible),
                "A rejected cluster is eligible now. It, the binding or the scheduler's plugins differed then.",
            ),
        ];
        let holding = notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note);
        holding.chain(self.note_on_later_terms(&scheduler.division, eligibility)).map(str::to_owned).collect()
    }

    pub fn list_missing(&self, basis: &mut Basis, seen: &Observations, rows: &[Row], replicas: Option<&Replicas>) {
        let binding = self.binding;
        let namespace = binding.metadata.namespace.as_deref().map(|name| word(name, "NAMESPACE"));
        let scope = namespace.map_or_else(|| "-A".to_owned(), |name| format!("-n {name}"));
        let unsupplied = some_of(rows.iter().filter(|row| row.input.is_none()).map(|row| &row.name), 5);
        if !unsupplied.is_empty() {
            basis.lacks(format!("The Cluster objects of {unsupplied} (--clusters):"), ClusterFields::COMMAND);
        }
        if self.policy.is_none() {
            let command = match owner(binding) {
                Some(("PropagationPolicy", name)) => format!(
                    "kubectl get propagationpolicy {} -n {} -o yaml",
                    word(name, "NAME"),
                    namespace.unwrap_or("NAMESPACE")
                ),
                Some((_, name)) => format!("kubectl get clusterpropagationpolicy {} -o yaml", word(name, "NAME")),
                None => PolicyFields::COMMAND.to_owned(),
            };
            basis.lacks("The policy, to see the placement that it asks for now (--policy):", command);
        }
        if !seen.has_current_event {
            let command = format!(
                "kubectl get events {scope} --field-selector involvedObject.name={} -o yaml",
                word(binding.name(), "NAME")
            );
            basis.lacks("A current scheduling event for this binding (--events):", command);
        }
        if !seen.has_current_attempt {
            let what = "A current attempt in the scheduler's log, which names rejected clusters at --v=4 (--log; host cluster):";
            basis.lacks(what, "kubectl logs -n karmada-system -l app=karmada-scheduler --prefix --tail=-1");
        }
        let groups = &binding.spec.workload_affinity_groups;
        if !(groups.affinity_group.is_empty() && groups.anti_affinity_group.is_empty()) {
            basis.lacks(
                "The other bindings of its affinity groups:",
                format!("kubectl get resourcebindings {scope} -o yaml"),
            );
        }
        if replicas.is_some_and(|replicas| matches!(replicas.strategy, Strategy::Aggregated | Strategy::DynamicWeight))
        {
            let what = "Each cluster's free capacity when it was scheduled, from the estimators or `status.resourceSummary`. Today's:";
            basis.lacks(what, "kubectl get clusters.cluster.karmada.io -o custom-columns=NAME:.metadata.name,SUMMARY:.status.resourceSummary");
        }
        let what =
            "The scheduler's image, --plugins and --feature-gates, which decide the filters that run (host cluster):";
        basis.lacks(what, "kubectl get deployment karmada-scheduler -n karmada-system -o yaml");
    }
}

/// The kind and name of the policy that claims the binding. Older releases record it in labels.
fn owner(binding: &Binding) -> Option<(&'static str, &str)> {
    ["PropagationPolicy", "ClusterPropagationPolicy"].into_iter().find_map(|kind| {
        let key = format!("{}.karmada.io/name", kind.to_lowercase());
        Some((kind, binding.metadata.annotations.get(&key).or(binding.metadata.labels.get(&key))?.as_str()))
    })
}
