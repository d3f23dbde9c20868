//! The boundaries that decide what Search keeps of one cluster.

use itertools::Itertools;

use super::{Check, State, Subject};
use crate::answer::explanation::{Basis, word};
use crate::karmada::mirror::{Behaviour, Mirror};
use crate::karmada::placement::cluster::{Cluster, ClusterFields};
use crate::karmada::search::scope::{Registry, SearchCode};
use crate::supplied::objects::Schema;
use crate::wording::some_of;

pub struct Scope<'s> {
    code: &'s SearchCode,
    object: &'s Subject,
    registries: &'s [Registry],
    clusters: &'s [Cluster],
    cluster: Option<&'s Cluster>,
}

impl<'s> Scope<'s> {
    pub fn new(code: &'s SearchCode, object: &'s Subject, registries: &'s [Registry], clusters: &'s [Cluster]) -> Self {
        Self {
            code,
            object,
            registries,
            clusters,
            cluster: clusters.iter().find(|cluster| cluster.name() == object.cluster),
        }
    }

    fn check(&self, code: &[&Mirror], check: impl FnOnce(&Cluster) -> Check) -> Check {
        Check::mirroring(code, || {
            self.cluster.map_or_else(|| State::Missing.because("the Cluster object was not supplied"), check)
        })
    }

    /// The namespaces in which a registry selects the kind. An empty one means all.
    fn namespaces(&self, registry: &'s Registry) -> impl Iterator<Item = &'s str> {
        let Subject { api_version, kind, .. } = self.object;
        let selectors = registry.spec.resource_selectors.iter();
        selectors
            .filter(move |one| (&one.api_version, &one.kind) == (api_version, kind))
            .map(|one| one.namespace.as_str())
    }

    fn covers_namespace(&self, registry: &'s Registry) -> bool {
        self.namespaces(registry).any(|name| name.is_empty() || Some(name) == self.object.namespace.as_deref())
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
        let kind = format!("`{} {}`", self.object.api_version, self.object.kind);
        let Some(first) = self.with_kind().next() else {
            let message = format!("no supplied registry selects {kind}");
            return Check::mirroring(&[selectors], || State::Failing.because(message).at(selectors.at.clone()));
        };
        self.check(&[targets, selectors], |cluster| match &self.selecting(cluster, targets)[..] {
            [] => {
                let why = |registry: &Registry| {
                    let mismatches = registry.spec.target_cluster.mismatches(cluster, targets);
                    format!(
                        "`{}` ({})",
                        registry.name(),
                        mismatches.map(|mismatch| mismatch.message().to_owned()).join("; ")
                    )
                };
                let message =
                    format!("no registry with {kind} targets the cluster: {}", some_of(self.with_kind().map(why), 5));
                State::Failing.because(message).at(targets.cite(&["ClusterMatches"])).from(&first.at)
            }
            all @ [first, ..] => {
                let is_limited = !all.iter().any(|registry| self.covers_namespace(registry));
                let remark = if is_limited { "; the cache ignores a selector's namespace" } else { "" };
                let message = format!("the kind and the cluster are selected by {}{remark}", names(all));
                State::Confirmed.because(message).at(selectors.at.clone()).from(&first.at)
            }
        })
    }

    pub fn readiness(&self, code: &Mirror) -> Check {
        self.check(&[code], |cluster| {
            let said = cluster
                .status
                .conditions
                .get("Ready")
                .map_or("the cluster has no Ready condition".to_owned(), ToString::to_string);
            let check = if code.does(Behaviour::SkipsDeleting) && cluster.metadata.deletion_timestamp.is_some() {
                State::Failing
                    .because(format!("the cluster is being deleted; {said}"))
                    .at(code.cite(&["DeletionTimestamp"]))
            } else if !code.does(Behaviour::NeedsReady) && !cluster.is_ready() {
                State::Missing
                    .because(format!("{said}; this revision tries to reach it all the same"))
                    .at(code.at.clone())
            } else {
                if cluster.is_ready() { State::Confirmed } else { State::Failing }
                    .because(said)
                    .at(code.cite(&["IsClusterReady"]))
            };
            check.from(&cluster.at)
        })
    }

    pub fn api(&self, code: &Mirror) -> Check {
        self.check(&[code], |cluster| {
            let is_complete = cluster.lists_every_api();
            let check = if cluster.lists_api(&self.object.api_version, &self.object.kind) {
                State::Confirmed.because("`status.apiEnablements` lists the kind")
            } else if code.does(Behaviour::NeedsListedApi) || is_complete {
                State::Failing.because("`status.apiEnablements` lacks the kind")
            } else {
                State::Missing.because(
                    "`status.apiEnablements` lacks the kind but is not marked complete, so Search tries to watch it",
                )
            };
            check.at(code.cite(&["APIEnablement", "IsAPIEnabled"])).from(&cluster.at)
        })
    }

    pub fn backend(&self) -> Check {
        let SearchCode { targets, backend, cache, .. } = self.code;
        let has_open_search = |registry: &&Registry| registry.spec.backend_store.open_search.is_some();
        let absent = || {
            State::Confirmed
                .because("no registry of this cluster sets OpenSearch, and the cache needs no backend")
                .at(backend.cite(&["NewDefaultBackend"]))
        };
        if !self.registries.iter().any(|registry| has_open_search(&registry)) {
            return Check::mirroring(&[backend], absent);
        }
        // A backend belongs to the cluster, whichever kinds its registry selects.
        self.check(&[targets, backend, cache], |cluster| {
            let mut with_backend = self.registries.iter().filter(has_open_search);
            with_backend.find(|registry| registry.spec.target_cluster.matches(cluster, targets)).map_or_else(absent, |registry| {
                let message = format!(
                    "`{}` also sends objects to OpenSearch. Reads never come from there, but the cluster is not cached unless its client can be made",
                    registry.name()
                );
                State::Missing.because(message).at(backend.cite(&["NewOpenSearch"])).from(&registry.at)
            })
        })
    }

    /// The proxy has a cache of its own, with its own tests of the cluster.
    pub fn proxy(&self) -> Check {
        let code = &self.code.proxy;
        if !code.exists() {
            return State::Missing.because("no proxy was found in this revision");
        }
        self.check(&[code], |cluster| {
            let checks = [self.proxy_scope(cluster), self.readiness(code), self.api(code)];
            let worst = checks.iter().map(|check| check.state).max();
            let mut deciding = checks.into_iter().filter(|check| Some(check.state) == worst);
            let first = deciding.next().expect("one of the checks is the worst");
            let others =
                deciding.filter(|check| check.state != State::Confirmed).map(|check| format!("; {}", check.message));
            Check { message: first.message.clone() + &others.collect::<String>(), ..first }
        })
    }

    fn proxy_scope(&self, cluster: &Cluster) -> Check {
        let code = &self.code.proxy;
        let own = self.selecting(cluster, code);
        let Some(first) = own.first() else {
            return State::Failing
                .because("no registry selects both the kind and the cluster")
                .at(code.cite(&["ClusterMatches"]));
        };
        let covering = own.iter().filter(|registry| self.covers_namespace(registry)).count();
        let limits =
            some_of(own.iter().flat_map(|registry| self.namespaces(registry)).map(|name| format!("`{name}`")), 5);
        // Merging changes a set that all the clusters of a registry share.
        let may_leak = |other: &Registry| {
            let shares = |cluster| {
                own.iter().chain([&other]).filter(|one| one.spec.target_cluster.matches(cluster, code)).count() > 1
            };
            self.clusters.iter().any(|cluster| other.spec.target_cluster.matches(cluster, code) && shares(cluster))
        };
        let merges = code.does(Behaviour::MergesNamespaces);
        let check = if !code.does(Behaviour::AppliesNamespace) {
            State::Confirmed.because("this revision's proxy ignores a selector's namespace")
        } else if covering == own.len() || covering > 0 && merges {
            State::Confirmed.because(format!("the proxy keeps it for {}", names(&own)))
        } else if self.object.namespace.is_none() && covering == 0 {
            State::Missing.because(format!("the proxy keeps only the namespaces {limits}; give --namespace"))
        } else if covering > 0 {
            State::Missing
                .because("the registries differ on the namespace, and in this revision whichever comes last wins")
        } else if merges && self.with_kind().filter(|other| self.covers_namespace(other)).any(may_leak) {
            State::Missing.because(format!(
                "it is selected only in {limits}, but a registry that shares another cluster may add the namespace"
            ))
        } else {
            State::Failing.because(format!("the proxy keeps only the namespaces {limits}"))
        };
        check.at(code.cite(&["Namespace"])).from(&first.at)
    }

    pub fn list_missing(&self, basis: &mut Basis) {
        if self.cluster.is_none() {
            basis.lacks(format!("The Cluster object `{}` (--clusters):", self.object.cluster), ClusterFields::COMMAND);
        }
        let scope =
            self.object.namespace.as_deref().map_or("-A".to_owned(), |name| format!("-n {}", word(name, "NAMESPACE")));
        let kind = word(&self.object.kind, "KIND").to_lowercase();
        basis.lacks("Whether the object exists (member cluster):", format!("kubectl get {kind} {scope}"));
        let what = "Whether Search knows the kind, reached the cluster and made its backend (host cluster):";
        basis.lacks(what, "kubectl logs -n karmada-system -l app=karmada-search --prefix --tail=-1");
    }
}

fn names(registries: &[&Registry]) -> String {
    some_of(registries.iter().map(|registry| format!("`{}`", registry.name())), 5)
}
