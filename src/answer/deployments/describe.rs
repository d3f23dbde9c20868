//! Deployments side by side: a column for each, and a row for each thing that is true of any.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{DeploymentRow, Deployments};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::answer::graph::{Graph, NodeKind};
use crate::model::install::{Identity, Who};
use crate::model::process::launch::LaunchState;
use crate::rules::Finding;
use crate::wording::{and_list, count, counted, folded_list};

/// A topic, and what is said of it.
type Statement = (&'static str, String);

/// In the order shown. Other topics follow as they come.
const LEADING_TOPICS: [&str; 6] = ["Started", "Skipped", "Disabled", "Not known", "Gate on", "Gate off"];

impl Report for Deployments {
    fn describe(&self, document: &mut Document) {
        document.title("How each component is installed");
        let by_component = self.deployments.chunk_by(|a, b| a.component == b.component);
        let tallies = by_component.clone().map(|rows| (rows[0].component.as_str(), tally(rows)));
        document.summary(tallies.chain([("Findings", counted([(self.findings.len(), "finding", ", at the end")]))]));

        for rows in by_component {
            describe_component(document, rows);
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

fn tally(rows: &[DeploymentRow]) -> String {
    let methods = and_list(rows.iter().map(|row| &row.method));
    let all = rows.iter().map(arguments).collect_vec();
    let differing = all.iter().flatten().unique().filter(|argument| holders(&all, argument).contains(&false)).count();

    match differing {
        0 => format!("by {methods}"),
        _ => format!("by {methods}, which differ in {}", count(differing, "argument")),
    }
}

fn describe_component(document: &mut Document, rows: &[DeploymentRow]) {
    document.title(&rows[0].component);
    document.graph(graph(rows));

    let columns = column_names(rows);
    let heads = rows.iter().zip(&columns).map(|(row, column)| {
        let verdict = if row.outcome.as_ref().is_some_and(|outcome| !outcome.starts) { "does not start" } else { "" };
        [Cell::text(column), Cell::text(&row.label), Cell::at(&row.at), Cell::text(verdict)]
    });
    document.table(&["Column", "Method", "Where", ""], heads);
    document.text("Below, x marks a row that is true of a column, and a dot one that is not.");

    compare(document, "Arguments", &columns, &rows.iter().map(arguments).collect_vec());
    compare(document, "Controllers and gates", &columns, &outcomes(rows));
    compare(document, "Runtime contract", &columns, &rows.iter().map(contract).collect_vec());
}

/// From the component to each method, and on to who that makes it on each server.
fn graph(rows: &[DeploymentRow]) -> Graph {
    let mut graph = Graph::new(format!("how {} is installed", rows[0].component));
    for row in rows {
        let method = NodeKind::Input.declared(&row.label, &row.at);
        graph.path([NodeKind::Controller.node(&row.component), method.clone()]);

        for Identity { server, who, at, .. } in row.identities.iter().filter(|identity| identity.who != Who::Nobody) {
            let identity = NodeKind::Resource.declared(who, at).apart_by(server);
            graph.path([method.clone(), identity.with([format!("on the {server} server")])]);
        }
    }
    graph
}

/// The last word of each method, numbered where it comes again.
fn column_names(rows: &[DeploymentRow]) -> Vec<String> {
    let names = rows.iter().enumerate().map(|(index, row)| {
        let earlier = rows[..index].iter().filter(|other| other.method == row.method).count();
        let method = row.method.to_string();
        let word = method.rsplit([' ', '/']).next().unwrap_or_default();
        if earlier == 0 { word.to_owned() } else { format!("{word}{}", earlier + 1) }
    });
    names.collect()
}

/// The long text stands last, so that the marks stay together on any screen.
fn compare(document: &mut Document, heading: &str, columns: &[String], statements: &[Vec<Statement>]) {
    let all = statements.iter().flatten().unique().collect_vec();
    if all.is_empty() {
        return;
    }

    // Statements without a topic are sorted, and the others stay as they come.
    let topics = LEADING_TOPICS.into_iter().chain(all.iter().map(|(topic, _)| *topic)).unique().collect_vec();
    let ordered = all.into_iter().sorted_by_key(|(topic, text)| {
        (topics.iter().position(|known| known == topic), topic.is_empty().then_some(text))
    });
    let rows = ordered.map(|statement @ (topic, text)| {
        let marks = holders(statements, statement).into_iter().map(Cell::Holds);
        marks.chain([Cell::text(topic), Cell::text(text)]).collect_vec()
    });

    document.heading(heading);
    document.table(&columns.iter().map(String::as_str).chain(["", ""]).collect_vec(), rows);
}

/// For each deployment, whether `statement` is true of it.
fn holders(statements: &[Vec<Statement>], statement: &Statement) -> Vec<bool> {
    statements.iter().map(|own| own.contains(statement)).collect()
}

fn arguments(row: &DeploymentRow) -> Vec<Statement> {
    row.arguments.iter().map(|argument| ("", format!("`{}`", argument.text))).collect()
}

fn outcomes(rows: &[DeploymentRow]) -> Vec<Vec<Statement>> {
    let all = rows.iter().map(controllers_and_gates).collect_vec();
    all.iter().map(|own| grouped(own, &all)).collect()
}

/// One statement for each name.
fn controllers_and_gates(row: &DeploymentRow) -> Vec<Statement> {
    let Some(outcome) = row.outcome.as_ref().filter(|outcome| outcome.starts) else { return Vec::new() };

    let controllers = outcome.controllers.iter().map(|(name, state)| (topic_of(*state), name.clone()));
    let gates = outcome.gates.iter().map(|(name, is_on)| (if *is_on { "Gate on" } else { "Gate off" }, name.clone()));
    controllers.chain(gates).collect()
}

fn topic_of(state: Option<LaunchState>) -> &'static str {
    match state {
        Some(LaunchState::Started) => "Started",
        Some(LaunchState::Skipped) => "Skipped",
        Some(LaunchState::Disabled) => "Disabled",
        None => "Not known",
    }
}

/// Names of which the same is true in the same deployments share a statement.
fn grouped(own: &[Statement], all: &[Vec<Statement>]) -> Vec<Statement> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for statement @ (topic, name) in own {
        groups.entry((*topic, holders(all, statement))).or_default().push(name);
    }

    let statements = groups.into_iter().map(|((topic, holders), names)| {
        let limit = if holders.contains(&false) { usize::MAX } else { 4 };
        (topic, folded_list(names.into_iter().sorted(), limit))
    });
    statements.collect()
}

fn contract(row: &DeploymentRow) -> Vec<Statement> {
    let identities = row.identities.iter().filter(|identity| identity.who != Who::Nobody).map(identity);
    let terms = row.outcome.iter().flat_map(|outcome| &outcome.contract.terms);
    identities.chain(terms.map(|term| (term.topic.name(), term.value.clone()))).collect()
}

fn identity(identity: &Identity) -> Statement {
    let Identity { server, who, grants, .. } = identity;
    let rights = match who {
        _ if identity.is_unrestricted() => "; RBAC does not restrict it".to_owned(),
        Who::Supplied => String::new(),
        _ if grants.is_empty() => "; no role".to_owned(),
        _ => format!("; has {}", folded_list(grants.iter().map(|grant| format!("`{}`", grant.role)), 3)),
    };
    ("Identity", format!("{server}: {who}{rights}"))
}
