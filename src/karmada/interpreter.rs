//! The resource interpreters that are written in Lua, and kept in YAML files.

use crate::manifest::Manifest;
use crate::source::{RepoPath, Snapshot};

const CUSTOMIZATION: &str = "ResourceInterpreterCustomization";

/// The kind whose interpreter this file is. `None` for any other file.
pub fn interpreted_kind(snapshot: &Snapshot, path: &RepoPath) -> Option<String> {
    let is_yaml = path.name().ends_with(".yaml") || path.name().ends_with(".yml");
    let text = is_yaml.then(|| snapshot.read(path))?.filter(|text| text.contains(&format!("kind: {CUSTOMIZATION}")))?;

    let manifest = Manifest::from_yaml(&text, path, 1);
    let customization = manifest.objects.iter().find(|object| object.node.kind() == Some(CUSTOMIZATION))?;
    customization.node.text(&["spec", "target", "kind"]).map(str::to_owned)
}
