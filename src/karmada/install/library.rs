//! How the Go types of Kubernetes' API are spelled in YAML. Checked against `k8s.io/api`.

use crate::program::{Term, Value};

/// Embedded structs whose fields are written as their owner's.
pub const INLINE: [&str; 6] = ["TypeMeta", "ProbeHandler", "Handler", "VolumeSource", "LocalObjectReference", "Rule"];

/// The fields of `ObjectMeta` that code sets as if they were the object's own.
pub const METADATA: [&str; 4] = ["name", "namespace", "labels", "annotations"];
pub const RBAC: [&str; 5] = ["ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"];

const CONSTANTS: [(&str, &str); 15] = [
    ("VerbAll", "*"),
    ("APIGroupAll", "*"),
    ("ResourceAll", "*"),
    ("NonResourceAll", "*"),
    ("OperationAll", "*"),
    ("AllScopes", "*"),
    ("UserKind", "User"),
    ("GroupKind", "Group"),
    ("ServiceAccountKind", "ServiceAccount"),
    ("NamespaceSystem", "kube-system"),
    ("NamespacePublic", "kube-public"),
    ("NamespaceDefault", "default"),
    ("ClusterIPNone", "None"),
    ("SecretTypeOpaque", "Opaque"),
    ("ResourceCPU", "cpu"),
];

/// A constant named by one of these and a word has that word as its value.
const ENUMERATIONS: [&str; 10] = [
    "Protocol",
    "URIScheme",
    "Pull",
    "TaintEffect",
    "TolerationOp",
    "LabelSelectorOp",
    "ServiceType",
    "SeccompProfileType",
    "RestartPolicy",
    "SideEffectClass",
];

/// Whether the types of this package are API objects and their parts.
pub fn is_api(package: &str) -> bool {
    package.starts_with("k8s.io/api/") || package.starts_with("k8s.io/") && package.contains("/pkg/apis/")
}

/// `APIGroups` is `apiGroups`, and `HTTPGet` is `httpGet`.
pub fn key_of(field: &str) -> String {
    let capitals = field.bytes().take_while(u8::is_ascii_uppercase).count();
    let (first, rest) = field.split_at(if capitals > 1 && capitals < field.len() { capitals - 1 } else { capitals });
    if field == "ObjectMeta" { "metadata".to_owned() } else { first.to_lowercase() + rest }
}

pub fn constant(term: &Term) -> Option<String> {
    let group = || term.package.strip_prefix("k8s.io/api/")?.split('/').next();
    let listed = || CONSTANTS.iter().find(|(name, _)| *name == term.name).map(|(_, value)| *value);
    match term.name {
        _ if !is_api(term.package) || term.receiver.is_some() || term.args.is_some() => None,
        "GroupName" if group() == Some("rbac") => Some("rbac.authorization.k8s.io".to_owned()),
        "GroupName" if group() == Some("core") => Some(String::new()),
        "ResourceMemory" | "ResourceStorage" => Some(term.name.trim_start_matches("Resource").to_lowercase()),
        name => {
            listed().or_else(|| ENUMERATIONS.iter().find_map(|prefix| name.strip_prefix(prefix))).map(str::to_owned)
        }
    }
}

/// The operand of a conversion such as `corev1.PullPolicy(x)`, `intstr.FromInt(x)` or `resource.MustParse(x)`.
pub fn converted<'a>(term: &Term<'a>) -> Option<Value<'a>> {
    let converts = term.package.starts_with("k8s.io/api/")
        || ["/intstr", "/api/resource"].iter().any(|end| term.package.ends_with(end));
    if let (Some([operand]), None, true) = (term.args, term.receiver, converts) { Some(*operand) } else { None }
}

#[cfg(test)]
mod tests {
    #[test]
    fn initialisms_are_lowered_whole() {
        let keys = ["Name", "APIGroups", "HTTPGet", "NonResourceURLs", "URL", "ObjectMeta"].map(super::key_of);
        assert_eq!(keys, ["name", "apiGroups", "httpGet", "nonResourceURLs", "url", "metadata"]);
    }
}
