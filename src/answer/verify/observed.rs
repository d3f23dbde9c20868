//! What a log shows, beside what was predicted.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::Logged;
use super::prediction::Prediction;
use crate::answer::other_build::releases_where;
use crate::model::Checkout;
use crate::model::history::HistoryKind;
use crate::model::process::launch::{LaunchFacts, LaunchState};
use crate::rules::{Finding, Rule, Severity};
use crate::source::Citation;
use crate::supplied::run::{ControllerOutcome, LeaseState, LoggedOutcome, LoggedRun};
use crate::wording::{history_hint, some_of};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Observed")]
pub struct LogObservation {
    /// The first line of the start that was examined.
    pub input: String,
    /// Other starts in the same log.
    pub other_starts: usize,
    /// The last word on leader election; null if there is none.
    pub lease: Option<Lease>,
    /// The runtime names of the reconcilers whose workers began.
    pub working: Vec<String>,
    /// The error with which the process exited; null if the log shows none.
    pub exit: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Lease {
    Attempted,
    Acquired,
    Lost,
}

/// What a log is compared with.
pub struct LogComparison<'c> {
    pub checkout: &'c Checkout<'c>,
    pub process: &'c LaunchFacts,
    /// False for a log that says which build it is of.
    pub seeks_releases: bool,
}

impl LogComparison<'_> {
    /// Fills in the observed states, and adds a finding for each way in which the log and the prediction differ.
    pub fn compare(&self, log: &Logged, prediction: &mut Prediction) -> LogObservation {
        let (run, site) = (&log.run, &self.process.at);
        if prediction.starts {
            let has_arguments = self.process.arguments.is_some() && !self.process.has_open_argument;
            let differences =
                run.controllers.iter().filter_map(|seen| observe(seen, prediction, has_arguments)).collect_vec();
            let lacking = self.lacking_controllers(run, prediction);
            prediction.findings.extend(lacking.into_iter().chain(differences));
        }

        match failure(run, prediction, site) {
            Some(failure) => prediction.findings.push(failure),
            None => prediction.findings.extend(missing_parts(log, prediction, site)),
        }
        for (pod, exit) in &log.other_exits {
            let message = format!("the process in {pod} exited: {}", exit.error);
            prediction
                .findings
                .push(Finding::new(Severity::Error, Rule::FailedStart, site.clone(), message).supplied(Some(&exit.at)));
        }

        let lease = run.lease.as_ref().map(|event| match event.state {
            LeaseState::Attempted => Lease::Attempted,
            LeaseState::Acquired => Lease::Acquired,
            LeaseState::Lost => Lease::Lost,
        });
        let working =
            run.reconcilers.iter().filter(|found| found.has_workers).map(|found| found.name.clone()).collect();
        let exit = run.exit.as_ref().map(|exit| exit.error.clone());
        LogObservation { input: run.at.to_string(), other_starts: log.earlier_runs, lease, working, exit }
    }

    fn lacking_controllers(&self, run: &LoggedRun, prediction: &Prediction) -> Option<Finding> {
        let is_known = |name: &str| prediction.controllers.iter().any(|controller| controller.name == name);
        let is_plugin = |name: &str| prediction.plugins.iter().any(|plugin| plugin.name == name);
        let lacking =
            run.controllers.iter().filter(|seen| !is_known(&seen.name) && !is_plugin(&seen.name)).collect_vec();
        let ControllerOutcome { name, at, .. } = lacking.first()?;

        let advice = match self.seeks_releases {
            true => releases_where(self.checkout, HistoryKind::Controller, name, Some(&self.process.component), true),
            false => history_hint("controller", name),
        };
        let names = some_of(lacking.iter().map(|seen| format!("`{}`", seen.name)), 4);
        let message = format!("the log names the controller {names}, which this build lacks. {advice}");
        Some(Finding::new(Severity::Error, Rule::BuildMismatch, self.process.at.clone(), message).supplied(Some(at)))
    }
}

/// Notes what the log says of one controller, and gives any way in which that differs from the prediction.
fn observe(seen: &ControllerOutcome, prediction: &mut Prediction, has_arguments: bool) -> Option<Finding> {
    let (name, line) = (&seen.name, Some(&seen.at));
    let controller = prediction.controllers.iter_mut().find(|controller| controller.name == *name)?;

    let observed = match seen.outcome {
        LoggedOutcome::Started => LaunchState::Started,
        LoggedOutcome::Skipped => LaunchState::Skipped,
        LoggedOutcome::Disabled => LaunchState::Disabled,
        LoggedOutcome::Starting | LoggedOutcome::Failed => return None,
    };
    controller.observed = Some(observed);

    let predicted = controller.state.filter(|predicted| has_arguments && *predicted != observed)?;
    let message =
        format!("`{name}` was {} in the log, but is {} with these arguments", observed.name(), predicted.name());
    Some(Finding::new(Severity::Error, Rule::LogMismatch, controller.at.clone(), message).supplied(line))
}

/// That the process ended, with the controller at fault and the error as far as the log has them.
fn failure(run: &LoggedRun, prediction: &Prediction, site: &Citation) -> Option<Finding> {
    let error = run.exit.as_ref().map(|exit| format!(": {}", exit.error)).unwrap_or_default();
    let (at, line, message) = match run.controllers.iter().find(|seen| seen.outcome == LoggedOutcome::Failed) {
        Some(ControllerOutcome { name, at: line, .. }) => {
            let registered = prediction.controllers.iter().find(|controller| controller.name == *name);
            let message = format!("`{name}` failed to start, which ends the process{error}");
            (registered.map_or(site, |controller| &controller.at), line, message)
        }
        None => (site, &run.exit.as_ref()?.at, format!("the process exited{error}")),
    };
    Some(Finding::new(Severity::Error, Rule::FailedStart, at.clone(), message).supplied(Some(line)))
}

fn missing_parts(log: &Logged, prediction: &Prediction, site: &Citation) -> Vec<Finding> {
    let run = &log.run;
    let mut missing = Vec::from_iter(
        log.cut_off_at.iter().map(|at| (at, "the log is cut off in the middle of this line".to_owned())),
    );

    let names = prediction.controllers.iter().map(|state| &state.name);
    let mut unseen = names.filter(|name| run.controllers.iter().all(|seen| seen.name != **name)).peekable();
    if unseen.peek().is_some() {
        let cause = match run.version {
            Some(_) => "it ends before startup does",
            None => "its beginning is missing, as after --tail or rotation",
        };
        missing.push((&run.at, format!("the log is truncated: {cause}, and says nothing of {}", some_of(unseen, 4))));
    }

    let findings = missing.into_iter().map(|(line, message)| {
        Finding::new(Severity::Warning, Rule::IncompleteLog, site.clone(), message).supplied(Some(line))
    });
    findings.collect()
}
