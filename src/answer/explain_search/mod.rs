//! Should an object of this kind, in this namespace and cluster, show in Search?

mod scope;
mod serving;
mod subject;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::explanation::{Basis, spelled};
use super::{Error, Report};
use crate::karmada::mirror::{Mirror, Table};
use crate::karmada::placement::cluster::Cluster;
use crate::karmada::search::scope::{ApiService, Registry, SearchCode};
use crate::model::Checkout;
use crate::source::Citation;
use crate::supplied::{Input, InputLine, objects, workload};
use scope::Scope;
pub use subject::Subject;

pub struct Request<'r> {
    pub registry: &'r Input,
    pub clusters: &'r Input,
    pub apiservice: Option<&'r Input>,
    pub manifest: Option<&'r Input>,
    pub kind: Option<&'r str>,
    pub api_version: Option<&'r str>,
    pub namespace: Option<&'r str>,
    pub cluster: Option<&'r str>,
}

#[derive(Serialize, JsonSchema)]
pub struct Explanation {
    pub object: Subject,
    /// The worst state on the way to `search/cache`.
    pub cache: State,
    /// The worst state on the way to `proxying`.
    pub proxy: State,
    pub boundaries: Vec<Boundary>,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ExplainSearchState")]
pub enum State {
    /// It does not decide what Search answers, or is decided elsewhere.
    Outside,
    Confirmed,
    /// The evidence, or a model of the code, is missing.
    Missing,
    Failing,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Affects {
    Cache,
    Proxy,
    Both,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ExplainSearchBoundary")]
pub struct Boundary {
    pub name: &'static str,
    pub affects: Affects,
    #[serde(flatten)]
    pub result: Check,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ExplainSearchCheck")]
pub struct Check {
    pub state: State,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Citation>,
    pub input: Option<InputLine>,
}

impl State {
    fn because(self, message: impl Into<String>) -> Check {
        Check { state: self, message: message.into(), at: None, input: None }
    }
}

impl Check {
    fn at(self, at: Citation) -> Self {
        Self { at: Some(at), ..self }
    }

    fn from(self, input: &InputLine) -> Self {
        Self { input: Some(input.clone()), ..self }
    }

    /// `check`, as long as karmap has a model of all this code.
    fn mirroring(code: &[&Mirror], check: impl FnOnce() -> Self) -> Self {
        match code.iter().find(|code| !code.is_known()) {
            Some(changed) => {
                State::Missing.because("karmap has no model of this revision's code").at(changed.change_at())
            }
            None => check(),
        }
    }
}

pub fn answer(checkout: &Checkout, request: &Request, table: &Table) -> Result<Explanation, Error> {
    let component = checkout.component("search")?;
    let registries: Vec<Registry> = objects::read(request.registry)?;
    let (clusters, code): (Result<Vec<Cluster>, _>, _) =
        rayon::join(|| objects::read(request.clusters), || SearchCode::read(checkout.program, table));
    let clusters = clusters?;
    let services: Option<Vec<ApiService>> = request.apiservice.map(objects::read).transpose()?;
    let workloads = request.manifest.map(workload::read).transpose()?;
    let object = Subject::of(request, &registries, &clusters)?;

    let mut basis = Basis::new([Some(request.registry), Some(request.clusters), request.apiservice, request.manifest]);
    code.all().into_iter().for_each(|code| basis.consult(checkout, code));
    let api_service = serving::api_service(checkout, services.as_deref(), &mut basis);
    let [search_flag, proxy_flag] = serving::disable_flags(checkout, component, workloads.as_ref(), &mut basis);
    let scope = Scope::new(&code, &object, &registries, &clusters);
    let mut checks = vec![
        ("apiservice", Affects::Both, api_service),
        ("disable-search", Affects::Cache, search_flag),
        ("disable-proxy", Affects::Proxy, proxy_flag),
        ("registry", Affects::Both, scope.registry()),
        ("cluster-readiness", Affects::Cache, scope.readiness(&code.cache)),
        ("api-enablement", Affects::Cache, scope.api(&code.cache)),
        ("backend", Affects::Cache, scope.backend()),
        ("proxy", Affects::Proxy, scope.proxy()),
    ];
    let elsewhere =
        "the control plane must know the kind, the object must exist, and Search must be able to list it there";
    checks.push(("object", Affects::Both, State::Outside.because(elsewhere)));
    scope.list_missing(&mut basis);

    let boundaries = checks.into_iter().map(|(name, affects, result)| Boundary { name, affects, result }).collect_vec();
    let worst = |skipped| {
        let on_the_way = boundaries.iter().filter(|boundary| boundary.affects != skipped);
        on_the_way.map(|boundary| boundary.result.state).max().unwrap_or(State::Missing)
    };
    Ok(Explanation { cache: worst(Affects::Proxy), proxy: worst(Affects::Cache), object, boundaries, basis })
}

impl Report for Explanation {
    fn describe(&self, document: &mut Document) {
        let Subject { api_version, kind, namespace, cluster } = &self.object;
        let namespace = namespace.iter().map(|name| format!(" in namespace `{name}`")).join("");
        document.title(format!("`{api_version} {kind}`{namespace} of cluster `{cluster}`"));
        let verdict = |state| match state {
            State::Failing => "a boundary fails, so the object should not show",
            State::Missing => "no boundary is known to fail, but evidence is missing",
            State::Confirmed | State::Outside => "every boundary inside Search is confirmed",
        };
        document.table(
            &[],
            [("Cache", self.cache), ("Proxy", self.proxy)]
                .map(|(way, state)| [Cell::text(way), Cell::text(verdict(state))]),
        );
        document.heading("Boundaries");
        let cells = |Boundary { name, affects, result }: &Boundary| {
            let input = result.input.iter().map(|input| format!(" ({input})")).join("");
            [
                Cell::text(name),
                spelled(affects),
                spelled(result.state),
                Cell::at(&result.at),
                Cell::text(format!("{}{input}", result.message)),
            ]
        };
        document.table(&["Boundary", "For", "State", "Source", "Why"], self.boundaries.iter().map(cells));
        document.text("The objects are current state. Search may not have caught up with them.");
        self.basis.describe(document);
    }
}
