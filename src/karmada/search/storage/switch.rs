//! The boolean flag that disables a storage key, and how its decision travels.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::registrations;
use crate::karmada::branch::Branch;
use crate::model::Checkout;
use crate::model::api::storage::Storage;
use crate::model::controller::condition::GuardTest;
use crate::model::controller::run::Run;
use crate::model::facts::Declared;
use crate::model::process::command::{Command, Depth, LibraryFlags};
use crate::model::process::docs::FlagDocs;
use crate::model::process::flag::Flag;
use crate::model::process::startup::Startup;
use crate::program::{Context, Function, Guard, Input, LibraryCall, Record, Shape, Site, Symbol, Type, Value};
use crate::source::Citation;

/// The methods with which code is hooked into an API server's start and stop.
const HOOK_METHODS: [&str; 4] =
    ["AddPostStartHook", "AddPostStartHookOrDie", "AddPreShutdownHook", "AddPreShutdownHookOrDie"];

#[derive(Serialize, Deserialize)]
pub struct Switch {
    pub flag: String,
    pub at: Citation,
    /// Its line in the generated reference.
    pub docs: Option<Citation>,
    /// Where the flag is tested.
    pub tests: Vec<Citation>,
    pub constructors: Vec<SwitchedCall>,
    /// The tests for nil that stand in for a test of the flag.
    pub nil_tests: Vec<Branch>,
    pub hooks: Vec<Hook>,
}

/// A call that the command makes only without the switch. With it, the result stays nil.
#[derive(Serialize, Deserialize)]
pub struct SwitchedCall {
    pub at: Citation,
    pub callee: Declared,
    /// The fields that the result goes into.
    pub fields: Vec<(String, Citation)>,
}

/// Runs the key's own code as the server starts or stops.
#[derive(Serialize, Deserialize)]
pub struct Hook {
    /// `None` when it is not known.
    pub name: Option<String>,
    pub at: Citation,
    /// Whether it is added with the switch too.
    pub is_always_added: bool,
}

/// What the server still does when it is given the switch.
pub(super) struct DisabledRun<'a> {
    flag: Flag<'a>,
    functions: FxHashSet<Site<'a>>,
    /// The places that add a hook.
    hooks: FxHashSet<Site<'a>>,
}

impl<'a> DisabledRun<'a> {
    /// Tries each boolean flag that the command itself tests.
    pub fn find(startup: &Startup<'a>, key: &str) -> Option<Self> {
        let Command { component, flags, .. } = &startup.command;
        flags
            .iter()
            .filter(|flag| flag.entry.definition.type_name == Some("bool"))
            .filter(|flag| startup.record.uses_of(Input::Flag(flag.name)).any(|found| component.holds(found.site)))
            .find_map(|flag| Self::with_flag(&startup.command, *flag, key))
    }

    /// `None` if the key is served all the same.
    fn with_flag(Command { machine, component, .. }: &Command<'a>, flag: Flag<'a>, key: &str) -> Option<Self> {
        let program = machine.names.program;
        let mut command = Command::build(program, machine.arena, component, Depth::Whole, LibraryFlags::Skip).ok()?;
        command.flag(flag.name)?.set(&mut command.machine, Some(Value::new(Shape::Bool(true))));

        let mut startup = Startup::run(command, |other| other.name == flag.name);
        if Storage::all(&startup.command.machine, &startup.record).iter().any(|storage| storage.key == key) {
            return None;
        }

        Some(startup.examine(&startup.process(), |run| Self {
            flag,
            functions: run.record.activations.iter().map(|function| function.site()).collect(),
            hooks: hook_calls(run.record).map(|call| call.term.site).collect(),
        }))
    }

    /// The declarations that `run` reaches, and this one does not.
    pub fn no_longer_reached(&self, run: &Run<'_, 'a>) -> Vec<Symbol<'a>> {
        let gone = run.record.activations.iter().filter(|function| !self.functions.contains(&function.site()));
        gone.map(|function| function.symbol).unique().collect()
    }

    /// Whether a hook's function no longer runs, or is a method in a file that has methods which no longer run.
    fn disables(&self, hook: &Function<'a>, own: &[Symbol<'a>]) -> bool {
        let mut own_methods = own.iter().filter(|symbol| symbol.decl.receiver().is_some());
        !self.functions.contains(&hook.site())
            || !hook.is_literal() && own_methods.any(|method| std::ptr::eq(method.unit.file, hook.site().file))
    }
}

impl Switch {
    pub(super) fn gather<'a>(
        checkout: &Checkout,
        run: &Run<'_, 'a>,
        storage: Storage<'a>,
        disabled: &DisabledRun<'a>,
        own: &[Symbol<'a>],
    ) -> Self {
        let flag = disabled.flag;
        let mut switch = Self {
            flag: flag.name.to_owned(),
            at: flag.site().cite(),
            docs: FlagDocs::read(checkout.snapshot(), run.component).and_then(|docs| docs.line_of(flag.name)),
            tests: run.record.uses_of(Input::Flag(flag.name)).map(|found| found.site.cite()).collect(),
            constructors: switched_calls(run, Input::Flag(flag.name)),
            nil_tests: registrations(run, storage).filter_map(|at| nil_test(at.context)).collect(),
            hooks: Vec::new(),
        };

        for call in hook_calls(run.record) {
            let function = call.term.arg(1).alternatives(run.machine.arena).find_map(Value::function);
            if function.is_some_and(|function| disabled.disables(function, own)) {
                switch.add_hook(call, disabled.hooks.contains(&call.term.site));
            }
        }
        switch
    }

    fn add_hook(&mut self, call: &LibraryCall, is_always_added: bool) {
        if !is_always_added {
            self.nil_tests.extend(nil_test(call.context));
        }

        let name = call.term.arg(0).as_str().map(str::to_owned);
        self.hooks.push(Hook { name, at: call.term.site.cite(), is_always_added });
    }
}

fn hook_calls<'r, 'a>(record: &'r Record<'a>) -> impl Iterator<Item = &'r LibraryCall<'a>> {
    record.library_calls.iter().filter(|call| HOOK_METHODS.contains(&call.term.name))
}

fn switched_calls<'a>(run: &Run<'_, 'a>, flag: Input<'a>) -> Vec<SwitchedCall> {
    let mut found = Vec::new();
    for call in run.record.calls.iter().filter(|call| run.component.holds(call.site)) {
        let is_switched =
            Guard::chain(call.context.guards).flat_map(|guard| guard.implied).any(|fact| fact.input == flag);
        if let Some(callee) = call.callee.function().filter(|callee| is_switched && !callee.is_literal()) {
            let fields = fields_with_result(run, callee);
            found.push(SwitchedCall { at: call.site.cite(), callee: callee.symbol.into(), fields });
        }
    }
    found
}

/// The fields of the command's struct literals that have the type of the constructor's first result.
fn fields_with_result<'a>(run: &Run<'_, 'a>, constructor: &Function<'a>) -> Vec<(String, Citation)> {
    let (names, result) = (&run.machine.names, constructor.func.signature.results.first());
    let made = result.and_then(|result| names.declaration(Type::Written(&result.ty, constructor.symbol.unit)));

    let literals = run.record.constructions.iter().filter(|literal| run.component.holds(literal.site));
    literals
        .flat_map(|literal| literal.value.fields())
        .filter(|(_, value)| made.is_some() && names.declaration(value.ty) == made)
        .filter_map(|(name, value)| Some((name.to_string(), value.trail.steps(None).first()?.site.cite())))
        .collect()
}

/// The innermost test for nil under which code stands.
fn nil_test(context: Context) -> Option<Branch> {
    Guard::chain(context.guards)
        .find(|guard| GuardTest::of(guard).is_some_and(|condition| !condition.not_nil().is_empty()))
        .map(Branch::from)
}
