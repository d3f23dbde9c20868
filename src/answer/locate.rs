//! Which line emits this log line, event or metric?

use std::io::Read;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::{Error, Report};
use crate::model::Checkout;
use crate::model::code::message::{Emitter, Fit, LogGroup, MovedLine, locate_log, locate_record, reaching_parts};
use crate::model::survey::Part;
use crate::rules::{Finding, Rule, Severity};
use crate::source::Citation;
use crate::supplied::log;
use crate::wording::{count, excerpt, some_of};

#[derive(Default, Serialize, JsonSchema)]
pub struct Located {
    /// Best first. For a log: errors first, then by how often.
    pub matches: Vec<Match>,
    /// Where the records that are not from this code say they were written. Most are libraries'.
    pub unmatched: Vec<Unmatched>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Match {
    pub at: Citation,
    pub kind: Fit,
    /// The text in the code.
    pub text: String,
    pub components: Vec<String>,
    pub controllers: Vec<Owner>,
    /// For a log.
    #[serde(flatten)]
    pub tally: Option<Tally>,
    #[serde(skip)]
    short_components: Vec<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Owner {
    pub component: String,
    pub name: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Tally {
    pub severity: &'static str,
    pub count: u64,
    /// The first of them.
    pub input: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Unmatched {
    pub caller: String,
    #[serde(flatten)]
    pub tally: Tally,
}

pub fn answer(checkout: &Checkout, message: &str) -> Result<Located, Error> {
    let record = message.lines().find_map(log::parse_line).unwrap_or_else(|| log::parse_message(message.trim()));
    let origin = locate_record(checkout, &record);

    let unmatched = origin.is_foreign.then(|| Unmatched::new(record.caller.as_ref(), Tally::new(&record, 1)));
    Ok(Located {
        matches: matches(checkout, origin.emitters.into_iter().map(|emitter| (emitter, None)).collect()),
        unmatched: Vec::from_iter(unmatched),
        findings: Vec::from_iter(origin.moved.as_ref().map(|moved| build_mismatch(moved, 0))),
    })
}

pub fn answer_for_log(checkout: &Checkout, name: &str, log: impl Read) -> Result<Located, Error> {
    let groups = locate_log(checkout, name, log)?;

    // One cause is one finding.
    let mut moved = groups.iter().filter_map(|group| Some((group.moved.as_ref()?, &group.first.at)));
    let finding = moved.next().map(|(first, input)| build_mismatch(first, moved.count()).supplied(Some(input)));

    let (mut emitters, mut unmatched) = (Vec::new(), Vec::new());
    for LogGroup { caller, first, count, emitter, .. } in groups {
        let tally = Tally::new(&first, count);
        match emitter {
            Some(emitter) => emitters.push((emitter, Some(tally))),
            None => unmatched.push(Unmatched::new(caller.as_ref(), tally)),
        }
    }
    Ok(Located { matches: matches(checkout, emitters), unmatched, findings: Vec::from_iter(finding) })
}

fn build_mismatch(MovedLine { logged_file, logged_line, at }: &MovedLine, others: usize) -> Finding {
    let mut message = format!(
        "the log says `{logged_file}:{logged_line}`, and here the message is on line {}: it comes from another build, \
        which `--rev` can name",
        at.line().unwrap_or_default()
    );
    if others > 0 {
        message += &format!("; {} differ too", count(others, "other line"));
    }
    Finding::new(Severity::Warning, Rule::BuildMismatch, at.clone(), message)
}

fn matches(checkout: &Checkout, emitters: Vec<(Emitter, Option<Tally>)>) -> Vec<Match> {
    let parts = reaching_parts(checkout, &emitters.iter().map(|(emitter, _)| emitter).collect_vec());
    emitters.into_iter().map(|(emitter, tally)| Match::new(checkout, emitter, tally, &parts)).collect()
}

impl Match {
    fn new(checkout: &Checkout, emitter: Emitter, tally: Option<Tally>, parts: &[Part<Vec<Citation>>]) -> Self {
        let reaching = parts.iter().filter(|part| part.found.contains(&emitter.function)).collect_vec();
        let components = reaching.iter().map(|part| part.component.clone()).unique().collect_vec();
        let controllers = reaching
            .iter()
            .filter_map(|part| Some(Owner { component: part.component.clone(), name: part.controller.clone()? }));

        Self {
            at: emitter.at,
            kind: emitter.fit,
            text: emitter.text,
            short_components: components.iter().map(|name| checkout.profile().short_name(name).to_owned()).collect(),
            components,
            controllers: controllers.collect(),
            tally,
        }
    }

    fn cells(&self) -> [Cell; 6] {
        let fit = match self.kind {
            Fit::Whole => "",
            Fit::Part => "in part: ",
            Fit::Use => "uses ",
        };

        [
            Cell::text(self.tally.as_ref().map_or("", |tally| tally.severity)),
            Cell::text(self.tally.iter().map(|tally| tally.count).join("")),
            Cell::at(&self.at),
            Cell::text(self.short_components.join(", ")),
            Cell::text(some_of(self.controllers.iter().map(|owner| &owner.name), 3)),
            Cell::text(format!("{fit}{}", excerpt(&self.text))),
        ]
    }
}

impl Tally {
    fn new(first: &log::LogRecord, count: u64) -> Self {
        let severity = match first.severity {
            log::LogLevel::Info => "info",
            log::LogLevel::Warning => "warning",
            log::LogLevel::Error => "error",
            log::LogLevel::Fatal => "fatal",
        };
        Self { severity, count, input: first.at.to_string() }
    }
}

impl Unmatched {
    fn new(caller: Option<&log::Caller>, tally: Tally) -> Self {
        let caller = caller.map_or("elsewhere".to_owned(), |log::Caller { file, line }| format!("{file}:{line}"));
        Self { caller, tally }
    }

    fn cells(&self) -> [Cell; 4] {
        let Self { caller, tally: Tally { severity, count, input } } = self;
        [severity.to_string(), count.to_string(), format!("`{caller}`"), format!("`{input}`")].map(Cell::Text)
    }
}

impl Report for Located {
    fn describe(&self, document: &mut Document) {
        if self.matches.is_empty() && !self.unmatched.is_empty() {
            document.text(
                "No header names a place where this revision's own code logs its message. That comes from a library, \
                another program or another build; a message without its header is searched for by its text alone.",
            );
        } else if self.matches.is_empty() {
            document.text(
                "No text in this revision's own code matches. The message may come from a library or from another build.",
            );
        }

        let columns = ["Level", "Lines", "Source", "Components", "Controllers", "Text"];
        document.table(&columns, self.matches.iter().map(Match::cells));

        if !self.unmatched.is_empty() {
            document.heading("Not from this revision's own code");
            document.table(&["Level", "Lines", "Header says", "First at"], self.unmatched.iter().map(Unmatched::cells));
        }
        document.findings(&self.findings);
    }

    fn findings(&self) -> Option<&[Finding]> {
        Some(&self.findings)
    }
}
