//! A verification, laid out for people.

use itertools::Itertools;

use super::Verification;
use super::observed::{Lease, LogObservation};
use super::prediction::{ControllerState, PluginState};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::model::process::launch::LaunchState;
use crate::rules::Finding;
use crate::wording::count;

impl Report for Verification {
    fn describe(&self, document: &mut Document) {
        document.title(self.title());
        document.text(format!("Build: {}.", self.build.description));
        document.findings(&self.prediction.findings);

        self.describe_components(document);
        self.describe_controllers(document);
        self.describe_plugins_and_storage(document);
        self.contract.iter().for_each(|contract| contract.describe(document));
        self.describe_evidence(document);
    }

    fn findings(&self) -> Option<&[Finding]> {
        Some(&self.prediction.findings)
    }
}

impl Verification {
    fn title(&self) -> String {
        let starts = self.prediction.starts;
        let verdict = if starts { "accepts" } else { "does not start with" };
        let arguments = match self.arguments {
            Some(_) if starts && self.has_open_argument => "those of these arguments that are known",
            Some(_) => "these arguments",
            None => "its default arguments",
        };

        let has_exited = self.log.as_ref().is_some_and(|log| log.exit.is_some());
        let exit = if has_exited && starts { ", but exits in the log" } else { "" };
        format!("{} {verdict} {arguments}{exit}", self.component)
    }

    fn describe_components(&self, document: &mut Document) {
        if self.components.len() < 2 {
            return;
        }

        document.heading("Components");
        let verdict = |starts| if starts { "accepts its arguments" } else { "does not start" };
        document.table(
            &[],
            self.components.iter().map(|one| [Cell::text(&one.component), Cell::text(verdict(one.starts))]),
        );
        document.text(format!("What follows is about {}; --component chooses another.", self.component));
    }

    fn describe_evidence(&self, document: &mut Document) {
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

    fn describe_controllers(&self, document: &mut Document) {
        let all = &self.prediction.controllers;
        let shown = all.iter().filter(|state| self.names.is_empty() || self.names.contains(&state.name)).collect_vec();
        if shown.is_empty() {
            return;
        }

        let tally = [LaunchState::Started, LaunchState::Skipped, LaunchState::Disabled].map(|wanted| {
            format!("{} {}", all.iter().filter(|found| found.state == Some(wanted)).count(), wanted.name())
        });
        document.heading(format!("Controllers: {}", tally.join(", ")));

        let rows = shown.into_iter().sorted_by_key(|found| found.state).map(|found| self.controller_cells(found));
        document.table(&["Controller", "Predicted", "Observed", "Where", "Why"], rows);
    }

    fn controller_cells(&self, ControllerState { name, state, observed, why, at }: &ControllerState) -> [Cell; 5] {
        let observed = observed.map_or(if self.log.is_some() { "not logged" } else { "" }, LaunchState::name);
        [Cell::text(name), state_cell(*state), Cell::text(observed), Cell::at(at), Cell::text(why)]
    }

    fn describe_plugins_and_storage(&self, document: &mut Document) {
        let (plugins, storage) = (&self.prediction.plugins, &self.prediction.storage);
        if !plugins.is_empty() {
            document.heading("Plugins");
            document.table(&["Plugin", "Predicted", "Where", "Why"], plugins.iter().map(plugin_cells));
        }
        if !storage.is_empty() {
            document.heading("Storage that is served");
            document.places(storage.iter().map(|key| (&key.at, &key.name)));
        }
    }
}

fn plugin_cells(PluginState { name, state, why, at }: &PluginState) -> [Cell; 4] {
    [Cell::text(name), state_cell(*state), Cell::at(at), Cell::text(why)]
}

fn state_cell(state: Option<LaunchState>) -> Cell {
    Cell::text(state.map_or("unknown", LaunchState::name))
}

impl LogObservation {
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
