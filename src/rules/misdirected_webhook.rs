//! A webhook entry calls a path that is not served, stands in the wrong kind of configuration, or calls another
//! host than the method's other entries.
//!
//! With `failurePolicy: Fail`, a call that finds nothing refuses every matching request. A mutating handler that is
//! called as a validator changes nothing, and a validator that is called among the mutators sees unfinished objects.
//!
//! Bad: `url: https://karmada-webhook:443/validate-ship` in a `MutatingWebhookConfiguration`.
//!
//! Good: the same entry in the `ValidatingWebhookConfiguration`.

use itertools::Itertools;

use super::context::route::{Route, may_be_same};
use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::WebhookFact;
use crate::model::install::WebhookEntry;
use crate::wording::did_you_mean;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let served = context.served_paths().collect_vec();

    let (mut found, mut unserved) = (Vec::new(), Vec::new());
    for route in &context.routes {
        let hooks = route.hooks();
        let usual_host = usual_host(&hooks);

        for hook in &hooks {
            let handler = served.iter().copied().find(|known| may_be_same(&known.path, hook.path));
            let other_host = usual_host.filter(|usual| !may_be_same(usual, hook.host));

            if served.is_empty() || handler.is_some() {
                let by_kind = handler.and_then(|handler| wrong_kind(route, hook, handler));
                found.extend(by_kind.or_else(|| Some(wrong_host(route, hook, other_host?))));
            } else if other_host.is_none() {
                // Another host may well be another server, with paths of its own.
                unserved.push(Finding { severity: context.severity_of_absence(), ..not_served(route, hook, &served) });
            }
        }
    }

    found.extend(context.unless_served_unseen(unserved));
    found
}

/// The one that most of the entries call.
fn usual_host<'i>(hooks: &[WebhookEntry<'i>]) -> Option<&'i str> {
    let counts = hooks.iter().map(|hook| hook.host).counts();
    counts.into_iter().find(|(_, count)| count * 2 > hooks.len()).map(|(host, _)| host)
}

fn wrong_kind(route: &Route, hook: &WebhookEntry, handler: &WebhookFact) -> Option<Finding> {
    let kind = hook.configuration.kind().unwrap_or_default();
    let right = handler.kind().filter(|right| handler.path == hook.path && *right != kind)?;
    Some(finding(Severity::Error, route, hook, &format!("from a {kind}"), &format!("Move it to the {right}")))
}

fn wrong_host(route: &Route, hook: &WebhookEntry, usual: &str) -> Finding {
    finding(
        Severity::Warning,
        route,
        hook,
        &format!("at `{}`", hook.host),
        &format!("Its other entries call `{usual}`"),
    )
}

fn not_served(route: &Route, hook: &WebhookEntry, served: &[&WebhookFact]) -> Finding {
    let advice =
        did_you_mean(hook.path, served.iter().map(|known| known.path.as_str())) + "Serve it, or remove the entry";
    finding(Severity::Error, route, hook, "although nothing serves it", &advice)
}

fn finding(severity: Severity, route: &Route, hook: &WebhookEntry, how: &str, advice: &str) -> Finding {
    let fault = format!("{} calls `{}` {how}", route.name, hook.path);
    Finding::new(severity, Rule::MisdirectedWebhook, hook.at.clone(), format!("{fault}. {advice}"))
        .about(&route.name)
        .faults([fault])
}
