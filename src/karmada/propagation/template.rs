//! An object that is to be propagated, which Karmada calls a resource template.

use serde::Deserialize;

use crate::karmada::placement::binding::{Binding, BindingFields, BindingSpec, Groups, ResourceReference};
use crate::karmada::placement::policy::{Grouping, Policy, PolicySelector};
use crate::supplied::InputLine;
use crate::supplied::objects::{Metadata, PrintedForm, Schema, SuppliedObject};

pub type TemplateObject = SuppliedObject<TemplateFields>;

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct TemplateFields {
    pub api_version: String,
    /// Of a Secret.
    pub r#type: Option<String>,
}

impl Schema for TemplateFields {
    const KINDS: &[&str] = &[];
    const GROUPS: &[&str] = &[];
    const COMMAND: &str = "kubectl get KIND NAME -n NAMESPACE -o yaml";
}

pub struct ResourceTemplate<'s> {
    pub api_version: &'s str,
    pub kind: &'s str,
    pub namespace: TemplateNamespace<'s>,
    pub name: Option<&'s str>,
    pub at: &'s InputLine,
    pub known_from: KnownFrom<'s>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TemplateNamespace<'s> {
    Named(&'s str),
    /// It is of the whole cluster.
    None,
    /// It is whichever kubectl applies it to, or any that a selector allows.
    Unknown,
}

#[derive(Clone, Copy)]
pub enum KnownFrom<'s> {
    Object(&'s TemplateObject),
    /// It is whatever this selects.
    Selector(&'s PolicySelector),
}

impl<'s> ResourceTemplate<'s> {
    pub fn of_object(object: &'s TemplateObject) -> Self {
        let namespace = match (&object.metadata.namespace, &object.metadata.uid) {
            (Some(name), _) => TemplateNamespace::Named(name),
            // An API server would have filled it in.
            (None, Some(_)) => TemplateNamespace::None,
            (None, None) => TemplateNamespace::Unknown,
        };
        let (api_version, kind, name) = (&object.api_version, &object.kind, Some(object.name()));
        Self { api_version, kind, namespace, name, at: &object.at, known_from: KnownFrom::Object(object) }
    }

    pub fn of_selector(policy: &'s Policy, selector: &'s PolicySelector) -> Self {
        let given = |text: &'s String| Some(text.as_str()).filter(|text| !text.is_empty());
        let own = policy.metadata.namespace.as_deref().filter(|_| policy.is_namespaced());

        Self {
            api_version: &selector.api_version,
            kind: &selector.kind,
            namespace: given(&selector.namespace).or(own).map_or(TemplateNamespace::Unknown, TemplateNamespace::Named),
            name: given(&selector.name),
            at: &policy.at,
            known_from: KnownFrom::Selector(selector),
        }
    }

    pub fn object(&self) -> Option<&'s TemplateObject> {
        if let KnownFrom::Object(object) = self.known_from { Some(object) } else { None }
    }

    pub fn namespace_name(&self) -> Option<&'s str> {
        if let TemplateNamespace::Named(name) = self.namespace { Some(name) } else { None }
    }

    /// The binding that it would get, before any scheduling. It is taken to have replicas.
    pub fn binding(&self, policy: Option<&Policy>) -> Binding {
        let resource = ResourceReference {
            api_version: self.api_version.to_owned(),
            kind: self.kind.to_owned(),
            ..ResourceReference::default()
        };
        let workload_affinity_groups =
            policy.map(|policy| &policy.spec.placement.workload_affinity).map(|asked| Groups {
                affinity_group: self.group(asked.affinity.as_ref()),
                anti_affinity_group: self.group(asked.anti_affinity.as_ref()),
            });
        let spec = BindingSpec {
            resource,
            replicas: 1,
            scheduler_name: policy.and_then(|policy| policy.spec.scheduler_name.clone()),
            workload_affinity_groups: workload_affinity_groups.unwrap_or_default(),
            ..BindingSpec::default()
        };

        let kind = if self.namespace == TemplateNamespace::None { "ClusterResourceBinding" } else { "ResourceBinding" };
        let content = BindingFields { spec, status: Default::default() };
        Binding {
            at: self.at.clone(),
            kind: kind.to_owned(),
            form: PrintedForm::Yaml,
            metadata: Metadata::default(),
            content,
        }
    }

    /// Empty if it is surely in none.
    fn group(&self, grouping: Option<&Grouping>) -> String {
        let Some(key) = grouping.map(|grouping| &grouping.group_by_label_key) else { return String::new() };
        match self.object() {
            Some(object) => object.metadata.labels.get(key).map(|value| format!("{key}={value}")).unwrap_or_default(),
            None => key.clone(),
        }
    }
}
