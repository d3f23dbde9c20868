//! Which kinds live outside any namespace.

use crate::model::controller::watch::KindType;
use crate::model::schema::marker::Markers;
use crate::program::Machine;

/// Those of Kubernetes' own groups. Checked against the markers in `k8s.io/api`.
const BUILT_IN: &[&str] = &[
    "apiservices",
    "certificatesigningrequests",
    "clusterrolebindings",
    "clusterroles",
    "clustertrustbundles",
    "componentstatuses",
    "csidrivers",
    "csinodes",
    "customresourcedefinitions",
    "deviceclasses",
    "devicetaintrules",
    "flowschemas",
    "ingressclasses",
    "ipaddresses",
    "mutatingadmissionpolicies",
    "mutatingadmissionpolicybindings",
    "mutatingwebhookconfigurations",
    "namespaces",
    "nodes",
    "persistentvolumes",
    "priorityclasses",
    "prioritylevelconfigurations",
    "resourceslices",
    "runtimeclasses",
    "selfsubjectaccessreviews",
    "selfsubjectreviews",
    "selfsubjectrulesreviews",
    "servicecidrs",
    "signers",
    "storageclasses",
    "storageversionmigrations",
    "storageversions",
    "subjectaccessreviews",
    "tokenreviews",
    "validatingadmissionpolicies",
    "validatingadmissionpolicybindings",
    "validatingwebhookconfigurations",
    "volumeattachments",
    "volumeattributesclasses",
];

pub fn is_built_in_and_cluster_scoped(group: &str, plural: &str) -> bool {
    (group.is_empty() || group.ends_with(".k8s.io")) && BUILT_IN.contains(&plural)
}

/// By the markers above its type, from which its clients and its CRD are generated.
pub fn is_marked_cluster_scoped<'a>(machine: &Machine<'a>, kind: KindType<'a>) -> bool {
    if kind.package.starts_with("k8s.io/") {
        return false;
    }
    let declared = machine.names.declared_in(kind.package, kind.name);
    declared.is_some_and(|symbol| Markers::on_type(symbol).mark_cluster_scope())
}
