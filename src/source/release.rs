//! Release tags.

use std::fmt;

use schemars::JsonSchema;
use semver::Version;
use serde::{Serialize, Serializer};

/// A tag `vX.Y.Z` with no suffix.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, JsonSchema)]
#[schemars(with = "String")]
pub struct Release(pub Version);

impl Release {
    pub fn named(tag: &str) -> Option<Self> {
        version(tag).filter(|version| version.pre.is_empty() && version.build.is_empty()).map(Self)
    }

    /// Whether `text` names a release or a pre-release, as opposed to `latest` or the output of `git describe`.
    pub fn is_tag(text: &str) -> bool {
        version(text).is_some_and(|version| {
            version.major + version.minor > 0 && !version.pre.contains('-') && version.pre.as_str() != "dirty"
        })
    }
}

/// Releases that follow each other in the order of their versions.
#[derive(Clone, Debug, PartialEq)]
pub struct ReleaseRange {
    pub from: Release,
    pub to: Release,
}

impl ReleaseRange {
    /// `releases` are all that there are, in order, each with whether it is to be covered.
    pub fn covering<'r>(releases: impl IntoIterator<Item = (&'r Release, bool)>) -> Vec<Self> {
        let releases = Vec::from_iter(releases);
        let runs = releases.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1);
        runs.map(|run| Self { from: run[0].0.clone(), to: run[run.len() - 1].0.clone() }).collect()
    }
}

impl fmt::Display for ReleaseRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.from == self.to { self.from.fmt(f) } else { write!(f, "{} to {}", self.from, self.to) }
    }
}

fn version(tag: &str) -> Option<Version> {
    Version::parse(tag.strip_prefix('v')?).ok()
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl Serialize for Release {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
