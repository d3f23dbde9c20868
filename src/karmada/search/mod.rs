//! karmada-search: which part of it each file belongs to.

pub mod open_search;
pub mod scope;

use schemars::JsonSchema;
use serde::Serialize;

use crate::source::RepoPath;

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
