//! The checkpoints that decide what Search keeps of one cluster.

use itertools::Itertools;

use super::{Cause, Check, SearchObjects, SoughtObject};
use crate::karmada::mirror::{Behaviour, Mirror};
use crate::karmada::placement::cluster::Cluster;
use crate::karmada::search::code::SearchCode;
use crate::karmada::search::objects::Registry;

pub struct Scope<'s> {
    code: &'s SearchCode,
    sought: &'s SoughtObject,
    registries: &'s [Registry],
    clusters: &'s [Cluster],
    /// The one that the object is in.
    cluster: Option<&'s Cluster>,
}

impl<'s> Scope<'s> {
    pub fn new(code: &'s SearchCode, sought: &'s SoughtObject, objects: &SearchObjects<'s>) -> Self {
        let SearchObjects { registries, clusters, .. } = *objects;
        let cluster = clusters.iter().find(|cluster| cluster.name() == sought.cluster);
        Self { code, sought, registries, clusters, cluster }
    }

    pub fn has_cluster(&self) -> bool {
        self.cluster.is_some()
    }

    /// `check`, as long as the code is modelled and the cluster was supplied.
    fn on_cluster(&self, code: &[&Mirror], check: impl FnOnce(&Cluster) -> Check) -> Check {
        Check::mirroring(code, || self.cluster.map_or(Check::new(Cause::ClusterNotSupplied), check))
    }

    /// The namespaces in which a registry selects the kind. An empty one means all.
    fn namespaces(&self, registry: &'s Registry) -> impl Iterator<Item = &'s str> {
        let SoughtObject { api_version, kind, .. } = self.sought;
        let selectors = registry.spec.resource_selectors.iter();
        selectors
            .filter(move |one| (&one.api_version, &one.kind) == (api_version, kind))
            .map(|one| one.namespace.as_str())
    }

    fn covers_namespace(&self, registry: &'s Registry) -> bool {
        self.namespaces(registry).any(|name| name.is_empty() || Some(name) == self.sought.namespace.as_deref())
    }

    fn with_kind(&self) -> impl Iterator<Item = &'s Registry> {
        self.registries.iter().filter(|registry| self.namespaces(registry).next().is_some())
    }

    /// The registries that select both the kind and the cluster.
    fn selecting(&self, cluster: &Cluster, code: &Mirror) -> Vec<&'s Registry> {
        self.with_kind().filter(|registry| registry.spec.target_cluster.matches(cluster, code)).collect()
    }

    pub fn registry(&self) -> Check {
        let SearchCode { targets, selectors, .. } = self.code;
        let Some(first_with_kind) = self.with_kind().next() else {
            return Check::mirroring(&[selectors], || Check::new(Cause::KindNotSelected).at(selectors.at.clone()));
        };

        self.on_cluster(&[targets, selectors], |cluster| {
            let selecting = self.selecting(cluster, targets);
            let Some(first) = selecting.first() else { return self.not_targeted(cluster).by(&first_with_kind.at) };

            let covers_namespace = selecting.iter().any(|registry| self.covers_namespace(registry));
            let cause = Cause::Selected { registries: names(&selecting), covers_namespace };
            Check::new(cause).at(selectors.at.clone()).by(&first.at)
        })
    }

    fn not_targeted(&self, cluster: &Cluster) -> Check {
        let code = &self.code.targets;
        let mismatches = self.with_kind().map(|registry| {
            (registry.name().to_owned(), registry.spec.target_cluster.mismatches(cluster, code).collect())
        });
        Check::new(Cause::ClusterNotTargeted(mismatches.collect())).at(code.cite(&["ClusterMatches"]))
    }

    pub fn readiness(&self, code: &Mirror) -> Check {
        self.on_cluster(&[code], |cluster| {
            let ready = cluster.status.conditions.get("Ready").cloned();
            let check = if code.does(Behaviour::SkipsDeleting) && cluster.metadata.deletion_timestamp.is_some() {
                Check::new(Cause::ClusterBeingDeleted(ready)).at(code.cite(&["DeletionTimestamp"]))
            } else if !code.does(Behaviour::NeedsReady) && !cluster.is_ready() {
                Check::new(Cause::ReadinessIgnored(ready)).at(code.at.clone())
            } else {
                Check::new(Cause::Readiness(ready)).at(code.cite(&["IsClusterReady"]))
            };
            check.by(&cluster.at)
        })
    }

    pub fn api(&self, code: &Mirror) -> Check {
        self.on_cluster(&[code], |cluster| {
            let cause = if cluster.lists_api(&self.sought.api_version, &self.sought.kind) {
                Cause::ApiListed
            } else if code.does(Behaviour::NeedsListedApi) || cluster.lists_every_api() {
                Cause::ApiNotListed
            } else {
                Cause::ApiListIncomplete
            };
            Check::new(cause).at(code.cite(&["APIEnablement", "IsAPIEnabled"])).by(&cluster.at)
        })
    }

    pub fn backend(&self) -> Check {
        let SearchCode { targets, backend, cache, .. } = self.code;
        let default_backend = Check::new(Cause::NoOpenSearch).at(backend.cite(&["NewDefaultBackend"]));
        let with_open_search =
            self.registries.iter().filter(|registry| registry.spec.backend_store.open_search.is_some()).collect_vec();
        if with_open_search.is_empty() {
            return Check::mirroring(&[backend], || default_backend);
        }

        // A backend belongs to the cluster, whichever kinds its registry selects.
        self.on_cluster(&[targets, backend, cache], |cluster| {
            match with_open_search.iter().find(|registry| registry.spec.target_cluster.matches(cluster, targets)) {
                Some(registry) => Check::new(Cause::OpenSearch(registry.name().to_owned()))
                    .at(backend.cite(&["NewOpenSearch"]))
                    .by(&registry.at),
                None => default_backend,
            }
        })
    }

    /// The proxy has a cache of its own, with its own tests of the cluster.
    pub fn proxy(&self) -> Check {
        let code = &self.code.proxy;
        if !code.exists() {
            return Check::new(Cause::NoProxy);
        }
        self.on_cluster(&[code], |cluster| self.proxy_scope(cluster).and(self.readiness(code)).and(self.api(code)))
    }

    fn proxy_scope(&self, cluster: &Cluster) -> Check {
        let code = &self.code.proxy;
        let selecting = self.selecting(cluster, code);
        let Some(first) = selecting.first() else {
            return Check::new(Cause::NotSelectedForProxy).at(code.cite(&["ClusterMatches"]));
        };

        let covering = selecting.iter().filter(|registry| self.covers_namespace(registry)).count();
        let kept = selecting.iter().flat_map(|registry| self.namespaces(registry)).map(str::to_owned).collect();
        let merges = code.does(Behaviour::MergesNamespaces);

        let cause = if !code.does(Behaviour::AppliesNamespace) {
            Cause::NamespaceIgnored
        } else if covering == selecting.len() || covering > 0 && merges {
            Cause::KeptFor(names(&selecting))
        } else if covering > 0 {
            Cause::LastRegistryWins
        } else if self.sought.namespace.is_none() {
            Cause::NamespaceNotGiven(kept)
        } else if merges && self.with_kind().any(|other| self.may_leak_namespace(other, &selecting)) {
            Cause::NamespaceMayLeak(kept)
        } else {
            Cause::NamespaceNotKept(kept)
        };
        Check::new(cause).at(code.cite(&["Namespace"])).by(&first.at)
    }

    /// Merging changes a set that all the clusters of a registry share. So `other` may add the object's namespace
    /// through any cluster that it has in common with one of `selecting`.
    fn may_leak_namespace(&self, other: &'s Registry, selecting: &[&Registry]) -> bool {
        let targets = |registry: &Registry, cluster| registry.spec.target_cluster.matches(cluster, &self.code.proxy);
        let mut its_clusters = self.clusters.iter().filter(|cluster| targets(other, cluster));
        self.covers_namespace(other) && its_clusters.any(|cluster| selecting.iter().any(|own| targets(own, cluster)))
    }
}

fn names(registries: &[&Registry]) -> Vec<String> {
    registries.iter().map(|registry| registry.name().to_owned()).collect()
}
