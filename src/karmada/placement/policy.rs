//! A policy, and the placement that it gives to bindings.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::affinity::{Affinity, LabelSelector};
use super::cluster::Taint;
use super::origin::PolicyKind;
use crate::supplied::objects::{Schema, SuppliedObject};

pub type Policy = SuppliedObject<PolicyFields>;

#[derive(Debug, Deserialize, PartialEq)]
pub struct PolicyFields {
    pub spec: PolicySpec,
}

impl Schema for PolicyFields {
    const KINDS: &[&str] = super::POLICY_KINDS;
    const GROUPS: &[&str] = &["policy.karmada.io"];
    const COMMAND: &str = "kubectl get propagationpolicies,clusterpropagationpolicies -A -o yaml";
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct PolicySpec {
    pub resource_selectors: Vec<PolicySelector>,
    pub placement: Placement,
    pub priority: i64,
    pub preemption: String,
    pub dependent_overrides: Vec<String>,
    pub scheduler_name: Option<String>,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct PolicySelector {
    pub api_version: String,
    pub kind: String,
    #[serde(default)]
    pub namespace: String,
    #[serde(default)]
    pub name: String,
    pub label_selector: Option<LabelSelector>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Placement {
    pub cluster_affinity: Option<Affinity>,
    pub cluster_affinities: Vec<AffinityTerm>,
    pub cluster_tolerations: Vec<Toleration>,
    pub spread_constraints: Vec<Spread>,
    pub replica_scheduling: Option<ReplicaScheduling>,
    pub workload_affinity: WorkloadAffinity,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadAffinity {
    pub affinity: Option<Grouping>,
    pub anti_affinity: Option<Grouping>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Grouping {
    pub group_by_label_key: String,
}

/// An entry of `clusterAffinities`, or of an entry's `overflowAffinities`.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(from = "WrittenTerm")]
pub struct AffinityTerm {
    pub affinity_name: String,
    pub affinity: Affinity,
    pub overflow_affinities: Vec<AffinityTerm>,
}

/// With serde's `flatten`, the types of the affinity's fields would not reach the reader of a described object.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WrittenTerm {
    affinity_name: String,
    exclude: BTreeSet<String>,
    label_selector: Option<LabelSelector>,
    field_selector: Option<LabelSelector>,
    cluster_names: BTreeSet<String>,
    overflow_affinities: Vec<AffinityTerm>,
}

impl From<WrittenTerm> for AffinityTerm {
    fn from(term: WrittenTerm) -> Self {
        let WrittenTerm { affinity_name, exclude, label_selector, field_selector, cluster_names, overflow_affinities } =
            term;
        Self {
            affinity_name,
            affinity: Affinity { exclude, label_selector, field_selector, cluster_names },
            overflow_affinities,
        }
    }
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Toleration {
    key: String,
    operator: String,
    value: String,
    effect: String,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Spread {
    pub spread_by_field: String,
    min_groups: i64,
    max_groups: i64,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplicaScheduling {
    pub replica_scheduling_type: Option<String>,
    pub replica_division_preference: String,
    pub weight_preference: Option<Weights>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Weights {
    pub static_weight_list: Vec<Weight>,
    pub dynamic_weight: String,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Weight {
    pub target_cluster: Affinity,
    pub weight: i64,
}

impl Policy {
    pub fn is_namespaced(&self) -> bool {
        self.kind == PolicyKind::Namespaced.name()
    }
}

impl Placement {
    /// Whether any of its affinities has a label selector.
    pub fn matches_labels(&self) -> bool {
        let tiers = self.cluster_affinities.iter().flat_map(|term| term.overflow_affinities.iter().chain([term]));
        let weights = self.replica_scheduling.iter().flat_map(|asked| &asked.weight_preference);
        let weighted = weights.flat_map(|weights| &weights.static_weight_list).map(|rule| &rule.target_cluster);

        let mut all = self.cluster_affinity.iter().chain(tiers.map(|tier| &tier.affinity)).chain(weighted);
        all.any(|affinity| affinity.label_selector.is_some())
    }

    /// Static weights take every eligible cluster, whatever the constraints say.
    pub fn applies_spread_constraints(&self) -> bool {
        !self.spread_constraints.is_empty()
            && !self.replica_scheduling.as_ref().is_some_and(ReplicaScheduling::has_static_weights)
    }
}

impl ReplicaScheduling {
    fn has_static_weights(&self) -> bool {
        let weights = self.weight_preference.as_ref();
        self.replica_scheduling_type.as_deref().is_none_or(|kind| kind == "Divided")
            && self.replica_division_preference == "Weighted"
            && weights.is_none_or(|weights| !weights.static_weight_list.is_empty() && weights.dynamic_weight.is_empty())
    }
}

impl Toleration {
    pub fn tolerates(&self, taint: &Taint) -> bool {
        let covers = |own: &str, tainted: &str| own.is_empty() || own == tainted;
        let takes_value = match self.operator.as_str() {
            "" | "Equal" => self.value == taint.value,
            operator => operator == "Exists",
        };
        covers(&self.effect, &taint.effect) && covers(&self.key, &taint.key) && takes_value
    }
}
