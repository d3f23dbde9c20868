//! What a log shows, beside what was predicted.

use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::Logged;
use super::prediction::Prediction;
use crate::model::process::launch::LaunchState;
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

impl LogObservation {
    /// Fills in the observed states, and adds a finding for each way in which the log and the prediction differ.
    /// `has_arguments` says that all of them are known.
    pub fn compare(log: &Logged, prediction: &mut Prediction, has_arguments: bool, site: &Citation) -> Self {
        let run = &log.run;
        if prediction.starts {
            for seen in &run.controllers {
                let difference = observe(seen, prediction, has_arguments, site);
                prediction.findings.extend(difference);
            }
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

        let lease = run.lease.last().map(|event| match event.state {
            LeaseState::Attempted => Lease::Attempted,
            LeaseState::Acquired => Lease::Acquired,
            LeaseState::Lost => Lease::Lost,
        });
        let working =
            run.reconcilers.iter().filter(|found| found.has_workers).map(|found| found.name.clone()).collect();
        let exit = run.exit.as_ref().map(|exit| exit.error.clone());
        Self { input: run.at.to_string(), other_starts: log.earlier_runs, lease, working, exit }
    }
}

/// Notes what the log says of one controller, and gives any way in which that differs from the prediction.
fn observe(
    seen: &ControllerOutcome,
    prediction: &mut Prediction,
    has_arguments: bool,
    site: &Citation,
) -> Option<Finding> {
    let (name, line) = (&seen.name, Some(&seen.at));
    let Some(controller) = prediction.controllers.iter_mut().find(|controller| controller.name == *name) else {
        let message = format!(
            "the log names the controller `{name}`, which this build lacks. {}",
            history_hint("controller", name)
        );
        return Some(Finding::new(Severity::Error, Rule::BuildMismatch, site.clone(), message).supplied(line));
    };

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
