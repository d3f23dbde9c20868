//! One module for each question: the model in, a report out. This layer knows nothing of formats or arguments.

pub mod check;
mod checkout;
mod contract;
pub mod controller_map;
pub mod controllers;
pub mod deployments;
pub mod document;
mod error;
pub mod explain_placement;
pub mod explain_search;
mod explanation;
mod finding;
pub mod flag_map;
pub mod flags;
pub mod gate_map;
pub mod gates;
pub mod history;
pub mod impact;
mod install_rows;
pub mod locate;
pub mod map;
pub mod plugins;
pub mod rbac;
pub mod resources;
pub mod scheduler_map;
pub mod search_map;
pub mod survey;
mod test_rows;
pub mod verify;
pub(crate) mod wording;

use serde::Serialize;

pub use checkout::{Checkout, Target};
pub use error::Error;
pub use finding::{Finding, Severity};

use crate::source::{Origin, Unresolved};
use document::Document;

/// What one question found. Its fields are the answer's keys in JSON.
pub trait Report: Serialize + Send {
    /// Lays it out for people.
    fn describe(&self, document: &mut Document);

    /// `None` for a question that never has findings.
    fn findings(&self) -> Option<&[Finding]> {
        None
    }
}

#[derive(Serialize)]
pub struct Answer<R> {
    schema: u32,
    pub source: Origin,
    #[serde(flatten)]
    pub report: R,
    pub unresolved: Vec<Unresolved>,
}

impl<R: Report> Answer<R> {
    pub fn has_errors(&self) -> bool {
        self.report.findings().unwrap_or_default().iter().any(|finding| finding.severity == Severity::Error)
    }

    pub fn document(&self) -> Document {
        let mut document = Document::default();
        self.report.describe(&mut document);
        if !self.unresolved.is_empty() {
            document.title("Unresolved");
            document.places(self.unresolved.iter().map(|found| (&found.at, &found.what)));
        }
        document.footer(match &self.source {
            Origin { commit: Some(commit), dirty: false } => format!("Read from commit {commit:.9}."),
            Origin { commit: Some(commit), dirty: true } => format!("Read from commit {commit:.9} with local changes."),
            Origin { commit: None, .. } => "Read from files that are not in git.".to_owned(),
        });
        document
    }
}
