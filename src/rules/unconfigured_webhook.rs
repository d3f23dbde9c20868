//! An admission path is served, and an install method that configures webhooks does not configure it.
//!
//! The API server never calls that handler, so objects are not validated or defaulted under that method.
//!
//! Bad: `server.Register("/validate-ship", …)`, with an entry only in `artifacts/deploy`.
//!
//! Good: an entry for `/validate-ship` in every method's `ValidatingWebhookConfiguration`.

use itertools::Itertools;

use super::context::route::{Route, may_be_same};
use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::WebhookFact;
use crate::model::install::WebhookEntry;
use crate::wording::and_list;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let routes = context.routes.iter().map(|route| (route, route.hooks()));
    let routes = routes.filter(|(_, hooks)| !hooks.is_empty()).collect_vec();

    let served = context.parts.iter().flat_map(|part| part.found.webhooks.iter().map(|one| (&part.component, one)));
    served.filter_map(|(component, served)| unconfigured(context, component, served, &routes)).collect()
}

fn unconfigured(
    context: &RuleContext,
    component: &str,
    served: &WebhookFact,
    routes: &[(&Route, Vec<WebhookEntry>)],
) -> Option<Finding> {
    let (path, kind) = (&served.path, served.kind()?);
    let lacking = routes
        .iter()
        .filter(|(route, hooks)| route.is_for(component) && !hooks.iter().any(|hook| may_be_same(hook.path, path)))
        .filter(|(route, _)| context.may_call_absent(Rule::UnconfiguredWebhook, &route.name, route.unread()))
        .map(|(route, hooks)| (&route.name, hooks))
        .collect_vec();
    if lacking.is_empty() {
        return None;
    }

    let message = format!(
        "`{path}` is served, but not configured in {}, so it is never called there. Add it to the {kind}",
        and_list(lacking.iter().map(|(route, _)| route))
    );
    let configurations = lacking.iter().map(|(route, hooks)| {
        let hook = hooks.iter().find(|hook| hook.configuration.kind() == Some(kind)).unwrap_or(&hooks[0]);
        (format!("not in {route}"), hook.configuration.at.clone())
    });
    let example = routes.iter().find_map(|(route, hooks)| {
        Some((format!("configured in {}", route.name), hooks.iter().find(|hook| hook.path == path)?.at.clone()))
    });

    let finding = Finding::new(Severity::Warning, Rule::UnconfiguredWebhook, served.at.clone(), message)
        .related_all(configurations.chain(example))
        .faults(lacking.iter().map(|(route, _)| format!("{path} {route}")));
    Some(finding)
}
