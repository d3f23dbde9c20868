//! A whole log, grouped by the line that wrote each record.

use std::cmp::Reverse;
use std::io::Read;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::literal::Literals;
use super::ranking::Ranking;
use super::{Emitter, MovedLine};
use crate::model::Checkout;
use crate::supplied::SuppliedError;
use crate::supplied::log::{self, Caller, LogRecord};

/// A project and its libraries have a few thousand logging calls. Records from further places are counted together.
const GROUP_LIMIT: usize = 20_000;

/// The records of one severity from one place.
pub struct LogGroup {
    /// `None` for records without a header, and for those beyond the limit.
    pub caller: Option<Caller>,
    pub first: LogRecord,
    pub count: u64,
    /// `None` unless this code wrote them.
    pub emitter: Option<Emitter>,
    pub moved: Option<MovedLine>,
}

/// Errors first, then by how often.
pub fn locate_log(checkout: &Checkout, name: &str, log: impl Read) -> Result<Vec<LogGroup>, SuppliedError> {
    let mut literals = None;
    let mut groups = rayon::in_place_scope(|scope| {
        scope.spawn(|_| literals = Some(Literals::read(checkout)));
        read_groups(name, log)
    })?;
    groups.sort_by_key(|group| Reverse((group.first.severity, group.count)));

    groups.par_iter_mut().filter(|group| group.caller.is_some()).for_each(|group| {
        if let Some(ranking) = literals.as_ref().and_then(|literals| Ranking::for_record(literals, &group.first)) {
            (group.emitter, group.moved) = (ranking.sources.first().map(Emitter::from), ranking.moved_line());
        }
    });
    Ok(groups)
}

/// Memory does not grow with the log: only the first record from each place is kept.
fn read_groups(name: &str, log: impl Read) -> Result<Vec<LogGroup>, SuppliedError> {
    let mut groups = IndexMap::<_, (LogRecord, u64), FxBuildHasher>::default();
    log::stream(name, log, |record| {
        let mut key = (record.caller.clone(), record.severity);
        if groups.len() >= GROUP_LIMIT && !groups.contains_key(&key) {
            key.0 = None;
        }
        groups.entry(key).or_insert((record, 0)).1 += 1;
    })?;

    let groups = groups.into_iter();
    Ok(groups
        .map(|((caller, _), (first, count))| LogGroup { caller, first, count, emitter: None, moved: None })
        .collect())
}
