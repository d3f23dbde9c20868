//! The roles, and perhaps their bindings, that a user wants a component to run with.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::objects::{self, PrintedForm, Schema, SuppliedObject};
use super::{SuppliedError, SuppliedFile};

/// A role or a binding.
#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct RbacObject {
    pub rules: Vec<WrittenRule>,
    pub aggregation_rule: Option<IgnoredAny>,
    pub role_ref: Option<RbacReference>,
    pub subjects: Vec<RbacReference>,
}

/// A misspelt key would silently grant less, or more.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct WrittenRule {
    #[serde(default)]
    pub api_groups: Vec<String>,
    #[serde(default)]
    pub resources: Vec<String>,
    pub verbs: Vec<String>,
    #[serde(default)]
    pub resource_names: Vec<String>,
    #[serde(default, rename = "nonResourceURLs")]
    pub non_resource_urls: Vec<String>,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct RbacReference {
    pub kind: String,
    pub name: String,
    pub namespace: Option<String>,
}

impl Schema for RbacObject {
    const KINDS: &[&str] = &["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"];
    const GROUPS: &[&str] = &["rbac.authorization.k8s.io"];
    const COMMAND: &str = "kubectl get role NAME -o yaml";
}

pub fn read(input: &SuppliedFile) -> Result<Vec<SuppliedObject<RbacObject>>, SuppliedError> {
    let found = objects::read::<RbacObject>(input)?;
    match found.iter().find_map(|object| Some((object, fault(object)?))) {
        Some((object, fault)) => Err(SuppliedError::BadObject(object.at.clone(), fault.to_owned())),
        None => Ok(found),
    }
}

fn fault(object: &SuppliedObject<RbacObject>) -> Option<&'static str> {
    let is_partial = |rule: &WrittenRule| {
        rule.non_resource_urls.is_empty() && (rule.api_groups.is_empty() || rule.resources.is_empty())
    };

    // Kubernetes takes such an entry as it stands, and it then matches nothing.
    let lists = object.rules.iter().flat_map(|rule| [&rule.api_groups, &rule.resources, &rule.verbs]);
    let mut names = lists.flatten().chain(&object.metadata.namespace);
    let has_odd_name = names.any(|name| name.contains(|c: char| !c.is_ascii_graphic() || ",;".contains(c)));

    if object.form != PrintedForm::Yaml {
        Some("it is not YAML or JSON")
    } else if has_odd_name {
        Some("a namespace, group, resource or verb has a space, a comma, a semicolon or a letter that is not ASCII")
    } else if object.kind.ends_with("Binding") {
        object.role_ref.is_none().then_some("the binding has no `roleRef`")
    } else if object.rules.is_empty() && object.aggregation_rule.is_none() {
        Some("the role has no `rules`")
    } else {
        object.rules.iter().any(is_partial).then_some("a rule lacks `apiGroups` or `resources`; the core group is \"\"")
    }
}
