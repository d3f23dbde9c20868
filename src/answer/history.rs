//! In which releases does something exist, and with what default?

use std::collections::BTreeSet;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::{Error, Report, flags, gates};
use crate::model::Checkout;
use crate::model::history::{HistoryKind, Inventories, Offering, ReleaseReader};
use crate::model::process::command::LibraryFlags;
use crate::source::Release;
use crate::wording::{count, did_you_mean};

#[derive(Serialize, JsonSchema)]
pub struct History {
    pub kind: HistoryKind,
    pub name: String,
    /// How many releases were read.
    pub releases: usize,
    pub latest: Release,
    pub spans: Vec<ReleaseSpan>,
}

/// Consecutive releases, in the order of their versions, that agree.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Span")]
pub struct ReleaseSpan {
    pub component: String,
    pub from: Release,
    pub to: Release,
    /// `on` or `off`, or a flag's default as pflag prints it; null when it is not known.
    pub default: Option<String>,
    /// A gate's stage, or that a flag is deprecated.
    pub detail: Option<String>,
}

pub struct HistoryQuestion<'q> {
    pub kind: HistoryKind,
    pub name: &'q str,
    pub component: Option<&'q str>,
    /// Told how many releases have been read, and of how many.
    pub progress: &'q (dyn Fn(usize, usize) + Sync),
}

fn kind_name(kind: HistoryKind) -> &'static str {
    match kind {
        HistoryKind::Controller => "controller",
        HistoryKind::Flag => "flag",
        HistoryKind::Gate => "gate",
        HistoryKind::Reconciler => "reconciler",
    }
}

pub fn answer(checkout: &Checkout, question: &HistoryQuestion) -> Result<History, Error> {
    let HistoryQuestion { kind, name, component, progress } = *question;
    let releases = checkout.target.repository()?.releases();
    let latest = releases.last().ok_or(Error::NoReleases)?.clone();

    // A library's flags take longer to read, and are seldom what is asked for.
    let (name, attempts) = match kind {
        HistoryKind::Flag => (name.trim_start_matches('-'), &[LibraryFlags::Skip, LibraryFlags::Read][..]),
        _ => (name, &[LibraryFlags::Skip][..]),
    };

    let mut known = BTreeSet::new();
    for &libraries in attempts {
        let inventories = ReleaseReader { checkout, kind, name, component, libraries, progress }.read(&releases)?;

        let components = inventories.iter().flat_map(Inventories::keys).unique();
        let components = components.sorted_by_key(|name| (**name != checkout.profile().main_name(), *name));
        let spans = components.flat_map(|component| spans(&releases, &inventories, component, name)).collect_vec();
        if !spans.is_empty() {
            return Ok(History { kind, name: name.to_owned(), releases: releases.len(), latest, spans });
        }
        known.extend(inventories.iter().flat_map(Inventories::values).flat_map(|inventory| inventory.keys().cloned()));
    }

    if let Some(component) = component.filter(|_| known.is_empty()) {
        checkout.component(component)?;
    }
    let help =
        did_you_mean(name, known.iter().map(String::as_str)) + "`git fetch --tags` gets releases that this clone lacks";
    let place = format!("any of this clone's {}", count(releases.len(), "release"));
    Err(Error::UnknownName { kind: kind_name(kind), name: name.to_owned(), place, help })
}

fn spans(releases: &[Release], inventories: &[Inventories], component: &str, name: &str) -> Vec<ReleaseSpan> {
    let spellings = [name.to_owned(), name.replace('_', "-"), name.replace('-', "_")];
    let (mut spans, mut previous) = (Vec::<ReleaseSpan>::new(), None);

    for (release, by_component) in releases.iter().zip(inventories) {
        let offering = spellings.iter().find_map(|name| by_component.get(component)?.get(name));
        match (offering, spans.last_mut()) {
            (Some(_), Some(last)) if offering == previous && last.may_reach(release) => last.to = release.clone(),
            (Some(offering), _) => spans.push(ReleaseSpan::starting(component, release, offering)),
            (None, _) => {}
        }
        previous = offering;
    }
    spans
}

impl ReleaseSpan {
    fn starting(component: &str, release: &Release, offering: &Offering) -> Self {
        let switch = |is_on| Some(gates::on_or_off(is_on).to_owned());
        let (default, detail) = match offering.clone() {
            Offering::Controller { is_on } => (switch(is_on), None),
            Offering::Flag { default, is_deprecated } => (default, is_deprecated.then(|| "deprecated".to_owned())),
            Offering::Gate { is_on, stage } => (switch(is_on), stage),
            Offering::Reconciler => (None, None),
        };
        Self { component: component.to_owned(), from: release.clone(), to: release.clone(), default, detail }
    }

    /// A change that came in a patch release was taken back from the next minor one, which so starts a span too.
    fn may_reach(&self, Release(version): &Release) -> bool {
        let Release(from) = &self.from;
        from.patch == 0 || (from.major, from.minor) == (version.major, version.minor)
    }

    fn texts(&self) -> [String; 3] {
        let range = if self.from == self.to { self.from.to_string() } else { format!("{} to {}", self.from, self.to) };
        [range, flags::shown_default(self.default.as_deref()), self.detail.clone().unwrap_or_default()]
    }
}

impl Report for History {
    fn describe(&self, document: &mut Document) {
        let (kind, releases) = (kind_name(self.kind), count(self.releases, "release"));
        document.title(format!("{kind} `{}` over {releases}, up to {}", self.name, self.latest));

        let by_component = self.spans.chunk_by(|a, b| a.component == b.component);
        let tables =
            by_component.map(|spans| (spans, spans.iter().map(ReleaseSpan::texts).collect_vec())).collect_vec();

        // Components with the same history are shown together.
        for (spans, rows) in tables.iter().unique_by(|(_, rows)| rows) {
            let alike = tables.iter().filter(|(_, other)| other == rows);
            document.heading(alike.map(|(spans, _)| &spans[0].component).join(", "));
            document.table(&["Releases", "Default", "Status"], rows.iter().map(|row| row.iter().map(Cell::text)));

            if let Some(last) = spans.last().filter(|last| last.to != self.latest) {
                document.text(format!("No release after {} has it.", last.to));
            }
        }
    }
}
