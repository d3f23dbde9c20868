//! A component's registry of controllers, known by what its dispatcher does: it compares names with a flag, takes a
//! function out of a table for each name, and calls it.

use std::collections::BTreeSet;

use bumpalo::Bump;
use itertools::Itertools;

use super::manager;
use crate::model::controller::{Controller, Start};
use crate::program::{Call, CallGraph, Guard, Invocation, Item, Machine, Record, Site, Symbol, Type, Value};
use crate::source::Unresolved;

/// By Kubernetes' convention, a command with this flag has a registry.
pub(super) const SELECTOR: &str = "controllers";

/// What the dispatcher did in one startup.
#[derive(Default)]
pub struct Dispatch<'a> {
    /// By name.
    pub entries: Vec<RegistryEntry<'a>>,
    /// The flags by which it chooses.
    pub selectors: Vec<&'a str>,
    /// Why there may be further controllers.
    pub gaps: Vec<Unresolved>,
}

pub struct RegistryEntry<'a> {
    pub controller: Controller<'a>,
    /// Its name, or where this startup does not show which that is, each text of its entry in the table.
    texts: Vec<&'a str>,
    /// The undecided conditions under which its initializer is called.
    pub guards: Vec<&'a Guard<'a>>,
}

/// Whether this call starts a controller of the registry. With `names_are_tested`, its name must have been compared
/// with a flag. That is so for any arguments, but not for all: a dispatcher may stop at `*`.
pub(super) fn is_initializer<'a>(machine: &Machine<'a>, invocation: &Invocation<'a>, names_are_tested: bool) -> bool {
    let Invocation { call, function } = invocation;
    let may_start_something = match function.result_types().next_back() {
        Some(last) => machine.names.is_predeclared(last, "error"),
        None => invocation.operands().any(|operand| manager::is_held_by(machine, operand)),
    };
    // A descriptor's own methods lead to the function that it holds.
    let holds_function =
        |receiver: Value<'a>| machine.is_table_or_function(receiver) || machine.has_function_field(receiver);
    if !may_start_something || sources(machine, call).is_empty() || function.receiver.is_some_and(holds_function) {
        return false;
    }

    let (texts, compared) = (texts_of(machine, call), machine.compared_with_flags());
    let is_tested = |text: &&str| compared.iter().any(|(other, _)| other == text);
    texts.iter().any(|text| !names_are_tested || is_tested(text))
}

/// The items of tables that the callee, or its receiver, was taken from.
fn sources<'a>(machine: &Machine<'a>, call: &Call<'a>) -> Vec<&'a Item<'a>> {
    let receiver = call.callee.function().and_then(|function| function.receiver);
    let holders = [Some(call.callee), receiver.map(|receiver| machine.pointee(receiver))];
    holders.into_iter().flatten().flat_map(|holder| holder.trail.sources()).collect()
}

/// What may name the callee: its key, or a text that its descriptor has in a field or gives from a method.
fn texts_of<'a>(machine: &Machine<'a>, call: &Call<'a>) -> Vec<&'a str> {
    let mut texts = Vec::new();
    for item in sources(machine, call) {
        let fields = machine.pointee(item.value).fields().iter().map(|(_, field)| *field);
        texts.extend(item.key.copied().into_iter().chain(fields).filter_map(Value::as_str));
        if texts.is_empty() {
            texts.extend(texts_from_methods(machine, item));
        }
    }
    texts.into_iter().filter(|text| !text.is_empty()).unique().collect()
}

fn texts_from_methods<'a>(machine: &Machine<'a>, item: &Item<'a>) -> Vec<&'a str> {
    let gives_text = |method: &Symbol<'a>| {
        let signature = method.decl.func().map(|func| &func.signature).filter(|signature| signature.params.is_empty());
        let result = signature.and_then(|signature| signature.results.iter().exactly_one().ok());
        result.is_some_and(|result| machine.names.is_predeclared(Type::Written(&result.ty, method.unit), "string"))
    };
    let Some(owner) = machine.names.declaration(item.value.ty) else { return Vec::new() };
    let methods = owner.methods().filter_map(|name| owner.unit.package.find(owner.name(), name)).filter(gives_text);

    let text_of = |method: Symbol<'a>| {
        let arena = Bump::new();
        let mut copy = machine.detached_copy(machine.names.program, &arena);
        Some(&*machine.arena.alloc_str(copy.invoke_method(item.site, item.value, method.name(), &[])?.as_str()?))
    };
    methods.filter_map(text_of).collect()
}

impl<'a> Dispatch<'a> {
    pub(super) fn read(machine: &Machine<'a>, record: &Record<'a>) -> Self {
        let compared = machine.compared_with_flags();
        let graph = (!record.held.is_empty()).then(|| CallGraph::new(record));
        let entries = graph.iter().flat_map(|graph| {
            record.held.iter().filter_map(|call| RegistryEntry::new(machine, graph, call, &compared))
        });
        let entries = entries.unique_by(|entry| entry.texts.clone()).sorted_by_key(|entry| entry.controller.name);

        let mut dispatch = Self { entries: entries.collect(), ..Self::default() };
        let of_names = compared.iter().filter(|(text, _)| dispatch.find(text).is_some());
        dispatch.selectors = of_names.map(|(_, flag)| *flag).unique().collect();
        dispatch.gaps = dispatch.open_ends(machine, record);
        dispatch
    }

    pub fn find(&self, name: &str) -> Option<&RegistryEntry<'a>> {
        self.entries.iter().find(|entry| entry.texts.contains(&name))
    }

    /// Where the dispatcher calls something that is not known, or takes from a table that may hold more.
    fn open_ends(&self, machine: &Machine<'a>, record: &Record<'a>) -> Vec<Unresolved> {
        let is_dispatched = |call: &&Call<'a>| {
            record.held.iter().any(|held| held.site == call.site)
                || call.args.iter().any(|arg| manager::is_held_by(machine, *arg))
        };
        let unknown = record.unknown_calls.iter().filter(is_dispatched);
        let uncertain = record.held.iter().filter(|call| !call.callee.is_certain);

        let cause = |call: &Call<'a>| {
            sources(machine, call)
                .first()
                .filter(|item| item.value.function().is_none())
                .map_or(call.site, |item| item.site)
        };
        let sites = unknown.chain(uncertain).map(cause).unique();
        sites
            .map(|site| {
                Unresolved::new(site.cite(), "further controllers may be registered by code that is not followed here")
            })
            .collect()
    }

    /// For a startup with any arguments: notes that there is no registry, or none for some name that is looked for.
    pub(super) fn note_missing(&mut self, machine: &Machine<'a>, component: &str, selector: Site<'a>) {
        if self.entries.is_empty() {
            let what = format!("{component} has --{SELECTOR}, but its registry of controllers was not recognised");
            return self.gaps.push(Unresolved::new(selector.cite(), what));
        }

        let is_name = |text: &str| !matches!(text, "" | "*") && !text.starts_with('-');
        let compared = machine.compared_with_flags().into_iter().filter(|(_, flag)| self.selectors.contains(flag));
        let strays = compared.filter(|(text, _)| is_name(text) && self.find(text).is_none());
        let gaps = strays.map(|(name, flag)| {
            Unresolved::new(
                selector.cite(),
                format!("--{flag} is searched for `{name}`, whose initializer was not found"),
            )
        });
        let gaps = gaps.collect_vec();
        self.gaps.extend(gaps);
    }
}

impl<'a> RegistryEntry<'a> {
    fn new(
        machine: &Machine<'a>,
        graph: &CallGraph<'_, 'a>,
        call: &Call<'a>,
        compared: &[(&str, &str)],
    ) -> Option<Self> {
        let texts = texts_of(machine, call);
        let tested = texts.iter().find(|text| compared.iter().any(|(other, _)| other == *text));
        let texts = tested.map_or(texts.clone(), |name| vec![*name]);
        let name = *texts.first()?;

        // Where a helper fills the table, the entry is the call that first handed the function on.
        let first_copy = call.callee.trail.steps(None).last().map(|step| step.site);
        let site = first_copy.or_else(|| Some(sources(machine, call).last()?.site))?;

        let guards = graph.guards_of(call.context).filter(|guard| !guard.is_precondition).collect_vec();
        let needs: BTreeSet<_> = guards.iter().flat_map(|guard| guard.implied).copied().collect();
        let initializer = machine.without_wrappers(call.callee.function()?);
        Some(Self {
            controller: Controller { name, site, start: Start::Registered { call: *call, initializer, needs } },
            texts,
            guards,
        })
    }
}
