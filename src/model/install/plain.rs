//! Folders of plain YAML, and the scripts that apply them.

use super::{Certificate, Install, Method, is_sample, unread_manifest};
use crate::manifest::Manifest;
use crate::model::profile::ManifestFolder;
use crate::source::Snapshot;

pub fn read(snapshot: &Snapshot, folders: &[ManifestFolder]) -> Vec<Install> {
    folders.iter().map(|folder| install(snapshot, folder)).filter(|install| !install.manifests.is_empty()).collect()
}

fn install(snapshot: &Snapshot, &ManifestFolder { folder, scripts }: &ManifestFolder) -> Install {
    let certificates = scripts.map(|scripts| certificates(snapshot, scripts)).unwrap_or_default();
    Install { certificates, ..in_folder(snapshot, folder) }
}

pub fn in_folder(snapshot: &Snapshot, folder: &'static str) -> Install {
    Install::new(Method::Manifests(folder), manifests(snapshot, folder), Vec::new())
}

fn manifests(snapshot: &Snapshot, folder: &str) -> Vec<Manifest> {
    let mut found = Vec::new();
    for entry in snapshot.entries(folder) {
        let name = entry.path.name();
        if is_sample(name) || name.starts_with("crd") {
            continue;
        }
        if entry.is_folder {
            found.extend(manifests(snapshot, entry.path.as_str()));
        } else if name.ends_with(".yaml") || name.ends_with(".yml") {
            match snapshot.read(&entry.path) {
                Some(text) if text.contains("metadata") => found.push(Manifest::from_yaml(&text, &entry.path, 1)),
                // The folders also hold the settings of tools, which have a `kind` but no `metadata`.
                Some(_) => {}
                None => found.push(unread_manifest(entry.path.at(0), "the objects of this file are not read")),
            }
        }
    }
    found
}

fn certificates(snapshot: &Snapshot, folder: &str) -> Vec<Certificate> {
    let mut found = Vec::new();
    for entry in snapshot.entries(folder).iter().filter(|entry| entry.path.name().ends_with(".sh")) {
        let script = snapshot.read(&entry.path).unwrap_or_default();
        let lines = script.lines().zip(1..);
        found.extend(lines.filter_map(|(line, number)| Certificate::in_shell(line, || entry.path.at(number))));
    }
    found
}
