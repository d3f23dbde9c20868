//! A whole log, grouped by the line that wrote each record.

use std::cmp::Reverse;
use std::io::Read;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Located, Match, Tally, Unmatched, attribute, sources};
use crate::answer::wording::count;
use crate::answer::{Checkout, Error};
use crate::model::message::Literals;
use crate::supplied::log::{self, Record, Severity};

/// Karmada and its libraries have a few thousand logging calls. Records from further places are counted together.
const GROUP_LIMIT: usize = 20_000;

/// Memory does not grow with the log: only the first record from each place is kept.
pub fn answer(checkout: &Checkout, name: &str, log: impl Read) -> Result<Located, Error> {
    let mut groups: IndexMap<_, (Record, u64), rustc_hash::FxBuildHasher> = IndexMap::default();
    log::stream(name, log, |record| {
        let place = record.caller.as_ref().map(|caller| (caller.file.clone(), caller.line));
        let mut key = (place, record.severity);
        if groups.len() >= GROUP_LIMIT && !groups.contains_key(&key) {
            key.0 = None;
        }
        groups.entry(key).or_insert((record, 0)).1 += 1;
    })?;
    let (literals, mut located) = (Literals::of(checkout.program), Located::default());
    for ((place, severity), (record, count)) in
        groups.into_iter().sorted_by_key(|((_, severity), (_, count))| Reverse((*severity, *count)))
    {
        let severity = match severity {
            Severity::Info => "info",
            Severity::Warning => "warning",
            Severity::Error => "error",
            Severity::Fatal => "fatal",
        };
        let tally = Tally { severity, count, input: record.at.to_string() };
        let (found, findings) = if place.is_some() { sources(&literals, &record) } else { Default::default() };
        let is_in_file = |site: crate::program::Site| {
            place.as_ref().is_some_and(|(file, _)| site.file.path.as_str().ends_with(file.as_str()))
        };
        match found.first().filter(|best| is_in_file(best.site)) {
            Some(best) => {
                located.matches.push(Match { tally: Some(tally), ..Match::of(best) });
                located.findings.extend(findings.into_iter().map(|finding| finding.supplied(Some(&record.at))));
            }
            None => located.unmatched.push(Unmatched {
                caller: place.map_or("elsewhere".to_owned(), |(file, line)| format!("{file}:{line}")),
                tally,
            }),
        }
    }
    // One cause is one finding.
    let others = located.findings.len().saturating_sub(1);
    located.findings.truncate(1);
    located
        .findings
        .iter_mut()
        .filter(|_| others > 0)
        .for_each(|finding| finding.message += &format!("; {} differ too", count(others, "other line")));
    attribute(checkout, &mut located.matches);
    Ok(located)
}
