//! A component's command, as its `main` has built it when the arguments are about to be parsed.

use std::rc::Rc;

use bumpalo::Bump;
use itertools::Itertools;

use super::component::Component;
use super::flag::Flag;
use super::manager;
use crate::program::library::{COBRA, FLAGS_ON_IMPORT, FlagEntry};
use crate::program::{Follow, Form, Invocation, Machine, PausedMain, Program, Shape, Site, Symbol, Term, Value};
use crate::source::{RepoPath, Unresolved};

/// How much of a component is run.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// The command's own code, and whatever is handed the manager, a flag's value, a table or a function.
    Wiring,
    /// All the module's code.
    Whole,
}

/// Whether the flags that libraries define are read from `vendor/`, which takes longer.
#[derive(Clone, Copy, PartialEq)]
pub enum LibraryFlags {
    Read,
    Skip,
}

#[derive(Clone)]
pub struct Command<'a> {
    pub machine: Machine<'a>,
    pub component: &'a Component,
    pub depth: Depth,
    /// The `*cobra.Command`, or what stands for one where `main` parses its arguments itself.
    pub value: Value<'a>,
    /// Where `main` executes it, or parses them.
    pub site: Site<'a>,
    /// Set where there is no cobra command, so that the rest of `main` is what runs.
    pub(super) paused: Option<Rc<PausedMain<'a>>>,
    /// The words that lead to it from the root command.
    pub(super) subcommand: Vec<&'a str>,
    /// The same for each command that does something else.
    pub(super) other_subcommands: Vec<Vec<&'a str>>,
    /// By name.
    pub flags: Vec<Flag<'a>>,
    /// Whether it takes `_` in a flag's name for `-`.
    pub(super) normalises: bool,
}

const CLI: &str = "k8s.io/component-base/cli";

impl<'a> Command<'a> {
    pub fn build(
        program: &'a Program<'a>,
        arena: &'a Bump,
        component: &'a Component,
        depth: Depth,
        library_flags: LibraryFlags,
    ) -> Result<Self, Unresolved> {
        let mut machine = Machine::new(program, arena);
        machine.share_budget_among(1, component.crowding());
        Self::build_on(machine, component, depth, library_flags)
    }

    fn build_on(
        mut machine: Machine<'a>,
        component: &'a Component,
        depth: Depth,
        library_flags: LibraryFlags,
    ) -> Result<Self, Unresolved> {
        let (program, arena) = (machine.names.program, machine.arena);
        let package = program.package(&component.folder);
        machine.is_wiring = true;
        machine.names.read_flag_libraries(library_flags == LibraryFlags::Read);
        let Some(main) = package.find("", "main") else {
            let place = package.files.first().map(|file| file.path.clone()).or(RepoPath::new(&component.folder));
            let at = place.expect("a component's folder is a repository path").at(0);
            return Err(Unresolved::new(at, format!("{} has no `main` function", component.name)));
        };
        if library_flags == LibraryFlags::Read {
            link_flag_libraries(&mut machine, component, main.site());
        }

        let (value, site, paused) = run_to_arguments(&mut machine, component, main).ok_or_else(|| {
            let what = format!("the place where {} parses its arguments was not found", component.name);
            Unresolved::new(main.site().cite(), what)
        })?;
        let calls = || machine.record.library_calls.iter().map(|call| call.term);
        // Where a library executes it, `main` is still the place to show.
        let site = if site.file.path.is_under("vendor") { main.site() } else { site };
        let normalises = calls().any(|term| term.package == CLI || sets_usual_normalisation(term));
        let mut command = Self {
            machine,
            component,
            depth,
            value,
            site,
            paused,
            subcommand: Vec::new(),
            other_subcommands: Vec::new(),
            flags: Vec::new(),
            normalises,
        };
        if component.profile.found.is_some() && command.paused.is_none() {
            command.choose_subcommand();
        }

        let named = |entry: FlagEntry<'a>| {
            Some(Flag { name: &*arena.alloc_str(&command.normalised(entry.name.as_str()?)), entry })
        };
        let flags = command.machine.flags_of(command.value).into_iter().filter_map(named);
        command.flags = flags.unique_by(|flag| flag.name).sorted_by_key(|flag| flag.name).collect();
        Ok(command)
    }

    /// The same command on a [detached copy](Machine::detached_copy) of its machine.
    pub fn detached_copy<'b>(&self, program: &'b Program<'b>, arena: &'b Bump) -> Command<'b>
    where
        'a: 'b,
    {
        let Self { component, depth, value, site, normalises, .. } = *self;
        let mut machine = self.machine.detached_copy(program, arena);
        machine.set_call_policy(move |machine, invocation| depth.follow(component, machine, invocation));
        Command {
            machine,
            component,
            depth,
            value,
            site,
            paused: None,
            subcommand: Vec::new(),
            other_subcommands: Vec::new(),
            flags: self.flags.clone(),
            normalises,
        }
    }

    /// The same command afresh, with only its wiring and its own flags.
    pub fn rebuilt(&self) -> Option<Self> {
        Self::afresh(&self.machine, self.component)
    }

    /// [`Self::rebuilt`], from any machine that has run the component.
    pub fn afresh(machine: &Machine<'a>, component: &'a Component) -> Option<Self> {
        let machine = Machine::with_names(machine.names.clone(), machine.arena);
        Self::build_on(machine, component, Depth::Wiring, LibraryFlags::Skip).ok()
    }

    /// Whether Go's own `flag` package reads its arguments.
    pub(super) fn has_go_syntax(&self) -> bool {
        self.paused.as_ref().is_some_and(|paused| paused.flags.is_go_syntax)
    }

    fn normalised(&self, name: &str) -> String {
        if self.normalises { name.replace('_', "-") } else { name.to_owned() }
    }

    /// The flag that the command would take `name` for.
    pub fn flag(&self, name: &str) -> Option<Flag<'a>> {
        let name = self.normalised(name);
        self.flags.iter().find(|flag| flag.name == name).copied()
    }

    /// Why it may have flags beyond those listed.
    pub fn unknown_flags(&self) -> Vec<Unresolved> {
        let machine = &self.machine;
        let unnamed = machine.flags_of(self.value).into_iter().filter(|entry| entry.name.as_str().is_none());
        let unnamed =
            unnamed.map(|entry| Unresolved::new(entry.definition.site.cite(), "the name of this flag is not known"));
        let calls = || machine.record.library_calls.iter().map(|call| call.term);
        let is_missing =
            |package: &str| package.contains('.') && machine.names.program.imported(package).files.is_empty();
        // One library adds flags to the command that it runs, and klog to the process's own set when it is given none.
        let adds_flags = |term: &&Term<'_>| {
            term.package == CLI
                || term.package.starts_with("k8s.io/klog") && term.name == "InitFlags" && term.arg(0).is_nil()
        };
        let runs =
            calls().filter(adds_flags).filter(|term| machine.names.reads_flag_libraries() && is_missing(term.package));

        let gaps = machine.gaps_in_flags_of(self.value).into_iter().chain(runs.map(|term| term.site)).map(|site| {
            let what = match calls().find(|term| term.site == site && is_missing(term.package)) {
                Some(term) => {
                    format!("the flags that `{}` adds are not known: vendor/ lacks {}", term.name, term.package)
                }
                None => "further flags may be added by code that is not followed here".to_owned(),
            };
            Unresolved::new(site.cite(), what)
        });
        unnamed.chain(gaps).chain(machine.record.skipped_code.iter().cloned()).collect()
    }
}

fn sets_usual_normalisation(term: &Term) -> bool {
    let is_usual = || term.arg(0).term().is_some_and(|function| function.name.ends_with("WordSepNormalizeFunc"));
    term.name == "SetGlobalNormalizationFunc" || term.name == "SetNormalizeFunc" && is_usual()
}

fn link_flag_libraries<'a>(machine: &mut Machine<'a>, component: &Component, site: Site<'a>) {
    let files = component.packages(machine.names.program).flat_map(|package| &package.files);
    let imports = files.flat_map(|file| file.go.imports());

    let linked = imports.filter_map(|import| FLAGS_ON_IMPORT.iter().find(|(importer, _)| **importer == *import.path));
    linked.map(|(_, definer)| definer).unique().for_each(|definer| machine.link_flags_of(definer, site));
}

/// Runs `main` up to where its arguments are parsed. Gives the command, and that place.
fn run_to_arguments<'a>(
    machine: &mut Machine<'a>,
    component: &Component,
    main: Symbol<'a>,
) -> Option<(Value<'a>, Site<'a>, Option<Rc<PausedMain<'a>>>)> {
    let before = machine.clone();
    if component.mentions(machine.names.program, COBRA) || component.profile.found.is_none() {
        run_cobra_main(machine, component, main);
        let executed = machine.record.library_calls.iter().find_map(|call| executed_command(call.term));
        if let Some((value, site)) = executed.filter(|(value, _)| matches!(value.shape, Shape::Pointer(_))) {
            return Some((value, site, None));
        }
        *machine = before;
    }

    let paused = machine.run_until_parsing(main)?;
    Some((machine.command_with(paused.flags.set), paused.flags.site, Some(Rc::new(paused))))
}

/// A package's `init` is run when one of its variables is first used. That misses one that only adds to a table in
/// another package, so where there is such a table, `main` is run again after every `init`.
fn run_cobra_main<'a>(machine: &mut Machine<'a>, component: &Component, main: Symbol<'a>) {
    let before = machine.clone();
    machine.run_main(main);

    let shared =
        machine.shared_tables().filter(|table| !component.holds(table.site())).map(Symbol::folder).collect_vec();
    if shared.is_empty() {
        return;
    }
    *machine = before;
    let program = machine.names.program;
    for folder in component.linked(program).iter().filter(|folder| !folder.starts_with("vendor/")) {
        let package = program.package(folder);
        if package.imported_folders(program).iter().any(|imported| shared.contains(&imported.as_str())) {
            machine.initialize(package);
        }
    }
    machine.run_main(main);
}

/// The command of `cmd.Execute()` or `cli.Run(cmd)`.
fn executed_command<'a>(term: &Term<'a>) -> Option<(Value<'a>, Site<'a>)> {
    match term.package {
        COBRA if term.name.starts_with("Execute") => Some((term.receiver?, term.site)),
        CLI if term.name.starts_with("Run") => Some((term.arg(0), term.site)),
        _ => None,
    }
}

impl Depth {
    pub fn follow<'a>(self, component: &Component, machine: &Machine<'a>, invocation: &Invocation<'a>) -> Follow {
        // Without a registry, it takes all of a controller's setup to tell what it is called.
        let follows_all = self == Self::Whole || component.profile.found.is_some();
        if follows_all { Follow::Enter } else { follow_wiring(component, machine, invocation) }
    }
}

pub(super) fn follow_wiring<'a>(component: &Component, machine: &Machine<'a>, invocation: &Invocation<'a>) -> Follow {
    let Invocation { call, function } = invocation;
    // What decides or names something is small, and often decides or names a controller.
    let decides = || {
        let result = function.result_types().exactly_one().ok();
        result.is_some_and(|ty| matches!(machine.names.form(ty), Form::Predeclared("bool" | "string")))
    };
    let is_wired = |operand: Value<'a>| {
        manager::is_held_by(machine, operand)
            || machine.is_wiring
                && (machine.is_table_or_function(operand) || machine.carried(machine.pointee(operand)).has_inputs())
    };
    let is_followed = component.holds(call.site)
        || component.holds(function.site())
        || function.is_literal()
        || decides()
        || invocation.operands().any(is_wired);
    if is_followed { Follow::Enter } else { Follow::Skip }
}
