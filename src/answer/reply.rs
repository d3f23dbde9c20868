//! An answer to any question, as the formats see it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::document::Document;
use super::{Answer, Error, Report};
use crate::model::Target;
use crate::rules::{Finding, Severity};
use crate::source::{Citation, Origin, Unresolved};
use crate::wording::unfolded;

pub trait Reply: Send {
    fn json(&self) -> serde_json::Result<String>;

    fn document(&self) -> Document;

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

    fn document(&self) -> Document {
        let mut document = Document::default();
        self.report.describe(&mut document);
        if !self.unresolved.is_empty() {
            document.title(Document::UNRESOLVED);
            document.places(self.unresolved.iter().map(|found| (&found.at, &found.what)));
        }
        document.footer(match &self.source {
            Origin { commit: Some(commit), dirty: false } => format!("Read from commit {commit:.9}."),
            Origin { commit: Some(commit), dirty: true } => format!("Read from commit {commit:.9} with local changes."),
            Origin { commit: None, .. } => "Read from files that are not in git.".to_owned(),
        });
        document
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

/// The numbered lines around each place.
pub type Excerpts = BTreeMap<Citation, Vec<(usize, String)>>;

pub fn excerpts(target: &Target, document: &Document) -> Result<Excerpts, Error> {
    const BEFORE: usize = 3;
    const LINES: usize = 12;
    let answer = target.ask(|checkout| {
        let mut excerpts = Excerpts::new();
        for (path, places) in document.citations().into_iter().into_group_map_by(|at| at.path()) {
            let Some(text) = checkout.snapshot().read(path) else { continue };
            let lines = (1..).zip(text.lines()).collect_vec();
            for at in places {
                let around = lines.iter().skip((at.line().unwrap_or(1) as usize).saturating_sub(BEFORE + 1));
                excerpts.insert(at.clone(), around.take(LINES).map(|(n, line)| (*n, format!("{line:.240}"))).collect());
            }
        }
        Ok(excerpts)
    });
    Ok(answer?.report)
}
