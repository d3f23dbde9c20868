//! Inputs: the flags and feature gates that the user of a binary can set.

use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::model::controller::run::Run;
use crate::model::process::manager::SettingScope;
use crate::program::{At, Copied, Input, InputState};
use crate::source::Citation;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum InputName {
    Flag(String),
    Gate(String),
}

/// That a boolean input is on, or off.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Requirement {
    pub input: InputName,
    pub is_on: bool,
}

/// All that must be so for something to happen.
pub type Requirements = BTreeSet<Requirement>;

#[derive(Serialize, Deserialize)]
pub struct InputUse {
    pub input: InputName,
    pub at: Citation,
}

impl InputName {
    pub fn gate(&self) -> Option<&str> {
        if let Self::Gate(name) = self { Some(name) } else { None }
    }

    fn borrowed(&self) -> Input<'_> {
        match self {
            Self::Flag(name) => Input::Flag(name),
            Self::Gate(name) => Input::Gate(name),
        }
    }
}

impl From<Input<'_>> for InputName {
    fn from(input: Input) -> Self {
        match input {
            Input::Flag(name) => Self::Flag(name.to_owned()),
            Input::Gate(name) => Self::Gate(name.to_owned()),
        }
    }
}

impl fmt::Display for InputName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.borrowed().fmt(f)
    }
}

impl Requirement {
    pub fn all<'a>(facts: impl IntoIterator<Item = InputState<'a>>) -> Requirements {
        facts.into_iter().map(Self::from).collect()
    }
}

impl From<InputState<'_>> for Requirement {
    fn from(fact: InputState) -> Self {
        Self { input: fact.input.into(), is_on: fact.is_on }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.input, self.is_on)
    }
}

impl InputUse {
    pub(super) fn gather(run: &mut Run) -> Vec<Self> {
        // The manager reads a controller's number of workers on its behalf.
        let workers = run.settings().into_iter().filter(|setting| setting.scope == SettingScope::Workers);
        let workers = workers.map(|setting| (setting.trail, run.controller.site));

        let uses = run.record.uses.iter().map(|found| (found.trail, found.site)).chain(workers);
        let by_input = uses.flat_map(|(trail, site)| trail.inputs().iter().map(move |input| (*input, site)));
        let first_uses = by_input.unique_by(|(input, _)| *input);
        first_uses.map(|(input, site)| Self { input: input.into(), at: site.cite() }).collect()
    }

    pub(super) fn in_each_function(run: &Run) -> Vec<Self> {
        let uses = run.record.uses.iter().map(|found| (found.trail, found.at()));
        let copies = run.record.transfers.iter().filter(|copy| copy.step.copied != Copied::Function);
        let all = uses.chain(copies.map(|copy| (copy.trail, At { context: copy.context, site: copy.step.site })));

        let by_input = all.flat_map(|(trail, at)| trail.inputs().iter().map(move |input| (*input, at)));
        let first = by_input.unique_by(|(input, at)| (*input, run.record.symbol(at.context)));
        first.map(|(input, at)| Self { input: input.into(), at: at.site.cite() }).collect()
    }
}
