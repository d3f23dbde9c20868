//! Where a binding's placement comes from, and what the binding and its policy show of it.

use super::binding::Binding;
use super::evidence::{Evidence, Generations, Observation, Staleness};
use super::policy::{Placement, Policy};
use crate::manifest::yaml;
use crate::supplied::objects::{Metadata, typed};

/// The annotation in which the scheduler records the placement that it last worked from.
pub const APPLIED_PLACEMENT: &str = "policy.karmada.io/applied-placement";

#[derive(Clone, Copy, PartialEq)]
pub enum PolicyKind {
    Namespaced,
    ClusterWide,
}

pub(super) struct PlacementOrigin<'s> {
    binding: &'s Binding,
    /// The supplied policy that the binding names, or the only one if it names none.
    pub policy: Option<&'s Policy>,
    applied: Option<Placement>,
}

impl PolicyKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaced => "PropagationPolicy",
            Self::ClusterWide => "ClusterPropagationPolicy",
        }
    }
}

/// The kind and name of the policy that claims a binding or its workload. Older releases record it in labels.
pub fn claiming_policy(metadata: &Metadata) -> Option<(PolicyKind, &str)> {
    [PolicyKind::Namespaced, PolicyKind::ClusterWide].into_iter().find_map(|kind| {
        let key = format!("{}.karmada.io/name", kind.name().to_lowercase());
        Some((kind, metadata.annotations.get(&key).or(metadata.labels.get(&key))?.as_str()))
    })
}

impl<'s> PlacementOrigin<'s> {
    pub fn new(binding: &'s Binding, policies: &'s [Policy]) -> Self {
        let policy = match (claiming_policy(&binding.metadata), policies) {
            (Some((kind, name)), all) => all
                .iter()
                .find(|policy| policy.kind == kind.name() && policy.name() == name && reaches(policy, binding)),
            (None, [only]) => Some(only),
            (None, _) => None,
        };

        let annotation = binding.metadata.annotations.get(APPLIED_PLACEMENT);
        let applied = annotation.and_then(|text| typed(yaml::read(text, &|_| binding.at.clone()).nodes.first()?).ok());
        Self { binding, policy, applied }
    }

    /// Bindings carry their placement from v1.5. Before that the scheduler read it from the policy.
    pub fn placement(&self) -> Option<&Placement> {
        let policy = self.policy.filter(|policy| !self.has_other_id(policy));
        self.binding.spec.placement.as_ref().or(policy.map(|policy| &policy.spec.placement)).or(self.applied.as_ref())
    }

    /// Whether it was deleted and made again since it claimed the binding.
    fn has_other_id(&self, policy: &Policy) -> bool {
        let key = format!("{}.karmada.io/permanent-id", policy.kind.to_lowercase());
        policy.metadata.labels.get(&key).zip(self.binding.metadata.labels.get(&key)).is_some_and(|(a, b)| a != b)
    }

    /// What the binding's own status and the policy show.
    pub fn evidence(&self) -> impl Iterator<Item = Evidence> {
        [self.status_evidence(), self.annotation_evidence(), self.policy_evidence()].into_iter().flatten()
    }

    fn status_evidence(&self) -> Option<Evidence> {
        let binding = self.binding;
        let generations = binding.status.scheduler_observed_generation.zip(binding.metadata.generation);
        let behind = generations.filter(|(observed, current)| observed != current);
        let behind = behind.map(|(observed, current)| Generations { observed, current });

        let (shows, behind) = match (binding.status.conditions.get("Scheduled"), behind) {
            // The observed generation advances only on success, so it says nothing of when a failure happened.
            (Some(failed), Some(behind)) if !failed.is_true() => (Observation::Failure(failed.clone(), behind), None),
            (Some(condition), behind) => (Observation::Condition(condition.clone()), behind),
            (None, behind) => (Observation::Status, Some(behind?)),
        };
        Some(Evidence::new(&binding.at, shows, behind.map(Staleness::Behind)))
    }

    fn annotation_evidence(&self) -> Option<Evidence> {
        let stale = (Some(self.applied.as_ref()?) != self.placement()).then_some(Staleness::PlacementChanged);
        Some(Evidence::new(&self.binding.at, Observation::AppliedPlacement, stale))
    }

    fn policy_evidence(&self) -> Option<Evidence> {
        let policy = self.policy?;
        let stale = if self.has_other_id(policy) {
            Some(Staleness::OtherPolicyId)
        } else {
            (Some(&policy.spec.placement) != self.placement()).then_some(Staleness::OtherPlacement)
        };

        let is_named = claiming_policy(&self.binding.metadata).is_some();
        let shows = Observation::Policy { kind: policy.kind.clone(), key: policy.key(), is_named };
        Some(Evidence::new(&policy.at, shows, stale))
    }
}

fn reaches(policy: &Policy, binding: &Binding) -> bool {
    policy.metadata.namespace.is_none() || policy.metadata.namespace == binding.metadata.namespace
}
