//! The calls that a user's roles would refuse.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::context::permission::{condition, reason, why_limit_is_passed};
use super::{Finding, Rule, Severity};
use crate::model::api::Purpose;
use crate::model::facts::{ApiCallFact, Need};
use crate::model::install::{RoleAnswer, SuppliedRoles};
use crate::source::Unresolved;
use crate::wording::{and_list, some_of};

/// How many places a finding cites.
const PLACE_LIMIT: usize = 5;

pub struct RoleOutcome {
    pub findings: Vec<Finding>,
    /// The calls that may or may not be refused.
    pub unresolved: Vec<Unresolved>,
}

/// One finding for each resource and cause. Only the calls to the roles' server count.
pub fn refused_calls(component: &str, calls: &[&ApiCallFact], roles: &SuppliedRoles) -> RoleOutcome {
    let (mut refused, mut open) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    let on_server =
        calls.iter().copied().filter(|call| call.server == Some(roles.server()) && call.resource.unread.is_none());

    for call in on_server.sorted_by_key(|call| (&call.verb, call.need, &call.at)) {
        match roles.answer(call) {
            RoleAnswer::Allowed(_) => {}
            RoleAnswer::Refused(limit) => {
                let why = limit.map(|(limit, _)| why_limit_is_passed(call, limit)).unwrap_or_default();
                let line = limit.map_or(roles.first_role(), |(_, line)| line);
                let case = (call.need == Need::Conditional).then(|| condition(call));
                refused.entry((case, call.resource.qualified_name(), why, line)).or_default().push(call);
            }
            RoleAnswer::Unknown(Some((doubt, line))) => {
                open.entry(format!("at {line}, {}", reason(doubt))).or_default().push(call)
            }
            RoleAnswer::Unknown(None) => {
                open.entry("their kind is chosen at run time".to_owned()).or_default().push(call)
            }
        }
    }

    let findings = refused
        .into_iter()
        .map(|((case, _, why, line), calls)| finding(component, &calls, &why, case).supplied(Some(line)));
    RoleOutcome {
        findings: findings.collect(),
        unresolved: open.iter().map(|(why, calls)| doubt(calls, why)).collect(),
    }
}

fn finding(component: &str, calls: &[&ApiCallFact], why: &str, case: Option<&str>) -> Finding {
    let (verbs, resource) =
        (and_list(calls.iter().map(|call| format!("`{}`", call.verb))), calls[0].resource.qualified_name());
    let (severity, remark) = match (case, calls.iter().map(|call| call.purpose).all_equal_value()) {
        (Some(case), _) => (Severity::Note, format!(". It is needed only {case}")),
        (None, Ok(Purpose::LeaderElection)) => {
            (Severity::Warning, ". It is needed only with leader election on".to_owned())
        }
        _ if calls.iter().all(|call| matches!(call.purpose, Purpose::Cache | Purpose::Informer)) => {
            (Severity::Error, ". A cache does that for every kind that is read or watched".to_owned())
        }
        (None, _) => (Severity::Error, String::new()),
    };

    let message = format!("{component} can {verbs} `{resource}`, which the supplied roles do not allow{why}{remark}");
    let places =
        calls.iter().unique_by(|call| &call.at).take(PLACE_LIMIT).map(|call| (call.verb.name(), call.at.clone()));
    Finding::new(severity, Rule::RefusedCall, calls[0].at.clone(), message).related_all(places)
}

fn doubt(calls: &[&ApiCallFact], why: &str) -> Unresolved {
    let named = some_of(calls.iter().map(|call| format!("`{} {}`", call.verb, call.resource.qualified_name())), 4);
    Unresolved::new(calls[0].at.clone(), format!("whether the supplied roles allow {named} is not known: {why}"))
}
