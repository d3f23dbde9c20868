//! The explanation of a placement, for people.

use itertools::Itertools;

use super::{Explanation, Identity, Row};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::answer::explanation::spelled;
use crate::karmada::placement::division::Share;
use crate::wording::count;

impl Report for Explanation {
    fn describe(&self, document: &mut Document) {
        self.binding.describe(document);
        if let Some(first) = self.terms.first() {
            document.heading("Terms of clusterAffinities, in order");
            document.table(&[], self.terms.iter().map(|term| [Cell::text(&term.name), spelled(term.state)]));
            document.places([(&first.at, "starts at the term that the status names, or else at the first")]);
        }
        document.heading("Clusters");
        document.table(
            &["Cluster", "Observed", "Replicas", "Policy", "Weight", "Expected"],
            self.clusters.iter().map(Row::cells),
        );
        let reasons = self.clusters.iter().flat_map(Row::reason_cells).collect_vec();
        if !reasons.is_empty() {
            document.heading("Why");
            document.table(&["Cluster", "Filter", "Outcome", "Source", "Reason"], reasons);
        }
        if let Some(replicas) = &self.replicas {
            document.heading(format!("Replicas: {}", replicas.total));
            document.text(&replicas.explanation);
            let agreement = replicas.agrees.map_or("", |agrees| match agrees {
                true => "the observed counts agree",
                false => "the observed counts differ, so they came from other inputs than these",
            });
            document.places([(&replicas.at, agreement)]);
        }
        if !self.evidence.is_empty() {
            document.heading("Evidence");
            let cells = |found: &super::Evidence| {
                let stale = found.stale_because.iter().map(|why| format!(" [stale: {why}]")).join("");
                [Cell::text(&found.input), Cell::text(format!("{}{stale}", found.says))]
            };
            document.table(&[], self.evidence.iter().map(cells));
        }
        document.heading("Notes");
        document.list(&self.notes);
        self.basis.describe(document);
    }
}

impl Identity {
    fn describe(&self, document: &mut Document) {
        let key = |namespace: &Option<String>, name| namespace.iter().chain([name]).join("/");
        let Self { workload, targets, .. } = self;
        document.title(format!("{} `{}`", self.kind, key(&self.namespace, &self.name)));
        let facts = [
            (
                "Workload",
                format!("`{} {} {}`", workload.api_version, workload.kind, key(&workload.namespace, &workload.name)),
            ),
            ("UID", self.uid.clone().unwrap_or("not given".to_owned())),
            ("Generation", self.generation.map_or("not given".to_owned(), |number| number.to_string())),
            ("Targets", format!("{} in `spec.clusters`", count(targets.len(), "cluster"))),
        ];
        document.table(&[], facts.map(|(name, value)| [Cell::text(name), Cell::text(value)]));
    }
}

impl Row {
    fn cells(&self) -> [Cell; 6] {
        let share = |Share { least, most }| [least, most].iter().dedup().join(" or ");
        [
            Cell::text(&self.name),
            spelled(self.observed),
            Cell::text(self.replicas.iter().join("")),
            spelled(self.policy),
            Cell::text(self.weight.iter().join("")),
            Cell::text(self.expected_replicas.map(share).unwrap_or_default()),
        ]
    }

    fn reason_cells(&self) -> impl Iterator<Item = [Cell; 5]> {
        let line = |filter: &str, outcome, source, text: &str| {
            [Cell::text(&self.name), Cell::text(filter), outcome, source, Cell::text(text)]
        };
        let reasons = self.reasons.iter().chain(&self.exemptions);
        let rejection = self
            .rejection
            .as_ref()
            .map(|found| line("", Cell::text("rejected"), Cell::text(&found.input), &found.says));
        let overflow = self.overflow.as_ref().map(|name| {
            line("", Cell::text("overflow"), Cell::text(""), &format!("it matches only the overflow `{name}`"))
        });
        reasons
            .map(move |reason| line(&reason.filter, spelled(reason.outcome), Cell::at(&reason.at), &reason.message))
            .chain(overflow)
            .chain(rejection)
    }
}
