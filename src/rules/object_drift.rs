//! Some install methods create a role, a binding, an APIService or a server, and others do not.
//!
//! What rests on it works only for the users of those methods. A method may leave a feature out on purpose, so this
//! is a note.
//!
//! Bad: a ClusterRole that is added to `artifacts/deploy` alone.
//!
//! Good: the same ClusterRole in the chart, the operator and `karmadactl init`.

use std::fmt;

use itertools::Itertools;

use super::context::drift::{Drift, RouteForm};
use super::context::route::{Route, may_be_same};
use super::{Finding, Rule, RuleContext, Severity};
use crate::model::Profile;
use crate::model::install::has_placeholder;
use crate::source::Citation;

/// What one finding is about.
#[derive(Clone, Copy)]
enum Category {
    Rbac,
    ApiServices,
    Servers,
}

/// Something that a route creates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Created<'r> {
    /// `None` for a server, which is known by its binary.
    kind: Option<&'r str>,
    name: &'r str,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let profile = context.checkout.profile();
    let comparable = context.routes.iter().filter(|route| route.product.is_some());

    let mut found = Vec::new();
    for routes in comparable.into_group_map_by(|route| route.product).into_values() {
        for category in [Category::Rbac, Category::ApiServices, Category::Servers] {
            let forms = routes.iter().filter_map(|route| form(context, &routes, route, category)).collect_vec();
            let drifts =
                Drift::unless(context, Rule::ObjectDrift, &forms, |form, wanted| is_excused(profile, form, wanted));
            found.extend(drifts.iter().map(|drift| drift.finding(Severity::Note, category.subject(), "include")));
        }
    }
    found
}

fn form<'r>(
    context: &RuleContext,
    all: &[&Route],
    route: &'r Route,
    category: Category,
) -> Option<RouteForm<'r, Created<'r>>> {
    let traits = match category {
        Category::Servers => shared_servers(context, all, route),
        _ => named(route, category),
    };

    let at = traits.first().map(|(_, at)| at).or(route.servers().next().map(|server| &server.binary.at))?.clone();
    Some(RouteForm { route: &route.name, at, traits, unread: route.unread().or_else(|| nameless(route, category)) })
}

/// Any other server that one method runs is an extra of its own.
fn shared_servers<'r>(context: &RuleContext, all: &[&Route], route: &'r Route) -> Vec<(Created<'r>, Citation)> {
    let shared = route.servers().map(|server| &server.binary).filter(|binary| {
        let running = all.iter().filter(|other| other.servers().any(|server| server.binary.text == binary.text));
        context.checkout.component(&binary.text).is_ok() || running.count() > 1
    });
    shared.map(|binary| (Created { kind: None, name: &binary.text }, binary.at.clone())).collect()
}

/// A name that is wholly unknown would stand for any other, so it is left out. So are the rights of a workload's own
/// account, which come and go with the workload.
fn named<'r>(route: &'r Route, category: Category) -> Vec<(Created<'r>, Citation)> {
    let objects = route.objects_of(|kind| category.has(kind)).filter(|node| route.holder_of(node).is_none());
    let named = objects.filter_map(|node| {
        let name = node.name().filter(|name| !is_unknown(name))?;
        Some((Created { kind: node.kind(), name }, node.at.clone()))
    });
    named.collect()
}

/// An object whose name is wholly unknown, and which may so be any other.
fn nameless<'i>(route: &Route<'i>, category: Category) -> Option<&'i Citation> {
    let mut objects = route.objects_of(|kind| category.has(kind)).filter(|node| node.name().is_some_and(is_unknown));
    objects.find(|node| route.holder_of(node).is_none()).map(|node| &node.at)
}

fn is_unknown(name: &str) -> bool {
    name.starts_with("{{") && name.ends_with("}}")
}

fn is_excused(profile: &Profile, form: &RouteForm<Created>, wanted: &Created) -> bool {
    has_placeholder(wanted.name)
        || wanted.kind.is_some_and(has_placeholder)
        || form.traits.iter().any(|(own, at)| stands_for(profile, own, at, wanted))
}

/// Names are compared without the release's, which a chart puts in front.
fn stands_for(profile: &Profile, own: &Created, at: &Citation, wanted: &Created) -> bool {
    // Go code makes an APIService for each version and subgroup from one template, of which one use is read.
    let is_template = own.kind == Some("APIService") && at.path().name().ends_with(".go");

    own.kind == wanted.kind
        && (is_template && are_in_one_family(own.name, wanted.name)
            || may_be_same(profile.short_name(own.name), profile.short_name(wanted.name)))
}

/// For two names of the form `version.group`: whether one group is the other, or a subgroup of it.
fn are_in_one_family(own: &str, other: &str) -> bool {
    let Some((_, group)) = own.split_once('.') else { return false };
    other.ends_with(group) || other.split_once('.').is_some_and(|(_, other_group)| group.ends_with(other_group))
}

impl Category {
    fn has(self, kind: &str) -> bool {
        match self {
            Self::Rbac => kind.ends_with("Role") || kind.ends_with("RoleBinding"),
            Self::ApiServices => kind == "APIService",
            Self::Servers => false,
        }
    }

    fn subject(self) -> &'static str {
        match self {
            Self::Rbac => "the RBAC objects",
            Self::ApiServices => "the APIServices",
            Self::Servers => "the servers",
        }
    }
}

impl fmt::Display for Created<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            Some(kind) => write!(formatter, "{kind} `{}`", self.name),
            None => write!(formatter, "`{}`", self.name),
        }
    }
}
