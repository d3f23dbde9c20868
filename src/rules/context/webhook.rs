//! Admission webhooks: the paths that are served, and the entries that call them.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::absence::Hidden;
use super::route::Route;
use super::{Context, PartFacts};
use crate::manifest::Node;
use crate::model::controller::run::Run;
use crate::model::survey::{Part, by_component};
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::{Function, Term, Value};
use crate::rules::Finding;
use crate::source::{Citation, Unresolved};

/// An entry of a webhook configuration.
pub struct Hook<'i> {
    pub configuration: &'i Node<Citation>,
    pub entry: &'i Node<Citation>,
    /// The URL's host and port, or the Service's name.
    pub host: &'i str,
    pub path: &'i str,
    /// The line with the path.
    pub at: &'i Citation,
}

/// A path of the webhook server.
#[derive(Serialize, Deserialize)]
pub struct Served {
    pub path: String,
    pub at: Citation,
    /// `None` unless it is an admission handler that was followed.
    mutates: Option<bool>,
}

impl Served {
    /// The kind of configuration that it belongs in.
    pub fn kind(&self) -> Option<&'static str> {
        Some(if self.mutates? { "MutatingWebhookConfiguration" } else { "ValidatingWebhookConfiguration" })
    }
}

fn registrations<'a>(run: &Run<'_, 'a>) -> impl Iterator<Item = &'a Term<'a>> {
    let calls = run.record.library_calls.iter().map(|call| call.term);
    calls.filter(|term| {
        term.name == "Register"
            && term.package.starts_with(CONTROLLER_RUNTIME)
            && term.args.is_some_and(|args| args.len() == 2)
    })
}

pub fn served_paths<'a>(run: &Run<'_, 'a>) -> Vec<Served> {
    let patches = run.record.library_calls.iter().filter(|call| is_patch(call.term)).map(|call| call.context);
    let patching = run.graph.activations_leading_to(patches);
    let mutates = |server: Value<'a>| {
        let handler = run.machine.pointee(server).field("Handler")?;
        let is_its_own = |function: &Function<'a>| {
            function.symbol.name() == "Handle"
                && function.receiver.is_some_and(|receiver| {
                    run.machine.names.declaration(receiver.ty) == run.machine.names.declaration(handler.ty)
                })
        };
        let runs = run.record.activations.iter().positions(|function| is_its_own(function));
        runs.map(|activation| patching.contains(&activation)).reduce(|a, b| a || b)
    };

    let served = |term: &Term<'a>| {
        Some(Served { path: term.arg(0).as_str()?.to_owned(), at: term.site.cite(), mutates: mutates(term.arg(1)) })
    };
    registrations(run).filter_map(served).collect()
}

/// `admission.Patched` and `admission.PatchResponseFromRaw`.
fn is_patch(term: &Term) -> bool {
    term.name.starts_with("Patch") && term.receiver.is_none() && term.package.starts_with(CONTROLLER_RUNTIME)
}

pub fn gap(run: &Run) -> Option<Unresolved> {
    let site = registrations(run).find(|term| term.arg(0).as_str().is_none())?.site;
    Some(Unresolved::new(site.cite(), "which path is served here is not known"))
}

impl Context<'_> {
    pub fn served_paths(&self) -> impl Iterator<Item = &Served> {
        self.parts.iter().flat_map(|part| &part.found.served_paths)
    }

    /// `findings`, unless a component that serves paths may serve further ones.
    pub fn unless_served_unseen(&self, findings: Vec<Finding>) -> Vec<Finding> {
        let serves = |part: &Part<PartFacts>| {
            !part.found.served_paths.is_empty() || part.found.gaps.iter().any(|gap| gap.hides == Hidden::Webhooks)
        };
        let servers = by_component(self.parts).filter(|parts| parts.iter().any(serves));
        servers.fold(findings, |findings, parts| self.unless_hidden(Hidden::Webhooks, parts, findings))
    }
}

impl<'i> Route<'i> {
    pub fn hooks(&self) -> Vec<Hook<'i>> {
        let configurations = self.objects_of(|kind| kind.ends_with("ingWebhookConfiguration"));
        let entries =
            configurations.flat_map(|whole| whole.items(&["webhooks"]).iter().map(move |entry| (whole, entry)));
        entries
            .filter_map(|(configuration, entry)| Hook::read(configuration, entry))
            .unique_by(|hook| (hook.at, hook.path))
            .collect()
    }
}

impl<'i> Hook<'i> {
    fn read(configuration: &'i Node<Citation>, entry: &'i Node<Citation>) -> Option<Self> {
        let client = entry.get(&["clientConfig"])?;
        let (host, path, at) = match client.get(&["url"]) {
            Some(url) => {
                let rest = url.as_str()?.split_once("://")?.1;
                let (host, path) = rest.split_at(rest.find('/')?);
                (host, path, &url.at)
            }
            None => {
                let path = client.get(&["service", "path"])?;
                (client.text(&["service", "name"])?, path.as_str()?, &path.at)
            }
        };
        Some(Self { configuration, entry, host, path, at })
    }
}
