//! karmada-search: its parts, what stands behind each key that it serves, and which objects show in it.

pub mod code;
pub mod files;
pub mod objects;
mod open_search;
pub mod overreach;
pub mod storage;
pub mod visibility;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::layout::{CLIENT_CODE, FLAG_DOCS, PROXY_CODE, SEARCH_BACKENDS, SEARCH_CODE, SEARCH_FILES, SEARCH_STORAGE};
use crate::source::RepoPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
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
            _ if SEARCH_FILES.iter().any(|folder| path.is_under(folder)) => Self::Deployment,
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
