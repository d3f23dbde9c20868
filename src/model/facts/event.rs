//! The Kubernetes events that code emits.

use serde::{Deserialize, Serialize};

use super::{DeclarationId, Declared, FactKind, NamedFact};
use crate::model::controller::event::Event;
use crate::model::controller::run::Run;
use crate::source::Citation;

/// One reason that one call can give.
#[derive(Serialize, Deserialize)]
pub struct EventFact {
    /// `None` when it is not known.
    pub reason: Option<String>,
    /// The constant that names the reason.
    pub constant: Option<Declared>,
    pub at: Citation,
    /// The function that emits it.
    pub function: Option<DeclarationId>,
    /// Whether it is in the controller's own code, or in a function which that calls directly.
    pub is_near: bool,
}

impl EventFact {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        let events = Event::all(run.machine.arena, run.record).into_iter();
        events.map(|event| Self::new(run, &event)).collect()
    }

    fn new<'a>(run: &Run<'_, 'a>, event: &Event<'a>) -> Self {
        Self {
            reason: event.reason.map(|reason| reason.text.to_owned()),
            constant: event.reason.and_then(|reason| reason.constant).map(Declared::from),
            at: event.at.site.cite(),
            function: run.record.symbol(event.at.context).map(DeclarationId::of),
            is_near: run.is_near(event.at),
        }
    }

    pub(super) fn named(&self) -> Option<NamedFact> {
        Some(FactKind::EventReason.named(self.reason.as_ref()?, &self.at))
    }
}
