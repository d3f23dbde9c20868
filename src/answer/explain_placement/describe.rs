//! The explanation of a placement, for people.

use itertools::Itertools;

use super::PlacementExplanation;
use super::rows::{BindingSummary, ClusterRow, EvidenceRow, ReplicaDivision};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::answer::explanation::spelled;
use crate::karmada::placement::diagnosis::Observed;
use crate::karmada::placement::division::Share;
use crate::wording::count;

impl Report for PlacementExplanation {
    fn describe(&self, document: &mut Document) {
        match &self.binding {
            Some(binding) => binding.describe(document),
            None => document.title("Before the binding"),
        }
        self.propagation.iter().for_each(|row| row.describe(document));

        if let Some(first) = self.terms.first() {
            document.heading("Terms of clusterAffinities, in order");
            document.table(&[], self.terms.iter().map(|term| [Cell::text(&term.name), spelled(term.state)]));
            document.places([(&first.at, "starts at the term that the status names, or else at the first")]);
        }

        let columns = ["Cluster", "Observed", "Replicas", "Policy", "Weight", "Expected"];
        document.heading(
            self.foreseen_for
                .as_ref()
                .map_or("Clusters".to_owned(), |what| format!("Clusters, if there were a binding for {what}")),
        );
        document.table(&columns, self.clusters.iter().map(ClusterRow::cells));

        let reasons = self.clusters.iter().flat_map(ClusterRow::reason_lines).collect_vec();
        if !reasons.is_empty() {
            document.heading("Why");
            document.table(&["Cluster", "Filter", "Outcome", "Source", "Reason"], reasons);
        }

        if let Some(replicas) = &self.replicas {
            replicas.describe(document);
        }
        if !self.evidence.is_empty() {
            document.heading("Evidence");
            document.table(&[], self.evidence.iter().map(EvidenceRow::cells));
        }

        document.heading("Notes");
        document.list(&self.notes);
        self.basis.describe(document);
    }
}

impl BindingSummary {
    fn describe(&self, document: &mut Document) {
        let Self { workload, targets, .. } = self;
        let workload_key = key(&workload.namespace, &workload.name);
        let facts = [
            ("Workload", format!("`{} {} {workload_key}`", workload.api_version, workload.kind)),
            ("UID", self.uid.clone().unwrap_or("not given".to_owned())),
            ("Generation", self.generation.map_or("not given".to_owned(), |number| number.to_string())),
            ("Targets", format!("{} in `spec.clusters`", count(targets.len(), "cluster"))),
        ];

        document.title(format!("{} `{}`", self.kind, key(&self.namespace, &self.name)));
        document.table(&[], facts.map(|(name, value)| [Cell::text(name), Cell::text(value)]));
    }
}

fn key(namespace: &Option<String>, name: &String) -> String {
    namespace.iter().chain([name]).join("/")
}

impl ClusterRow {
    fn cells(&self) -> [Cell; 6] {
        let expected = self.expected_replicas.map(|Share { least, most }| [least, most].iter().dedup().join(" or "));
        [
            Cell::text(&self.name),
            if self.observed == Observed::Unknown { Cell::text("") } else { spelled(self.observed) },
            Cell::text(self.replicas.iter().join("")),
            spelled(self.policy),
            Cell::text(self.weight.iter().join("")),
            Cell::text(expected.unwrap_or_default()),
        ]
    }

    fn reason_lines(&self) -> Vec<[Cell; 5]> {
        let mut lines = Vec::new();
        for reason in self.reasons.iter().chain(&self.exemptions) {
            lines.push(self.line(&reason.filter, spelled(reason.outcome), Cell::at(&reason.at), &reason.message));
        }

        if let Some(name) = &self.overflow {
            let why = format!("it matches only the overflow `{name}`");
            lines.push(self.line("", Cell::text("overflow"), Cell::text(""), &why));
        }
        if let Some(rejection) = &self.rejection {
            lines.push(self.line("", Cell::text("rejected"), Cell::text(&rejection.input), &rejection.says));
        }
        lines
    }

    fn line(&self, filter: &str, outcome: Cell, source: Cell, why: &str) -> [Cell; 5] {
        [Cell::text(&self.name), Cell::text(filter), outcome, source, Cell::text(why)]
    }
}

impl ReplicaDivision {
    fn describe(&self, document: &mut Document) {
        let agreement = match self.agrees {
            Some(true) => "the observed counts agree",
            Some(false) => "the observed counts differ, so they came from other inputs than these",
            None => "",
        };

        document.heading(format!("Replicas: {}", self.total));
        document.text(&self.explanation);
        document.places([(&self.at, agreement)]);
    }
}

impl EvidenceRow {
    fn cells(&self) -> [Cell; 2] {
        let stale = self.stale_because.iter().map(|why| format!(" [stale: {why}]")).join("");
        [Cell::text(&self.input), Cell::text(format!("{}{stale}", self.says))]
    }
}
