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
