//! Does a text obey the citation rules?

mod judge;
mod scan;

use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::{Error, Report};
use crate::model::Checkout;
use crate::rules::Finding;
use crate::supplied::SuppliedFile;
use crate::wording::count;
use judge::{CitationVerdict, Judge};
use scan::WrittenCitation;

#[derive(Serialize, JsonSchema)]
pub struct Cite {
    /// How many were checked.
    pub citations: usize,
    /// With `--fix`, those that remain.
    pub findings: Vec<Finding>,
    /// With `--fix`: the mended text.
    pub fixed: Option<String>,
}

pub fn answer(checkout: &Checkout, input: &SuppliedFile, mends: bool) -> Result<Cite, Error> {
    let (mut judge, mut text) = (Judge::new(checkout.snapshot()), input.text()?);
    if mends {
        text = mended(&text, &judge.all(&text));
    }

    let (verdicts, breaks) = (judge.all(&text), Vec::from_iter(memchr::memchr_iter(b'\n', text.as_bytes())));
    let findings = verdicts.iter().flat_map(|(mention, verdict)| {
        let line = input.at(breaks.partition_point(|end| *end < mention.span.start) as u32 + 1);
        verdict.findings.iter().map(move |finding| finding.clone().supplied(Some(&line)))
    });
    Ok(Cite { citations: verdicts.len(), findings: findings.collect(), fixed: mends.then(|| text.clone()) })
}

fn mended(text: &str, verdicts: &[(WrittenCitation, CitationVerdict)]) -> String {
    let (mut mended, mut done) = (String::new(), 0);
    for (mention, verdict) in verdicts {
        let Some(citation) = verdict.mended.as_ref().filter(|_| mention.span.start >= done) else { continue };
        let name = mention.file_name();

        mended += &text[done..mention.span.start];
        mended += &match mention.link {
            None => citation.clone(),
            Some(label) if label.is_empty() || (label.contains(name) && !label.contains(' ')) => {
                format!("`{citation}`")
            }
            Some(label) => format!("{label} (`{citation}`)"),
        };
        done = mention.span.end;
    }
    mended + &text[done..]
}

impl Report for Cite {
    fn describe(&self, document: &mut Document) {
        let rows = self.findings.iter().map(|finding| {
            [Cell::Severity(finding.severity), Cell::text(format!("{} [{}]", finding.placed_message(), finding.rule))]
        });
        document.table(&[], rows);

        let left = if self.fixed.is_some() { " left" } else { "" };
        document.heading(format!(
            "{}, {}{left}",
            count(self.citations, "citation"),
            count(self.findings.len(), "finding")
        ));
    }

    fn findings(&self) -> Option<&[Finding]> {
        Some(&self.findings)
    }

    fn verbatim(&self) -> Option<&str> {
        self.fixed.as_deref()
    }
}
