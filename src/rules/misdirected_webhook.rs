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

use super::context::route::may_be_same;
use super::{Context, Finding, Rule, Severity};
use crate::wording::did_you_mean;

pub fn check(context: &Context) -> Vec<Finding> {
    let served = context.served_paths().collect_vec();
    let (mut found, mut unserved) = (Vec::new(), Vec::new());
    for route in &context.routes {
        let hooks = route.hooks();
        let hosts = hooks.iter().map(|hook| hook.host).counts();
        let usual = hosts.into_iter().find(|(_, count)| count * 2 > hooks.len()).map(|(host, _)| host);
        for hook in &hooks {
            let (path, kind) = (hook.path, hook.configuration.kind().unwrap_or_default());
            let handler = served.iter().find(|known| may_be_same(&known.path, path));
            let is_served = served.is_empty() || handler.is_some();
            let (severity, fault, advice) = match (
                handler.filter(|known| known.path == path).and_then(|known| known.kind()),
                usual.filter(|usual| !may_be_same(usual, hook.host)),
            ) {
                (Some(right), _) if right != kind => {
                    (Severity::Error, format!("from a {kind}"), format!("Move it to the {right}"))
                }
                // Another host may well be another server, with paths of its own.
                (_, Some(usual)) if is_served => {
                    (Severity::Warning, format!("at `{}`", hook.host), format!("Its other entries call `{usual}`"))
                }
                (_, None) if !is_served => {
                    let advice = did_you_mean(path, served.iter().map(|known| known.path.as_str()))
                        + "Serve it, or remove the entry";
                    (Severity::Error, "although nothing serves it".to_owned(), advice)
                }
                _ => continue,
            };
            let fault = format!("{} calls `{path}` {fault}", route.name);
            let list = if is_served { &mut found } else { &mut unserved };
            list.push(
                Finding::new(severity, Rule::MisdirectedWebhook, hook.at.clone(), format!("{fault}. {advice}"))
                    .faults([fault]),
            );
        }
    }
    found.extend(context.unless_served_unseen(unserved));
    found
}
