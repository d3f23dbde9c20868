//! `k8s.io/component-base/featuregate`.

use super::{FEATURE_GATE, pflag};
use crate::program::{At, Input, InputState, Item, Machine, Shape, Site, Term, UseKind, Value};

/// An entry of the table that is handed to a feature gate's `Add`.
#[derive(Clone, Copy)]
pub struct GateDefinition<'a> {
    /// The set of gates that it was added to.
    pub owner: &'a Term<'a>,
    pub name: Value<'a>,
    pub spec: Value<'a>,
    pub site: Site<'a>,
    /// Code sets it before the arguments are read, so its spec does not give its default.
    pub is_preset: bool,
}

impl<'a> GateDefinition<'a> {
    /// Stands for whichever gates the code at `site` adds.
    fn unknown(owner: &'a Term<'a>, site: Site<'a>) -> Self {
        Self { owner, name: Value::UNKNOWN, spec: Value::UNKNOWN, site, is_preset: false }
    }
}

impl<'a> Machine<'a> {
    /// What must be so of the gates for something to happen, found by setting each gate that the record reads both ways
    /// and asking `is_ruled_out`. This sees what a guard does not, such as a gate that decides the length of a list.
    /// The gates in `known` are not tried.
    pub fn gates_needed(
        &mut self,
        known: &[InputState<'a>],
        mut is_ruled_out: impl FnMut(&mut Self) -> bool,
    ) -> Vec<InputState<'a>> {
        let mut gates = self.record.gates_to_try();
        gates.retain(|gate| {
            !self.library.gate_values.contains_key(gate) && known.iter().all(|state| state.input != Input::Gate(gate))
        });

        let mut needed = Vec::new();
        for gate in gates {
            let [if_off, if_on] = [false, true].map(|is_on| {
                self.library.gate_values.insert(gate, is_on);
                self.isolated(&mut is_ruled_out)
            });
            self.library.gate_values.remove(gate);

            if if_off != if_on {
                needed.push(InputState { input: Input::Gate(gate), is_on: if_off });
            }
        }
        needed
    }
}

/// Allows for the gates that a call which is not modelled may add to a set that it is given.
pub fn expose<'a>(machine: &mut Machine<'a>, term: &'a Term<'a>) {
    let is_set = |made: &&Term| made.package == FEATURE_GATE && made.name.starts_with("New") && made.args.is_some();
    let only_reads = term.package.starts_with("k8s.io/component-base/") && term.name != "AddFeatureGates";
    let sets = term.args.unwrap_or_default().iter().filter_map(|arg| arg.term()).filter(is_set);
    machine.library.gates.extend(sets.filter(|_| !only_reads).map(|set| GateDefinition::unknown(set, term.site)));
}

pub fn evaluate<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    let receiver = term.receiver?;
    match term.name {
        "Add" | "AddVersioned" => {
            let is_certain = machine.content(term.arg(0)).is_certain;
            let define = |item: &&'a Item<'a>| {
                let spec = item.value.certain_if(is_certain && item.is_sure);
                Some(GateDefinition { owner: term.root(), name: *item.key?, spec, site: item.site, is_preset: false })
            };
            machine.library.gates.extend(machine.items(term.arg(0)).iter().filter_map(define));

            let gap = machine.gap_in(term.arg(0), at.site);
            machine.library.gates.extend(gap.map(|site| GateDefinition::unknown(term.root(), site)));
            Some(Value::NIL)
        }
        "Set" | "SetFromMap" | "OverrideDefault" => {
            for index in 0..machine.library.gates.len() {
                let gate = machine.library.gates[index];
                machine.library.gates[index].is_preset |=
                    std::ptr::eq(gate.owner, term.root()) && may_set(machine, term, gate.name);
            }
            None
        }
        "AddFlag" => {
            let name = Value::text(machine.arena, "feature-gates", at.site);
            let usage =
                Value::text(machine.arena, "A set of key=value pairs that turn feature gates on or off.", at.site);
            pflag::define_custom(machine, at, term.arg(0), [receiver, name, usage], Some("mapStringBool"));
            Some(Value::UNKNOWN)
        }
        "Enabled" => {
            // The package that names a gate adds it to the set, even where that set is a library's.
            let constant = term.arg(0).as_text().and_then(|text| text.constant);
            constant.into_iter().for_each(|constant| machine.initialize(constant.unit.package));

            let name = machine.resolve_library_value(term.arg(0)).as_str();
            let Some(name) = name else {
                machine.note_unresolved(at, "the name of the feature gate read here is not known");
                return None;
            };

            let mut value = Value::from_input(machine.arena, Input::Gate(name), true);
            machine.note_use(at, UseKind::GateRead, value.trail);
            value.shape = machine.library.gate_values.get(name).map_or(value.shape, |is_on| Shape::Bool(*is_on));
            Some(value)
        }
        _ => None,
    }
}

/// Whether a call of `Set`, `SetFromMap` or `OverrideDefault` may set the gate `name`.
fn may_set<'a>(machine: &Machine<'a>, term: &Term<'a>, name: Value<'a>) -> bool {
    let given = term.arg(0);
    match term.name {
        "SetFromMap" => machine.look_up(given, name).1.decided() != Some(false),
        "OverrideDefault" => machine.equals(given, name) != Some(false),
        _ => given.as_str().zip(name.as_str()).is_none_or(|(list, name)| list.contains(name) || list.contains("All")),
    }
}
