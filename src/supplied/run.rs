//! What a log says of each start of a process: its version, its controllers, its lease and its end.

use rustc_hash::FxHashMap;

use super::InputLine;
use super::log::{Log, LogLevel, LogRecord};
use super::quoted::{split_quoted, unquote};

/// The line `NAME version: version.Info{…}`.
#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub at: InputLine,
    pub component: String,
    pub git_version: Option<String>,
    /// As logged: a plain `go build` gives `unknown`.
    pub git_commit: Option<String>,
    pub git_tree_state: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoggedOutcome {
    /// Its initializer was called, and the log says no more.
    Starting,
    /// Set up, which happens before leader election.
    Started,
    Skipped,
    Disabled,
    Failed,
}

/// The last word on one registered controller.
#[derive(Clone, Debug, PartialEq)]
pub struct ControllerOutcome {
    pub at: InputLine,
    pub name: String,
    pub outcome: LoggedOutcome,
}

/// A reconciler that controller-runtime began to run, under its runtime name, which is not the registry's.
#[derive(Clone, Debug, PartialEq)]
pub struct LoggedReconciler {
    pub at: InputLine,
    pub name: String,
    /// Its caches synced and its workers began.
    pub has_workers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeaseState {
    Attempted,
    Acquired,
    Lost,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LeaseEvent {
    pub at: InputLine,
    pub state: LeaseState,
    /// `NAMESPACE/NAME`, where the line has it.
    pub lease: Option<String>,
}

/// The error with which a process ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Exit {
    pub at: InputLine,
    pub error: String,
    /// False for a line without a header, which may be a part of some longer message.
    is_sure: bool,
}

/// One process, from its start or from where the log begins.
#[derive(Clone, Debug, PartialEq)]
pub struct LoggedRun {
    /// Its first record.
    pub at: InputLine,
    pub pod: Option<String>,
    pub version: Option<Version>,
    pub controllers: Vec<ControllerOutcome>,
    pub reconcilers: Vec<LoggedReconciler>,
    /// In the order logged.
    pub lease: Vec<LeaseEvent>,
    pub exit: Option<Exit>,
}

/// The runs of a log in the order in which they begin; at least one.
pub fn runs(log: &Log) -> Vec<LoggedRun> {
    let mut runs: Vec<LoggedRun> = Vec::new();
    let mut latest_of_pod = FxHashMap::default();
    for record in &log.records {
        let event = LogEvent::from_record(record);
        let latest = latest_of_pod.entry(&record.pod).or_insert(runs.len());
        if runs.get(*latest).is_none_or(|run| event.as_ref().is_some_and(|event| run.is_ended_by(event))) {
            *latest = runs.len();
            runs.push(LoggedRun::begin(record));
        }
        if let Some(event) = event {
            runs[*latest].add(event);
        }
        runs[*latest].watch_for_exit(record);
    }
    runs
}

impl LoggedRun {
    fn begin(record: &LogRecord) -> Self {
        let (at, pod) = (record.at.clone(), record.pod.clone());
        Self { at, pod, version: None, controllers: Vec::new(), reconcilers: Vec::new(), lease: Vec::new(), exit: None }
    }

    fn is_ended_by(&self, event: &LogEvent) -> bool {
        match event {
            LogEvent::Version(_) | LogEvent::Controller(_) if self.exit.as_ref().is_some_and(|exit| exit.is_sure) => {
                true
            }
            LogEvent::Version(_) => {
                self.version.is_some()
                    || self.exit.is_some()
                    || !(self.controllers.is_empty() && self.reconcilers.is_empty() && self.lease.is_empty())
            }
            // A process decides on each controller once, which shows a restart in a filtered log too.
            LogEvent::Controller(new) => {
                self.controllers.iter().any(|old| old.name == new.name && old.outcome != LoggedOutcome::Starting)
            }
            LogEvent::Reconciler(_) | LogEvent::Lease(_) => false,
        }
    }

    /// The first error counts. Goroutines may still log after it, but not after a line that `main` prints last.
    fn watch_for_exit(&mut self, record: &LogRecord) {
        match exit(record) {
            Some(exit) if self.exit.as_ref().is_none_or(|earlier| exit.is_sure && !earlier.is_sure) => {
                self.exit = Some(exit)
            }
            Some(_) => {}
            None => _ = self.exit.take_if(|exit| !exit.is_sure),
        }
    }

    fn add(&mut self, event: LogEvent) {
        match event {
            LogEvent::Version(version) => self.version = Some(version),
            LogEvent::Controller(new) => {
                self.controllers.retain(|old| old.name != new.name);
                self.controllers.push(new);
            }
            LogEvent::Reconciler(new) => match self.reconcilers.iter_mut().find(|old| old.name == new.name) {
                Some(old) => old.has_workers |= new.has_workers,
                None => self.reconcilers.push(new),
            },
            LogEvent::Lease(event) => self.lease.push(event),
        }
    }
}

enum LogEvent {
    Version(Version),
    Controller(ControllerOutcome),
    Reconciler(LoggedReconciler),
    Lease(LeaseEvent),
}

impl LogEvent {
    fn from_record(record: &LogRecord) -> Option<Self> {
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

fn exit(record: &LogRecord) -> Option<Exit> {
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

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::supplied::input::tests::input;
    use crate::supplied::log;

    const VERSION: &str = r#"shop version: version.Info{GitVersion:"v2.0.1", GitCommit:"abc", GitTreeState:"dirty"}"#;

    fn line(message: &str) -> String {
        format!("I0102 03:04:05.678901 1 main.go:9] {message}\n")
    }

    fn runs_of(messages: &[&str]) -> Vec<LoggedRun> {
        runs(&log::read(&input(messages.iter().map(|message| line(message)).join(""))).unwrap())
    }

    #[test]
    fn a_run_has_a_version_and_the_last_outcome_of_each_controller() {
        let run = runs_of(&[
            VERSION,
            r#"Starting "a""#,
            r#"Started "a""#,
            r#"Skipping "b""#,
            r#""c" is disabled"#,
            r#"Error starting "d""#,
            r#"Starting "e""#,
            r#"Skipping "f" for now"#,
            r#""Starting Controller" controller="a-loop""#,
            r#""Starting Controller" controller="b-loop""#,
            r#""Starting workers" controller="a-loop" worker count=5"#,
        ])
        .remove(0);
        let version = run.version.unwrap();
        let fields = [Some(version.component), version.git_version, version.git_commit, version.git_tree_state];
        assert_eq!(fields.map(Option::unwrap), ["shop", "v2.0.1", "abc", "dirty"]);
        let outcomes = run.controllers.iter().map(|found| format!("{} {:?}", found.name, found.outcome)).join(", ");
        assert_eq!(outcomes, "a Started, b Skipped, c Disabled, d Failed, e Starting");
        let reconcilers = run.reconcilers.iter().map(|found| (found.name.as_str(), found.has_workers));
        assert_eq!(reconcilers.collect_vec(), [("a-loop", true), ("b-loop", false)]);
    }

    #[test]
    fn both_wordings_of_the_lease_agree() {
        let old = [
            "attempting to acquire leader lease ns/shop...",
            "successfully acquired lease ns/shop",
            "failed to renew lease ns/shop: timed out",
            "leaderelection lost",
        ];
        let new = [
            r#""Attempting to acquire leader lease..." lock="ns/shop""#,
            r#""Successfully acquired lease" lock="ns/shop""#,
            r#""Failed to renew lease" lock="ns/shop" err="timed out""#,
            r#""command failed" err="leader election lost""#,
        ];
        let events = runs_of(&old).remove(0).lease;
        assert_eq!(events, runs_of(&new)[0].lease);
        let (name, lost) = (Some("ns/shop"), LeaseState::Lost);
        assert_eq!(
            events.iter().map(|event| (event.state, event.lease.as_deref())).collect_vec(),
            [(LeaseState::Attempted, name), (LeaseState::Acquired, name), (lost, name), (lost, None)]
        );
    }

    #[test]
    fn a_restart_begins_a_new_run() {
        let starts = |messages| runs_of(messages).iter().map(|run| run.at.line).collect_vec();
        assert_eq!(starts(&["an early remark", VERSION, r#"Started "a""#, VERSION, r#"Started "a""#]), [1, 4]);
        assert_eq!(starts(&[r#"Started "a""#, r#"Started "b""#, r#"Starting "b""#]), [1, 3]);
    }

    #[test]
    fn an_exit_is_known_in_each_form() {
        let error = |rest: &str| {
            let found = runs(&log::read(&input(line(VERSION) + rest)).unwrap());
            found.last().unwrap().exit.as_ref().map(|exit| exit.error.clone())
        };
        let (header, time) = ("0102 03:04:05.678901 1 run.go:72]", "2030-01-02T03:04:05.6Z");
        for (rest, expected) in [
            (format!("E{header} \"command failed\" err=\"no route\"\n{}", line("Shutting down")), "no route"),
            (format!("E{header} \"command failed\" err=<\n\tno route\n\tat all\n >\n"), "no route at all"),
            (r#"{"ts":1,"caller":"cli/run.go:72","msg":"command failed","err":"no route"}"#.to_owned(), "no route"),
            (format!("F{header} no route\ngoroutine 1 [running]:\n"), "no route"),
            ("Error: no route\nUsage:\n  shop [flags]\n".to_owned(), "no route"),
            (format!("{time} stderr F panic: no route\n\ngoroutine 1 [running]:\n"), "panic: no route"),
            (format!("{time} fatal error: out of memory\n"), "fatal error: out of memory"),
        ] {
            assert_eq!(error(&rest).as_deref(), Some(expected), "{rest}");
            assert_eq!(error(&format!("{rest}\n{}", line(VERSION))), None, "{rest}");
        }

        for rest in
            ["\tError: no route\n", "it said Error: no route\n", &format!("Error: no route\n{}", line("Retrying"))]
        {
            assert_eq!(error(rest), None, "{rest}");
        }
    }

    #[test]
    fn pods_keep_their_own_runs_however_they_interleave() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..100 {
            let mut order = [0, 0, 0, 1, 1, 1];
            random.shuffle(&mut order);
            let mut messages = [0, 1].map(|_| [VERSION, r#"Started "a""#, r#"Started "b""#].into_iter());
            let text = order.map(|pod| format!("[pod/p{pod}/c] {}", line(messages[pod].next().unwrap()))).concat();
            let found = runs(&log::read(&input(text)).unwrap());
            assert_eq!(
                found.iter().map(|run| (run.version.is_some(), run.controllers.len())).collect_vec(),
                [(true, 2); 2]
            );
        }
    }
}
