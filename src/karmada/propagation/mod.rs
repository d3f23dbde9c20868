//! The detector's rules that supplied objects can settle: whether an object gets a binding, and from which policy.

mod choice;
pub mod code;
pub mod selection;
mod skipped;
pub mod step;
pub mod template;
mod watch;
mod written;

use super::mirror::Table;
use super::placement::policy::Policy;
use crate::manifest::Word;
use crate::model::Checkout;
use crate::model::process::component::Component;
use crate::supplied::InputLine;
use choice::PolicyChoice;
use code::DetectorCode;
use selection::PolicyFit;
use skipped::Skipped;
use step::{DetectorCause, DetectorStage, DetectorState, DetectorStep};
use template::ResourceTemplate;

/// One revision's detector, with the arguments that it runs with.
pub struct Detector<'c> {
    checkout: &'c Checkout<'c>,
    pub code: DetectorCode,
    skipped: Skipped,
}

/// What becomes of one resource template.
pub struct Propagation<'s> {
    pub template: ResourceTemplate<'s>,
    pub steps: Vec<DetectorStep<'s>>,
    /// One for each supplied policy.
    pub fits: Vec<PolicyFit<'s>>,
    /// The one that it gets, or would get if it were looked at.
    pub policy: Option<&'s Policy>,
}

impl<'c> Detector<'c> {
    /// `manager` is the component that runs it.
    pub fn read(checkout: &'c Checkout<'c>, table: &Table, manager: &Component, arguments: &[Word<InputLine>]) -> Self {
        Self {
            checkout,
            code: DetectorCode::read(checkout, table),
            skipped: Skipped::read(checkout, manager, arguments),
        }
    }

    /// `asked` is the one of `policies` that the question is about, if it is about one.
    pub fn judge<'s>(
        &self,
        template: ResourceTemplate<'s>,
        policies: &'s [Policy],
        asked: Option<&'s Policy>,
    ) -> Propagation<'s> {
        let code = &self.code.choice;
        let fits = Vec::from_iter(policies.iter().map(|policy| PolicyFit::new(policy, &template, code)));
        let (choice, policy) = PolicyChoice { code, template: &template, fits: &fits, asked }.make();

        // They are waited for only before a claim.
        let is_new = !matches!(choice.cause, DetectorCause::Claimed { .. });
        let awaited = policy.map(|policy| &policy.spec.dependent_overrides).filter(|names| is_new && !names.is_empty());
        let overrides = awaited.map(|names| {
            DetectorStage::Overrides
                .finds(DetectorCause::WaitsForOverrides(names), code.cite(&["IsDependentOverridesPresent"]))
        });

        let steps =
            [Some(self.api(&template)), self.namespace(&template), self.object(&template), Some(choice), overrides];
        Propagation { template, steps: steps.into_iter().flatten().collect(), fits, policy }
    }
}

impl Propagation<'_> {
    pub fn state(&self) -> DetectorState {
        self.steps.iter().map(|step| step.cause.state()).max().unwrap_or(DetectorState::Unresolved)
    }
}
