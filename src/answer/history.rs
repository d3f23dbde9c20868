//! In which releases does something exist, and with what default?

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::{Error, Report, flags, gates};
use crate::karmada::PROFILE;
use crate::model::Checkout;
use crate::model::controller::ByDefault;
use crate::model::process::command::{Command, Depth, LibraryFlags};
use crate::model::process::component::Component;
use crate::model::process::gate::GateSet;
use crate::model::process::startup::Startup;
use crate::program::{Footprint, Program};
use crate::source::{Release, Repository, Snapshot, SourceError, Unresolved, module_file};
use crate::wording::{count, did_you_mean};

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "HistoryKind")]
pub enum Kind {
    Controller,
    Flag,
    Gate,
}

#[derive(Serialize, JsonSchema)]
pub struct History {
    pub kind: Kind,
    pub name: String,
    /// How many releases were read.
    pub releases: usize,
    pub latest: Release,
    pub spans: Vec<Span>,
}

/// Consecutive releases, in the order of their versions, that agree.
#[derive(Serialize, JsonSchema)]
pub struct Span {
    pub component: String,
    pub from: Release,
    pub to: Release,
    /// `on` or `off`, or a flag's default as pflag prints it; null when it is not known.
    pub default: Option<String>,
    /// A gate's stage, or that a flag is deprecated.
    pub detail: Option<String>,
}

#[derive(Clone, PartialEq)]
struct Entry {
    default: Option<String>,
    detail: Option<String>,
}

/// Everything of one kind that one component has.
type Inventory = BTreeMap<String, Entry>;

pub struct Question<'q> {
    pub kind: Kind,
    pub name: &'q str,
    pub component: Option<&'q str>,
    /// Told how many releases have been read, and of how many.
    pub progress: &'q (dyn Fn(usize, usize) + Sync),
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Controller => "controller",
            Self::Flag => "flag",
            Self::Gate => "gate",
        }
    }
}

pub fn answer(checkout: &Checkout, question: &Question) -> Result<History, Error> {
    let releases = checkout.target.repository()?.releases();
    let latest = releases.last().ok_or(Error::NoReleases)?.clone();
    let name = if question.kind == Kind::Flag { question.name.trim_start_matches('-') } else { question.name };
    let mut known = BTreeSet::new();
    // A library's flags take longer to read, and are seldom what is asked for.
    for libraries in
        [LibraryFlags::Skip, LibraryFlags::Read].into_iter().take(if question.kind == Kind::Flag { 2 } else { 1 })
    {
        let inventories = Reader { checkout, question, libraries }.read_all(&releases)?;
        let spans = spans(&releases, &inventories, name);
        if !spans.is_empty() {
            return Ok(History { kind: question.kind, name: name.to_owned(), releases: releases.len(), latest, spans });
        }
        known.extend(inventories.iter().flat_map(BTreeMap::values).flat_map(|inventory| inventory.keys().cloned()));
    }
    if let Some(component) = question.component.filter(|_| known.is_empty()) {
        checkout.component(component)?;
    }
    let help =
        did_you_mean(name, known.iter().map(String::as_str)) + "`git fetch --tags` gets releases that this clone lacks";
    let place = format!("any of this clone's {}", count(releases.len(), "release"));
    Err(Error::UnknownName { kind: question.kind.name(), name: name.to_owned(), place, help })
}

/// A change that came in a patch release was taken back from the next minor one, which so starts a span too.
fn spans(releases: &[Release], inventories: &[BTreeMap<String, Arc<Inventory>>], name: &str) -> Vec<Span> {
    let (mut spans, spellings) = (Vec::new(), [name.to_owned(), name.replace('_', "-"), name.replace('-', "_")]);
    for component in inventories
        .iter()
        .rev()
        .flat_map(BTreeMap::keys)
        .unique()
        .sorted_by_key(|name| (**name != PROFILE.main_name(), *name))
    {
        let mut open: Option<(&Entry, usize)> = None;
        for (release, by_component) in releases.iter().zip(inventories) {
            let inventory = by_component.get(component);
            let entry = spellings.iter().find_map(|name| inventory?.get(name));
            let goes_on = |span: &Span| {
                span.from.0.patch == 0 || (span.from.0.major, span.from.0.minor) == (release.0.major, release.0.minor)
            };
            open = match (entry, open) {
                (Some(entry), Some((same, index))) if entry == same && goes_on(&spans[index]) => {
                    spans[index].to = release.clone();
                    open
                }
                (Some(entry), _) => {
                    let Entry { default, detail } = entry.clone();
                    spans.push(Span {
                        component: component.clone(),
                        from: release.clone(),
                        to: release.clone(),
                        default,
                        detail,
                    });
                    Some((entry, spans.len() - 1))
                }
                (None, _) => None,
            };
        }
    }
    spans
}

struct Reader<'r> {
    checkout: &'r Checkout<'r>,
    question: &'r Question<'r>,
    libraries: LibraryFlags,
}

impl Reader<'_> {
    /// For each release, each component's inventory.
    fn read_all(&self, releases: &[Release]) -> Result<Vec<BTreeMap<String, Arc<Inventory>>>, SourceError> {
        let done = std::sync::atomic::AtomicUsize::new(0);
        let read_line = |line: &[Release]| {
            let repository = Arc::new(self.checkout.target.repository()?);
            let mut earlier = BTreeMap::new();
            let read = |release: &Release| {
                (self.question.progress)(done.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1, releases.len());
                self.read(&repository, release, &mut earlier)
            };
            Ok(line.iter().map(read).collect_vec())
        };
        // Neighbouring releases have most in common, so each thread takes a run of them.
        let lines: Result<Vec<_>, _> =
            releases.par_chunks(releases.len().div_ceil(2 * rayon::current_num_threads())).map(read_line).collect();
        Ok(lines?.concat())
    }

    /// `earlier` holds each component's last inventory, with what was read for it.
    fn read(
        &self,
        repository: &Arc<Repository>,
        release: &Release,
        earlier: &mut BTreeMap<String, (Arc<Inventory>, Option<Footprint>)>,
    ) -> BTreeMap<String, Arc<Inventory>> {
        let snapshot = match Snapshot::of_revision(
            repository.clone(),
            &format!("refs/tags/{release}"),
            self.checkout.profile().is_checkout,
        ) {
            Ok(snapshot) => snapshot,
            Err(error) => {
                let is_unread = matches!(error, SourceError::MissingObjects { .. });
                self.checkout.note(
                    is_unread.then(|| Unresolved::new(module_file(), format!("{release} was not read: {error}"))),
                );
                return BTreeMap::new();
            }
        };
        let (program, mut found) = (Program::new(&snapshot, &self.checkout.target.files), BTreeMap::new());
        for component in self
            .checkout
            .profile()
            .components(&snapshot)
            .iter()
            .filter(|found| self.question.component.is_none_or(|name| found.is_called(name)))
        {
            let footprint = earlier.get(&component.name).and_then(|(_, footprint)| footprint.as_ref());
            if !footprint.is_some_and(|footprint| footprint.holds_in(&program)) {
                let program = program.watched();
                let (inventory, gaps) =
                    self.inventory(&program, component).unwrap_or_else(|why| (Inventory::new(), vec![why]));
                let lacks_it = !inventory.contains_key(self.question.name.trim_start_matches('-'));
                self.checkout.note(gaps.first().filter(|_| lacks_it).map(|why| why.elsewhere(release)));
                earlier.insert(component.name.clone(), (Arc::new(inventory), program.footprint()));
            }
            found.insert(component.name.clone(), earlier[&component.name].0.clone());
        }
        self.checkout.note(snapshot.finish().1.iter().map(|why| why.elsewhere(release)));
        found
    }

    /// With why it may be larger.
    fn inventory(&self, program: &Program, component: &Component) -> Result<(Inventory, Vec<Unresolved>), Unresolved> {
        let is_relevant = match self.question.kind {
            Kind::Controller => component.may_have_controllers(program),
            Kind::Gate => component.mentions(program, ".AddFlag("),
            Kind::Flag => true,
        };
        if !is_relevant {
            return Ok(Default::default());
        }
        let arena = bumpalo::Bump::new();
        let mut command = Command::build(program, &arena, component, Depth::Wiring, self.libraries)?;
        let switch = |is_on| Some(gates::on_or_off(is_on).to_owned());
        Ok(match self.question.kind {
            Kind::Gate => {
                let entry = |gate: gates::Row| (gate.name, Entry { default: switch(gate.default), detail: gate.stage });
                (gates::list(&mut command).into_iter().map(entry).collect(), GateSet::gaps_of(&mut command))
            }
            Kind::Flag => {
                let entry = |flag: flags::Row| {
                    (
                        flag.name,
                        Entry { default: flag.default, detail: flag.deprecated.then(|| "deprecated".to_owned()) },
                    )
                };
                (flags::list(&mut command).into_iter().map(entry).collect(), command.unknown_flags())
            }
            Kind::Controller => {
                let startup = Startup::run(command, |_| false);
                let entry = |default: ByDefault| Entry {
                    default: switch(default.is_off().map(|is_off| !is_off)),
                    detail: None,
                };
                let entries = startup.defaults().into_iter().map(|(name, default)| (name.to_owned(), entry(default)));
                (entries.collect(), startup.dispatch.gaps.clone())
            }
        })
    }
}

impl Report for History {
    fn describe(&self, document: &mut Document) {
        document.title(format!(
            "{} `{}` over {}, up to {}",
            self.kind.name(),
            self.name,
            count(self.releases, "release"),
            self.latest
        ));
        let cells = |span: &Span| {
            let range =
                if span.from == span.to { span.from.to_string() } else { format!("{} to {}", span.from, span.to) };
            let default = match span.default.as_deref() {
                Some("") => "\"\"".to_owned(),
                default => default.map_or("unknown".to_owned(), |default| format!("`{default}`")),
            };
            [range, default, span.detail.clone().unwrap_or_default()]
        };
        let tables = self
            .spans
            .chunk_by(|a, b| a.component == b.component)
            .map(|spans| (spans, spans.iter().map(cells).collect_vec()))
            .collect_vec();
        for (spans, rows) in tables.iter().unique_by(|(_, rows)| rows) {
            document.heading(
                tables.iter().filter(|(_, other)| other == rows).map(|(spans, _)| &spans[0].component).join(", "),
            );
            document.table(&["Releases", "Default", "Status"], rows.iter().map(|row| row.iter().map(Cell::text)));
            if let Some(last) = spans.last().filter(|last| last.to != self.latest) {
                document.text(format!("No release after {} has it.", last.to));
            }
        }
    }
}
