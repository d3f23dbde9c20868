//! A role of the same name grants different rights in different install methods.
//!
//! Its holders are refused under one method what they may do under another.
//!
//! Bad: `resources: [voyages, charters]` in `artifacts/deploy`, and `[voyages]` in the chart.
//!
//! Good: the same rules in every method.

use itertools::{Itertools, iproduct};

use super::context::drift::{Drift, RouteForm, side_by_side};
use super::context::route::Route;
use super::{Finding, Rule, RuleContext, Severity};
use crate::manifest::Node;
use crate::model::api::qualified;
use crate::model::install::{Rule as PolicyRule, has_placeholder};
use crate::source::Citation;

/// What makes the roles of two methods the same role.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum RoleKey<'r> {
    /// With its binary. Methods name a component's own role as they like.
    OfComponent(&'r str),
    Named(&'r str),
}

struct InstalledRole<'r> {
    route: &'r Route<'r>,
    node: &'r Node<Citation>,
    rules: Vec<PolicyRule>,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let groups = side_by_side(&context.routes, |route| {
        route.objects_of(|kind| kind.ends_with("Role")).filter_map(move |node| {
            let role = InstalledRole { route, node, rules: PolicyRule::all_of(node) };
            Some(((node.kind()?, role.key(context)?), role))
        })
    });

    let mut found = Vec::new();
    for ((kind, key), roles) in groups.filter(|(_, roles)| roles.len() > 1) {
        let subject = match key {
            RoleKey::Named(name) if has_placeholder(name) => continue,
            RoleKey::Named(_) => format!("the {kind} `{}`", roles[0].1.node.name().unwrap_or_default()),
            RoleKey::OfComponent(binary) => format!("the {kind} of {binary}"),
        };

        let rules = roles.iter().flat_map(|(_, role)| &role.rules);
        let rights = rules.flat_map(Right::all_of).filter(Right::is_known).unique().collect_vec();
        let forms = roles.iter().map(|(_, role)| role.form(&rights)).collect_vec();
        let drifts = Drift::among(context, Rule::RoleDrift, &forms);
        found.extend(drifts.iter().map(|drift| drift.finding(Severity::Warning, &subject, "grants")));
    }
    found
}

impl<'r> InstalledRole<'r> {
    fn key(&self, context: &RuleContext) -> Option<RoleKey<'r>> {
        let profile = context.checkout.profile();
        let name = profile.short_name(self.node.name()?);
        // kubebuilder gives a component several roles, and its chart keeps their names.
        if profile.found.is_some() {
            return Some(RoleKey::Named(name));
        }

        let holder = self.route.holder_of(self.node).map(|program| program.binary.text.as_str());

        let component = holder.filter(|binary| context.checkout.component(binary).is_ok());
        Some(component.map_or(RoleKey::Named(name), RoleKey::OfComponent))
    }

    /// With those of `rights` that it grants.
    fn form(&self, rights: &[Right]) -> RouteForm<'_> {
        let granted = rights.iter().filter_map(|right| {
            let rule = self.rules.iter().find(|rule| right.is_given_by(rule))?;
            Some((right.label(), rule.at.clone()))
        });
        RouteForm {
            route: &self.route.name,
            at: self.node.at.clone(),
            traits: granted.collect(),
            unread: self.unread(),
        }
    }

    /// A place that may give it further rights.
    fn unread(&self) -> Option<&Citation> {
        let open_rule = self.rules.iter().find(|rule| !Right::all_of(rule).all(|right| right.is_known()));
        let aggregation = self.node.field("aggregationRule").map(|field| &field.key_at);

        let place = open_rule.map(|rule| &rule.at).or(aggregation);
        place.or_else(|| self.route.unread_within(self.node, &self.node.field("rules")?.key_at))
    }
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
