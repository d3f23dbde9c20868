//! The objects that decide what Search serves and keeps.

use serde::Deserialize;

use crate::karmada::placement::affinity::Affinity;
use crate::karmada::placement::cluster::ObjectConditions;
use crate::supplied::objects::{Schema, SuppliedObject};

/// The API group that Search serves.
pub const GROUP: &str = "search.karmada.io";

pub type ResourceRegistry = SuppliedObject<RegistryFields>;
pub type ApiService = SuppliedObject<ApiServiceFields>;

#[derive(Debug, Deserialize, PartialEq)]
pub struct RegistryFields {
    pub spec: RegistrySpec,
}

impl Schema for RegistryFields {
    const KINDS: &[&str] = &["ResourceRegistry"];
    const GROUPS: &[&str] = &[GROUP];
    const COMMAND: &str = "kubectl get resourceregistries -o yaml";
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct RegistrySpec {
    pub target_cluster: Affinity,
    pub resource_selectors: Vec<ResourceSelector>,
    pub backend_store: BackendStore,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct ResourceSelector {
    pub api_version: String,
    pub kind: String,
    /// Empty for every namespace.
    #[serde(default)]
    pub namespace: String,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct BackendStore {
    pub open_search: Option<serde::de::IgnoredAny>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct ApiServiceFields {
    pub status: ApiServiceStatus,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct ApiServiceStatus {
    pub conditions: ObjectConditions,
}

impl Schema for ApiServiceFields {
    const KINDS: &[&str] = &["APIService"];
    const GROUPS: &[&str] = &["apiregistration.k8s.io"];
    const COMMAND: &str = "kubectl get apiservice v1alpha1.search.karmada.io -o yaml";
}
