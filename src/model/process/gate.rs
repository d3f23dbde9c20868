//! Feature gates.

use itertools::Itertools;

use super::command::Command;
use super::flag::{Flag, GATES};
use super::gate_table::FEATURE_GATE;
use crate::program::library::GateDefinition;
use crate::program::{Machine, Shape, Site, SourceFile, Symbol, Term, Value};
use crate::source::Unresolved;

#[derive(Clone, Copy)]
pub struct Gate<'a> {
    pub name: &'a str,
    /// Its entry in the table of gates.
    pub site: Site<'a>,
    pub constant: Option<Symbol<'a>>,
    pub default: Option<bool>,
    /// `Alpha`, `Beta`, `GA` or `Deprecated`.
    pub stage: Option<&'a str>,
    pub is_locked: bool,
}

/// The gates that every set has, each of which stands for all those of a stage.
pub const BY_STAGE: [&str; 2] = ["AllAlpha", "AllBeta"];

/// The gates that one flag sets.
pub struct GateSet<'a> {
    /// Where the flag is added.
    pub site: Site<'a>,
    /// The library's object that holds them.
    owner: &'a Term<'a>,
    pub gates: Vec<Gate<'a>>,
    /// Where gates may be added whose names are not known.
    pub gaps: Vec<Unresolved>,
    /// Whether it is a library's set, to which any package that is linked may add.
    pub is_shared: bool,
    /// Whether it surely has no further gates.
    pub is_whole: bool,
}

impl<'a> GateSet<'a> {
    pub fn of(command: &mut Command<'a>) -> Option<Self> {
        let by_flag = command.flags.iter().find_map(|flag| Self::behind(&mut command.machine, flag));
        by_flag.or_else(|| Self::without_flag(command))
    }

    /// A project may set its gates from a plain flag or a file, so those that its linked packages add count.
    fn without_flag(Command { machine, component, .. }: &mut Command<'a>) -> Option<Self> {
        let program = machine.names.program;
        let linked = component.profile.found.map(|_| component.linked(program))?;

        let own = linked.iter().filter(|folder| !folder.starts_with("vendor/")).map(|folder| program.package(folder));
        let has_table = |file: &SourceFile| file.go.imports().any(|import| *import.path == *FEATURE_GATE);
        own.filter(|package| package.files.iter().any(has_table)).for_each(|package| machine.initialize(package));

        let first = *machine.library.gates.first()?;
        Some(Self::owned_by(machine, first.owner, first.site))
    }

    pub fn behind(machine: &mut Machine<'a>, flag: &Flag<'a>) -> Option<Self> {
        let definition = flag.entry.definition;
        let owner = definition.target.term().filter(|_| definition.type_name == Some(GATES))?.root();
        Some(Self::owned_by(machine, owner, definition.site))
    }

    /// The gates that were added to `owner`, which is used at `site`.
    pub fn owned_by(machine: &mut Machine<'a>, owner: &'a Term<'a>, site: Site<'a>) -> Self {
        let gates = Gate::all_where(machine, |gate| is_same_owner(gate.owner, owner));
        let entries = machine.library.gates.iter().filter(|entry| is_same_owner(entry.owner, owner));
        let unnamed =
            entries.filter(|entry| entry.name.as_str().is_none() && gates.iter().all(|gate| gate.site != entry.site));
        let what = "further gates may be added by code that is not followed here";
        let gaps = unnamed.map(|entry| Unresolved::new(entry.site.cite(), what)).collect_vec();

        let is_shared = is_shared(owner);
        Self { site, owner, is_whole: !is_shared && gaps.is_empty(), gates, gaps, is_shared }
    }

    /// A quick look, which does not read the names that libraries define. A library's set may go by several names.
    pub fn may_have(machine: &Machine<'a>, owner: &'a Term<'a>, name: &str) -> bool {
        let mut named = machine.library.gates.iter().filter(|gate| gate.name.as_str() == Some(name));
        named.any(|gate| is_shared(owner) || is_same_owner(gate.owner, owner))
    }

    pub fn gate(&self, name: &str) -> Option<&Gate<'a>> {
        self.gates.iter().find(|gate| gate.name == name)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        is_same_owner(self.owner, other.owner)
    }
}

fn is_shared(owner: &Term) -> bool {
    owner.args.is_none() || owner.receiver.is_some()
}

fn is_same_owner<'a>(one: &'a Term<'a>, other: &'a Term<'a>) -> bool {
    Value::new(Shape::Foreign(one)).is_same(Value::new(Shape::Foreign(other)))
}

impl<'a> Gate<'a> {
    /// The gates that the code run so far has defined.
    pub fn all(machine: &mut Machine<'a>) -> Vec<Self> {
        Self::all_where(machine, |_| true)
    }

    fn all_where(machine: &mut Machine<'a>, accepts: impl Fn(&GateDefinition<'a>) -> bool) -> Vec<Self> {
        let definitions = machine.library.gates.clone().into_iter().filter(accepts);
        definitions
            .filter_map(|definition| Self::defined_by(machine, definition))
            .sorted_by_key(|gate| gate.name)
            .collect()
    }

    fn defined_by(machine: &mut Machine<'a>, definition: GateDefinition<'a>) -> Option<Self> {
        // A versioned gate has a list of specs, of which the last is the current one.
        let spec = machine.items(definition.spec).last().map_or(definition.spec, |latest| latest.value);
        let is_known = matches!(spec.shape, Shape::Struct(_)) && spec.is_certain;
        let switch = |name| spec.field(name).unwrap_or(Value::NIL).decided().filter(|_| is_known);
        let stage = spec.field("PreRelease").map_or(Some("GA"), |stage| Some(stage.term()?.name));
        Some(Self {
            name: machine.resolve_library_value(definition.name).as_str()?,
            site: definition.site,
            constant: definition.name.as_text().and_then(|text| text.constant),
            default: switch("Default").filter(|_| !definition.is_preset),
            stage: stage.filter(|_| is_known),
            is_locked: switch("LockToDefault") == Some(true),
        })
    }
}
