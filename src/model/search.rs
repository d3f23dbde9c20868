//! karmada-search: what it serves, and which part of it each file belongs to.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::program::{Machine, Record, Site, Term, Value};
use crate::source::{RepoPath, Unresolved};

/// An entry of the map that an API group is served from.
#[derive(Clone, Copy)]
pub struct Storage<'a> {
    pub key: &'a str,
    pub object: Value<'a>,
    pub site: Site<'a>,
    /// False when only some paths add it.
    pub is_sure: bool,
}

impl<'a> Storage<'a> {
    /// By key.
    pub fn all(machine: &Machine<'a>, record: &Record<'a>) -> Vec<Self> {
        let entries = storage_maps(record).flat_map(|term| machine.items(term.arg(1)));
        let storages = entries.filter_map(|item| {
            Some(Self { key: item.key?.as_str()?, object: item.value, site: item.site, is_sure: item.is_sure })
        });
        storages.sorted_by_key(|storage| storage.key).dedup_by(|a, b| a.key == b.key).collect()
    }

    /// Why further keys may be served.
    pub fn gaps(machine: &Machine<'a>, record: &Record<'a>) -> Vec<Unresolved> {
        let gap = |term: &Term<'a>| {
            let unnamed =
                machine.items(term.arg(1)).iter().find(|item| item.key.and_then(|key| key.as_str()).is_none());
            let open = machine.content(term.arg(1)).as_items()?.iter().find(|item| item.is_open);
            Some(Unresolved::new(
                unnamed.or(open)?.site.cite(),
                "storage whose keys are not known may be served from here",
            ))
        };
        storage_maps(record).filter_map(gap).collect()
    }
}

/// The assignments of a version's storage to its API group.
fn storage_maps<'a>(record: &Record<'a>) -> impl Iterator<Item = &'a Term<'a>> {
    let stores = record.library_calls.iter().map(|call| call.term).filter(|term| term.name == Term::STORE);
    stores.filter(|term| term.chain().any(|term| term.name == "VersionedResourcesStorageMap"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "SearchBoundary")]
pub enum Boundary {
    Storage,
    Registry,
    Cache,
    Backends,
    Proxy,
    Options,
    Deployment,
}

impl Boundary {
    pub const ALL: [Self; 7] =
        [Self::Storage, Self::Registry, Self::Cache, Self::Backends, Self::Proxy, Self::Options, Self::Deployment];
    /// Search's files are somewhere under these.
    pub const FOLDERS: [&str; 7] =
        ["artifacts", "charts", "cmd", "docs/command-line-flags", "hack", "operator/pkg", "pkg"];
    pub const BACKENDS_FOLDER: &str = "pkg/search/backendstore";
    pub const PROXY_FRAMEWORK_FOLDER: &str = "pkg/search/proxy/framework";

    /// By Karmada's layout. `None` for a file that is not Search's.
    pub fn of(path: &RepoPath) -> Option<Self> {
        Some(match () {
            _ if !is_of_search(path) => return None,
            _ if path.is_under("pkg/search/proxy") => Self::Proxy,
            _ if path.is_under(Self::BACKENDS_FOLDER) => Self::Backends,
            _ if path.is_under("pkg/search") && words(path.name()).next() == Some("apiserver") => Self::Storage,
            _ if path.is_under("pkg/search") => Self::Cache,
            _ if path.is_under("pkg/registry/search/storage") => Self::Storage,
            _ if path.is_under("cmd") || path.is_under("docs/command-line-flags") => Self::Options,
            _ if path.is_under("pkg") && !path.is_under("pkg/karmadactl") => Self::Registry,
            _ if Self::FOLDERS.iter().any(|folder| path.is_under(folder)) => Self::Deployment,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Storage => "storage",
            Self::Registry => "registry",
            Self::Cache => "cache",
            Self::Backends => "backends",
            Self::Proxy => "proxy",
            Self::Options => "options",
            Self::Deployment => "deployment",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Storage => "REST storage: what is served, and the handlers behind each key",
            Self::Registry => "The ResourceRegistry type, its admission and its generated clients",
            Self::Cache => "The cache, and the informers that fill it from member clusters",
            Self::Backends => "The stores to which cached objects are written",
            Self::Proxy => "The proxy, with its plugins and a cache of its own",
            Self::Options => "The command and its options",
            Self::Deployment => "Manifests and installers",
        }
    }
}

/// Search's Go code is in folders of its own. Its manifests, scripts and docs have its name as a word of theirs.
fn is_of_search(path: &RepoPath) -> bool {
    if path.is_under("vendor") || path.is_under("test") {
        return false;
    }
    match path.name().ends_with(".go") {
        true => path.folder().split('/').any(|folder| matches!(folder, "search" | "karmada-search")),
        false => words(path.as_str()).any(|word| matches!(word, "search" | "opensearch" | "resourceregistry")),
    }
}

fn words(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '-', '_', '.'])
}
