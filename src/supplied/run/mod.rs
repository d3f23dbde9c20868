//! What a log says of each start of a process: its version, its controllers, its lease and its end.

mod event;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use super::InputLine;
use super::log::{LogEntry, LogRecord};
use event::{LogEvent, exit};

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
    /// The last word on it.
    pub lease: Option<LeaseEvent>,
    pub exit: Option<Exit>,
}

/// No program has more controllers or reconcilers. Further names are passed over.
const NAME_LIMIT: usize = 1000;

/// Is shown the entries of a log in order. It keeps only the runs that can still be asked about.
#[derive(Default)]
pub struct LoggedRuns {
    latest_of_pod: FxHashMap<Option<String>, LoggedRun>,
    /// Of the runs that have ended, the last to lead.
    former_leader: Option<LoggedRun>,
    pub count: usize,
    /// The program whose usage text the log has.
    pub usage_of: Option<String>,
}

impl LoggedRuns {
    pub fn add(&mut self, entry: &LogEntry) {
        match entry {
            LogEntry::Record(record) => self.add_record(record),
            LogEntry::Usage(program) => self.usage_of = Some(program.clone()),
            LogEntry::Trace(_) => {}
        }
    }

    /// The last run, or of several replicas the last that took the lease, which says the most.
    pub fn most_telling(&self) -> Option<&LoggedRun> {
        self.latest().chain(&self.former_leader).max_by_key(|run| (run.is_leading_replica(), run.at.line))
    }

    /// The latest run of each pod, in no order.
    pub fn latest(&self) -> impl Iterator<Item = &LoggedRun> {
        self.latest_of_pod.values()
    }

    fn add_record(&mut self, record: &LogRecord) {
        let event = LogEvent::from_record(record);
        if record.is_bare() && event.is_none() {
            return;
        }

        let latest = self.latest_of_pod.get(&record.pod);
        if latest.is_none_or(|run| event.as_ref().is_some_and(|event| run.is_ended_by(event))) {
            let ended = self.latest_of_pod.insert(record.pod.clone(), LoggedRun::begin(record));
            let leaders = self.former_leader.take().into_iter().chain(ended.filter(LoggedRun::is_leading_replica));
            self.former_leader = leaders.max_by_key(|run| run.at.line);
            self.count += 1;
        }

        if let Some(run) = self.latest_of_pod.get_mut(&record.pod) {
            event.into_iter().for_each(|event| run.add(event));
            run.watch_for_exit(record);
        }
    }
}

impl LoggedRun {
    /// Of a log that says nothing of any run.
    pub fn silent(at: InputLine) -> Self {
        let (controllers, reconcilers) = Default::default();
        Self { at, pod: None, version: None, controllers, reconcilers, lease: None, exit: None }
    }

    fn begin(record: &LogRecord) -> Self {
        Self { pod: record.pod.clone(), ..Self::silent(record.at.clone()) }
    }

    fn is_leading_replica(&self) -> bool {
        self.pod.is_some() && !self.reconcilers.is_empty()
    }

    fn is_ended_by(&self, event: &LogEvent) -> bool {
        match event {
            LogEvent::Version(_) | LogEvent::Controller(_) if self.exit.as_ref().is_some_and(|exit| exit.is_sure) => {
                true
            }
            LogEvent::Version(_) => {
                self.version.is_some()
                    || self.exit.is_some()
                    || !(self.controllers.is_empty() && self.reconcilers.is_empty() && self.lease.is_none())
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
            LogEvent::Controller(_) if self.controllers.len() == NAME_LIMIT => {}
            LogEvent::Reconciler(_) if self.reconcilers.len() == NAME_LIMIT => {}
            LogEvent::Controller(new) => {
                self.controllers.retain(|old| old.name != new.name);
                self.controllers.push(new);
            }
            LogEvent::Reconciler(new) => match self.reconcilers.iter_mut().find(|old| old.name == new.name) {
                Some(old) => old.has_workers |= new.has_workers,
                None => self.reconcilers.push(new),
            },
            LogEvent::Lease(event) => self.lease = Some(event),
        }
    }
}
