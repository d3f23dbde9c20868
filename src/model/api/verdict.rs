//! What an identity's roles say of a call.

use itertools::iproduct;
use schemars::JsonSchema;
use serde::Serialize;

use super::Purpose;
use crate::model::facts::{ApiCallFact, Need};
use crate::model::install::{Access, Identity, Method};
use crate::source::Citation;

#[derive(Clone, PartialEq, Serialize, JsonSchema)]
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

impl Identity {
    /// That of the call which fares worst.
    pub fn verdict_on(&self, calls: &[&ApiCallFact]) -> Verdict {
        let (status, at) = match Access::of_all(calls.iter().map(|call| self.access(call))) {
            Access::Unrestricted => (Status::Unrestricted, &self.at),
            Access::Granted(permit) => (Status::Granted, permit.at),
            Access::Denied(_) => (Status::Denied, self.role_to_widen()),
            Access::Unknown(_) => (Status::Unknown, &self.at),
        };
        Verdict { method: self.method.to_string(), status, at: at.clone() }
    }

    /// Where a further rule would go.
    pub fn role_to_widen(&self) -> &Citation {
        let editable = self.grants.iter().find(|grant| grant.rules.is_some());
        editable.or(self.grants.first()).map_or(&self.at, |grant| &grant.at)
    }

    /// A call that may never be made is not known to be refused.
    pub fn access(&self, call: &ApiCallFact) -> Access<'_> {
        match self.access_if_made(call) {
            Access::Denied(_) if call.need == Need::Conditional => Access::Unknown(None),
            access => access,
        }
    }

    pub fn access_if_made(&self, ApiCallFact { resource, verb, purpose, .. }: &ApiCallFact) -> Access<'_> {
        let path = resource.path();
        match self.allows_for(&resource.group, &path, verb.name(), &resource.objects) {
            // A kind that is chosen at run time, or whose group is not known, may well be one that is granted.
            Access::Denied(_) | Access::Unknown(_) if path.contains('*') || resource.has_unknown_group() => {
                Access::Unknown(None)
            }
            // kubebuilder grants these by roles that are written by hand.
            Access::Denied(_)
                if self.method == Method::Markers
                    && matches!(purpose, Purpose::LeaderElection | Purpose::MetricsGuard) =>
            {
                Access::Unknown(None)
            }
            access => access,
        }
    }
}

/// Each call with each identity that it may be made under.
pub fn calls_with_identities<'c>(
    calls: &[&'c ApiCallFact],
    identities: &'c [Identity],
) -> impl Iterator<Item = (&'c ApiCallFact, &'c Identity)> {
    iproduct!(calls.iter().copied(), identities).filter(|(call, identity)| call.server == Some(identity.server))
}
