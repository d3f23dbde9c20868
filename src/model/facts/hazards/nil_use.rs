//! Uses of something that is built only under a flag or gate, with no test for nil on the way.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::golang::ExprKind;
use crate::model::controller::condition::GuardTest;
use crate::model::controller::run::Run;
use crate::model::facts::InputName;
use crate::program::{At, CallGraph, Guard, Input, NilUse, Record, Shape, Site, Symbol, Value};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct UnguardedUse {
    /// As it is written.
    pub operand: String,
    pub at: Citation,
    /// The test under which it is built, and the inputs which that reads.
    pub condition: Citation,
    pub inputs: Vec<InputName>,
    /// Whether it is reached only with some other gate on, which may need these inputs.
    pub is_under_gate: bool,
}

/// Through how many other methods one may leave the test of its receiver to another.
const METHOD_DEPTH: usize = 4;

/// The functions that are called on each line.
type CalledAt<'a> = FxHashMap<Site<'a>, FxHashSet<Symbol<'a>>>;

/// A use of a value that is either nil or `made`.
struct Suspect<'s, 'a> {
    run: &'s Run<'s, 'a>,
    found: &'s NilUse<'a>,
    /// The function in which it is used.
    user: Symbol<'a>,
    made: Value<'a>,
    called_at: &'s CalledAt<'a>,
    /// The names that have held the value.
    aliases: Vec<&'a str>,
}

impl UnguardedUse {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        if run.record.nil_uses.is_empty() {
            return Vec::new();
        }

        let mut called_at = CalledAt::default();
        for call in run.record.calls.iter().chain(&run.startup.calls) {
            called_at.entry(call.site).or_default().extend(call.callee.function().map(|function| function.symbol));
        }

        let uses = run.record.nil_uses.iter().unique_by(|found| (found.at.site, found.operand.span.start));
        let suspects = uses.filter_map(|found| Suspect::new(run, found, &called_at));

        let startup = LazyCell::new(|| CallGraph::new(run.startup));
        suspects.filter_map(|suspect| suspect.unguarded(&startup)).collect()
    }
}

impl<'s, 'a> Suspect<'s, 'a> {
    fn new(run: &'s Run<'s, 'a>, found: &'s NilUse<'a>, called_at: &'s CalledAt<'a>) -> Option<Self> {
        let (name, user) = (found.operand.last_name()?, run.record.symbol(found.at.context)?);
        let made = found.value.alternatives(run.machine.arena).filter(|one| !one.is_nil()).exactly_one().ok()?;

        let copies = found.value.trail.and(run.machine.arena, made.trail).steps(None);
        let aliases = copies.iter().filter_map(|step| step.source.rsplit('.').next()).chain([name]).collect();
        Some(Self { run, found, user, made, called_at, aliases })
    }

    /// On the way to the use, or by the method that is called on it.
    fn is_tested(&self) -> bool {
        let Self { run, found, user, made, .. } = self;
        let by_guard = || run.graph.guards_of(found.at.context).any(|guard| self.rules_out_nil(guard));
        // Tests of a plain variable leave no guard behind.
        let by_user = matches!(&found.operand.kind, ExprKind::Local(_, name) if user.decl.compares_with_zero(name));

        let owner = run.machine.names.declaration(made.ty);
        let method = owner.zip(found.member).and_then(|(owner, name)| owner.unit.package.find(owner.name(), name));
        by_user || method.is_some_and(|method| allows_nil_receiver(method, METHOD_DEPTH)) || by_guard()
    }

    fn is_under_gate(&self) -> bool {
        let mut states = self.run.graph.guards_of(self.found.at.context).flat_map(|guard| guard.implied);
        states.any(|state| state.is_on && matches!(state.input, Input::Gate(_)))
    }

    fn unguarded(&self, startup: &CallGraph<'_, 'a>) -> Option<UnguardedUse> {
        let condition =
            self.open_condition(startup).filter(|_| !self.is_tested() && !self.is_handed_on_after_a_test())?;
        Some(UnguardedUse {
            operand: self.user.unit.file.go.source(self.found.operand.span).to_owned(),
            at: self.found.at.site.cite(),
            condition: condition.site.cite(),
            is_under_gate: self.is_under_gate(),
            inputs: condition.trail.inputs().iter().map(|input| (*input).into()).collect(),
        })
    }

    /// A test of inputs under which the value is built, and which says nothing of the use.
    fn open_condition(&self, startup: &CallGraph<'_, 'a>) -> Option<&'a Guard<'a>> {
        let run = self.run;
        let building = match self.origin_in(run.record) {
            Some(origin) => {
                // What is built on first use is built on other ways too, which need not pass the same tests.
                let on_every_way = run.conditions.at(origin.context);
                let is_needed = |guard: &&Guard<'a>| guard.implied.iter().any(|state| on_every_way.contains(state));
                run.graph.guards_of(origin.context).filter(is_needed).collect_vec()
            }
            None => startup.guards_of(self.origin_in(run.startup)?.context).collect(),
        };

        let tested = run.graph.guards_of(self.found.at.context).flat_map(|guard| guard.trail.inputs()).copied();
        let settled: BTreeSet<_> = tested.chain(run.requirements().into_iter().map(|fact| fact.input)).collect();

        let mut on_inputs = building.into_iter().filter(|guard| !guard.implied.is_empty());
        on_inputs.find(|guard| guard.trail.inputs().iter().all(|input| !settled.contains(input)))
    }

    /// What is handed on only after a test is not nil where it ends up.
    fn is_handed_on_after_a_test(&self) -> bool {
        let run = self.run;
        let is_it = |arg: &Value<'a>| arg.alternatives(run.machine.arena).any(|one| one.is_same(self.made));
        let handovers = run.record.calls.iter().chain(&run.startup.calls).filter(|call| call.args.iter().any(is_it));

        !run.component.holds(self.found.at.site)
            && handovers.flat_map(|call| Guard::chain(call.context.guards)).any(|guard| self.rules_out_nil(guard))
    }

    /// Whether execution comes this way only after a test of one of the aliases.
    fn rules_out_nil(&self, guard: &Guard<'a>) -> bool {
        let Some(condition) = GuardTest::of(guard) else { return false };
        let mut not_nil = condition.not_nil().into_iter().filter_map(|operand| operand.last_name());
        if not_nil.any(|name| self.aliases.contains(&name)) {
            return true;
        }

        // The test may have been put in a variable, or in a function whose result the condition tests.
        let assignments = condition.lines_of_assignments().into_iter().map(|line| guard.site.file.site(line));
        let calls = assignments.chain([guard.site]).filter_map(|site| self.called_at.get(&site));
        let called = calls.flatten().map(|symbol| symbol.decl);
        let mut testers = called.chain(condition.tests_a_variable().then_some(condition.decl));
        testers.any(|decl| self.aliases.iter().any(|alias| decl.compares_with_zero(alias)))
    }

    /// Unlike a copy, an object is known by its literal even after its fields have changed.
    fn origin_in(&self, record: &Record<'a>) -> Option<At<'a>> {
        let Shape::Pointer(_) = self.made.shape else { return record.origin_of(self.made) };
        let literal = self.run.machine.pointee(self.made).site()?;
        let built = record.constructions.iter().find(|built| built.value.site() == Some(literal))?;
        Some(At { context: built.context, site: built.site })
    }
}

fn allows_nil_receiver(method: Symbol, depth: usize) -> bool {
    let called = method.decl.selected_from_receiver().into_iter().filter(|_| depth > 0);
    let mut others = called.filter_map(|name| method.unit.package.find(&method.decl.receiver()?.type_name, name));
    method.decl.tests_its_receiver() || others.any(|other| allows_nil_receiver(other, depth - 1))
}
