//! The top-level object that Helm hands to each template.

use serde_json::json;

use crate::manifest::template::{Data, MapEntry, MarkedText, TemplateValue};
use crate::manifest::{Node, ValuePath};
use crate::source::Citation;

/// The options of one `helm install`.
#[derive(Clone, Debug)]
pub struct HelmRelease {
    pub name: String,
    pub namespace: String,
    /// Laid over values.yaml as `--values` would be: maps merge, anything else replaces, and null removes.
    pub values: serde_json::Value,
}

/// What `helm template` assumes when it has no cluster to ask.
const KUBE_VERSION: &str = "v1.36.0";

pub struct BuiltInObjects([(&'static str, TemplateValue); 5]);

impl BuiltInObjects {
    pub fn new(metadata: Option<&Node<Citation>>, defaults: Option<&Node<Citation>>, install: &HelmRelease) -> Self {
        let defaults = defaults.map_or_else(TemplateValue::nil, TemplateValue::from_node);
        let release = json!({
            "Name": install.name, "Namespace": install.namespace, "Service": "Helm",
            "Revision": 1, "IsInstall": true, "IsUpgrade": false,
        });
        let version = KUBE_VERSION;
        let part = |position| version.trim_start_matches('v').split('.').nth(position);
        let capabilities =
            json!({"KubeVersion": {"Version": version, "GitVersion": version, "Major": part(0), "Minor": part(1)}});
        Self([
            ("Values", overlay(&defaults, &install.values).with_paths(ValuePath::default())),
            ("Release", TemplateValue::from_json(&release)),
            ("Chart", chart(metadata)),
            // Which APIs a cluster serves cannot be known here.
            ("Capabilities", TemplateValue::from_json(&capabilities).with_opaque_rest(".Capabilities")),
            ("Files", Data::Files.into()),
        ])
    }

    /// `name` is `CHART/templates/FILE`.
    pub(super) fn for_template(&self, name: &str) -> TemplateValue {
        let base = format!("{}/templates", name.split('/').next().unwrap_or_default());
        let template = TemplateValue::from_json(&json!({"Name": name, "BasePath": base}));
        TemplateValue::map(self.0.iter().cloned().chain([("Template", template)]))
    }
}

fn overlay(defaults: &TemplateValue, overrides: &serde_json::Value) -> TemplateValue {
    let Some(overrides) = overrides.as_object() else { return TemplateValue::from_json(overrides) };
    let mut entries = defaults.entries().cloned().unwrap_or_default();
    for (key, value) in overrides {
        let MapEntry { key_at, value: default } =
            entries.remove(key.as_str()).unwrap_or(MapEntry { key_at: None, value: TemplateValue::nil() });
        if !value.is_null() {
            entries.insert(key.as_str().into(), MapEntry { key_at, value: overlay(&default, value) });
        }
    }
    entries.into()
}

/// Chart.yaml under the names of Helm's Go fields. Its scalars are strings, however they are written.
fn chart(metadata: Option<&Node<Citation>>) -> TemplateValue {
    let fields = metadata.into_iter().flat_map(|metadata| metadata.fields(&[]));
    TemplateValue::map(fields.map(|(key, field)| {
        let (initial, rest) = key.split_at(if key == "apiVersion" { 3 } else { key.ceil_char_boundary(1) });
        let value = match field.value.as_str() {
            Some(text) => MarkedText::new(text, Some(&field.value.at)).into(),
            None => TemplateValue::from_node(&field.value),
        };
        (initial.to_uppercase() + rest, value)
    }))
}
