//! How Search learns who asks for a storage key, and as whom it then calls others.

use serde::{Deserialize, Serialize};

use crate::model::api::authentication::{Delegation, Impersonation, has_own_token};
use crate::model::controller::run::Run;
use crate::program::{Context, Symbol};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub enum AccessStep {
    Delegates(Delegation),
    /// A client is given a bearer token, and no user to act as.
    OwnToken,
    Impersonates {
        function: String,
        is_of_caller: bool,
    },
}

pub(super) fn gather<'a>(run: &Run<'_, 'a>, own: &[Symbol<'a>]) -> Vec<(Citation, AccessStep)> {
    let mut steps = Vec::new();
    for call in &run.record.library_calls {
        let delegation = Delegation::applied_by(run.machine, call.term);
        steps.extend(delegation.map(|delegation| (call.term.site.cite(), AccessStep::Delegates(delegation))));
    }

    for made in run.record.constructions.iter().filter(|made| has_own_token(run.machine, made)) {
        let callers = run.graph.first_way_to(made.context).map(|call| call.context);
        if callers.chain([made.context]).any(|context| own_function(run, own, context).is_some()) {
            steps.push((made.site.cite(), AccessStep::OwnToken));
        }
    }

    for Impersonation { at, is_of_caller } in Impersonation::all(run.machine, run.record) {
        if let Some(function) = own_function(run, own, at.context) {
            let function = function.name().to_owned();
            steps.push((at.site.cite(), AccessStep::Impersonates { function, is_of_caller }));
        }
    }
    steps
}

/// The command's functions do not count, since they hold the hooks of every key.
fn own_function<'a>(run: &Run<'_, 'a>, own: &[Symbol<'a>], context: Context<'a>) -> Option<Symbol<'a>> {
    run.record.symbol(context).filter(|symbol| own.contains(symbol) && !run.component.holds(symbol.site()))
}
