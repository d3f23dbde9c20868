//! An impact, laid out for a reviewer: what matters most first, and long lists folded.

use itertools::Itertools;

use super::reach::Link;
use super::surface::Difference;
use super::{Affected, Impact};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::rules::{Finding, Severity};
use crate::wording::{count, some_of};

/// Rows of one table that are shown without unfolding.
const SHOWN: usize = 8;

fn short(component: &str) -> &str {
    component.trim_start_matches("karmada-")
}

/// The ends of a chain say the most.
fn chain(via: &[Link]) -> String {
    let names = via.iter().map(|link| format!("`{}`", link.name.rsplit('.').next().unwrap_or_default())).collect_vec();
    if names.len() > 4 {
        [&names[..2], &["…".to_owned()], &names[names.len() - 2..]].concat().join(" → ")
    } else {
        names.join(" → ")
    }
}

/// The first rows, and the others folded.
fn table(document: &mut Document, header: &[&str], mut rows: Vec<Vec<Cell>>, noun: &str) {
    let more = rows.split_off(if rows.len() > SHOWN + 2 { SHOWN } else { rows.len() });
    document.table(header, rows);
    if !more.is_empty() {
        document.fold(count(more.len(), &format!("more {noun}")), |document| document.table(header, more));
    }
}

impl Report for Impact {
    fn describe(&self, document: &mut Document) {
        if self.changes.is_empty() {
            document.title("The change is empty");
            document.graph(self.graph());
            let why = if self.changed_files == 0 {
                "Nothing differs"
            } else {
                "Only comments, layout, spelling or the order of declarations differ"
            };
            return document.text(format!("{why}: {}.", self.compared));
        }
        let controllers = self.controllers.iter().map(|found| &found.name).unique().count();
        document.title(match (self.components.len(), controllers) {
            (0, _) => "No component was found to be affected".to_owned(),
            (components, 0) => format!("Affects {}", count(components, "component")),
            (components, controllers) => {
                format!("Affects {} and {}", count(components, "component"), count(controllers, "controller"))
            }
        });
        let declarations = self
            .changes
            .iter()
            .filter(|change| change.is_written_code)
            .filter_map(|change| change.name.as_ref())
            .map(|name| format!("`{name}`"));
        let declarations = Some(some_of(declarations, 4))
            .filter(|names| !names.is_empty())
            .map(|names| format!(": {names}"))
            .unwrap_or_default();
        document.text(format!("From {}{declarations}.", self.compared));
        document.graph(self.graph());
        self.describe_reach(document);
        self.describe_surface(document);
        self.describe_findings(document);
        if !self.companions.is_empty() {
            document.heading("Not touched, and may need to be");
            table(
                document,
                &[],
                self.companions.iter().map(|found| vec![Cell::at(&found.at), Cell::text(&found.label)]).collect(),
                "place",
            );
        }
        self.describe_tests(document);
        if !self.owners.is_empty() {
            document.heading("Approvers");
            let row = |owners: &super::owners::Owners| {
                vec![
                    Cell::at(&owners.at),
                    Cell::text(owners.approvers.iter().map(|name| format!("`{name}`")).join(", ")),
                ]
            };
            table(document, &[], self.owners.iter().map(row).collect(), "file");
        }
    }

    fn findings(&self) -> Option<&[Finding]> {
        Some(&self.findings)
    }
}

impl Impact {
    fn describe_reach(&self, document: &mut Document) {
        // A controller that two binaries reach in the same way is one row.
        let same = |a: &Affected, b: &Affected| a.name == b.name && chain(&a.via) == chain(&b.via);
        let controller = |found: &Affected| {
            let components = self
                .controllers
                .iter()
                .filter(|other| same(found, other))
                .map(|other| short(&other.component))
                .join(", ");
            vec![
                Cell::text(format!("`{}`", found.name)),
                Cell::text(components),
                Cell::text(chain(&found.via)),
                Cell::at(found.via.last().map(|link| &link.at)),
            ]
        };
        let (own, shared): (Vec<_>, Vec<_>) =
            self.controllers.iter().unique_by(|found| (&found.name, chain(&found.via))).partition(|found| found.is_own);
        let (running, others): (Vec<_>, Vec<_>) = self.components.iter().partition(|found| !found.via.is_empty());
        let processes = running.iter().map(|found| {
            vec![
                Cell::text(""),
                Cell::text(short(&found.name)),
                Cell::text(chain(&found.via)),
                Cell::at(found.via.last().map(|link| &link.at)),
            ]
        });
        let rows =
            own.into_iter().map(controller).chain(processes).chain(shared.into_iter().map(controller)).collect_vec();
        let others = others
            .into_iter()
            .filter(|found| self.controllers.iter().all(|controller| controller.component != found.name))
            .collect_vec();
        if !rows.is_empty() || !others.is_empty() {
            document.heading("Affected");
        }
        table(document, &["Controller", "Component", "Through", "To"], rows, "row");
        let reasons = others.iter().map(|found| &found.why).unique();
        document.list(reasons.map(|why| {
            format!(
                "{}: {why}",
                others.iter().filter(|found| found.why == *why).map(|found| short(&found.name)).join(", ")
            )
        }));
        if !self.search_boundaries.is_empty() {
            document.text(format!(
                "Search boundaries: {}.",
                self.search_boundaries.iter().map(|boundary| boundary.name()).join(", ")
            ));
        }
    }

    fn describe_surface(&self, document: &mut Document) {
        if self.surface.is_empty() {
            return;
        }
        let key = |found: &Difference| (found.kind.clone(), found.name.clone(), found.change, found.detail.clone());
        let row = |found: &Difference| {
            let components = some_of(
                self.surface.iter().filter(|other| key(other) == key(found)).map(|other| short(&other.component)),
                3,
            );
            let change = [found.change.replace('-', " "), found.detail.clone()]
                .into_iter()
                .filter(|text| !text.is_empty())
                .join(": ");
            let what = format!("{} `{}`", found.kind.replace('-', " "), found.name);
            [if found.incompatible { "incompatible" } else { "" }.to_owned(), what, change, components]
                .map(Cell::Text)
                .into_iter()
                .chain([Cell::at(&found.at)])
                .collect()
        };
        document.heading("Public surface");
        table(
            document,
            &["", "What", "Change", "In", "Where"],
            self.surface.iter().unique_by(|found| key(found)).map(row).collect(),
            "change",
        );
    }

    fn describe_findings(&self, document: &mut Document) {
        let (loud, notes) =
            self.findings.split_at(self.findings.partition_point(|finding| finding.severity != Severity::Note));
        if !self.findings.is_empty() {
            document.heading("Findings");
        }
        document.findings(loud);
        if !notes.is_empty() {
            document.fold(format!("{} on what may be deliberate", count(notes.len(), "note")), |document| {
                document.findings(notes)
            });
        }
    }

    fn describe_tests(&self, document: &mut Document) {
        let testing = &self.testing;
        if testing.test_packages.is_empty() && testing.e2e.is_empty() && testing.untested.is_empty() {
            return;
        }
        document.heading("Tests, narrowest first");
        let commands = testing.narrow_commands();
        let summary = format!(
            "{} in {} can execute the change",
            count(testing.tests.len(), "test"),
            count(commands.len(), "package")
        );
        match commands.iter().map(String::len).sum::<usize>() {
            0 => {}
            1..400 => {
                document.text(summary + ":");
                document.code("sh", commands);
            }
            _ => document.fold(summary, |document| document.code("sh", commands)),
        }
        if let Some(command) = testing.package_command() {
            let summary = format!(
                "Every package with tests that imports it ({}); any of them may still fail",
                testing.test_packages.len()
            );
            document.fold(summary, |document| document.code("sh", [command]));
        }
        if !testing.e2e.is_empty() {
            document
                .fold(format!("{}, for a running Karmada", count(testing.e2e.len(), "end-to-end spec")), |document| {
                    document.code("sh", testing.e2e_commands())
                });
        }
        if !testing.untested.is_empty() {
            document.heading("No unit test reaches");
            table(
                document,
                &[],
                testing
                    .untested
                    .iter()
                    .map(|link| vec![Cell::at(&link.at), Cell::text(format!("`{}`", link.name))])
                    .collect(),
                "function",
            );
        }
    }
}
