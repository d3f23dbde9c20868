//! The functions of Sprig and Helm that make one map from others, or from text.

use std::sync::Arc;

use super::functions::{CallError, Called};
use super::value::Entries;
use super::{Data, MapEntry, TemplateValue};
use crate::manifest::yaml;
use crate::source::module_file;

pub fn call(name: &str, arguments: &[TemplateValue]) -> Called {
    let (first, rest) = arguments.split_first().ok_or(CallError::Unsupported)?;
    let entries = || first.entries().cloned().ok_or(CallError::Unsupported);
    let is_listed = |key: &str| rest.iter().any(|listed| listed.to_text().as_str() == key);

    Ok(match (name, rest) {
        ("fromYaml" | "fromJson", []) => parse(first).ok_or(CallError::Unsupported)?,
        ("deepCopy", []) => entries().map_or_else(|_| first.clone(), TemplateValue::from),
        ("keys", []) => entries()?.keys().map(|key| TemplateValue::from(&**key)).collect(),
        ("omit", _) => entries()?.into_iter().filter(|(key, _)| !is_listed(key)).collect::<Entries>().into(),
        ("pick", _) => entries()?.into_iter().filter(|(key, _)| is_listed(key)).collect::<Entries>().into(),
        _ => return Err(CallError::Unsupported),
    })
}

/// For an argument, which is itself the second holder.
pub fn is_held_by_one_variable(map: &TemplateValue) -> bool {
    matches!(&map.kind, Data::Map { entries, .. } if Arc::strong_count(entries) == 2)
}

/// A copy of `map` with one more entry.
pub fn with_entry(map: &TemplateValue, key: &TemplateValue, value: &TemplateValue) -> TemplateValue {
    let mut entries = map.entries().cloned().unwrap_or_default();
    entries.insert(key.to_text().as_str().into(), MapEntry { key_at: None, value: value.clone() });
    entries.into()
}

/// `None` for text that is no map, of which Helm makes a map with an error's message.
fn parse(source: &TemplateValue) -> Option<TemplateValue> {
    let text = source.to_text();
    let documents = yaml::read(text.as_str(), &|offset| text.place_of(offset).cloned().unwrap_or_else(module_file));

    let value = documents.nodes.first().map_or_else(|| Entries::new().into(), TemplateValue::from_node);
    (documents.failures.is_empty() && value.entries().is_some()).then_some(value)
}
