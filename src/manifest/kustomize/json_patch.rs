//! JSON patches, as in RFC 6902.

use std::sync::Arc;

use itertools::Itertools;

use super::files::SCHEMA_KEY;
use super::{Cited, refusal};
use crate::manifest::{Content, Field};
use crate::source::Unresolved;

/// A patch applies whole or not at all.
pub fn patched(object: &Cited, operations: &[Cited]) -> Result<Cited, Unresolved> {
    let mut object = object.clone();
    for operation in operations {
        let path = pointer(operation.text(&["path"]).unwrap_or_default());
        // Schemas are not read, so there is nothing to change.
        if !path.iter().any(|key| key == SCHEMA_KEY) && apply(&mut object, operation, &path).is_none() {
            return Err(refusal(&operation.at, "this operation of a JSON patch does not apply"));
        }
    }
    Ok(object)
}

fn apply(object: &mut Cited, operation: &Cited, path: &[String]) -> Option<()> {
    let given = operation.field("value").map(|field| &field.value);
    let from = operation.text(&["from"]).map(pointer);

    let value = match operation.text(&["op"])? {
        "test" => return (find(object, path)?.to_json() == given?.to_json()).then_some(()),
        "remove" => return take(object, path).map(drop),
        "add" => given?.clone(),
        "replace" => {
            // Kustomize's library lets this set a key that is absent.
            take(object, path);
            given?.clone()
        }
        "copy" => find(object, &from?)?.clone(),
        "move" => take(object, &from?)?,
        _ => return None,
    };
    insert(object, path, value)
}

fn pointer(text: &str) -> Vec<String> {
    text.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect_vec()
}

fn find<'n>(object: &'n mut Cited, path: &[String]) -> Option<&'n mut Cited> {
    path.iter().try_fold(object, |node, key| match node.content {
        Content::List(_) => node.items_mut().get_mut(key.parse::<usize>().ok()?),
        _ => node.value_mut(key),
    })
}

fn take(object: &mut Cited, path: &[String]) -> Option<Cited> {
    let (key, outer) = path.split_last()?;
    let holder = find(object, outer)?;
    match &mut holder.content {
        Content::List(items) => key.parse().ok().filter(|index| *index < items.len()).map(|index| items.remove(index)),
        _ => holder.remove(key),
    }
}

fn insert(object: &mut Cited, path: &[String], value: Cited) -> Option<()> {
    let (key, outer) = path.split_last().filter(|_| value.may_be_copied(path.len()))?;
    match &mut find(object, outer)?.content {
        Content::List(items) if key == "-" => items.push(value),
        Content::List(items) => items.insert(key.parse().ok().filter(|index| *index <= items.len())?, value),
        Content::Map(fields) => {
            _ = Arc::make_mut(fields).insert(key.clone(), Field { key_at: value.at.clone(), value })
        }
        _ => return None,
    }
    Some(())
}
