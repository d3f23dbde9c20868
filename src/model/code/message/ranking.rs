//! Which of the literals that fit a record wrote it.

use super::coverage::PART_LENGTH;
use super::literal::{Literals, Source};
use crate::program::{Site, Unit};
use crate::supplied::log::{Caller, LogRecord};

/// More equally good sources than this are not told apart by a message.
const MATCH_LIMIT: usize = 10;

/// The sources of a record's message, best first.
pub struct Ranking<'a, 'r> {
    pub sources: Vec<Source<'a>>,
    /// The header, where its file has the whole message. The sources are then those of that file.
    caller: Option<&'r Caller>,
}

impl<'a, 'r> Ranking<'a, 'r> {
    /// `None` where the record's header names a place that is not this code's. A library or another program wrote
    /// it then, however well a literal fits: Karmada has copies of much of Kubernetes' wording.
    pub fn for_record(literals: &Literals<'a>, record: &'r LogRecord) -> Option<Self> {
        let near = in_callers_file(literals, record);
        let Some(caller) = &record.caller else { return Some(Self::rank(near, literals, record)) };
        let is_named = |unit: Unit| caller.is_in(unit.file.path.as_str());

        // A call such as `klog.Error(err)` has no literal to be known by.
        if near.iter().all(|source| source.site.line != caller.line)
            && let Some(call) = literals.logging_call(caller.line, &record.message, is_named)
        {
            return Some(Self { sources: vec![call], caller: Some(caller) });
        }

        // Most of a library's lines are ruled out here, at little cost.
        near.first()?;
        let ranking = Self::rank(near, literals, record);
        is_named(ranking.sources.first()?.function.unit).then_some(ranking)
    }

    /// `near` are the sources in the file that the header names.
    fn rank(near: Vec<Source<'a>>, literals: &Literals<'a>, record: &'r LogRecord) -> Self {
        let caller = record.caller.as_ref().filter(|_| near.first().is_some_and(|best| best.is_whole));
        let mut sources = if caller.is_some() { near } else { literals.sources_of(&record.message, |_| true) };

        // Among those that fit the text equally well, the rest of the record decides.
        let best = sources.first().map(|best| (best.is_whole, best.length()));
        let is_among_best = |source: &Source| Some((source.is_whole, source.length())) == best;
        let distance = |source: &Source| caller.map(|caller| caller.line.abs_diff(source.site.line));
        sources.sort_by_key(|source| {
            let rank =
                (distance(source) != Some(0), unshared_keys(source, record), distance(source), !source.is_logged);
            (!is_among_best(source), is_among_best(source).then_some(rank))
        });

        // Within the header's file, a call with other keys is another call.
        if let Some(fewest) = caller.and(sources.first()).map(|best| unshared_keys(best, record)) {
            sources.retain(|source| !is_among_best(source) || unshared_keys(source, record) <= fewest);
        }
        Self { sources, caller }
    }

    /// The place in the header's file that has the message, on the header's line or another.
    pub fn place(&self) -> Option<Site<'a>> {
        self.caller.and(self.sources.first()).map(|best| best.site)
    }

    /// A source for each part of the message. One that the header confirms has no equals.
    pub fn into_parts(self, literals: &Literals<'a>, message: &str) -> Vec<Source<'a>> {
        let confirmed =
            self.sources.first().filter(|best| self.caller.is_some_and(|caller| caller.line == best.site.line));
        let Some(best) = confirmed else { return best_for_each_part(self.sources) };

        if best.length() + PART_LENGTH > message.len() {
            return vec![best.clone()];
        }
        let mut all = literals.sources_of(message, |_| true);
        all.retain(|other| !other.overlaps(best));
        [vec![best.clone()], best_for_each_part(all)].concat()
    }
}

/// How many keys only one of a logging call and a structured record has.
fn unshared_keys(source: &Source, record: &LogRecord) -> usize {
    if record.values.is_empty() {
        return 0;
    }

    source.keys.iter().filter(|key| record.value(key).is_none()).count()
        + record.values.iter().filter(|(key, _)| !source.keys.contains(&key.as_str())).count()
}

fn in_callers_file<'a>(literals: &Literals<'a>, record: &LogRecord) -> Vec<Source<'a>> {
    let is_named = |path: &str| record.caller.as_ref().is_some_and(|caller| caller.is_in(path));
    literals.sources_of(&record.message, |unit| is_named(unit.file.path.as_str()))
}

/// The best source and its equals, then the best for each other part of the message.
pub fn best_for_each_part(sources: Vec<Source>) -> Vec<Source> {
    let mut chosen: Vec<Source> = Vec::new();
    for source in sources {
        let is_twin = |other: &Source| other.covers == source.covers;
        if chosen.iter().filter(|other| is_twin(other)).count() < MATCH_LIMIT
            && chosen.iter().all(|other| is_twin(other) || !other.overlaps(&source))
            && (source.length() >= PART_LENGTH || chosen.iter().all(is_twin))
        {
            chosen.push(Source { is_whole: source.is_whole && chosen.iter().all(is_twin), ..source });
        }
    }
    chosen
}
