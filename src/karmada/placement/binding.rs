//! A binding, and the placement that a policy gives it.

use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::affinity::Affinity;
use super::cluster::{ObjectConditions, Taint};
use crate::supplied::objects::{Schema, SuppliedObject, Time};

pub type Binding = SuppliedObject<BindingFields>;
pub type Policy = SuppliedObject<PolicyFields>;

#[derive(Debug, Deserialize, PartialEq)]
pub struct BindingFields {
    pub spec: BindingSpec,
    #[serde(default)]
    pub status: BindingStatus,
}

impl Schema for BindingFields {
    const KINDS: &[&str] = &["ResourceBinding", "ClusterResourceBinding"];
    const GROUPS: &[&str] = &["work.karmada.io"];
    const COMMAND: &str = "kubectl get resourcebinding NAME -n NAMESPACE -o yaml";
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct PolicyFields {
    pub spec: PolicySpec,
}

impl Schema for PolicyFields {
    const KINDS: &[&str] = &["PropagationPolicy", "ClusterPropagationPolicy"];
    const GROUPS: &[&str] = &["policy.karmada.io"];
    const COMMAND: &str = "kubectl get propagationpolicies,clusterpropagationpolicies -A -o yaml";
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct PolicySpec {
    pub placement: Placement,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct BindingSpec {
    pub resource: ResourceReference,
    pub placement: Option<Placement>,
    #[serde(default)]
    pub replicas: u32,
    pub replica_requirements: Option<IgnoredAny>,
    #[serde(default)]
    pub components: Vec<IgnoredAny>,
    #[serde(default)]
    pub clusters: Vec<TargetCluster>,
    #[serde(default)]
    pub graceful_eviction_tasks: Vec<Eviction>,
    #[serde(default)]
    pub required_by: Vec<IgnoredAny>,
    pub scheduler_name: Option<String>,
    pub reschedule_triggered_at: Option<Time>,
    #[serde(default)]
    pub suspension: Suspension,
    #[serde(default)]
    pub workload_affinity_groups: Groups,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "BindingReference")]
pub struct ResourceReference {
    #[serde(rename(deserialize = "apiVersion"))]
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub uid: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Target")]
pub struct TargetCluster {
    pub name: String,
    #[serde(default)]
    pub replicas: u32,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Eviction {
    pub from_cluster: String,
    pub reason: String,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Suspension {
    pub scheduling: bool,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Groups {
    pub affinity_group: String,
    pub anti_affinity_group: String,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct BindingStatus {
    pub scheduler_observed_generation: Option<i64>,
    pub scheduler_observing_affinity_name: Option<String>,
    pub last_scheduled_time: Option<Time>,
    pub conditions: ObjectConditions,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Placement {
    pub cluster_affinity: Option<Affinity>,
    pub cluster_affinities: Vec<AffinityTerm>,
    pub cluster_tolerations: Vec<Toleration>,
    pub spread_constraints: Vec<Spread>,
    pub replica_scheduling: Option<ReplicaScheduling>,
}

/// An entry of `clusterAffinities`, or of an entry's `overflowAffinities`.
#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct AffinityTerm {
    pub affinity_name: String,
    #[serde(flatten)]
    pub affinity: Affinity,
    pub overflow_affinities: Vec<AffinityTerm>,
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

impl BindingFields {
    pub fn has_replicas(&self) -> bool {
        self.spec.replicas > 0 || self.spec.replica_requirements.is_some()
    }

    pub fn is_workload(&self) -> bool {
        self.has_replicas() || !self.spec.components.is_empty()
    }

    pub fn awaits_reschedule(&self) -> bool {
        self.spec.reschedule_triggered_at.zip(self.status.last_scheduled_time).is_some_and(|(asked, done)| asked > done)
    }
}

impl Placement {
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
