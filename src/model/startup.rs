//! Runs a command up to the point where it serves, holding back the initializers of its controllers.

use super::command::{Command, Flag};
use super::manager::Manager;
use crate::program::{Follow, Input, Invocation, Machine, Record, Shape, StepKind, Value};

pub struct Startup<'a> {
    pub command: Command<'a>,
    /// What the command did, apart from the initializers, which are in [`Record::held`].
    pub record: Record<'a>,
    pub manager: Option<Manager<'a>>,
}

impl<'a> Startup<'a> {
    /// Runs the command for any arguments at once: no flag's value is known, except those that `is_fixed` takes.
    pub fn run(mut command: Command<'a>, is_fixed: impl Fn(&Flag<'a>) -> bool) -> Self {
        let Command { machine, component, depth, value, site, flags } = &mut command;
        flags.iter().filter(|flag| !is_fixed(flag)).for_each(|flag| make_unknown(machine, flag));
        let (component, depth) = (*component, *depth);
        machine.set_guide(move |machine, invocation| match is_initializer(invocation) {
            true => Follow::Hold,
            false => depth.follow(component, machine, invocation),
        });
        // cobra's order; of each pair it runs the first that is set.
        for pair in [["PersistentPreRunE", "PersistentPreRun"], ["PreRunE", "PreRun"], ["RunE", "Run"]] {
            if let Some(hook) = pair.into_iter().find_map(|name| machine.pointee(*value).field(name)) {
                machine.invoke(*site, hook, &[*value, Value::UNKNOWN]);
            }
        }
        machine.rewind_to_held();
        machine.set_guide(move |machine, invocation| depth.follow(component, machine, invocation));
        let record = machine.take_record();
        Self { manager: Manager::find(&record), record, command }
    }
}

fn make_unknown<'a>(machine: &mut Machine<'a>, flag: &Flag<'a>) {
    let definition = flag.entry.definition;
    // A custom value such as `NewMapStringBool(&m)` writes through the pointers that it was made from.
    let targets =
        definition.target.term().and_then(|term| term.args).unwrap_or(std::slice::from_ref(&definition.target));
    for target in targets {
        if let Shape::Pointer(place) = target.shape {
            let input = Value::of_input(machine.arena, Input::Flag(flag.name), definition.type_name == Some("bool"));
            machine.write(place, input.typed(machine.read(place).ty));
        }
    }
}

/// The shape of a registry: a function taken out of a map, that says whether it started and whether it failed.
fn is_initializer(invocation: &Invocation) -> bool {
    let results = invocation.function.func.signature.results.iter().map(|result| result.ty.identifier());
    results.eq([Some("bool"), Some("error")])
        && invocation.call.callee.trail.steps(None).iter().any(|step| matches!(step.kind, StepKind::Entry { .. }))
}
