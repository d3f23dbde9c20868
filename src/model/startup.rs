//! Runs a command up to the point where it serves, holding back the initializers of its controllers.

use std::rc::Rc;

use bumpalo::Bump;

use super::command::Command;
use super::controller::handed_with_types;
use super::flag::Flag;
use super::manager::Manager;
use crate::program::{Follow, Invocation, Program, Record, Shape, StepKind, Term, Value};
use crate::source::Unresolved;

/// For one component. Each is run from a copy of the state after startup, which code could make large.
pub(super) const CONTROLLER_LIMIT: usize = 300;

pub struct Startup<'a> {
    pub command: Command<'a>,
    /// What the command did, apart from the initializers, which are in [`Record::held`].
    pub record: Rc<Record<'a>>,
    /// How many of the record's library calls came before the command was run.
    pub calls_before_run: usize,
    pub manager: Option<Manager<'a>>,
    /// Set when the command surely ends in failure: with the call that made its error, or else by exiting.
    pub failure: Option<Option<&'a Term<'a>>>,
    /// Set when it has too many controllers.
    pub(super) left_out: Option<Unresolved>,
}

impl<'a> Startup<'a> {
    /// Runs the command for any arguments at once: no flag's value is known, except those that `is_fixed` takes.
    pub fn run(mut command: Command<'a>, is_fixed: impl Fn(&Flag<'a>) -> bool) -> Self {
        let Command { machine, component, depth, value, site, flags, .. } = &mut command;
        flags.iter().filter(|flag| !is_fixed(flag)).for_each(|flag| flag.set(machine, None));
        machine.names.read_flag_libraries(false);
        let (component, depth, calls_before_run) = (*component, *depth, machine.record.library_calls.len());
        machine.set_guide(move |machine, invocation| match is_initializer(invocation) {
            true => Follow::Hold,
            false => depth.follow(component, machine, invocation),
        });
        // cobra's order; of each pair it runs the first that is set.
        let hooks = [["PersistentPreRunE", "PersistentPreRun"], ["PreRunE", "PreRun"], ["RunE", "Run"]];
        let failure = hooks.into_iter().find_map(|pair| {
            let hook = pair.into_iter().find_map(|name| machine.pointee(*value).field(name))?;
            match machine.invoke(*site, hook, &[*value, Value::UNKNOWN]) {
                None => Some(None),
                Some(Value { shape: Shape::Failure(error), is_certain: true, .. }) => Some(Some(error)),
                Some(_) => None,
            }
        });
        machine.rewind_to_held();
        machine.set_guide(move |machine, invocation| depth.follow(component, machine, invocation));
        let others = handed_with_types(machine, &machine.record).count();
        let controllers = machine.record.held.len() + others;
        let left_out = (controllers > CONTROLLER_LIMIT).then(|| {
            let what = format!("{} has more than {CONTROLLER_LIMIT} controllers, and not all are read", component.name);
            Unresolved::new(site.cite(), what)
        });
        machine.record.unresolved.extend(left_out.clone().map(|gap| (Default::default(), gap)));
        machine.record.held.truncate(CONTROLLER_LIMIT);
        machine.share_budget_among(controllers.min(CONTROLLER_LIMIT));
        let record = Rc::new(machine.take_record());
        Self { manager: Manager::find(&record), record, calls_before_run, command, failure, left_out }
    }

    /// The same state on an [offshoot](crate::program::Machine::offshoot) of its machine.
    pub fn offshoot<'b>(&self, program: &'b Program<'b>, arena: &'b Bump) -> Startup<'b>
    where
        'a: 'b,
    {
        let Self { calls_before_run, manager, failure, .. } = *self;
        let (command, record) = (self.command.offshoot(program, arena), self.record.clone());
        Startup { command, record, calls_before_run, manager, failure, left_out: self.left_out.clone() }
    }
}

/// The shape of a registry: a function taken out of a map, that says whether it started and whether it failed.
fn is_initializer(invocation: &Invocation) -> bool {
    let results = invocation.function.func.signature.results.iter().map(|result| result.ty.identifier());
    results.eq([Some("bool"), Some("error")])
        && invocation.call.callee.trail.steps(None).iter().any(|step| matches!(step.kind, StepKind::Entry { .. }))
}
