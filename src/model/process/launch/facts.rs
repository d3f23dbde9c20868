//! What starting a component with given arguments shows. Nothing here borrows from the interpreter.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Listeners;
use crate::model::process::argument::{ListEntry, SyntaxFault, UnknownFlag};
use crate::model::process::election::Election;
use crate::model::process::endpoint::Endpoints;
use crate::model::process::gate_read::UnlistedRead;
use crate::source::{Citation, Unresolved};

#[derive(Serialize, Deserialize)]
pub struct LaunchFacts {
    pub component: String,
    /// Where `main` executes the command.
    pub at: Citation,
    /// `None` when none were given, and the defaults were taken. Each `index` below is a position in it.
    pub arguments: Option<Vec<String>>,
    /// Whether one of them is not known, and may be any flag.
    pub has_open_argument: bool,
    pub given: Vec<GivenFlag>,
    /// Why the process surely does not start.
    pub refusals: Vec<Refusal>,
    /// The gates whose values are known.
    pub gates: BTreeMap<String, bool>,
    /// `None` for a command that has no controllers.
    pub controllers: Option<LaunchedControllers>,
    /// `None` when the arguments are refused.
    pub election: Option<Election>,
    pub listeners: Listeners,
    /// What its manager serves, in a project of the default profile.
    pub endpoints: Option<Endpoints>,
    /// Empty unless all of the component's startup was run.
    pub storage: Vec<StorageKey>,
    pub gate_reads: GateReads,
    pub unresolved: Vec<Unresolved>,
}

impl LaunchFacts {
    pub fn starts(&self) -> bool {
        self.refusals.is_empty() && !self.gate_reads.panics_at_startup
    }

    pub fn is_gate_off(&self, gate: &str) -> bool {
        self.gates.get(gate) == Some(&false)
    }
}

/// One mention of a flag that the command has.
#[derive(Serialize, Deserialize)]
pub struct GivenFlag {
    pub index: usize,
    pub name: String,
    pub value: String,
    /// Whether pflag reads the value as CSV.
    pub is_list: bool,
    pub deprecation: Option<Deprecation>,
    /// Its definition.
    pub at: Citation,
}

#[derive(Serialize, Deserialize)]
pub struct Deprecation {
    /// What the code tells its users. `None` when that is not known.
    pub advice: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Refusal {
    /// Of the argument at fault.
    pub index: Option<usize>,
    /// The code that refuses it.
    pub at: Citation,
    pub reason: RefusalReason,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum RefusalReason {
    UnknownFlag {
        flag: UnknownFlag,
        known: Vec<String>,
    },
    Syntax(SyntaxFault),
    /// A word that is no flag.
    Positional,
    Unparsable {
        flag: String,
        type_name: String,
        text: String,
    },
    UnknownGate {
        name: String,
        known: Vec<String>,
    },
    LockedGate(String),
    /// Validation returns an error or exits.
    Rejected {
        flags: Vec<String>,
        objection: Option<ValueObjection>,
    },
}

/// What validation has against a value.
#[derive(Clone, Serialize, Deserialize)]
pub enum ValueObjection {
    /// The text of the component's own error.
    Error(String),
    NotPositive,
    UnsupportedLogFormat,
    /// `--vmodule` works only with the text format.
    LevelsByFile,
    GateIsOff(String),
}

/// The controllers that a component registers.
#[derive(Serialize, Deserialize)]
pub struct LaunchedControllers {
    pub registered: RegisteredNames,
    pub selector: SelectorFlag,
    /// Empty when the arguments are refused.
    pub outcomes: Vec<StartOutcome>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RegisteredNames {
    pub names: Vec<String>,
    /// False when there may be further ones.
    pub is_whole: bool,
}

/// The list flag that chooses among controllers or plugins. A command without one has an empty name here.
#[derive(Serialize, Deserialize)]
pub struct SelectorFlag {
    pub flag: String,
    /// Its definition.
    pub at: Citation,
    /// The index of the first argument that gives it.
    pub first_mention: Option<usize>,
    pub entries: Vec<ListEntry>,
}

/// What becomes of one controller or plugin.
#[derive(Serialize, Deserialize)]
pub struct StartOutcome {
    pub name: String,
    /// `None` when it depends on a value that is not known.
    pub state: Option<LaunchState>,
    pub cause: StateCause,
    /// The code that decides it, or else its registration.
    pub at: Citation,
}

// `Skipped` is for one that is chosen and declines, and `Disabled` for one that is not chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "PredictionState")]
pub enum LaunchState {
    Started,
    Skipped,
    Disabled,
}

impl LaunchState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Started => "started",
            Self::Skipped => "skipped",
            Self::Disabled => "disabled",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub enum StateCause {
    OnByDefault,
    OffByDefault,
    /// This entry of the selector, where the first mention of a name counts.
    FirstEntry(String),
    /// The same, where the last one counts.
    LastEntry(String),
    /// The selector has neither its name nor `*`.
    NotSelected,
    /// Its initializer declines, after it consults these.
    Declines(Vec<Consulted>),
    /// It is registered only while this gate is on.
    GateIsOff(String),
    UnknownValue,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Consulted {
    Gate { name: String, is_on: Option<bool> },
    Flag(String),
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct StorageKey {
    pub name: String,
    pub at: Citation,
}

/// Reads of gates that no table lists, by the parts of the process that run.
#[derive(Default, Serialize, Deserialize)]
pub struct GateReads {
    pub unlisted: Vec<UnlistedRead>,
    /// Whether startup surely gets to one whose gate is surely not registered.
    pub panics_at_startup: bool,
}
