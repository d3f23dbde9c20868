//! Something that is, or may be, wrong.

use schemars::JsonSchema;
use serde::Serialize;

use super::Rule;
use crate::source::Citation;
use crate::supplied::InputLine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Finding {
    pub severity: Severity,
    #[schemars(with = "String")]
    pub rule: Rule,
    pub at: Citation,
    /// Names what is at fault, and stands alone.
    pub message: String,
    pub related: Vec<Related>,
    /// The place in a file that the user supplied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// The severity that it would have, if the change's own edit of `.karmap.toml` did not hide it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub silenced: Option<Severity>,
    /// The component or install method in its message, where one cause gives a like finding for each.
    #[serde(skip)]
    pub subject: Option<String>,
    /// What is at fault, without any line, where the message says more than that. See `Faults::introduced`.
    #[serde(skip)]
    pub faults: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Related {
    pub label: String,
    pub at: Citation,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

impl Finding {
    pub fn new(severity: Severity, rule: Rule, at: Citation, message: impl Into<String>) -> Self {
        Self {
            severity,
            rule,
            at,
            message: message.into(),
            related: Vec::new(),
            input: None,
            silenced: None,
            subject: None,
            faults: Vec::new(),
        }
    }

    pub fn related(mut self, label: impl Into<String>, at: Citation) -> Self {
        self.related.push(Related { label: label.into(), at });
        self
    }

    /// Relates each of `places` that it does not cite yet.
    pub fn related_all<L: Into<String>>(self, places: impl IntoIterator<Item = (L, Citation)>) -> Self {
        places.into_iter().fold(self, |finding, (label, at)| {
            let is_cited = finding.at == at || finding.related.iter().any(|related| related.at == at);
            if is_cited { finding } else { finding.related(label, at) }
        })
    }

    pub fn faults(self, faults: impl IntoIterator<Item = String>) -> Self {
        Self { faults: Vec::from_iter(faults), ..self }
    }

    pub fn about(self, subject: &str) -> Self {
        Self { subject: Some(subject.to_owned()), ..self }
    }

    /// Whether people see it without asking for notes.
    pub fn is_loud(&self) -> bool {
        self.severity != Severity::Note || self.silenced.is_some()
    }

    /// Its message, after its place in a supplied file.
    pub fn placed_message(&self) -> String {
        self.input.as_ref().map_or_else(|| self.message.clone(), |input| format!("{input}: {}", self.message))
    }

    pub fn supplied(self, line: Option<&InputLine>) -> Self {
        Self { input: line.map(InputLine::to_string), ..self }
    }
}
