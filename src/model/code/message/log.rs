//! Where each record and stack trace of a log comes from, and whether that is this build.

use itertools::Itertools;
use rayon::prelude::*;

use super::Fit;
use super::frame::OwnFrame;
use super::literal::Literals;
use super::other_build::{self, BuildClue, FittingReleases};
use super::record::RecordOrigin;
use crate::model::Checkout;
use crate::program::Resolver;
use crate::source::Citation;
use crate::supplied::InputLine;
use crate::supplied::log::{Likeness, LogDigest, LogGroup, LogRecord, StackTrace, refused_flag};

/// How many clues are looked for in the releases. Each file that this revision has too is read in all its versions.
const OWN_CLUE_LIMIT: usize = 24;
const AGREEING_CLUE_LIMIT: usize = 8;
const CLUE_LIMIT: usize = 200;
/// So many lines that agree, and none that has moved, show that a log is of this build.
const SETTLING_LINES: usize = 3;

pub struct LogOrigins<'l> {
    pub groups: Vec<(&'l LogGroup, RecordOrigin)>,
    pub traces: Vec<TraceOrigin<'l>>,
    /// What shows that the log is of another build, in its order. Empty if nothing does.
    pub misfits: Vec<LogMisfit<'l>>,
    pub fitting: FittingReleases,
}

pub struct TraceOrigin<'l> {
    pub trace: &'l StackTrace,
    pub count: u64,
    pub frames: Vec<OwnFrame<'l>>,
}

/// Something in a log that this revision has elsewhere, or not at all.
pub struct LogMisfit<'l> {
    pub clue: BuildClue<'l>,
    pub input: &'l InputLine,
    pub here: Counterpart,
    /// The index of its group.
    group: Option<usize>,
}

/// What this revision has for a clue.
pub enum Counterpart {
    /// The same message or function, on another line.
    Moved(Citation),
    /// Only a file of that name.
    File(Citation),
    Nothing,
}

impl<'l> LogOrigins<'l> {
    pub fn find(checkout: &Checkout, digest: &'l LogDigest) -> Self {
        let literals = Literals::read(checkout);
        let is_log = digest.is_log();

        let groups = digest.groups().collect_vec().into_par_iter();
        let groups = groups.map_init(
            || Resolver::new(checkout.program),
            |names, group| (group, of_group(&literals, names, group, is_log)),
        );
        let (groups, traces) = (groups.collect(), traces(checkout, &literals, digest));

        let mut origins = Self { groups, traces, misfits: Vec::new(), fitting: FittingReleases::default() };
        origins.compare_with_releases(checkout, &literals, is_log);
        origins
    }

    /// A line that is not this revision's is a library's, unless a release has it.
    fn compare_with_releases(&mut self, checkout: &Checkout, literals: &Literals, is_log: bool) {
        let groups = self.groups.iter().enumerate();
        let of_records = groups.filter_map(|(index, (group, origin))| misfit(literals, index, group, origin, is_log));
        let (own, others): (Vec<_>, Vec<_>) = (self.traces.iter().flat_map(TraceOrigin::misfits).chain(of_records))
            .unique_by(|misfit| misfit.clue.identity())
            .partition(|misfit| !matches!(misfit.here, Counterpart::Nothing) || misfit.is_sure());

        // The usual log has this build's lines and libraries' lines, whose files may have the same names. No release
        // has to be read for that.
        let enough = if own.is_empty() { 1 } else { SETTLING_LINES };
        let is_settled = self.agreeing().take(enough).count() == enough && !own.iter().any(LogMisfit::is_sure);
        if is_settled || own.is_empty() && others.is_empty() {
            return;
        }

        let mut own = own.into_iter().sorted_by_key(|misfit| !misfit.is_sure());
        let sought = own.by_ref().take(OWN_CLUE_LIMIT).chain(others.into_iter().take(CLUE_LIMIT)).collect_vec();
        let agreeing = self.agreeing().take(AGREEING_CLUE_LIMIT).map(|clue| (clue, true));
        let (clues, sure): (Vec<_>, Vec<_>) =
            sought.iter().map(|misfit| (misfit.clue, misfit.is_sure())).chain(agreeing).unzip();
        let verdict = other_build::search(checkout, &clues, &sure);

        let shown = sought.into_iter().zip(verdict.is_released).filter(|(misfit, is_own)| *is_own || misfit.is_sure());
        self.misfits = shown.map(|(misfit, _)| misfit).chain(own.filter(LogMisfit::is_sure)).collect();
        self.misfits.sort_by_key(|misfit| misfit.input.line);
        self.fitting = verdict.fitting;
        self.search_by_text(checkout, literals);
    }

    /// What this revision has just as the log says. The log's own build has that too.
    fn agreeing(&self) -> impl Iterator<Item = BuildClue<'l>> {
        let frames = self.traces.iter().flat_map(|origin| &origin.frames).filter(|own| own.fits);
        let lines = self.groups.iter().filter_map(|(group, origin)| {
            let caller = group
                .first
                .caller
                .as_ref()
                .filter(|caller| origin.place.as_ref().and_then(Citation::line) == Some(caller.line))?;
            (origin.emitters.first()?.fit == Fit::Whole).then_some(BuildClue::Line(caller, &group.first.message))
        });
        frames.map(|own| BuildClue::Frame(own.frame)).chain(lines).unique_by(|clue| clue.identity())
    }

    /// A line of another build may well quote texts that this one has.
    fn search_by_text(&mut self, checkout: &Checkout, literals: &Literals) {
        let names = Resolver::new(checkout.program);
        let firsts = self.misfits.iter().filter_map(|misfit| Some(&self.groups[misfit.group?].0.first));
        let callers = firsts.filter_map(|first| first.caller.clone()).collect_vec();

        for (LogGroup { first, likeness, .. }, origin) in &mut self.groups {
            if origin.is_foreign && first.caller.as_ref().is_some_and(|caller| callers.contains(caller)) {
                let by_text = RecordOrigin::find(literals, &names, &LogRecord { caller: None, ..first.clone() });
                *origin = if *likeness == Likeness::Wording { by_text } else { RecordOrigin::default() };
            }
        }
    }
}

fn of_group<'a>(literals: &Literals<'a>, names: &Resolver<'a>, group: &LogGroup, is_log: bool) -> RecordOrigin {
    if group.likeness == Likeness::Nothing {
        return RecordOrigin { is_foreign: true, ..RecordOrigin::default() };
    }

    let mut origin = RecordOrigin::find(literals, names, &group.first);
    if group.likeness == Likeness::Place {
        // What the first record quotes says nothing of the others.
        let is_shared = origin.place.is_some() || group.first.relayed_event().is_some();
        origin.emitters.truncate(usize::from(is_shared));
    } else if is_log && group.first.is_bare() {
        // Between records, such a line is mostly the rest of a longer message.
        origin.emitters.retain(|emitter| emitter.fit == Fit::Whole && emitter.text.contains(' '));
    }
    origin
}

/// Those that were printed for a panic. If they have no frame of this code, the first other goroutine that has.
fn traces<'l>(checkout: &Checkout, literals: &Literals, digest: &'l LogDigest) -> Vec<TraceOrigin<'l>> {
    let locate = |(trace, count): &'l (StackTrace, u64)| {
        let frames = trace.frames.iter().filter_map(|frame| OwnFrame::find(checkout.program, literals, frame));
        TraceOrigin { trace, count: *count, frames: frames.collect() }
    };
    let (firsts, others): (Vec<_>, Vec<_>) = digest.traces().partition(|(trace, _)| trace.is_first);

    let mut found = firsts.into_iter().map(locate).collect_vec();
    if found.iter().all(|origin| origin.frames.is_empty()) {
        found.extend(others.into_iter().map(locate).find(|origin| !origin.frames.is_empty()));
    }
    found
}

/// `None` for a record that is this build's, or surely a library's.
fn misfit<'l>(
    literals: &Literals,
    index: usize,
    group: &'l LogGroup,
    origin: &RecordOrigin,
    is_log: bool,
) -> Option<LogMisfit<'l>> {
    let LogRecord { caller, message, at: input, .. } = &group.first;
    let event = group.first.relayed_event();

    let (clue, here) = match (caller, &origin.place) {
        _ if group.likeness != Likeness::Wording => return None,
        (Some(caller), Some(place)) if place.line() == Some(caller.line) => return None,
        (Some(caller), Some(place)) => (BuildClue::Line(caller, message), Counterpart::Moved(place.clone())),
        (Some(_), None) if event.is_some() || group.first.reconciler().is_some() => return None,
        (Some(caller), None) => {
            let file = literals.units().map(|unit| &unit.file.path).find(|path| caller.is_in(path.as_str()));
            (BuildClue::Line(caller, message), file.map_or(Counterpart::Nothing, |path| Counterpart::File(path.at(0))))
        }
        (None, _) if origin.is_explained || is_log && group.first.is_bare() => return None,
        (None, _) if refused_flag(message).is_some() || message.split(' ').count() < 3 => return None,
        (None, _) => (BuildClue::Message(event.map_or(message, |event| event.message)), Counterpart::Nothing),
    };
    Some(LogMisfit { clue, input, here, group: Some(index) })
}

impl<'l> TraceOrigin<'l> {
    fn misfits(&self) -> impl Iterator<Item = LogMisfit<'l>> {
        self.frames.iter().filter(|own| !own.fits).map(|own| {
            let here = own.emitter.as_ref().map_or(Counterpart::Nothing, |found| Counterpart::Moved(found.at.clone()));
            LogMisfit { clue: BuildClue::Frame(own.frame), input: &self.trace.at, here, group: None }
        })
    }
}

impl LogMisfit<'_> {
    /// Whether it is known to be this project's without a look at other releases.
    fn is_sure(&self) -> bool {
        matches!((self.clue, &self.here), (BuildClue::Frame(_), _) | (_, Counterpart::Moved(_)))
    }
}

impl BuildClue<'_> {
    fn identity(self) -> String {
        match self {
            Self::Line(caller, _) => caller.to_string(),
            Self::Message(message) => message.to_owned(),
            Self::Frame(frame) => frame.place.to_string(),
        }
    }
}
