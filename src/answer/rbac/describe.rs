//! The wording of `karmap rbac`.

use itertools::Itertools;

use super::{AccessRow, Rbac, UnusedGrant};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::model::api::qualified;
use crate::model::api::verdict::Status;
use crate::model::install::{Access, Identity};
use crate::rules::Finding;
use crate::wording::some_of;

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

fn describe_server(document: &mut Document, rows: &[AccessRow], identities: &[&Identity]) {
    document.heading(format!("On the {} server", rows[0].server));
    let allows_all = |identity: &Identity| {
        identity.is_unrestricted() || matches!(identity.allows("*", "*", "*"), Access::Granted(_))
    };
    let reach = |identity: &Identity| match identity.grants.is_empty() {
        _ if allows_all(identity) => "unrestricted",
        false => "restricted",
        true if matches!(identity.allows("*", "*", "*"), Access::Denied(_)) => "none",
        true => "",
    };
    let cells = |identity: &&Identity| {
        [Cell::text(&identity.method), Cell::text(&identity.who), Cell::text(reach(identity)), Cell::at(&identity.at)]
    };
    document.table(&["Method", "Identity", "Rights", "Where"], identities.iter().map(cells));

    // Only a restricted identity has anything to say of a single call.
    let restricted = identities.iter().positions(|identity| reach(identity) == "restricted").collect_vec();
    let methods = restricted.iter().map(|&index| format!("Granted by {}", identities[index].method)).collect_vec();
    let verdicts = |row: &AccessRow| {
        restricted.iter().map(|&index| (row.grants[index].status, row.grants[index].at.clone())).collect_vec()
    };
    let cells = |rows: &[AccessRow]| {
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
