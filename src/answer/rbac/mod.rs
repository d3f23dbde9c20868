//! Which API calls can be made, and what grants them?

mod describe;
mod role;
mod unused;

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

pub use unused::UnusedGrant;

use super::Error;
use crate::model::Checkout;
use crate::model::api::verdict::Verdict;
use crate::model::facts::{ApiCallFact, Facts, UNKNOWN_SERVER};
use crate::model::install::{Identity, Installs};
use crate::model::survey::{Part, Survey, by_component};
use crate::rules::Finding;
use crate::rules::{assumptions, denials, doubts};
use crate::source::{Citation, Unresolved};

#[derive(Default, Serialize, JsonSchema)]
pub struct Rbac {
    pub access: Vec<AccessRow>,
    pub identities: Vec<ComponentIdentity>,
    /// Grants of restricted identities that no call needs. Empty when only one controller was asked about.
    pub unused: Vec<UnusedGrant>,
    /// With `--emit-role`: the ClusterRole and the Roles of each component and server, as YAML.
    pub roles: Vec<String>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "RbacRow")]
pub struct AccessRow {
    pub component: String,
    /// `control-plane`, `member`, `host` or `unknown`.
    pub server: String,
    pub group: String,
    pub resource: String,
    pub verb: String,
    /// The first of `sites`.
    pub at: Citation,
    pub sites: Vec<CallSite>,
    pub controllers: Vec<String>,
    pub grants: Vec<Verdict>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "RbacPlace")]
pub struct CallSite {
    pub at: Citation,
}

#[derive(Serialize, JsonSchema)]
pub struct ComponentIdentity {
    pub component: String,
    #[serde(flatten)]
    pub identity: Identity,
}

pub struct RbacQuestion<'q> {
    pub component: Option<&'q str>,
    pub controller: Option<&'q str>,
    pub emits_role: bool,
}

pub fn answer(checkout: &Checkout, question: &RbacQuestion) -> Result<Rbac, Error> {
    let components = match question.controller {
        Some(_) => checkout.chosen_with_controllers(question.component)?,
        None => checkout.chosen(question.component)?,
    };
    let survey = Survey { controller: question.controller, ..Survey::new(components) };
    let (parts, installs) = rayon::join(|| survey.facts(checkout), || checkout.installs());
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
        question: &RbacQuestion,
        parts: &[Part<Facts>],
    ) -> Result<(), Error> {
        let component = checkout.component(&parts[0].component)?;
        let (name, identities) = (&component.name, installs.identities_of(component));
        let calls = parts.iter().flat_map(|part| part.found.sorted_api_calls()).collect_vec();
        let rows = rows(parts, &identities);

        checkout.note(unknown_servers(name, &rows));
        checkout.note(calls.iter().filter_map(|call| call.gap()));
        checkout.note(doubts(name, &calls, &identities));
        checkout.note(assumptions(name, &calls, &identities));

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

fn unknown_servers(component: &str, rows: &[AccessRow]) -> Vec<Unresolved> {
    let places = rows.iter().filter(|row| row.server == UNKNOWN_SERVER).flat_map(|row| &row.sites);
    let what = format!("which server {component} calls in this file is not always known");
    places.unique_by(|place| place.at.path()).map(|place| Unresolved::new(place.at.clone(), &what)).collect()
}

/// One for each server, resource and verb.
fn rows(parts: &[Part<Facts>], identities: &[Identity]) -> Vec<AccessRow> {
    let mut grouped: BTreeMap<_, (Vec<&ApiCallFact>, Vec<&String>)> = BTreeMap::new();
    for part in parts {
        for call in part.found.sorted_api_calls().into_iter().filter(|call| !call.resource.is_left_out()) {
            let ApiCallFact { server, resource, verb, .. } = call;
            let key = (server.is_none(), server, resource.is_any(), &resource.group, resource.path(), verb);
            let (calls, controllers) = grouped.entry(key).or_default();
            calls.push(call);
            controllers.extend(&part.controller);
        }
    }

    let rows = grouped.into_values();
    rows.map(|(calls, controllers)| row(&parts[0].component, &calls, &controllers, identities)).collect()
}

fn row(component: &str, calls: &[&ApiCallFact], controllers: &[&String], identities: &[Identity]) -> AccessRow {
    let first = calls[0];
    let sites = calls.iter().map(|call| (call.need, &call.at)).sorted().map(|(_, at)| at).unique();
    let sites = sites.map(|at| CallSite { at: at.clone() }).collect_vec();
    let on_server = identities.iter().filter(|identity| Some(identity.server) == first.server);

    AccessRow {
        component: component.to_owned(),
        server: first.server_name(),
        group: first.resource.group.clone(),
        resource: first.resource.path(),
        verb: first.verb.to_string(),
        at: sites[0].at.clone(),
        sites,
        controllers: controllers.iter().copied().unique().cloned().collect(),
        grants: on_server.map(|identity| identity.verdict_on(calls)).collect(),
    }
}
