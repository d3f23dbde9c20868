//! The values that templates compute with. They are immutable and cheap to copy.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{MarkedText, ValuePath};
use crate::manifest::lines::{indentation, with_offsets};
use crate::manifest::{Content, Node};
use crate::source::Citation;

/// What a value counts for in [`TemplateValue::size`], besides its text.
pub const NODE_SIZE: usize = 16;

#[derive(Clone, Debug)]
pub struct TemplateValue {
    pub kind: Data,
    /// Where it is written, if it came from a file of values.
    pub at: Option<Citation>,
    /// For a map under `.Values`: where it is.
    pub path: Option<ValuePath>,
    /// Roughly the bytes that it would print. Parts are shared, so this can far exceed its memory.
    size: usize,
    height: usize,
}

#[derive(Clone, Debug)]
pub enum Data {
    Nil,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(Arc<MarkedText>),
    List(Arc<[TemplateValue]>),
    Map {
        entries: Arc<Entries>,
        /// The map's own name, if a key that it lacks is opaque rather than nil.
        opaque_rest: Option<Arc<str>>,
    },
    /// Something that cannot be known from the tree, with a name for it.
    Opaque(Arc<str>),
    /// Helm's `.Files`.
    Files,
}

pub type Entries = BTreeMap<Arc<str>, MapEntry>;

#[derive(Clone, Debug)]
pub struct MapEntry {
    pub key_at: Option<Citation>,
    pub value: TemplateValue,
}

impl From<Data> for TemplateValue {
    fn from(kind: Data) -> Self {
        let add =
            |(size, height): (usize, usize), part: &TemplateValue| (size + part.size, height.max(part.height + 1));
        let (size, height) = match &kind {
            Data::Text(text) => (text.as_str().len(), 0),
            Data::Opaque(name) => (name.len(), 0),
            Data::List(items) => items.iter().fold((0, 0), add),
            Data::Map { entries, .. } => {
                entries.values().map(|entry| &entry.value).fold((entries.keys().map(|key| key.len()).sum(), 0), add)
            }
            _ => (0, 0),
        };
        Self { kind, at: None, path: None, size: size + NODE_SIZE, height }
    }
}

impl From<bool> for TemplateValue {
    fn from(value: bool) -> Self {
        Data::Bool(value).into()
    }
}

impl From<i64> for TemplateValue {
    fn from(value: i64) -> Self {
        Data::Integer(value).into()
    }
}

impl From<MarkedText> for TemplateValue {
    fn from(text: MarkedText) -> Self {
        Data::Text(Arc::new(text)).into()
    }
}

impl From<&str> for TemplateValue {
    fn from(text: &str) -> Self {
        MarkedText::new(text, None).into()
    }
}

impl From<Entries> for TemplateValue {
    fn from(entries: Entries) -> Self {
        Data::Map { entries: Arc::new(entries), opaque_rest: None }.into()
    }
}

impl FromIterator<TemplateValue> for TemplateValue {
    fn from_iter<I: IntoIterator<Item = TemplateValue>>(items: I) -> Self {
        Data::List(items.into_iter().collect()).into()
    }
}

impl TemplateValue {
    pub fn nil() -> Self {
        Data::Nil.into()
    }

    pub fn map<K: Into<Arc<str>>>(entries: impl IntoIterator<Item = (K, TemplateValue)>) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), MapEntry { key_at: None, value }));
        entries.collect::<Entries>().into()
    }

    pub fn from_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::nil(),
            Json::Bool(value) => (*value).into(),
            Json::Number(number) => {
                number.as_i64().map_or_else(|| Data::Float(number.as_f64().unwrap_or_default()), Data::Integer).into()
            }
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => items.iter().map(Self::from_json).collect(),
            Json::Object(fields) => Self::map(fields.iter().map(|(key, value)| (key.as_str(), Self::from_json(value)))),
        }
    }

    pub fn from_node(node: &Node<Citation>) -> Self {
        let value: Self = match &node.content {
            Content::Null => Self::nil(),
            Content::Scalar(scalar) => {
                let float = || node.as_plain()?.parse().ok().filter(|float: &f64| float.is_finite());
                (node.as_bool().map(Self::from))
                    .or_else(|| node.as_integer().map(Self::from))
                    .or_else(|| float().map(|float| Data::Float(float).into()))
                    .unwrap_or_else(|| {
                        let mut text = MarkedText::default();
                        for (offset, line) in with_offsets(&scalar.text) {
                            text.push(line, Some(node.place_of(offset + indentation(line))));
                        }
                        text.into()
                    })
            }
            Content::List(items) => items.iter().map(Self::from_node).collect(),
            Content::Map(fields) => {
                let entries = fields.iter().map(|(key, field)| {
                    (
                        key.as_str().into(),
                        MapEntry { key_at: Some(field.key_at.clone()), value: Self::from_node(&field.value) },
                    )
                });
                entries.collect::<Entries>().into()
            }
        };
        value.written_at(Some(&node.at))
    }

    pub(super) fn written_at(self, at: Option<&Citation>) -> Self {
        Self { at: at.cloned(), ..self }
    }

    /// This map, in which every missing key at any depth is opaque. `name` leads their names.
    pub fn with_opaque_rest(&self, name: &str) -> Self {
        let Some(entries) = self.map_entries(|key, value| value.with_opaque_rest(&format!("{name}.{key}"))) else {
            return self.clone();
        };
        Data::Map { entries, opaque_rest: Some(name.into()) }.into()
    }

    /// This map, in which every map knows its path, so that reads of it can be recorded.
    pub fn with_paths(&self, path: ValuePath) -> Self {
        let Some(entries) = self.map_entries(|key, value| value.with_paths(path.child(key))) else {
            return self.clone();
        };
        Self { kind: Data::Map { entries, opaque_rest: None }, path: Some(path), ..self.clone() }
    }

    fn map_entries(&self, change: impl Fn(&str, &Self) -> Self) -> Option<Arc<Entries>> {
        let mut entries = self.entries()?.clone();
        entries.iter_mut().for_each(|(key, entry)| entry.value = change(key, &entry.value));
        Some(Arc::new(entries))
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// How deep its lists and maps nest.
    pub fn height(&self) -> usize {
        self.height
    }

    pub fn entries(&self) -> Option<&Entries> {
        if let Data::Map { entries, .. } = &self.kind { Some(entries) } else { None }
    }

    pub(super) fn opaque_name(&self) -> Option<&Arc<str>> {
        if let Data::Opaque(name) = &self.kind { Some(name) } else { None }
    }

    pub fn is_nil(&self) -> bool {
        matches!(self.kind, Data::Nil)
    }

    pub(super) fn is_text(&self) -> bool {
        matches!(self.kind, Data::Text(_))
    }

    /// Go's truth. An opaque value is true.
    pub fn is_true(&self) -> bool {
        match &self.kind {
            Data::Nil => false,
            Data::Bool(value) => *value,
            Data::Integer(value) => *value != 0,
            Data::Float(value) => *value != 0.0,
            Data::Text(text) => !text.as_str().is_empty(),
            Data::List(items) => !items.is_empty(),
            Data::Map { entries, opaque_rest } => !entries.is_empty() || opaque_rest.is_some(),
            Data::Opaque(_) | Data::Files => true,
        }
    }

    /// As Go's `%v` prints it.
    pub(super) fn to_text(&self) -> Cow<'_, MarkedText> {
        match &self.kind {
            Data::Text(text) => Cow::Borrowed(text),
            _ => {
                let mut text = MarkedText::default();
                self.print(&mut text, None);
                Cow::Owned(text)
            }
        }
    }

    /// Adds this value as Go's `%v` prints it. What has no place of its own gets `fallback`.
    pub fn print(&self, out: &mut MarkedText, fallback: Option<&Citation>) {
        let at = self.at.as_ref().or(fallback);
        match &self.kind {
            Data::Nil => out.push("<nil>", at),
            Data::Bool(value) => out.push(&value.to_string(), at),
            Data::Integer(value) => out.push(&value.to_string(), at),
            Data::Float(value) => out.push(&value.to_string(), at),
            Data::Text(text) => out.append(text, at),
            Data::Opaque(name) => out.push(&format!("{{{{{name}}}}}"), at),
            Data::Files => out.push("map[]", at),
            Data::List(items) => {
                out.push("[", at);
                for (index, item) in items.iter().enumerate() {
                    out.push(if index > 0 { " " } else { "" }, at);
                    item.print(out, at);
                }
                out.push("]", at);
            }
            Data::Map { entries, .. } => {
                out.push("map[", at);
                for (index, (key, entry)) in entries.iter().enumerate() {
                    out.push(&format!("{}{key}:", if index > 0 { " " } else { "" }), at);
                    entry.value.print(out, at);
                }
                out.push("]", at);
            }
        }
    }
}
