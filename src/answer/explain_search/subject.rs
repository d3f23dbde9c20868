//! The object that is looked for, from the options and what the files leave no choice about.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::Request;
use crate::answer::Error;
use crate::answer::explanation::only;
use crate::karmada::placement::cluster::Cluster;
use crate::karmada::search::scope::Registry;

#[derive(Serialize, JsonSchema)]
pub struct Subject {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub cluster: String,
}

impl Subject {
    pub(super) fn of(request: &Request, registries: &[Registry], clusters: &[Cluster]) -> Result<Self, Error> {
        let cluster = match request.cluster {
            Some(name) => name,
            None => {
                only(clusters.iter().map(Cluster::name).collect(), "cluster", "--cluster", |name| name.to_string())?
            }
        };
        let selectors = registries.iter().flat_map(|registry| &registry.spec.resource_selectors);
        let selected = selectors.map(|selector| (selector.api_version.as_str(), selector.kind.as_str())).collect_vec();
        let served = || clusters.iter().flat_map(|cluster| cluster.apis());
        let (version, kind) = match request.kind {
            Some(written) => written.rsplit_once('/').map_or((None, written), |(version, kind)| (Some(version), kind)),
            None => (
                None,
                only(selected.iter().map(|(_, kind)| *kind).unique().collect(), "kind", "--kind", |kind| {
                    kind.to_string()
                })?,
            ),
        };
        // As kubectl does, take a plural or another case for the kind.
        let listed =
            served().find(|(_, api)| [&api.kind, &api.name].iter().any(|name| name.eq_ignore_ascii_case(kind)));
        let kind = (listed.map(|(_, api)| api.kind.as_str()))
            .or_else(|| selected.iter().map(|(_, known)| *known).find(|known| known.eq_ignore_ascii_case(kind)))
            .unwrap_or(kind);
        let mut versions = Vec::from_iter(request.api_version.or(version));
        if versions.is_empty() {
            versions.extend(selected.iter().filter(|(_, known)| *known == kind).map(|(version, _)| version).unique());
        }
        if versions.is_empty() {
            versions.extend(served().filter(|(_, api)| api.kind == kind).map(|(version, _)| version).unique());
        }
        let api_version =
            only(versions, &format!("API version of {kind:?}"), "--api-version", |version| version.to_string())?;
        let [api_version, kind, cluster] = [api_version, kind, cluster].map(str::to_owned);
        Ok(Self { api_version, kind, namespace: request.namespace.map(str::to_owned), cluster })
    }
}
