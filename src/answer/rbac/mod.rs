//! Which API calls can be made, and what grants them?

mod describe;
mod role;
mod supplied;
mod unused;

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use supplied::{RoleCheck, RoleVerdict};
pub use unused::UnusedGrant;

use super::Error;
use crate::model::Checkout;
use crate::model::api::verdict::Verdict;
use crate::model::facts::{ApiCallFact, Facts, UNKNOWN_SERVER};
use crate::model::install::{Identity, Installs, Server, SuppliedRoles};
use crate::model::survey::{Part, Survey, by_component};
use crate::rules::Finding;
use crate::rules::{assumptions, denials, doubts};
use crate::source::{Citation, Unresolved};
use crate::supplied::SuppliedFile;

#[derive(Default, Serialize, JsonSchema)]
pub struct Rbac {
    pub access: Vec<AccessRow>,
    pub identities: Vec<ComponentIdentity>,
    /// Grants of restricted identities that no call needs. Empty when only one controller was asked about.
    pub unused: Vec<UnusedGrant>,
    /// With `--emit-role`: the ClusterRole and the Roles of each component and server, as YAML.
    pub roles: Vec<String>,
    /// With `--role`: how the calls to one server fare with those roles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supplied: Option<RoleCheck>,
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
    /// With `--role`, for a call to the server that the roles are on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supplied: Option<RoleVerdict>,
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
    pub role: Option<&'q SuppliedFile>,
    /// The server that `role` is on.
    pub server: Option<Server>,
}

pub fn answer(checkout: &Checkout, question: &RbacQuestion) -> Result<Rbac, Error> {
    if let Some(file) = question.role {
        return supplied::answer(checkout, question, file);
    }

    let (parts, installs) =
        rayon::join(|| survey(checkout, question.component, question.controller), || checkout.installs());
    let parts = parts?;
    checkout.note(installs.unreadable());

    let mut rbac = Rbac::default();
    for parts in by_component(&parts) {
        rbac.add(checkout, installs, question, parts)?;
    }
    Ok(rbac)
}

fn survey(checkout: &Checkout, component: Option<&str>, controller: Option<&str>) -> Result<Vec<Part<Facts>>, Error> {
    let components = match controller {
        Some(_) => checkout.chosen_with_controllers(component)?,
        None => checkout.chosen(component)?,
    };

    let parts = Survey { controller, ..Survey::new(components) }.facts(checkout);
    match controller.filter(|_| parts.is_empty()) {
        Some(name) => Err(super::controllers::unknown(checkout, name, component)),
        None => Ok(parts),
    }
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
        let (name, mut identities) = (&component.name, installs.identities_of(component));
        let marked = checkout.marked_rights(component, &identities);
        identities.splice(..0, marked.iter().map(|marked| marked.identity.clone()));

        let calls = parts.iter().flat_map(|part| part.found.sorted_api_calls()).collect_vec();
        let rows = rows(parts, &identities, None);

        checkout.note(unknown_servers(name, &rows));
        checkout.note(calls.iter().filter_map(|call| call.gap()));
        checkout.note(doubts(name, &calls, &identities));
        checkout.note(assumptions(name, &calls, &identities));

        self.findings.extend(denials(name, &calls, &identities));
        match marked {
            _ if question.controller.is_some() => {}
            // The roles are generated from them, so the markers are what there is to narrow.
            Some(marked) => self.unused.extend(unused::of_markers(name, &marked.markers, &calls)),
            None => self.unused.extend(identities.iter().flat_map(|identity| unused::grants(name, identity, &rows))),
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
fn rows(parts: &[Part<Facts>], identities: &[Identity], roles: Option<&SuppliedRoles>) -> Vec<AccessRow> {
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
    let rows = rows.map(|(calls, controllers)| AccessRow {
        supplied: roles.and_then(|roles| RoleVerdict::on(&calls, roles)),
        ..row(&parts[0].component, &calls, &controllers, identities)
    });
    rows.collect()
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
        supplied: None,
    }
}
