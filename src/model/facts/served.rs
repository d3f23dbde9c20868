//! What a process serves: the paths of admission webhooks, and the storage of an aggregated API.

use std::ptr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{FactKind, NamedFact};
use crate::model::api::storage::Storage;
use crate::model::controller::run::Run;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::{ActivationId, Function, Term, Value};
use crate::source::{Citation, Unresolved};

#[derive(Serialize, Deserialize)]
pub struct StorageFact {
    pub group: Option<String>,
    pub key: String,
    pub at: Citation,
}

#[derive(Serialize, Deserialize)]
pub struct WebhookFact {
    pub path: String,
    pub at: Citation,
    /// `None` unless it is an admission handler that was followed.
    pub mutates: Option<bool>,
}

impl StorageFact {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        let all = Storage::all(run.machine, run.record).into_iter();
        all.map(|storage| Self {
            group: storage.group.map(str::to_owned),
            key: storage.key.to_owned(),
            at: storage.site.cite(),
        })
        .collect()
    }

    pub(super) fn named(&self) -> NamedFact {
        FactKind::Storage.named(&self.key, &self.at)
    }
}

pub(super) fn unknown_storage(run: &Run) -> Option<Unresolved> {
    Storage::gaps(run.machine, run.record).into_iter().next()
}

impl WebhookFact {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        let patches = run.record.library_calls.iter().filter(|call| is_patch(call.term));
        let patching = run.graph.activations_leading_to(patches.map(|call| call.context));

        let mut all = Vec::new();
        for term in registrations(run) {
            let Some(path) = term.arg(0).as_str() else { continue };
            all.push(Self {
                path: path.to_owned(),
                at: term.site.cite(),
                mutates: handler_runs(run, term).iter().map(|run| patching.contains(run)).reduce(|a, b| a || b),
            });
        }
        all
    }

    pub(super) fn named(&self) -> NamedFact {
        FactKind::Webhook.named(&self.path, &self.at)
    }

    /// The kind of configuration that it belongs in.
    pub fn kind(&self) -> Option<&'static str> {
        Some(if self.mutates? { "MutatingWebhookConfiguration" } else { "ValidatingWebhookConfiguration" })
    }
}

pub(super) fn unknown_webhook(run: &Run) -> Option<Unresolved> {
    let mut calls = run.record.library_calls.iter().map(|call| call.term);
    let unnamed = registrations(run).find(|term| term.arg(0).as_str().is_none());

    // This builder makes its paths up from a kind's name.
    let site = unnamed.or_else(|| calls.find(|term| term.name.ends_with("WebhookManagedBy")))?.site;
    Some(Unresolved::new(site.cite(), "which path is served here is not known"))
}

pub(super) fn registrations<'a>(run: &Run<'_, 'a>) -> impl Iterator<Item = &'a Term<'a>> {
    let calls = run.record.library_calls.iter().map(|call| call.term);
    calls.filter(|term| {
        term.name == "Register"
            && term.package.starts_with(CONTROLLER_RUNTIME)
            && term.args.is_some_and(|args| args.len() == 2)
    })
}

/// The admission handler that a registration serves: an object with a `Handle` method, or a function.
pub(super) fn handler<'a>(run: &Run<'_, 'a>, registration: &Term<'a>) -> Option<Value<'a>> {
    let given = run.machine.pointee(registration.arg(1)).field("Handler")?;
    Some(given.term().filter(|term| term.name == "HandlerFunc").map_or(given, |conversion| conversion.arg(0)))
}

/// The runs of the function that answers its requests.
pub(super) fn handler_runs<'a>(run: &Run<'_, 'a>, registration: &Term<'a>) -> Vec<ActivationId> {
    let Some(handler) = handler(run, registration) else { return Vec::new() };
    let names = &run.machine.names;

    let is_its_own = |function: &&Function<'a>| match (handler.function(), function.receiver) {
        (Some(given), _) => ptr::eq(given.func, function.func),
        (None, Some(receiver)) if function.symbol.name() == "Handle" => {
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
