//! A role of the same name grants different rights in different install methods.
//!
//! Its holders are refused under one method what they may do under another.
//!
//! Bad: `resources: [voyages, charters]` in `artifacts/deploy`, and `[voyages]` in the chart.
//!
//! Good: the same rules in every method.

use itertools::{Itertools, iproduct};

use super::Facts;
use super::facts::drift::{Drift, Form, side_by_side};
use crate::answer::rbac::qualified;
use crate::answer::{Finding, Severity};
use crate::model::install::Rule;

pub const NAME: &str = "role-drift";

pub fn check(facts: &Facts) -> Vec<Finding> {
    let roles = side_by_side(&facts.routes, |route| {
        let roles = route.objects_of(|kind| kind.ends_with("Role"));
        roles.filter_map(|role| Some((format!("{} `{}`", role.kind()?, role.name()?), (&role.at, Rule::all_of(role)))))
    });
    let mut found = Vec::new();
    for (name, roles) in roles.filter(|(name, roles)| roles.len() > 1 && !name.contains("{{")) {
        let rules = || roles.iter().flat_map(|(_, (_, rules))| rules);
        let rights =
            rules().flat_map(|rule| iproduct!(&rule.groups, &rule.resources, &rule.verbs)).unique().collect_vec();
        if rights.iter().any(|(group, resource, verb)| [group, resource, verb].iter().any(|word| word.contains("{{"))) {
            continue;
        }
        let forms = roles.iter().map(|(route, (at, rules))| {
            let granted = rights.iter().filter_map(|(group, resource, verb)| {
                let rule = rules.iter().find(|rule| rule.matches(group, resource, verb, |_| false))?;
                Some((format!("`{verb} {}`", qualified(group, resource)), rule.at.clone()))
            });
            Form { route, at: (*at).clone(), traits: granted.collect() }
        });
        found.extend(
            Drift::among(&forms.collect_vec())
                .iter()
                .map(|drift| drift.finding(Severity::Warning, NAME, &name, "grants")),
        );
    }
    found
}
