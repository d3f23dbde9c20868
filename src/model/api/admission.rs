//! The further rights that the API server asks of whoever writes a role, a binding or a signing request.

use super::objects::one_text;
use super::{ClientRequest, Purpose, Resource, Verb};
use crate::model::controller::run::Run;
use crate::model::install::{Extent, Objects};
use crate::program::Value;

const RBAC: &str = "rbac.authorization.k8s.io";
const CERTIFICATES: &str = "certificates.k8s.io";

pub fn requests<'a>(run: &Run<'_, 'a>, write: &ClientRequest<'a>) -> Vec<ClientRequest<'a>> {
    if !write.verbs.iter().any(|verb| matches!(*verb, Verb::Create | Verb::Update | Verb::Patch)) {
        return Vec::new();
    }

    let further = write.resources.iter().filter_map(|resource| {
        let (resources, verb, purpose) = match (&*resource.group, &*resource.name, resource.subresource.as_deref()) {
            (CERTIFICATES, "certificatesigningrequests", Some("approval")) => {
                (signers(), Verb::Approve, Purpose::Admission)
            }
            // Only to fill in the certificate.
            (CERTIFICATES, "certificatesigningrequests", Some("status")) => {
                (signers(), Verb::Sign, Purpose::Conditional)
            }
            // Neither is asked of a writer who holds every right in the role.
            (RBAC, "roles" | "clusterroles", None) => (vec![resource.clone()], Verb::Escalate, Purpose::Conditional),
            (RBAC, "rolebindings" | "clusterrolebindings", None) => {
                (bound_roles(run, resource, write.body), Verb::Bind, Purpose::Conditional)
            }
            _ => return None,
        };
        Some(ClientRequest::new(write.client, resources, &[verb], purpose))
    });
    further.collect()
}

fn signers() -> Vec<Resource> {
    vec![Resource::named(CERTIFICATES, "signers").for_objects(&Objects::one())]
}

/// The roles that a binding may refer to. The right is checked in the binding's namespace, even for a ClusterRole.
fn bound_roles<'a>(run: &Run<'_, 'a>, binding: &Resource, body: Value<'a>) -> Vec<Resource> {
    let reference = run.machine.pointee(body).field("RoleRef").unwrap_or(Value::UNKNOWN);
    let [kind, name] =
        ["Kind", "Name"].map(|key| one_text(run.machine, reference.field(key).unwrap_or(Value::UNKNOWN)));

    let kinds = if binding.name == "rolebindings" { &["ClusterRole", "Role"][..] } else { &["ClusterRole"] };
    let is_possible = |one: &&&str| {
        kind == Extent::one() || matches!(&kind, Extent::Among(all) if all.iter().any(|own| own == **one))
    };
    let objects = Objects { namespace: binding.objects.namespace.clone(), name };
    kinds
        .iter()
        .filter(is_possible)
        .map(|kind| Resource { objects: objects.clone(), ..Resource::of_kind(RBAC, kind) })
        .collect()
}
