//! Which line emits this log line, event or metric?

mod ranking;
mod stream;

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

pub use stream::answer as answer_for_log;

use super::document::{Cell, Document};
use super::survey::Survey;
use super::wording::{excerpt, some_of};
use super::{Checkout, Error, Finding, Report};
use crate::model::message::{Literals, Source};
use crate::program::{Resolver, Site, Symbol};
use crate::source::Citation;
use crate::supplied::log;
use ranking::{Ranking, parts};

#[derive(Default, Serialize, JsonSchema)]
pub struct Located {
    /// Best first. For a log: errors first, then by how often.
    pub matches: Vec<Match>,
    /// For a log: where its other records say they were written. Most are libraries'.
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
    let (literals, names) = (Literals::of(checkout.program), Resolver::new(checkout.program));
    let ranking = Ranking::of(&literals, &line);
    let findings = Vec::from_iter(ranking.mismatch());
    let sources = ranking.parts(&literals, &line.message);
    let mut matches = sources.iter().map(Match::of).collect_vec();
    for source in &sources {
        matches.extend(uses(&names, source));
    }
    if let Some(error) = line.value("err") {
        matches.extend(
            parts(literals.sources_of(error, |_| true))
                .iter()
                .map(|part| Match { kind: Kind::Part, ..Match::of(part) }),
        );
    }
    matches.extend(matches.is_empty().then(|| metric(&literals, &names, &line.message)).into_iter().flatten());
    let mut matches = matches.into_iter().unique_by(|found| found.at.clone()).collect_vec();
    attribute(checkout, &mut matches);
    Ok(Located { matches, unmatched: Vec::new(), findings })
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

/// Where a constant or variable that holds the text is used, through further ones if need be.
fn uses<'a>(names: &Resolver<'a>, source: &Source<'a>) -> Vec<Match> {
    let (mut found, mut holders) =
        (Vec::new(), Vec::from_iter(source.function.decl.func().is_none().then_some(source.function)));
    for index in 0..3 {
        let Some(&holder) = holders.get(index) else { break };
        for (user, site) in names.users_of(holder, false) {
            // A list of metrics is only there to register them.
            let is_listing = site
                .file
                .go
                .text()
                .lines()
                .nth(site.line as usize - 1)
                .is_some_and(|line| line.trim().trim_end_matches(',') == holder.name())
                && holder.unit.file.path == site.file.path;
            match user.decl.func() {
                Some(func)
                    if func
                        .signature
                        .results
                        .iter()
                        .any(|result| user.unit.file.go.source(result.ty.span).contains("Collector")) => {}
                Some(_) => found.push(Match::at(site, user, Kind::Use, holder.name())),
                None if is_listing || holders.contains(&user) => {}
                None => holders.push(user),
            }
        }
    }
    found
}

/// A metric's name is put together from parts, and Prometheus adds suffixes and labels to it.
fn metric<'a>(literals: &Literals<'a>, names: &Resolver<'a>, message: &str) -> Vec<Match> {
    let full = message.split(['{', ' ']).next().unwrap_or_default();
    let bare = ["_bucket", "_sum", "_count"].iter().find_map(|suffix| full.strip_suffix(suffix));
    let endings = [full]
        .into_iter()
        .chain(bare)
        .flat_map(|name| [name].into_iter().chain(name.match_indices('_').map(move |(index, _)| &name[index + 1..])));
    let sources = |ending| {
        literals.sources_of(ending, |unit| {
            unit.file.go.import_text().any(|text| text.contains("prometheus") || text.contains("/metrics\""))
        })
    };
    let found = endings
        .filter(|ending| ending.contains('_'))
        .sorted_by_key(|ending| std::cmp::Reverse(ending.len()))
        .map(sources)
        .find(|found| found.iter().any(|source| source.is_whole));
    found
        .iter()
        .flatten()
        .filter(|source| source.is_whole)
        .flat_map(|source| [vec![Match::of(source)], uses(names, source)].concat())
        .collect()
}

/// Runs the components that link a match's package, to see who reaches it.
fn attribute(checkout: &Checkout, matches: &mut [Match]) {
    let links_one = |component: &&crate::model::component::Component| {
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
    let parts = Survey::of(components).run(checkout, |run| {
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
        if self.matches.is_empty() {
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
