//! Goroutines and callbacks that set controllers up after `main` has gone on, as when they wait for a CRD.
//!
//! They are run as a part of startup, so that what they hand to the manager is a controller like any other.

use super::command::follow_wiring;
use super::component::Component;
use super::manager::{Manager, is_held_by};
use crate::program::library::manager::{makes_manager, sets_up_watches, waits_for_manager};
use crate::program::{Call, Machine, Value};

/// Such code may itself leave more for later.
const ROUND_LIMIT: usize = 4;

pub(super) fn run<'a>(machine: &mut Machine<'a>, component: &'a Component, calls_before_run: usize) {
    let (mut seen_goroutines, mut seen_calls) = (0, calls_before_run);
    for _ in 0..ROUND_LIMIT {
        let goroutines = machine.record.goroutines.split_off(seen_goroutines);
        let callbacks =
            callbacks_since(machine, std::mem::replace(&mut seen_calls, machine.record.library_calls.len()));

        let (mut late, others): (Vec<_>, Vec<_>) =
            goroutines.iter().partition(|call| sets_up(machine, component, call));
        late.extend(callbacks.iter().filter(|call| sets_up(machine, component, call)));
        machine.record.goroutines.extend(others);
        seen_goroutines = machine.record.goroutines.len();

        late.iter().for_each(|call: &Call<'a>| machine.run_now(call));
    }
}

/// The function literals that libraries were handed.
fn callbacks_since<'a>(machine: &mut Machine<'a>, position: usize) -> Vec<Call<'a>> {
    let mut found = Vec::new();
    for position in position..machine.record.library_calls.len() {
        let call = machine.record.library_calls[position];
        let callbacks =
            if sets_up_watches(call.term.root()) { Vec::new() } else { machine.callbacks_of(call.at(), call.term) };
        let literals = callbacks.into_iter().filter(|callee| callee.function().is_some_and(|it| it.is_literal()));
        let (context, site) = (call.context, call.term.site);
        found.extend(literals.map(|callee| Call { context, site, callee, args: &[], target: None }));
    }
    found
}

/// Tries the call, following only what is handed the manager.
fn sets_up<'a>(machine: &mut Machine<'a>, component: &'a Component, call: &Call<'a>) -> bool {
    if Manager::find(&machine.record).is_some() && !is_given_manager(machine, call) {
        return false;
    }

    let mut trial = machine.clone();
    trial.take_record();
    trial.set_call_policy(move |machine, invocation| follow_wiring(component, machine, invocation));
    trial.invoke(call.site, call.callee, call.args);
    trial.record.library_calls.iter().any(|call| waits_for_manager(call.term) || makes_manager(call.term))
}

fn is_given_manager<'a>(machine: &Machine<'a>, call: &Call<'a>) -> bool {
    let captured = |value: Value<'a>| value.function().into_iter().flat_map(|function| machine.captured_by(function));
    let operands = call.args.iter().copied().chain([call.callee]);
    operands.flat_map(|value| captured(value).chain([value])).any(|value| is_held_by(machine, value))
}
