//! Reads a patch, and finds the objects that it is for.

use super::files::Loader;
use super::resource::{Kustomized, is_built_in};
use super::selector::ObjectSelector;
use super::{Cited, json_patch, merge, refusal};
use crate::manifest::Content;
use crate::source::Unresolved;

/// An entry with a `path` or a `patch` and perhaps a `target`, or one that is itself such a path or patch.
pub fn apply(loader: &mut Loader, folder: &str, entry: &Cited, objects: &mut Vec<Kustomized>) {
    let source = ["path", "patch", "jsonOp"].into_iter().find_map(|key| entry.get(&[key])).unwrap_or(entry);
    for patch in documents(loader, folder, source) {
        let outcome = apply_document(&patch, entry, objects);
        loader.note(outcome);
    }
}

fn documents(loader: &mut Loader, folder: &str, source: &Cited) -> Vec<Cited> {
    loader.inline_documents(source).unwrap_or_else(|| {
        let documents = loader.named_documents(folder, source);
        loader.note(documents).unwrap_or_default()
    })
}

fn apply_document(patch: &Cited, entry: &Cited, objects: &mut Vec<Kustomized>) -> Result<(), Unresolved> {
    let selector = entry.get(&["target"]).map(ObjectSelector::read).transpose()?;
    let is_target =
        |object: &Kustomized| selector.as_ref().map_or_else(|| object.is_named_by(patch), |one| one.selects(object));
    if selector.is_none() && objects.iter().filter(|object| is_target(object)).count() != 1 {
        return Err(refusal(&patch.at, "the patch has no `target`, and is not the name of exactly one object"));
    }

    for object in objects.iter_mut().filter(|object| is_target(object)) {
        if let Content::List(operations) = &patch.content {
            object.remember_name();
            object.node = json_patch::patched(&object.node, operations)?;
        } else {
            merge_into(object, patch, entry.get(&["options"]));
        }
    }

    objects.retain(|object| object.node.kind().is_some());
    Ok(())
}

/// A patch says which object it is for by the same fields that it must not change.
fn merge_into(object: &mut Kustomized, patch: &Cited, options: Option<&Cited>) {
    let allows = |option| options.is_some_and(|options| options.is_on(option));
    let mut patch = patch.clone();

    patch.remove("apiVersion");
    if !allows("allowKindChange") {
        patch.remove("kind");
    }
    if let Some(metadata) = patch.value_mut("metadata") {
        metadata.remove("namespace");
        if allows("allowNameChange") { object.remember_name() } else { _ = metadata.remove("name") }
    }

    let has_schema = is_built_in(&object.node);
    merge::merge(&mut object.node, &patch, "", has_schema);
}
