//! One record of a log, and what libraries say in theirs about a project's own code.

use super::text;
use crate::supplied::InputLine;

/// JSON logs have no warnings: those come as `Info`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LogLevel {
    /// The start of the line was cut off.
    Unknown,
    Info,
    Warning,
    Error,
    Fatal,
}

/// The logging call. Text logs give the file's name; JSON logs give its last folder too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Caller {
    pub file: String,
    pub line: u32,
}

impl Caller {
    /// Whether it may be in this file.
    pub fn is_in(&self, path: &str) -> bool {
        path.strip_suffix(&self.file).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    }

    pub fn file_name(&self) -> &str {
        self.file.rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let (file, line) = text.rsplit_once(':')?;
        Some(Self { file: file.to_owned(), line: line.parse().ok()? })
    }
}

impl std::fmt::Display for Caller {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LogRecord {
    pub at: InputLine,
    /// `pod/NAME/CONTAINER`, from `kubectl logs --prefix`.
    pub pod: Option<String>,
    pub severity: LogLevel,
    /// `None` too for the error or panic that a process prints, without a header, as it ends.
    pub caller: Option<Caller>,
    /// Of a structured record, without its quotes and values.
    pub message: String,
    pub values: Vec<(String, String)>,
}

/// An event that a recorder logs as it sends it.
#[derive(Debug, PartialEq)]
pub struct RelayedEvent<'r> {
    pub reason: &'r str,
    pub message: &'r str,
}

impl LogRecord {
    /// Of a text that has no header. It may be a structured message.
    pub fn bare(text: &str, at: &InputLine) -> Self {
        let (message, values) = text::message_and_values(text);
        Self { at: at.clone(), pod: None, severity: LogLevel::Unknown, caller: None, message, values }
    }

    /// Whether nothing shows that a logger wrote it. It may as well be a prompt, or the rest of a longer message.
    pub fn is_bare(&self) -> bool {
        self.severity == LogLevel::Unknown && self.caller.is_none()
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.values.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// In the forms of client-go's broadcasters and of controller-runtime's recorder.
    pub fn relayed_event(&self) -> Option<RelayedEvent<'_>> {
        if let Some(printed) = self.message.strip_prefix("Event(") {
            let (reason, message) = printed.split_once("' reason: '")?.1.split_once('\'')?;
            return Some(RelayedEvent { reason, message: message.trim_start() });
        }

        let (reason, _) = self.value("reason").zip(self.value("object"))?;
        let message = self.value("message").or(self.value("note"));
        // klog used to put the logger's name before the message.
        let own = || self.value("type").map(|_| self.message.strip_prefix("events: ").unwrap_or(&self.message));
        Some(RelayedEvent { reason, message: message.or_else(own)? })
    }

    /// The runtime name of the reconciler that controller-runtime logs this for. Others use the key `controller` too.
    pub fn reconciler(&self) -> Option<&str> {
        let name = self.value("controller")?;
        let is_runtimes = ["controllerKind", "reconcileID"].iter().any(|key| self.value(key).is_some())
            || ["Starting Controller", "Starting workers", "Starting EventSource"].contains(&self.message.as_str());
        is_runtimes.then_some(name)
    }
}
