//! What a process serves: the paths of admission webhooks, and the storage of an aggregated API.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{FactKind, NamedFact};
use crate::model::api::storage::Storage;
use crate::model::controller::run::Run;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::{ActivationId, Function, Term, Value};
use crate::source::{Citation, Unresolved};

#[derive(Serialize, Deserialize)]
pub struct StorageFact {
    pub key: String,
    pub at: Citation,
}

#[derive(Serialize, Deserialize)]
pub struct WebhookFact {
    pub path: String,
    pub at: Citation,
    /// `None` unless it is an admission handler that was followed.
    mutates: Option<bool>,
}

impl StorageFact {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        let all = Storage::all(run.machine, run.record).into_iter();
        all.map(|storage| Self { key: storage.key.to_owned(), at: storage.site.cite() }).collect()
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
                mutates: mutates(run, term.arg(1), &patching),
            });
        }
        all
    }

    /// The kind of configuration that it belongs in.
    pub fn kind(&self) -> Option<&'static str> {
        Some(if self.mutates? { "MutatingWebhookConfiguration" } else { "ValidatingWebhookConfiguration" })
    }
}

pub(super) fn unknown_webhook(run: &Run) -> Option<Unresolved> {
    let site = registrations(run).find(|term| term.arg(0).as_str().is_none())?.site;
    Some(Unresolved::new(site.cite(), "which path is served here is not known"))
}

fn registrations<'a>(run: &Run<'_, 'a>) -> impl Iterator<Item = &'a Term<'a>> {
    let calls = run.record.library_calls.iter().map(|call| call.term);
    calls.filter(|term| {
        term.name == "Register"
            && term.package.starts_with(CONTROLLER_RUNTIME)
            && term.args.is_some_and(|args| args.len() == 2)
    })
}

/// Whether a run of its handler's `Handle` is among those that are `patching`.
fn mutates<'a>(run: &Run<'_, 'a>, webhook: Value<'a>, patching: &FxHashSet<ActivationId>) -> Option<bool> {
    let names = &run.machine.names;
    let handler = names.declaration(run.machine.pointee(webhook).field("Handler")?.ty);
    let is_its_own = |function: &&Function<'a>| {
        function.symbol.name() == "Handle" && function.receiver.is_some_and(|own| names.declaration(own.ty) == handler)
    };

    let runs = run.record.activations.iter().positions(is_its_own);
    runs.map(|activation| patching.contains(&activation)).reduce(|a, b| a || b)
}

/// `admission.Patched` and `admission.PatchResponseFromRaw`.
fn is_patch(term: &Term) -> bool {
    term.name.starts_with("Patch") && term.receiver.is_none() && term.package.starts_with(CONTROLLER_RUNTIME)
}
