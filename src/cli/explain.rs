//! `karmap explain`: its options, and the files that they name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use itertools::Itertools;

use super::{Output, print};
use crate::answer::{Error, Target, explain_placement, explain_search};
use crate::model::mirror::Table;
use crate::render::Format;
use crate::supplied::{Input, SuppliedError};

#[derive(Subcommand)]
pub enum Explain {
    /// Say what a binding and the Cluster objects prove about each cluster
    #[command(after_help = "Files are YAML or JSON from `kubectl get`; - is standard input.\n\nExamples:\n  \
        karmap explain placement --binding binding.yaml --clusters clusters.yaml\n  \
        karmap --rev v1.12.0 explain placement --binding all.yaml --name shop/web-deployment --clusters all.yaml")]
    Placement {
        /// A ResourceBinding or ClusterResourceBinding
        #[arg(long, value_name = "FILE")]
        binding: PathBuf,
        /// Which binding, if the file has several: NAME or NAMESPACE/NAME
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        shared: Shared,
        /// Its PropagationPolicy or ClusterPropagationPolicy
        #[arg(long, value_name = "FILE")]
        policy: Option<PathBuf>,
        /// Events of the binding or its workload
        #[arg(long, value_name = "FILE")]
        events: Option<PathBuf>,
        /// The scheduler's log, best at --v=4
        #[arg(long, value_name = "FILE")]
        log: Option<PathBuf>,
    },

    /// Say whether an object should show in Search, boundary by boundary
    #[command(after_help = "Files are YAML or JSON from `kubectl get`; - is standard input.\n\nExample:\n  \
        karmap explain search --registry registries.yaml --clusters clusters.yaml --kind Deployment -n shop --cluster east")]
    Search {
        /// Every ResourceRegistry
        #[arg(long, value_name = "FILE")]
        registry: PathBuf,
        #[command(flatten)]
        shared: Shared,
        /// The APIService of search.karmada.io
        #[arg(long, value_name = "FILE")]
        apiservice: Option<PathBuf>,
        /// The Deployment or Pod that runs karmada-search
        #[arg(long, value_name = "FILE")]
        manifest: Option<PathBuf>,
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
    },
}

#[derive(Args)]
pub struct Shared {
    /// Every Cluster object
    #[arg(long, value_name = "FILE")]
    clusters: PathBuf,
    /// Further known forms of the code that the rules mirror, for a fork or a newer Karmada
    #[arg(long, value_name = "FILE", display_order = 100)]
    mirrors: Option<PathBuf>,
}

/// Each file is read once, so that several options can share standard input.
struct Files<'p>(BTreeMap<&'p Path, Input>);

impl<'p> Files<'p> {
    fn read(shared: &'p Shared, first: &'p PathBuf, others: &[&'p Option<PathBuf>]) -> Result<Self, SuppliedError> {
        let paths =
            [first, &shared.clusters].into_iter().chain(others.iter().copied().flatten()).chain(&shared.mirrors);
        paths.unique().map(|path| Ok((path.as_path(), Input::read(path)?))).try_collect().map(Self)
    }

    fn get(&self, path: &Path) -> &Input {
        &self.0[path]
    }

    fn optional(&self, path: &Option<PathBuf>) -> Option<&Input> {
        path.as_deref().map(|path| self.get(path))
    }

    fn table(&self, shared: &Shared) -> Result<Table, SuppliedError> {
        self.optional(&shared.mirrors).into_iter().try_fold(Table::built_in(), Table::with)
    }
}

pub(super) fn ask(question: &Explain, target: &Target, format: Format) -> Result<Output, Error> {
    match question {
        Explain::Placement { binding, name, shared, policy, events, log } => {
            let files = Files::read(shared, binding, &[policy, events, log])?;
            let [policy, events, log] = [policy, events, log].map(|path| files.optional(path));
            let (binding, clusters, table) = (files.get(binding), files.get(&shared.clusters), files.table(shared)?);
            let request = explain_placement::Request { binding, name: name.as_deref(), clusters, policy, events, log };
            print(format, target.ask(|checkout| explain_placement::answer(checkout, &request, &table)))
        }
        Explain::Search { registry, shared, apiservice, manifest, kind, api_version, namespace, cluster } => {
            let files = Files::read(shared, registry, &[apiservice, manifest])?;
            let [apiservice, manifest] = [apiservice, manifest].map(|path| files.optional(path));
            let [kind, api_version, namespace, cluster] = [kind, api_version, namespace, cluster].map(Option::as_deref);
            let (registry, clusters, table) = (files.get(registry), files.get(&shared.clusters), files.table(shared)?);
            let request = explain_search::Request {
                registry,
                clusters,
                apiservice,
                manifest,
                kind,
                api_version,
                namespace,
                cluster,
            };
            print(format, target.ask(|checkout| explain_search::answer(checkout, &request, &table)))
        }
    }
}
