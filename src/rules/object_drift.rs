//! Some install methods create a role, a binding, an APIService or a server, and others do not.
//!
//! What rests on it works only for the users of those methods. A method may leave a feature out on purpose, so this
//! is a note.
//!
//! Bad: a ClusterRole that is added to `artifacts/deploy` alone.
//!
//! Good: the same ClusterRole in the chart, the operator and `karmadactl init`.

use itertools::Itertools;

use super::context::drift::{Drift, Form};
use super::context::route::{Route, may_be_same, plain_name};
use super::{Context, Finding, Rule, Severity};
use crate::source::Citation;

pub fn check(context: &Context) -> Vec<Finding> {
    let mut found = Vec::new();
    let comparable = context.routes.iter().filter(|route| route.product.is_some());
    for routes in comparable.into_group_map_by(|route| route.product).into_values() {
        let mut compare = |subject, is_kind: fn(&str) -> bool, things: &dyn Fn(&Route) -> Vec<(String, Citation)>| {
            let forms = routes.iter().filter_map(|route| {
                let traits = things(route);
                let at = traits.first().map(|(_, at)| at).or(route.servers().next().map(|server| &server.binary.at))?;
                Some(Form {
                    route: &route.name,
                    at: at.clone(),
                    traits,
                    unread: route.unread().or_else(|| nameless(route, is_kind)),
                })
            });
            let is_excused = |form: &Form, name: &str| {
                name.contains("{{") || form.traits.iter().any(|(other, at)| stands_for(other, at, name))
            };
            let drifts = Drift::unless(context, Rule::ObjectDrift, &forms.collect_vec(), is_excused);
            found.extend(
                drifts.iter().map(|drift| drift.finding(Severity::Note, Rule::ObjectDrift, subject, "include")),
            );
        };
        let is_rbac: fn(&str) -> bool = |kind| kind.ends_with("Role") || kind.ends_with("RoleBinding");
        let is_service: fn(&str) -> bool = |kind| kind == "APIService";
        compare("the RBAC objects", is_rbac, &|route| named(route, is_rbac));
        compare("the APIServices", is_service, &|route| named(route, is_service));
        // Anything else that one method runs is an extra of its own.
        let is_shared = |binary: &str| {
            let running = routes.iter().filter(|route| route.servers().any(|server| server.binary.text == binary));
            context.checkout.component(binary).is_ok() || running.count() > 1
        };
        compare("the servers", |_| false, &|route| {
            let servers = route.servers().filter(|server| is_shared(&server.binary.text));
            servers.map(|server| (format!("`{}`", server.binary.text), server.binary.at.clone())).collect()
        });
    }
    found
}

fn stands_for(own: &str, at: &Citation, other: &str) -> bool {
    let (Some((kind, own)), Some((other_kind, other))) = (own.split_once('`'), other.split_once('`')) else {
        return false;
    };
    // Go code makes an APIService for each version and subgroup from one template, of which one use is read.
    let is_family = kind.starts_with("APIService")
        && at.path().name().ends_with(".go")
        && own.split_once('.').is_some_and(|(_, group)| {
            other.ends_with(group) || other.split_once('.').is_some_and(|(_, other)| group.ends_with(other))
        });
    kind == other_kind && (is_family || may_be_same(plain_name(own), plain_name(other)))
}

/// A name that is wholly unknown would stand for any other, so it is left out. So are the rights of a workload's own
/// account, which come and go with the workload.
fn named(route: &Route, is_kind: fn(&str) -> bool) -> Vec<(String, Citation)> {
    let named = route.objects_of(is_kind).filter(|node| route.holder_of(node).is_none()).filter_map(|node| {
        let name = node.name().filter(|name| !is_unknown(name))?;
        Some((format!("{} `{name}`", node.kind()?), node.at.clone()))
    });
    named.collect()
}

/// An object whose name is wholly unknown, and which may so be any other.
fn nameless<'i>(route: &Route<'i>, is_kind: fn(&str) -> bool) -> Option<&'i Citation> {
    let mut objects = route.objects_of(is_kind).filter(|node| node.name().is_some_and(is_unknown));
    objects.find(|node| route.holder_of(node).is_none()).map(|node| &node.at)
}

fn is_unknown(name: &str) -> bool {
    name.starts_with("{{") && name.ends_with("}}")
}
