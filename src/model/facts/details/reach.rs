//! The functions that a part of a component can run.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Detail;
use crate::model::controller::run::Run;
use crate::model::facts::{DeclarationId, Declared};
use crate::program::{ActivationId, Symbol};
use crate::source::Citation;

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

/// Which of the functions that are declared at these places does a part reach?
#[derive(Serialize)]
pub struct WhichOf(pub BTreeSet<Citation>);

impl Detail for WhichOf {
    type Found = Vec<Citation>;

    fn gather(&self, run: &mut Run) -> Vec<Citation> {
        run.reached().map(|symbol| symbol.site().cite()).filter(|at| self.0.contains(at)).collect()
    }
}

/// By which calls does a part get to each of these functions?
#[derive(Serialize)]
pub struct WayTo {
    functions: BTreeSet<DeclarationId>,
    #[serde(skip)]
    folders: BTreeSet<String>,
}

/// The fewest calls that lead to one run of a function.
#[derive(Serialize, Deserialize)]
pub struct Way {
    /// From where the part is entered, up to and with that function.
    pub functions: Vec<Declared>,
    /// How many calls that takes. A function literal is one too, though it has no entry of its own above.
    pub length: usize,
    /// Whether that function is in the command, or beside or below the controller's reconcilers.
    pub is_own: bool,
}

impl WayTo {
    pub fn new(functions: impl IntoIterator<Item = DeclarationId>) -> Self {
        let functions = BTreeSet::from_iter(functions);
        Self { folders: functions.iter().map(|function| function.folder.clone()).collect(), functions }
    }
}

impl Detail for WayTo {
    /// The shortest way to each function that is reached, shortest first.
    type Found = Vec<Way>;

    fn gather(&self, run: &mut Run) -> Vec<Way> {
        let symbol = |activation: ActivationId| run.record.activations[activation].symbol;
        let mut is_wanted = FxHashMap::default();
        let targets = run.record.activations.iter().positions(|function| {
            let symbol = function.symbol;
            *is_wanted.entry(symbol).or_insert_with(|| self.functions.contains(&DeclarationId::of(symbol)))
        });

        let ways = run.graph.shortest_ways(targets).into_iter().sorted_by_key(Vec::len);
        let ways = ways.filter_map(|way| Some((symbol(*way.last()?), way))).unique_by(|(last, _)| *last);
        ways.map(|(last, way)| Way {
            length: way.len(),
            functions: way.into_iter().map(symbol).dedup().map(Declared::from).collect(),
            is_own: run.owns(last.site()),
        })
        .collect()
    }

    fn concerns(&self, folder: &str) -> bool {
        self.folders.contains(folder)
    }
}
