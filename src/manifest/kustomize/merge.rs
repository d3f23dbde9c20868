//! Strategic-merge patches.

use super::Cited;
use crate::manifest::{Content, Field};

const DIRECTIVE: &str = "$patch";

/// Lays `patch` over `target`, which stands under `key`, and is null afterwards if the patch deletes it. Without a
/// schema, which a custom resource has not, every list is replaced.
pub fn merge(target: &mut Cited, patch: &Cited, key: &str, has_schema: bool) {
    match (&patch.content, patch.text(&[DIRECTIVE])) {
        (_, Some("delete")) => *target = Cited::null(&patch.at),
        (Content::Map(_), directive) => {
            if directive == Some("replace") || !matches!(target.content, Content::Map(_)) {
                *target = Cited { at: patch.at.clone(), content: Content::Map(Default::default()) };
            }
            merge_fields(target, patch, has_schema);
        }
        (Content::List(items), _) if has_schema && is_merged(key) => {
            let at = if target.is_null() { &patch.at } else { &target.at }.clone();
            *target = Cited { at, content: Content::List(merged_items(target.items(&[]), items, key)) };
        }
        _ => *target = patch.clone(),
    }
}

fn merge_fields(target: &mut Cited, patch: &Cited, has_schema: bool) {
    let Some(fields) = target.fields_mut() else { return };
    for (key, change) in patch.fields(&[]).filter(|(key, _)| *key != DIRECTIVE) {
        let new = || Field { key_at: change.key_at.clone(), value: Cited::null(&change.key_at) };
        let field = fields.entry(key.to_owned()).or_insert_with(new);
        merge(&mut field.value, &change.value, key, has_schema);

        if field.value.is_null() {
            fields.shift_remove(key);
        } else if field.value.at == change.value.at {
            field.key_at = change.key_at.clone();
        }
    }
}

/// Those that the patch names come first, in its order.
fn merged_items(old: &[Cited], changes: &[Cited], list: &str) -> Vec<Cited> {
    let is_directive = |item: &&Cited| item.fields(&[]).map(|(key, _)| key).eq([DIRECTIVE]);
    let directive = changes.iter().find(is_directive).and_then(|item| item.text(&[DIRECTIVE]));
    let mut rest = if matches!(directive, Some("replace" | "delete")) { Vec::new() } else { old.to_vec() };

    let mut merged = Vec::new();
    for change in changes.iter().filter(|item| !is_directive(item)) {
        let position = rest.iter().position(|item| identity(item, list) == identity(change, list));
        let mut item = position.map_or_else(|| Cited::null(&change.at), |position| rest.remove(position));
        merge(&mut item, change, "", true);
        merged.extend(Some(item).filter(|item| !item.is_null()));
    }
    [merged, rest].concat()
}

/// The `patchMergeKey` of each list in Kubernetes' own types, by the list's name.
fn merge_keys(list: &str) -> &'static [&'static str] {
    match list {
        "containers"
        | "initContainers"
        | "ephemeralContainers"
        | "env"
        | "volumes"
        | "imagePullSecrets"
        | "secrets"
        | "webhooks" => &["name"],
        "ports" => &["containerPort", "port"],
        "volumeMounts" => &["mountPath"],
        "volumeDevices" => &["devicePath"],
        "hostAliases" => &["ip"],
        "topologySpreadConstraints" => &["topologyKey"],
        "ownerReferences" => &["uid"],
        _ => &[],
    }
}

fn is_merged(list: &str) -> bool {
    list == "finalizers" || !merge_keys(list).is_empty()
}

/// What makes two items the same one. Ports of two protocols may share a number.
fn identity<'n>(item: &'n Cited, list: &str) -> (Option<&'n str>, &'n str) {
    let key = merge_keys(list).iter().find_map(|key| item.text(&[key])).or(item.as_str());
    (key, item.text(&["protocol"]).unwrap_or("TCP"))
}
