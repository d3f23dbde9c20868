//! One module for each question: the model in, a report out. This layer knows nothing of formats or arguments.

pub mod check;
pub mod cite;
mod code_rows;
mod contract;
pub mod controller_map;
pub mod controllers;
pub mod deployments;
pub mod document;
mod effect_words;
pub mod effects;
mod error;
mod excerpts;
pub mod explain_placement;
pub mod explain_search;
mod explanation;
pub mod field_map;
pub mod flag_map;
pub mod flags;
pub mod gate_map;
pub mod gates;
pub mod graph;
pub mod history;
pub mod impact;
mod install_rows;
pub mod key_map;
pub mod locate;
mod map;
mod map_graph;
mod map_layout;
pub mod metric_map;
mod other_build;
pub mod plugins;
mod pointer;
pub mod rbac;
mod reply;
pub mod resources;
mod role;
pub mod scheduler_map;
pub mod schema;
pub mod search_map;
mod test_commands;
mod test_rows;
mod uses;
pub mod verify;
pub mod web;
pub mod webhook_map;

use schemars::JsonSchema;
use serde::Serialize;

pub use error::Error;
pub use excerpts::Excerpts;
pub use map::Maps;
pub use reply::Reply;

use crate::model::{Checkout, Examined, Target};
use crate::rules::Finding;
use crate::source::{Origin, Snapshot, Unresolved};
use document::Document;

/// What one question found. Its fields are the answer's keys in JSON.
pub trait Report: Serialize + Send {
    /// Lays it out for people.
    fn describe(&self, document: &mut Document);

    /// `None` for a question that never has findings.
    fn findings(&self) -> Option<&[Finding]> {
        None
    }

    /// A user's own text, which the formats for people print as it is.
    fn verbatim(&self) -> Option<&str> {
        None
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Answer<R> {
    schema: u32,
    pub source: Origin,
    #[serde(flatten)]
    pub report: R,
    pub unresolved: Vec<Unresolved>,
}

impl Target {
    pub fn ask<R>(&self, question: impl FnOnce(&Checkout) -> Result<R, Error>) -> Result<Answer<R>, Error> {
        self.answer(&self.open()?, question)
    }

    /// For a question that has no meaning in another project. `command` is what the user typed.
    pub fn ask_of_karmada<R>(
        &self,
        command: &'static str,
        question: impl FnOnce(&Checkout) -> Result<R, Error>,
    ) -> Result<Answer<R>, Error> {
        self.ask(|checkout| match checkout.profile().found {
            Some(_) => Err(Error::OnlyForKarmada(command)),
            None => question(checkout),
        })
    }

    fn answer<R>(
        &self,
        snapshot: &Snapshot,
        question: impl FnOnce(&Checkout) -> Result<R, Error>,
    ) -> Result<Answer<R>, Error> {
        self.answer_of_any_module(snapshot, |checkout| match checkout.profile().found {
            Some(layout) if checkout.components.is_empty() => Err(Error::no_controllers(layout)),
            _ => question(checkout),
        })
    }

    /// For the base of a change, which may have had no controller yet.
    fn answer_of_any_module<R>(
        &self,
        snapshot: &Snapshot,
        question: impl FnOnce(&Checkout) -> Result<R, Error>,
    ) -> Result<Answer<R>, Error> {
        let Examined { value, origin, unresolved } =
            self.examine(snapshot, |checkout| question(checkout).map_err(|error| error.or_unread(checkout)));
        Ok(Answer { schema: 1, source: origin, report: value?, unresolved })
    }
}
