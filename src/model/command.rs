//! A component's cobra command, as its `main` has built it when the arguments are about to be parsed.

use bumpalo::Bump;

use super::component::Component;
use super::manager;
use crate::program::library::{COBRA, FlagEntry, PFLAG};
use crate::program::{Follow, Invocation, Machine, Program, Shape, Site, Term, Type, Value};
use crate::source::{RepoPath, Unresolved};

/// How much of a component is run.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// The command's own code, and whatever is handed the manager or a flag set.
    Wiring,
    /// All the module's code.
    Whole,
}

pub struct Command<'a> {
    pub machine: Machine<'a>,
    pub component: &'a Component,
    pub depth: Depth,
    /// The `*cobra.Command`.
    pub value: Value<'a>,
    /// Where `main` executes it.
    pub site: Site<'a>,
    pub flags: Vec<Flag<'a>>,
}

#[derive(Clone, Copy)]
pub struct Flag<'a> {
    pub name: &'a str,
    pub entry: FlagEntry<'a>,
}

impl<'a> Command<'a> {
    pub fn build(
        program: &'a Program<'a>,
        arena: &'a Bump,
        component: &'a Component,
        depth: Depth,
    ) -> Result<Self, Unresolved> {
        let package = program.package(&component.folder);
        let mut machine = Machine::new(program, arena);
        let Some(main) = machine.names.in_package(package, "", "main") else {
            let place = package.files.first().map(|file| file.path.clone()).or(RepoPath::new(&component.folder));
            let at = place.expect("a component's folder is a repository path").at(0);
            return Err(Unresolved::new(at, format!("{} has no `main` function", component.name)));
        };
        machine.set_guide(move |machine, invocation| depth.follow(component, machine, invocation));
        machine.initialize(package);
        let function = machine.value_of(main);
        machine.invoke(main.site(), function, &[]);

        let executed = machine.record.library_calls.iter().find_map(|call| executed_command(call.term));
        let (value, site) =
            executed.filter(|(value, _)| matches!(value.shape, Shape::Pointer(_))).ok_or_else(|| {
                Unresolved::new(
                    main.site().cite(),
                    format!("the cobra command that {} executes was not found", component.name),
                )
            })?;
        let named = |entry: FlagEntry<'a>| Some(Flag { name: entry.name.as_str()?, entry });
        let flags = machine.flags_of(value).into_iter().filter_map(named).collect();
        Ok(Self { machine, component, depth, value, site, flags })
    }

    pub fn flag(&self, name: &str) -> Option<&Flag<'a>> {
        self.flags.iter().find(|flag| flag.name == name)
    }
}

/// The command of `cmd.Execute()` or `cli.Run(cmd)`.
fn executed_command<'a>(term: &Term<'a>) -> Option<(Value<'a>, Site<'a>)> {
    match term.package {
        COBRA if term.name.starts_with("Execute") => Some((term.receiver?, term.site)),
        "k8s.io/component-base/cli" if term.name.starts_with("Run") => Some((term.arg(0), term.site)),
        _ => None,
    }
}

impl Depth {
    pub fn follow<'a>(self, component: &Component, machine: &Machine<'a>, invocation: &Invocation<'a>) -> Follow {
        let Invocation { call, function } = invocation;
        let is_flag_set = |value: &Value| matches!(value.ty, Type::Library(&(PFLAG, _)));
        let operands = || function.receiver.iter().chain(call.args);
        // What decides or names something is small, and often decides or names a controller.
        let decides = || matches!(&*function.func.signature.results, [only] if matches!(only.ty.identifier(), Some("bool" | "string")));
        let is_followed = self == Self::Whole
            || component.holds(call.site)
            || component.holds(function.site())
            || function.is_literal()
            || decides()
            || operands().any(|value| is_flag_set(value) || manager::is_held_by(machine, *value));
        if is_followed { Follow::Enter } else { Follow::Skip }
    }
}
