//! What Kubernetes grants by itself: its default roles, and its authorizer for nodes.

use itertools::Itertools;

use super::{Certificate, Install};
use crate::manifest::containers;
use crate::model::process::argument::CommandLine;
use crate::source::Citation;

/// A group, its resources, and their verbs.
type Rights = &'static [(&'static str, &'static [&'static str], &'static [&'static str])];

const AUTHENTICATION: &str = "authentication.k8s.io";
const AUTHORIZATION: &str = "authorization.k8s.io";
const CERTIFICATES: &str = "certificates.k8s.io";
const READ: &[&str] = &["get", "list", "watch"];

/// `system:basic-user`, which every user has.
const OF_EVERYONE: Rights = &[
    (AUTHORIZATION, &["selfsubjectaccessreviews", "selfsubjectrulesreviews"], &["create"]),
    (AUTHENTICATION, &["selfsubjectreviews"], &["create"]),
];

const OF_DELEGATORS: Rights =
    &[(AUTHENTICATION, &["tokenreviews"], &["create"]), (AUTHORIZATION, &["subjectaccessreviews"], &["create"])];

const OF_BOOTSTRAPPERS: Rights =
    &[(CERTIFICATES, &["certificatesigningrequests"], &["create", "get", "list", "watch"])];

/// With the two above. The rest of a node's rights are for its own Node and Lease, and for what its pods use.
const OF_NODES: Rights = &[("", &["services"], READ), ("", &["events"], &["create", "update", "patch"])];

fn allow(rights: Rights, group: &str, resource: &str, verb: &str) -> bool {
    rights.iter().any(|(own, resources, verbs)| *own == group && resources.contains(&resource) && verbs.contains(&verb))
}

pub fn everyone_may(group: &str, resource: &str, verb: &str) -> bool {
    allow(OF_EVERYONE, group, resource, verb)
}

pub fn nodes_may(group: &str, resource: &str, verb: &str) -> bool {
    [OF_NODES, OF_DELEGATORS, OF_BOOTSTRAPPERS].into_iter().any(|rights| allow(rights, group, resource, verb))
}

/// Whether a role that is not in the tree allows a call. `None` when that is not known.
pub fn role_allows(role: &str, group: &str, resource: &str, verb: &str) -> Option<bool> {
    let is_built_in_group = !group.contains('.') || group.ends_with(".k8s.io");
    match role {
        "cluster-admin" => Some(true),
        "system:auth-delegator" => Some(allow(OF_DELEGATORS, group, resource, verb)),
        "system:node-bootstrapper" => Some(allow(OF_BOOTSTRAPPERS, group, resource, verb)),
        // These only tell an approver which requests to accept, by subresources that no client calls.
        _ if role.starts_with("system:certificates.k8s.io:certificatesigningrequests:") => Some(false),
        _ if role.starts_with("system:") && !is_built_in_group => Some(false),
        _ => None,
    }
}

/// The argument that has an API server of `installs` authorize the holder of a node's certificate as a node.
pub fn node_authorizer<'i>(certificate: &Certificate, installs: impl Iterator<Item = &'i Install>) -> Option<Citation> {
    if !certificate.user.starts_with("system:node:") || !certificate.groups.iter().any(|group| group == "system:nodes")
    {
        return None;
    }

    let all = installs.flat_map(Install::objects).flat_map(|object| containers(&object.node));
    all.flat_map(|container| container.commands).find_map(|command| {
        let modes = CommandLine::without_table(&command).last_value_of("authorization-mode")?;
        modes.value.split(',').contains(&"Node").then(|| command[modes.index].at.clone())
    })
}
