//! Changes the fields that name an object which was renamed or moved.

use itertools::Itertools;

use super::Cited;
use super::field_spec::{FieldSelection, FieldSelections, TypeFilter};
use super::resource::{Kustomized, ObjectName};
use crate::manifest::Content;

/// The kind that is named, and where in a pod.
const IN_PODS: [(&str, &str); 16] = [
    ("ConfigMap", "volumes/configMap/name"),
    ("ConfigMap", "volumes/projected/sources/configMap/name"),
    ("ConfigMap", "containers/env/valueFrom/configMapKeyRef/name"),
    ("ConfigMap", "containers/envFrom/configMapRef/name"),
    ("ConfigMap", "initContainers/env/valueFrom/configMapKeyRef/name"),
    ("ConfigMap", "initContainers/envFrom/configMapRef/name"),
    ("Secret", "volumes/secret/secretName"),
    ("Secret", "volumes/projected/sources/secret/name"),
    ("Secret", "containers/env/valueFrom/secretKeyRef/name"),
    ("Secret", "containers/envFrom/secretRef/name"),
    ("Secret", "initContainers/env/valueFrom/secretKeyRef/name"),
    ("Secret", "initContainers/envFrom/secretRef/name"),
    ("Secret", "imagePullSecrets/name"),
    ("ServiceAccount", "serviceAccountName"),
    ("PersistentVolumeClaim", "volumes/persistentVolumeClaim/claimName"),
    ("PriorityClass", "priorityClassName"),
];

/// The kind that is named, the kind that names it, and where.
const ELSEWHERE: [(&str, &str, &str); 22] = [
    ("Deployment", "HorizontalPodAutoscaler", "spec/scaleTargetRef/name"),
    ("StatefulSet", "HorizontalPodAutoscaler", "spec/scaleTargetRef/name"),
    ("ConfigMap", "Role", "rules/resourceNames"),
    ("ConfigMap", "ClusterRole", "rules/resourceNames"),
    ("Secret", "Role", "rules/resourceNames"),
    ("Secret", "ClusterRole", "rules/resourceNames"),
    ("Secret", "Ingress", "spec/tls/secretName"),
    ("Secret", "ServiceAccount", "imagePullSecrets/name"),
    ("Service", "StatefulSet", "spec/serviceName"),
    ("Service", "Ingress", "spec/rules/http/paths/backend/service/name"),
    ("Service", "Ingress", "spec/defaultBackend/service/name"),
    ("Service", "APIService", "spec/service/name"),
    ("Service", "ValidatingWebhookConfiguration", "webhooks/clientConfig/service"),
    ("Service", "MutatingWebhookConfiguration", "webhooks/clientConfig/service"),
    ("Role", "RoleBinding", "roleRef/name"),
    ("ClusterRole", "RoleBinding", "roleRef/name"),
    ("ClusterRole", "ClusterRoleBinding", "roleRef/name"),
    ("ServiceAccount", "RoleBinding", "subjects"),
    ("ServiceAccount", "ClusterRoleBinding", "subjects"),
    ("PersistentVolume", "PersistentVolumeClaim", "spec/volumeName"),
    ("StorageClass", "PersistentVolumeClaim", "spec/storageClassName"),
    ("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "spec/policyName"),
];

/// An object that others may name.
struct NamedObject {
    earlier: Vec<ObjectName>,
    current: ObjectName,
    affixes: Vec<String>,
    kind: String,
    namespace: Option<Cited>,
}

pub fn follow_renames(objects: &mut [Kustomized], specs: &FieldSelections) {
    let in_pods = IN_PODS.iter().flat_map(|(kind, path)| FieldSelection::in_pods(path).map(move |spec| (*kind, spec)));
    let elsewhere = ELSEWHERE.iter().map(|(kind, owner, path)| (*kind, FieldSelection::new(owner, *path, false)));
    let built_in = in_pods.chain(elsewhere).map(|(kind, spec)| (TypeFilter::of_kind(kind), spec));

    for (named, spec) in built_in.chain(specs.references.iter().cloned()) {
        if !objects.iter().any(|object| spec.owner.matches(&object.node)) {
            continue;
        }

        let referents = objects.iter().filter(|object| named.matches(&object.node)).map(NamedObject::of).collect_vec();
        for object in objects.iter_mut().filter(|object| spec.owner.matches(&object.node)) {
            let in_reach = referents.iter().filter(|referent| referent.is_in_reach_of(object, &spec)).collect_vec();
            let (at, affixes) = (object.node.at.clone(), &object.affixes);
            spec.visit(&mut object.node, &at, &mut |field| update(field, &in_reach, affixes));
        }
    }
}

impl NamedObject {
    fn of(object: &Kustomized) -> Self {
        Self {
            earlier: object.earlier.clone(),
            current: object.current(),
            affixes: object.affixes.clone(),
            kind: object.node.kind().unwrap_or_default().to_owned(),
            namespace: object.node.get(&["metadata", "namespace"]).cloned(),
        }
    }

    fn is_in_reach_of(&self, referrer: &Kustomized, spec: &FieldSelection) -> bool {
        if spec.path.ends_with("roleRef/name") && referrer.node.text(&["roleRef", "kind"]) != Some(&self.kind) {
            return false;
        }

        // A binding may name an account of another namespace.
        let (own, other) = (self.current.namespace.as_str(), referrer.current().namespace);
        let is_of_a_subject =
            referrer.node.items(&["subjects"]).iter().any(|one| one.text(&["namespace"]) == Some(own));
        own.is_empty() || other.is_empty() || own == other || self.kind == "ServiceAccount" && is_of_a_subject
    }

    fn first_namespace(&self) -> &str {
        &self.earlier.first().unwrap_or(&self.current).namespace
    }
}

/// A field is a name, a map with a name and a namespace, or a list of either.
fn update(field: &mut Cited, referents: &[&NamedObject], affixes: &[String]) {
    match &mut field.content {
        Content::List(items) => items.iter_mut().for_each(|item| update(item, referents, affixes)),
        Content::Scalar(name) => {
            if let Some(referent) = choose(&name.text, referents.to_vec(), affixes) {
                field.rewrite(&referent.current.name);
            }
        }
        Content::Map(_) => {
            let candidates = in_namespace(referents, field.text(&["namespace"]));
            let Some(referent) = field.text(&["name"]).and_then(|name| choose(name, candidates, affixes)) else {
                return;
            };

            field.value_mut("name").into_iter().for_each(|name| name.rewrite(&referent.current.name));
            referent.namespace.iter().for_each(|namespace| field.set(&["namespace"], namespace.clone()));
        }
        Content::Null => {}
    }
}

/// Those that began in the namespace, or else those that are in it now.
fn in_namespace<'r>(referents: &[&'r NamedObject], namespace: Option<&str>) -> Vec<&'r NamedObject> {
    let Some(namespace) = namespace else { return referents.to_vec() };
    let began_there = referents.iter().copied().filter(|one| one.first_namespace() == namespace).collect_vec();
    let are_there = referents.iter().copied().filter(|one| one.current.namespace == namespace);
    if began_there.is_empty() { are_there.collect() } else { began_there }
}

/// Of several that once had the name, the one that went through the same kustomizations as the referrer.
fn choose<'r>(name: &str, mut candidates: Vec<&'r NamedObject>, affixes: &[String]) -> Option<&'r NamedObject> {
    candidates.retain(|candidate| candidate.earlier.iter().any(|earlier| earlier.name == name));
    if candidates.len() > 1 {
        candidates.retain(|candidate| candidate.affixes.ends_with(affixes) || affixes.ends_with(&candidate.affixes));
    }
    candidates.into_iter().min_by_key(|candidate| candidate.affixes.len().abs_diff(affixes.len()))
}
