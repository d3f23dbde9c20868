//! The code that emits a log line, an event or a metric.

mod holders;
mod literal;
mod metric;
mod ranking;
mod stream;

use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use stream::{LogGroup, locate_log};

use crate::model::Checkout;
use crate::model::facts::details::WhichOf;
use crate::model::process::component::Component;
use crate::model::survey::{Part, Survey};
use crate::program::Resolver;
use crate::source::Citation;
use crate::supplied::log::LogRecord;
use holders::Holders;
use literal::{Literals, Source};
use ranking::{Ranking, best_for_each_part};

/// A place that can emit a message, or some of it.
#[derive(Serialize, Deserialize)]
pub struct Emitter {
    pub at: Citation,
    pub fit: Fit,
    /// The text in the code.
    pub text: String,
    /// Where the function that holds it is declared.
    pub function: Citation,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "LocateKind")]
pub enum Fit {
    /// Accounts for the whole message.
    Whole,
    /// Accounts for a part of it.
    Part,
    /// Uses the constant or metric that the message names.
    Use,
}

/// A message that is in the file which its header names, and on another line.
#[derive(Serialize, Deserialize)]
pub struct MovedLine {
    pub logged_file: String,
    pub logged_line: u32,
    pub at: Citation,
}

/// Where one record comes from.
#[derive(Default, Serialize, Deserialize)]
pub struct RecordOrigin {
    /// Best first.
    pub emitters: Vec<Emitter>,
    /// Whether its header names a place that is not this code's.
    pub is_foreign: bool,
    pub moved: Option<MovedLine>,
}

pub fn locate_record(checkout: &Checkout, record: &LogRecord) -> RecordOrigin {
    let (literals, names) = (Literals::read(checkout), Resolver::new(checkout.program));
    let mut origin = RecordOrigin::default();

    match Ranking::for_record(&literals, record) {
        Some(ranking) => {
            origin.moved = ranking.moved_line();
            let sources = ranking.into_parts(&literals, &record.message);
            origin.emitters.extend(sources.iter().map(Emitter::from));
            origin.emitters.extend(sources.iter().flat_map(|source| Holders::follow(&names, source).uses));
        }
        None => origin.is_foreign = true,
    }

    origin.emitters.extend(error_parts(&literals, record, origin.is_foreign));
    if origin.emitters.is_empty() && record.caller.is_none() {
        origin.emitters = metric::emitters(&literals, &names, &record.message);
    }

    origin.emitters = origin.emitters.into_iter().unique_by(|emitter| emitter.at.clone()).collect();
    origin
}

/// The sources of a structured record's `err`. A library's record may hold an error of this code too: controller-runtime
/// logs what a reconciler returns, and names the controller. From other libraries only a whole error counts.
fn error_parts(literals: &Literals, record: &LogRecord, is_foreign: bool) -> Vec<Emitter> {
    let Some(error) = record.value("err") else { return Vec::new() };
    let sources = best_for_each_part(literals.sources_of(error, |_| true));

    let is_from_reconciler = record.value("controller").is_some() || record.message == "Reconciler error";
    if is_foreign && !is_from_reconciler && !sources.first().is_some_and(|best| best.is_whole) {
        return Vec::new();
    }
    sources.iter().map(|source| Emitter { fit: Fit::Part, ..source.into() }).collect()
}

/// Which of the emitters' functions each part reaches. Only the components that link one are run.
pub fn reaching_parts(checkout: &Checkout, emitters: &[&Emitter]) -> Vec<Part<Vec<Citation>>> {
    let components = checkout.components.par_iter().filter(|component| links_any(checkout, component, emitters));
    let functions = emitters.iter().map(|emitter| emitter.function.clone());
    Survey::new(components.collect()).details(checkout, &WhichOf(functions.collect()))
}

fn links_any(checkout: &Checkout, component: &Component, emitters: &[&Emitter]) -> bool {
    let linked = component.linked(checkout.program);
    emitters.iter().any(|emitter| linked.contains(emitter.at.path().folder()))
}

impl From<&Source<'_>> for Emitter {
    fn from(source: &Source) -> Self {
        let fit = if source.is_whole { Fit::Whole } else { Fit::Part };
        Self { at: source.site.cite(), fit, text: source.text.clone(), function: source.function.site().cite() }
    }
}
