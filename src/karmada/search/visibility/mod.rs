//! Whether an object of a member cluster should show in Search, checkpoint by checkpoint.

mod check;
mod scope;
mod serving;

use schemars::JsonSchema;
use serde::Serialize;

pub use check::{State, VisibilityCause, VisibilityCheck};

use super::code::SearchCode;
use super::objects::{ApiService, ResourceRegistry};
use crate::karmada::layout::{CACHE_SWITCH, PROXY_SWITCH};
use crate::karmada::placement::cluster::Cluster;
use crate::model::Checkout;
use crate::model::process::component::Component;
use crate::supplied::workload::Workloads;
use scope::SearchScope;
use serving::SearchContainers;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Subject")]
pub struct SoughtObject {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub cluster: String,
}

/// What the user collected from a running Karmada.
pub struct SearchObjects<'s> {
    pub registries: &'s [ResourceRegistry],
    pub clusters: &'s [Cluster],
    pub api_services: Option<&'s [ApiService]>,
    pub workloads: Option<&'s Workloads>,
}

pub struct Visibility {
    pub checks: Vec<(Checkpoint, VisibilityCheck)>,
    /// Whether the supplied objects settle that the API server forwards requests to Search.
    pub has_api_service: bool,
    pub has_arguments: bool,
    pub has_cluster: bool,
}

/// Something that must hold for the object to show.
#[derive(Clone, Copy)]
pub enum Checkpoint {
    ApiService,
    CacheIsOn,
    ProxyIsOn,
    Registry,
    ClusterReadiness,
    ApiEnablement,
    Backend,
    Proxy,
    Object,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Affects {
    Cache,
    Proxy,
    Both,
}

impl Visibility {
    pub fn judge(
        checkout: &Checkout,
        search: &Component,
        code: &SearchCode,
        objects: &SearchObjects,
        sought: &SoughtObject,
    ) -> Self {
        let api_service = serving::api_service(checkout, objects.api_services);
        let has_api_service = api_service.state() != State::Missing;

        let containers = SearchContainers::find(search, objects.workloads);
        let [cache_switch, proxy_switch] = containers.switches(checkout, [CACHE_SWITCH, PROXY_SWITCH]);

        let scope = SearchScope::new(code, sought, objects);
        let checks = vec![
            (Checkpoint::ApiService, api_service),
            (Checkpoint::CacheIsOn, cache_switch),
            (Checkpoint::ProxyIsOn, proxy_switch),
            (Checkpoint::Registry, scope.registry()),
            (Checkpoint::ClusterReadiness, scope.readiness(&code.cache)),
            (Checkpoint::ApiEnablement, scope.api(&code.cache)),
            (Checkpoint::Backend, scope.backend()),
            (Checkpoint::Proxy, scope.proxy()),
            (Checkpoint::Object, VisibilityCheck::new(VisibilityCause::DecidedElsewhere)),
        ];
        Self { checks, has_api_service, has_arguments: !containers.is_empty(), has_cluster: scope.has_cluster() }
    }

    /// The worst state on the way to the cache, or to the proxy.
    pub fn worst(&self, way: Affects) -> State {
        let on_the_way =
            self.checks.iter().filter(|(checkpoint, _)| [way, Affects::Both].contains(&checkpoint.affects()));
        on_the_way.map(|(_, check)| check.state()).max().unwrap_or(State::Missing)
    }
}

impl Checkpoint {
    pub fn name(self) -> &'static str {
        match self {
            Self::ApiService => "apiservice",
            Self::CacheIsOn => CACHE_SWITCH,
            Self::ProxyIsOn => PROXY_SWITCH,
            Self::Registry => "registry",
            Self::ClusterReadiness => "cluster-readiness",
            Self::ApiEnablement => "api-enablement",
            Self::Backend => "backend",
            Self::Proxy => "proxy",
            Self::Object => "object",
        }
    }

    pub fn affects(self) -> Affects {
        match self {
            Self::ApiService | Self::Registry | Self::Object => Affects::Both,
            Self::CacheIsOn | Self::ClusterReadiness | Self::ApiEnablement | Self::Backend => Affects::Cache,
            Self::ProxyIsOn | Self::Proxy => Affects::Proxy,
        }
    }
}
