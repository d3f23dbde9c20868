//! What a log shows, beside what was predicted.

use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::Logged;
use super::prediction::{Prediction, State};
use crate::answer::wording::{history_hint, some_of};
use crate::answer::{Finding, Severity};
use crate::source::Citation;
use crate::supplied::run::{LeaseState, Outcome};

#[derive(Serialize, JsonSchema)]
pub struct Observed {
    /// The first line of the start that was examined.
    pub input: String,
    /// Other starts in the same log.
    pub other_starts: usize,
    /// The last word on leader election; null if there is none.
    pub lease: Option<Lease>,
    /// The runtime names of the reconcilers whose workers began.
    pub working: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Lease {
    Attempted,
    Acquired,
    Lost,
}

impl Observed {
    /// Fills in the observed states, and adds a finding for each way in which the log and the prediction differ.
    pub fn compare(log: &Logged, prediction: &mut Prediction, has_arguments: bool, site: &Citation) -> Self {
        let (run, findings) = (&log.run, &mut prediction.findings);
        let mut add = |severity, rule, at: &Citation, line, message: String| {
            findings.push(Finding::new(severity, rule, at.clone(), message).supplied(line))
        };
        for seen in run.controllers.iter().filter(|_| prediction.starts) {
            let (name, line) = (&seen.name, Some(&seen.at));
            let Some(controller) = prediction.controllers.iter_mut().find(|controller| controller.name == *name) else {
                let message = format!(
                    "the log names the controller `{name}`, which this build lacks. {}",
                    history_hint("controller", name)
                );
                add(Severity::Error, "build-mismatch", site, line, message);
                continue;
            };
            controller.observed = match seen.outcome {
                Outcome::Started => Some(State::Started),
                Outcome::Skipped => Some(State::Skipped),
                Outcome::Disabled => Some(State::Disabled),
                Outcome::Starting => None,
                Outcome::Failed => {
                    add(
                        Severity::Error,
                        "failed-start",
                        &controller.at,
                        line,
                        format!("`{name}` failed to start, which ends the process"),
                    );
                    None
                }
            };
            if let (Some(predicted), Some(observed), true) = (controller.state, controller.observed, has_arguments)
                && predicted != observed
            {
                let message = format!(
                    "`{name}` was {} in the log, but is {} with these arguments",
                    observed.name(),
                    predicted.name()
                );
                add(Severity::Error, "log-mismatch", &controller.at, line, message);
            }
        }
        if let Some(at) = &log.cut_off_at {
            add(
                Severity::Warning,
                "incomplete-log",
                site,
                Some(at),
                "the log is cut off in the middle of this line".to_owned(),
            );
        }
        let mut unseen = prediction
            .controllers
            .iter()
            .filter(|state| run.controllers.iter().all(|seen| seen.name != state.name))
            .peekable();
        if unseen.peek().is_some() {
            let cause = if run.version.is_some() {
                "it ends before startup does"
            } else {
                "its beginning is missing, as after --tail or rotation"
            };
            let message = format!(
                "the log is truncated: {cause}, and says nothing of {}",
                some_of(unseen.map(|state| &state.name), 4)
            );
            add(Severity::Warning, "incomplete-log", site, Some(&run.at), message);
        }
        let lease = run.lease.last().map(|event| match event.state {
            LeaseState::Attempted => Lease::Attempted,
            LeaseState::Acquired => Lease::Acquired,
            LeaseState::Lost => Lease::Lost,
        });
        let working =
            run.reconcilers.iter().filter(|found| found.has_workers).map(|found| found.name.clone()).collect();
        Self { input: run.at.to_string(), other_starts: log.earlier_runs, lease, working }
    }
}
