//! The paths of admission webhooks that a process serves.

use std::ptr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{FactKind, NamedFact};
use crate::model::api::{Resource, is_versioned};
use crate::model::controller::run::Run;
use crate::model::controller::watch::KindType;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::library::admission::{AdmissionStep, BuiltWebhook, admitted_kind, starts_builder};
use crate::program::{ActivationId, Function, Site, Term, Value};
use crate::source::{Citation, Unresolved};

/// Where a builder serves the conversions of all kinds.
const CONVERSION_PATH: &str = "/convert";

#[derive(Serialize, Deserialize)]
pub struct WebhookFact {
    pub path: String,
    pub at: Citation,
    /// `None` unless it is an admission handler that was followed.
    pub mutates: Option<bool>,
}

/// A path that is given to the webhook server, by the code or by a builder.
pub(super) struct ServedPath<'a> {
    pub path: Option<String>,
    pub site: Site<'a>,
    /// An object with methods, or a function.
    pub handler: Option<Value<'a>>,
    /// The runs of the functions that answer its requests.
    pub runs: Vec<ActivationId>,
    /// A builder's step, and the kind that it decodes for the handler.
    pub built: Option<(AdmissionStep, Option<Resource>)>,
}

impl WebhookFact {
    /// With a place at which the path is not known.
    pub(super) fn gather(run: &mut Run) -> (Vec<Self>, Option<Unresolved>) {
        let served = ServedPath::all(run);
        let unknown = served.iter().find(|one| one.path.is_none()).map(|one| one.site).or_else(|| split_builder(run));

        let patches = run.record.library_calls.iter().filter(|call| is_patch(call.term));
        let patching = run.graph.activations_leading_to(patches.map(|call| call.context));
        let all = served.into_iter().filter_map(|one| {
            let by_runs = || one.runs.iter().map(|run| patching.contains(run)).reduce(|a, b| a || b);
            let mutates = one.built.as_ref().map(|(step, _)| *step == AdmissionStep::Defaulting).or_else(by_runs);
            Some(Self { path: one.path?, at: one.site.cite(), mutates })
        });
        (all.collect(), unknown.map(|site| Unresolved::new(site.cite(), "which path is served here is not known")))
    }

    pub(super) fn named(&self) -> NamedFact {
        FactKind::Webhook.named(&self.path, &self.at)
    }

    /// The kind of configuration that it belongs in.
    pub fn kind(&self) -> Option<&'static str> {
        Some(if self.mutates? { "MutatingWebhookConfiguration" } else { "ValidatingWebhookConfiguration" })
    }
}

impl<'a> ServedPath<'a> {
    pub fn all(run: &mut Run<'_, 'a>) -> Vec<Self> {
        let terms = run.record.library_calls.iter().map(|call| call.term);
        let registered = terms.clone().filter(|term| is_registration(term));
        let mut all = registered.map(|term| Self::registered(run, term)).collect_vec();

        let built = terms.clone().flat_map(|term| BuiltWebhook::completed_by(&run.machine.names, term)).collect_vec();
        all.extend(built.iter().map(|webhook| Self::built(run, webhook)));
        all.extend(terms.filter_map(|term| Self::conversion(run, term)).take(1));
        all
    }

    fn registered(run: &Run<'_, 'a>, term: &Term<'a>) -> Self {
        let given = run.machine.pointee(term.arg(1)).field("Handler");
        let converted = given.and_then(Value::term).filter(|term| term.name == "HandlerFunc");
        let handler = converted.map(|conversion| conversion.arg(0)).or(given);

        let runs = handler.map(|handler| runs_of(run, handler, &["Handle"])).unwrap_or_default();
        Self { path: term.arg(0).as_str().map(str::to_owned), site: term.site, handler, runs, built: None }
    }

    fn built(run: &mut Run<'_, 'a>, webhook: &BuiltWebhook<'a>) -> Self {
        let kind = KindType::of(run.machine, webhook.object);
        let resource = kind.and_then(|kind| Resource::of_type(run.machine, kind));
        let path = match webhook.custom_path {
            Some(path) => path.as_str().map(str::to_owned),
            None => kind.zip(resource.as_ref()).and_then(|(kind, resource)| usual_path(webhook.step, kind, resource)),
        };

        Self {
            path,
            site: webhook.term.site,
            handler: Some(webhook.owner()),
            runs: runs_of(run, webhook.owner(), webhook.step.methods()),
            built: Some((webhook.step, resource)),
        }
    }

    /// For a builder that is given a converter, or whose kind has methods that convert it.
    fn conversion(run: &Run<'_, 'a>, last: &'a Term<'a>) -> Option<Self> {
        let (named_by, object) = admitted_kind(last)?;
        let converts = last.chain().any(|term| term.name == "WithConverter")
            || ["Hub", "ConvertTo"].into_iter().any(|name| run.machine.names.has_method(object.ty, name));

        let path = Some(CONVERSION_PATH.to_owned());
        converts.then(|| Self { path, site: named_by.site, handler: None, runs: Vec::new(), built: None })
    }
}

fn usual_path(step: AdmissionStep, kind: KindType, resource: &Resource) -> Option<String> {
    let verb = if step == AdmissionStep::Defaulting { "mutate" } else { "validate" };
    let (group, version) = (resource.group.replace('.', "-"), kind.package.rsplit('/').next()?);
    let is_known = is_versioned(kind.package) && !resource.has_unknown_group();
    is_known.then(|| format!("/{verb}-{group}-{version}-{}", kind.name.to_lowercase()))
}

/// A part of a builder that is in no one chain of calls with its `Complete`.
fn split_builder<'a>(run: &Run<'_, 'a>) -> Option<Site<'a>> {
    let terms = run.record.library_calls.iter().map(|call| call.term);
    let completed = terms.clone().filter(|term| admitted_kind(term).is_some()).flat_map(Term::chain).collect_vec();

    let mut parts = terms.filter(|term| starts_builder(term) || AdmissionStep::set_up_by(term).is_some());
    parts.find(|part| !completed.iter().any(|known| ptr::eq(*known, *part))).map(|part| part.site)
}

fn is_registration(term: &Term) -> bool {
    term.name == "Register"
        && term.package.starts_with(CONTROLLER_RUNTIME)
        && term.args.is_some_and(|args| args.len() == 2)
}

/// Of a function, or of these methods of an object.
fn runs_of<'a>(run: &Run<'_, 'a>, handler: Value<'a>, methods: &[&str]) -> Vec<ActivationId> {
    let names = &run.machine.names;
    let is_its_own = |function: &&Function<'a>| match (handler.function(), function.receiver) {
        (Some(given), _) => ptr::eq(given.func, function.func),
        (None, Some(receiver)) if methods.contains(&function.symbol.name()) => {
            names.declaration(receiver.ty) == names.declaration(handler.ty)
        }
        (None, _) => false,
    };
    run.record.activations.iter().positions(is_its_own).collect()
}

/// `admission.Patched` and `admission.PatchResponseFromRaw`.
pub(super) fn is_patch(term: &Term) -> bool {
    term.name.starts_with("Patch") && term.receiver.is_none() && term.package.starts_with(CONTROLLER_RUNTIME)
}
