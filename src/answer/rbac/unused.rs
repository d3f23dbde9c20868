//! The grants that no call needs.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::AccessRow;
use crate::model::facts::{ApiCallFact, UNKNOWN_SERVER};
use crate::model::install::{Identity, Method, RbacMarker, has_placeholder};
use crate::rules::unneeded_rights;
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

pub fn of_markers(component: &str, markers: &[RbacMarker], calls: &[&ApiCallFact]) -> Vec<UnusedGrant> {
    let each = markers.iter().flat_map(|marker| {
        unneeded_rights(marker, calls).into_iter().map(|(group, resource, verbs)| UnusedGrant {
            component: component.to_owned(),
            method: Method::Markers.to_string(),
            group: group.to_owned(),
            resource: resource.to_owned(),
            verbs: verbs.into_iter().map(str::to_owned).collect(),
            at: marker.rule.at.clone(),
        })
    });
    each.collect()
}

fn is_specific(entry: &str) -> bool {
    !entry.contains('*') && !has_placeholder(entry)
}
