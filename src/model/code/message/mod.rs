//! The code that emits a log line, an event or a metric, or that a stack trace names.

mod coverage;
mod frame;
mod holders;
mod literal;
mod log;
mod metric;
mod other_build;
mod ranking;
mod record;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use log::{Counterpart, LogMisfit, LogOrigins, TraceOrigin};
pub use other_build::{BuildClue, FittingReleases};

use crate::model::Checkout;
use crate::model::facts::details::ReachedIn;
use crate::model::process::component::Component;
use crate::model::survey::{Part, Survey};
use crate::source::Citation;
use literal::Source;

/// A place that can emit a message, or some of it.
#[derive(Clone)]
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
    /// Prints a longer message, which this one was cut from.
    Cut,
    /// Is a call in a stack trace.
    Frame,
}

/// The functions that each part reaches in the emitters' files. Only the components that link one are run.
pub fn reaching_parts(checkout: &Checkout, emitters: &[&Emitter]) -> Vec<Part<Vec<Citation>>> {
    let components = checkout.components.par_iter().filter(|component| links_any(checkout, component, emitters));
    let files = emitters.iter().map(|emitter| emitter.function.path().clone());
    Survey::new(components.collect()).details(checkout, &ReachedIn(files.collect()))
}

fn links_any(checkout: &Checkout, component: &Component, emitters: &[&Emitter]) -> bool {
    let linked = component.linked(checkout.program);
    emitters.iter().any(|emitter| linked.contains(emitter.at.path().folder()))
}

impl From<&Source<'_>> for Emitter {
    fn from(source: &Source) -> Self {
        let fit = match (source.is_whole, source.is_cut) {
            (true, true) => Fit::Cut,
            (true, false) => Fit::Whole,
            (false, _) => Fit::Part,
        };
        Self { at: source.site.cite(), fit, text: source.text.clone(), function: source.function.site().cite() }
    }
}
