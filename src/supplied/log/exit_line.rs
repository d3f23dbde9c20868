//! The line that a Go process prints, outside its logger, as it ends.

use super::framing::{pod_of, without_prefix};
use super::{LogLevel, LogRecord};
use crate::supplied::InputLine;

/// cobra's and `component-base`'s.
const ERROR: &str = "Error: ";
/// Those of Go's runtime.
const CRASHES: [&str; 2] = ["panic: ", "fatal error: "];
/// pflag's, and that of Go's own package.
const UNKNOWN_FLAG: [&str; 2] = ["unknown flag: ", "flag provided but not defined: "];

/// Indentation or prose before it means that the line is a part of a longer message.
pub fn parse(line: &str, at: &InputLine) -> Option<LogRecord> {
    let text = without_prefix(line);
    let is_known = CRASHES.iter().chain(&UNKNOWN_FLAG).any(|start| text.starts_with(start));
    let message = text.strip_prefix(ERROR).or(is_known.then_some(text))?.to_owned();

    Some(LogRecord {
        at: at.clone(),
        pod: pod_of(line),
        severity: LogLevel::Fatal,
        caller: None,
        message,
        values: Vec::new(),
    })
}

/// The flag, without its dashes, that this error says a program does not have.
pub fn refused_flag(error: &str) -> Option<&str> {
    let written = UNKNOWN_FLAG.iter().find_map(|start| error.strip_prefix(start))?;
    written.trim_start_matches('-').split_whitespace().next()
}

impl LogRecord {
    /// What follows `panic: `, in the line with which Go's runtime ends a process.
    pub fn crash(&self) -> Option<&str> {
        let rest =
            CRASHES.iter().find_map(|start| self.message.strip_prefix(start)).filter(|_| self.caller.is_none())?;
        rest.split(" [recovered").next()
    }
}
