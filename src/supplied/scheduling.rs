//! What events and a scheduler's log say of attempts to schedule a binding.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::log::{self, LogEntry, LogRecord};
use super::objects::{Schema, SuppliedObject, Time};
use super::quoted::split_quoted;
use super::{InputLine, SuppliedError, SuppliedFile};

pub type SuppliedEvent = SuppliedObject<EventFields>;

/// An event in either of its two APIs.
#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct EventFields {
    #[serde(alias = "regarding")]
    pub involved_object: InvolvedObject,
    pub reason: String,
    #[serde(alias = "note")]
    pub message: String,
    #[serde(alias = "deprecatedLastTimestamp")]
    last_timestamp: Option<Time>,
    event_time: Option<Time>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct InvolvedObject {
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub uid: Option<String>,
}

impl Schema for EventFields {
    const KINDS: &[&str] = &["Event"];
    const GROUPS: &[&str] = &["", "events.k8s.io"];
    const COMMAND: &str = "kubectl get events -n NAMESPACE -o yaml";
    const MAY_BE_NONE: bool = true;
}

impl EventFields {
    pub fn time(&self) -> Option<Time> {
        self.last_timestamp.or(self.event_time)
    }

    pub fn is_success(&self) -> bool {
        self.reason == "ScheduleBindingSucceed"
    }

    pub fn is_failure(&self) -> bool {
        self.reason == "ScheduleBindingFailed"
    }

    /// The `a:1, b:2` that a success lists. Some releases list nothing.
    pub fn result(&self) -> Option<Vec<(&str, u32)>> {
        let listed = self.message.split_once('{')?.1.strip_suffix('}')?;
        listed
            .split(", ")
            .map(|target| target.rsplit_once(':').and_then(|(name, count)| Some((name, count.parse().ok()?))))
            .collect()
    }

    /// The N of `0/N clusters are available`, unless only one term failed so.
    pub fn clusters_refused(&self) -> Option<usize> {
        self.message.strip_prefix("0/")?.split_once(" clusters are available")?.0.parse().ok()
    }
}

/// From one `Begin scheduling` line to its end.
#[derive(Debug)]
pub struct Attempt {
    pub at: InputLine,
    /// Under the last term that was tried.
    pub rejections: Vec<Rejection>,
    pub result: Option<Vec<(String, u32)>>,
}

#[derive(Debug)]
pub struct Rejection {
    pub at: InputLine,
    pub cluster: String,
    pub reason: String,
}

/// What a scheduler's log says of one binding.
#[derive(Default)]
pub struct SchedulerLog {
    pub last_attempt: Option<Attempt>,
    /// The names in `"NAME" is disabled`.
    pub disabled_plugins: FxHashMap<String, InputLine>,
    /// The pod that is still at the last attempt.
    open_in: Option<Option<String>>,
}

impl SchedulerLog {
    /// `binding` is its `NAMESPACE/NAME`, or its name alone.
    pub fn read(input: &SuppliedFile, binding: &str) -> Result<Self, SuppliedError> {
        let (mut found, mut is_log) = (Self::default(), false);
        log::stream(input.name(), input.bytes(), |entry| {
            if let LogEntry::Record(record) = entry {
                found.add(&record, binding);
                is_log |= !record.is_bare() || found.last_attempt.is_some();
            }
        })?;
        if is_log { Ok(found) } else { Err(SuppliedError::NoLogLines(input.name().to_owned())) }
    }

    /// A line about a cluster names no binding. A scheduler works on one at a time, so the line belongs to the
    /// attempt that its pod has open.
    fn add(&mut self, record: &LogRecord, binding: &str) {
        let message = &record.message;
        if let Some((name, " is disabled")) = split_quoted(message) {
            self.disabled_plugins.insert(name, record.at.clone());
        }
        if message.starts_with("Begin scheduling") && subject(record).is_some_and(|key| key == binding) {
            self.last_attempt = Some(Attempt { at: record.at.clone(), rejections: Vec::new(), result: None });
            self.open_in = Some(record.pod.clone());
            return;
        }

        let is_open = self.open_in.as_ref() == Some(&record.pod);
        let Some(attempt) = self.last_attempt.as_mut().filter(|_| is_open) else { return };
        if message.starts_with("Begin scheduling") || message.starts_with("End scheduling") {
            self.open_in = None;
        } else if message.starts_with("Schedule ") && message.contains(" index(") {
            attempt.rejections.clear();
        } else if let Some((_, targets)) = message.split_once(" scheduled to clusters ") {
            attempt.result = Some(printed_targets(targets));
        }
        attempt.rejections.extend(rejection(record));
    }
}

fn subject(record: &LogRecord) -> Option<String> {
    #[derive(Deserialize)]
    struct Named {
        namespace: Option<String>,
        name: String,
    }
    let (_, value) = record.values.iter().find(|(key, _)| key.ends_with("esourceBinding"))?;
    Some(match serde_json::from_str(value) {
        Ok(Named { namespace: Some(namespace), name }) => format!("{namespace}/{name}"),
        Ok(Named { name, .. }) => name,
        Err(_) => value.clone(),
    })
}

fn rejection(record: &LogRecord) -> Option<Rejection> {
    let (cluster, rest) =
        split_quoted(record.message.strip_prefix("Cluster ").or(record.message.strip_prefix("cluster "))?)?;
    let reason = match rest.strip_prefix(" is not fit") {
        Some(rest) => rest.strip_prefix(", reason: ").unwrap_or("not fit"),
        None => rest.starts_with(" is deleting").then_some("being deleted")?,
    };
    Some(Rejection { at: record.at.clone(), cluster, reason: reason.to_owned() })
}

/// Go's `[{a 1} {b 2 [{inner 3}]}]`.
fn printed_targets(text: &str) -> Vec<(String, u32)> {
    let mut depth = 0_usize;
    let outermost = text.split('{').filter(|piece| {
        let is_outermost = depth == 1;
        depth = (depth + 1).saturating_sub(piece.matches('}').count());
        is_outermost
    });
    let target = |piece: &str| {
        let mut words = piece.split([' ', '}']);
        Some((words.next()?.to_owned(), words.next()?.parse().ok()?))
    };
    outermost.filter_map(target).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_outer_targets_are_read() {
        let expected = [("a".to_owned(), 1), ("b".to_owned(), 2)];
        for text in ["[{a 1} {b 2}]", "[{a 1 []} {b 2 []}]", "[{a 1 [{x 7} {y 8}]} {b 2 [{x 9}]}]"] {
            assert_eq!(printed_targets(text), expected, "{text}");
        }
        assert_eq!((printed_targets("[]"), printed_targets("<nil>"), printed_targets("}}{")), (vec![], vec![], vec![]));
    }
}
