//! The terms that a manifest gives by itself: environment, account, user, privileges and resources.

use itertools::Itertools;

use super::{ContractTerm, Topic};
use crate::manifest::{Container, Node};
use crate::model::install::ImageUser;
use crate::model::process::contract::ManifestPlace;

/// Paths within a `securityContext`.
const PRIVILEGES: [&[&str]; 6] = [
    &["privileged"],
    &["allowPrivilegeEscalation"],
    &["readOnlyRootFilesystem"],
    &["capabilities", "add"],
    &["capabilities", "drop"],
    &["seccompProfile", "type"],
];

const HOST_NAMESPACES: [&str; 3] = ["hostNetwork", "hostPID", "hostIPC"];

pub fn environment(container: &Container<impl ManifestPlace>) -> ContractTerm {
    let Some(first) = container.env.first() else { return Topic::Environment.term(None, "none") };

    let names = container.env.iter().map(|name| format!("`{}`", name.text)).join(", ");
    Topic::Environment.term(Some(first.at.manifest_line()), names)
}

pub fn account(pod: &Node<impl ManifestPlace>) -> ContractTerm {
    if let Some(refusal) = pod.get(&["automountServiceAccountToken"]).filter(|mounts| mounts.as_bool() == Some(false)) {
        return Topic::Account.term(Some(refusal.at.manifest_line()), "no token is mounted");
    }

    let at = pod.field("serviceAccountName").map(|field| field.key_at.manifest_line());
    Topic::Account.term(at, format!("ServiceAccount `{}`", pod.text(&["serviceAccountName"]).unwrap_or("default")))
}

pub fn user<P: ManifestPlace>(spec: &Node<P>, pod: &Node<P>, of_image: Option<&ImageUser>) -> ContractTerm {
    let user = security_setting(spec, pod, &["runAsUser"]);
    if let (None, Some(of_image)) = (user, of_image) {
        return user_of_image(of_image);
    }

    let refusal_of_root = security_setting(spec, pod, &["runAsNonRoot"]).filter(|node| node.as_bool() == Some(true));

    let value = match (user, refusal_of_root) {
        (Some(user), _) if user.as_integer() == Some(0) => "root".to_owned(),
        (Some(user), _) => format!("user {}", user.as_str().unwrap_or_default()),
        (None, Some(_)) => "not root".to_owned(),
        (None, None) => "the image decides; root is not ruled out".to_owned(),
    };
    Topic::User.term(user.or(refusal_of_root).map(|node| node.at.manifest_line()), value)
}

pub fn user_of_image(ImageUser { name, at }: &ImageUser) -> ContractTerm {
    let user = if matches!(name.as_str(), "0" | "root") { "root".to_owned() } else { format!("user {name}") };
    Topic::User.term(Some(at.manifest_line()), format!("{user}, by the Dockerfile"))
}

pub fn privileges<P: ManifestPlace>(spec: &Node<P>, pod: &Node<P>) -> ContractTerm {
    let own = PRIVILEGES.iter().filter_map(|path| Some((path.join("."), security_setting(spec, pod, path)?)));
    let shared = HOST_NAMESPACES.iter().filter_map(|name| Some((name.to_string(), pod.get(&[name])?)));
    let settings = own.chain(shared).collect_vec();
    let Some((_, first)) = settings.first() else { return Topic::Privileges.term(None, "not restricted") };

    let value = settings.iter().map(|(name, node)| format!("{name}={}", listed(node))).join(", ");
    Topic::Privileges.term(Some(first.at.manifest_line()), value)
}

pub fn resources(spec: &Node<impl ManifestPlace>) -> ContractTerm {
    let at = spec.field("resources").map(|field| field.key_at.manifest_line());
    Topic::Resources.term(at, format!("{}, {}", amounts(spec, "limits"), amounts(spec, "requests")))
}

fn amounts<P>(spec: &Node<P>, kind: &str) -> String {
    let all =
        spec.fields(&["resources", kind]).map(|(name, field)| format!("{name}={}", listed(&field.value))).join(" ");
    if all.is_empty() { format!("no {kind}") } else { format!("{kind} {all}") }
}

/// A container's setting wins over its pod's.
fn security_setting<'n, P>(spec: &'n Node<P>, pod: &'n Node<P>, path: &[&str]) -> Option<&'n Node<P>> {
    [spec, pod].into_iter().find_map(|owner| owner.get(&["securityContext"])?.get(path))
}

/// A single value, or the items of a list.
fn listed<P>(node: &Node<P>) -> String {
    node.as_str().into_iter().chain(node.items(&[]).iter().filter_map(Node::as_str)).join("+")
}
