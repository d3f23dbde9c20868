//! `karmap explain`: its options, and the files that they name.

use std::collections::HashMap;

use clap::{Args, Subcommand};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ask::{Asked, reply};
use crate::answer::{explain_placement, explain_search};
use crate::karmada::mirror::Table;
use crate::model::Target;
use crate::supplied::{Given, SuppliedError, SuppliedFile};

#[derive(Subcommand, Serialize)]
pub enum Explain {
    /// Say what a binding and the Cluster objects prove about each cluster, or whether a policy takes effect
    #[command(
        after_help = "Files are what `kubectl get -o yaml` or `describe` prints; - is standard input.\n\nExamples:\n  \
        karmap explain placement --policy policy.yaml --workload web.yaml --clusters clusters.yaml\n  \
        karmap explain placement --binding binding.yaml --clusters clusters.yaml\n  \
        karmap --rev v1.12.0 explain placement --binding all.yaml --name shop/web-deployment --clusters all.yaml"
    )]
    Placement(PlacementOptions),

    /// Say whether an object should show in Search, boundary by boundary
    #[command(
        after_help = "Files are what `kubectl get -o yaml` or `describe` prints; - is standard input.\n\nExample:\n  \
        karmap explain search --registry registries.yaml --clusters clusters.yaml --kind Deployment -n shop --cluster east"
    )]
    Search(SearchOptions),
}

#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub struct PlacementOptions {
    /// A ResourceBinding or ClusterResourceBinding
    #[arg(long, value_name = "FILE", required_unless_present = "policy")]
    binding: Option<Given>,
    /// Which binding, or without one which policy, if the file has several: NAME or NAMESPACE/NAME
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    shared: SharedOptions,
    /// Its PropagationPolicy or ClusterPropagationPolicy, with any others that may select the workload
    #[arg(long, value_name = "FILE")]
    policy: Option<Given>,
    /// The object that is to be propagated, to match with the policies
    #[arg(long, value_name = "FILE")]
    workload: Option<Given>,
    /// The Deployment or Pod that runs karmada-controller-manager, for the namespaces and APIs that it skips
    #[arg(long, value_name = "FILE")]
    manifest: Option<Given>,
    /// Events of the binding or its workload
    #[arg(long, value_name = "FILE")]
    events: Option<Given>,
    /// The scheduler's log, best at --v=4
    #[arg(long, value_name = "FILE")]
    log: Option<Given>,
}

#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub struct SearchOptions {
    /// Every ResourceRegistry
    #[arg(long, value_name = "FILE")]
    registry: Given,
    #[command(flatten)]
    #[serde(flatten)]
    shared: SharedOptions,
    /// The APIService of search.karmada.io
    #[arg(long, value_name = "FILE")]
    apiservice: Option<Given>,
    /// The Deployment or Pod that runs karmada-search
    #[arg(long, value_name = "FILE")]
    manifest: Option<Given>,
    /// The object's kind: Deployment, deployments or apps/v1/Deployment [default: the only one selected]
    #[arg(long)]
    kind: Option<String>,
    /// The object's apiVersion [default: the only one that the files have for the kind]
    #[arg(long, value_name = "VERSION")]
    api_version: Option<String>,
    /// The object's namespace
    #[arg(long, short)]
    namespace: Option<String>,
    /// The member cluster that holds the object [default: the only one supplied]
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
}

#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub struct SharedOptions {
    /// Every Cluster object, or the table of `kubectl get clusters`
    #[arg(long, value_name = "FILE")]
    clusters: Given,
    /// Further known forms of the code that the rules mirror, for a fork or a newer Karmada
    #[arg(long, value_name = "FILE", display_order = 100)]
    #[serde(skip_deserializing)]
    mirrors: Option<Given>,
}

/// Each file is read once, so that several options can share standard input.
struct SuppliedFiles<'g>(HashMap<&'g Given, SuppliedFile>);

impl<'g> SuppliedFiles<'g> {
    fn read(shared: &'g SharedOptions, own: &[(&str, Option<&'g Given>)]) -> Result<Self, SuppliedError> {
        let common = [("clusters", Some(&shared.clusters)), ("mirrors", shared.mirrors.as_ref())];
        let all = own.iter().chain(&common).filter_map(|(role, given)| Some((role, (*given)?)));
        all.unique_by(|(_, given)| *given).map(|(role, given)| Ok((given, given.read(role)?))).try_collect().map(Self)
    }

    fn optional(&self, given: &Option<Given>) -> Option<&SuppliedFile> {
        given.as_ref().map(|given| &self.0[given])
    }

    fn table(&self, shared: &SharedOptions) -> Result<Table, SuppliedError> {
        self.optional(&shared.mirrors).into_iter().try_fold(Table::built_in(), Table::with)
    }
}

impl Explain {
    pub(super) fn ask(&self, target: &Target) -> Asked {
        match self {
            Self::Placement(PlacementOptions { binding, name, shared, policy, workload, manifest, events, log }) => {
                let own = [
                    ("binding", binding),
                    ("policy", policy),
                    ("workload", workload),
                    ("manifest", manifest),
                    ("events", events),
                    ("log", log),
                ];
                let files = SuppliedFiles::read(shared, &own.map(|(role, given)| (role, given.as_ref())))?;
                let [binding, policy, workload, manifest, events, log] = own.map(|(_, given)| files.optional(given));
                let (name, clusters, table) = (name.as_deref(), &files.0[&shared.clusters], files.table(shared)?);
                let request = explain_placement::PlacementRequest {
                    binding,
                    name,
                    clusters,
                    policy,
                    workload,
                    manifest,
                    events,
                    log,
                };
                reply(target.ask_of_karmada("explain placement", |checkout| {
                    explain_placement::answer(checkout, &request, &table)
                }))
            }
            Self::Search(SearchOptions {
                registry,
                shared,
                apiservice,
                manifest,
                kind,
                api_version,
                namespace,
                cluster,
            }) => {
                let own = [
                    ("registry", Some(registry)),
                    ("apiservice", apiservice.as_ref()),
                    ("manifest", manifest.as_ref()),
                ];
                let files = SuppliedFiles::read(shared, &own)?;
                let [apiservice, manifest] = [apiservice, manifest].map(|given| files.optional(given));
                let [kind, api_version, namespace, cluster] =
                    [kind, api_version, namespace, cluster].map(Option::as_deref);
                let (registry, clusters, table) =
                    (&files.0[registry], &files.0[&shared.clusters], files.table(shared)?);
                let request = explain_search::SearchRequest {
                    registry,
                    clusters,
                    apiservice,
                    manifest,
                    kind,
                    api_version,
                    namespace,
                    cluster,
                };
                reply(
                    target.ask_of_karmada("explain search", |checkout| {
                        explain_search::answer(checkout, &request, &table)
                    }),
                )
            }
        }
    }
}
