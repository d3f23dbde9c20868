//! Facts that are dear or that depend on the question, and so are gathered only on demand.

mod anatomy;
mod flag_flow;
mod gate_effect;
mod handler;
mod injection;
mod metric_use;
mod own_line;
mod reach;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use anatomy::{Anatomy, AnatomyOf, CopyTarget, GateInfluence, ManagerEffect};
pub use flag_flow::{FlagDefinition, FlagFlow, FlowOf, FlowStep, OptionField, StepAction};
pub use gate_effect::{EffectsOf, GateEffect, GateEffects, GateRead};
pub use handler::{HandlerFact, Handlers, Response};
pub use injection::{Injection, PredicateFact, PredicateOrigin};
pub use metric_use::{MetricDefinition, MetricUse, MetricUses, MetricWriter};
pub use own_line::{OwnLine, OwnLines};
pub use reach::{CodeRole, ReachedFunction, ReachedIn, Way, WayTo, Ways};

use crate::model::controller::run::Run;
use crate::model::process::command::Command;
use crate::program::Footprint;

/// A question about one part of a component. Its serialised form is the key under which the answer is cached, so what
/// it finds must follow from that and from the part's run. It must hold no line, since what is kept moves with its lines.
pub trait Detail: Serialize + Sync {
    type Found: Serialize + DeserializeOwned + Default + Send;

    /// Whether it has an [`is_for`](Self::is_for) of its own.
    const IS_FOR_SOME: bool = false;

    fn gather(&self, run: &mut Run) -> Self::Found;

    /// False for a component that need not be run at all.
    fn is_for(&self, _command: &mut Command) -> bool {
        true
    }

    /// False if a part that read only this cannot find anything, and so need not be run again.
    fn concerns(&self, _read: &Footprint) -> bool {
        true
    }
}

/// Asks for nothing beyond the facts.
impl Detail for () {
    type Found = ();

    fn gather(&self, _: &mut Run) {}

    fn concerns(&self, _: &Footprint) -> bool {
        false
    }
}
