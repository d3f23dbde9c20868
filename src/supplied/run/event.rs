//! The records that say something of a start, by their wording.

use super::{ControllerOutcome, Exit, LeaseEvent, LeaseState, LoggedOutcome, LoggedReconciler, Version};
use crate::supplied::log::{LogLevel, LogRecord};
use crate::supplied::quoted::{split_quoted, unquote};

pub enum LogEvent {
    Version(Version),
    Controller(ControllerOutcome),
    Reconciler(LoggedReconciler),
    Lease(LeaseEvent),
}

impl LogEvent {
    pub fn from_record(record: &LogRecord) -> Option<Self> {
        (version(record).map(Self::Version))
            .or_else(|| controller(record).map(Self::Controller))
            .or_else(|| reconciler(record).map(Self::Reconciler))
            .or_else(|| lease(record).map(Self::Lease))
    }
}

fn version(record: &LogRecord) -> Option<Version> {
    let (component, rest) = record.message.split_once(' ')?;
    let info = rest.strip_prefix("version: version.Info{")?;
    let field = |name| Some(split_quoted(info.split_once(name)?.1)?.0);
    Some(Version {
        at: record.at.clone(),
        component: component.to_owned(),
        git_version: field("GitVersion:"),
        git_commit: field("GitCommit:"),
        git_tree_state: field("GitTreeState:"),
    })
}

pub fn exit(record: &LogRecord) -> Option<Exit> {
    // `k8s.io/component-base/cli` logs this, and the process then exits.
    let is_last_word = record.message == "command failed";
    if !is_last_word && record.severity != LogLevel::Fatal {
        return None;
    }

    let error = match record.value("err") {
        Some(error) if is_last_word => error.to_owned(),
        Some(error) => format!("{}: {error}", record.message),
        None => record.message.clone(),
    };
    let error = error.replace('\n', " ");
    Some(Exit { at: record.at.clone(), error, is_sure: is_last_word || record.caller.is_some() })
}

fn controller(record: &LogRecord) -> Option<ControllerOutcome> {
    const WORDINGS: [(&str, &str, LoggedOutcome); 5] = [
        ("Starting ", "", LoggedOutcome::Starting),
        ("Started ", "", LoggedOutcome::Started),
        ("Skipping ", "", LoggedOutcome::Skipped),
        ("", " is disabled", LoggedOutcome::Disabled),
        ("Error starting ", "", LoggedOutcome::Failed),
    ];
    WORDINGS.into_iter().find_map(|(before, after, outcome)| {
        let name = unquote(record.message.strip_prefix(before)?.strip_suffix(after)?)?;
        Some(ControllerOutcome { at: record.at.clone(), name, outcome })
    })
}

fn reconciler(record: &LogRecord) -> Option<LoggedReconciler> {
    let has_workers = match record.message.as_str() {
        "Starting Controller" => false,
        "Starting workers" => true,
        _ => return None,
    };
    Some(LoggedReconciler { at: record.at.clone(), name: record.value("controller")?.to_owned(), has_workers })
}

fn lease(record: &LogRecord) -> Option<LeaseEvent> {
    // client-go first wrote these in lower case with the lease after them, then capitalised with a `lock` key.
    const WORDINGS: [(&str, LeaseState); 3] = [
        ("attempting to acquire leader lease", LeaseState::Attempted),
        ("successfully acquired lease", LeaseState::Acquired),
        ("failed to renew lease", LeaseState::Lost),
    ];
    let event = |state, lease: Option<&str>| LeaseEvent { at: record.at.clone(), state, lease: lease.map(Into::into) };
    let worded = WORDINGS.into_iter().find_map(|(wording, state)| {
        let (start, rest) = record.message.split_at_checked(wording.len())?;
        start.eq_ignore_ascii_case(wording).then(|| {
            let named = rest.split_whitespace().next().map(|name| name.trim_end_matches(['.', ':']));
            event(state, record.value("lock").or(named).filter(|name| !name.is_empty()))
        })
    });
    let says_lost = |text: &str| text.ends_with("leader election lost") || text.ends_with("leaderelection lost");
    let is_lost = says_lost(&record.message) || record.value("err").is_some_and(says_lost);
    worded.or_else(|| is_lost.then(|| event(LeaseState::Lost, None)))
}
