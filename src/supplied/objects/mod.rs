//! Kubernetes objects of one kind, as typed values, from whichever form kubectl printed them in.

mod collect;
mod table;
mod typed;

use std::collections::BTreeMap;
use std::ops::Deref;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::InputLine;
pub use super::section::PrintedForm;
pub(super) use collect::too_many;
pub use collect::{documents, read};
pub use table::TableRow;
pub use typed::typed;

/// The fields that are read from the objects of some kinds.
pub trait Schema: DeserializeOwned {
    /// Empty for any kind.
    const KINDS: &[&str];
    /// Other projects use the same kind names. The core group is `""`.
    const GROUPS: &[&str];
    /// Prints such objects.
    const COMMAND: &str;
    const MAY_BE_NONE: bool = false;
    /// The columns by which a table of such objects is known. Empty if none says enough.
    const COLUMNS: &[&str] = &[];

    /// The error says what is wrong with the row.
    fn from_row(_: &TableRow) -> Result<Self, String> {
        Err("a table does not say enough of it".to_owned())
    }
}

#[derive(Debug)]
pub struct SuppliedObject<T> {
    pub at: InputLine,
    pub kind: String,
    pub form: PrintedForm,
    pub metadata: Metadata,
    pub content: T,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub namespace: Option<String>,
    pub uid: Option<String>,
    pub generation: Option<i64>,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    #[serde(default)]
    pub annotations: BTreeMap<String, String>,
    pub creation_timestamp: Option<Time>,
    pub deletion_timestamp: Option<Time>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub struct Time(jiff::Timestamp);

impl TryFrom<String> for Time {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self).map_err(|_| format!("{text:?} is not a time such as 2030-01-02T03:04:05Z"))
    }
}

impl<T> SuppliedObject<T> {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// `NAMESPACE/NAME`, or the name alone.
    pub fn key(&self) -> String {
        self.metadata.namespace.iter().map(String::as_str).chain([self.name()]).join("/")
    }
}

impl<T> Deref for SuppliedObject<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.content
    }
}
