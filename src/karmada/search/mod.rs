//! karmada-search: which part of it each file belongs to.

pub mod code;
pub mod objects;
mod open_search;
pub mod overreach;
pub mod visibility;

use schemars::JsonSchema;
use serde::Serialize;

use super::layout::{
    CLIENT_CODE, FLAG_DOCS, PROXY_CODE, PROXY_FRAMEWORK, SEARCH_BACKENDS, SEARCH_CODE, SEARCH_FILES, SEARCH_STORAGE,
};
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
    pub const FOLDERS: [&str; 7] = SEARCH_FILES;
    pub const PROXY_FRAMEWORK_FOLDER: &str = PROXY_FRAMEWORK;

    /// By Karmada's layout. `None` for a file that is not Search's.
    pub fn of(path: &RepoPath) -> Option<Self> {
        Some(match () {
            _ if !is_of_search(path) => return None,
            _ if path.is_under(PROXY_CODE) => Self::Proxy,
            _ if path.is_under(SEARCH_BACKENDS) => Self::Backends,
            _ if path.is_under(SEARCH_CODE) && words(path.name()).next() == Some("apiserver") => Self::Storage,
            _ if path.is_under(SEARCH_CODE) => Self::Cache,
            _ if path.is_under(SEARCH_STORAGE) => Self::Storage,
            _ if path.is_under("cmd") || path.is_under(FLAG_DOCS) => Self::Options,
            _ if path.is_under("pkg") && !path.is_under(CLIENT_CODE) => Self::Registry,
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
