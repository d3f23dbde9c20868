//! What the scheduler writes back.

use serde::{Deserialize, Serialize};

use crate::karmada::layout::SCHEDULER_CODE;
use crate::model::api::{Purpose, Verb};
use crate::model::controller::run::Run;
use crate::model::facts::{ApiCallFact, DeclarationId};
use crate::program::At;
use crate::source::Citation;

const CONDITION: (&str, &str) = ("k8s.io/apimachinery/pkg/apis/meta/v1", "Condition");

/// A patch or an update.
#[derive(Serialize, Deserialize)]
pub struct BindingWrite {
    pub call: ApiCallFact,
    /// The function that makes the call.
    pub function: Option<DeclarationId>,
}

/// One reason that the scheduler can give in a condition.
#[derive(Serialize, Deserialize)]
pub struct StatusCondition {
    /// `None` when it is not known.
    pub condition_type: Option<String>,
    pub reason: String,
    /// The last place in the scheduler's own code on a way to where the condition is built.
    pub at: Citation,
    pub function: Option<DeclarationId>,
}

impl BindingWrite {
    pub(super) fn among(run: &Run, calls: Vec<ApiCallFact>) -> Vec<Self> {
        calls
            .into_iter()
            .filter(|call| call.purpose == Purpose::Direct && matches!(call.verb, Verb::Patch | Verb::Update))
            .map(|call| Self { function: caller_at(run, &call.at), call })
            .collect()
    }
}

/// The function that calls a library at this place.
fn caller_at(run: &Run, at: &Citation) -> Option<DeclarationId> {
    let call = run.record.library_calls.iter().find(|call| call.term.site.cite() == *at)?;
    run.record.symbol(call.context).map(DeclarationId::of)
}

impl StatusCondition {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        let mut found = Vec::new();
        for made in &run.record.constructions {
            let Some(reasons) = made.value.field("Reason") else { continue };
            if run.machine.names.type_name(made.value.ty) != Some(CONDITION) {
                continue;
            }

            let condition_type = made.value.field("Type").and_then(|name| name.as_str());
            let built_at = At { context: made.context, site: made.site };
            let places = run.graph.last_places(built_at, |symbol| symbol.unit.file.path.is_under(SCHEDULER_CODE));

            for reason in reasons.alternatives(run.machine.arena).filter_map(|reason| reason.as_str()) {
                found.extend(places.iter().map(|place| Self {
                    condition_type: condition_type.map(str::to_owned),
                    reason: reason.to_owned(),
                    at: place.site.cite(),
                    function: run.record.symbol(place.context).map(DeclarationId::of),
                }));
            }
        }
        found
    }
}
