//! What the roles in a user's file allow.

use itertools::Itertools;

use super::{Access, Grant, GrantDoubt, Identity, Limit, Method, Rule, Server, Who};
use crate::model::facts::ApiCallFact;
use crate::source::{Citation, module_file};
use crate::supplied::InputLine;
use crate::supplied::objects::SuppliedObject;
use crate::supplied::role::{RbacObject, WrittenRule};

/// That of a Role which names none, and so is applied wherever the pod runs.
const POD_NAMESPACE: &str = "{{namespace}}";

type RoleOrBinding = SuppliedObject<RbacObject>;

pub struct SuppliedRoles<'w> {
    objects: &'w [RoleOrBinding],
    /// A supplied file cannot be cited. The line of each of its places is a position in `objects`, and none is given out.
    identity: Identity,
}

pub enum RoleAnswer<'r> {
    /// With the role that allows it, where one is needed.
    Allowed(Option<&'r InputLine>),
    /// With the role that lists the call for other objects, if there is one.
    Refused(Option<(Limit<'r>, &'r InputLine)>),
    Unknown(Option<(GrantDoubt<'r>, &'r InputLine)>),
}

impl<'w> SuppliedRoles<'w> {
    /// Every role counts, whoever its binding is for. One without a binding holds wherever its kind can.
    pub fn new(objects: &'w [RoleOrBinding], server: Server) -> Self {
        let accounts = objects.iter().flat_map(|object| &object.subjects).filter(|one| one.kind == "ServiceAccount");
        let of_roles = objects
            .iter()
            .filter(|object| !object.kind.starts_with("Cluster"))
            .map(|object| &object.metadata.namespace);
        let home = accounts
            .map(|account| &account.namespace)
            .chain(of_roles)
            .find_map(Option::as_deref)
            .unwrap_or(POD_NAMESPACE);

        let grants = objects.iter().zip(1..).filter_map(|(object, position)| grant(objects, object, position, home));
        let who = Who::ServiceAccount { name: String::new(), namespace: home.to_owned() };
        let identity = Identity::with_grants(Method::Manifests(""), server, who, module_file(), grants.collect());
        Self { objects, identity }
    }

    pub fn server(&self) -> Server {
        self.identity.server
    }

    /// Where a further rule would go.
    pub fn first_role(&self) -> &InputLine {
        self.line_of(self.identity.role_to_widen())
    }

    pub fn answer(&self, call: &ApiCallFact) -> RoleAnswer<'_> {
        match self.identity.access_if_made(call) {
            Access::Unrestricted => RoleAnswer::Allowed(None),
            Access::Granted(permit) => RoleAnswer::Allowed(Some(self.line_of(permit.at))),
            Access::Denied(shortfall) => {
                RoleAnswer::Refused(shortfall.map(|found| (found.limit, self.line_of(found.at))))
            }
            Access::Unknown(doubt) => RoleAnswer::Unknown(doubt.map(|(doubt, at)| (doubt, self.line_of(at)))),
        }
    }

    fn line_of(&self, stand_in: &Citation) -> &InputLine {
        &self.objects[stand_in.line().map_or(0, |position| position as usize - 1)].at
    }
}

/// What a binding gives, or a role that no binding names.
fn grant(all: &[RoleOrBinding], object: &RoleOrBinding, position: u32, home: &str) -> Option<Grant> {
    let (role, name) = match &object.role_ref {
        Some(reference) => (all.iter().zip(1..).find(|(role, _)| binds(object, role)), reference.name.as_str()),
        None if all.iter().any(|binding| binds(binding, object)) => return None,
        None => (Some((object, position)), object.name()),
    };

    let at = module_file().path().at(role.map_or(position, |(_, position)| position));
    let namespace = object.metadata.namespace.as_deref().unwrap_or(home);
    Some(Grant {
        role: name.to_owned(),
        namespace: (!object.kind.starts_with("Cluster")).then(|| namespace.to_owned()),
        rules: role.map(|(role, _)| role.rules.iter().map(|written| rule(written, &at)).collect_vec()),
        is_sure: true,
        // The API server fills in the rules of an aggregated role, so one that was saved from it has them all.
        unread: role.filter(|(role, _)| role.rules.is_empty()).map(|_| at.clone()),
        at,
    })
}

fn binds(binding: &RoleOrBinding, role: &RoleOrBinding) -> bool {
    let (own, other) = (&binding.metadata.namespace, &role.metadata.namespace);
    let is_in_reach = role.kind == "ClusterRole" || own.is_none() || other.is_none() || own == other;
    is_in_reach && binding.role_ref.as_ref().is_some_and(|named| named.kind == role.kind && named.name == role.name())
}

fn rule(written: &WrittenRule, at: &Citation) -> Rule {
    Rule {
        groups: written.api_groups.clone(),
        resources: written.resources.clone(),
        verbs: written.verbs.clone(),
        names: written.resource_names.clone(),
        are_names_unknown: false,
        non_resource_urls: written.non_resource_urls.clone(),
        at: at.clone(),
    }
}
