//! What an identity's roles say of a call, and what they leave open.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct};
use schemars::JsonSchema;
use serde::Serialize;

use super::call::{Call, Need};
use crate::model::api::Resource;
use crate::model::install::{Access, Doubt, Identity, Limit, Permit};
use crate::source::{Citation, Unresolved};
use crate::wording::{and_list, some_of};

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "RbacVerdict")]
pub struct Verdict {
    pub method: String,
    pub status: Status,
    /// The rule that grants it, or else where the identity is made.
    pub at: Citation,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Unrestricted,
    Granted,
    Denied,
    Unknown,
}

impl Verdict {
    /// That of the call which fares worst.
    pub fn of_calls(identity: &Identity, calls: &[&Call]) -> Self {
        let (status, at) = match Access::of_all(calls.iter().map(|call| access(identity, call))) {
            Access::Unrestricted => (Status::Unrestricted, &identity.at),
            Access::Granted(permit) => (Status::Granted, permit.at),
            Access::Denied(_) => (Status::Denied, role_of(identity)),
            Access::Unknown(_) => (Status::Unknown, &identity.at),
        };
        Self { method: identity.method.to_string(), status, at: at.clone() }
    }
}

/// Where a further rule would go.
pub(super) fn role_of(identity: &Identity) -> &Citation {
    let editable = identity.grants.iter().find(|grant| grant.rules.is_some());
    editable.or(identity.grants.first()).map_or(&identity.at, |grant| &grant.at)
}

fn access_to<'i>(identity: &'i Identity, resource: &Resource, verb: &str) -> Access<'i> {
    let path = resource.path();
    match identity.allows_for(&resource.group, &path, verb, &resource.objects) {
        // A kind that is chosen at run time may well be one that is granted.
        Access::Denied(_) | Access::Unknown(_) if path.contains('*') => Access::Unknown(None),
        access => access,
    }
}

pub(super) fn access<'i>(identity: &'i Identity, call: &Call) -> Access<'i> {
    match access_to(identity, &call.resource, &call.verb) {
        Access::Denied(_) if call.need == Need::Conditional => Access::Unknown(None),
        access => access,
    }
}

/// Each call with each identity that it may be made under.
pub(super) fn pairs<'c>(
    calls: &[&'c Call],
    identities: &'c [Identity],
) -> impl Iterator<Item = (&'c Call, &'c Identity)> {
    iproduct!(calls.iter().copied(), identities).filter(|(call, identity)| call.server == Some(identity.server))
}

/// The calls that may or may not be refused, in one row for each reason and file.
pub fn doubts(component: &str, calls: &[&Call], identities: &[Identity]) -> Vec<Unresolved> {
    let mut open = BTreeMap::<_, Vec<_>>::new();
    for (call, identity) in pairs(calls, identities) {
        let (at, why) = match access_to(identity, &call.resource, &call.verb) {
            Access::Unknown(Some((doubt, at))) => (at, reason(doubt)),
            Access::Denied(_) if call.need == Need::Conditional => {
                (&call.at, format!("no rule allows it, and it is needed only {}", condition(call)))
            }
            _ => continue,
        };
        open.entry((at.path(), why)).or_default().push((call, identity, at));
    }

    let rows = open.into_iter().map(|((_, why), open)| {
        let at = open.iter().map(|(.., at)| *at).fold(open[0].2, Ord::min);
        let methods = and_list(open.iter().map(|(_, identity, _)| &identity.method));
        let calls =
            some_of(open.iter().map(|(call, ..)| format!("`{} {}`", call.verb, call.resource_name())).sorted(), 4);
        Unresolved::new(at.clone(), format!("whether {component} may {calls} under {methods} is not known: {why}"))
    });
    rows.collect()
}

/// The limits that calls are taken to keep to where they are shown as granted.
pub(super) fn assumptions(component: &str, calls: &[&Call], identities: &[Identity]) -> Vec<Unresolved> {
    let assumed = pairs(calls, identities).filter_map(|(call, identity)| match access(identity, call) {
        Access::Granted(Permit { at, assumed: Some(limit) }) => Some((only(limit), at)),
        _ => None,
    });

    let rows = assumed.unique().map(|(limit, at)| {
        Unresolved::new(
            at.clone(),
            format!("this rule holds {limit}, and that {component} keeps to that is not checked"),
        )
    });
    rows.collect()
}

fn reason(doubt: Doubt) -> String {
    match doubt {
        Doubt::Limit(limit) => format!("the grant holds {}", only(limit)),
        Doubt::ForeignRole(role) => format!("it binds the role `{role}`, and does not create it"),
        Doubt::Placeholder => "part of this role or of its binding is only known at install time".to_owned(),
        Doubt::Unread => "not all of its roles and bindings could be read".to_owned(),
    }
}

pub(super) fn only(limit: Limit) -> String {
    match limit {
        Limit::Namespace(namespace) => format!("only in the namespace `{namespace}`"),
        Limit::Names(names) => format!("only for objects named `{}`", names.join("` or `")),
    }
}

/// When the right of a conditional call is needed.
pub(super) fn condition(call: &Call) -> &'static str {
    match &*call.verb {
        "escalate" | "bind" => "for a role with rights that the writer lacks",
        "create" => "if the Namespace was not made in advance",
        "sign" => "to fill in a certificate",
        _ => "if the function given to `CreateOrPatch` changes the status",
    }
}
