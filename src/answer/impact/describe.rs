//! An impact, laid out for a reviewer: what matters most first, and long lists folded.

use indexmap::IndexMap;
use itertools::Itertools;

use super::Impact;
use super::behaviour::{DownstreamRow, names_of};
use super::rows::{AffectedComponent, AffectedController, Link};
use super::surface::{SurfaceRow, noun};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::change::surface::EntryKind;
use crate::karmada::PROFILE;
use crate::rules::Finding;
use crate::wording::{count, some_of};

/// Rows of one table that are shown without unfolding.
const SHOWN_ROWS: usize = 8;

impl Report for Impact {
    fn describe(&self, document: &mut Document) {
        if self.changes.is_empty() {
            return self.describe_empty(document);
        }

        // A change that only does what its diff shows gets one line, with the rest folded under it.
        if !self.has_news && !self.is_planned {
            document.graph(self.graph());
            return document.fold(self.quiet_summary(), |document| {
                document.text(self.origin());
                self.describe_details(document);
            });
        }

        document.title(self.reach_summary());
        document.text(self.origin());
        document.graph(self.graph());
        self.describe_findings(document);
        self.describe_behaviour(document);
        self.describe_surface(document);
        self.describe_companions(document);
        self.describe_details(document);
    }

    fn findings(&self) -> Option<&[Finding]> {
        Some(&self.findings)
    }
}

impl Impact {
    fn describe_empty(&self, document: &mut Document) {
        let why = match self.changed_files {
            0 => "Nothing differs",
            _ => "Only comments, layout, spelling or the order of declarations differ",
        };

        document.graph(self.graph());
        document.text(format!("The change is empty. {why}: {}.", self.compared));
    }

    fn quiet_summary(&self) -> String {
        format!("No finding, and no watch, write, call or API field is added or dropped. {}.", self.reach_summary())
    }

    fn reach_summary(&self) -> String {
        let controllers = self.controllers.iter().map(|found| &found.name).unique().count();
        match (self.components.len(), controllers) {
            (0, _) if !self.surface.is_empty() => "Changes the API".to_owned(),
            (0, _) => "No component was found to be affected".to_owned(),
            (components, 0) => format!("Affects {}", count(components, "component")),
            (components, _) => {
                format!("Affects {} and {}", count(components, "component"), count(controllers, "controller"))
            }
        }
    }

    fn origin(&self) -> String {
        let written = self.changes.iter().filter(|change| change.is_written_code);
        let names = some_of(written.filter_map(|change| change.name.as_ref()).map(|name| format!("`{name}`")), 4);
        format!("From {}{}{names}.", self.compared, if names.is_empty() { "" } else { ": " })
    }

    fn describe_details(&self, document: &mut Document) {
        self.describe_reach(document);
        self.describe_downstream(document);
        self.describe_tests(document);
        self.describe_untested(document);
        self.describe_owners(document);
    }

    fn describe_behaviour(&self, document: &mut Document) {
        let rows = self.behaviour.iter().map(|sentence| vec![Cell::text(&sentence.text), Cell::at(&sentence.at)]);
        section(document, "Behaviour", rows.collect(), "change");
    }

    /// Those who take up the same fields in the same way share a row.
    fn describe_downstream(&self, document: &mut Document) {
        let mut by_words: IndexMap<_, Vec<&DownstreamRow>> = IndexMap::new();
        for rows in self.downstream.chunk_by(|a, b| (&a.user, a.is_only_woken) == (&b.user, b.is_only_woken)) {
            let subjects = some_of(rows.iter().map(|row| &row.words), 3);
            by_words.entry((rows[0].is_only_woken, subjects)).or_default().push(&rows[0]);
        }

        let rows = by_words.into_iter().map(|((_, subjects), rows)| {
            let users = names_of(&PROFILE, &rows.iter().map(|row| row.user.clone()).collect_vec());
            let verb = rows[0].verb(users.len() > 1);
            vec![Cell::text(format!("{} {verb} {subjects}.", some_of(users, 5))), Cell::at(&rows[0].at)]
        });
        section(document, "Downstream of what it writes", rows.collect(), "row");
    }

    fn describe_reach(&self, document: &mut Document) {
        let (running, mut others): (Vec<_>, Vec<_>) = self.components.iter().partition(|found| !found.via.is_empty());
        others.retain(|found| {
            !found.is_client && self.controllers.iter().all(|controller| controller.component != found.name)
        });

        let rows = self.reach_rows(&running);
        if !rows.is_empty() || !others.is_empty() {
            document.heading("Affected");
        }
        table(document, &["Controller", "Component", "Through", "To"], rows, "row");

        document.list(others.iter().map(|found| &found.why).unique().map(|why| {
            let alike = others.iter().filter(|found| found.why == *why);
            format!("{}: {why}", alike.map(|found| short(&found.name)).join(", "))
        }));

        if !self.search_boundaries.is_empty() {
            let names = self.search_boundaries.iter().map(|boundary| boundary.name()).join(", ");
            document.text(format!("Search boundaries: {names}."));
        }
    }

    /// The controllers whose own code changed, then the processes, then the other controllers.
    fn reach_rows(&self, processes: &[&AffectedComponent]) -> Vec<Vec<Cell>> {
        let distinct = self.controllers.iter().unique_by(|found| (&found.name, chain(&found.via)));
        let (own, shared): (Vec<_>, Vec<_>) = distinct.partition(|found| found.is_own);

        let mut rows = own.into_iter().map(|found| self.controller_row(found)).collect_vec();
        rows.extend(processes.iter().map(|found| reach_row("", short(&found.name), &found.via)));
        rows.extend(shared.into_iter().map(|found| self.controller_row(found)));
        rows
    }

    /// A controller that two binaries reach in the same way is one row.
    fn controller_row(&self, controller: &AffectedController) -> Vec<Cell> {
        let way = chain(&controller.via);
        let alike = self.controllers.iter().filter(|other| other.name == controller.name && chain(&other.via) == way);
        let components = alike.map(|other| short(&other.component)).join(", ");

        reach_row(&format!("`{}`", controller.name), &components, &controller.via)
    }

    fn describe_surface(&self, document: &mut Document) {
        if self.surface.iter().all(SurfaceRow::is_behaviour) {
            return;
        }

        let distinct = self.surface.iter().filter(|found| !found.is_behaviour()).unique_by(|found| cause_of(found));

        // Many rows of one kind must not push the only one of another under the fold.
        let counts = self.surface.iter().counts_by(|found| found.kind);
        let ordered = distinct.sorted_by_key(|found| (!found.incompatible, counts[&found.kind] > SHOWN_ROWS));
        let rows = ordered.map(|found| self.surface_row(found)).collect();

        document.heading("API and public surface");
        table(document, &["", "What", "Change", "In", "Where"], rows, "change");
    }

    /// The same difference in several components or kinds is one row.
    fn surface_row(&self, found: &SurfaceRow) -> Vec<Cell> {
        let alike = self.surface.iter().filter(|other| cause_of(other) == cause_of(found));
        let separator = if found.detail.is_empty() { "" } else { ": " };

        vec![
            Cell::text(if found.incompatible { "incompatible" } else { "" }),
            Cell::text(format!(
                "{} {}",
                noun(found.kind),
                some_of(alike.clone().map(|other| format!("`{}`", other.name)), 2)
            )),
            Cell::text(format!("{}{separator}{}", found.change.replace('-', " "), found.detail)),
            Cell::text(some_of(alike.filter_map(|other| other.component.as_deref()).map(short), 3)),
            Cell::at(&found.at),
        ]
    }

    fn describe_findings(&self, document: &mut Document) {
        let first_note = self.findings.partition_point(Finding::is_loud);
        let (loud, notes) = self.findings.split_at(first_note);

        if !self.findings.is_empty() {
            document.heading("Findings");
        }
        document.findings(loud);
        if !notes.is_empty() {
            let summary = format!("{} on what may be deliberate", count(notes.len(), "note"));
            document.fold(summary, |document| document.findings(notes));
        }
    }

    fn describe_companions(&self, document: &mut Document) {
        let rows = self.companions.iter().map(|found| vec![Cell::at(&found.at), Cell::text(&found.label)]);
        section(document, "Not touched, and may need to be", rows.collect(), "place");
    }

    fn describe_tests(&self, document: &mut Document) {
        let testing = &self.testing;
        let commands = testing.narrow_commands();
        if commands.is_empty() && testing.test_packages.is_empty() && testing.e2e.is_empty() {
            return;
        }
        document.heading("Tests, narrowest first");

        let (tests, packages) = (count(testing.tests.len(), "test"), count(commands.len(), "package"));
        document
            .fold(format!("{tests} in {packages} can execute the change"), |document| document.code("sh", commands));

        if let Some(command) = testing.package_command() {
            let packages = testing.test_packages.len();
            let summary = format!("Every package with tests that imports it ({packages}); any of them may still fail");
            document.fold(summary, |document| document.code("sh", [command]));
        }

        if !testing.e2e.is_empty() {
            let summary = format!("{}, for a running Karmada", count(testing.e2e.len(), "end-to-end spec"));
            document.fold(summary, |document| document.code("sh", testing.e2e_commands()));
        }
    }

    fn describe_untested(&self, document: &mut Document) {
        let functions = self.testing.untested.iter();
        let rows = functions.map(|link| vec![Cell::at(&link.at), Cell::text(format!("`{}`", link.name))]);
        let summary = format!("No unit test reaches {}", count(self.testing.untested.len(), "changed function"));
        document.fold(summary, |document| document.table(&[], rows));
    }

    fn describe_owners(&self, document: &mut Document) {
        let rows = self.owners.iter().map(|owners| {
            let approvers = owners.approvers.iter().map(|name| format!("`{name}`")).join(", ");
            vec![Cell::at(&owners.at), Cell::text(approvers)]
        });
        document.fold("Approvers", |document| document.table(&[], rows));
    }
}

fn short(component: &str) -> &str {
    PROFILE.short_name(component)
}

/// One Go field has a row for each kind and path that leads to it.
fn cause_of(row: &SurfaceRow) -> impl Eq + std::hash::Hash {
    let name = if row.kind == EntryKind::ApiField { row.name.rsplit('.').next() } else { Some(&*row.name) };
    (row.kind, name, row.change, &row.detail, row.at.as_ref().filter(|_| row.component.is_none()))
}

fn reach_row(controller: &str, components: &str, via: &[Link]) -> Vec<Cell> {
    let end = Cell::at(via.last().map(|link| &link.at));
    vec![Cell::text(controller), Cell::text(components), Cell::text(chain(via)), end]
}

/// The ends of a chain say the most.
fn chain(via: &[Link]) -> String {
    let names = via.iter().map(|link| format!("`{}`", link.short_name)).collect_vec();

    match &names[..] {
        [first, second, _, .., next_to_last, last] => format!("{first} → {second} → … → {next_to_last} → {last}"),
        _ => names.join(" → "),
    }
}

/// A heading and a table without a header; nothing if there are no rows.
fn section(document: &mut Document, heading: &str, rows: Vec<Vec<Cell>>, noun: &str) {
    if !rows.is_empty() {
        document.heading(heading);
        table(document, &[], rows, noun);
    }
}

/// The first rows, and the others folded.
fn table(document: &mut Document, header: &[&str], mut rows: Vec<Vec<Cell>>, noun: &str) {
    let more = rows.split_off(if rows.len() > SHOWN_ROWS + 2 { SHOWN_ROWS } else { rows.len() });

    document.table(header, rows);
    if !more.is_empty() {
        document.fold(count(more.len(), &format!("more {noun}")), |document| document.table(header, more));
    }
}
