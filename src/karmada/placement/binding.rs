//! A binding: one workload, its placement, and the clusters that the scheduler chose.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::cluster::ObjectConditions;
use super::policy::Placement;
use crate::supplied::objects::{Schema, SuppliedObject, Time};

pub type Binding = SuppliedObject<BindingFields>;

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

#[derive(Debug, Default, Deserialize, PartialEq)]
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
    pub graceful_eviction_tasks: Evictions,
    #[serde(default)]
    pub required_by: Vec<IgnoredAny>,
    pub scheduler_name: Option<String>,
    pub reschedule_triggered_at: Option<Time>,
    #[serde(default)]
    pub suspension: Suspension,
    #[serde(default)]
    pub workload_affinity_groups: Groups,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize, JsonSchema)]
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

/// The reason of the first task for each cluster.
#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(from = "Vec<Eviction>")]
pub struct Evictions(pub BTreeMap<String, String>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Eviction {
    from_cluster: String,
    reason: String,
}

impl From<Vec<Eviction>> for Evictions {
    fn from(tasks: Vec<Eviction>) -> Self {
        Self(tasks.into_iter().rev().map(|task| (task.from_cluster, task.reason)).collect())
    }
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
