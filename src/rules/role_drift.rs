//! A role of the same name grants different rights in different install methods.
//!
//! Its holders are refused under one method what they may do under another.
//!
//! Bad: `resources: [voyages, charters]` in `artifacts/deploy`, and `[voyages]` in the chart.
//!
//! Good: the same rules in every method.

use itertools::{Itertools, iproduct};

use super::context::drift::{Drift, Form, side_by_side};
use super::context::route::{Route, plain_name};
use super::{Context, Finding, Rule, Severity};
use crate::manifest::Node;
use crate::model::api::qualified;
use crate::model::install::{Rule as PolicyRule, has_placeholder};
use crate::source::Citation;

pub fn check(context: &Context) -> Vec<Finding> {
    let roles = side_by_side(&context.routes, |route| {
        let roles = route.objects_of(|kind| kind.ends_with("Role"));
        roles.filter_map(move |role| {
            // Methods name a server's own role as they like.
            let holder = route
                .holder_of(role)
                .map(|program| &program.binary.text)
                .filter(|name| context.checkout.component(name).is_ok());
            let name = holder.map_or(format!("`{}`", plain_name(role.name()?)), |binary| format!("of {binary}"));
            Some((format!("{} {name}", role.kind()?), (role, PolicyRule::all_of(role), route)))
        })
    });
    let mut found = Vec::new();
    for (name, roles) in roles.filter(|(name, roles)| roles.len() > 1 && !name.contains("{{")) {
        let rules = || roles.iter().flat_map(|(_, (_, rules, _))| rules);
        let rights = rules().flat_map(Right::all_of).filter(Right::is_known).unique().collect_vec();
        let name = match (name.ends_with('`'), roles[0].1.0) {
            (true, role) => format!("the {} `{}`", role.kind().unwrap_or_default(), role.name().unwrap_or_default()),
            _ => format!("the {name}"),
        };
        let forms = roles.iter().map(|(_, (role, rules, route))| {
            let granted = rights.iter().filter_map(|right| {
                let rule = rules.iter().find(|rule| right.is_given_by(rule))?;
                Some((right.label(), rule.at.clone()))
            });
            Form {
                route: &route.name,
                at: role.at.clone(),
                traits: granted.collect(),
                unread: unread(route, role, rules),
            }
        });
        found.extend(
            Drift::among(context, Rule::RoleDrift, &forms.collect_vec())
                .iter()
                .map(|drift| drift.finding(Severity::Warning, Rule::RoleDrift, &name, "grants")),
        );
    }
    found
}

/// A place that may give a role further rights.
fn unread<'r>(route: &Route<'r>, role: &'r Node<Citation>, rules: &'r [PolicyRule]) -> Option<&'r Citation> {
    let open_rule = rules.iter().find(|rule| !Right::all_of(rule).all(|right| right.is_known()));
    let aggregation = role.field("aggregationRule").map(|field| &field.key_at);
    let by_template = || route.unread_within(role, &role.field("rules")?.key_at);
    open_rule.map(|rule| &rule.at).or(aggregation).or_else(by_template)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Right<'r> {
    group: &'r str,
    resource: &'r str,
    verb: &'r str,
    /// For certain objects only. Methods name those as they like.
    is_by_name: bool,
}

impl<'r> Right<'r> {
    fn all_of(rule: &'r PolicyRule) -> impl Iterator<Item = Self> {
        let is_by_name = !rule.names.is_empty();
        iproduct!(&rule.groups, &rule.resources, &rule.verbs).map(move |(group, resource, verb)| Self {
            group,
            resource,
            verb,
            is_by_name,
        })
    }

    fn is_known(&self) -> bool {
        ![self.group, self.resource, self.verb].into_iter().any(has_placeholder)
    }

    fn is_given_by(&self, rule: &PolicyRule) -> bool {
        rule.lists(self.group, self.resource, self.verb) && (self.is_by_name || rule.names.is_empty())
    }

    fn label(&self) -> String {
        let limit = if self.is_by_name { " by name" } else { "" };
        format!("`{} {}`{limit}", self.verb, qualified(self.group, self.resource))
    }
}
