//! Which line emits this log line, event or metric?

mod metric;
mod ranking;
mod stream;

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

pub use stream::answer as answer_for_log;

use super::document::{Cell, Document};
use super::{Error, Report};
use crate::model::Checkout;
use crate::model::code::message::{Literals, Source};
use crate::model::survey::Survey;
use crate::program::{Resolver, Site, Symbol};
use crate::rules::Finding;
use crate::source::Citation;
use crate::supplied::log;
use crate::wording::{excerpt, some_of};
use ranking::{Ranking, parts};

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
    pub kind: Kind,
    /// The text in the code.
    pub text: String,
    pub components: Vec<String>,
    pub controllers: Vec<Owner>,
    /// For a log.
    #[serde(flatten)]
    pub tally: Option<Tally>,
    /// Where the function that holds it is declared.
    #[serde(skip)]
    function: Citation,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "LocateKind")]
pub enum Kind {
    /// Accounts for the whole message.
    Whole,
    /// Accounts for a part of it.
    Part,
    /// Uses the constant or metric that the message names.
    Use,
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
    let line = message.lines().find_map(log::parse_line).unwrap_or_else(|| log::parse_message(message.trim()));
    let (literals, names) = (Literals::of(checkout.profile(), checkout.program), Resolver::new(checkout.program));
    let mut located = Located::default();

    let ranking = Ranking::of(&literals, &line);
    let is_own = ranking.is_some();
    if let Some(ranking) = ranking {
        located.findings.extend(ranking.mismatch());
        let sources = ranking.parts(&literals, &line.message);
        located.matches.extend(sources.iter().map(Match::of));
        located.matches.extend(sources.iter().flat_map(|source| uses(&names, source)));
    } else {
        located.unmatched.push(Unmatched::of(line.caller.as_ref(), Tally::of(&line, 1)));
    }

    located.matches.extend(error_parts(&literals, &line, is_own));
    if located.matches.is_empty() && line.caller.is_none() {
        located.matches = metric::matches(&literals, &names, &line.message);
    }

    located.matches = located.matches.into_iter().unique_by(|found| found.at.clone()).collect();
    attribute(checkout, &mut located.matches);
    Ok(located)
}

/// The sources of a structured record's `err`. A library's record may hold an error of this code too: controller-runtime
/// logs what a reconciler returns, and names the controller. From other libraries only a whole error counts.
fn error_parts(literals: &Literals, record: &log::Record, is_own_record: bool) -> Vec<Match> {
    let Some(error) = record.value("err") else { return Vec::new() };
    let sources = parts(literals.sources_of(error, |_| true));

    let is_from_reconciler = record.value("controller").is_some() || record.message == "Reconciler error";
    if !is_own_record && !is_from_reconciler && !sources.first().is_some_and(|best| best.is_whole) {
        return Vec::new();
    }
    sources.iter().map(|source| Match { kind: Kind::Part, ..Match::of(source) }).collect()
}

impl Tally {
    fn of(first: &log::Record, count: u64) -> Self {
        let severity = match first.severity {
            log::Severity::Info => "info",
            log::Severity::Warning => "warning",
            log::Severity::Error => "error",
            log::Severity::Fatal => "fatal",
        };
        Self { severity, count, input: first.at.to_string() }
    }
}

impl Unmatched {
    fn of(caller: Option<&log::Caller>, tally: Tally) -> Self {
        let caller = caller.map_or("elsewhere".to_owned(), |log::Caller { file, line }| format!("{file}:{line}"));
        Self { caller, tally }
    }
}

impl Match {
    fn of(source: &Source) -> Self {
        Self::at(source.site, source.function, if source.is_whole { Kind::Whole } else { Kind::Part }, &source.text)
    }

    fn at(site: Site, function: Symbol, kind: Kind, text: &str) -> Self {
        Self {
            at: site.cite(),
            kind,
            text: text.to_owned(),
            components: Vec::new(),
            controllers: Vec::new(),
            tally: None,
            function: function.site().cite(),
        }
    }
}

/// Where a constant or variable that holds the text is used.
fn uses<'a>(names: &Resolver<'a>, source: &Source<'a>) -> Vec<Match> {
    Holders::of(names, source).uses
}

/// The constants and variables that a text goes into, one from another.
struct Holders<'a> {
    symbols: Vec<Symbol<'a>>,
    uses: Vec<Match>,
}

impl<'a> Holders<'a> {
    const LIMIT: usize = 3;

    fn of(names: &Resolver<'a>, source: &Source<'a>) -> Self {
        let first = source.function.decl.func().is_none().then_some(source.function);
        let mut found = Self { symbols: Vec::from_iter(first), uses: Vec::new() };

        for index in 0..Self::LIMIT {
            let Some(&holder) = found.symbols.get(index) else { break };
            for (user, site) in names.users_of(holder, false) {
                if metric::lists_collectors(names, user) || found.symbols.contains(&user) {
                    continue;
                }
                match user.decl.func() {
                    Some(_) => found.uses.push(Match::at(site, user, Kind::Use, holder.name())),
                    None => found.symbols.push(user),
                }
            }
        }
        found
    }
}

/// Runs the components that link a match's package, to see who reaches it.
fn attribute(checkout: &Checkout, matches: &mut [Match]) {
    let links_one = |component: &&crate::model::process::component::Component| {
        let linked = component.linked(checkout.program);
        matches.iter().any(|found| linked.contains(found.at.path().folder()))
    };
    let components = checkout.components.par_iter().filter(links_one).collect();
    let wanted: BTreeMap<_, _> = matches
        .iter()
        .enumerate()
        .map(|(index, found)| (found.function.clone(), index))
        .into_group_map()
        .into_iter()
        .collect();
    let parts = Survey::new(components).run(checkout, |run| {
        run.reached().filter_map(|symbol| wanted.get(&symbol.site().cite())).flatten().copied().collect_vec()
    });
    for (part, index) in parts.iter().flat_map(|part| part.found.iter().map(move |index| (part, *index))) {
        let found = &mut matches[index];
        found.components.extend((!found.components.contains(&part.component)).then(|| part.component.clone()));
        found.controllers.extend(part.controller.clone().map(|name| Owner { component: part.component.clone(), name }));
    }
}

impl Report for Located {
    fn describe(&self, document: &mut Document) {
        if self.matches.is_empty() && !self.unmatched.is_empty() {
            document.text("No header names a place where this revision's own code logs its message. That comes from a library, another program or another build; a message without its header is searched for by its text alone.");
        } else if self.matches.is_empty() {
            document.text("No text in this revision's own code matches. The message may come from a library or from another build.");
        }
        let counted = |tally: Option<&Tally>| {
            [
                tally.map_or("", |tally| tally.severity).to_owned(),
                tally.map(|tally| tally.count.to_string()).unwrap_or_default(),
            ]
            .map(Cell::Text)
        };
        let cells = |found: &Match| {
            let kind = match found.kind {
                Kind::Whole => "",
                Kind::Part => "in part: ",
                Kind::Use => "uses ",
            };
            let components = found.components.iter().map(|name| name.trim_start_matches("karmada-")).join(", ");
            let owners =
                [Cell::Text(components), Cell::Text(some_of(found.controllers.iter().map(|owner| &owner.name), 3))];
            counted(found.tally.as_ref())
                .into_iter()
                .chain([Cell::at(&found.at)])
                .chain(owners)
                .chain([Cell::text(format!("{kind}{}", excerpt(&found.text)))])
        };
        document
            .table(&["Level", "Lines", "Source", "Components", "Controllers", "Text"], self.matches.iter().map(cells));
        if !self.unmatched.is_empty() {
            document.heading("Not from this revision's own code");
            let cells = |other: &Unmatched| {
                counted(Some(&other.tally))
                    .into_iter()
                    .chain([&other.caller, &other.tally.input].map(|text| Cell::text(format!("`{text}`"))))
            };
            document.table(&["Level", "Lines", "Header says", "First at"], self.unmatched.iter().map(cells));
        }
        document.findings(&self.findings);
    }

    fn findings(&self) -> Option<&[Finding]> {
        Some(&self.findings)
    }
}
