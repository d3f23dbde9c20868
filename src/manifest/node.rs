//! A YAML or JSON tree in which every node and key knows its place `P`: a citation, or a line of a user's file.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node<P> {
    pub at: P,
    pub content: Content<P>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content<P> {
    Null,
    Scalar(Scalar<P>),
    List(Vec<Node<P>>),
    /// Copies of a node share it until one is changed.
    Map(Arc<MapFields<P>>),
}

/// In the order written. Of a repeated key the last value counts, as it does for Helm and kubectl.
pub type MapFields<P> = IndexMap<String, Field<P>, FxBuildHasher>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scalar<P> {
    pub text: String,
    /// Written without quotes, so that it may mean a number or a boolean.
    pub is_plain: bool,
    /// For a scalar written on several lines: where in `text` each of them starts, and its place.
    pub lines: Vec<(usize, P)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field<P> {
    pub key_at: P,
    pub value: Node<P>,
}

impl<P> Node<P> {
    pub fn scalar(at: P, text: impl Into<String>, is_plain: bool) -> Self {
        Self { at, content: Content::Scalar(Scalar { text: text.into(), is_plain, lines: Vec::new() }) }
    }

    /// Each key is taken to stand where its value does.
    pub fn map(at: P, fields: impl IntoIterator<Item = (impl Into<String>, Self)>) -> Self
    where
        P: Clone,
    {
        let fields = fields.into_iter().map(|(key, value)| (key.into(), Field { key_at: value.at.clone(), value }));
        Self { at, content: Content::Map(Arc::new(fields.collect())) }
    }

    /// How many values it holds at any depth, itself included.
    pub fn size(&self) -> usize {
        let values = self.fields(&[]).map(|(_, field)| &field.value);
        1 + values.chain(self.items(&[])).map(Self::size).sum::<usize>()
    }

    /// With the types that Helm gives its scalars.
    pub fn to_json(&self) -> serde_json::Value {
        let float = || serde_json::Number::from_f64(self.as_plain()?.parse().ok()?);
        match &self.content {
            Content::Null => serde_json::Value::Null,
            Content::Scalar(scalar) => (self.as_bool().map(Into::into))
                .or_else(|| self.as_integer().map(Into::into))
                .or_else(|| float().map(Into::into))
                .unwrap_or_else(|| scalar.text.as_str().into()),
            Content::List(items) => items.iter().map(Self::to_json).collect(),
            Content::Map(fields) => fields.iter().map(|(key, field)| (key.as_str(), field.value.to_json())).collect(),
        }
    }

    pub fn field(&self, key: &str) -> Option<&Field<P>> {
        match &self.content {
            Content::Map(fields) => fields.get(key),
            _ => None,
        }
    }

    /// The node under a path of keys. A null counts as absent, as it does for Kubernetes.
    pub fn get(&self, keys: &[&str]) -> Option<&Self> {
        let found = keys.iter().try_fold(self, |node, key| Some(&node.field(key)?.value));
        found.filter(|node| !matches!(node.content, Content::Null))
    }

    /// The text of the scalar under a path of keys.
    pub fn text(&self, keys: &[&str]) -> Option<&str> {
        self.get(keys)?.as_str()
    }

    /// The items of the list under a path of keys; none if there is no list.
    pub fn items(&self, keys: &[&str]) -> &[Self] {
        match self.get(keys).map(|node| &node.content) {
            Some(Content::List(items)) => items,
            _ => &[],
        }
    }

    /// The fields of the map under a path of keys; none if there is no map.
    pub fn fields<'a>(&'a self, keys: &[&str]) -> impl Iterator<Item = (&'a str, &'a Field<P>)> + use<'a, P> {
        let fields = match self.get(keys).map(|node| &node.content) {
            Some(Content::Map(fields)) => Some(&**fields),
            _ => None,
        };
        fields.into_iter().flatten().map(|(key, field)| (key.as_str(), field))
    }

    /// The text of any scalar, numbers and booleans included.
    pub fn as_str(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar(scalar) => Some(&scalar.text),
            _ => None,
        }
    }

    /// A boolean as YAML 1.1 spells it, which is what Kubernetes and Helm read.
    pub fn as_bool(&self) -> Option<bool> {
        match self.as_plain()? {
            "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => Some(true),
            "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off" | "OFF" => Some(false),
            _ => None,
        }
    }

    /// An integer as YAML 1.1 spells it: a leading zero means octal, as in a file mode.
    pub fn as_integer(&self) -> Option<i64> {
        let text = self.as_plain()?;
        let prefixed = [("0x", 16), ("0o", 8), ("0", 8)]
            .into_iter()
            .find_map(|(prefix, radix)| i64::from_str_radix(text.strip_prefix(prefix)?, radix).ok());
        prefixed.or_else(|| text.parse().ok())
    }

    /// The text of a scalar that was written without quotes.
    pub(super) fn as_plain(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar(scalar) if scalar.is_plain => Some(&scalar.text),
            _ => None,
        }
    }

    /// The place of one byte of a scalar's text.
    pub fn place_of(&self, offset: usize) -> &P {
        let Content::Scalar(Scalar { lines, .. }) = &self.content else { return &self.at };
        lines[..lines.partition_point(|(start, _)| *start <= offset)].last().map_or(&self.at, |(_, at)| at)
    }

    /// The `kind` of a Kubernetes object.
    pub fn kind(&self) -> Option<&str> {
        self.text(&["kind"])
    }

    /// The `metadata.name` of a Kubernetes object.
    pub fn name(&self) -> Option<&str> {
        self.text(&["metadata", "name"])
    }
}

impl<P: Clone> Node<P> {
    /// `None` unless it is a map.
    pub fn fields_mut(&mut self) -> Option<&mut MapFields<P>> {
        if let Content::Map(fields) = &mut self.content { Some(Arc::make_mut(fields)) } else { None }
    }

    /// Adds to the list under `key` of this map, which is made if it is absent.
    pub fn extend_list(&mut self, key: &str, list: Field<P>) {
        let Some(fields) = self.fields_mut() else { return };
        match (fields.get_mut(key).map(|field| &mut field.value.content), list) {
            (Some(Content::List(items)), Field { value: Node { content: Content::List(added), .. }, .. }) => {
                items.extend(added)
            }
            (_, list) => _ = fields.insert(key.to_owned(), list),
        }
    }

    /// The node under a path of keys. Of a list on the way, the first item is taken.
    pub fn first_mut(&mut self, keys: &[&str]) -> Option<&mut Self> {
        keys.iter().try_fold(self, |node, key| match &mut node.fields_mut()?.get_mut(*key)?.value {
            Node { content: Content::List(items), .. } => items.first_mut(),
            other => Some(other),
        })
    }
}
