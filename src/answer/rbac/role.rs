//! The narrowest roles that allow some calls, as YAML.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{Itertools, iproduct};

use crate::model::api::{Unread, Verb};
use crate::model::facts::{ApiCallFact, Need};
use crate::model::install::{Extent, has_placeholder};
use crate::rules::condition;

/// Where a role holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RoleScope<'c> {
    Cluster,
    Namespace(&'c str),
    OfPod,
}

/// One verb on one resource, for one name or for all.
#[derive(Clone, Copy)]
struct NeededRight<'c> {
    call: &'c ApiCallFact,
    reach: RoleScope<'c>,
    name: Option<&'c str>,
}

/// What the verbs of one rule have in common. Rules that are commented out sort last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RuleKey<'c> {
    is_off: bool,
    group: &'c str,
    resource: String,
    names: Vec<&'c str>,
    remark: Option<String>,
}

/// For each server, a ClusterRole and a Role for each namespace that some calls are known to stay in.
pub fn documents(component: &str, controller: Option<&str>, calls: &[&ApiCallFact]) -> Vec<String> {
    let (lost, named): (Vec<&ApiCallFact>, Vec<&ApiCallFact>) =
        calls.iter().partition(|call| call.resource.unread.is_some());
    let by_server = named.into_iter().into_group_map_by(|call| (call.server.is_none(), call.server));

    let mut documents = Vec::new();
    for ((_, server), calls) in by_server.into_iter().sorted_by_key(|(server, _)| *server) {
        let name =
            [Some(component), controller, Some(&calls[0].server_name())].into_iter().flatten().join("-").to_lowercase();
        let mut remarks =
            lost.iter().filter(|call| call.server == server).filter_map(|call| lacking(call)).unique().collect_vec();
        if server.is_none() {
            remarks.push("Which server these calls go to is not known.".to_owned());
        }

        for rights in needed_rights(&calls).chunk_by(|a, b| a.reach == b.reach) {
            documents.push(document(&name, &std::mem::take(&mut remarks), rights));
        }
    }
    documents
}

fn lacking(call: &ApiCallFact) -> Option<String> {
    Some(match call.resource.unread.as_ref()? {
        Unread::Member { package, name } => format!("Lacks the calls for {name:?}: {package:?} is not in vendor/."),
        Unread::Group { package } => format!("Lacks the calls for {:?}: {package:?} was not read.", call.resource.name),
        Unread::RawRequest => "Lacks the requests that are put together by hand.".to_owned(),
        Unread::Library { package } => format!("Lacks the calls that {package:?} makes."),
        Unread::ApiServer => {
            "Lacks what k8s.io/apiserver calls to authenticate, authorize and admit requests.".to_owned()
        }
    })
}

/// Without those that a wider one covers, in the order of their roles.
fn needed_rights<'c>(calls: &[&'c ApiCallFact]) -> Vec<NeededRight<'c>> {
    let all = calls.iter().flat_map(|call| NeededRight::all_of(call));
    let by_call =
        all.into_group_map_by(|right| (&right.call.resource.group, right.call.resource.path(), &right.call.verb));

    let mut needed = Vec::new();
    for same in by_call.into_values() {
        needed
            .extend(same.iter().filter(|right| !same.iter().any(|other| other.covers(right) && !right.covers(other))));
    }
    needed.sort_by_key(|right: &NeededRight| right.reach);
    needed
}

impl<'c> NeededRight<'c> {
    fn all_of(call: &'c ApiCallFact) -> impl Iterator<Item = Self> {
        let objects = &call.resource.objects;
        let reaches = match (&objects.namespace, known_texts(&objects.namespace)) {
            (Extent::OfPod, _) => vec![RoleScope::OfPod],
            (Extent::Flag { default, .. }, _) if default.is_empty() => vec![RoleScope::OfPod],
            (_, Some(namespaces)) => namespaces.into_iter().map(RoleScope::Namespace).collect(),
            (_, None) => vec![RoleScope::Cluster],
        };
        let names = known_texts(&objects.name).map_or(vec![None], |names| names.into_iter().map(Some).collect());

        iproduct!(reaches, names).map(move |(reach, name)| Self { call, reach, name })
    }

    /// Both are for the same verb and resource.
    fn covers(&self, other: &Self) -> bool {
        (self.reach == RoleScope::Cluster || self.reach == other.reach)
            && (self.name.is_none() || self.name == other.name)
            && (!is_off(self.call) || is_off(other.call))
    }
}

fn known_texts(extent: &Extent) -> Option<Vec<&str>> {
    match extent {
        Extent::Among(texts) if !texts.iter().any(|text| has_placeholder(text)) => {
            Some(texts.iter().map(String::as_str).collect())
        }
        Extent::Flag { default, .. } if !default.is_empty() => Some(vec![default]),
        _ => None,
    }
}

/// To grant every kind, or what the code is not seen to need, is a decision for a person.
fn is_off(call: &ApiCallFact) -> bool {
    call.resource.path().contains('*')
        || call.need == Need::Conditional && matches!(call.verb, Verb::Patch | Verb::Sign)
}

fn document(name: &str, remarks: &[String], rights: &[NeededRight]) -> String {
    let reach = rights[0].reach;
    let mut lines = vec!["---".to_owned()];
    lines.extend(remarks.iter().map(|remark| format!("# {remark}")));

    let kind = if reach == RoleScope::Cluster { "ClusterRole" } else { "Role" };
    lines.push(format!("apiVersion: rbac.authorization.k8s.io/v1\nkind: {kind}\nmetadata:\n  name: {}", quoted(name)));
    match reach {
        RoleScope::Cluster => {}
        RoleScope::Namespace(namespace) => lines.push(format!("  namespace: {}", quoted(namespace))),
        RoleScope::OfPod => lines.push("  # Apply it in the namespace of the pod.".to_owned()),
    }

    lines.push("rules:".to_owned());
    let mut last_remark = None;
    for (key, verbs) in rules(rights) {
        if key.remark != last_remark {
            lines.extend(key.remark.iter().map(|remark| format!("# {remark}")));
        }
        lines.extend(rule_lines(&key, verbs));
        last_remark = key.remark.filter(|_| key.is_off);
    }
    lines.join("\n")
}

fn rules<'c>(rights: &[NeededRight<'c>]) -> BTreeMap<RuleKey<'c>, BTreeSet<&'c str>> {
    let by_verb = rights.iter().into_group_map_by(|NeededRight { call, .. }| {
        (is_off(call), &call.resource.group, call.resource.path(), &call.verb)
    });

    let mut rules = BTreeMap::<_, BTreeSet<_>>::new();
    for ((is_off, group, resource, verb), same) in by_verb {
        let names = same.iter().filter_map(|right| right.name).sorted().dedup().collect();
        rules.entry(RuleKey { is_off, group, resource, names, remark: remark(&same) }).or_default().insert(verb.name());
    }
    rules
}

/// What a reader has to know of the rule for one verb and resource, or can narrow.
fn remark(same: &[&NeededRight]) -> Option<String> {
    let call = same[0].call;
    if call.resource.path().contains('*') {
        return Some("What these calls are for is chosen at run time. Grant what you use:".to_owned());
    }
    if same.iter().all(|right| right.call.need == Need::Conditional) {
        return Some(format!("Needed only {}:", condition(call)));
    }
    if call.verb == Verb::Approve {
        return Some("The signer is read at run time. List yours under resourceNames:".to_owned());
    }

    let objects = same.iter().map(|right| &right.call.resource.objects);
    let flags =
        objects.clone().flat_map(|objects| [&objects.namespace, &objects.name]).filter_map(|extent| match extent {
            Extent::Flag { name, .. } => Some(format!("--{}", name.escape_debug())),
            _ => None,
        });
    let flags = flags.sorted().dedup().join(" and ");
    match objects.map(|objects| &objects.namespace).all_equal_value() {
        Ok(Extent::Among(texts))
            if same[0].reach == RoleScope::Cluster && !texts.iter().any(|text| text.starts_with("{{")) =>
        {
            Some(format!(
                "Only used in namespaces named {}, where a Role is enough:",
                list(texts.iter().map(String::as_str))
            ))
        }
        _ => (!flags.is_empty()).then(|| format!("For the default of {flags}:")),
    }
}

fn rule_lines(key: &RuleKey, verbs: BTreeSet<&str>) -> Vec<String> {
    let mut lines =
        vec![format!("- apiGroups: {}", list([key.group])), format!("  resources: {}", list([&*key.resource]))];
    if !key.names.is_empty() {
        lines.push(format!("  resourceNames: {}", list(key.names.iter().copied())));
    }
    lines.push(format!("  verbs: {}", list(verbs)));

    let prefix = if key.is_off { "# " } else { "" };
    lines.into_iter().map(|line| format!("{prefix}{line}")).collect()
}

fn list<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    format!("[{}]", words.into_iter().map(quoted).join(", "))
}

/// JSON strings are YAML too, so no name can break out of its place.
fn quoted(text: &str) -> String {
    serde_json::json!(text).to_string()
}
