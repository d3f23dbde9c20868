//! What becomes of each workload before its binding, for programs and for people.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::sentences;
use crate::answer::document::{Cell, Document};
use crate::answer::explanation::spelled;
use crate::karmada::placement::policy::Policy;
use crate::karmada::propagation::Propagation;
use crate::karmada::propagation::selection::{PolicyFit, SelectorMiss};
use crate::karmada::propagation::step::{DetectorStage, DetectorState, DetectorStep};
use crate::source::Citation;
use crate::supplied::InputLine;

#[derive(Serialize, JsonSchema)]
pub struct PropagationRow {
    pub workload: TemplateSummary,
    /// The worst of its steps. `passes` means that a binding should be made.
    pub state: DetectorState,
    /// The policy that it gets, as `NAMESPACE/NAME` or `NAME`; null if there is none, or that is not known.
    pub policy: Option<String>,
    pub steps: Vec<DetectorStepRow>,
    /// Those with a selector of its kind, and the one that is asked about.
    pub policies: Vec<PolicyRow>,
}

#[derive(Serialize, JsonSchema)]
pub struct TemplateSummary {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: Option<String>,
    /// False if it is only what a selector of the policy describes.
    pub supplied: bool,
    pub input: InputLine,
}

#[derive(Serialize, JsonSchema)]
pub struct DetectorStepRow {
    pub step: DetectorStage,
    pub state: DetectorState,
    pub message: String,
    pub at: Citation,
    pub input: Option<InputLine>,
}

#[derive(Serialize, JsonSchema)]
pub struct PolicyRow {
    pub kind: String,
    pub name: String,
    /// Null if that depends on what is not known of the workload.
    pub selects: Option<bool>,
    pub message: String,
    pub input: InputLine,
}

impl PropagationRow {
    pub fn new(propagation: &Propagation, asked: Option<&Policy>) -> Self {
        let Propagation { template, steps, fits, policy } = propagation;
        let bears_on_it = |fit: &&PolicyFit| {
            !matches!(fit.misses[..], [SelectorMiss::NoSelectorOfKind])
                || asked.is_some_and(|asked| std::ptr::eq(asked, fit.policy))
        };

        Self {
            workload: TemplateSummary {
                api_version: template.api_version.to_owned(),
                kind: template.kind.to_owned(),
                namespace: template.namespace_name().map(str::to_owned),
                name: template.name.map(str::to_owned),
                supplied: template.object().is_some(),
                input: template.at.clone(),
            },
            state: propagation.state(),
            policy: policy.map(Policy::key),
            steps: steps.iter().map(DetectorStepRow::from).collect(),
            policies: fits
                .iter()
                .filter(bears_on_it)
                .sorted_by_key(|fit| fit.possible.is_none())
                .map(PolicyRow::from)
                .collect(),
        }
    }

    pub fn describe(&self, document: &mut Document) {
        let verdict = match self.state {
            DetectorState::Passes if self.workload.supplied => "should get a binding",
            DetectorState::Passes => "should get a binding, if it exists",
            DetectorState::Unresolved => "may get a binding",
            DetectorState::Stops => "gets no binding from the policy",
        };
        document.heading(format!("{} {verdict}", self.workload.label()));

        let cells = |row: &DetectorStepRow| {
            [spelled(row.step), spelled(row.state), Cell::at(&row.at), Cell::text(&row.message)]
        };
        document.table(&["Step", "State", "Source", "Why"], self.steps.iter().map(cells));

        if self.policies.len() > 1 || self.policies.iter().any(|row| row.selects != Some(true)) {
            let cells = |row: &PolicyRow| [Cell::text(&row.name), Cell::text(&row.input), Cell::text(&row.message)];
            document.table(&["Policy", "Input", "Why"], self.policies.iter().map(cells));
        }
    }
}

impl TemplateSummary {
    pub fn label(&self) -> String {
        let key = self.namespace.iter().map(String::as_str).chain([self.name.as_deref().unwrap_or("*")]).join("/");
        format!("`{} {} {key}`", self.api_version, self.kind)
    }
}

impl From<&DetectorStep<'_>> for DetectorStepRow {
    fn from(DetectorStep { stage, cause, at, input }: &DetectorStep) -> Self {
        Self {
            step: *stage,
            state: cause.state(),
            message: sentences::cause(cause),
            at: at.clone(),
            input: input.clone(),
        }
    }
}

impl From<&PolicyFit<'_>> for PolicyRow {
    fn from(fit: &PolicyFit) -> Self {
        Self {
            kind: fit.policy.kind.clone(),
            name: fit.policy.key(),
            selects: (fit.sure.is_some() || fit.possible.is_none()).then_some(fit.sure.is_some()),
            message: sentences::fit(fit),
            input: fit.policy.at.clone(),
        }
    }
}
