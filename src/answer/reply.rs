//! An answer to any question, as the formats see it.

use super::document::Document;
use super::{Answer, Report};
use crate::rules::{Finding, Severity};
use crate::source::{Origin, Unresolved};
use crate::wording::unfolded;

pub trait Reply: Send {
    fn json(&self) -> serde_json::Result<String>;

    fn describe(&self, document: &mut Document);

    fn document(&self) -> Document {
        let mut document = Document::default();
        self.describe(&mut document);
        document
    }

    /// `None` for a question that never has findings.
    fn findings(&self) -> Option<&[Finding]> {
        None
    }

    fn unresolved(&self) -> &[Unresolved] {
        &[]
    }

    /// See [`Report::verbatim`].
    fn verbatim(&self) -> Option<&str> {
        None
    }

    fn has_errors(&self) -> bool {
        self.findings().unwrap_or_default().iter().any(|finding| finding.severity == Severity::Error)
    }
}

impl<R: Report> Reply for Answer<R> {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(self).map(|json| unfolded(&json))
    }

    fn describe(&self, document: &mut Document) {
        self.report.describe(document);
        if !self.unresolved.is_empty() {
            document.title(Document::UNRESOLVED);
            document.places(self.unresolved.iter().map(|found| (&found.at, &found.what)));
        }
        document.footer(match &self.source {
            Origin { commit: Some(commit), dirty: false } => format!("Read from commit {commit:.9}."),
            Origin { commit: Some(commit), dirty: true } => format!("Read from commit {commit:.9} with local changes."),
            Origin { commit: None, .. } => "Read from files that are not in git.".to_owned(),
        });
    }

    fn findings(&self) -> Option<&[Finding]> {
        self.report.findings()
    }

    fn unresolved(&self) -> &[Unresolved] {
        &self.unresolved
    }

    fn verbatim(&self) -> Option<&str> {
        self.report.verbatim()
    }
}
