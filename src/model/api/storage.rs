//! The REST storage that an aggregated API server serves.

use itertools::Itertools;

use crate::program::{Item, Machine, Record, Site, Term, Value};
use crate::source::Unresolved;

/// The function of `k8s.io/apiserver` that describes an API group. Its first argument is the name.
pub const GROUP_CONSTRUCTOR: &str = "NewDefaultAPIGroupInfo";

/// An entry of the map that an API group is served from.
#[derive(Clone, Copy)]
pub struct Storage<'a> {
    /// The API group that it is served in, if that is known.
    pub group: Option<&'a str>,
    pub key: &'a str,
    pub object: Value<'a>,
    pub site: Site<'a>,
    /// False when only some paths add it.
    pub is_sure: bool,
}

impl<'a> Storage<'a> {
    /// By key.
    pub fn all(machine: &Machine<'a>, record: &Record<'a>) -> Vec<Self> {
        let mut all = Vec::new();
        for term in storage_maps(record) {
            let group = term.chain().find(|term| term.name == GROUP_CONSTRUCTOR).and_then(|made| made.arg(0).as_str());
            for &&Item { key, value: object, site, is_sure, .. } in machine.items(term.arg(1)) {
                all.extend(key.and_then(|key| key.as_str()).map(|key| Self { group, key, object, site, is_sure }));
            }
        }

        all.into_iter().sorted_by_key(|storage| storage.key).unique_by(|storage| (storage.group, storage.key)).collect()
    }

    /// Why further keys may be served.
    pub fn gaps(machine: &Machine<'a>, record: &Record<'a>) -> Vec<Unresolved> {
        storage_maps(record).filter_map(|term| gap_in(machine, term.arg(1))).collect()
    }
}

fn gap_in<'a>(machine: &Machine<'a>, map: Value<'a>) -> Option<Unresolved> {
    let unnamed = machine.items(map).iter().find(|item| item.key.and_then(|key| key.as_str()).is_none());
    let open = machine.content(map).as_items()?.iter().find(|item| item.is_open);
    Some(Unresolved::new(unnamed.or(open)?.site.cite(), "storage whose keys are not known may be served from here"))
}

/// The assignments of a version's storage to its API group.
fn storage_maps<'a>(record: &Record<'a>) -> impl Iterator<Item = &'a Term<'a>> {
    let stores = record.library_calls.iter().map(|call| call.term).filter(|term| term.name == Term::STORE);
    stores.filter(|term| term.chain().any(|term| term.name == "VersionedResourcesStorageMap"))
}
