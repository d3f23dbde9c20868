//! What else would have to be collected, and the commands that do it.

use itertools::Itertools;

use super::PlacementRequest;
use crate::answer::explanation::{Basis, deployment_command, logs_command, safe_name};
use crate::karmada::SCHEDULER;
use crate::karmada::placement::binding::Binding;
use crate::karmada::placement::cluster::ClusterFields;
use crate::karmada::placement::diagnosis::Diagnosis;
use crate::karmada::placement::origin::{PolicyKind, claiming_policy};
use crate::karmada::placement::policy::PolicyFields;
use crate::karmada::propagation::template::ResourceTemplate;
use crate::model::Profile;
use crate::supplied::objects::Schema;
use crate::wording::some_of;

pub fn list(basis: &mut Basis, profile: &Profile, binding: &Binding, diagnosis: &Diagnosis) {
    let namespace = binding.metadata.namespace.as_deref().map(|name| safe_name(name, "NAMESPACE"));
    let scope = namespace.map_or_else(|| "-A".to_owned(), |name| format!("-n {name}"));

    let unsupplied = diagnosis.clusters.iter().filter(|cluster| cluster.input.is_none());
    let unsupplied = some_of(unsupplied.map(|cluster| &cluster.name), 5);
    if !unsupplied.is_empty() {
        basis.lacks(format!("The Cluster objects of {unsupplied} (--clusters):"), ClusterFields::COMMAND);
    }

    if !diagnosis.has_policy {
        let what = "The policy, to see the placement that it asks for now (--policy):";
        basis.lacks(what, policy_command(binding, namespace));
    }

    if !diagnosis.has_current_event {
        let name = safe_name(binding.name(), "NAME");
        let command = format!("kubectl get events {scope} --field-selector involvedObject.name={name} -o yaml");
        basis.lacks("A current scheduling event for this binding (--events):", command);
    }

    if !diagnosis.has_current_attempt {
        let what =
            "A current attempt in the scheduler's log, which names rejected clusters at --v=4 (--log; host cluster):";
        basis.lacks(what, logs_command(profile, SCHEDULER));
    }

    let groups = &binding.spec.workload_affinity_groups;
    if !groups.affinity_group.is_empty() || !groups.anti_affinity_group.is_empty() {
        let command = format!("kubectl get resourcebindings {scope} -o yaml");
        basis.lacks("The other bindings of its affinity groups:", command);
    }

    if diagnosis.assignment.as_ref().is_some_and(|assignment| assignment.strategy.goes_by_capacity()) {
        let what = "Each cluster's free capacity when it was scheduled, from the estimators or \
            `status.resourceSummary`. Today's:";
        let columns = "NAME:.metadata.name,SUMMARY:.status.resourceSummary";
        basis.lacks(what, format!("kubectl get clusters.cluster.karmada.io -o custom-columns={columns}"));
    }

    list_scheduler(basis, profile);
}

pub fn list_before_binding(
    basis: &mut Basis,
    profile: &Profile,
    request: &PlacementRequest,
    template: &ResourceTemplate,
) {
    let scope =
        template.namespace_name().map_or("-A".to_owned(), |name| format!("-n {}", safe_name(name, "NAMESPACE")));
    basis.lacks(
        "Whether there is a binding (--binding):",
        format!("kubectl get resourcebindings,clusterresourcebindings {scope} -o yaml"),
    );

    if request.workload.is_none() {
        let name = template.name.filter(|_| scope != "-A").map(|name| safe_name(name, "NAME"));
        let object = [safe_name(template.kind, "KIND").to_lowercase().as_str()].into_iter().chain(name).join(" ");
        let what = "The workload as Karmada's API server has it, with any claim on it (--workload):";
        basis.lacks(what, format!("kubectl get {object} {scope} -o yaml"));
    }
    basis.lacks("Any other policy, which may come first (--policy):", PolicyFields::COMMAND);

    if request.manifest.is_none() {
        let what =
            "The controller-manager's arguments, which may skip other namespaces and APIs (--manifest; host cluster):";
        basis.lacks(what, deployment_command(profile, &profile.main_name()));
    }
    list_scheduler(basis, profile);
}

fn list_scheduler(basis: &mut Basis, profile: &Profile) {
    let what =
        "The scheduler's image, --plugins and --feature-gates, which decide the filters that run (host cluster):";
    basis.lacks(what, deployment_command(profile, SCHEDULER));
}

fn policy_command(binding: &Binding, namespace: Option<&str>) -> String {
    let Some((kind, name)) = claiming_policy(&binding.metadata) else { return PolicyFields::COMMAND.to_owned() };
    let (name, namespace) = (safe_name(name, "NAME"), namespace.unwrap_or("NAMESPACE"));

    match kind {
        PolicyKind::Namespaced => format!("kubectl get propagationpolicy {name} -n {namespace} -o yaml"),
        PolicyKind::ClusterWide => format!("kubectl get clusterpropagationpolicy {name} -o yaml"),
    }
}
