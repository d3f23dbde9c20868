//! Feature gates.

use std::fmt;

use crate::program::library::GateDefinition;
use crate::program::{Machine, Site, Value};

#[derive(Clone, Copy)]
pub struct Gate<'a> {
    pub name: &'a str,
    /// Its entry in the table of gates.
    pub site: Site<'a>,
    pub default: Option<bool>,
    /// `Alpha`, `Beta`, `GA` or `Deprecated`.
    pub stage: Option<&'a str>,
    pub is_locked: bool,
}

impl<'a> Gate<'a> {
    /// The gates that the code run so far has defined.
    pub fn all(machine: &mut Machine<'a>) -> Vec<Self> {
        machine
            .library
            .gates
            .clone()
            .into_iter()
            .filter_map(|definition| Self::defined_by(machine, definition))
            .collect()
    }

    fn defined_by(machine: &mut Machine<'a>, definition: GateDefinition<'a>) -> Option<Self> {
        // A versioned gate has a list of specs, of which the last is the current one.
        let spec = machine.items(definition.spec).last().map_or(definition.spec, |latest| latest.value);
        let switch = |name| spec.field(name).unwrap_or(Value::NIL).as_bool();
        Some(Self {
            name: machine.resolve_library_value(definition.name).as_str()?,
            site: definition.site,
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
