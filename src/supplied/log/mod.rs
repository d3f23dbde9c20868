//! Records from klog's text and JSON logs, behind whatever kubectl or a container runtime put before them, and from
//! what is left of them when they are quoted.

mod digest;
mod exit_line;
mod framing;
mod json;
mod lines;
mod record;
#[cfg(test)]
pub(super) mod tests;
mod text;
mod trace;

use std::io::Read;
use std::iter::Peekable;

use itertools::Itertools;

pub use digest::{Likeness, LogDigest, LogGroup};
pub use exit_line::refused_flag;
pub use record::{Caller, LogLevel, LogRecord, RelayedEvent};
pub use trace::{StackFrame, StackTrace};

use super::{InputLine, SuppliedError};
use framing::{join_block, join_runtime_parts, pod_of, unwrapped, without_backticks, without_prefix, word_starts};
use lines::LogLine;
use trace::TraceReader;

#[derive(Debug, PartialEq)]
pub enum LogEntry {
    Record(LogRecord),
    Trace(StackTrace),
    /// The usage text of the program with this name.
    Usage(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Complete,
    /// The last record has no line break. It may be whole, as in pasted text, or cut.
    Unterminated(InputLine),
    /// The last line stops inside a record.
    CutOff(InputLine),
}

/// Hands each entry to `visit`, and holds no more than one at a time.
pub fn stream(name: &str, log: impl Read, visit: impl FnMut(LogEntry)) -> Result<Ending, SuppliedError> {
    let mut reader = LogReader { visit, traces: TraceReader::default(), usage: None, ending: Ending::Complete };
    let read = lines::lines(log).process_results(|lines| reader.read(name, lines.peekable()));

    read.map_err(|error| SuppliedError::Unreadable(name.to_owned(), error.kind()))??;
    Ok(reader.ending)
}

struct LogReader<V> {
    visit: V,
    traces: TraceReader,
    /// How many lines of a usage text were read, while in one.
    usage: Option<usize>,
    ending: Ending,
}

impl<V: FnMut(LogEntry)> LogReader<V> {
    fn read(&mut self, name: &str, mut lines: Peekable<impl Iterator<Item = LogLine>>) -> Result<(), SuppliedError> {
        let (mut at, mut is_empty) = (InputLine::first_of(name), true);
        while let Some(mut line) = lines.next() {
            if is_empty && line.text.contains('\0') {
                return Err(SuppliedError::NotText(name.to_owned()));
            }
            join_runtime_parts(&mut line, &mut lines);
            line.text = unwrapped(line.text);
            while line.text.trim_end().ends_with("=<") && join_block(&mut line, &mut lines) {}

            let text = without_backticks(line.text.trim_end());
            if !text.is_empty() {
                (at.line, is_empty) = (line.number, false);
                self.line(text, &at, line.is_terminated);
                self.pass_traces();
            }
        }

        self.traces.finish();
        self.pass_traces();
        if is_empty { Err(SuppliedError::Empty(name.to_owned())) } else { Ok(()) }
    }

    fn line(&mut self, line: &str, at: &InputLine, is_terminated: bool) {
        let Some(record) = parse_record(line, at).or_else(|| exit_line::parse(line, at)) else {
            return self.other_line(line, at);
        };

        self.usage = None;
        self.ending = match is_terminated {
            true => Ending::Complete,
            false if has_open_quote(line) => Ending::CutOff(at.clone()),
            false => Ending::Unterminated(at.clone()),
        };

        self.traces.interrupt(failure(&record));
        // Kubernetes logs a panic that it recovers from with the stack as a value.
        let texts = record.values.iter().map(|(_, value)| value).chain([&record.message]);
        for text in texts.filter(|text| text.contains('\n') && text.contains(".go:")) {
            text.lines().for_each(|line| _ = self.traces.take(line.trim_end(), at));
        }
        (self.visit)(LogEntry::Record(record));
    }

    fn other_line(&mut self, line: &str, at: &InputLine) {
        let text = without_prefix(line).trim_start();
        if starts_a_record(line) {
            self.ending = Ending::CutOff(at.clone());
        } else if text == "Usage:" {
            self.usage = Some(0);
        } else if let Some(read) = &mut self.usage {
            *read += 1;
            if let (1, Some(program)) = (*read, text.split(' ').next()) {
                (self.visit)(LogEntry::Usage(program.to_owned()));
            }
        } else if !(text.is_empty() || text.starts_with("$ ") || self.traces.take(text, at)) {
            (self.visit)(LogEntry::Record(LogRecord { pod: pod_of(line), ..LogRecord::bare(text, at) }));
        }
    }

    fn pass_traces(&mut self) {
        self.traces.finished.drain(..).for_each(|trace| (self.visit)(LogEntry::Trace(trace)));
    }
}

/// What a stack trace that follows the record would be printed for.
fn failure(record: &LogRecord) -> Option<String> {
    match record.value("panic") {
        Some(value) => Some(format!("panic: {value}")),
        None => (record.severity >= LogLevel::Error).then(|| record.message.clone()),
    }
}

fn parse_record(line: &str, at: &InputLine) -> Option<LogRecord> {
    let record = word_starts(line).find_map(|rest| text::parse(rest, at).or_else(|| json::parse(rest, at)))?;
    Some(LogRecord { pod: pod_of(line), ..record })
}

fn starts_a_record(line: &str) -> bool {
    let is_header = |rest: &str| text::starts_header(rest) && (rest.len() > 5 || rest == without_prefix(line));
    word_starts(line).any(is_header) || json::is_unfinished(without_prefix(line))
}

fn has_open_quote(line: &str) -> bool {
    (line.matches('"').count() - line.matches("\\\"").count()) % 2 == 1
}
