//! A whole log in bounded memory: one record of each kind, with how many there were like it.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{LogEntry, LogRecord, StackTrace};

/// A project and its libraries have a few thousand logging calls. Records from further places are counted together.
const GROUP_LIMIT: usize = 20_000;
/// How many wordings are told apart: at one place, and among the lines that name no place.
const WORDING_LIMIT: usize = 8;
const UNPLACED_WORDING_LIMIT: usize = 200;
const TRACE_LIMIT: usize = 200;

#[derive(Default)]
pub struct LogDigest {
    /// By the hashes of the place and of the wording.
    groups: IndexMap<(Option<u64>, Option<u64>), LogGroup, FxBuildHasher>,
    wordings_at: FxHashMap<u64, usize>,
    traces: IndexMap<u64, (StackTrace, u64), FxBuildHasher>,
}

pub struct LogGroup {
    pub first: LogRecord,
    pub count: u64,
    pub likeness: Likeness,
}

/// What the records of a group share, apart from their level.
#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    Wording,
    Place,
    Nothing,
}

impl LogDigest {
    pub fn add(&mut self, entry: LogEntry) {
        match entry {
            LogEntry::Record(record) => self.add_record(record),
            LogEntry::Trace(trace) => self.add_trace(trace),
            LogEntry::Usage(_) => {}
        }
    }

    /// In the order of their first records.
    pub fn groups(&self) -> impl Iterator<Item = &LogGroup> {
        self.groups.values()
    }

    /// Each with how often it was printed.
    pub fn traces(&self) -> impl Iterator<Item = &(StackTrace, u64)> {
        self.traces.values()
    }

    /// Whether a logger or Go's runtime surely wrote some of it.
    pub fn is_log(&self) -> bool {
        !self.traces.is_empty() || self.groups().any(|group| !group.first.is_bare())
    }

    fn add_record(&mut self, record: LogRecord) {
        // One line of a library logs for every reconciler, or relays every event.
        let topic = record.relayed_event().map(|event| event.reason).or(record.reconciler());
        let place = FixedState::default().hash_one((&record.caller, record.severity, topic));

        let (key, likeness) = self.group_for(&record, place);
        self.groups.entry(key).or_insert(LogGroup { first: record, count: 0, likeness }).count += 1;
    }

    fn group_for(&mut self, record: &LogRecord, place: u64) -> ((Option<u64>, Option<u64>), Likeness) {
        let alike = (Some(place), Some(wording(record)));
        if self.groups.contains_key(&alike) {
            return (alike, Likeness::Wording);
        }

        let rest = ((None, Some(record.severity as u64)), Likeness::Nothing);
        let has_room = self.groups.len() < GROUP_LIMIT;
        if !has_room && !self.wordings_at.contains_key(&place) {
            return rest;
        }

        let wordings = self.wordings_at.entry(place).or_default();
        let limit = if record.caller.is_some() { WORDING_LIMIT } else { UNPLACED_WORDING_LIMIT };
        if has_room && *wordings < limit {
            *wordings += 1;
            (alike, Likeness::Wording)
        } else if record.caller.is_some() {
            ((Some(place), None), Likeness::Place)
        } else {
            rest
        }
    }

    fn add_trace(&mut self, trace: StackTrace) {
        let key = FixedState::default().hash_one((&trace.frames, trace.is_first));
        // A dump of all goroutines must leave room for a later panic.
        let limit = if trace.is_first { TRACE_LIMIT } else { TRACE_LIMIT / 2 };
        if self.traces.len() < limit || self.traces.contains_key(&key) {
            self.traces.entry(key).or_insert((trace, 0)).1 += 1;
        }
    }
}

/// A hash of the plain words of the message and its error. Most names and numbers are left out that way.
fn wording(record: &LogRecord) -> u64 {
    let relayed = record.relayed_event().map(|event| event.message);
    let mut hasher = FixedState::default().build_hasher();

    for text in [relayed.unwrap_or(&record.message), record.value("err").unwrap_or_default()] {
        let words = text.split([' ', '(', ')', ',', ':']);
        words.filter(|word| word.bytes().all(is_of_a_word)).for_each(|word| word.hash(&mut hasher));
    }
    // A line of one word, such as a metric's name, has nothing else to be known by.
    if !record.message.contains(' ') {
        record.message.hash(&mut hasher);
    }
    hasher.finish()
}

fn is_of_a_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}
