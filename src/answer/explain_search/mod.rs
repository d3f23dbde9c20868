//! Should an object of this kind, in this namespace and cluster, show in Search?

mod object;
mod sentences;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::explanation::{Basis, deployment_command, logs_command, safe_name, spelled, workloads_running};
use super::{Error, Report};
use crate::karmada::SEARCH;
use crate::karmada::mirror::Table;
use crate::karmada::placement::cluster::{Cluster, ClusterFields};
use crate::karmada::search::code::SearchCode;
use crate::karmada::search::objects::{ApiService, ApiServiceFields, ResourceRegistry};
use crate::karmada::search::visibility::{
    Affects, Checkpoint, SearchObjects, SoughtObject, State, Visibility, VisibilityCheck,
};
use crate::model::{Checkout, Profile};
use crate::source::Citation;
use crate::supplied::objects::{self, Schema};
use crate::supplied::{InputLine, SuppliedFile};

pub struct SearchRequest<'r> {
    pub registry: &'r SuppliedFile,
    pub clusters: &'r SuppliedFile,
    pub apiservice: Option<&'r SuppliedFile>,
    pub manifest: Option<&'r SuppliedFile>,
    pub kind: Option<&'r str>,
    pub api_version: Option<&'r str>,
    pub namespace: Option<&'r str>,
    pub cluster: Option<&'r str>,
}

#[derive(Serialize, JsonSchema)]
pub struct SearchExplanation {
    pub object: SoughtObject,
    /// The worst state on the way to `search/cache`.
    pub cache: State,
    /// The worst state on the way to `proxying`.
    pub proxy: State,
    pub boundaries: Vec<CheckRow>,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ExplainSearchBoundary")]
pub struct CheckRow {
    pub name: &'static str,
    pub affects: Affects,
    pub state: State,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Citation>,
    pub input: Option<InputLine>,
}

pub fn answer(checkout: &Checkout, request: &SearchRequest, table: &Table) -> Result<SearchExplanation, Error> {
    let search = checkout.component(SEARCH)?;
    let registries: Vec<ResourceRegistry> = objects::read(request.registry)?;
    let (clusters, code): (Result<Vec<Cluster>, _>, _) =
        rayon::join(|| objects::read(request.clusters), || SearchCode::read(checkout, table));
    let clusters = clusters?;
    let api_services: Option<Vec<ApiService>> = request.apiservice.map(objects::read).transpose()?;
    let workloads = request.manifest.map(|input| workloads_running(input, search)).transpose()?;

    let objects = SearchObjects {
        registries: &registries,
        clusters: &clusters,
        api_services: api_services.as_deref(),
        workloads: workloads.as_ref(),
    };
    let object = object::sought(request, &objects)?;
    let visibility = Visibility::judge(checkout, search, &code, &objects, &object);

    let mut basis = Basis::new([Some(request.registry), Some(request.clusters), request.apiservice, request.manifest]);
    code.all().into_iter().for_each(|code| basis.consult(checkout, code));
    basis.lacks_beyond_table(&clusters);
    list_missing(&mut basis, checkout.profile(), &object, &visibility);

    let (cache, proxy) = (visibility.worst(Affects::Cache), visibility.worst(Affects::Proxy));
    let checks = visibility.checks.into_iter();
    let boundaries = checks.map(|(checkpoint, check)| CheckRow::new(checkpoint, check, &object)).collect();
    Ok(SearchExplanation { object, cache, proxy, boundaries, basis })
}

fn list_missing(basis: &mut Basis, profile: &Profile, object: &SoughtObject, visibility: &Visibility) {
    if !visibility.has_api_service {
        basis.lacks("The APIService with its status (--apiservice):", ApiServiceFields::COMMAND);
    }
    if !visibility.has_arguments {
        let what = "The arguments that Search runs with (--manifest; host cluster):";
        basis.lacks(what, deployment_command(profile, SEARCH));
    }
    if !visibility.has_cluster {
        basis.lacks(format!("The Cluster object `{}` (--clusters):", object.cluster), ClusterFields::COMMAND);
    }

    let kind = safe_name(&object.kind, "KIND").to_lowercase();
    let scope =
        object.namespace.as_ref().map_or("-A".to_owned(), |name| format!("-n {}", safe_name(name, "NAMESPACE")));
    basis.lacks("Whether the object exists (member cluster):", format!("kubectl get {kind} {scope}"));

    let what = "Whether Search knows the kind, reached the cluster and made its backend (host cluster):";
    basis.lacks(what, logs_command(profile, SEARCH));
}

impl CheckRow {
    fn new(checkpoint: Checkpoint, check: VisibilityCheck, object: &SoughtObject) -> Self {
        Self {
            name: checkpoint.name(),
            affects: checkpoint.affects(),
            state: check.state(),
            message: sentences::cause(&check.cause, object),
            at: check.at,
            input: check.input,
        }
    }

    fn cells(&self) -> [Cell; 5] {
        let input = self.input.iter().map(|input| format!(" ({input})")).join("");
        let why = Cell::text(format!("{}{input}", self.message));
        [Cell::text(self.name), spelled(self.affects), spelled(self.state), Cell::at(&self.at), why]
    }
}

impl Report for SearchExplanation {
    fn describe(&self, document: &mut Document) {
        let SoughtObject { api_version, kind, namespace, cluster } = &self.object;
        let namespace = namespace.iter().map(|name| format!(" in namespace `{name}`")).join("");
        document.title(format!("`{api_version} {kind}`{namespace} of cluster `{cluster}`"));

        let ways = [("Cache", self.cache), ("Proxy", self.proxy)];
        document.table(&[], ways.map(|(way, state)| [Cell::text(way), Cell::text(sentences::verdict(state))]));

        document.heading("Boundaries");
        document.table(&["Boundary", "For", "State", "Source", "Why"], self.boundaries.iter().map(CheckRow::cells));
        document.text("The objects are current state. Search may not have caught up with them.");
        self.basis.describe(document);
    }
}
