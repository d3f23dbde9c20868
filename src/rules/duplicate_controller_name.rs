//! Two reconcilers of one component have the same runtime name. Without `Named`, that is the kind in lower case.
//!
//! Their logs and metrics merge, and controller-runtime refuses to start them from v0.19 on.
//!
//! Bad: two builders with `For(&Cargo{})` and no `Named`.
//!
//! Good: `Named(ControllerName)` with a name of its own in each.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Context, Finding, Rule, Severity};
use crate::model::controller::run::Run;
use crate::model::survey::by_component;
use crate::source::Citation;
use crate::wording::and_list;

#[derive(Serialize, Deserialize)]
pub struct Named {
    name: String,
    type_name: String,
    at: Citation,
}

pub fn gather(run: &Run) -> Vec<Named> {
    let reconcilers = run.reconcilers.iter().filter(|reconciler| reconciler.reconciles);
    let named = reconcilers.filter_map(|found| {
        Some(Named { name: found.runtime_name()?, type_name: found.type_name(), at: found.at.site.cite() })
    });
    // One reconciler may be built in either arm of a branch.
    named.unique_by(|named| (named.name.clone(), named.type_name.clone())).collect()
}

pub fn check(context: &Context) -> Vec<Finding> {
    let mut found = Vec::new();
    for parts in by_component(context.parts) {
        let by_name = parts.iter().flat_map(|part| &part.found.runtime_names).into_group_map_by(|named| &named.name);
        for (name, same) in by_name.into_iter().filter(|(_, same)| same.len() > 1) {
            let (component, types) =
                (&parts[0].component, and_list(same.iter().map(|named| format!("`{}`", named.type_name))));
            let message =
                format!("in {component}, {types} share the runtime name `{name}`. Give each its own with `Named`");
            let finding = Finding::new(Severity::Warning, Rule::DuplicateControllerName, same[0].at.clone(), message)
                .related_all(same.iter().map(|named| (&named.type_name, named.at.clone())));
            found.push(finding.faults(same.iter().map(|named| format!("{component} {name} {}", named.type_name))));
        }
    }
    found
}
