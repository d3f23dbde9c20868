//! Feature gates.

use std::fmt;

use itertools::Itertools;

use super::command::Command;
use super::flag::{Flag, GATES};
use crate::program::library::GateDefinition;
use crate::program::{Machine, Shape, Site, Symbol, Value};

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

/// The gates that one flag sets.
pub struct GateSet<'a> {
    /// Where the flag is added.
    pub site: Site<'a>,
    pub gates: Vec<Gate<'a>>,
    /// False for a library's shared set, to which any package that is linked may add.
    pub is_whole: bool,
}

impl<'a> GateSet<'a> {
    pub fn of(command: &mut Command<'a>) -> Option<Self> {
        command.flags.iter().find_map(|flag| Self::behind(&mut command.machine, flag))
    }

    pub fn behind(machine: &mut Machine<'a>, flag: &Flag<'a>) -> Option<Self> {
        let definition = flag.entry.definition;
        let owner = definition.target.term().filter(|_| definition.type_name == Some(GATES))?.root();
        let gates = Gate::all_where(machine, |gate| {
            Value::of(Shape::Foreign(gate.owner)).is_same(Value::of(Shape::Foreign(owner)))
        });
        Some(Self { site: definition.site, gates, is_whole: owner.args.is_some() })
    }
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
        let switch = |name| spec.field(name).unwrap_or(Value::NIL).as_bool();
        Some(Self {
            name: machine.resolve_library_value(definition.name).as_str()?,
            site: definition.site,
            constant: definition.name.as_text().and_then(|text| text.constant),
            default: switch("Default"),
            stage: spec.field("PreRelease").map_or(Some("GA"), |stage| Some(stage.term()?.name)),
            is_locked: switch("LockToDefault") == Some(true),
        })
    }
}

impl fmt::Display for Gate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let default =
            self.default.map_or("of unknown default", |is_on| if is_on { "on by default" } else { "off by default" });
        write!(f, "{}: {}, {default}", self.name, self.stage.unwrap_or("of unknown stage"))
    }
}
