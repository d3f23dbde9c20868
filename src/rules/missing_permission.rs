//! A component can make an API call that a restricted identity of it is not granted.
//!
//! The call is refused under that install method, though it works with the administrator's rights that most tests use.
//! A grant counts where Kubernetes counts it: for the account's namespace, in the binding's, and for the rule's names.
//! `+kubebuilder:rbac` markers count as one more method.
//!
//! Bad: a controller of the agent starts to delete an object, and the role from `karmadactl register` stays as it is.
//!
//! Good: no call that the component is not meant to make, and the others in its role. `karmap rbac --emit-role` prints
//! what is needed.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::context::permission::{doubts, why_limit_is_passed};
use super::{Finding, Rule, RuleContext, Severity};
use crate::model::api::Purpose;
use crate::model::api::verdict::calls_with_identities;
use crate::model::facts::ApiCallFact;
use crate::model::install::{Access, Extent, Identity, Method, Shortfall, Who};
use crate::model::survey::by_component;
use crate::source::Citation;
use crate::wording::{and_list, some_of};

/// How many places of each verb a finding cites.
const PLACE_LIMIT: usize = 5;

struct Denial<'d> {
    call: &'d ApiCallFact,
    identity: &'d Identity,
    shortfall: Option<Shortfall<'d>>,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for parts in by_component(context.parts) {
        let Ok(component) = context.checkout.component(&parts[0].component) else { continue };
        let identities = context.checkout.identities_with_markers(component);
        let calls = parts.iter().flat_map(|part| part.found.sorted_api_calls()).collect_vec();

        // A call that cannot be named matters only where some call could be refused.
        let at_risk = calls_with_identities(&calls, &identities).filter(|(_, identity)| identity.is_restricted());
        context.checkout.note(at_risk.filter_map(|(call, _)| call.gap_in_own_code()));
        context.checkout.note(doubts(&component.name, &calls, &identities));

        found.extend(denials(&component.name, &calls, &identities));
    }
    found
}

/// One finding for each identity that has no role at all, and for the others one for each server and resource.
pub fn denials(component: &str, calls: &[&ApiCallFact], identities: &[Identity]) -> Vec<Finding> {
    let denied = calls_with_identities(calls, identities).filter_map(|(call, identity)| match identity.access(call) {
        Access::Denied(shortfall) => Some(Denial { call, identity, shortfall }),
        _ => None,
    });

    let (mut by_identity, mut by_resource) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for denial in denied.sorted_by_key(|denial| (&denial.call.verb, denial.call.need, &denial.call.at)) {
        let Denial { call, identity, .. } = denial;
        if identity.grants.is_empty() {
            by_identity.entry((&identity.method, identity.server, &identity.at)).or_default().push(denial);
        } else {
            by_resource.entry((call.server, &call.resource.group, call.resource.path())).or_default().push(denial);
        }
    }

    let roleless = by_identity.values().map(|denials| without_role(component, denials));
    roleless.chain(by_resource.values().map(|denials| of_resource(component, denials))).collect()
}

fn without_role(component: &str, denials: &[Denial]) -> Finding {
    let Identity { method, server, who, at, namesakes, .. } = denials[0].identity;
    let cause = match (who, namesakes.first()) {
        (Who::ServiceAccount { name, namespace }, Some(other)) => {
            let place = match &*other.namespace {
                "" => "without a namespace".to_owned(),
                other => format!("in `{other}`"),
            };
            format!(
                "it runs as the ServiceAccount `{name}` in the namespace `{namespace}`, and the binding names the one {place}"
            )
        }
        (Who::Nobody, _) => "its pod mounts no token".to_owned(),
        _ => format!("no binding gives a role to {who}"),
    };

    let resources =
        some_of(denials.iter().map(|denial| format!("`{}`", denial.call.resource.qualified_name())).sorted(), 3);
    let message =
        format!("Under {method}, the {server} server refuses the calls of {component} for {resources}: {cause}");
    let first_calls = denials.iter().take(PLACE_LIMIT).map(|denial| (denial.call.verb.name(), denial.call.at.clone()));

    Finding::new(
        Severity::Warning,
        Rule::MissingPermission,
        namesakes.first().map_or(at, |other| &other.at).clone(),
        message,
    )
    .related_all([("the identity", at.clone())].into_iter().chain(first_calls))
    .faults(faults(component, denials))
}

fn of_resource(component: &str, denials: &[Denial]) -> Finding {
    let first = denials[0].call;
    let verbs = and_list(denials.iter().map(|denial| format!("`{}`", denial.call.verb)));
    let subject = format!("`{}` on the {} server", first.resource.qualified_name(), first.server_name());
    let refusal = format!(
        "which its role from {} does not allow{}",
        and_list(denials.iter().map(|denial| &denial.identity.method)),
        denials
            .iter()
            .find_map(|denial| Some(why_limit_is_passed(denial.call, denial.shortfall?.limit)))
            .unwrap_or_default(),
    );
    let fault = match cached_namespaces(denials) {
        Some(namespaces) => format!(
            "{component} reads {subject} through a cache that holds only {namespaces}. A read there needs {verbs}, \
             {refusal}, and a read in any other namespace fails whatever the role"
        ),
        None => format!("{component} can {verbs} {subject}, {refusal}"),
    };
    let message = format!("{fault}. {}", advice(denials));

    let roles = denials.iter().map(|denial| ("the role", denial.identity.role_to_widen().clone()));
    let rules = denials.iter().filter_map(|denial| Some(("the limited rule", denial.shortfall?.at.clone())));
    let by_verb = denials.chunk_by(|a, b| a.call.verb == b.call.verb);
    let cited =
        by_verb.flat_map(|same| same.iter().map(|denial| denial.call).unique_by(|call| &call.at).take(PLACE_LIMIT));
    let wirings = denials.iter().filter_map(|denial| wiring(denial.call)).unique().take(PLACE_LIMIT);

    Finding::new(Severity::Warning, Rule::MissingPermission, first.at.clone(), message)
        .related_all(roles.chain(rules).chain(cited.map(|call| (call.verb.name(), call.at.clone()))))
        .related_all(wirings)
        .faults(faults(component, denials))
}

/// The limit of the cache that all the calls fill. Such a cache refuses a read in another namespace by itself.
fn cached_namespaces(denials: &[Denial]) -> Option<String> {
    let limits = denials.iter().map(|Denial { call, .. }| match &call.resource.objects.namespace {
        Extent::Among(namespaces) if call.purpose == Purpose::Cache && !call.resource.is_cluster_scoped => {
            Some(namespaces)
        }
        _ => None,
    });
    let namespaces = limits.dedup().exactly_one().ok()??;
    Some(and_list(namespaces.iter().map(|namespace| format!("`{namespace}`"))))
}

/// A wider role is the wrong cure for a command that hands over the wrong function.
fn advice(denials: &[Denial]) -> String {
    let injected = denials.iter().map(|denial| Some(format!("`{}`", denial.call.wiring.as_ref()?.injected.as_ref()?)));
    match injected.collect::<Option<Vec<_>>>() {
        Some(functions) => format!(
            "The call is made because the command wires in {}. Check that wiring before you widen the role",
            and_list(functions)
        ),
        None if denials.iter().any(|denial| denial.identity.method == Method::Markers) => {
            format!("Avoid the call, or add `{}` and generate the role again", marker_for(denials))
        }
        None => "Avoid the call, or allow it if the component is meant to make it".to_owned(),
    }
}

fn marker_for(denials: &[Denial]) -> String {
    let resource = &denials[0].call.resource;
    let unmarked = denials.iter().filter(|denial| denial.identity.method == Method::Markers);
    let verbs = unmarked.map(|denial| denial.call.verb.name()).dedup().join(";");

    let group = if resource.group.is_empty() { "\"\"" } else { &resource.group };
    format!("// +kubebuilder:rbac:groups={group},resources={},verbs={verbs}", resource.path())
}

fn wiring(call: &ApiCallFact) -> Option<(String, Citation)> {
    let wiring = call.wiring.as_ref()?;
    let label =
        wiring.injected.as_ref().map_or("reached from here".to_owned(), |function| format!("wires in `{function}`"));
    Some((label, wiring.at.clone()))
}

fn faults(component: &str, denials: &[Denial]) -> Vec<String> {
    let each = denials.iter().map(|Denial { call, identity, .. }| {
        format!("{component} {} {} {} {}", identity.server, call.verb, call.resource.qualified_name(), identity.method)
    });
    each.unique().collect()
}
