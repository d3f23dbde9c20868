//! Who serves a kind, and which webhooks admit it.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::KindRow;
use crate::model::Checkout;
use crate::model::api::Resource;
use crate::model::facts::{FactKind, Facts, StorageFact};
use crate::model::install::{Crd, CrdFolder, Server, WebhookEntry, may_be_same};
use crate::model::schema::DeclaredKind;
use crate::model::survey::Part;
use crate::source::Citation;

#[derive(Serialize, JsonSchema)]
pub struct Serving {
    /// Empty for a kind that this module does not declare.
    pub types: Vec<KindVersion>,
    /// Empty for a kind that Kubernetes itself or another project serves.
    pub served_by: Vec<KindServer>,
    pub admitted_by: Vec<Admission>,
}

/// The Go type of one version.
#[derive(Serialize, JsonSchema)]
pub struct KindVersion {
    /// Null for the internal twin of an aggregated API.
    pub version: Option<String>,
    pub at: Citation,
}

#[derive(Serialize, JsonSchema)]
pub struct KindServer {
    /// The aggregated API server that has its storage, or null for a CRD.
    pub component: Option<String>,
    /// The plural, with a subresource if this place serves one.
    pub resource: String,
    pub at: Citation,
}

#[derive(Serialize, JsonSchema)]
pub struct Admission {
    pub path: String,
    pub mutates: bool,
    /// All for which some install method calls it.
    pub operations: Vec<String>,
    /// Whether it is called only for the objects that its selectors or conditions pick.
    pub is_selective: bool,
    /// Null if nothing was found to serve the path.
    pub component: Option<String>,
    /// Where the path is served, or else where it is first configured.
    pub at: Citation,
}

/// What the Go types and the manifests say of kinds.
pub(super) struct Declarations<'c> {
    checkout: &'c Checkout<'c>,
    types: Vec<DeclaredKind>,
    crds: Vec<Crd>,
    entries: Vec<WebhookEntry<'c>>,
}

impl<'c> Declarations<'c> {
    pub fn read(checkout: &'c Checkout<'c>) -> Self {
        let (installs, folders) =
            (checkout.installs(), CrdFolder::with_operators(checkout.profile(), checkout.snapshot()));
        checkout.note(installs.unreadable());

        let crds = folders.into_iter().flat_map(|folder| folder.crds).collect();
        let types = checkout.declared_kinds().into_iter().filter(|kind| kind.is_object).collect();
        Self { checkout, types, crds, entries: installs.hooks().into_iter().map(|(_, entry)| entry).collect() }
    }

    /// The kinds that exist, whether or not any code uses them.
    pub fn kinds(&self, parts: &[Part<Facts>]) -> Vec<Resource> {
        let of_crds =
            self.crds.iter().map(|crd| Resource { kind: crd.kind.clone(), ..Resource::named(&crd.group, &crd.plural) });
        let declared = self.types.iter().map(declared_resource).chain(of_crds);
        declared.chain(parts.iter().flat_map(|part| &part.found.storage).filter_map(stored_resource)).collect()
    }

    pub fn serving(&self, row: &KindRow, parts: &[Part<Facts>]) -> Serving {
        let resource = &row.resource;
        let crds = self.crds.iter().filter(|crd| (&crd.group, &crd.plural) == (&resource.group, &resource.name));
        let mut served_by = crds
            .map(|crd| KindServer { component: None, resource: crd.plural.clone(), at: crd.at.clone() })
            .collect_vec();

        for Part { component, found: facts, .. } in parts {
            let is_for_it =
                |storage: &&StorageFact| stored_resource(storage).is_some_and(|own| own.is_same_kind(resource));
            served_by.extend(facts.storage.iter().filter(is_for_it).map(|storage| KindServer {
                component: Some(component.clone()),
                resource: storage.key.clone(),
                at: storage.at.clone(),
            }));
        }
        if served_by.is_empty() {
            self.checkout.note(parts.iter().filter_map(|part| part.found.blind_spot(FactKind::Storage).cloned()));
        }

        // The webhooks are configured on the control plane, and see nothing of other servers.
        let is_elsewhere = !row.servers.is_empty() && !row.servers.contains(&Server::ControlPlane);
        Serving {
            types: self.versions(resource),
            served_by,
            admitted_by: if is_elsewhere { Vec::new() } else { self.admissions(resource, parts) },
        }
    }

    fn versions(&self, resource: &Resource) -> Vec<KindVersion> {
        let types = self.types.iter().filter(|kind| declared_resource(kind).is_same_kind(resource));
        types.map(|kind| KindVersion { version: kind.version.clone(), at: kind.at.clone() }).collect()
    }

    /// In the order in which the API server calls them: those that mutate come first.
    fn admissions(&self, resource: &Resource, parts: &[Part<Facts>]) -> Vec<Admission> {
        let covering = self.entries.iter().filter(|entry| !operations(entry, resource).is_empty());
        let by_path = covering.into_group_map_by(|entry| (!entry.mutates(), entry.path));

        let sorted = by_path.into_iter().sorted_by_key(|(key, _)| *key);
        sorted.map(|(_, entries)| Admission::new(&entries, resource, parts)).collect()
    }
}

fn declared_resource(kind: &DeclaredKind) -> Resource {
    Resource { kind: Some(kind.name.clone()), ..Resource::named(&kind.group, &kind.plural) }
}

fn stored_resource(storage: &StorageFact) -> Option<Resource> {
    Some(Resource::named(storage.group.as_ref()?, storage.key.split('/').next()?))
}

fn operations<'i>(entry: &WebhookEntry<'i>, resource: &Resource) -> Vec<&'i str> {
    let rules = entry.rules().filter(|rule| rule.covers(&resource.group, &resource.name));
    rules.flat_map(|rule| rule.operations).collect()
}

impl Admission {
    /// `entries` are those of one path.
    fn new(entries: &[&WebhookEntry], resource: &Resource, parts: &[Part<Facts>]) -> Self {
        let (first, operations) = (entries[0], entries.iter().flat_map(|entry| operations(entry, resource)));
        let mut served = parts.iter().flat_map(|part| part.found.webhooks.iter().map(move |fact| (part, fact)));
        let served = served.find(|(_, fact)| may_be_same(&fact.path, first.path));

        Self {
            path: first.path.to_owned(),
            mutates: first.mutates(),
            operations: operations.sorted().dedup().map(str::to_owned).collect(),
            is_selective: entries.iter().all(|entry| !entry.selectors().is_empty()),
            component: served.map(|(part, _)| part.component.clone()),
            at: served.map_or(first.at, |(_, fact)| &fact.at).clone(),
        }
    }
}
