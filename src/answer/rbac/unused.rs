//! The grants that no call needs.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::AccessRow;
use crate::model::facts::UNKNOWN_SERVER;
use crate::model::install::{Identity, has_placeholder};
use crate::source::Citation;

#[derive(Serialize, JsonSchema)]
pub struct UnusedGrant {
    pub component: String,
    pub method: String,
    pub group: String,
    pub resource: String,
    pub verbs: Vec<String>,
    pub at: Citation,
}

/// A call of a kind that is chosen at run time may need any grant of its verb, so it keeps none from being listed.
pub fn grants(component: &str, identity: &Identity, rows: &[AccessRow]) -> Vec<UnusedGrant> {
    let server = identity.server.to_string();
    let on_server = rows.iter().filter(|row| row.server == server || row.server == UNKNOWN_SERVER).collect_vec();

    let mut found = Vec::new();
    for rule in identity.rules().filter(|_| !identity.is_unrestricted()) {
        let resources = rule.resources.iter().filter(|resource| is_specific(resource));
        for (group, resource) in rule.groups.iter().filter(|group| is_specific(group)).cartesian_product(resources) {
            let calls = on_server.iter().filter(|row| (&row.group, &row.resource) == (group, resource));
            let called = calls.map(|row| &row.verb).collect_vec();
            let verbs =
                rule.verbs.iter().filter(|verb| is_specific(verb) && !called.contains(verb)).cloned().collect_vec();
            if verbs.is_empty() {
                continue;
            }

            found.push(UnusedGrant {
                component: component.to_owned(),
                method: identity.method.to_string(),
                group: group.clone(),
                resource: resource.clone(),
                verbs,
                at: rule.at.clone(),
            });
        }
    }
    found
}

fn is_specific(entry: &str) -> bool {
    !entry.contains('*') && !has_placeholder(entry)
}
