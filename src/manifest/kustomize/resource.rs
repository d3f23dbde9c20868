//! An object on its way through kustomizations, with the names that it had before.

use super::Cited;

/// The kinds that Kustomize knows to have no namespace. It gives every other kind one.
const CLUSTER_SCOPED: [&str; 19] = [
    "APIService",
    "CSIDriver",
    "CSINode",
    "CertificateSigningRequest",
    "ClusterRole",
    "ClusterRoleBinding",
    "ComponentStatus",
    "CustomResourceDefinition",
    "IngressClass",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PodSecurityPolicy",
    "PriorityClass",
    "RuntimeClass",
    "StorageClass",
    "ValidatingWebhookConfiguration",
    "VolumeAttachment",
];

/// Those that end in `.k8s.io`, as some groups of custom resources do too.
const BUILT_IN_GROUPS: [&str; 10] = [
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "certificates",
    "coordination",
    "networking",
    "node",
    "rbac.authorization",
    "scheduling",
    "storage",
];

pub struct Kustomized {
    pub node: Cited,
    /// Oldest first.
    pub earlier: Vec<ObjectName>,
    /// The prefixes and suffixes that its name was given, innermost first.
    pub affixes: Vec<String>,
    pub needs_hash: bool,
}

#[derive(Clone, PartialEq)]
pub struct ObjectName {
    pub name: String,
    /// `default` where none is given, and empty for a kind that has none.
    pub namespace: String,
}

impl ObjectName {
    pub fn of(node: &Cited) -> Self {
        let given = node.text(&["metadata", "namespace"]).filter(|given| !given.is_empty());
        let namespace = if is_cluster_scoped(node) { "" } else { given.unwrap_or("default") };
        Self { name: node.name().unwrap_or_default().to_owned(), namespace: namespace.to_owned() }
    }
}

impl Kustomized {
    pub fn new(node: Cited) -> Self {
        Self { node, earlier: Vec::new(), affixes: Vec::new(), needs_hash: false }
    }

    pub fn current(&self) -> ObjectName {
        ObjectName::of(&self.node)
    }

    /// Oldest first, and the current one last.
    pub fn names(&self) -> impl Iterator<Item = ObjectName> {
        self.earlier.iter().cloned().chain([self.current()])
    }

    /// Comes before any step that may rename it.
    pub fn remember_name(&mut self) {
        self.earlier.push(self.current());
    }

    /// Whether `other` has its type, and a name that it has or had.
    pub fn is_named_by(&self, other: &Cited) -> bool {
        let is_same_type =
            self.node.kind() == other.kind() && group_and_version(&self.node) == group_and_version(other);
        is_same_type && self.names().any(|name| name == ObjectName::of(other))
    }

    /// Whether it is only there for the kustomization itself to read.
    pub fn is_local(&self) -> bool {
        let mark = self.node.text(&["metadata", "annotations", "config.kubernetes.io/local-config"]);
        mark.is_some_and(|mark| mark != "false")
    }
}

pub fn group_and_version(node: &Cited) -> (&str, &str) {
    let api_version = node.text(&["apiVersion"]).unwrap_or_default();
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// Whether Kustomize has the schema of its type.
pub fn is_built_in(node: &Cited) -> bool {
    let (group, _) = group_and_version(node);
    !group.contains('.') || BUILT_IN_GROUPS.iter().any(|name| group.strip_suffix(".k8s.io") == Some(name))
}

pub fn is_cluster_scoped(node: &Cited) -> bool {
    is_built_in(node) && node.kind().is_some_and(|kind| CLUSTER_SCOPED.contains(&kind))
}
