//! Two choices of one chart value run the same components, and only one of them creates an APIService, a webhook
//! configuration, a CRD, or a role or binding that is not a workload's own.
//!
//! The components start under both, but under one an API is not served, objects are not admitted or requests are
//! refused. What only serves the choice itself, such as a Job, its rights, a Secret or a ConfigMap, is not compared.
//!
//! Bad: the APIService in the branch for `certs.mode=auto`, and not in the one for `custom`.
//!
//! Good: the same template included in both branches.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::context::route::{Route, may_be_same};
use super::{Finding, Rule, RuleContext, Severity};
use crate::manifest::{Manifest, Node, ValueTest, containers};
use crate::model::Profile;
use crate::model::install::{Install, Method};
use crate::source::Citation;
use crate::wording::{and_list, some_of};

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let charts = context.routes.iter().filter(|route| matches!(route.installs[0].method, Method::Helm(_)));

    let mut found = Vec::new();
    for route in charts {
        // The renderings share most of their manifests.
        let manifests = route.installs.iter().flat_map(|install| &install.manifests).unique_by(|one| Arc::as_ptr(one));
        let each = manifests.map(|one| (Arc::as_ptr(one), components(context.checkout.profile(), one)));
        let in_each = FxHashMap::from_iter(each);

        let running = route
            .installs
            .iter()
            .map(|install| BTreeSet::from_iter(install.manifests.iter().flat_map(|one| &in_each[&Arc::as_ptr(one)])));
        let branches = route.installs.iter().zip(running).filter(|(_, running)| !running.is_empty()).collect_vec();

        for (branch, running) in &branches {
            let alike = branches.iter().filter(|(_, others)| others == running).map(|(other, _)| *other);
            let siblings = alike.filter(|other| differ_in_one_value(branch, other));
            let lacking = siblings.map(|sibling| (*sibling, forgotten(route, branch, sibling)));

            // The first sibling is enough to show it.
            if let Some((sibling, objects)) = lacking.into_iter().find(|(_, objects)| !objects.is_empty())
                && context.may_call_absent(Rule::BranchDrift, &route.name, branch.unread())
            {
                found.push(finding(route, branch, sibling, &objects));
            }
        }
    }
    found
}

fn differ_in_one_value(branch: &Install, other: &Install) -> bool {
    match (value_set_by(branch), value_set_by(other)) {
        (None, None) => false,
        (Some(own), Some(others)) => own == others && branch.setting != other.setting,
        _ => true,
    }
}

/// `None` for the chart's defaults.
fn value_set_by(install: &Install) -> Option<&str> {
    Some(install.setting.as_ref()?.split_once('=')?.0)
}

fn components(profile: &Profile, manifest: &Manifest) -> Vec<String> {
    let containers = manifest.objects.iter().flat_map(|object| containers(&object.node));
    containers.filter_map(|container| Some(profile.component_run_by(&container)?.0)).collect()
}

/// What `sibling` creates for the components, and `branch` does not.
fn forgotten<'i>(route: &Route, branch: &Install, sibling: &'i Install) -> Vec<&'i Node<Citation>> {
    let mut objects = sibling.objects().map(|object| &object.node).collect_vec();
    objects.retain(|object| is_compared(object) && !creates(branch, object) && route.holder_of(object).is_none());
    objects
}

fn is_compared(object: &Node<Citation>) -> bool {
    object.kind().is_some_and(|kind| {
        matches!(kind, "APIService" | "CustomResourceDefinition")
            || ["ingWebhookConfiguration", "Role", "RoleBinding"].iter().any(|ending| kind.ends_with(ending))
    })
}

/// An object without a name may be any.
fn creates(install: &Install, wanted: &Node<Citation>) -> bool {
    let mut alike = install.objects().map(|object| &object.node).filter(|own| own.kind() == wanted.kind());
    alike.any(|own| own.name().zip(wanted.name()).is_none_or(|(own, wanted)| may_be_same(own, wanted)))
}

fn finding(route: &Route, branch: &Install, sibling: &Install, objects: &[&Node<Citation>]) -> Finding {
    let names = objects
        .iter()
        .map(|object| format!("the {} `{}`", object.kind().unwrap_or_default(), object.name().unwrap_or_default()));
    let names = names.collect_vec();
    let (having, lacking) = (choice(sibling), choice(branch));

    let message = format!(
        "{} creates {} {having}, but not {lacking}, where the same components then run without them. Create the same \
         objects in both branches",
        route.name,
        if names.len() > 3 { some_of(&names, 2) } else { and_list(&names) },
    );
    Finding::new(Severity::Warning, Rule::BranchDrift, objects[0].at.clone(), message)
        .related_all(names.iter().zip(objects).map(|(name, object)| (name, object.at.clone())))
        .related_all(tests_of(route, branch, sibling).into_iter().map(|at| ("the choice is tested", at.clone())))
        .faults(names.iter().map(|name| format!("{} {name} {lacking}", route.name)))
}

fn choice(install: &Install) -> String {
    install.setting.as_ref().map_or("by default".to_owned(), |setting| format!("with `{setting}`"))
}

/// Where templates ask for the choice that one of the two makes.
fn tests_of<'i>(route: &Route<'i>, branch: &Install, sibling: &Install) -> Vec<&'i Citation> {
    let setting = branch.setting.as_ref().or(sibling.setting.as_ref());
    let mentions = route.installs.iter().flat_map(|install| &install.values).flat_map(|values| &values.mentions);

    let tests = mentions.filter(|mention| match &mention.test {
        Some(ValueTest::Is(choice)) => setting == Some(&format!("{}={choice}", mention.path.keys().join("."))),
        _ => false,
    });
    tests.map(|mention| &mention.at).collect()
}
