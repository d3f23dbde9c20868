//! A component can make an API call that a restricted identity of it is not granted.
//!
//! The call is refused under that install method, though it works with the administrator's rights that most tests use.
//! A grant counts where Kubernetes counts it: for the account's namespace, in the binding's, and for the rule's names.
//!
//! Bad: a controller of the agent starts to delete an object, and the role from `karmadactl register` stays as it is.
//!
//! Good: no call that the component is not meant to make, and the others in its role. `karmap rbac --emit-role` prints
//! what is needed.

use itertools::Itertools;

use super::{Context, Finding};
use crate::answer::rbac;
use crate::model::survey::by_component;

pub fn check(context: &Context) -> Vec<Finding> {
    let mut found = Vec::new();
    for parts in by_component(context.parts) {
        let Ok(component) = context.checkout.component(&parts[0].component) else { continue };
        let identities = context.installs.identities_of(component);
        let calls = parts.iter().flat_map(|part| &part.found.calls).collect_vec();

        // A call that cannot be named matters only where some call could be refused.
        let restricted = identities
            .iter()
            .filter(|identity| identity.is_restricted())
            .map(|identity| Some(identity.server))
            .collect_vec();
        let at_risk = calls.iter().filter(|call| restricted.contains(&call.server));
        context.checkout.note(at_risk.filter_map(|call| call.lost()));
        context.checkout.note(rbac::doubts(&component.name, &calls, &identities));

        found.extend(rbac::denials(&component.name, &calls, &identities));
    }
    found
}
