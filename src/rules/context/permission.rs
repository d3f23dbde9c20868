//! What an identity's roles leave open about a call.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::model::api::verdict::calls_with_identities;
use crate::model::api::{Purpose, Verb};
use crate::model::facts::{ApiCallFact, Need};
use crate::model::install::{Access, Extent, GrantDoubt, Identity, Limit, Permit};
use crate::source::Unresolved;
use crate::wording::{and_list, some_of};

/// The calls that may or may not be refused, in one row for each reason and file.
pub fn doubts(component: &str, calls: &[&ApiCallFact], identities: &[Identity]) -> Vec<Unresolved> {
    let mut open = BTreeMap::<_, Vec<_>>::new();
    for (call, identity) in calls_with_identities(calls, identities) {
        let (at, why) = match identity.access_if_made(call) {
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
        let calls = some_of(
            open.iter().map(|(call, ..)| format!("`{} {}`", call.verb, call.resource.qualified_name())).sorted(),
            4,
        );
        Unresolved::new(at.clone(), format!("whether {component} may {calls} under {methods} is not known: {why}"))
    });
    rows.collect()
}

/// The limits that calls are taken to keep to where they are shown as granted.
pub fn assumptions(component: &str, calls: &[&ApiCallFact], identities: &[Identity]) -> Vec<Unresolved> {
    let assumed = calls_with_identities(calls, identities).filter_map(|(call, identity)| match identity.access(call) {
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

pub fn reason(doubt: GrantDoubt) -> String {
    match doubt {
        GrantDoubt::Limit(limit) => format!("the grant holds {}", only(limit)),
        GrantDoubt::ForeignRole(role) => format!("it binds the role `{role}`, and does not create it"),
        GrantDoubt::Placeholder => "part of this role or of its binding is only known at install time".to_owned(),
        GrantDoubt::Unread => "not all of its roles and bindings could be read".to_owned(),
    }
}

/// It follows a sentence that says what a role does not allow.
pub fn why_limit_is_passed(call: &ApiCallFact, limit: Limit) -> String {
    let resource = &call.resource;
    let cause = match limit {
        Limit::Namespace(_) if resource.is_cluster_scoped => "the kind is cluster-scoped".to_owned(),
        Limit::Namespace(_) if resource.objects.namespace == Extent::All => "the call is cluster-wide".to_owned(),
        Limit::Namespace(_) => "the call is made in another".to_owned(),
        Limit::Names(_) if resource.objects.name == Extent::All => format!("this `{}` gives no name", call.verb),
        Limit::Names(_) => "the call is for another".to_owned(),
    };
    format!(": the rule holds {}, and {cause}", only(limit))
}

fn only(limit: Limit) -> String {
    match limit {
        Limit::Namespace(namespace) => format!("only in the namespace `{namespace}`"),
        Limit::Names(names) => format!("only for objects named `{}`", names.join("` or `")),
    }
}

/// When the right of a conditional call is needed.
pub fn condition(call: &ApiCallFact) -> &'static str {
    match call.verb {
        _ if call.purpose == Purpose::MetricsGuard => "while metrics are served with authentication",
        Verb::Escalate | Verb::Bind => "for a role with rights that the writer lacks",
        Verb::Create => "if the Namespace was not made in advance",
        Verb::Sign => "to fill in a certificate",
        _ => "if the function given to `CreateOrPatch` changes the status",
    }
}
