//! The wording of `karmap rbac`.

use itertools::Itertools;

use super::{AccessRow, Rbac, UnusedGrant};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::model::api::qualified;
use crate::model::api::verdict::{Status, Verdict};
use crate::model::install::{Access, Identity};
use crate::rules::Finding;
use crate::wording::{and_list, count, counted, folded_list};

impl Report for Rbac {
    fn describe(&self, document: &mut Document) {
        if let Some(check) = &self.supplied {
            return check.describe(document, &self.findings);
        }
        if !self.roles.is_empty() {
            return document.file("yaml", self.roles.iter().flat_map(|role| role.lines()));
        }
        if self.access.is_empty() {
            document.text("No API call was found.");
        }

        let by_component = self.access.chunk_by(|a, b| a.component == b.component);
        let tallies = by_component.clone().map(|rows| (rows[0].component.as_str(), tally(rows)));
        document.summary(tallies.chain([("Not granted", counted([(self.findings.len(), "finding", ", at the end")]))]));

        for rows in by_component {
            self.describe_component(document, rows);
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

impl Rbac {
    fn describe_component(&self, document: &mut Document, rows: &[AccessRow]) {
        let component = &rows[0].component;
        document.title(component);

        let identities =
            self.identities.iter().filter(|found| found.component == *component).map(|found| &found.identity);
        for rows in rows.chunk_by(|a, b| a.server == b.server) {
            let on_server = identities.clone().filter(|identity| identity.server.to_string() == rows[0].server);
            describe_server(document, rows, &on_server.collect_vec());
        }

        let unused = self.unused.iter().filter(|grant| grant.component == *component).collect_vec();
        if !unused.is_empty() {
            document.heading("Granted, and needed by no call of a known kind");
            document.table(&["Resource", "Verbs", "Method", "Rule"], unused.into_iter().map(unused_cells));
        }
    }
}

fn tally(rows: &[AccessRow]) -> String {
    let by_server = rows.chunk_by(|a, b| a.server == b.server).map(|rows| {
        let resources = rows.iter().map(|row| (&row.group, &row.resource)).unique().count();
        format!("{} on the {} server", count(resources, "resource"), rows[0].server)
    });
    format!("calls {}", and_list(by_server))
}

fn unused_cells(UnusedGrant { group, resource, verbs, method, at, .. }: &UnusedGrant) -> [Cell; 4] {
    [Cell::text(qualified(group, resource)), Cell::text(verbs.join(", ")), Cell::text(method), Cell::at(at)]
}

#[derive(PartialEq)]
enum Privilege {
    Unrestricted,
    Restricted,
    None,
    Unknown,
}

fn rights_of(identity: &Identity) -> Privilege {
    match identity.allows("*", "*", "*") {
        _ if identity.is_unrestricted() => Privilege::Unrestricted,
        Access::Granted(_) => Privilege::Unrestricted,
        _ if !identity.grants.is_empty() => Privilege::Restricted,
        Access::Denied(_) => Privilege::None,
        _ => Privilege::Unknown,
    }
}

fn identity_cells(identity: &Identity) -> [Cell; 4] {
    let rights = match rights_of(identity) {
        Privilege::Unrestricted => "unrestricted",
        Privilege::Restricted => "restricted",
        Privilege::None => "none",
        Privilege::Unknown => "",
    };
    [Cell::text(&identity.method), Cell::text(&identity.who), Cell::text(rights), Cell::at(&identity.at)]
}

/// Each of `rows` has a verdict for each of `identities`, in their order.
fn describe_server(document: &mut Document, rows: &[AccessRow], identities: &[&Identity]) {
    document.heading(format!("On the {} server", rows[0].server));
    document.table(&["Method", "Identity", "Rights", "Where"], identities.iter().copied().map(identity_cells));

    // Only a restricted identity has anything to say of a single call.
    let restricted = identities.iter().positions(|identity| rights_of(identity) == Privilege::Restricted).collect_vec();
    let methods = restricted.iter().map(|&index| format!("Granted by {}", identities[index].method)).collect_vec();

    let mut header = vec!["Resource", "Verbs", "First call"];
    header.extend(methods.iter().map(String::as_str).chain(["Controllers"]));

    let by_resource = rows.chunk_by(|a, b| (&a.group, &a.resource) == (&b.group, &b.resource));
    document.text("");
    document.table(&header, by_resource.flat_map(|rows| resource_lines(rows, &restricted)));
}

/// Verbs that are first called at one place, and that fare alike, share a line.
fn resource_lines(rows: &[AccessRow], restricted: &[usize]) -> Vec<Vec<Cell>> {
    let verdicts = |row: &AccessRow| restricted.iter().map(|&index| row.grants[index].clone()).collect_vec();
    let by_place = rows.iter().into_group_map_by(|row| &row.at).into_values().sorted_by_key(|same| &same[0].verb);

    let mut lines = Vec::new();
    for same_place in by_place {
        let alike = same_place.chunk_by(|a, b| verdicts(a) == verdicts(b));
        lines.extend(alike.map(|rows| line(rows, verdicts(rows[0]))));
    }
    lines
}

fn line(rows: &[&AccessRow], verdicts: Vec<Verdict>) -> Vec<Cell> {
    let mut cells = vec![
        Cell::text(qualified(&rows[0].group, &rows[0].resource)),
        Cell::text(rows.iter().map(|row| &row.verb).join(", ")),
        Cell::at(&rows[0].at),
    ];

    cells.extend(verdicts.into_iter().map(|verdict| match verdict.status {
        Status::Denied => Cell::text("nothing"),
        Status::Unknown => Cell::text("unknown"),
        Status::Granted | Status::Unrestricted => Cell::At(verdict.at),
    }));
    cells.push(Cell::text(folded_list(rows.iter().flat_map(|row| &row.controllers), 2)));
    cells
}
