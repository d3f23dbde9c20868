//! `k8s.io/component-base/featuregate`.

use super::pflag;
use crate::program::{At, Input, Item, Machine, Shape, Site, Term, UseKind, Value};

/// An entry of the table that is handed to a feature gate's `Add`.
#[derive(Clone, Copy)]
pub struct GateDefinition<'a> {
    /// The set of gates that it was added to.
    pub owner: &'a Term<'a>,
    pub name: Value<'a>,
    pub spec: Value<'a>,
    pub site: Site<'a>,
}

pub fn evaluate<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    let receiver = term.receiver?;
    match term.name {
        "Add" | "AddVersioned" => {
            let define = |item: &&'a Item<'a>| {
                Some(GateDefinition { owner: term.root(), name: *item.key?, spec: item.value, site: item.site })
            };
            machine.library.gates.extend(machine.items(term.arg(0)).iter().filter_map(define));
            Some(Value::NIL)
        }
        "AddFlag" => {
            let name = Value::text(machine.arena, "feature-gates", at.site);
            let usage =
                Value::text(machine.arena, "A set of key=value pairs that turn feature gates on or off.", at.site);
            pflag::define_custom(machine, at, term.arg(0), [receiver, name, usage], Some("mapStringBool"));
            Some(Value::UNKNOWN)
        }
        "Enabled" => {
            let name = machine.resolve_library_value(term.arg(0)).as_str();
            let Some(name) = name else {
                machine.note_unresolved(at, "the name of the feature gate read here is not known");
                return None;
            };
            let mut value = Value::of_input(machine.arena, Input::Gate(name), true);
            machine.note_use(at, UseKind::GateRead, value.trail);
            value.shape = machine.library.gate_values.get(name).map_or(value.shape, |is_on| Shape::Bool(*is_on));
            Some(value)
        }
        _ => None,
    }
}
