//! Runs a command up to the point where it serves, holding back the initializers of its controllers.

use std::rc::Rc;

use bumpalo::Bump;

use super::command::{Command, Depth};
use super::dispatch::{self, Dispatch, SELECTOR};
use super::flag::Flag;
use super::late_setup;
use super::manager::Manager;
use crate::model::controller::handover::Handover;
use crate::program::{Follow, Machine, Program, Record, Shape, Site, Term, Value};
use crate::source::Unresolved;

/// For one component. Each is run from a copy of the state after startup, which code could make large.
pub const CONTROLLER_LIMIT: usize = 300;

/// How many fields may lie between what a controller is given and a runnable that it uses.
const SHARING_DEPTH: u32 = 3;

pub struct Startup<'a> {
    pub command: Command<'a>,
    /// What the command did, apart from the initializers, which are in [`Record::held`].
    pub record: Rc<Record<'a>>,
    /// How many of the record's library calls came before the command was run.
    pub calls_before_run: usize,
    pub manager: Option<Manager<'a>>,
    /// Set when the command surely ends in failure: with the call that made its error, or else by exiting.
    pub failure: Option<Option<&'a Term<'a>>>,
    pub dispatch: Rc<Dispatch<'a>>,
    /// What it hands to the manager outside the registry.
    pub handovers: Rc<[Handover<'a>]>,
}

impl<'a> Startup<'a> {
    /// Runs the command for any arguments at once: no flag's value is known, except those that `is_fixed` takes.
    pub fn run(mut command: Command<'a>, is_fixed: impl Fn(&Flag<'a>) -> bool) -> Self {
        let Command { machine, component, depth, value, site, flags, paused, .. } = &mut command;
        flags.iter().filter(|flag| !is_fixed(flag)).for_each(|flag| flag.set(machine, None));
        machine.names.read_flag_libraries(false);
        let (component, depth, calls_before_run) = (*component, *depth, machine.record.library_calls.len());
        let selector = flags.iter().find(|flag| flag.name == SELECTOR).map(Flag::site);
        let (has_selector, is_for_any) = (selector.is_some(), !flags.iter().any(&is_fixed));
        machine.set_call_policy(move |machine, invocation| {
            let runs_controllers = || has_selector || Manager::find(&machine.record).is_some();
            match dispatch::is_initializer(machine, invocation, is_for_any) && runs_controllers() {
                true => Follow::Hold,
                false => depth.follow(component, machine, invocation),
            }
        });

        let failure = match paused {
            Some(paused) => machine.resume(paused).is_none().then_some(None),
            None => run_hooks(machine, *value, *site),
        };

        if component.profile.found.is_some() {
            late_setup::run(machine, component, calls_before_run);
        }

        machine.rewind_to_held();
        machine.is_wiring = false;
        machine.set_call_policy(move |machine, invocation| depth.follow(component, machine, invocation));
        let mut record = machine.take_record();
        let handovers = machine.isolated(|machine| Handover::all(machine, component, &record));
        let controllers = record.held.len() + handovers.len();
        let left_out = (controllers > CONTROLLER_LIMIT).then(|| {
            let what = format!("{} has more than {CONTROLLER_LIMIT} controllers, and not all are read", component.name);
            Unresolved::new(site.cite(), what)
        });
        record.held.truncate(CONTROLLER_LIMIT);
        machine.share_budget_among(controllers.min(CONTROLLER_LIMIT), component.crowding());

        let mut dispatch = Dispatch::read(machine, &record);
        dispatch.gaps.extend(left_out);
        if let Some(selector) = selector.filter(|_| is_for_any) {
            dispatch.note_missing(machine, &component.name, selector);
        }
        // These say more than the calls of unknown functions that follow from them.
        record.unresolved.splice(..0, dispatch.gaps.iter().map(|gap| (Default::default(), gap.clone())));
        dispatch.gaps.extend(record.skipped_code.iter().cloned());

        if depth == Depth::Whole {
            start_shared_runnables(machine, &record, &handovers);
        }

        let (manager, record, dispatch) = (Manager::find(&record), Rc::new(record), Rc::new(dispatch));
        Self { manager, record, calls_before_run, command, failure, dispatch, handovers: handovers.into() }
    }

    /// The same state on a [detached copy](crate::program::Machine::detached_copy) of its machine.
    pub fn detached_copy<'b>(&self, program: &'b Program<'b>, arena: &'b Bump) -> Startup<'b>
    where
        'a: 'b,
    {
        let Self { calls_before_run, manager, failure, .. } = *self;
        let (command, record) = (self.command.detached_copy(program, arena), self.record.clone());
        let (dispatch, handovers) = (self.dispatch.clone(), self.handovers.clone());
        Startup { command, record, calls_before_run, manager, failure, dispatch, handovers }
    }
}

/// Runs a cobra command, and gives its sure failure.
pub(super) fn run_hooks<'a>(
    machine: &mut Machine<'a>,
    command: Value<'a>,
    site: Site<'a>,
) -> Option<Option<&'a Term<'a>>> {
    // cobra's order; of each pair it runs the first that is set.
    let hooks = [["PersistentPreRunE", "PersistentPreRun"], ["PreRunE", "PreRun"], ["RunE", "Run"]];
    hooks.into_iter().find_map(|pair| {
        let hook = pair.into_iter().find_map(|name| machine.pointee(command).field(name))?;
        match machine.invoke(site, hook, &[command, Value::UNKNOWN]) {
            None => Some(None),
            Some(Value { shape: Shape::Failure(error), is_certain: true, .. }) => Some(Some(error)),
            Some(_) => None,
        }
    })
}

/// A runnable that the controllers can get at too may build its parts only when the manager starts it. Controllers
/// are run from the state after that.
fn start_shared_runnables<'a>(machine: &mut Machine<'a>, record: &Record<'a>, handovers: &[Handover<'a>]) {
    // All initializers are given the same.
    let given = record.held.first().map_or(&[][..], |call| call.args).iter().copied();
    let roots = Vec::from_iter(given.chain(machine.package_variables().map(|(_, value)| value)));
    let is_shared = |object: Value<'a>| roots.iter().any(|root| leads_to(machine, *root, object, SHARING_DEPTH));
    let runnables = handovers.iter().filter(|handover| is_shared(handover.object));

    for (site, object) in Vec::from_iter(runnables.map(|handover| (handover.call.term.site, handover.object))) {
        if machine.names.has_method(object.ty, "Start") {
            machine.invoke_method(site, object, "Start", &[]);
            machine.take_record();
        }
    }
}

fn leads_to<'a>(machine: &Machine<'a>, from: Value<'a>, object: Value<'a>, depth: u32) -> bool {
    let mut fields = machine.pointee(from).fields().iter();
    from.is_same(object) || depth > 0 && fields.any(|(_, field)| leads_to(machine, *field, object, depth - 1))
}
