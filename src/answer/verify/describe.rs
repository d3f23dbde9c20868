//! A verification, laid out for people.

use itertools::Itertools;

use super::Verification;
use super::observed::{Lease, Observed};
use super::prediction::{ControllerState, State};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::rules::Finding;
use crate::wording::count;

impl Report for Verification {
    fn describe(&self, document: &mut Document) {
        let verdict = if self.prediction.starts { "accepts" } else { "does not start with" };
        let arguments = match self.arguments {
            Some(_) if self.prediction.starts && self.has_open_word => "those of these arguments that are known",
            Some(_) => "these arguments",
            None => "its default arguments",
        };
        let has_exited = self.log.as_ref().is_some_and(|log| log.exit.is_some());
        let exit = if has_exited && self.prediction.starts { ", but exits in the log" } else { "" };
        document.title(format!("{} {verdict} {arguments}{exit}", self.component));
        document.text(format!("Build: {}.", self.build.description));
        document.findings(&self.prediction.findings);
        self.describe_controllers(document);
        self.prediction.served.describe(document);
        self.contract.iter().for_each(|contract| contract.describe(document));

        document.heading("Evidence");
        match &self.log {
            Some(log) => log.describe(document),
            None => document.text("This is predicted from source. Nothing here proves that a controller is running."),
        }
        if self.log.is_some() && self.arguments.is_none() {
            document
                .text("No arguments were supplied, so the prediction is for the defaults and may differ from the log.");
        }
        if !self.missing_evidence.is_empty() {
            document.text("These commands only read, and collect what is missing for --manifest and --log:");
            document.code("sh", &self.missing_evidence);
        }
    }

    fn findings(&self) -> Option<&[Finding]> {
        Some(&self.prediction.findings)
    }
}

impl Verification {
    fn describe_controllers(&self, document: &mut Document) {
        let all = &self.prediction.controllers;
        let shown = all.iter().filter(|state| self.names.is_empty() || self.names.contains(&state.name)).collect_vec();
        if shown.is_empty() {
            return;
        }
        let tally = [State::Started, State::Skipped, State::Disabled].map(|wanted| {
            format!("{} {}", all.iter().filter(|found| found.state == Some(wanted)).count(), wanted.name())
        });
        document.heading(format!("Controllers: {}", tally.join(", ")));
        let cells = |found: &ControllerState| {
            let observed = found.observed.map_or(if self.log.is_some() { "not logged" } else { "" }, State::name);
            let state = found.state.map_or("unknown", State::name);
            [
                Cell::text(&found.name),
                Cell::text(state),
                Cell::text(observed),
                Cell::at(&found.at),
                Cell::text(&found.why),
            ]
        };
        let rows = shown.into_iter().sorted_by_key(|found| found.state).map(cells);
        document.table(&["Controller", "Predicted", "Observed", "Where", "Why"], rows);
    }
}

impl Observed {
    fn describe(&self, document: &mut Document) {
        if self.other_starts > 0 {
            document.text(format!(
                "This is the start at {}; the log has {} besides.",
                self.input,
                count(self.other_starts, "start")
            ));
        }
        document.text(match self.lease {
            Some(Lease::Acquired) => "The lease was acquired.",
            Some(Lease::Lost) => "The lease was lost, which ends the process.",
            Some(Lease::Attempted) => "The lease was not acquired. \"Started\" is logged before leader election, so this replica may be on standby.",
            None => "The log says nothing of a lease. \"Started\" is logged before leader election, and alone proves only setup.",
        });
        document.text(match self.working.len() {
            0 => "No reconciler logged that its workers began.".to_owned(),
            working => format!("The workers of {} began.", count(working, "reconciler")),
        });
    }
}
