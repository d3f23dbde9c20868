//! What a container promises at run time, set against what its component does with its arguments.

mod pod;
mod ports;

use std::fmt::Display;

use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use crate::manifest::{Container, Doubt, Node, Word, pod_spec};
use crate::model::Checkout;
use crate::model::process::election::Election;
use crate::model::process::launch::Launch;
use crate::rules::{Finding, Rule, Severity};
use crate::source::{Citation, Unresolved};
use crate::supplied::InputLine;

#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Contract {
    pub terms: Vec<Term>,
}

#[derive(Serialize, JsonSchema)]
pub struct Term {
    pub topic: Topic,
    pub value: String,
    /// Absent when the manifest says nothing of it.
    #[serde(flatten)]
    pub place: Option<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    Kubeconfig,
    Account,
    Environment,
    User,
    Privileges,
    Probes,
    Metrics,
    SecurePort,
    LeaderElection,
    Resources,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ContractPlace")]
pub enum Place {
    At(Citation),
    Input(InputLine),
}

impl From<Citation> for Place {
    fn from(at: Citation) -> Self {
        Self::At(at)
    }
}

impl From<InputLine> for Place {
    fn from(line: InputLine) -> Self {
        Self::Input(line)
    }
}

/// A container as it is written, in the checkout or in a user's file.
pub struct Subject<'s, P> {
    pub container: &'s Container<P>,
    /// The words that `Launch` was given first.
    pub arguments: &'s [Word<P>],
    /// `None` for the text of `kubectl describe`.
    pub workload: Option<&'s Node<P>>,
}

struct Reader<'r, 'a, P> {
    subject: &'r Subject<'r, P>,
    launch: &'r mut Launch<'a>,
    terms: Vec<Term>,
    findings: Vec<Finding>,
}

impl Contract {
    /// Also gives the places where the container and the code disagree.
    pub fn read<P: Clone + PartialEq + Into<Place>>(
        checkout: &Checkout,
        subject: &Subject<P>,
        launch: &mut Launch,
    ) -> (Self, Vec<Finding>) {
        checkout.note(subject.container.doubts.iter().map(|Doubt { what, at }| match at.clone().into() {
            Place::At(at) => Unresolved::new(at, what),
            Place::Input(line) => Unresolved::new(launch.startup.command.site.cite(), format!("{line}: {what}")),
        }));

        let mut reader = Reader { subject, launch, terms: Vec::new(), findings: Vec::new() };
        reader.kubeconfigs();
        reader.environment();
        reader.election();
        if let Some((spec, pod)) = subject.container.spec.as_ref().zip(subject.workload.and_then(pod_spec)) {
            reader.account(pod);
            reader.security(spec, pod);
            reader.resources(spec);
            reader.ports(spec);
        }
        reader.terms.sort_by_key(|term| term.topic);
        (Self { terms: reader.terms }, reader.findings)
    }

    pub fn describe(&self, document: &mut Document) {
        document.heading("Runtime contract");
        let place = |term: &Term| match &term.place {
            Some(Place::At(at)) => Cell::at(at),
            Some(Place::Input(line)) => Cell::text(line),
            None => Cell::text(""),
        };
        document.table(
            &[],
            self.terms.iter().map(|term| [Cell::text(term.topic.name()), place(term), Cell::text(&term.value)]),
        );
    }
}

impl<P: Clone + Into<Place>> Reader<'_, '_, P> {
    fn state(&mut self, topic: Topic, at: Option<&P>, value: impl Display) {
        self.terms.push(Term { topic, value: value.to_string(), place: at.cloned().map(Into::into) });
    }

    /// A finding at `at` if that is in the checkout, and otherwise at the flag or command that it concerns.
    fn warn(&mut self, rule: Rule, at: &P, flag: Option<&str>, message: String) {
        let command = &self.launch.startup.command;
        let definition = flag.and_then(|name| command.flag(name)).map(|flag| flag.site().cite());
        let finding = |at| Finding::new(Severity::Warning, rule, at, format!("{}: {message}", command.component.name));
        self.findings.push(match at.clone().into() {
            Place::At(at) => definition.into_iter().fold(finding(at), |finding, at| finding.related("the flag", at)),
            Place::Input(line) => finding(definition.unwrap_or_else(|| command.site.cite())).supplied(Some(&line)),
        });
    }

    /// Where the arguments last give a flag.
    fn mention(&self, flag: &str) -> Option<P> {
        Some(self.subject.arguments.get(self.launch.arguments.of(flag).next_back()?.index)?.at.clone())
    }

    fn election(&mut self) {
        if !self.launch.starts() {
            return;
        }
        let election = Election::of(&self.launch.startup);
        let replicas = self.subject.workload.and_then(|workload| workload.get(&["spec", "replicas"]));
        let count = replicas.and_then(Node::as_integer);
        let copies = count.map(|count| format!("; {}", crate::wording::count(count as usize, "replica")));
        self.state(
            Topic::LeaderElection,
            replicas.map(|node| &node.at),
            format!("{election}{}", copies.unwrap_or_default()),
        );
        if let (Election::Off, Some(replicas), Some(count @ 2..)) = (election, replicas, count) {
            let message = format!("{count} replicas run with leader election off, so all of them work at once");
            self.warn(Rule::ReplicasWithoutElection, &replicas.at, None, message);
        }
    }
}

impl Topic {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kubeconfig => "Kubeconfig",
            Self::Account => "Account",
            Self::Environment => "Environment",
            Self::User => "User",
            Self::Privileges => "Privileges",
            Self::Probes => "Probes",
            Self::Metrics => "Metrics",
            Self::SecurePort => "Secure port",
            Self::LeaderElection => "Leader election",
            Self::Resources => "Resources",
        }
    }
}
