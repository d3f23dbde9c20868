//! Compares the forms that one thing has in several routes.

use std::fmt::Display;
use std::hash::Hash;

use indexmap::IndexMap;
use itertools::Itertools;

use super::RuleContext;
use super::route::{InstalledProgram, Route};
use crate::rules::{Finding, Rule, Severity};
use crate::source::Citation;
use crate::wording::and_list;

/// One thing in one route. A trait is what it may have or lack, such as a flag or a right.
pub struct RouteForm<'r, T = String> {
    pub route: &'r str,
    /// Where a missing trait would be added.
    pub at: Citation,
    pub traits: Vec<(T, Citation)>,
    /// A place that may give it further traits.
    pub unread: Option<&'r Citation>,
}

/// The traits that the same routes have, and the others lack.
pub struct Drift<'r, T = String> {
    rule: Rule,
    /// Each where the first route has it.
    pub traits: Vec<(T, Citation)>,
    pub having: Vec<&'r str>,
    pub lacking: Vec<(&'r str, Citation)>,
}

impl<'r, T: Clone + Eq + Hash + Display> Drift<'r, T> {
    pub fn among(context: &RuleContext, rule: Rule, forms: &[RouteForm<'r, T>]) -> Vec<Self> {
        Self::unless(context, rule, forms, |_, _| false)
    }

    /// `is_excused` takes a form that has a trait in another way, or has no need of it.
    pub fn unless(
        context: &RuleContext,
        rule: Rule,
        forms: &[RouteForm<'r, T>],
        is_excused: impl Fn(&RouteForm<T>, &T) -> bool,
    ) -> Vec<Self> {
        let mut drifts = IndexMap::new();
        for (wanted, at) in forms.iter().flat_map(|form| &form.traits).unique_by(|(wanted, _)| wanted) {
            let (having, others): (Vec<_>, Vec<_>) =
                forms.iter().partition(|form| form.traits.iter().any(|(own, _)| own == wanted));

            let having = having.iter().map(|form| form.route).collect_vec();
            let lacking = others
                .iter()
                .filter(|form| !is_excused(form, wanted) && context.may_call_absent(rule, form.route, form.unread))
                .map(|form| (form.route, form.at.clone()))
                .collect_vec();
            if lacking.is_empty() {
                continue;
            }

            let key = (having.clone(), lacking.clone());
            let drift = drifts.entry(key).or_insert(Self { rule, traits: Vec::new(), having, lacking });
            drift.traits.push((wanted.clone(), at.clone()));
        }
        drifts.into_values().collect()
    }

    /// `subject` and `verb` start the sentence: "etcd", "is given".
    pub fn finding(&self, severity: Severity, subject: &str, verb: &str) -> Finding {
        let message = format!(
            "{subject} {verb} {} in {}, but not in {}. Make the methods agree, unless this is deliberate",
            and_list(self.traits.iter().map(|(name, _)| name)),
            and_list(&self.having),
            and_list(self.lacking.iter().map(|(route, _)| route)),
        );

        let faults = self.traits.iter().cartesian_product(&self.lacking);
        Finding::new(severity, self.rule, self.lacking[0].1.clone(), message)
            .related_all(self.lacking.iter().map(|(route, at)| (format!("not in {route}"), at.clone())))
            .related_all(self.traits.iter().map(|(name, at)| (format!("{name} in {}", self.having[0]), at.clone())))
            .faults(faults.map(|((name, _), (route, _))| format!("{subject} {name} {route}")))
    }
}

/// What `things` finds in each route, grouped by its key, among the routes that install the same thing.
pub fn side_by_side<'r, 'i, K: Clone + Eq + Hash, T, I: Iterator<Item = (K, T)>>(
    routes: &'r [Route<'i>],
    things: impl Fn(&'r Route<'i>) -> I,
) -> impl Iterator<Item = (K, Vec<(&'r str, T)>)> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for route in routes.iter().filter(|route| route.product.is_some()) {
        for (key, thing) in things(route).unique_by(|(key, _)| key.clone()) {
            groups.entry((route.product, key)).or_default().push((route.name.as_str(), thing));
        }
    }
    groups.into_iter().map(|((_, key), group)| (key, group))
}

/// Each binary, with its container in each route that runs it.
pub fn servers<'r, 'i>(
    routes: &'r [Route<'i>],
) -> impl Iterator<Item = (&'r str, Vec<(&'r str, &'r InstalledProgram<'i>)>)> {
    side_by_side(routes, |route| route.servers().map(|program| (program.binary.text.as_str(), program)))
}
