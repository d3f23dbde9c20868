//! The place in a command that makes it reach a call in shared code.

use serde::{Deserialize, Serialize};

use crate::model::controller::run::Run;
use crate::program::{Call, Context, Copied, StepKind};
use crate::source::Citation;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Wiring {
    pub at: Citation,
    /// The function that the command hands over there, when the call is made under it. Another could take its place.
    pub injected: Option<String>,
}

impl<'a> Run<'_, 'a> {
    /// The nearest such place on the first way to `context`. `None` in the command's own code.
    pub fn wiring_of(&self, context: Context<'a>) -> Option<Wiring> {
        if self.record.symbol(context).is_some_and(|symbol| self.component.holds(symbol.site())) {
            return None;
        }

        self.graph.first_way_to(context).find_map(|call| match self.component.holds(call.site) {
            true => Some(Wiring { at: call.site.cite(), injected: None }),
            false => self.injection(call),
        })
    }

    /// Where the command passed on the shared function that is called here through a variable.
    fn injection(&self, call: &Call<'a>) -> Option<Wiring> {
        let function =
            call.callee.function().filter(|function| function.receiver.is_none() && !function.is_literal())?;
        let mut copies = call.callee.trail.steps(None).into_iter().filter(|step| {
            step.copied == Copied::Function
                && !matches!(step.kind, StepKind::Entry { .. })
                && self.component.holds(step.site)
        });

        Some(Wiring { at: copies.next_back()?.site.cite(), injected: Some(function.symbol.qualified_name()) })
    }
}
