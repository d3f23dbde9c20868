//! The sets of names that a dispatcher consults.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::model::controller::run::Run;
use crate::program::Term;
use crate::source::Citation;

/// A set that is written in the command, and the names that it is asked about.
#[derive(Serialize, Deserialize)]
pub struct NameSet {
    pub asked: Vec<String>,
    pub entries: Vec<(String, Citation)>,
}

impl NameSet {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        if run.record.held.is_empty() {
            return Vec::new();
        }

        let lookups = run.record.library_calls.iter().map(|call| call.term).filter(|term| term.name == "Has");
        let by_place = lookups.into_group_map_by(|term| term.site).into_values();
        let in_order = by_place.sorted_by_key(|lookups| lookups[0].site.cite());
        in_order.filter_map(|lookups| Self::asked_by(run, &lookups)).collect()
    }

    fn asked_by<'a>(run: &Run<'_, 'a>, lookups: &[&'a Term<'a>]) -> Option<Self> {
        let entries = run.machine.items(lookups[0].receiver?).iter().filter(|entry| run.component.holds(entry.site));
        Some(Self {
            asked: lookups.iter().filter_map(|term| Some(term.arg(0).as_str()?.to_owned())).collect(),
            entries: entries.filter_map(|entry| Some((entry.key?.as_str()?.to_owned(), entry.site.cite()))).collect(),
        })
    }
}
