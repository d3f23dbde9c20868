//! Where one record comes from.

use itertools::Itertools;

use super::holders::Holders;
use super::literal::{Literals, Source};
use super::ranking::{Ranking, best_for_each_part};
use super::{Emitter, Fit, metric};
use crate::program::Resolver;
use crate::source::Citation;
use crate::supplied::log::{LogRecord, RelayedEvent};

#[derive(Default)]
pub struct RecordOrigin {
    /// Best first.
    pub emitters: Vec<Emitter>,
    /// Whether its header names a place that is not this code's.
    pub is_foreign: bool,
    /// The place in the header's file that has the message, on the header's line or another.
    pub place: Option<Citation>,
    /// Whether this code's texts account for most of the message.
    pub is_explained: bool,
}

impl RecordOrigin {
    pub(super) fn find<'a>(literals: &Literals<'a>, names: &Resolver<'a>, record: &LogRecord) -> Self {
        if let Some(message) = record.crash() {
            // Most of these are the runtime's own words, of which a literal may well have a few.
            let mut origin = Self::of_text(literals, names, message, record);
            origin.emitters.retain(|emitter| emitter.fit == Fit::Whole);
            return Self { is_explained: true, ..origin };
        }

        let mut origin = Self::of_message(literals, names, record);
        if let Some(event) = record.relayed_event().filter(|_| origin.place.is_none()) {
            let relayed = Self::of_event(literals, names, &event, record);
            origin = if relayed.emitters.is_empty() { origin } else { relayed };
        }

        origin.emitters.extend(error_parts(literals, record, origin.is_foreign));
        if origin.emitters.is_empty() && record.caller.is_none() {
            origin.emitters = metric::emitters(literals, names, &record.message);
        }

        origin.emitters = origin.emitters.into_iter().unique_by(|emitter| emitter.at.clone()).collect();
        origin
    }

    fn of_message<'a>(literals: &Literals<'a>, names: &Resolver<'a>, record: &LogRecord) -> Self {
        let Some(ranking) = Ranking::for_record(literals, record) else {
            return Self { is_foreign: true, ..Self::default() };
        };
        let place = ranking.place().map(|site| site.cite());
        let sources = ranking.into_parts(literals, &record.message);

        let covered: usize = sources.iter().unique_by(|source| &source.covers).map(Source::length).sum();
        let is_explained =
            covered * 2 >= record.message.len() || sources.iter().any(|source| source.explains(&record.message));

        let uses = sources.iter().flat_map(|source| Holders::follow(names, source).uses);
        Self {
            emitters: sources.iter().map(Emitter::from).chain(uses).collect(),
            is_foreign: false,
            place,
            is_explained,
        }
    }

    /// Of a text within `record`.
    fn of_text<'a>(literals: &Literals<'a>, names: &Resolver<'a>, text: &str, record: &LogRecord) -> Self {
        let bare = LogRecord { caller: None, message: text.to_owned(), values: Vec::new(), ..record.clone() };
        Self::of_message(literals, names, &bare)
    }

    /// A function that has the event's message and uses its reason is the one that recorded it.
    fn of_event<'a>(literals: &Literals<'a>, names: &Resolver<'a>, event: &RelayedEvent, record: &LogRecord) -> Self {
        let mut origin = Self::of_text(literals, names, event.message, record);
        let mut of_reason = Self::of_text(literals, names, event.reason, record).emitters;

        let functions = of_reason.iter().map(|emitter| emitter.function.clone()).collect_vec();
        let has_both = |emitter: &Emitter| functions.contains(&emitter.function);
        if origin.emitters.iter().any(has_both) {
            origin.emitters.retain(|emitter| has_both(emitter) || emitter.fit == Fit::Part);
            origin.emitters.sort_by_key(|emitter| !has_both(emitter));
            of_reason.retain(|user| origin.emitters.iter().any(|emitter| emitter.function == user.function));
        }

        of_reason.sort_by_key(|emitter| emitter.fit != Fit::Use);
        origin.emitters.extend(of_reason);
        origin
    }
}

/// The sources of a structured record's `err`. A library's record may hold an error of this code too: controller-runtime
/// logs what a reconciler returns, and names the controller. From other libraries only a whole error counts.
fn error_parts(literals: &Literals, record: &LogRecord, is_foreign: bool) -> Vec<Emitter> {
    let Some(error) = record.value("err") else { return Vec::new() };
    let sources = best_for_each_part(literals.sources_of(error, |_| true));

    let is_from_reconciler = record.value("controller").is_some() || record.message == "Reconciler error";
    if is_foreign && !is_from_reconciler && !sources.first().is_some_and(|best| best.is_whole && !best.is_cut) {
        return Vec::new();
    }
    sources.iter().map(|source| Emitter { fit: Fit::Part, ..source.into() }).collect()
}
