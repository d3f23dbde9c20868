//! The reconcilers and plain runnables that a controller hands to the manager.

use serde::{Deserialize, Serialize};

use super::{Declared, InputName, Requirement, Requirements};
use crate::model::controller::reconciler::Reconciler;
use crate::model::controller::run::Run;
use crate::model::process::manager::Manager;
use crate::program::Machine;
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct ReconcilerFact {
    /// Where it is handed over.
    pub at: Citation,
    /// False for a runnable, which the manager only starts.
    pub reconciles: bool,
    pub own_type: Option<Declared>,
    /// Its `Reconcile` or `Start` method.
    pub entry: Option<Declared>,
    /// The name in its log lines and metrics.
    pub runtime_name: Option<String>,
    /// Beyond what its controller needs.
    pub conditions: Requirements,
    pub leadership: Leadership,
}

/// Whether it runs only in the replica that holds the lease.
#[derive(Serialize, Deserialize)]
pub enum Leadership {
    Needed {
        manager: Citation,
        /// The inputs that turn leader election on.
        switches: Vec<InputName>,
    },
    EveryReplica,
    DecidedAtRunTime,
}

impl ReconcilerFact {
    pub(super) fn gather(run: &mut Run) -> Vec<Self> {
        let mut all = Vec::new();
        for reconciler in &run.reconcilers {
            all.push(Self {
                at: reconciler.at.site.cite(),
                reconciles: reconciler.reconciles,
                own_type: reconciler.declaration.map(Declared::from),
                entry: reconciler.entry.map(Declared::from),
                runtime_name: reconciler.runtime_name(),
                conditions: Requirement::all(run.conditions_at(reconciler.at)),
                leadership: leadership(run.machine, run.manager, reconciler),
            });
        }
        all
    }

    /// Its type's name, or that of the function which stands in for one.
    pub fn type_name(&self) -> String {
        let named = self.own_type.as_ref().or(self.entry.as_ref());
        named.map_or_else(|| "an unknown type".to_owned(), Declared::qualified_name)
    }
}

fn leadership<'a>(machine: &mut Machine<'a>, manager: Option<&Manager<'a>>, reconciler: &Reconciler<'a>) -> Leadership {
    let election = manager.and_then(|manager| Some((manager.site, manager.leader_election()?)));

    match (reconciler.needs_leadership(machine), election) {
        (Some(true), Some((site, switch))) if switch.decided() != Some(false) => {
            let switches = switch.trail.inputs().iter().map(|input| (*input).into()).collect();
            Leadership::Needed { manager: site.cite(), switches }
        }
        (Some(_), _) => Leadership::EveryReplica,
        (None, _) => Leadership::DecidedAtRunTime,
    }
}
