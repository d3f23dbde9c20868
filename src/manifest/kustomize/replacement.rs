//! `replacements` and the older `vars`, which both copy a field of one object into others.

use std::sync::Arc;

use itertools::Itertools;

use super::field_path::{find, segments};
use super::field_spec::FieldSelections;
use super::files::Loader;
use super::resource::Kustomized;
use super::selector::ObjectSelector;
use super::{Cited, refusal};
use crate::manifest::Content;
use crate::source::Unresolved;

const DEFAULT_PATH: &str = "metadata.name";

/// A replacement, or the `path` of a file with one or a list of them.
pub fn apply_entry(loader: &mut Loader, folder: &str, entry: &Cited, objects: &mut [Kustomized]) {
    let from_file = entry.get(&["path"]).map(|path| loader.named_documents(folder, path));
    let documents = loader.note(from_file.unwrap_or_else(|| Ok(vec![entry.clone()]))).unwrap_or_default();

    for document in &documents {
        let is_list = matches!(document.content, Content::List(_));
        for replacement in if is_list { document.items(&[]) } else { std::slice::from_ref(document) } {
            loader.note(apply(replacement, objects));
        }
    }
}

fn apply(replacement: &Cited, objects: &mut [Kustomized]) -> Result<(), Unresolved> {
    let value = match (replacement.get(&["sourceValue"]), replacement.get(&["source"])) {
        (Some(value), _) => value.clone(),
        (None, Some(source)) => part_of(source_field(objects, source, source.text(&["fieldPath"]))?, source)?,
        (None, None) => return Err(refusal(&replacement.at, "the replacement has no source")),
    };

    for target in replacement.items(&["targets"]) {
        let Some(select) = target.get(&["select"]) else { return Err(refusal(&target.at, "it has no `select`")) };
        let selector = ObjectSelector::read(select)?;
        let rejected: Vec<_> = target.items(&["reject"]).iter().map(ObjectSelector::read).try_collect()?;

        let is_target =
            |object: &Kustomized| selector.selects(object) && !rejected.iter().any(|one| one.selects(object));
        objects
            .iter_mut()
            .filter(|object| is_target(object))
            .try_for_each(|object| copy_into(object, &value, target))?;
    }
    Ok(())
}

/// A field of the one object that `source` selects.
fn source_field(objects: &mut [Kustomized], source: &Cited, path: Option<&str>) -> Result<Cited, Unresolved> {
    let selector = ObjectSelector::read(source)?;
    let selected = objects.iter_mut().filter(|object| selector.selects(object)).exactly_one();
    let object = selected.map_err(|_| refusal(&source.at, "its source is not exactly one object"))?;

    let found = find(&mut object.node, &segments(path.unwrap_or(DEFAULT_PATH)), None).into_iter().next();
    found.filter(|field| !field.is_null()).cloned().ok_or_else(|| refusal(&source.at, "its source has no such field"))
}

/// The `delimiter` and `index` of a source or a target.
fn splitting(side: &Cited) -> Option<(&str, i64)> {
    let delimiter = side.text(&["options", "delimiter"]).filter(|delimiter| !delimiter.is_empty())?;
    Some((delimiter, side.get(&["options", "index"]).and_then(Cited::as_integer).unwrap_or_default()))
}

fn part_of(value: Cited, source: &Cited) -> Result<Cited, Unresolved> {
    let Some((delimiter, index)) = splitting(source) else { return Ok(value) };
    let part = value.as_str().and_then(|text| text.split(delimiter).nth(usize::try_from(index).ok()?));
    let part = part.ok_or_else(|| refusal(&source.at, "its source has no part with that index"))?;
    Ok(Cited::scalar(value.at.clone(), part, false))
}

fn copy_into(object: &mut Kustomized, value: &Cited, target: &Cited) -> Result<(), Unresolved> {
    let default = [Cited::scalar(target.at.clone(), DEFAULT_PATH, true)];
    let paths = Some(target.items(&["fieldPaths"])).filter(|paths| !paths.is_empty()).unwrap_or(&default);
    let creates = target.get(&["options"]).is_some_and(|options| options.is_on("create"));

    for path in paths {
        let keys = segments(path.as_str().unwrap_or_default());
        let is_possible = value.may_be_copied(keys.len());
        let fields = if is_possible { find(&mut object.node, &keys, creates.then_some(&path.at)) } else { Vec::new() };
        if fields.is_empty() {
            return Err(refusal(&path.at, "the replacement cannot set this field of its target"));
        }
        fields.into_iter().for_each(|field| replace(field, value, target));
    }
    Ok(())
}

fn replace(field: &mut Cited, value: &Cited, target: &Cited) {
    if let Some((delimiter, index)) = splitting(target) {
        let (old, new) = (field.as_str().unwrap_or_default(), value.as_str().unwrap_or_default());
        let mut parts = old.split(delimiter).collect_vec();
        match usize::try_from(index) {
            Err(_) => parts.insert(0, new),
            Ok(index) if index < parts.len() => parts[index] = new,
            Ok(_) => parts.push(new),
        }
        return field.rewrite(parts.join(delimiter));
    }

    // A scalar keeps its type.
    *field = match (field.as_str(), value.as_str()) {
        (Some(_), Some(text)) => Cited::scalar(value.at.clone(), text, field.to_json().as_str().is_none()),
        _ => value.clone(),
    };
}

/// Puts a variable's value for each `$(NAME)` in the fields that may have one.
pub fn expand_var(objects: &mut [Kustomized], var: &Cited, specs: &FieldSelections) -> Result<(), Unresolved> {
    let (Some(name), Some(source)) = (var.text(&["name"]), var.get(&["objref"])) else { return Ok(()) };
    let path = var.text(&["fieldref", "fieldpath"]).or(var.text(&["fieldref", "fieldPath"]));
    let path = path.map(|path| path.replace('[', ".").replace(']', ""));
    let value = source_field(objects, source, path.as_deref())?;

    let (reference, value) = (format!("$({name})"), value.as_str().unwrap_or_default());
    for spec in specs.of("varReference") {
        for object in objects.iter_mut() {
            spec.visit(&mut object.node, &var.at, &mut |field| substitute(field, &reference, value));
        }
    }
    Ok(())
}

fn substitute(node: &mut Cited, reference: &str, value: &str) {
    match &mut node.content {
        // A value that holds references itself could grow without end.
        Content::Scalar(scalar) if scalar.text.contains(reference) && !value.contains("$(") => {
            let text = scalar.text.replace(reference, value);
            node.rewrite(text);
        }
        Content::List(items) => items.iter_mut().for_each(|item| substitute(item, reference, value)),
        Content::Map(fields) => {
            Arc::make_mut(fields).values_mut().for_each(|field| substitute(&mut field.value, reference, value))
        }
        _ => {}
    }
}
