//! The ways to a change that lead through another runnable of the same manager.
//!
//! Each controller is run from the state that startup left. A shared object that the manager starts has not built its
//! parts by then, so a call into it leads nowhere. Here it is started first, and the calls are made again.

use itertools::Itertools;

use crate::model::reconciler::handed_object;
use crate::model::run::Run;
use crate::program::{ActivationId, Call, CallGraph, Machine, Record, Site, Symbol, Value};

/// The functions from the start of the run to one that `is_changed` takes.
pub fn way_through<'a>(run: &mut Run<'_, 'a>, is_changed: impl Fn(Symbol<'a>) -> bool) -> Option<Vec<Symbol<'a>>> {
    for (site, runnable) in other_runnables(run) {
        let calls = calls_into(run, runnable);
        if calls.is_empty() {
            continue;
        }

        let found = run.machine.apart(|machine| {
            let start = machine.method(site.into(), runnable, "Start");
            machine.run_later(site, start);
            calls.iter().find_map(|call| Some((call, way_from(machine, call, &is_changed)?)))
        });
        if let Some((call, inside)) = found {
            let to_call = run.graph.shortest_ways(call.context.activation).concat();
            return Some(functions(run.record, to_call).into_iter().chain(inside).dedup().collect());
        }
    }
    None
}

fn other_runnables<'a>(run: &Run<'_, 'a>) -> Vec<(Site<'a>, Value<'a>)> {
    let handed = run.startup.library_calls.iter().filter_map(|call| Some((call.term.site, handed_object(call.term)?)));
    let others = handed.filter(|(site, _)| run.reconcilers.iter().all(|own| own.at.site != *site));
    others.filter(|(_, object)| run.machine.names.has_method(object.ty, "Start")).collect()
}

/// The first call of each of its methods.
fn calls_into<'r, 'a>(run: &Run<'r, 'a>, runnable: Value<'a>) -> Vec<&'r Call<'a>> {
    let methods = run.record.calls.iter().filter_map(|call| Some((call, call.callee.function()?)));
    let on_it = methods.filter(|(_, method)| method.receiver.is_some_and(|receiver| receiver.is_same(runnable)));
    on_it.unique_by(|(_, method)| method.symbol).map(|(call, _)| call).collect()
}

fn way_from<'a>(
    machine: &mut Machine<'a>,
    call: &Call<'a>,
    is_changed: impl Fn(Symbol<'a>) -> bool,
) -> Option<Vec<Symbol<'a>>> {
    machine.take_record();
    machine.run_later(call.site, call.callee);
    let record = machine.take_record();

    let changed = record.activations.iter().positions(|function| is_changed(function.symbol));
    let way = CallGraph::new(&record).shortest_ways(changed).into_iter().min_by_key(Vec::len)?;
    Some(functions(&record, way))
}

fn functions<'a>(record: &Record<'a>, way: Vec<ActivationId>) -> Vec<Symbol<'a>> {
    way.into_iter().map(|activation| record.activations[activation].symbol).collect()
}
