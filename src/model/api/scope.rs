//! Which kinds live outside any namespace.

use crate::golang::DeclKind;
use crate::model::controller::watch::KindType;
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
    let Some(symbol) = machine.names.declared_in(kind.package, kind.name) else { return false };
    let DeclKind::Type { definition, .. } = &symbol.decl.kind else { return false };

    let before = symbol.unit.file.go.text().get(..definition.span.start as usize).unwrap_or_default();
    let above =
        before.lines().rev().skip(1).map(str::trim).take_while(|line| line.is_empty() || line.starts_with("//"));
    above.map(|line| line.trim_start_matches(['/', ' '])).any(marks_cluster_scope)
}

fn marks_cluster_scope(comment: &str) -> bool {
    let mut settings = comment.strip_prefix("+kubebuilder:resource:").into_iter().flat_map(|all| all.split(','));
    comment == "+genclient:nonNamespaced" || settings.any(|one| matches!(one, "scope=Cluster" | "scope=\"Cluster\""))
}
