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

/// Those above its type, from which its clients and its CRD are generated.
pub fn markers_on<'a>(machine: &Machine<'a>, kind: KindType<'a>) -> Markers {
    let declared = (!kind.is_built_in()).then(|| machine.names.declared_in(kind.package, kind.name));
    declared.flatten().map(Markers::on_type).unwrap_or_default()
}
