//! What stands behind each path of a webhook server.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Detail;
use crate::model::Checkout;
use crate::model::api::{ApiCall, Purpose, Resource, Verb};
use crate::model::controller::run::Run;
use crate::model::facts::webhook::{ServedPath, is_patch};
use crate::model::facts::{Declared, InputUse};
use crate::model::process::component::Component;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::{ActivationId, Context, Symbol, Term};
use crate::source::Citation;

/// What does the handler of each served path do?
#[derive(Serialize)]
pub struct Handlers;

#[derive(Serialize, Deserialize)]
pub struct HandlerFact {
    pub path: String,
    pub own_type: Option<Declared>,
    /// The function that answers a request.
    pub entry: Declared,
    /// The kinds that it takes a request's objects for.
    pub decodes: Vec<(Resource, Citation)>,
    /// Where it refuses a request, or answers with a patch.
    pub responses: Vec<(Response, Citation)>,
    pub inputs: Vec<InputUse>,
    pub api_calls: Vec<(Verb, Resource, Citation)>,
    /// What it reaches in its own package.
    pub own_functions: Vec<Declared>,
    /// What those call outside it.
    pub called_functions: Vec<Declared>,
    pub further_functions: Vec<Declared>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Response {
    Denies,
    Patches,
}

impl Handlers {
    /// False for a component that links no code with a webhook server, which comes from the manager or its own package.
    pub fn may_be_in(checkout: &Checkout, component: &Component) -> bool {
        const WORDS: [&str; 3] = ["GetWebhookServer", "WebhookManagedBy", "/pkg/webhook\""];

        let linked = component.linked(checkout.program);
        let own = linked.iter().filter(|folder| !folder.starts_with("vendor/"));
        let mut files = own.flat_map(|folder| &checkout.program.package(folder).files);
        files.any(|file| WORDS.iter().any(|word| file.go.has_text(word)))
    }
}

impl Detail for Handlers {
    /// Only those that were followed.
    type Found = Vec<HandlerFact>;

    fn gather(&self, run: &mut Run) -> Vec<HandlerFact> {
        let served = ServedPath::all(run);
        let api_calls = if served.is_empty() { Vec::new() } else { run.api_calls() };
        served.into_iter().filter_map(|one| HandlerFact::gather(run, one, &api_calls)).collect()
    }
}

/// The runs of one handler, and all that they lead to.
struct Handling(FxHashSet<ActivationId>);

impl Handling {
    fn holds(&self, context: Context) -> bool {
        context.activation.is_some_and(|activation| self.0.contains(&activation))
    }

    fn library_calls<'a>(&self, run: &Run<'_, 'a>) -> Vec<&'a Term<'a>> {
        run.record.library_calls.iter().filter(|call| self.holds(call.context)).map(|call| call.term).collect()
    }

    fn inputs(&self, run: &Run) -> Vec<InputUse> {
        let uses = run.record.uses.iter().filter(|found| self.holds(found.context));
        let each = uses.flat_map(|found| found.trail.inputs().iter().map(move |input| (*input, found.site)));
        each.unique().map(|(input, site)| InputUse { input: input.into(), at: site.cite() }).collect()
    }

    /// Without the models of libraries.
    fn functions<'a>(&self, run: &Run<'_, 'a>) -> Vec<Symbol<'a>> {
        let functions = self.0.iter().sorted().map(|activation| run.record.activations[*activation]);
        functions.filter(|function| !function.is_model()).map(|function| function.symbol).unique().collect()
    }

    fn called_from<'a>(&self, run: &Run<'_, 'a>, folder: &str) -> FxHashSet<Symbol<'a>> {
        let calls = run.record.calls.iter().filter(|call| self.holds(call.context) && call.site.folder() == folder);
        calls.filter_map(|call| Some(call.callee.function()?.symbol)).collect()
    }
}

impl HandlerFact {
    fn gather<'a>(run: &mut Run<'_, 'a>, served: ServedPath<'a>, api_calls: &[ApiCall<'a>]) -> Option<Self> {
        let ServedPath { path, site, handler, runs, built } = served;
        let entry = run.record.activations[*runs.first()?].symbol;
        let handling = Handling(runs.iter().flat_map(|start| run.graph.activations_under(*start)).collect());

        let called = handling.called_from(run, entry.folder());
        let (own, shared): (Vec<_>, Vec<_>) =
            handling.functions(run).into_iter().partition(|symbol| symbol.folder() == entry.folder());
        let (called, further): (Vec<_>, Vec<_>) = shared.into_iter().partition(|symbol| called.contains(symbol));

        let terms = handling.library_calls(run);
        let requests = api_calls.iter().filter(|call| handling.holds(call.at.context));
        let requests = requests.filter(|call| matches!(call.purpose, Purpose::Direct | Purpose::Cache));

        Some(Self {
            path: path?,
            own_type: run.machine.names.declaration(handler?.ty).map(Declared::from),
            entry: entry.into(),
            decodes: built
                .and_then(|(_, kind)| Some(vec![(kind?, site.cite())]))
                .unwrap_or_else(|| decoded_kinds(run, &terms)),
            responses: terms.iter().filter_map(|term| Some((Response::made_by(term)?, term.site.cite()))).collect(),
            inputs: handling.inputs(run),
            api_calls: requests.map(|call| (call.verb, call.resource.clone(), call.at.site.cite())).unique().collect(),
            own_functions: own.into_iter().map(Declared::from).collect(),
            called_functions: called.into_iter().map(Declared::from).collect(),
            further_functions: further.into_iter().map(Declared::from).collect(),
        })
    }
}

/// From the calls of `admission.Decoder`, whose second argument is the object to fill.
fn decoded_kinds<'a>(run: &mut Run<'_, 'a>, terms: &[&'a Term<'a>]) -> Vec<(Resource, Citation)> {
    let decodes =
        |term: &&&Term| matches!(term.name, "Decode" | "DecodeRaw") && term.package.starts_with(CONTROLLER_RUNTIME);

    let mut found = Vec::new();
    for term in terms.iter().filter(decodes) {
        let kinds = Resource::of_object(run.machine, term.arg(1)).into_iter().filter(|kind| !kind.is_any());
        found.extend(kinds.map(|kind| (kind, term.site.cite())));
    }
    found
}

impl Response {
    fn made_by(term: &Term) -> Option<Self> {
        let is_of_admission = term.receiver.is_none() && term.package.starts_with(CONTROLLER_RUNTIME);
        let denies = is_of_admission && term.name == "Denied";
        denies.then_some(Self::Denies).or(is_patch(term).then_some(Self::Patches))
    }
}
