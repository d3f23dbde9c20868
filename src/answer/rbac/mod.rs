//! Which API calls can be made, and what grants them?

mod call;
mod denial;
mod describe;
mod role;
mod unused;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

pub use call::{Call, calls, lost_row};
pub use denial::denials;
pub use unused::UnusedGrant;
pub use verdict::{Status, Verdict, doubts};

use super::Error;
use crate::model::Checkout;
use crate::model::install::{Identity, Installs};
use crate::model::survey::{Part, Survey, by_component};
use crate::rules::Finding;
use crate::source::{Citation, Unresolved};

#[derive(Default, Serialize, JsonSchema)]
pub struct Rbac {
    pub access: Vec<Row>,
    pub identities: Vec<ComponentIdentity>,
    /// Grants of restricted identities that no call needs. Empty when only one controller was asked about.
    pub unused: Vec<UnusedGrant>,
    /// With `--emit-role`: the ClusterRole and the Roles of each component and server, as YAML.
    pub roles: Vec<String>,
    pub findings: Vec<Finding>,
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

#[derive(Serialize, JsonSchema)]
pub struct ComponentIdentity {
    pub component: String,
    #[serde(flatten)]
    pub identity: Identity,
}

pub struct Question<'q> {
    pub component: Option<&'q str>,
    pub controller: Option<&'q str>,
    pub emits_role: bool,
}

const UNKNOWN: &str = "unknown";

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
    checkout.note(installs.unreadable());

    let mut rbac = Rbac::default();
    for parts in by_component(&parts) {
        rbac.add(checkout, installs, question, parts)?;
    }
    Ok(rbac)
}

impl Rbac {
    /// `parts` are those of one component.
    fn add(
        &mut self,
        checkout: &Checkout,
        installs: &Installs,
        question: &Question,
        parts: &[Part<BTreeSet<Call>>],
    ) -> Result<(), Error> {
        let component = checkout.component(&parts[0].component)?;
        let (name, identities) = (&component.name, installs.identities_of(component));
        let calls = parts.iter().flat_map(|part| &part.found).collect_vec();
        let rows = rows(parts, &identities);

        checkout.note(unknown_servers(name, &rows));
        checkout.note(calls.iter().filter_map(|call| lost_row(&call.resource, &call.at)));
        checkout.note(doubts(name, &calls, &identities));
        checkout.note(verdict::assumptions(name, &calls, &identities));

        self.findings.extend(denials(name, &calls, &identities));
        if question.controller.is_none() {
            self.unused.extend(identities.iter().flat_map(|identity| unused::grants(name, identity, &rows)));
        }
        if question.emits_role {
            self.roles.extend(role::documents(name, question.controller, &calls));
        }
        self.identities
            .extend(identities.into_iter().map(|identity| ComponentIdentity { component: name.clone(), identity }));
        self.access.extend(rows);
        Ok(())
    }
}

fn unknown_servers(component: &str, rows: &[Row]) -> Vec<Unresolved> {
    let places = rows.iter().filter(|row| row.server == UNKNOWN).flat_map(|row| &row.sites);
    let what = format!("which server {component} calls in this file is not always known");
    places.unique_by(|place| place.at.path()).map(|place| Unresolved::new(place.at.clone(), &what)).collect()
}

/// One for each server, resource and verb.
fn rows(parts: &[Part<BTreeSet<Call>>], identities: &[Identity]) -> Vec<Row> {
    let mut grouped: BTreeMap<_, (Vec<&Call>, Vec<&String>)> = BTreeMap::new();
    for part in parts {
        for call in part.found.iter().filter(|call| call.resource.unread.is_none()) {
            let Call { server, resource, verb, .. } = call;
            let key = (server.is_none(), server, resource.is_any(), &resource.group, resource.path(), verb);
            let (calls, controllers) = grouped.entry(key).or_default();
            calls.push(call);
            controllers.extend(&part.controller);
        }
    }

    let rows = grouped.into_values();
    rows.map(|(calls, controllers)| row(&parts[0].component, &calls, &controllers, identities)).collect()
}

fn row(component: &str, calls: &[&Call], controllers: &[&String], identities: &[Identity]) -> Row {
    let first = calls[0];
    let sites = calls.iter().map(|call| (call.need, &call.at)).sorted().map(|(_, at)| at).unique();
    let sites = sites.map(|at| Place { at: at.clone() }).collect_vec();
    let on_server = identities.iter().filter(|identity| Some(identity.server) == first.server);

    Row {
        component: component.to_owned(),
        server: first.server_name(),
        group: first.resource.group.clone(),
        resource: first.resource.path(),
        verb: first.verb.clone(),
        at: sites[0].at.clone(),
        sites,
        controllers: controllers.iter().copied().unique().cloned().collect(),
        grants: on_server.map(|identity| Verdict::of_calls(identity, calls)).collect(),
    }
}

pub fn qualified(group: &str, resource: &str) -> String {
    match resource.split_once('/') {
        _ if group.is_empty() || group == "*" => resource.to_owned(),
        Some((name, subresource)) => format!("{name}.{group}/{subresource}"),
        None => format!("{resource}.{group}"),
    }
}
