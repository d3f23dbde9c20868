//! A component can make an API call that a restricted identity of it is not granted.
//!
//! The call is refused under that install method, though it works with the administrator's rights that most tests use.
//!
//! Bad: a controller of the agent starts to delete an object, and the role from `karmadactl register` stays as it is.
//!
//! Good: the verb in the role. `karmap rbac --emit-role` prints what is needed.

use indexmap::IndexMap;

use super::Facts;
use crate::answer::rbac::{self, Status, qualified};
use crate::answer::survey::by_component;
use crate::answer::wording::and_list;
use crate::answer::{Finding, Severity};

pub const NAME: &str = "missing-permission";

pub fn check(facts: &Facts) -> Vec<Finding> {
    let mut found = Vec::new();
    for parts in by_component(facts.parts) {
        let Ok(component) = facts.checkout.component(&parts[0].component) else { continue };
        let rows = rbac::rows(parts, |part| &part.calls, &facts.installs.identities_of(component));
        let mut by_resource = IndexMap::<_, Vec<_>>::new();
        for row in &rows {
            for verdict in row.grants.iter().filter(|verdict| verdict.status == Status::Denied) {
                by_resource
                    .entry((&row.server, qualified(&row.group, &row.resource)))
                    .or_default()
                    .push((row, verdict));
            }
        }
        for ((server, resource), denied) in by_resource {
            let message = format!(
                "{} can {} `{resource}` on the {server} server, which its role from {} does not allow. Grant it, or avoid the call",
                component.name,
                and_list(denied.iter().map(|(row, _)| format!("`{}`", row.verb))),
                and_list(denied.iter().map(|(_, verdict)| &verdict.method)),
            );
            let roles = denied.iter().map(|(_, verdict)| ("the role", verdict.at.clone()));
            let calls = denied
                .iter()
                .flat_map(|(row, _)| row.sites.iter().take(5).map(|place| (row.verb.as_str(), place.at.clone())));
            let faults = denied.iter().map(|(row, verdict)| {
                format!("{} {server} {} {resource} {}", component.name, row.verb, verdict.method)
            });
            found.push(
                Finding::new(Severity::Warning, NAME, denied[0].0.at.clone(), message)
                    .related_all(roles.chain(calls))
                    .faults(faults),
            );
        }
    }
    found
}
