//! Which line emits this log line, event or metric?

mod describe;

use std::cmp::Reverse;
use std::io::Read;

use indexmap::IndexMap;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Error, other_build};
use crate::model::Checkout;
use crate::model::code::message::{Emitter, Fit, LogOrigins, TraceOrigin, reaching_parts};
use crate::model::survey::Part;
use crate::rules::{Finding, Severity};
use crate::source::Citation;
use crate::supplied::log::{self, Likeness, LogDigest, LogGroup, LogLevel};
use crate::supplied::{InputLine, SuppliedError};

#[derive(Default, Serialize, JsonSchema)]
pub struct Located {
    /// Best first. The frames of a stack trace lead, innermost first. For a log, errors follow, and then by how often.
    pub matches: Vec<Match>,
    /// Where the records that are not from this code say they were written. Most are libraries'.
    pub unmatched: Vec<Unmatched>,
    pub traces: Vec<TraceSummary>,
    pub findings: Vec<Finding>,
    /// The commands that answer better, when the message is a key or the name of a field.
    pub see_also: Vec<String>,
    /// A flag that the log says the program does not have.
    #[serde(skip)]
    refused_flag: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Match {
    pub at: Citation,
    pub kind: Fit,
    /// The text in the code.
    pub text: String,
    pub components: Vec<String>,
    pub controllers: Vec<Owner>,
    /// For a log.
    #[serde(flatten)]
    pub tally: Option<Tally>,
    #[serde(skip)]
    short_components: Vec<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Owner {
    pub component: String,
    pub name: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Tally {
    pub severity: &'static str,
    pub count: u64,
    /// The first of them.
    pub input: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Unmatched {
    pub caller: String,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Serialize, JsonSchema)]
pub struct TraceSummary {
    /// The panic or error that it was printed for, if the text has that.
    pub cause: Option<String>,
    pub input: InputLine,
    pub frames: usize,
    /// How many of them are in this project's code.
    pub own_frames: usize,
}

/// An emitter, with the lines that it is found for.
struct Sighting<'o> {
    emitter: &'o Emitter,
    tally: Tally,
    /// The frames further out in its stack trace.
    callers: Vec<&'o Emitter>,
}

/// A message is read as a log is, so that the two agree.
pub fn answer(checkout: &Checkout, message: &str) -> Result<Located, Error> {
    let mut located = locate(checkout, &digest("the message", message.as_bytes())?);
    located.matches.iter_mut().for_each(|found| found.tally = None);
    located.unmatched.retain(|unmatched| unmatched.caller != ELSEWHERE);
    located.findings.iter_mut().for_each(|finding| finding.input = None);
    Ok(Located { see_also: super::pointer::traces_for(checkout, message), ..located })
}

pub fn answer_for_log(checkout: &Checkout, name: &str, log: impl Read) -> Result<Located, Error> {
    let digest = digest(name, log)?;
    let located = locate(checkout, &digest);

    if digest.is_log() || !located.matches.is_empty() || !located.findings.is_empty() {
        Ok(located)
    } else {
        Err(SuppliedError::NoLogLines(name.to_owned()).into())
    }
}

fn digest(name: &str, log: impl Read) -> Result<LogDigest, SuppliedError> {
    let mut digest = LogDigest::default();
    log::stream(name, log, |entry| digest.add(entry))?;
    Ok(digest)
}

fn locate(checkout: &Checkout, digest: &LogDigest) -> Located {
    let origins = LogOrigins::find(checkout, digest);
    let frames = origins.traces.iter().flat_map(frames).unique_by(|sighting| &sighting.emitter.at);
    let sightings = frames.chain(records(&origins)).collect_vec();
    let emitters = sightings.iter().map(|sighting| sighting.emitter).collect_vec();
    let (parts, of_reconcilers) = rayon::join(
        || reaching_parts(checkout, &emitters),
        || other_build::of_reconcilers(checkout, digest, Severity::Warning),
    );

    let mut errors = digest.groups().map(|group| group.first.value("err").unwrap_or(&group.first.message));
    Located {
        see_also: Vec::new(),
        matches: sightings.into_iter().map(|sighting| Match::new(checkout, sighting, &parts)).collect(),
        unmatched: unmatched(&origins, digest.is_log()),
        traces: origins.traces.iter().map(TraceSummary::from).collect(),
        findings: other_build::of_lines(&origins).into_iter().chain(of_reconcilers).collect(),
        refused_flag: errors.find_map(log::refused_flag).map(str::to_owned),
    }
}

fn frames<'o>(origin: &'o TraceOrigin) -> Vec<Sighting<'o>> {
    let emitters = origin.frames.iter().filter_map(|frame| frame.emitter.as_ref()).collect_vec();
    let tally = Tally { severity: "trace", count: origin.count, input: origin.trace.at.to_string() };

    let sighting =
        |index| Sighting { emitter: emitters[index], tally: tally.clone(), callers: emitters[index + 1..].to_vec() };
    (0..emitters.len()).map(sighting).collect()
}

/// Errors first, then by how often. What a record quotes follows it.
fn records<'o>(origins: &'o LogOrigins) -> Vec<Sighting<'o>> {
    let key = |group: &LogGroup, emitter: &'o Emitter| (group.first.severity, &emitter.at);
    let mut found = IndexMap::new();
    for (group, origin) in &origins.groups {
        for emitter in &origin.emitters {
            let new = || Sighting { emitter, tally: Tally::before(group), callers: Vec::new() };
            found.entry(key(group, emitter)).or_insert_with(new).tally.count += group.count;
        }
    }

    let located = origins.groups.iter().filter(|(_, origin)| !origin.emitters.is_empty());
    let ranked = located.sorted_by_key(|(group, origin)| {
        Reverse((group.first.severity, found[&key(group, &origin.emitters[0])].tally.count))
    });
    let keys = ranked.flat_map(|(group, origin)| origin.emitters.iter().map(|emitter| key(group, emitter)));
    keys.filter_map(|key| found.swap_remove(&key)).collect()
}

/// Stands for the place of a record that names none.
const ELSEWHERE: &str = "elsewhere";

fn unmatched(origins: &LogOrigins, is_log: bool) -> Vec<Unmatched> {
    let mut tallies = IndexMap::new();
    for (group, origin) in &origins.groups {
        // Between records, a line without a header is no record. A panic is told of with its trace.
        let is_record =
            !(is_log && group.first.is_bare() || group.first.crash().is_some() && !origins.traces.is_empty());
        if is_record && (origin.is_foreign || origin.emitters.is_empty() && group.first.caller.is_none()) {
            let caller = group.first.caller.as_ref().filter(|_| group.likeness != Likeness::Nothing);
            tallies.entry((group.first.severity, caller)).or_insert_with(|| Tally::before(group)).count += group.count;
        }
    }

    let ranked = tallies.into_iter().sorted_by_key(|((level, _), tally)| Reverse((*level, tally.count)));
    let name = |caller: Option<&log::Caller>| caller.map_or(ELSEWHERE.to_owned(), ToString::to_string);
    ranked.map(|((_, caller), tally)| Unmatched { caller: name(caller), tally }).collect()
}

impl Match {
    fn new(checkout: &Checkout, Sighting { emitter, tally, callers }: Sighting, parts: &[Part<Vec<Citation>>]) -> Self {
        let mut reaching = parts.iter().filter(|part| part.found.contains(&emitter.function)).collect_vec();
        // Of the controllers that share a function, the frames further out say which one was running.
        for caller in callers {
            if reaching.iter().any(|part| part.found.contains(&caller.function)) {
                reaching.retain(|part| part.found.contains(&caller.function));
            }
        }

        let components = reaching.iter().map(|part| part.component.clone()).unique().collect_vec();
        let controllers = reaching
            .iter()
            .filter_map(|part| Some(Owner { component: part.component.clone(), name: part.controller.clone()? }));

        Self {
            at: emitter.at.clone(),
            kind: emitter.fit,
            text: emitter.text.clone(),
            short_components: components.iter().map(|name| checkout.profile().short_name(name).to_owned()).collect(),
            components,
            controllers: controllers.collect(),
            tally: Some(tally),
        }
    }
}

impl Tally {
    /// With none of the group's records counted yet.
    fn before(LogGroup { first, .. }: &LogGroup) -> Self {
        let severity = match first.severity {
            LogLevel::Unknown => "unknown",
            LogLevel::Info => "info",
            LogLevel::Warning => "warning",
            LogLevel::Error => "error",
            LogLevel::Fatal => "fatal",
        };
        Self { severity, count: 0, input: first.at.to_string() }
    }
}

impl From<&TraceOrigin<'_>> for TraceSummary {
    fn from(TraceOrigin { trace, frames, .. }: &TraceOrigin) -> Self {
        Self {
            cause: trace.cause.clone(),
            input: trace.at.clone(),
            frames: trace.frames.len(),
            own_frames: frames.len(),
        }
    }
}
