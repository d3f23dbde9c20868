//! The transformers, as the fields of a kustomization ask for them or as built-in plugins.

use std::sync::Arc;

use super::field_spec::FieldSelection;
use super::files::Loader;
use super::resource::{Kustomized, is_cluster_scoped};
use super::{Accumulated, Cited, patch, replacement};
use crate::manifest::Content;
use crate::source::Unresolved;

/// Other objects find these by a name that has to stay as it is.
const KEEP_THEIR_NAMES: [&str; 3] = ["CustomResourceDefinition", "APIService", "Namespace"];

/// In the order in which Kustomize runs them, which is not that of the file.
pub fn run_fields(loader: &mut Loader, folder: &str, kustomization: &Cited, all: &mut Accumulated) {
    let Accumulated { objects, specs, .. } = all;
    let given = |key| kustomization.get(&[key]).into_iter();
    let listed = |key| kustomization.items(&[key]).iter();

    listed("patchesStrategicMerge").for_each(|entry| patch::apply(loader, folder, entry, objects));
    listed("patches").for_each(|entry| patch::apply(loader, folder, entry, objects));

    given("namespace").for_each(|name| set_namespace(objects, name, kustomization, &specs.of("namespace")));
    given("namePrefix").for_each(|prefix| add_affix(objects, prefix, true, &specs.of("namePrefix")));
    given("nameSuffix").for_each(|suffix| add_affix(objects, suffix, false, &specs.of("nameSuffix")));

    for entry in listed("labels") {
        let reach = [("includeSelectors", "commonLabels"), ("includeTemplates", "templateLabels")];
        let reach = reach.into_iter().find(|(switch, _)| entry.is_on(switch)).map_or("labels", |(_, key)| key);
        let fields = [FieldSelection::list(entry.items(&["fields"])), specs.of("labels"), specs.of(reach)].concat();
        entry.get(&["pairs"]).into_iter().for_each(|pairs| add_pairs(objects, pairs, &fields));
    }
    for key in ["commonLabels", "commonAnnotations"] {
        given(key).for_each(|pairs| add_pairs(objects, pairs, &specs.of(key)));
    }

    listed("patchesJson6902").for_each(|entry| patch::apply(loader, folder, entry, objects));
    listed("replicas").for_each(|entry| set_replicas(objects, entry, &specs.of("replicas")));
    listed("images").for_each(|entry| set_image(objects, entry, &specs.of("images")));
    listed("replacements").for_each(|entry| replacement::apply_entry(loader, folder, entry, objects));
}

/// An object under `transformers`.
pub fn run_plugin(loader: &mut Loader, folder: &str, plugin: &Cited, all: &mut Accumulated) {
    let (objects, specs) = (&mut all.objects, FieldSelection::list(plugin.items(&["fieldSpecs"])));
    let given = |key| plugin.get(&[key]).into_iter();
    let listed = |key| plugin.items(&[key]).iter();

    match plugin.kind().filter(|_| plugin.text(&["apiVersion"]) == Some("builtin")).unwrap_or_default() {
        "PatchTransformer" | "PatchJson6902Transformer" => patch::apply(loader, folder, plugin, objects),
        "PatchStrategicMergeTransformer" => {
            listed("paths").chain(given("patches")).for_each(|entry| patch::apply(loader, folder, entry, objects));
        }
        "NamespaceTransformer" => {
            let name = plugin.get(&["metadata", "namespace"]);
            name.into_iter().for_each(|name| set_namespace(objects, name, plugin, &specs));
        }
        "PrefixSuffixTransformer" | "PrefixTransformer" | "SuffixTransformer" => {
            given("prefix").for_each(|prefix| add_affix(objects, prefix, true, &specs));
            given("suffix").for_each(|suffix| add_affix(objects, suffix, false, &specs));
        }
        "LabelTransformer" | "AnnotationsTransformer" => {
            given("labels").chain(given("annotations")).for_each(|pairs| add_pairs(objects, pairs, &specs));
        }
        "ReplicaCountTransformer" => given("replica").for_each(|entry| set_replicas(objects, entry, &specs)),
        "ImageTagTransformer" => given("imageTag").for_each(|entry| set_image(objects, entry, &specs)),
        "ReplacementTransformer" => {
            listed("replacements").for_each(|entry| replacement::apply_entry(loader, folder, entry, objects));
        }
        _ => {
            let what = "this plugin of Kustomize is not run, so its changes are missing";
            loader.unresolved.push(Unresolved::new(plugin.at.clone(), what));
        }
    }
}

fn set_namespace(objects: &mut [Kustomized], name: &Cited, options: &Cited, specs: &[FieldSelection]) {
    if name.as_str().is_none_or(str::is_empty) {
        return;
    }

    let mut set = |field: &mut Cited| {
        if !options.is_on("unsetOnly") || field.as_str().is_none_or(str::is_empty) {
            *field = name.to_string_node();
        }
    };
    let is_moved = |subject: &Cited| match options.text(&["setRoleBindingSubjects"]) {
        Some("none") => false,
        Some("allServiceAccounts") => subject.kind() == Some("ServiceAccount"),
        _ => subject.text(&["name"]) == Some("default"),
    };

    for object in objects {
        object.remember_name();
        let node = &mut object.node;
        if !is_cluster_scoped(node) {
            FieldSelection::new("", "metadata/namespace", true).visit(node, &name.at, &mut set);
        }

        let is_binding = node.kind().is_some_and(|kind| kind.ends_with("RoleBinding"));
        let subjects = node.value_mut("subjects").filter(|_| is_binding).into_iter().flat_map(Cited::items_mut);
        subjects
            .filter(|subject| is_moved(subject))
            .filter_map(|one| one.entry("namespace", &name.at))
            .for_each(&mut set);

        let others =
            specs.iter().filter(|spec| !matches!(spec.path.as_str(), "metadata/namespace" | "subjects/namespace"));
        others.for_each(|spec| spec.visit(node, &name.at, &mut set));
    }
}

fn add_affix(objects: &mut [Kustomized], affix: &Cited, is_prefix: bool, specs: &[FieldSelection]) {
    let Some(text) = affix.as_str().filter(|text| !text.is_empty()) else { return };
    let mut add = |field: &mut Cited| {
        let old = field.as_str().unwrap_or_default();
        field.rewrite(if is_prefix { format!("{text}{old}") } else { format!("{old}{text}") });
    };

    for object in
        objects.iter_mut().filter(|object| !KEEP_THEIR_NAMES.contains(&object.node.kind().unwrap_or_default()))
    {
        for spec in specs {
            if spec.path == "metadata/name" && spec.owner.matches(&object.node) {
                object.remember_name();
                object.affixes.push(text.to_owned());
            }
            spec.visit(&mut object.node, &affix.at, &mut add);
        }
    }
}

fn add_pairs(objects: &mut [Kustomized], pairs: &Cited, specs: &[FieldSelection]) {
    for (key, pair) in pairs.fields(&[]) {
        let mut add = |map: &mut Cited| map.set(&[key], pair.value.to_string_node());
        for object in objects.iter_mut() {
            specs.iter().for_each(|spec| spec.visit(&mut object.node, &pair.key_at, &mut add));
        }
    }
}

fn set_replicas(objects: &mut [Kustomized], entry: &Cited, specs: &[FieldSelection]) {
    let (Some(name), Some(count)) = (entry.text(&["name"]), entry.get(&["count"])) else { return };
    for object in objects.iter_mut().filter(|object| object.names().any(|own| own.name == name)) {
        specs.iter().for_each(|spec| spec.visit(&mut object.node, &count.at, &mut |field| *field = count.clone()));
    }
}

fn set_image(objects: &mut [Kustomized], entry: &Cited, specs: &[FieldSelection]) {
    let mut change = |image: &mut Cited| {
        if let Some(changed) = image.as_str().and_then(|old| changed_image(old, entry)) {
            *image = Cited::scalar(entry.get(&["newName"]).unwrap_or(image).at.clone(), changed, false);
        }
    };

    for object in objects {
        visit_images(&mut object.node, &mut change);
        specs.iter().for_each(|spec| spec.visit(&mut object.node, &entry.at, &mut change));
    }
}

/// Kustomize looks for containers at any depth, in objects of any kind.
fn visit_images(node: &mut Cited, change: &mut dyn FnMut(&mut Cited)) {
    for key in ["containers", "initContainers"] {
        let containers = node.value_mut(key).into_iter().flat_map(Cited::items_mut);
        containers.filter_map(|container| container.value_mut("image")).for_each(&mut *change);
    }

    match &mut node.content {
        Content::Map(fields) => {
            Arc::make_mut(fields).values_mut().for_each(|field| visit_images(&mut field.value, change))
        }
        Content::List(items) => items.iter_mut().for_each(|item| visit_images(item, change)),
        _ => {}
    }
}

/// `None` unless `entry` is for this image.
fn changed_image(image: &str, entry: &Cited) -> Option<String> {
    let (tagged, digest) = image.split_once('@').unwrap_or((image, ""));
    // A colon before the last slash is that of a registry's port.
    let (name, tag) = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((tagged, ""));
    if ![name, tagged, image].contains(&entry.text(&["name"])?) {
        return None;
    }

    let new = |key| entry.text(&[key]).unwrap_or_default();
    let (tag, digest) = match (new("newTag"), new("digest"), new("tagSuffix")) {
        ("", "", "") => (tag.to_owned(), digest),
        ("", "", suffix) => (format!("{tag}{suffix}"), ""),
        (tag, digest, _) => (tag.to_owned(), digest),
    };
    let marked = |mark: char, part: &str| if part.is_empty() { String::new() } else { format!("{mark}{part}") };
    Some(format!("{}{}{}", entry.text(&["newName"]).unwrap_or(name), marked(':', &tag), marked('@', digest)))
}
