//! Kubernetes objects of one kind, as typed values, from the output of `kubectl get -o yaml|json`.

mod typed;

use std::collections::BTreeMap;
use std::ops::Deref;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{InputLine, SuppliedError, SuppliedFile, workload};
use crate::manifest::{Content, Node};
pub use typed::typed;

/// The fields that are read from the objects of some kinds.
pub trait Schema: DeserializeOwned {
    const KINDS: &[&str];
    /// Other projects use the same kind names. The core group is `""`.
    const GROUPS: &[&str];
    /// Prints such objects.
    const COMMAND: &str;
    const MAY_BE_NONE: bool = false;
}

#[derive(Debug)]
pub struct SuppliedObject<T> {
    pub at: InputLine,
    pub kind: String,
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

/// The objects that fit `T`, in the order of their keys. Other kinds may share the file.
pub fn read<T: Schema + PartialEq>(input: &SuppliedFile) -> Result<Vec<SuppliedObject<T>>, SuppliedError> {
    let text = input.text()?;
    let nodes = documents(input, &text)?;
    let (wanted, others): (Vec<_>, Vec<_>) = nodes.iter().partition(|node| fits::<T>(node));

    let is_empty_list = nodes.is_empty() && text.contains("items");
    if wanted.is_empty() && !(is_empty_list && T::MAY_BE_NONE) {
        let found = match others.iter().copied().map(describe).unique().take(5).join(", ") {
            _ if is_empty_list => "an empty list".to_owned(),
            found if found.is_empty() => "no Kubernetes object".to_owned(),
            found => found,
        };
        let (file, needed) = (input.name().to_owned(), T::KINDS.join(" or "));
        return Err(SuppliedError::WrongKind { file, found, needed, command: T::COMMAND });
    }
    if let Some(node) = others.iter().find(|node| may_be_meant::<T>(node)) {
        return Err(SuppliedError::BadObject(
            node.at.clone(),
            format!("its kind is missing or misspelt: {}", describe(node)),
        ));
    }

    let mut objects: Vec<SuppliedObject<T>> = wanted.into_iter().map(object).try_collect()?;
    objects.sort_by_cached_key(|object| (object.key(), object.kind.clone()));
    objects.dedup_by(|a, b| (&a.kind, &a.metadata, &a.content) == (&b.kind, &b.metadata, &b.content));

    match objects.iter().tuple_windows().find(|(a, b)| a.kind == b.kind && a.key() == b.key()) {
        Some((a, b)) => Err(SuppliedError::Repeated(format!("{} {:?}", a.kind, a.key()), a.at.clone(), b.at.clone())),
        None => Ok(objects),
    }
}

/// Every document, with lists opened. A broken one is an error, because it may have held what is asked about.
pub fn documents(input: &SuppliedFile, text: &str) -> Result<Vec<Node<InputLine>>, SuppliedError> {
    let found = workload::read_objects(input, text);
    if let Some(failure) = found.failures.into_iter().next() {
        return Err(SuppliedError::BadObject(failure.at, failure.problem.to_string()));
    }
    let nodes = found.other_objects.into_iter().chain(found.workloads.into_iter().filter_map(|found| found.object));
    // `jq .items` prints a bare array.
    Ok(nodes.flat_map(|node| if let Content::List(items) = node.content { items } else { vec![node] }).collect())
}

fn fits<T: Schema>(node: &Node<InputLine>) -> bool {
    let group = node.text(&["apiVersion"]).map(|version| version.split_once('/').map_or("", |(group, _)| group));
    node.kind().is_some_and(|kind| T::KINDS.contains(&kind)) && group.is_none_or(|group| T::GROUPS.contains(&group))
}

/// Passing over such an object could change the answer unnoticed.
fn may_be_meant<T: Schema>(node: &Node<InputLine>) -> bool {
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    match node.kind() {
        Some(kind) => T::KINDS.iter().any(|wanted| *wanted != kind && letters(wanted) == letters(kind)),
        None => node.name().is_some(),
    }
}

fn describe(node: &Node<InputLine>) -> String {
    match (node.kind(), node.text(&["apiVersion"])) {
        (Some(kind), Some(version)) => format!("{} ({})", kind.escape_debug(), version.escape_debug()),
        (Some(kind), None) => kind.escape_debug().to_string(),
        (None, _) => "a document without a kind".to_owned(),
    }
}

fn object<T: Schema>(node: &Node<InputLine>) -> Result<SuppliedObject<T>, SuppliedError> {
    #[derive(Deserialize)]
    struct Header {
        kind: String,
        metadata: Metadata,
    }
    let Header { kind, metadata } = typed(node)?;
    Ok(SuppliedObject { at: node.at.clone(), kind, metadata, content: typed(node)? })
}
