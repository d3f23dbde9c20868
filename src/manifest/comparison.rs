//! A folder's objects as JSON, to compare with what `kustomize build` or `helm template` prints.

use serde_json::json;

use super::{Chart, HelmRelease, Manifest, kustomization_in, kustomize};
use crate::source::{RepoPath, Snapshot};

/// `None` unless the folder has a kustomization or a chart.
pub fn rendered_objects(snapshot: &Snapshot, folder: &str) -> Option<serde_json::Value> {
    let manifests = match kustomization_in(snapshot, folder) {
        Some(file) => vec![kustomize(snapshot, &file)],
        None => with_default_values(&Chart::load(snapshot, &RepoPath::new(folder)?)?),
    };

    let objects = manifests.iter().flat_map(|manifest| &manifest.objects).filter(|object| object.held_by.is_empty());
    let objects = Vec::from_iter(objects.map(|object| object.node.to_json()));
    Some(json!({"objects": objects, "unresolved": Vec::from_iter(manifests.iter().flat_map(Manifest::gaps))}))
}

fn with_default_values(chart: &Chart) -> Vec<Manifest> {
    let release = HelmRelease { name: "release-name".to_owned(), namespace: "default".to_owned(), values: json!({}) };
    let unparsed = Manifest { unresolved: chart.unresolved.clone(), ..Manifest::default() };
    chart.render(&release).iter().map(|part| Manifest::clone(&part.manifest)).chain([unparsed]).collect()
}
