//! What Search's cache and proxy keep, and the objects that decide it.

use serde::Deserialize;

use crate::karmada::mirror::{Mirror, Mirrors, Table};
use crate::karmada::placement::affinity::Affinity;
use crate::karmada::placement::cluster::Conditions;
use crate::program::Program;
use crate::supplied::objects::{Object, Schema};

pub type Registry = Object<RegistryFields>;
pub type ApiService = Object<ApiServiceFields>;

pub struct SearchCode {
    /// Which clusters a registry reaches.
    pub targets: Mirror,
    /// Which kinds a registry's selectors name.
    pub selectors: Mirror,
    /// Starts and stops the watches on one cluster.
    pub cache: Mirror,
    pub backend: Mirror,
    pub proxy: Mirror,
}

impl SearchCode {
    pub fn read(program: &Program, table: &Table) -> Self {
        let mirrors = Mirrors::new(program, table);
        Self {
            targets: mirrors.first_of(&["Controller.getClusterMatchedRegistries", "Controller.getClusters"]),
            selectors: mirrors.first_of(&["Controller.getResources"]),
            cache: mirrors.first_of(&["Controller.doCacheCluster"]),
            backend: mirrors.first_of(&["AddBackend"]),
            proxy: mirrors.first_of(&["Controller.reconcile"]),
        }
    }

    pub fn all(&self) -> [&Mirror; 5] {
        [&self.targets, &self.selectors, &self.cache, &self.backend, &self.proxy]
    }
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct RegistryFields {
    pub spec: RegistrySpec,
}

impl Schema for RegistryFields {
    const KINDS: &[&str] = &["ResourceRegistry"];
    const GROUPS: &[&str] = &["search.karmada.io"];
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
    pub conditions: Conditions,
}

impl Schema for ApiServiceFields {
    const KINDS: &[&str] = &["APIService"];
    const GROUPS: &[&str] = &["apiregistration.k8s.io"];
    const COMMAND: &str = "kubectl get apiservice v1alpha1.search.karmada.io -o yaml";
}
