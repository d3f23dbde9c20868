//! That a log is of another build than the one that is read, and which releases it does fit.

use itertools::Itertools;

use crate::model::Checkout;
use crate::model::code::message::{BuildClue, Counterpart, FittingReleases, LogMisfit, LogOrigins};
use crate::model::history::{HistoryKind, ReleaseReader};
use crate::model::process::command::LibraryFlags;
use crate::rules::{Finding, Rule, Severity};
use crate::source::module_file;
use crate::supplied::log::LogDigest;
use crate::wording::{count, excerpt, some_of};

/// One cause is one finding.
pub fn of_lines(origins: &LogOrigins) -> Option<Finding> {
    let (first, others) = origins.misfits.split_first()?;
    let others = match others.len() {
        0 => String::new(),
        1 => ", and 1 other line differs too".to_owned(),
        more => format!(", and {} differ too", count(more, "other line")),
    };
    let message = format!("{}{others}: it comes from another build. {}", difference(first), advice(&origins.fitting));

    let at = match &first.here {
        Counterpart::Moved(at) | Counterpart::File(at) => at.clone(),
        Counterpart::Nothing => module_file(),
    };
    Some(Finding::new(Severity::Warning, Rule::BuildMismatch, at, message).supplied(Some(first.input)))
}

fn difference(LogMisfit { clue, here, .. }: &LogMisfit) -> String {
    let line = if let Counterpart::Moved(at) = here { at.line() } else { None };
    match (clue, line) {
        (BuildClue::Line(caller, _), Some(line)) => {
            format!("the log says `{caller}`, and here the message is on line {line}")
        }
        (BuildClue::Line(caller, _), None) if matches!(here, Counterpart::File(_)) => {
            format!("the log says `{caller}`, and here that file does not have the message")
        }
        (BuildClue::Line(caller, _), None) => format!("the log says `{caller}`, and this revision has no such file"),
        (BuildClue::Message(message), _) => format!("this revision does not have the message {}", excerpt(message)),
        (BuildClue::Frame(frame), line) => {
            let here = line.map_or("this revision has no such function".to_owned(), |line| {
                format!("here that is no line of the function, which starts on line {line}")
            });
            let (function, file) = (frame.short_function(), frame.place.file_name());
            format!("the trace has `{function}` at `{file}:{}`, and {here}", frame.place.line)
        }
    }
}

fn advice(FittingReleases { ranges, is_exact }: &FittingReleases) -> String {
    let releases = some_of(ranges, 6);
    match (ranges.is_empty(), is_exact) {
        (true, _) => "No release in this clone fits; `--rev` can name any commit".to_owned(),
        (false, true) => format!("It fits {releases}, which `--rev` can name"),
        (false, false) => format!("No release fits in every line; the nearest are {releases}, which `--rev` can name"),
    }
}

/// For the reconcilers that controller-runtime names in a log, and that no component of this revision has.
pub fn of_reconcilers(checkout: &Checkout, log: &LogDigest, severity: Severity) -> Option<Finding> {
    let logged = log.groups().filter_map(|group| Some((group.first.reconciler()?, &group.first.at)));
    let mut lacking = logged.unique_by(|(name, _)| *name).collect_vec();

    // The main component comes first, and mostly has them all.
    let mut gaps = Vec::new();
    for component in &checkout.components {
        if !lacking.is_empty() {
            let (known, open) = checkout.reconciler_names(component);
            lacking.retain(|(name, _)| !known.contains_key(*name));
            gaps.extend(open);
        }
    }

    let &(name, input) = lacking.first()?;
    if !gaps.is_empty() {
        checkout.note(gaps);
        return None;
    }

    let names = some_of(lacking.iter().map(|(name, _)| format!("`{name}`")), 4);
    let releases = releases_where(checkout, HistoryKind::Reconciler, name, None, true);
    let message = format!("the log names the reconciler {names}, which this revision lacks. {releases}");
    Some(Finding::new(severity, Rule::BuildMismatch, module_file(), message).supplied(Some(input)))
}

/// A sentence on the releases that have a name, or with `has` false, that lack it.
pub fn releases_where(
    checkout: &Checkout,
    kind: HistoryKind,
    name: &str,
    component: Option<&str>,
    has: bool,
) -> String {
    let ranges = checkout.quietly(|checkout| {
        let libraries = LibraryFlags::Skip;
        ReleaseReader { checkout, kind, name, component, libraries, progress: &|_, _| {} }.ranges(has)
    });
    advice(&FittingReleases { ranges, is_exact: true })
}
