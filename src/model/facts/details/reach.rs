//! The functions that a part of a component can run.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Detail;
use crate::model::controller::run::Run;
use crate::model::facts::{DeclarationId, Declared, EventFact};
use crate::program::{ActivationId, Footprint, Symbol};
use crate::source::{Citation, RepoPath, Unresolved};

#[derive(Serialize, Deserialize)]
pub struct ReachedFunction {
    pub function: Declared,
    pub role: CodeRole,
    /// Whether the controller's own code calls it, or hands it to a library.
    pub is_called_directly: bool,
}

/// What a function is to the controller that reaches it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum CodeRole {
    /// In the command, which wires the component together.
    Command,
    /// Beside or below its reconcilers.
    Own,
    Shared,
}

impl ReachedFunction {
    /// In the order first reached.
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        run.reached().map(|symbol| Self::new(run, symbol)).collect()
    }

    fn new<'a>(run: &Run<'_, 'a>, symbol: Symbol<'a>) -> Self {
        let role = match symbol.site() {
            site if run.component.holds(site) => CodeRole::Command,
            site if run.owns(site) => CodeRole::Own,
            _ => CodeRole::Shared,
        };
        Self { function: symbol.into(), role, is_called_directly: run.calls_directly(symbol) }
    }
}

/// Where are the functions declared that a part reaches in these files?
#[derive(Serialize)]
pub struct ReachedIn(pub BTreeSet<RepoPath>);

impl Detail for ReachedIn {
    type Found = Vec<Citation>;

    fn gather(&self, run: &mut Run) -> Vec<Citation> {
        run.reached().map(|symbol| symbol.site().cite()).filter(|at| self.0.contains(at.path())).collect()
    }

    fn concerns(&self, read: &Footprint) -> bool {
        read.folders().any(|folder| self.0.iter().any(|path| path.folder() == folder))
    }
}

/// By which calls does a part get to each of these functions?
#[derive(Serialize)]
pub struct WayTo {
    functions: BTreeSet<DeclarationId>,
}

/// Empty for a part that gets to none of the functions.
#[derive(Default, Serialize, Deserialize)]
pub struct Ways {
    /// One for each function that is reached, shortest first.
    pub shortest: Vec<Way>,
    /// The events that those functions emit.
    pub events: Vec<EventFact>,
    /// What a file of end-to-end specs for the controller may be called.
    pub names_for_specs: Vec<String>,
    /// Code that was not followed, which may hide further ways.
    pub gaps: Vec<Unresolved>,
    own_folders: Vec<String>,
}

impl Ways {
    /// Whether this file is in the command, or beside or below the controller's reconcilers.
    pub fn owns(&self, path: &RepoPath) -> bool {
        self.own_folders.iter().any(|folder| path.is_under(folder))
    }
}

/// The fewest calls that lead to one run of a function.
#[derive(Serialize, Deserialize)]
pub struct Way {
    /// From the last `Reconcile` or `Start` on the way, or else from where the part is entered, to that function.
    pub functions: Vec<Declared>,
    /// How many calls the whole way takes. A function literal is one too, though it has no entry of its own above.
    pub length: usize,
    /// Whether that function is in the command, or beside or below the controller's reconcilers.
    pub is_own: bool,
}

impl WayTo {
    pub fn new(functions: impl IntoIterator<Item = DeclarationId>) -> Self {
        Self { functions: BTreeSet::from_iter(functions) }
    }

    fn shortest_ways(&self, run: &Run) -> Vec<Way> {
        let mut is_wanted = FxHashMap::default();
        let targets = run.record.activations.iter().positions(|function| {
            let symbol = function.symbol;
            *is_wanted.entry(symbol).or_insert_with(|| self.functions.contains(&DeclarationId::of(symbol)))
        });

        let ways = run.graph.shortest_ways(targets).into_iter().sorted_by_key(Vec::len);
        let one_for_each = ways.unique_by(|way| way.last().map(|last| run.record.activations[*last].symbol));
        one_for_each.map(|way| Way::new(run, &way)).collect()
    }
}

impl Way {
    fn new(run: &Run, activations: &[ActivationId]) -> Self {
        let symbols = activations.iter().map(|id| run.record.activations[*id].symbol).dedup().collect_vec();

        // A way is easier to read from its last entry point than from the initializer that set that up.
        let entries = run.reconcilers.iter().filter_map(|reconciler| reconciler.entry).collect_vec();
        let start = symbols.iter().rposition(|symbol| entries.contains(symbol)).unwrap_or(0);

        Self {
            functions: symbols[start..].iter().copied().map(Declared::from).collect(),
            length: activations.len(),
            is_own: symbols.last().is_some_and(|last| run.owns(last.site())),
        }
    }
}

impl Detail for WayTo {
    type Found = Ways;

    fn gather(&self, run: &mut Run) -> Ways {
        let shortest = self.shortest_ways(run);
        if shortest.is_empty() {
            return Ways::default();
        }

        let mut events = EventFact::gather(run);
        events.retain(|event| event.function.as_ref().is_some_and(|function| self.functions.contains(function)));

        Ways {
            shortest,
            events,
            names_for_specs: run.names_for_specs().into_iter().map(str::to_owned).collect(),
            gaps: run.unresolved().collect(),
            own_folders: run.own_folders().map(str::to_owned).collect(),
        }
    }

    fn concerns(&self, read: &Footprint) -> bool {
        self.functions.iter().any(|function| read.may_have(function))
    }
}
