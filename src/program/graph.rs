//! Who called whom in a record.

use std::collections::VecDeque;
use std::iter::successors;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ActivationId, At, Call, Context, Guard, Record, Symbol};

pub struct CallGraph<'r, 'a> {
    record: &'r Record<'a>,
    /// By the activation that they entered. Handing a callback to a library counts as calling it.
    callers: Vec<Vec<&'r Call<'a>>>,
}

impl<'r, 'a> CallGraph<'r, 'a> {
    pub fn new(record: &'r Record<'a>) -> Self {
        let mut callers = vec![Vec::new(); record.activations.len()];
        for call in &record.calls {
            call.target.into_iter().for_each(|target| callers[target].push(call));
        }
        Self { record, callers }
    }

    pub fn callers(&self, context: Context<'a>) -> &[&'r Call<'a>] {
        context.activation.map_or(&[], |activation| &self.callers[activation])
    }

    /// The declaration whose code runs in `context`.
    pub fn symbol(&self, context: Context<'a>) -> Option<Symbol<'a>> {
        self.record.symbol(context)
    }

    /// On each way to `at`, the last place that lies in a declaration which `accepts` takes.
    pub fn last_places(&self, at: At<'a>, accepts: impl Fn(Symbol<'a>) -> bool) -> Vec<At<'a>> {
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![at]);
        while let Some(at) = pending.pop() {
            if self.record.symbol(at.context).is_some_and(&accepts) {
                found.push(at);
            } else if seen.insert(at.context.activation) {
                pending.extend(self.callers(at.context).iter().map(|call| call.at()));
            }
        }
        found
    }

    /// The activations in which, or under which, one of `contexts` lies.
    pub fn activations_leading_to(&self, contexts: impl IntoIterator<Item = Context<'a>>) -> FxHashSet<ActivationId> {
        let (mut found, mut pending) = (FxHashSet::default(), Vec::from_iter(contexts));
        while let Some(context) = pending.pop() {
            if context.activation.is_some_and(|activation| found.insert(activation)) {
                pending.extend(self.callers(context).iter().map(|call| call.context));
            }
        }
        found
    }

    /// Those on any way to `context`, in the order of the record.
    pub fn calls_leading_to(&self, context: Context<'a>) -> Vec<&'r Call<'a>> {
        let leading = self.activations_leading_to([context]).into_iter().sorted_unstable();
        leading.flat_map(|activation| self.callers[activation].iter().copied()).collect()
    }

    /// For each of `targets`, the fewest activations that lead there from outside any function.
    pub fn shortest_ways(&self, targets: impl IntoIterator<Item = ActivationId>) -> Vec<Vec<ActivationId>> {
        let callees =
            self.record.calls.iter().filter_map(|call| Some((call.context.activation, call.target?))).into_group_map();

        let (mut caller_of, mut queue) = (FxHashMap::default(), VecDeque::from([None]));
        while let Some(caller) = queue.pop_front() {
            for &callee in callees.get(&caller).into_iter().flatten() {
                caller_of.entry(callee).or_insert_with(|| {
                    queue.push_back(Some(callee));
                    caller
                });
            }
        }

        let mut ways = Vec::new();
        for target in targets {
            let mut way = successors(Some(target), |activation| *caller_of.get(activation)?).collect_vec();
            way.reverse();
            ways.push(way);
        }
        ways
    }

    /// An activation, and all that it leads to.
    pub fn activations_under(&self, activation: ActivationId) -> FxHashSet<ActivationId> {
        let callees =
            self.record.calls.iter().filter_map(|call| call.context.activation.zip(call.target)).into_group_map();
        let (mut found, mut pending) = (FxHashSet::default(), vec![activation]);
        while let Some(next) = pending.pop() {
            if found.insert(next) {
                pending.extend(callees.get(&next).into_iter().flatten());
            }
        }
        found
    }

    /// The undecided conditions on the first way to `context`, innermost first.
    pub fn guards_of(&self, context: Context<'a>) -> impl Iterator<Item = &'a Guard<'a>> {
        let contexts = [context].into_iter().chain(self.first_way_to(context).map(|call| call.context));
        contexts.flat_map(|context| Guard::chain(context.guards))
    }

    /// The calls by which `context` was first reached, innermost first.
    pub fn first_way_to(&self, context: Context<'a>) -> impl Iterator<Item = &'r Call<'a>> {
        let entered_by = |context| self.callers(context).first().copied();
        successors(entered_by(context), move |call| entered_by(call.context))
    }
}
