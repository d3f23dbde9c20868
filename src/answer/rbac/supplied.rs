//! Which calls would the roles in a user's file refuse?

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::{AccessRow, Rbac, RbacQuestion, rows, survey, unknown_servers};
use crate::answer::Error;
use crate::answer::document::Document;
use crate::model::Checkout;
use crate::model::api::verdict::Status;
use crate::model::facts::{ApiCallFact, UNKNOWN_SERVER};
use crate::model::install::{RoleAnswer, Server, SuppliedRoles};
use crate::rules::{Finding, RoleOutcome, refused_calls};
use crate::supplied::{self, InputLine, SuppliedFile};
use crate::wording::count;

/// Each number counts rows of `access`.
#[derive(Serialize, JsonSchema)]
pub struct RoleCheck {
    pub component: String,
    pub server: Server,
    pub granted: usize,
    pub denied: usize,
    /// With the calls whose server is not known.
    pub unknown: usize,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct RoleVerdict {
    pub status: Status,
    /// The role that grants it, or that comes nearest.
    pub input: Option<InputLine>,
}

pub fn answer(checkout: &Checkout, question: &RbacQuestion, file: &SuppliedFile) -> Result<Rbac, Error> {
    let objects = supplied::role::read(file)?;
    let component = question.component.map_or_else(|| checkout.main_component(), |name| checkout.component(name))?;
    let (name, servers) = (&component.name, component.servers());
    let roles = SuppliedRoles::new(&objects, question.server.or(servers.remote).unwrap_or(servers.home));

    let parts = survey(checkout, Some(name), question.controller)?;
    let calls = parts.iter().flat_map(|part| part.found.sorted_api_calls()).collect_vec();
    let (access, RoleOutcome { findings, unresolved }) =
        (rows(&parts, &[], Some(&roles)), refused_calls(name, &calls, &roles));

    checkout.note(unknown_servers(name, &access));
    checkout.note(calls.iter().filter_map(|call| call.gap()).chain(unresolved));

    let supplied = Some(RoleCheck::tally(name, roles.server(), &access));
    Ok(Rbac { access, supplied, findings: findings.into_iter().sorted().collect(), ..Rbac::default() })
}

impl RoleCheck {
    fn tally(component: &str, server: Server, rows: &[AccessRow]) -> Self {
        let with =
            |status| rows.iter().flat_map(|row| &row.supplied).filter(|verdict| verdict.status == status).count();
        let unknown = with(Status::Unknown) + rows.iter().filter(|row| row.server == UNKNOWN_SERVER).count();
        Self {
            component: component.to_owned(),
            server,
            granted: with(Status::Granted),
            denied: with(Status::Denied),
            unknown,
        }
    }

    pub fn describe(&self, document: &mut Document, findings: &[Finding]) {
        let Self { component, server, granted, denied, unknown } = self;
        let all = count(granted + denied + unknown, "call");

        document.title(format!("The supplied roles refuse {denied} of the {all} of {component}"));
        document.text(format!(
            "On the {server} server, by resource and verb: {granted} allowed, {denied} refused, {unknown} not known."
        ));
        document.findings(findings);
    }
}

impl RoleVerdict {
    /// That of the call which fares worst; `None` for calls to another server.
    pub fn on(calls: &[&ApiCallFact], roles: &SuppliedRoles) -> Option<Self> {
        let on_server = calls.iter().filter(|call| call.server == Some(roles.server()));
        let each = on_server.map(|call| match roles.answer(call) {
            RoleAnswer::Refused(limit) => (0, Status::Denied, limit.map(|(_, line)| line)),
            RoleAnswer::Unknown(doubt) => (1, Status::Unknown, doubt.map(|(_, line)| line)),
            RoleAnswer::Allowed(line) => (2, Status::Granted, line),
        });
        each.min_by_key(|(rank, ..)| *rank).map(|(_, status, line)| Self { status, input: line.cloned() })
    }
}
