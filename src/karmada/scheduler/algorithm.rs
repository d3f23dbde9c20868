//! The scheduling algorithm, found from the plugins outwards.
//!
//! It is the function whose calls lead to filtering and then to scoring. What it calls after those selects clusters and
//! assigns replicas, and its callers decide when to schedule.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{callee, first_call_of};
use crate::karmada::branch::Branch;
use crate::karmada::layout::{SCHEDULER_CODE, SCHEDULER_CORE};
use crate::karmada::plugin::{ExtensionPoint, Plugin};
use crate::model::controller::run::Run;
use crate::model::facts::Declared;
use crate::program::{ActivationId, Call, Guard, StepKind, Symbol};
use crate::source::Citation;

/// A function that reaches the algorithm from this many branches decides whether to schedule.
const TRIGGER_BRANCHES: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Algorithm {
    pub function: Declared,
    pub triggers: Vec<Trigger>,
    /// The functions between it and the plugins, outermost first.
    pub to_filter: Vec<Declared>,
    pub to_score: Vec<Declared>,
    /// What follows the scoring.
    pub stages: Vec<Stage>,
    /// False if a stage was not followed.
    pub(super) is_whole: bool,
}

/// A function that schedules on the first of several conditions.
#[derive(Serialize, Deserialize)]
pub struct Trigger {
    pub function: Declared,
    pub branches: Vec<Branch>,
}

#[derive(Serialize, Deserialize)]
pub struct Stage {
    pub kind: StageKind,
    /// In the order first reached.
    pub files: Vec<StageFile>,
    /// The functions that it looks up in a table, by their keys.
    pub strategies: Vec<(String, Citation)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum StageKind {
    Selection,
    Assignment,
}

#[derive(Serialize, Deserialize)]
pub struct StageFile {
    /// Never empty.
    pub functions: Vec<Declared>,
    /// Whether it is the algorithm's own, as opposed to a helper.
    pub is_core: bool,
}

impl Algorithm {
    pub(super) fn find<'a>(run: &Run<'_, 'a>, plugins: &[Plugin<'a>]) -> Option<Self> {
        let [to_filter, to_score] = ExtensionPoint::ALL.map(|point| way_to_plugins(run, plugins, point));

        // The two ways part in the algorithm.
        let shared = to_filter.iter().zip(&to_score).take_while(|(a, b)| a.site == b.site).count();
        let (filtering, scoring) = (to_filter.get(shared)?, to_score.get(shared)?);
        let function = run.record.symbol(filtering.context)?;

        let later = run.record.calls.iter().filter(|call| is_stage_after(call, scoring));
        let later = later.unique_by(|call| call.site).collect_vec();
        let stages = later.iter().enumerate().map_while(|(index, call)| {
            let kind = if index + 1 == later.len() { StageKind::Assignment } else { StageKind::Selection };
            Some(Stage::gather(run, kind, call.target?))
        });
        let stages = stages.collect_vec();

        Some(Self {
            function: function.into(),
            triggers: triggers(run, function),
            to_filter: callees(&to_filter[shared..]),
            to_score: callees(&to_score[shared..]),
            is_whole: stages.len() == later.len(),
            stages,
        })
    }
}

/// The calls that lead to the first call of a plugin at this point, outermost first.
fn way_to_plugins<'r, 'a>(run: &Run<'r, 'a>, plugins: &[Plugin<'a>], point: ExtensionPoint) -> Vec<&'r Call<'a>> {
    let methods = plugins.iter().filter_map(|plugin| plugin.method_for(point)).collect_vec();
    let Some(call) = first_call_of(run, &methods) else { return Vec::new() };

    let mut way = run.graph.first_way_to(call.context).collect_vec();
    way.reverse();
    way
}

fn callees(calls: &[&Call]) -> Vec<Declared> {
    calls.iter().filter_map(|call| callee(call)).map(Declared::from).collect()
}

/// A stage is the scheduler's own code, and gives a result or an error.
fn is_stage_after(call: &Call, scoring: &Call) -> bool {
    let Some(function) = call.callee.function() else { return false };

    call.context.activation == scoring.context.activation
        && call.site.line > scoring.site.line
        && function.site().file.path.is_under(SCHEDULER_CODE)
        && function.func.signature.results.len() > 1
}

impl Stage {
    fn gather(run: &Run, kind: StageKind, activation: ActivationId) -> Self {
        let (activations, under) = (&run.record.activations, run.graph.activations_under(activation));
        let functions = under.iter().sorted().map(|&activation| activations[activation].symbol).unique();

        let by_file = functions.into_group_map_by(|function| &function.unit.file.path).into_values();
        let in_order = by_file
            .sorted_by_cached_key(|functions| activations.iter().position(|function| function.symbol == functions[0]));
        let files = in_order.map(|functions| StageFile {
            is_core: functions[0].unit.file.path.is_under(SCHEDULER_CORE),
            functions: functions.into_iter().map(Declared::from).collect(),
        });

        Self { kind, files: files.collect(), strategies: strategies(run, &under) }
    }
}

fn strategies(run: &Run, callers: &FxHashSet<ActivationId>) -> Vec<(String, Citation)> {
    let calls = run.record.calls.iter().filter(|call| call.context.activation.is_some_and(|id| callers.contains(&id)));

    let mut found = Vec::new();
    for call in calls {
        let Some(function) = call.callee.function() else { continue };
        for step in call.callee.trail.steps(None) {
            if let StepKind::Entry { key: Some(key) } = step.kind
                && step.site.file.path.is_under(SCHEDULER_CODE)
            {
                found.push((key.to_owned(), function.site().cite()));
            }
        }
    }
    found
}

fn triggers<'a>(run: &Run<'_, 'a>, algorithm: Symbol<'a>) -> Vec<Trigger> {
    let calls = &run.record.calls;
    let of_algorithm = calls.iter().filter(|call| callee(call) == Some(algorithm));
    let leading = run.graph.activations_leading_to(of_algorithm.map(|call| call.context));
    let on_the_way = calls.iter().filter(|call| call.target.is_some_and(|target| leading.contains(&target)));

    let branches = on_the_way.filter_map(|call| {
        let innermost = Guard::chain(call.context.guards).next().filter(|guard| guard.holds)?;
        Some((run.record.symbol(call.context)?, innermost))
    });
    let by_function = branches.unique_by(|(_, guard)| guard.site).into_group_map();

    by_function
        .into_iter()
        .filter(|(_, guards)| guards.len() >= TRIGGER_BRANCHES)
        .map(|(function, guards)| Trigger {
            function: function.into(),
            branches: guards.into_iter().map(Branch::from).collect(),
        })
        .sorted_by(|a, b| a.function.at.cmp(&b.function.at))
        .collect()
}
