//! An impact, laid out for a reviewer: what matters most first, and long lists folded.

use indexmap::IndexMap;
use itertools::Itertools;

use super::Impact;
use super::behaviour::{DownstreamRow, names_of};
use super::rows::{AffectedComponent, AffectedController, ChangedItem, Link};
use super::surface::{SurfaceRow, noun};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::answer::test_commands::{TestCommands, short_for_packages};
use crate::answer::uses::User;
use crate::change::Edit;
use crate::change::surface::EntryKind;
use crate::rules::Finding;
use crate::wording::{count, counted, folded_list};

/// The rows of a terminal that an impact may take.
const HEIGHT: usize = 60;
/// More differences of one kind than this come after the rarer ones.
const MANY_OF_A_KIND: usize = 8;
const NAMES_IN_SUMMARY: usize = 5;

impl Report for Impact {
    fn describe(&self, document: &mut Document) {
        let commands = self.testing.commands();
        (document.height, document.script) = (Some(HEIGHT), Some(commands.script()));
        document.patched.clone_from(&self.patched);
        if self.changes.is_empty() {
            return self.describe_empty(document);
        }

        // A change that only does what its diff shows needs no more than one line.
        document.is_quiet = !self.has_news && !self.is_planned;
        document.title(if document.is_quiet { self.quiet_summary() } else { self.reach_summary() });
        self.describe_summary(document, &commands);
        document.graph(self.graph());

        self.describe_findings(document);
        self.describe_behaviour(document);
        self.describe_surface(document);
        self.describe_companions(document);
        self.describe_reach(document);
        self.describe_tests(document, &commands);
        self.describe_downstream(document);
        self.describe_notes(document);
        document.fold("End-to-end specs, for a running cluster", |inner| inner.code("sh", commands.short_for_specs()));
        self.describe_untested(document);
        self.describe_changes(document);
        self.describe_owners(document);
        self.describe_importers(document);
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
        format!("No finding, and no watch, write, API call or API field is added or dropped. {}.", self.reach_summary())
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

    fn describe_summary(&self, document: &mut Document, commands: &TestCommands) {
        let written = self.changes.iter().filter(|change| change.is_written_code);
        let names = folded_list(written.filter_map(|change| change.name.as_ref()).map(|name| format!("`{name}`")), 3);

        let packages = format!(" in {}", count(commands.package_count(), "package"));
        let to_run = [(self.testing.tests.len(), "test", &*packages), (self.testing.e2e.len(), "end-to-end spec", "")];

        let sure = self.downstream.iter().filter(|row| row.is_sure);
        let downstream = sure.map(|row| row.user.name.as_deref().unwrap_or(&row.user.component));

        document.summary([
            ("Change", format!("{}{}{names}", self.compared, if names.is_empty() { "" } else { ": " })),
            ("Look at", self.news()),
            ("Controllers", folded_list(self.controllers.iter().map(|found| &found.name), NAMES_IN_SUMMARY)),
            (
                "Components",
                folded_list(
                    self.components.iter().map(|found| self.profile.short_name(&found.name)),
                    NAMES_IN_SUMMARY + 1,
                ),
            ),
            ("Downstream", folded_list(downstream, NAMES_IN_SUMMARY - 1)),
            ("Run", counted(to_run)),
        ]);
    }

    /// What the diff does not show, counted.
    fn news(&self) -> String {
        let surface = self.distinct_surface();
        let incompatible = surface.iter().filter(|found| found.incompatible).count();
        let loud = self.findings.partition_point(Finding::is_loud);

        counted([
            (loud, "finding", ""),
            (self.behaviour.len(), "change", " of behaviour"),
            (incompatible, "incompatible change", ""),
            (surface.len() - incompatible, "change", " of the surface"),
            (self.companions.len(), "place", " that may need to follow"),
            (self.findings.len() - loud, "note", ""),
        ])
    }

    fn describe_behaviour(&self, document: &mut Document) {
        let rows = self.behaviour.iter().map(|sentence| vec![Cell::text(&sentence.text), Cell::at(&sentence.at)]);
        document.section("Behaviour", &[], rows.collect());
    }

    /// Those who take up the same fields in the same way share a row.
    fn describe_downstream(&self, document: &mut Document) {
        let mut by_words: IndexMap<_, Vec<&DownstreamRow>> = IndexMap::new();
        for rows in self.downstream.chunk_by(|a, b| (&a.user, a.verb(false)) == (&b.user, b.verb(false))) {
            let subjects = folded_list(rows.iter().map(|row| &row.words), 3);
            by_words.entry((rows[0].verb(false), subjects)).or_default().push(&rows[0]);
        }

        let rows = by_words.into_iter().map(|((_, subjects), rows)| {
            let users = names_of(self.profile, &rows.iter().map(|row| row.user.clone()).collect_vec());
            let verb = rows[0].verb(users.len() > 1);
            vec![Cell::at(&rows[0].at), Cell::text(format!("{} {verb} {subjects}.", folded_list(users, 5)))]
        });
        if !self.downstream.is_empty() {
            document.heading("Downstream of what it writes");
            document.graph(self.downstream_graph());
            document.table(&[], rows);
        }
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
        document.table(&[], rows);

        document.list(others.iter().map(|found| &found.why).unique().map(|why| {
            let alike = others.iter().filter(|found| found.why == *why);
            format!("{}: {why}", alike.map(|found| self.profile.short_name(&found.name)).join(", "))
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
        rows.extend(
            processes
                .iter()
                .map(|found| reach_row(&format!("the {} process", self.profile.short_name(&found.name)), &found.via)),
        );
        rows.extend(shared.into_iter().map(|found| self.controller_row(found)));
        rows
    }

    /// A controller that two binaries reach in the same way is one row.
    fn controller_row(&self, controller: &AffectedController) -> Vec<Cell> {
        let way = chain(&controller.via);
        let alike = self.controllers.iter().filter(|other| other.name == controller.name && chain(&other.via) == way);
        let users = alike.map(|other| User::new(self.profile, &other.component, Some(&other.name))).collect_vec();

        reach_row(&names_of(self.profile, &users).concat(), &controller.via)
    }

    fn distinct_surface(&self) -> Vec<&SurfaceRow> {
        self.surface.iter().filter(|found| !found.is_behaviour()).unique_by(|found| cause_of(found)).collect()
    }

    fn describe_surface(&self, document: &mut Document) {
        // Many rows of one kind must not push the only one of another out of sight.
        let counts = self.surface.iter().counts_by(|found| found.kind);
        let distinct = self.distinct_surface().into_iter();
        let ordered = distinct.sorted_by_key(|found| (!found.incompatible, counts[&found.kind] > MANY_OF_A_KIND));

        document.section("API and public surface", &[], ordered.map(|found| self.surface_row(found)).collect());
    }

    /// The same difference in several components or kinds is one row.
    fn surface_row(&self, found: &SurfaceRow) -> Vec<Cell> {
        let alike = self.surface.iter().filter(|other| cause_of(other) == cause_of(found));
        let separator = if found.detail.is_empty() { "" } else { ": " };

        let names = folded_list(alike.clone().map(|other| format!("`{}`", other.name)), 2);
        let place = match folded_list(
            alike.filter_map(|other| other.component.as_deref()).map(|name| self.profile.short_name(name)),
            3,
        ) {
            components if components.is_empty() => components,
            components => format!(" in {components}"),
        };

        let warning = if found.incompatible { "Incompatible: " } else { "" };
        let change = format!("{}{place}{separator}{}", found.change.replace('-', " "), found.detail);
        vec![Cell::text(format!("{warning}{} {names} {change}", noun(found.kind))), Cell::at(&found.at)]
    }

    fn describe_findings(&self, document: &mut Document) {
        let loud = &self.findings[..self.findings.partition_point(Finding::is_loud)];
        if !loud.is_empty() {
            document.heading("Findings");
            document.findings(loud);
        }
    }

    fn describe_notes(&self, document: &mut Document) {
        let notes = &self.findings[self.findings.partition_point(Finding::is_loud)..];
        document.fold("Notes on what may be deliberate", |document| document.findings(notes));
    }

    fn describe_companions(&self, document: &mut Document) {
        let rows = self.companions.iter().map(|found| vec![Cell::at(&found.at), Cell::text(&found.label)]);
        document.section("Not touched, and may need to be", &[], rows.collect());
    }

    fn describe_tests(&self, document: &mut Document, commands: &TestCommands) {
        if !self.testing.tests.is_empty() {
            document.heading("Tests that can run it");
            document.code("sh", commands.short_for_tests());
        }
    }

    fn describe_importers(&self, document: &mut Document) {
        let commands = short_for_packages(&self.testing.test_packages);
        let summary = format!("Packages that import it ({}); any may still fail", self.testing.test_packages.len());
        document.fold(summary, |document| document.code("sh", commands));
    }

    /// One row for each file, at its first change.
    fn describe_changes(&self, document: &mut Document) {
        let by_file = self.changes.iter().into_group_map_by(|change| &change.path);
        let ordered =
            by_file.into_iter().sorted_by_key(|(path, all)| (!all.iter().any(|one| one.is_written_code), *path));

        let rows = ordered.map(|(path, changes)| {
            let first = changes.iter().filter_map(|change| change.at.as_ref()).min();
            let place = first.map_or_else(|| Cell::text(format!("`{path}`")), Cell::at);
            [place, Cell::text(change_words(&changes))]
        });
        document.fold("Changed files", |document| document.table(&[], rows));
    }

    fn describe_untested(&self, document: &mut Document) {
        let functions = self.testing.untested.iter();
        let rows = functions.map(|link| vec![Cell::at(&link.at), Cell::text(format!("`{}`", link.name))]);
        let summary = format!("Untested: no unit test reaches {}", count(self.testing.untested.len(), "function"));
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

/// One Go field has a row for each kind and path that leads to it.
fn cause_of(row: &SurfaceRow) -> impl Eq + std::hash::Hash {
    let name = if row.kind == EntryKind::ApiField { row.name.rsplit('.').next() } else { Some(&*row.name) };
    (row.kind, name, row.change, &row.detail, row.at.as_ref().filter(|_| row.component.is_none()))
}

fn change_words(changes: &[&ChangedItem]) -> String {
    let by_verb = changes.iter().into_group_map_by(|item| match item.change {
        Edit::Added => "adds",
        Edit::Modified | Edit::Planned => "changes",
        Edit::Removed => "removes",
    });

    let clauses = by_verb.into_iter().sorted_by_key(|(verb, _)| *verb).map(|(verb, items)| {
        let names =
            items.iter().map(|item| item.name.as_ref().map_or("the file".to_owned(), |name| format!("`{name}`")));
        format!("{verb} {}", folded_list(names, 3))
    });
    clauses.format("; ").to_string()
}

fn reach_row(who: &str, via: &[Link]) -> Vec<Cell> {
    let way = if via.is_empty() { String::new() } else { format!(": {}", chain(via)) };
    vec![Cell::at(via.last().map(|link| &link.at)), Cell::text(format!("{who}{way}"))]
}

/// The ends of a chain say the most.
fn chain(via: &[Link]) -> String {
    let names = via.iter().map(|link| format!("`{}`", link.short_name)).collect_vec();

    match &names[..] {
        [first, _, _, .., last] => format!("{first} → … → {last}"),
        _ => names.join(" → "),
    }
}
