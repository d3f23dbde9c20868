//! Deployments side by side: a column for each, and a row for each thing that is true of any.

use itertools::Itertools;

use super::{Deployments, Row};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::answer::graph::{Graph, Kind};
use crate::answer::verify::prediction::State;
use crate::model::install::{Identity, Who};
use crate::rules::Finding;
use crate::wording::some_of;

/// A topic, and what is said of it.
type Statement = (&'static str, String);

/// In the order shown. Other topics follow as they come.
const LEADING_TOPICS: [&str; 6] = ["Started", "Skipped", "Disabled", "Not known", "Gate on", "Gate off"];

impl Report for Deployments {
    fn describe(&self, document: &mut Document) {
        for rows in self.deployments.chunk_by(|a, b| a.component == b.component) {
            document.title(&rows[0].component);
            document.graph(graph(rows));
            let columns = column_names(rows);
            let heads = rows.iter().zip(&columns).map(|(row, column)| {
                let verdict =
                    if row.outcome.as_ref().is_some_and(|outcome| !outcome.starts) { "does not start" } else { "" };
                [Cell::text(column), Cell::text(&row.label), Cell::at(&row.at), Cell::text(verdict)]
            });
            document.table(&["Column", "Method", "Where", ""], heads);
            let mut compare =
                |heading: &str, statements: Vec<Vec<Statement>>| compare(document, heading, &columns, &statements);
            compare("Arguments", rows.iter().map(arguments).collect());
            compare("Controllers and gates", outcomes(rows));
            compare("Runtime contract", rows.iter().map(contract).collect());
        }
        if !self.undeployed.is_empty() {
            document.text(format!("No install method deploys {}.", self.undeployed.join(", ")));
        }
        if !self.findings.is_empty() {
            document.title("Findings");
            document.findings(&self.findings);
        }
    }

    fn findings(&self) -> Option<&[Finding]> {
        Some(&self.findings)
    }
}

/// From each method to the component, and on to who it then is on each server.
fn graph(rows: &[Row]) -> Graph {
    let mut graph = Graph::new(format!("how {} is installed", rows[0].component));
    for row in rows {
        let component = Kind::Controller.node(&row.component);
        graph.path([Kind::Input.node(&row.label).at(row.at.clone()), component.clone()]);
        for Identity { server, who, at, .. } in row.identities.iter().filter(|identity| identity.who != Who::Nobody) {
            graph.path([component.clone(), Kind::Resource.node(format!("{server} server")).with([who]).at(at.clone())]);
        }
    }
    graph
}

/// The last word of each method, numbered where it comes again.
fn column_names(rows: &[Row]) -> Vec<String> {
    let name = |(index, row): (usize, &Row)| {
        let earlier = rows[..index].iter().filter(|other| other.method == row.method).count();
        let method = row.method.to_string();
        let word = method.rsplit([' ', '/']).next().unwrap_or_default();
        if earlier == 0 { word.to_owned() } else { format!("{word}{}", earlier + 1) }
    };
    rows.iter().enumerate().map(name).collect()
}

/// The long text stands last, so that the marks stay together on any screen.
fn compare(document: &mut Document, heading: &str, columns: &[String], statements: &[Vec<Statement>]) {
    let all = statements.iter().flatten().unique().collect_vec();
    if all.is_empty() {
        return;
    }
    let topics = LEADING_TOPICS.into_iter().chain(all.iter().map(|(topic, _)| *topic)).unique().collect_vec();
    let order = |(topic, text): &&Statement| {
        (topics.iter().position(|known| known == topic), topic.is_empty().then(|| text.clone()))
    };
    let cells = |statement: &Statement| {
        let marks = statements.iter().map(|own| Cell::text(if own.contains(statement) { "x" } else { "." }));
        marks.chain([Cell::text(statement.0), Cell::text(&statement.1)]).collect_vec()
    };
    let header = columns.iter().map(String::as_str).chain(["", ""]).collect_vec();
    document.heading(heading);
    document.table(&header, all.iter().copied().sorted_by_key(order).map(cells));
}

fn arguments(row: &Row) -> Vec<Statement> {
    row.arguments.iter().map(|argument| ("", format!("`{}`", argument.text))).collect()
}

fn outcomes(rows: &[Row]) -> Vec<Vec<Statement>> {
    let facts = |row: &Row| {
        let Some(outcome) = row.outcome.as_ref().filter(|outcome| outcome.starts) else { return Vec::new() };
        let topic = |state: &Option<State>| match state {
            Some(State::Started) => "Started",
            Some(State::Skipped) => "Skipped",
            Some(State::Disabled) => "Disabled",
            None => "Not known",
        };
        let controllers = outcome.controllers.iter().map(|(name, state)| (topic(state), name.clone()));
        let gates = outcome.gates.iter();
        controllers
            .chain(gates.map(|(name, is_on)| (if *is_on { "Gate on" } else { "Gate off" }, name.clone())))
            .collect()
    };
    let facts: Vec<Vec<Statement>> = rows.iter().map(facts).collect();
    // Names that are true of the same deployments share a row.
    let holders = |fact: &Statement| (fact.0, facts.iter().map(|own| own.contains(fact)).collect_vec());
    let grouped = |own: &Vec<Statement>| {
        let groups = own.iter().map(holders).unique();
        groups
            .map(|group| {
                let names = own.iter().filter(|fact| holders(fact) == group).map(|(_, name)| name).sorted();
                let is_everywhere = group.1.iter().all(|holds| *holds);
                (group.0, some_of(names, if is_everywhere { 4 } else { usize::MAX }))
            })
            .collect()
    };
    facts.iter().map(grouped).collect()
}

fn contract(row: &Row) -> Vec<Statement> {
    let identity = |identity: &Identity| {
        let Identity { server, who, grants, .. } = identity;
        let roles = grants.iter().map(|grant| format!("`{}`", grant.role));
        let rights = match who {
            _ if identity.is_unrestricted() => "; RBAC does not restrict it".to_owned(),
            Who::Supplied => String::new(),
            _ if grants.is_empty() => "; no role".to_owned(),
            _ => format!("; has {}", some_of(roles, 3)),
        };
        ("Identity", format!("{server}: {who}{rights}"))
    };
    let terms = row.outcome.iter().flat_map(|outcome| &outcome.contract.terms);
    let identities = row.identities.iter().filter(|identity| identity.who != Who::Nobody).map(identity);
    identities.chain(terms.map(|term| (term.topic.name(), term.value.clone()))).collect()
}
