//! A whole log, grouped by the line that wrote each record.

use std::cmp::Reverse;
use std::io::Read;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::ranking::Ranking;
use super::{Located, Match, Tally, Unmatched, attribute};
use crate::answer::Error;
use crate::model::Checkout;
use crate::model::code::message::Literals;
use crate::supplied::log::{self, Caller, Record, Severity};
use crate::wording::count;

/// Karmada and its libraries have a few thousand logging calls. Records from further places are counted together.
const GROUP_LIMIT: usize = 20_000;

/// The first record from each place, and how many there are.
type Groups = IndexMap<(Option<Caller>, Severity), (Record, u64), rustc_hash::FxBuildHasher>;

/// Memory does not grow with the log: only the first record from each place is kept.
pub fn answer(checkout: &Checkout, name: &str, log: impl Read) -> Result<Located, Error> {
    let (mut groups, mut literals) = (Groups::default(), None);
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| literals = Some(Literals::of(checkout.profile(), checkout.program)));
        log::stream(name, log, |record| {
            let mut key = (record.caller.clone(), record.severity);
            if groups.len() >= GROUP_LIMIT && !groups.contains_key(&key) {
                key.0 = None;
            }
            groups.entry(key).or_insert((record, 0)).1 += 1;
        })
    })?;
    groups.sort_by_key(|(_, severity), (_, count)| Reverse((*severity, *count)));
    let groups = Vec::from_iter(groups);
    let rankings: Vec<_> = groups
        .par_iter()
        .map(|((place, _), (record, _))| place.as_ref().and_then(|_| Ranking::of(literals.as_ref()?, record)))
        .collect();
    let mut located = Located::default();
    for (((place, _), (record, count)), ranking) in groups.iter().zip(rankings) {
        let tally = Tally::of(record, *count);
        match ranking {
            Some(ranking) => {
                located.matches.push(Match { tally: Some(tally), ..Match::of(&ranking.sources[0]) });
                located.findings.extend(ranking.mismatch().map(|finding| finding.supplied(Some(&record.at))));
            }
            None => located.unmatched.push(Unmatched::of(place.as_ref(), tally)),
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
