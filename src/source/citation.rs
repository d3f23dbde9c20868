//! The only types that name a place in a checkout. They cannot hold an absolute path, `.` or `..`.

use std::fmt;
use std::num::NonZeroU32;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::MovedLines;

/// A file or folder, relative to the root of the checkout, with forward slashes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RepoPath(Arc<str>);

impl RepoPath {
    /// `None` unless every segment is a plain name.
    pub fn new(path: &str) -> Option<Self> {
        let is_plain = |segment: &[u8]| !matches!(segment, b"" | b"." | b"..");
        let has_plain_letters = !path.contains(is_uncitable);
        (has_plain_letters && path.as_bytes().split(|byte| *byte == b'/').all(is_plain)).then(|| Self(path.into()))
    }

    /// The entry `name` of `folder`, where an empty `folder` is the root.
    pub fn within(folder: &str, name: &str) -> Option<Self> {
        if folder.is_empty() { Self::new(name) } else { Self::new(&format!("{folder}/{name}")) }
    }

    /// How a name from the disk or from git is written in a path. U+FFFD stands for what a citation cannot hold.
    pub(super) fn spelling(name: &[u8]) -> String {
        let text = String::from_utf8_lossy(name);
        if text.contains(is_uncitable) { text.replace(is_uncitable, "\u{fffd}") } else { text.into_owned() }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The folder that holds this path; empty for the root.
    pub fn folder(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// Whether this lies in `folder`, at any depth.
    pub fn is_under(&self, folder: &str) -> bool {
        self.0.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    }

    /// Lines count from 1; line 0 cites the whole file.
    pub fn at(&self, line: u32) -> Citation {
        Citation { path: self.clone(), line: NonZeroU32::new(line) }
    }
}

fn is_uncitable(letter: char) -> bool {
    letter == '\\' || letter == ':' || letter.is_control()
}

impl TryFrom<String> for RepoPath {
    type Error = &'static str;

    fn try_from(path: String) -> Result<Self, Self::Error> {
        Self::new(&path).ok_or("not a path inside a checkout")
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A file, or one line of it: `pkg/search/apiserver.go:109`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Citation {
    path: RepoPath,
    line: Option<NonZeroU32>,
}

impl Citation {
    pub fn path(&self) -> &RepoPath {
        &self.path
    }

    pub fn line(&self) -> Option<u32> {
        self.line.map(NonZeroU32::get)
    }
}

impl TryFrom<String> for Citation {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (path, line) = text.split_once(':').unwrap_or((&text, "0"));
        let path = RepoPath::try_from(path.to_owned())?;
        Ok(path.at(MovedLines::present_line(&path, line.parse().map_err(|_| "not a line")?)))
    }
}

impl fmt::Display for Citation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.path),
            None => self.path.fmt(f),
        }
    }
}

impl Serialize for Citation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Something that bears on an answer and could not be determined.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Unresolved {
    pub at: Citation,
    pub what: String,
}

impl Unresolved {
    pub fn new(at: Citation, what: impl Into<String>) -> Self {
        Self { at, what: what.into() }
    }

    /// The same of another revision. Its place is not in the one that is read, so the module's own file stands for it.
    pub fn elsewhere(&self, revision: impl fmt::Display) -> Self {
        Self::new(module_file(), format!("in {revision}, at {}: {}", self.at, self.what))
    }
}

/// Stands for the whole checkout, where something has no place of its own.
pub fn module_file() -> Citation {
    RepoPath("go.mod".into()).at(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_citation_is_a_path_and_an_optional_line() {
        let path = RepoPath::new("pkg/a b/é.go").unwrap();
        assert_eq!(path.at(7).to_string(), "pkg/a b/é.go:7");
        assert_eq!(path.at(0).to_string(), "pkg/a b/é.go");
        assert_eq!((path.folder(), path.name()), ("pkg/a b", "é.go"));
    }

    #[test]
    fn no_accepted_path_leaves_the_root() {
        let pieces = ["a", "b.go", ".", "..", "/", "/", "\\", "C:", "\n", ""];
        let mut random = fastrand::Rng::with_seed(1);
        let mut accepted = 0;
        for _ in 0..5000 {
            let text: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if RepoPath::new(&text).is_some() {
                accepted += 1;
                let mut parts = std::path::Path::new(&text).components();
                assert!(parts.all(|part| matches!(part, std::path::Component::Normal(_))), "{text:?}");
                assert!(!text.contains(['\\', ':', '\n']) && !text.contains("/./"), "{text:?}");
            }
        }
        assert!(accepted > 100);
    }
}
