//! `configMapGenerator` and `secretGenerator`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::files::Loader;
use super::resource::Kustomized;
use super::{Cited, merge, refusal};
use crate::manifest::lines::with_offsets;
use crate::manifest::{Content, Scalar};
use crate::source::{RepoPath, Unresolved};

pub fn generate(loader: &mut Loader, folder: &str, kustomization: &Cited, objects: &mut Vec<Kustomized>) {
    for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
        for entry in kustomization.items(&[key]) {
            let options =
                Vec::from_iter(kustomization.get(&["generatorOptions"]).into_iter().chain(entry.get(&["options"])));
            let mut node = empty_object(kind, entry, &options);

            let pairs = pairs(loader, folder, entry);
            for (key, value) in loader.note(pairs).unwrap_or_default() {
                let encoded =
                    || Cited::scalar(value.at.clone(), BASE64.encode(value.as_str().unwrap_or_default()), false);
                node.set(&["data", &key], if kind == "Secret" { encoded() } else { value });
            }

            let needs_hash = !options.iter().any(|options| options.is_on("disableNameSuffixHash"));
            loader.note(add(Kustomized { needs_hash, ..Kustomized::new(node) }, entry, objects));
        }
    }
}

fn empty_object(kind: &str, entry: &Cited, options: &[&Cited]) -> Cited {
    let word = |text| Cited::scalar(entry.at.clone(), text, false);
    let mut node = Cited::map(entry.at.clone(), [("apiVersion", word("v1")), ("kind", word(kind))]);
    if kind == "Secret" {
        node.set(&["type"], entry.get(&["type"]).cloned().unwrap_or_else(|| word("Opaque")));
    }

    for key in ["name", "namespace"] {
        entry.get(&[key]).into_iter().for_each(|value| node.set(&["metadata", key], value.clone()));
    }
    for key in ["labels", "annotations"] {
        let pairs = options.iter().flat_map(|options| options.fields(&[key]));
        pairs.for_each(|(name, pair)| node.set(&["metadata", key, name], pair.value.to_string_node()));
    }
    if options.iter().any(|options| options.is_on("immutable")) {
        node.set(&["immutable"], Cited::scalar(entry.at.clone(), "true", true));
    }
    node
}

fn pairs(loader: &mut Loader, folder: &str, entry: &Cited) -> Result<Vec<(String, Cited)>, Unresolved> {
    let mut pairs = Vec::new();
    for file in entry.items(&["envs"]).iter().chain(entry.get(&["env"])) {
        let (path, text) = loader.text(folder, file.as_str().unwrap_or_default(), file)?;
        for (line, number) in text.lines().map(str::trim_start).zip(1..).filter(|(line, _)| !line.starts_with('#')) {
            let pair =
                line.split_once('=').map(|(key, value)| (key.to_owned(), Cited::scalar(path.at(number), value, false)));
            pairs.extend(pair);
        }
    }

    for literal in entry.items(&["literals"]) {
        let pair = literal.as_str().and_then(|text| text.split_once('='));
        let (key, value) = pair.ok_or_else(|| refusal(&literal.at, "a literal is not KEY=VALUE"))?;
        let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        pairs.push((key.to_owned(), Cited::scalar(literal.at.clone(), unquoted.unwrap_or(value), false)));
    }

    for file in entry.items(&["files"]) {
        let written = file.as_str().unwrap_or_default();
        let (key, name) = written.split_once('=').unzip();
        let (path, text) = loader.text(folder, name.unwrap_or(written), file)?;
        pairs.push((key.unwrap_or(path.name()).to_owned(), whole_file(&path, text)));
    }
    Ok(pairs)
}

fn whole_file(path: &RepoPath, text: String) -> Cited {
    let lines = with_offsets(&text).zip(1..).filter(|((_, line), _)| !line.trim().is_empty());
    let lines: Vec<_> = lines.map(|((offset, _), number)| (offset, path.at(number))).collect();
    let at = lines.first().map_or(path.at(0), |(_, at)| at.clone());
    Cited { at, content: Content::Scalar(Scalar { text, is_plain: false, lines }) }
}

fn add(mut new: Kustomized, entry: &Cited, objects: &mut Vec<Kustomized>) -> Result<(), Unresolved> {
    let behavior = entry.text(&["behavior"]).filter(|behavior| matches!(*behavior, "merge" | "replace"));
    match (objects.iter_mut().find(|old| old.is_named_by(&new.node)), behavior) {
        (None, None) => objects.push(new),
        (Some(old), Some(behavior)) => {
            if behavior == "replace" {
                old.node.remove("data");
            }
            if let Some(metadata) = new.node.value_mut("metadata") {
                ["name", "namespace"].into_iter().for_each(|key| _ = metadata.remove(key));
            }
            merge::merge(&mut old.node, &new.node, "", false);
            old.needs_hash &= new.needs_hash;
        }
        (None, Some(_)) => return Err(refusal(&entry.at, "there is no such object to merge or replace")),
        (Some(_), None) => return Err(refusal(&entry.at, "there is such an object already")),
    }
    Ok(())
}

/// The suffix that makes pods restart when the content changes.
pub fn add_hash_to_name(object: &mut Kustomized) {
    if !object.needs_hash {
        return;
    }

    let node = &object.node;
    let mut content =
        json!({"kind": node.kind(), "name": "", "data": node.get(&["data"]).map_or(json!(""), Cited::to_json)});
    if let Some(secret_type) = node.text(&["type"]) {
        content["type"] = json!(secret_type);
    }
    content.sort_all_objects();

    // As Go's encoder writes it, and then without the letters that could spell a word.
    let text = content.to_string().replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
    let digits = hex::encode(&Sha256::digest(text)[..5]);
    let swaps = [('0', "g"), ('1', "h"), ('3', "k"), ('a', "m"), ('e', "t")];
    let hash = swaps.into_iter().fold(digits, |hash, (digit, letter)| hash.replace(digit, letter));

    let name = format!("{}-{hash}", node.name().unwrap_or_default());
    object.remember_name();
    object.node.first_mut(&["metadata", "name"]).into_iter().for_each(|field| field.rewrite(&name));
}
