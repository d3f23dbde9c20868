//! The checkpoints that decide what Search keeps of one cluster.

use itertools::Itertools;

use super::{SearchObjects, SoughtObject, VisibilityCause, VisibilityCheck};
use crate::karmada::mirror::{Behaviour, Mirror};
use crate::karmada::placement::cluster::{Cluster, ClusterPart};
use crate::karmada::search::code::SearchCode;
use crate::karmada::search::objects::ResourceRegistry;

pub struct SearchScope<'s> {
    code: &'s SearchCode,
    sought: &'s SoughtObject,
    registries: &'s [ResourceRegistry],
    clusters: &'s [Cluster],
    /// The one that the object is in.
    cluster: Option<&'s Cluster>,
}

impl<'s> SearchScope<'s> {
    pub fn new(code: &'s SearchCode, sought: &'s SoughtObject, objects: &SearchObjects<'s>) -> Self {
        let SearchObjects { registries, clusters, .. } = *objects;
        let cluster = clusters.iter().find(|cluster| cluster.name() == sought.cluster);
        Self { code, sought, registries, clusters, cluster }
    }

    pub fn has_cluster(&self) -> bool {
        self.cluster.is_some()
    }

    /// `check`, as long as the code is modelled and the cluster was supplied.
    fn on_cluster(&self, code: &[&Mirror], check: impl FnOnce(&Cluster) -> VisibilityCheck) -> VisibilityCheck {
        VisibilityCheck::mirroring(code, || {
            self.cluster.map_or(VisibilityCheck::new(VisibilityCause::ClusterNotSupplied), check)
        })
    }

    /// The namespaces in which a registry selects the kind. An empty one means all.
    fn namespaces(&self, registry: &'s ResourceRegistry) -> impl Iterator<Item = &'s str> {
        let SoughtObject { api_version, kind, .. } = self.sought;
        let selectors = registry.spec.resource_selectors.iter();
        selectors
            .filter(move |one| (&one.api_version, &one.kind) == (api_version, kind))
            .map(|one| one.namespace.as_str())
    }

    fn covers_namespace(&self, registry: &'s ResourceRegistry) -> bool {
        self.namespaces(registry).any(|name| name.is_empty() || Some(name) == self.sought.namespace.as_deref())
    }

    fn with_kind(&self) -> impl Iterator<Item = &'s ResourceRegistry> {
        self.registries.iter().filter(|registry| self.namespaces(registry).next().is_some())
    }

    /// The registries that select both the kind and the cluster.
    fn selecting(&self, cluster: &Cluster, code: &Mirror) -> Vec<&'s ResourceRegistry> {
        self.with_kind().filter(|registry| registry.spec.target_cluster.matches(cluster, code)).collect()
    }

    pub fn registry(&self) -> VisibilityCheck {
        let SearchCode { targets, selectors, .. } = self.code;
        let Some(first_with_kind) = self.with_kind().next() else {
            return VisibilityCheck::mirroring(&[selectors], || {
                VisibilityCheck::new(VisibilityCause::KindNotSelected).at(selectors.at.clone())
            });
        };

        self.on_cluster(&[targets, selectors], |cluster| {
            let selecting = self.selecting(cluster, targets);
            let Some(first) = selecting.first() else {
                let undecided = undecided(self.with_kind(), cluster, targets);
                return undecided.unwrap_or_else(|| self.not_targeted(cluster).by(&first_with_kind.at));
            };

            let covers_namespace = selecting.iter().any(|registry| self.covers_namespace(registry));
            let cause = VisibilityCause::Selected { registries: names(&selecting), covers_namespace };
            VisibilityCheck::new(cause).at(selectors.at.clone()).by(&first.at)
        })
    }

    fn not_targeted(&self, cluster: &Cluster) -> VisibilityCheck {
        let code = &self.code.targets;
        let mismatches = self.with_kind().map(|registry| {
            (registry.name().to_owned(), registry.spec.target_cluster.mismatches(cluster, code).collect())
        });
        VisibilityCheck::new(VisibilityCause::ClusterNotTargeted(mismatches.collect()))
            .at(code.cite(&["ClusterMatches"]))
    }

    pub fn readiness(&self, code: &Mirror) -> VisibilityCheck {
        self.on_cluster(&[code], |cluster| {
            let ready = cluster.status.conditions.get("Ready").cloned();
            let check = if code.does(Behaviour::SkipsDeleting) && cluster.metadata.deletion_timestamp.is_some() {
                VisibilityCheck::new(VisibilityCause::ClusterBeingDeleted(ready)).at(code.cite(&["DeletionTimestamp"]))
            } else if !code.does(Behaviour::NeedsReady) && !cluster.is_ready() {
                VisibilityCheck::new(VisibilityCause::ReadinessIgnored(ready)).at(code.at.clone())
            } else {
                VisibilityCheck::new(VisibilityCause::Readiness(ready)).at(code.cite(&["IsClusterReady"]))
            };
            check.by(&cluster.at)
        })
    }

    pub fn api(&self, code: &Mirror) -> VisibilityCheck {
        self.on_cluster(&[code], |cluster| {
            let cause = if !cluster.shows(ClusterPart::Apis) {
                VisibilityCause::NotShown(ClusterPart::Apis)
            } else if cluster.lists_api(&self.sought.api_version, &self.sought.kind) {
                VisibilityCause::ApiListed
            } else if code.does(Behaviour::NeedsListedApi) || cluster.lists_every_api() {
                VisibilityCause::ApiNotListed
            } else {
                VisibilityCause::ApiListIncomplete
            };
            VisibilityCheck::new(cause).at(code.cite(&["APIEnablement", "IsAPIEnabled"])).by(&cluster.at)
        })
    }

    pub fn backend(&self) -> VisibilityCheck {
        let SearchCode { targets, backend, cache, .. } = self.code;
        let default_backend =
            VisibilityCheck::new(VisibilityCause::NoOpenSearch).at(backend.cite(&["NewDefaultBackend"]));
        let with_open_search =
            self.registries.iter().filter(|registry| registry.spec.backend_store.open_search.is_some()).collect_vec();
        if with_open_search.is_empty() {
            return VisibilityCheck::mirroring(&[backend], || default_backend);
        }

        // A backend belongs to the cluster, whichever kinds its registry selects.
        self.on_cluster(&[targets, backend, cache], |cluster| {
            match with_open_search.iter().find(|registry| registry.spec.target_cluster.matches(cluster, targets)) {
                Some(registry) => VisibilityCheck::new(VisibilityCause::OpenSearch(registry.name().to_owned()))
                    .at(backend.cite(&["NewOpenSearch"]))
                    .by(&registry.at),
                None => undecided(with_open_search.iter().copied(), cluster, targets).unwrap_or(default_backend),
            }
        })
    }

    /// The proxy has a cache of its own, with its own tests of the cluster.
    pub fn proxy(&self) -> VisibilityCheck {
        let code = &self.code.proxy;
        if !code.exists() {
            return VisibilityCheck::new(VisibilityCause::NoProxy);
        }
        self.on_cluster(&[code], |cluster| self.proxy_scope(cluster).and(self.readiness(code)).and(self.api(code)))
    }

    fn proxy_scope(&self, cluster: &Cluster) -> VisibilityCheck {
        let code = &self.code.proxy;
        if let Some(undecided) = undecided(self.with_kind(), cluster, code) {
            return undecided;
        }

        let selecting = self.selecting(cluster, code);
        let Some(first) = selecting.first() else {
            return VisibilityCheck::new(VisibilityCause::NotSelectedForProxy).at(code.cite(&["ClusterMatches"]));
        };

        let covering = selecting.iter().filter(|registry| self.covers_namespace(registry)).count();
        let kept = selecting.iter().flat_map(|registry| self.namespaces(registry)).map(str::to_owned).collect();
        let merges = code.does(Behaviour::MergesNamespaces);

        let cause = if !code.does(Behaviour::AppliesNamespace) {
            VisibilityCause::NamespaceIgnored
        } else if covering == selecting.len() || covering > 0 && merges {
            VisibilityCause::KeptFor(names(&selecting))
        } else if covering > 0 {
            VisibilityCause::LastRegistryWins
        } else if self.sought.namespace.is_none() {
            VisibilityCause::NamespaceNotGiven(kept)
        } else if merges && self.with_kind().any(|other| self.may_leak_namespace(other, &selecting)) {
            VisibilityCause::NamespaceMayLeak(kept)
        } else {
            VisibilityCause::NamespaceNotKept(kept)
        };
        VisibilityCheck::new(cause).at(code.cite(&["Namespace"])).by(&first.at)
    }

    /// Merging changes a set that all the clusters of a registry share. So `other` may add the object's namespace
    /// through any cluster that it has in common with one of `selecting`.
    fn may_leak_namespace(&self, other: &'s ResourceRegistry, selecting: &[&ResourceRegistry]) -> bool {
        let targets =
            |registry: &ResourceRegistry, cluster| registry.spec.target_cluster.matches(cluster, &self.code.proxy);
        let mut its_clusters = self.clusters.iter().filter(|cluster| targets(other, cluster));
        self.covers_namespace(other) && its_clusters.any(|cluster| selecting.iter().any(|own| targets(own, cluster)))
    }
}

/// For the first registry that may target the cluster, by a part of it that is not shown.
fn undecided<'r>(
    mut registries: impl Iterator<Item = &'r ResourceRegistry>,
    cluster: &Cluster,
    code: &Mirror,
) -> Option<VisibilityCheck> {
    registries.find_map(|registry| {
        let part = registry.spec.target_cluster.undecided_by(cluster, code)?;
        Some(VisibilityCheck::new(VisibilityCause::NotShown(part)).at(code.cite(&["ClusterMatches"])).by(&registry.at))
    })
}

fn names(registries: &[&ResourceRegistry]) -> Vec<String> {
    registries.iter().map(|registry| registry.name().to_owned()).collect()
}
