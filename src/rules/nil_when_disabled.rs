//! Something that is built only under a boolean flag or a gate is used where that need not hold, without a test for nil.
//!
//! The process panics with the other setting. Taking a method value of a nil pointer fails only when it is called.
//!
//! Bad: `if !opts.NoRelay { relay = New() }`, and later `AddHook("ready", relay.Announce)`.
//!
//! Good: the use inside `if relay != nil`.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Context, Finding, Rule, Severity};
use crate::golang::ExprKind;
use crate::model::controller::condition::Condition;
use crate::model::controller::run::Run;
use crate::program::{At, Call, CallGraph, Guard, NilUse, Record, Shape, Value};
use crate::source::Citation;
use crate::wording::and_list;

#[derive(Serialize, Deserialize)]
pub struct Unguarded {
    /// The operand, as it is written.
    what: String,
    inputs: Vec<String>,
    at: Citation,
    condition: Citation,
}

pub fn gather<'a>(run: &Run<'_, 'a>) -> Vec<Unguarded> {
    let uses = run.record.nil_uses.iter().unique_by(|found| (found.at.site, found.operand.span.start)).collect_vec();
    let startup = (!uses.is_empty()).then(|| CallGraph::new(run.startup));
    uses.into_iter().filter_map(|found| unguarded(run, startup.as_ref()?, found)).collect()
}

fn unguarded<'a>(run: &Run<'_, 'a>, startup: &CallGraph<'_, 'a>, found: &NilUse<'a>) -> Option<Unguarded> {
    let (name, user) = (found.operand.last_name()?, run.record.symbol(found.at.context)?);
    let made = found.value.alternatives(run.machine.arena).filter(|one| !one.is_nil()).exactly_one().ok()?;
    let on_the_way = run.graph.guards_of(found.at.context).collect_vec();
    let copies = found.value.trail.and(run.machine.arena, made.trail).steps(None);
    let aliases = copies.iter().filter_map(|step| step.source.rsplit('.').next()).chain([name]).collect_vec();
    let tests_it = |guard: &Guard<'a>| rules_out_nil(run, guard, &aliases);
    // Tests of a plain variable leave no guard behind.
    if on_the_way.iter().copied().any(tests_it)
        || matches!(found.operand.kind, ExprKind::Local(..)) && user.decl.compares_with_zero(name)
    {
        return None;
    }
    let declaration = run.machine.names.declaration(made.ty);
    let method = declaration.zip(found.member).and_then(|(owner, name)| owner.unit.package.find(owner.name(), name));
    if method.is_some_and(|method| method.decl.tests_its_receiver()) {
        return None;
    }
    let in_this_run = || Some(run.graph.guards_of(origin(run, run.record, made)?.context).collect_vec());
    let building =
        in_this_run().or_else(|| Some(startup.guards_of(origin(run, run.startup, made)?.context).collect()))?;
    let required = run.requirements().into_iter().map(|fact| fact.input);
    let settled: BTreeSet<_> =
        on_the_way.iter().flat_map(|guard| guard.trail.inputs()).copied().chain(required).collect();
    let is_open = |guard: &&Guard<'a>| {
        !guard.facts.is_empty() && guard.trail.inputs().iter().all(|input| !settled.contains(input))
    };
    let condition = building.into_iter().find(is_open)?;
    // What is handed on only after a test is not nil where it ends up.
    let hands_it_on = |call: &&Call<'a>| {
        call.args.iter().flat_map(|arg| arg.alternatives(run.machine.arena)).any(|arg| arg.is_same(made))
    };
    let mut handovers = run.record.calls.iter().chain(&run.startup.calls).filter(hands_it_on);
    if !run.component.holds(found.at.site) && handovers.any(|call| Guard::chain(call.context.guards).any(tests_it)) {
        return None;
    }
    Some(Unguarded {
        what: user.unit.file.go.source(found.operand.span).to_owned(),
        inputs: condition.trail.inputs().iter().map(|input| format!("`{input}`")).collect(),
        at: found.at.site.cite(),
        condition: condition.site.cite(),
    })
}

/// Whether execution comes this way only after a test of one of `aliases`, the names that have held the value.
fn rules_out_nil<'a>(run: &Run<'_, 'a>, guard: &Guard<'a>, aliases: &[&str]) -> bool {
    let Some(condition) = Condition::of(guard) else { return false };
    if condition.not_nil().iter().filter_map(|operand| operand.last_name()).any(|name| aliases.contains(&name)) {
        return true;
    }

    // The test may have been put in a variable, or in a function that the condition calls.
    let calls = run.record.calls.iter().chain(&run.startup.calls).filter(|call| call.site == guard.site);
    let called = calls.filter_map(|call| Some(call.callee.function()?.symbol.decl));
    let mut testers = called.chain(condition.tests_a_variable().then_some(condition.decl));
    testers.any(|decl| aliases.iter().any(|alias| decl.compares_with_zero(alias)))
}

/// Unlike a copy, an object is known by its literal even after its fields have changed.
fn origin<'a>(run: &Run<'_, 'a>, record: &Record<'a>, value: Value<'a>) -> Option<At<'a>> {
    let Shape::Pointer(_) = value.shape else { return record.origin_of(value) };
    let literal = run.machine.pointee(value).site()?;
    let made = record.constructions.iter().find(|made| made.value.site() == Some(literal))?;
    Some(At { context: made.context, site: made.site })
}

pub fn check(context: &Context) -> Vec<Finding> {
    let all =
        context.parts.iter().flat_map(|part| part.found.nil_uses.iter().map(move |found| (&part.component, found)));
    let by_cause = all.into_group_map_by(|(component, found)| (*component, &found.condition));
    let finding = |((component, condition), same): ((&String, &Citation), Vec<(_, &Unguarded)>)| {
        let Unguarded { what, inputs, at, .. } = same[0].1;
        let message = format!(
            "in {component}, {} can leave `{what}` nil, and it is used here without a test. Guard the use",
            and_list(inputs)
        );
        Finding::new(Severity::Warning, Rule::NilWhenDisabled, at.clone(), message)
            .related("it is built only under this condition", condition.clone())
            .related_all(same.iter().map(|(_, found)| ("also used here", found.at.clone())))
            .faults(same.iter().map(|(_, found)| format!("{component} {}", found.what)))
    };
    by_cause.into_iter().map(finding).collect()
}
