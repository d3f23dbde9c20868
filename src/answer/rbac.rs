//! Which API calls can be made, and what grants them?

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::{Cell, Document};
use super::survey::{Gathered, Part, Survey, by_component};
use super::wording::some_of;
use super::{Checkout, Error, Finding, Report, Severity};
use crate::model::access::{Purpose, Resource};
use crate::model::install::{Access, Identity, Installs, Server};
use crate::model::run::Run;
use crate::source::{Citation, Unresolved};

#[derive(Serialize, JsonSchema)]
pub struct Rbac {
    pub access: Vec<Row>,
    pub identities: Vec<ComponentIdentity>,
    /// Grants of restricted identities that no call needs. Empty when only one controller was asked about.
    pub unused: Vec<UnusedGrant>,
    /// With `--emit-role`: a ClusterRole for each component and server, as YAML.
    pub roles: Vec<String>,
    pub findings: Vec<Finding>,
}

/// One call, as one part of a component makes it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Call {
    pub server: Option<Server>,
    pub resource: Resource,
    pub verb: String,
    /// Direct calls sort first, as the better place to cite.
    pub is_indirect: bool,
    pub at: Citation,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "RbacRow")]
pub struct Row {
    pub component: String,
    /// `control-plane`, `member`, `host` or `unknown`.
    pub server: String,
    pub group: String,
    pub resource: String,
    pub verb: String,
    /// The first of `sites`.
    pub at: Citation,
    pub sites: Vec<Place>,
    pub controllers: Vec<String>,
    pub grants: Vec<Verdict>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "RbacPlace")]
pub struct Place {
    pub at: Citation,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "RbacVerdict")]
pub struct Verdict {
    pub method: String,
    pub status: Status,
    /// The rule that grants it, or else where the identity is made.
    pub at: Citation,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Unrestricted,
    Granted,
    Denied,
    Unknown,
}

#[derive(Serialize, JsonSchema)]
pub struct ComponentIdentity {
    pub component: String,
    #[serde(flatten)]
    pub identity: Identity,
}

#[derive(Serialize, JsonSchema)]
pub struct UnusedGrant {
    pub component: String,
    pub method: String,
    pub group: String,
    pub resource: String,
    pub verbs: Vec<String>,
    pub at: Citation,
}

pub struct Question<'q> {
    pub component: Option<&'q str>,
    pub controller: Option<&'q str>,
    pub emits_role: bool,
}

pub fn answer(checkout: &Checkout, question: &Question) -> Result<Rbac, Error> {
    let components = match question.controller {
        Some(_) => checkout.chosen_with_controllers(question.component)?,
        None => checkout.chosen(question.component)?,
    };
    let survey = Survey { controller: question.controller, ..Survey::of(components) };
    let (parts, installs) = rayon::join(|| survey.gather(checkout), || checkout.installs());
    if let (Some(name), true) = (question.controller, parts.is_empty()) {
        return Err(super::controllers::unknown(checkout, name, question.component));
    }
    let mut rbac = Rbac::of(checkout, installs, &parts, question.controller.is_none())?;
    if question.emits_role {
        rbac.roles = rbac
            .access
            .chunk_by(|a, b| (&a.component, &a.server) == (&b.component, &b.server))
            .map(|rows| role(rows, question.controller))
            .collect();
    }
    Ok(rbac)
}

pub fn calls(checkout: &Checkout, run: &mut Run) -> BTreeSet<Call> {
    checkout.note(run.unresolved());
    Gathered::of(run)
}

impl Gathered for BTreeSet<Call> {
    fn of(run: &mut Run) -> Self {
        let calls = run.api_calls().into_iter();
        calls
            .map(|call| Call {
                server: call.server,
                resource: call.resource,
                verb: call.verb.to_owned(),
                is_indirect: call.purpose != Purpose::Direct,
                at: call.at.site.cite(),
            })
            .collect()
    }
}

impl Rbac {
    /// `is_whole` says that `parts` are all there are, so that a grant which none of them needs is unused.
    pub fn of(
        checkout: &Checkout,
        installs: &Installs,
        parts: &[Part<BTreeSet<Call>>],
        is_whole: bool,
    ) -> Result<Self, Error> {
        let mut rbac = Self {
            access: Vec::new(),
            identities: Vec::new(),
            unused: Vec::new(),
            roles: Vec::new(),
            findings: Vec::new(),
        };
        checkout.note(installs.unreadable());
        for parts in by_component(parts) {
            let component = checkout.component(&parts[0].component)?;
            let identities = installs.identities_of(component);
            let rows = rows(parts, |calls| calls, &identities);
            let unknown = rows
                .iter()
                .filter(|row| row.server == UNKNOWN)
                .flat_map(|row| &row.sites)
                .unique_by(|place| place.at.path());
            checkout.note(unknown.map(|place| {
                Unresolved::new(
                    place.at.clone(),
                    format!("which server {} calls in this file is not always known", component.name),
                )
            }));
            rbac.findings.extend(rows.iter().flat_map(denials));
            rbac.unused.extend(
                identities.iter().filter(|_| is_whole).flat_map(|identity| unused(&component.name, identity, &rows)),
            );
            rbac.identities.extend(
                identities
                    .into_iter()
                    .map(|identity| ComponentIdentity { component: component.name.clone(), identity }),
            );
            rbac.access.extend(rows);
        }
        Ok(rbac)
    }
}

const UNKNOWN: &str = "unknown";

pub fn rows<T>(parts: &[Part<T>], calls: impl Fn(&T) -> &BTreeSet<Call>, identities: &[Identity]) -> Vec<Row> {
    let mut grouped: BTreeMap<_, Vec<(&Call, Option<&String>)>> = BTreeMap::new();
    for (part, call) in parts.iter().flat_map(|part| calls(&part.found).iter().map(move |call| (part, call))) {
        let key = (
            call.server.is_none(),
            call.server,
            call.resource.is_any(),
            &call.resource.group,
            call.resource.path(),
            &call.verb,
        );
        grouped.entry(key).or_default().push((call, part.controller.as_ref()));
    }
    let rows = grouped.into_iter().map(|((_, server, _, group, resource, verb), calls)| {
        let sites = calls.iter().map(|(call, _)| (call.is_indirect, &call.at)).sorted().map(|(_, at)| at).unique();
        let sites = sites.map(|at| Place { at: at.clone() }).collect_vec();
        let on_server = identities.iter().filter(|identity| Some(identity.server) == server);
        Row {
            component: parts[0].component.clone(),
            server: server.map_or(UNKNOWN.to_owned(), |server| server.to_string()),
            grants: on_server.map(|identity| Verdict::of(identity, &calls[0].0.resource, verb)).collect(),
            controllers: calls.iter().filter_map(|(_, controller)| controller.cloned()).unique().collect(),
            at: sites[0].at.clone(),
            group: group.clone(),
            resource,
            verb: verb.clone(),
            sites,
        }
    });
    rows.collect()
}

impl Verdict {
    pub fn of(identity: &Identity, resource: &Resource, verb: &str) -> Self {
        let (status, at) = match identity.allows(&resource.group, &resource.path(), verb) {
            Access::Unrestricted => (Status::Unrestricted, &identity.at),
            Access::Granted(rule) => (Status::Granted, &rule.at),
            // A kind that is chosen at run time may well be one that is granted.
            Access::Denied if !resource.is_any() => {
                (Status::Denied, identity.grants.first().map_or(&identity.at, |grant| &grant.at))
            }
            Access::Denied | Access::Unknown => (Status::Unknown, &identity.at),
        };
        Self { method: identity.method.to_string(), status, at: at.clone() }
    }
}

pub fn qualified(group: &str, resource: &str) -> String {
    match resource.split_once('/') {
        _ if group.is_empty() || group == "*" => resource.to_owned(),
        Some((name, subresource)) => format!("{name}.{group}/{subresource}"),
        None => format!("{resource}.{group}"),
    }
}

fn denials(row: &Row) -> impl Iterator<Item = Finding> {
    row.grants.iter().filter(|verdict| verdict.status == Status::Denied).map(|verdict| {
        let Row { component, verb, server, .. } = row;
        let message = format!(
            "{component} can `{verb}` `{}` on the {server} server, which its role from {} does not allow",
            qualified(&row.group, &row.resource),
            verdict.method
        );
        let finding = Finding::new(Severity::Warning, "missing-permission", row.at.clone(), message)
            .related("the role", verdict.at.clone());
        row.sites
            .iter()
            .skip(1)
            .take(4)
            .fold(finding, |finding, place| finding.related("also called here", place.at.clone()))
    })
}

/// A call of a kind that is chosen at run time may need any grant of its verb, so it keeps none from being listed.
fn unused(component: &str, identity: &Identity, rows: &[Row]) -> Vec<UnusedGrant> {
    let server = identity.server.to_string();
    let is_called = |group: &str, resource: &str, verb: &str| {
        rows.iter().any(|row| {
            (row.server == server || row.server == UNKNOWN)
                && row.verb == verb
                && row.group == group
                && row.resource == resource
        })
    };
    let mut found = Vec::new();
    for rule in identity.rules().filter(|_| !identity.is_unrestricted()) {
        for (group, resource) in rule
            .groups
            .iter()
            .cartesian_product(&rule.resources)
            .filter(|(group, resource)| *group != "*" && *resource != "*")
        {
            let verbs = rule
                .verbs
                .iter()
                .filter(|verb| *verb != "*" && !is_called(group, resource, verb))
                .cloned()
                .collect_vec();
            if !verbs.is_empty() {
                let (component, method) = (component.to_owned(), identity.method.to_string());
                found.push(UnusedGrant {
                    component,
                    method,
                    group: group.clone(),
                    resource: resource.clone(),
                    verbs,
                    at: rule.at.clone(),
                });
            }
        }
    }
    found
}

/// JSON strings are YAML too, so no name can break out of its place.
fn role(rows: &[Row], controller: Option<&str>) -> String {
    let list = |words: &[&str]| serde_json::json!(words).to_string().replace("\",\"", "\", \"");
    let name = [Some(rows[0].component.as_str()), controller, Some(&rows[0].server)]
        .into_iter()
        .flatten()
        .join("-")
        .to_lowercase();
    let mut lines = ["---", "apiVersion: rbac.authorization.k8s.io/v1", "kind: ClusterRole", "metadata:"]
        .map(str::to_owned)
        .to_vec();
    lines.extend([format!("  name: {}", serde_json::json!(name)), "rules:".to_owned()]);
    for rows in rows.chunk_by(|a, b| (&a.group, &a.resource) == (&b.group, &b.resource)) {
        // Granting every kind is a decision for a person.
        let prefix = if rows[0].group == "*" { "# " } else { "" };
        lines.extend(
            (!prefix.is_empty())
                .then(|| "# The kinds of these calls are chosen at run time. Grant those that you use:".to_owned()),
        );
        lines.push(format!("{prefix}- apiGroups: {}", list(&[&rows[0].group])));
        lines.push(format!("{prefix}  resources: {}", list(&[&rows[0].resource])));
        lines.push(format!("{prefix}  verbs: {}", list(&rows.iter().map(|row| row.verb.as_str()).collect_vec())));
    }
    lines.join("\n")
}

impl Report for Rbac {
    fn describe(&self, document: &mut Document) {
        if !self.roles.is_empty() {
            return document.file("yaml", self.roles.iter().flat_map(|role| role.lines()));
        }
        if self.access.is_empty() {
            document.text("No API call was found.");
        }
        for rows in self.access.chunk_by(|a, b| a.component == b.component) {
            let component = &rows[0].component;
            document.title(component);
            let identities = self
                .identities
                .iter()
                .filter(|found| found.component == *component)
                .map(|found| &found.identity)
                .collect_vec();
            for rows in rows.chunk_by(|a, b| a.server == b.server) {
                describe_server(
                    document,
                    rows,
                    &identities
                        .iter()
                        .copied()
                        .filter(|identity| identity.server.to_string() == rows[0].server)
                        .collect_vec(),
                );
            }
            let unused = self.unused.iter().filter(|grant| grant.component == *component).collect_vec();
            if !unused.is_empty() {
                document.heading("Granted, and needed by no call of a known kind");
                let cells = |grant: &UnusedGrant| {
                    [
                        Cell::text(qualified(&grant.group, &grant.resource)),
                        Cell::text(grant.verbs.join(", ")),
                        Cell::text(&grant.method),
                        Cell::at(&grant.at),
                    ]
                };
                document.table(&["Resource", "Verbs", "Method", "Rule"], unused.into_iter().map(cells));
            }
        }
        if !self.findings.is_empty() {
            document.title("Not granted");
            document.findings(&self.findings);
        }
    }

    fn findings(&self) -> Option<&[Finding]> {
        Some(&self.findings)
    }
}

fn describe_server(document: &mut Document, rows: &[Row], identities: &[&Identity]) {
    document.heading(format!("On the {} server", rows[0].server));
    let allows_all = |identity: &Identity| {
        identity.is_unrestricted() || matches!(identity.allows("*", "*", "*"), Access::Granted(_))
    };
    let reach = |identity: &Identity| match identity.grants.is_empty() {
        _ if allows_all(identity) => "unrestricted",
        false => "restricted",
        true => "",
    };
    let cells = |identity: &&Identity| {
        [Cell::text(&identity.method), Cell::text(&identity.who), Cell::text(reach(identity)), Cell::at(&identity.at)]
    };
    document.table(&["Method", "Identity", "Rights", "Where"], identities.iter().map(cells));

    // Only a restricted identity has anything to say of a single call.
    let restricted = identities.iter().positions(|identity| reach(identity) == "restricted").collect_vec();
    let methods = restricted.iter().map(|&index| format!("Granted by {}", identities[index].method)).collect_vec();
    let verdicts = |row: &Row| {
        restricted.iter().map(|&index| (row.grants[index].status, row.grants[index].at.clone())).collect_vec()
    };
    let cells = |rows: &[Row]| {
        let verdict = |(status, at)| match status {
            Status::Denied => Cell::text("nothing"),
            Status::Unknown => Cell::text("unknown"),
            _ => Cell::At(at),
        };
        let callers = some_of(rows.iter().flat_map(|row| &row.controllers), 2);
        let call = [
            Cell::text(qualified(&rows[0].group, &rows[0].resource)),
            Cell::text(rows.iter().map(|row| row.verb.as_str()).join(", ")),
            Cell::at(&rows[0].at),
        ];
        call.into_iter().chain(verdicts(&rows[0]).into_iter().map(verdict)).chain([Cell::text(callers)]).collect_vec()
    };
    let ordered = rows.chunk_by(|a, b| (&a.group, &a.resource) == (&b.group, &b.resource)).flat_map(|rows| {
        rows.iter().into_group_map_by(|row| &row.at).into_values().sorted_by_key(|same| &same[0].verb).flat_map(
            |same| {
                same.into_iter()
                    .chunk_by(|row| verdicts(row))
                    .into_iter()
                    .map(|(_, rows)| rows.cloned().collect_vec())
                    .collect_vec()
            },
        )
    });
    let header = ["Resource", "Verbs", "First call"]
        .into_iter()
        .chain(methods.iter().map(String::as_str))
        .chain(["Controllers"])
        .collect_vec();
    document.text("");
    document.table(&header, ordered.map(|rows| cells(&rows)));
}
