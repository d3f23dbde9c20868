//! Reads of feature gates that were never added to the set that is asked, which make `featuregate` panic.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::command::Command;
use super::component::Component;
use super::gate::{BY_STAGE, Gate, GateSet};
use super::gate_table::FEATURE_GATE;
use super::logging::{self, LOGS_API, Validation};
use crate::golang::DeclKind;
use crate::program::{Call, CallGraph, LibraryCall, Machine, Record, Symbol, Term};
use crate::source::Citation;

#[derive(Clone, Serialize, Deserialize)]
pub struct UnlistedRead {
    pub gate: String,
    pub at: Citation,
    /// The first entry in the table of the set that is asked.
    pub table: Option<Citation>,
    /// False when the set may have gates that were not seen, and so this one.
    pub is_unregistered: bool,
    /// Whether neither an undecided condition nor a library's callback stands on the way to it.
    pub is_always_reached: bool,
}

impl UnlistedRead {
    pub fn all<'a>(machine: &mut Machine<'a>, component: &Component, record: &Record<'a>) -> Vec<Self> {
        let mut found = Vec::new();
        for call in &record.library_calls {
            let Some((owner, name)) = gate_read_by(machine, call.term) else { continue };
            let Some(set) = set_that_lacks(machine, component, call, owner, name) else { continue };
            let calls = record.library_calls.iter().map(|call| call.term);
            if machine.library.calls_before_main.iter().copied().chain(calls).any(|term| logging::adds_gate(term, name))
            {
                continue;
            }

            found.push(Self {
                gate: name.to_owned(),
                at: call.term.site.cite(),
                table: set.gates.iter().map(|gate| gate.site.cite()).min(),
                is_unregistered: set.is_whole,
                is_always_reached: is_always_reached(machine, record, call),
            });
        }
        found
    }
}

fn is_always_reached<'a>(machine: &mut Machine<'a>, record: &Record<'a>, read: &LibraryCall<'a>) -> bool {
    let graph = CallGraph::new(record);
    graph.guards_of(read.context).next().is_none()
        && !graph.first_way_to(read.context).any(|call| is_called_back(machine, record, call))
}

fn is_called_back<'a>(machine: &mut Machine<'a>, record: &Record<'a>, call: &Call<'a>) -> bool {
    let on_its_line = record.library_calls.iter().filter(|library| library.term.site == call.site);
    let mut callbacks = on_its_line.flat_map(|library| machine.callbacks_of(library.at(), library.term));
    callbacks.any(|callback| callback.site() == call.callee.site())
}

/// The set that a call asks, and the gate that it asks for.
fn gate_read_by<'a>(machine: &mut Machine<'a>, term: &'a Term<'a>) -> Option<(&'a Term<'a>, &'a str)> {
    if let Some(validation) = Validation::by_call(term) {
        return validation.applies.then_some((validation.gates.term()?.root(), logging::CONTEXTUAL));
    }

    // A library's own gates are in a library's set, which is not read either.
    let is_read = term.name == "Enabled" && matches!(term.package, FEATURE_GATE | "k8s.io/apiserver/pkg/util/feature");
    let owner = term.root();
    if !is_read || (owner.args.is_none() && term.arg(0).term().is_some()) {
        return None;
    }
    Some((owner, machine.resolve_library_value(term.arg(0)).as_str()?))
}

fn set_that_lacks<'a>(
    machine: &mut Machine<'a>,
    component: &Component,
    call: &LibraryCall<'a>,
    owner: &'a Term<'a>,
    name: &str,
) -> Option<GateSet<'a>> {
    let site = call.term.site;
    if BY_STAGE.contains(&name)
        || GateSet::may_have(machine, owner, name)
        || GateSet::owned_by(machine, owner, site).gate(name).is_some()
    {
        return None;
    }

    let linked = component.linked(machine.names.program);
    initialize_users_of_gates(machine, &linked);
    let set = GateSet::owned_by(machine, owner, site);
    let may_be_another_set = !set.is_whole && Gate::all(machine).iter().any(|gate| gate.name == name);
    (set.gate(name).is_none() && !may_be_another_set).then_some(set)
}

/// The machine runs a package's `init` only when one of its variables is used, and any `init` may add a gate.
fn initialize_users_of_gates<'f>(machine: &mut Machine, folders: impl IntoIterator<Item = &'f String>) {
    let program = machine.names.program;
    for folder in folders.into_iter().filter(|folder| !folder.starts_with("vendor/")) {
        let package = program.package(folder);
        let mut imports = package.files.iter().flat_map(|file| file.go.imports());
        if imports.any(|import| matches!(&*import.path, FEATURE_GATE | LOGS_API)) {
            machine.initialize(package);
        }
    }
}

/// Whether a package that declares gates has the constant of one that no table has. It is cheap, and tells when it is
/// worth running all of a component to look for reads.
pub fn declares_an_unlisted_gate(command: &mut Command) -> bool {
    let machine = &mut command.machine;
    let gates = Gate::all(machine);
    let declaring =
        gates.iter().filter_map(|gate| gate.constant).filter(|constant| !constant.unit.package.is_vendored());
    let packages = declaring.unique_by(|constant| constant.folder()).map(|constant| constant.unit.package);

    let units = packages.flat_map(|package| package.units());
    let mut constants = units.flat_map(|unit| unit.symbols_where(|text| text.contains("const"))).filter(is_constant);
    constants.any(|constant| {
        let value = machine.value_of(constant);
        let name = machine.resolve_library_value(value).as_text();
        name.is_some_and(|name| gates.iter().all(|gate| gate.name != name.text))
    })
}

fn is_constant(symbol: &Symbol) -> bool {
    matches!(symbol.decl.kind, DeclKind::Value { is_const: true, .. })
}
