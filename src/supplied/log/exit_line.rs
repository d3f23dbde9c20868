//! The line that a Go process prints, outside its logger, as it ends.

use super::{LogLevel, LogRecord, pod_of, word_starts};
use crate::supplied::InputLine;

/// cobra's and `component-base`'s, and then those of Go's runtime.
const ERROR: &str = "Error: ";
const CRASHES: [&str; 2] = ["panic: ", "fatal error: "];

pub fn parse(line: &str, at: &InputLine) -> Option<LogRecord> {
    let starts_one = |rest: &&str| rest.starts_with(ERROR) || CRASHES.iter().any(|start| rest.starts_with(start));
    let text = word_starts(line).find(starts_one).filter(|text| is_prefix(&line[..line.len() - text.len()]))?;

    let message = text.strip_prefix(ERROR).unwrap_or(text).to_owned();
    Some(LogRecord {
        at: at.clone(),
        pod: pod_of(line),
        severity: LogLevel::Fatal,
        caller: None,
        message,
        values: Vec::new(),
    })
}

/// Whether kubectl, a container runtime or the journal put this before a line. Indentation or prose means that the
/// line is a part of a longer message.
fn is_prefix(text: &str) -> bool {
    let Some(last) = text.strip_suffix(' ').and_then(|text| text.rsplit(' ').next()) else { return text.is_empty() };
    let is_time = last.starts_with(|c: char| c.is_ascii_digit()) && last.contains('T') && last.contains(':');
    is_time || last.ends_with("]:") || (last.ends_with(']') && pod_of(text).is_some()) || text.ends_with("stderr F ")
}
