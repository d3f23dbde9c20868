//! `switch` statements.

use super::control::Jump;
use super::{Frame, Machine};
use crate::golang::{BinaryOp, Case, Expr, Slot, Stmt};
use crate::program::{Shape, Type, Value};

/// Cases are tried by recursion, so a longer switch is run as if any case could be taken.
const CHAIN_LIMIT: usize = 200;

impl<'a> Machine<'a> {
    pub(super) fn switch(
        &mut self,
        frame: &mut Frame<'a>,
        label: Option<&'a str>,
        subject: Option<&'a Expr>,
        cases: &'a [Case],
    ) {
        let value = subject.map(|subject| self.eval(frame, subject));
        self.jump_target(frame, Jump::Break, label, |this, frame| match cases.len() {
            ..=CHAIN_LIMIT => this.try_cases(frame, subject.zip(value), cases, 0),
            count => this.fork(frame, count + 1, &mut |this, frame, index| this.run_case(frame, cases, index)),
        });
    }

    fn try_cases(
        &mut self,
        frame: &mut Frame<'a>,
        subject: Option<(&'a Expr, Value<'a>)>,
        cases: &'a [Case],
        from: usize,
    ) {
        let Some(index) = (from..cases.len()).find(|&index| !cases[index].tests.is_empty()) else {
            let default = cases.iter().position(|case| case.tests.is_empty());
            return self.run_case(frame, cases, default.unwrap_or(cases.len()));
        };

        let mut test = Value::new(Shape::Bool(false));
        for expr in &cases[index].tests {
            let mut one = self.eval(frame, expr);
            if let Some((_, subject)) = subject {
                self.log_comparison(frame.at(expr), subject, one);
                one = self.binary(BinaryOp::Equal, subject, one, frame.at(expr).site);
            }
            test = self.logical(false, test, one);
        }

        let condition = subject.map_or(&cases[index].tests[0], |(expr, _)| expr);
        self.branch(frame, condition, test, &mut |this, frame, holds| match holds {
            true => this.run_case(frame, cases, index),
            false => this.try_cases(frame, subject, cases, index + 1),
        });
    }

    fn run_case(&mut self, frame: &mut Frame<'a>, cases: &'a [Case], index: usize) {
        for case in &cases[index..] {
            self.block(frame, &case.body);
            if !matches!(case.body.last(), Some(Stmt::Fallthrough)) {
                break;
            }
        }
    }

    pub(super) fn type_switch(
        &mut self,
        frame: &mut Frame<'a>,
        label: Option<&'a str>,
        subject: &'a Expr,
        alias: Option<Slot>,
        cases: &'a [Case],
    ) {
        let value = self.eval(frame, subject);
        let arms = self.possible_type_cases(frame, value, cases);

        self.jump_target(frame, Jump::Break, label, |this, frame| {
            this.fork(frame, arms.len(), &mut |this, frame, index| {
                let (body, value) = arms[index];
                alias.into_iter().for_each(|slot| frame.slots[slot as usize] = this.heap.allocate(this.bound(value)));
                this.block(frame, body);
            });
        });
    }

    /// The bodies that a type switch on `value` may run, each with what the value is there.
    fn possible_type_cases(
        &self,
        frame: &Frame<'a>,
        value: Value<'a>,
        cases: &'a [Case],
    ) -> Vec<(&'a [Stmt], Value<'a>)> {
        let mut arms = Vec::new();
        for case in cases {
            let matches: Vec<_> = case.tests.iter().map(|ty| self.has_basic_type(value, frame.written(ty))).collect();
            if matches.contains(&Some(true)) && arms.is_empty() {
                return vec![(&case.body, value)];
            }
            if !matches.is_empty() && matches.iter().all(|is_match| *is_match == Some(false)) {
                continue;
            }

            let narrowed = if let [ty] = &*case.tests { self.narrow(value, frame.written(ty)) } else { Some(value) };
            arms.extend(narrowed.map(|value| (&*case.body, value)));
        }

        if cases.iter().all(|case| !case.tests.is_empty()) {
            arms.push((&[], value));
        }
        arms
    }

    /// Whether the dynamic type of `value` is `ty`, where both are basic types or pointers to such.
    fn has_basic_type(&self, value: Value<'a>, ty: Type<'a>) -> Option<bool> {
        // A zero may be a nil interface, and a join has the type of only one of its sides.
        let is_typed =
            matches!(value.shape, Shape::Pointer(_) | Shape::Bool(_) | Shape::Int(_) | Shape::Float(_) | Shape::Str(_));
        if !is_typed || !value.is_certain {
            return None;
        }
        Some(self.names.basic_type(value.ty)? == self.names.basic_type(ty)?)
    }
}
