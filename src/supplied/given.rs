//! How a user hands over a file.

use std::ffi::OsString;
use std::io::{Cursor, Read};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::{SuppliedError, SuppliedFile};

/// The command line gives a path. JSON can only give the text itself, so a remote caller cannot name a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(from = "GivenText")]
#[schemars(inline, description = "")]
pub enum Given {
    Path(PathBuf),
    Text(String),
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline, extend("contentMediaType" = "text/plain"))]
struct GivenText(String);

/// A question is cached under its serialised form. What users supply may be private, so no question with a file has one.
impl Serialize for Given {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom("a supplied file is never stored"))
    }
}

impl From<GivenText> for Given {
    fn from(GivenText(text): GivenText) -> Self {
        Self::Text(text)
    }
}

impl From<OsString> for Given {
    fn from(path: OsString) -> Self {
        Self::Path(path.into())
    }
}

impl Given {
    /// `role` is what messages call a text, which has no name.
    pub fn read(&self, role: &str) -> Result<SuppliedFile, SuppliedError> {
        match self {
            Self::Path(path) => SuppliedFile::read(path),
            Self::Text(text) => SuppliedFile::from_reader(role, text.as_bytes()),
        }
    }

    pub fn read_optional(given: &Option<Self>, role: &str) -> Result<Option<SuppliedFile>, SuppliedError> {
        given.as_ref().map(|given| given.read(role)).transpose()
    }

    /// Its name, and its content as a stream.
    pub fn open(&self, role: &str) -> Result<(String, Box<dyn Read>), SuppliedError> {
        match self {
            Self::Path(path) => SuppliedFile::open(path),
            Self::Text(text) => Ok((role.to_owned(), Box::new(Cursor::new(text.clone())))),
        }
    }
}
