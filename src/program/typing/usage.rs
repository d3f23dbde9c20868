//! What one declaration does with each field that it selects.

use std::ptr;

use rustc_hash::FxHashMap;

use super::locals::Locals;
use super::{Selected, TypeChecker};
use crate::golang::{AssignTarget, BinaryOp, Expr, ExprKind, Slot, Stmt, UnaryOp};
use crate::program::{Meaning, Symbol};

/// How many calls deep a pointer is followed, to see whether anything is written through it.
const CALL_LIMIT: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldUsage {
    Read,
    /// All of its value goes into another field, or to a library.
    CopiedFrom,
    /// It is assigned a literal, or only a part of it is assigned.
    Set,
    /// It is assigned a value that was made elsewhere.
    CopiedTo,
    /// It is assigned on the condition that it is empty.
    Defaulted,
    /// It is read and changed: by `+=`, or through a pointer.
    Updated,
    /// By `delete` or `clear`.
    Emptied,
}

impl FieldUsage {
    /// Of the field that gets this value.
    pub(super) fn given(value: &Expr) -> Self {
        match &value.kind {
            ExprKind::Unary(UnaryOp::Address, inner) => Self::given(inner),
            ExprKind::Composite { .. } | ExprKind::Nil => Self::Set,
            ExprKind::Call { callee, .. } if matches!(callee.identifier(), Some("make" | "new")) => Self::Set,
            _ => Self::CopiedTo,
        }
    }
}

pub(super) struct Usages<'c, 'a> {
    checker: &'c TypeChecker<'a>,
    locals: &'c Locals<'a>,
    by_selection: FxHashMap<*const Expr, FieldUsage>,
    /// The selections that are arguments, or within one, with the call's callee and their position.
    arguments: FxHashMap<*const Expr, (&'a Expr, usize, &'a Expr)>,
}

impl<'c, 'a> Usages<'c, 'a> {
    pub fn new(checker: &'c TypeChecker<'a>, locals: &'c Locals<'a>) -> Self {
        let mut usages = Self { checker, locals, by_selection: FxHashMap::default(), arguments: FxHashMap::default() };
        statements(locals.symbol).for_each(|statement| usages.add_statement(statement));

        locals.symbol.decl.walk(&mut |expr| {
            match &expr.kind {
                ExprKind::Call { callee, args, .. } => usages.add_call(callee, args),
                ExprKind::Composite { elements, .. } => {
                    elements.iter().for_each(|element| usages.mark(copied(&element.value), FieldUsage::CopiedFrom));
                }
                _ => {}
            }
            true
        });
        usages
    }

    /// A callee is looked up only here, for the few selections that are asked about.
    pub fn of(&self, selection: &'a Expr) -> FieldUsage {
        if let Some(usage) = self.by_selection.get(&ptr::from_ref(selection)) {
            return *usage;
        }
        let Some(&(callee, position, arg)) = self.arguments.get(&ptr::from_ref(selection)) else {
            return FieldUsage::Read;
        };

        let function = self.checker.function(self.locals, callee);
        match (address_in(arg), function) {
            (Some(_), Some(function)) if !self.checker.writes_argument(function, position, CALL_LIMIT) => {
                FieldUsage::Read
            }
            // Code that cannot be read, such as `json.Unmarshal`, is given the means to write it.
            (Some(_), _) => FieldUsage::Updated,
            (None, _) if self.is_library(callee, function) => FieldUsage::CopiedFrom,
            (None, _) => FieldUsage::Read,
        }
    }

    fn is_library(&self, callee: &'a Expr, function: Option<Symbol<'a>>) -> bool {
        let is_unread = matches!(self.checker.meaning(self.locals.scope.unit, callee), Some(Meaning::Library { .. }));
        is_unread || function.is_some_and(|function| function.unit.package.is_vendored())
    }

    /// The first that is found stays.
    fn mark(&mut self, expr: &Expr, usage: FieldUsage) {
        self.by_selection.entry(expr).or_insert(usage);
    }

    /// Whatever holds the target is written in part.
    fn mark_target(&mut self, target: &'a Expr, mut usage: FieldUsage) {
        for step in steps(target) {
            self.mark(step, usage);
            usage = match step.kind {
                ExprKind::Index(..) if usage != FieldUsage::Defaulted => usage,
                ExprKind::Unary(..) => FieldUsage::Updated,
                _ => FieldUsage::Set,
            };
        }
    }

    fn add_statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Assign { targets, values, .. } => {
                for (position, target) in targets.iter().enumerate() {
                    values.get(position).or(values.first()).into_iter().for_each(|value| self.assign(target, value));
                }
            }
            Stmt::Update { target, .. } => self.mark_target(target, FieldUsage::Updated),
            Stmt::Range { targets, .. } => {
                targets
                    .iter()
                    .filter_map(AssignTarget::existing)
                    .for_each(|to| self.mark_target(to, FieldUsage::CopiedTo));
            }
            Stmt::If { condition, then, .. } => {
                let (file, empty) = (&self.locals.scope.unit.file.go, taken_for_empty(condition));
                for target in then.iter().flat_map(assigned) {
                    if empty.iter().any(|tested| file.source(tested.span) == file.source(target.span)) {
                        self.mark(target, FieldUsage::Defaulted);
                    }
                }
            }
            _ => {}
        }
    }

    fn assign(&mut self, target: &'a AssignTarget, value: &'a Expr) {
        let variable = match target {
            AssignTarget::New(slot) | AssignTarget::Existing(Expr { kind: ExprKind::Local(slot, _), .. }) => *slot,
            AssignTarget::Existing(target) if self.falls_back(target, value) => {
                return self.mark_target(target, FieldUsage::Defaulted);
            }
            AssignTarget::Existing(target) => {
                self.mark_target(target, FieldUsage::given(value));
                return self.mark(copied(value), FieldUsage::CopiedFrom);
            }
            AssignTarget::Discard => return,
        };

        if let Some(pointee) = address_in(value)
            && self.checker.writes_through(self.locals.symbol, variable, CALL_LIMIT)
        {
            steps(pointee).for_each(|step| self.mark(step, FieldUsage::Updated));
        }
    }

    /// As in `x.F = cmp.Or(x.F, usual)`.
    fn falls_back(&self, target: &Expr, value: &'a Expr) -> bool {
        let (unit, ExprKind::Call { callee, args, .. }) = (self.locals.scope.unit, &value.kind) else { return false };
        args.first().is_some_and(|first| unit.file.go.source(first.span) == unit.file.go.source(target.span))
            && matches!(self.checker.names.meaning(unit, callee), Some(Meaning::Library { package: "cmp", name: "Or" }))
    }

    fn add_call(&mut self, callee: &'a Expr, args: &'a [Expr]) {
        if let (ExprKind::Name(name), [emptied, ..]) = (&callee.kind, args)
            && matches!(&**name, "delete" | "clear")
        {
            return self.mark(emptied, FieldUsage::Emptied);
        }

        for (position, arg) in args.iter().enumerate() {
            let handed = address_in(arg).map_or_else(|| vec![copied(arg)], |pointee| steps(pointee).collect());
            self.arguments.extend(handed.into_iter().map(|expr| (ptr::from_ref(expr), (callee, position, arg))));
        }
    }
}

impl<'a> TypeChecker<'a> {
    /// The declared function or method that a callee names.
    fn function(&self, locals: &Locals<'a>, callee: &'a Expr) -> Option<Symbol<'a>> {
        match (self.meaning(locals.scope.unit, callee), &callee.kind) {
            (Some(Meaning::Symbol(symbol)), _) => Some(symbol),
            (None, ExprKind::Select(operand, name)) => match self.select(self.type_of(locals, operand), name).0 {
                Selected::Method(method) => Some(method),
                _ => None,
            },
            _ => None,
        }
    }

    fn writes_argument(&self, function: Symbol<'a>, position: usize, calls_left: u32) -> bool {
        let slot = function.decl.func().and_then(|func| func.signature.params.get(position)?.slot);
        slot.is_some_and(|slot| self.writes_through(function, slot, calls_left))
    }

    /// Whether a function, or one that it hands the pointer to, assigns to what this variable points to.
    fn writes_through(&self, function: Symbol<'a>, pointer: Slot, calls_left: u32) -> bool {
        let is_pointer = |expr: &Expr| matches!(expr.kind, ExprKind::Local(slot, _) if slot == pointer);
        if statements(function).flat_map(assigned).any(|target| steps(target).skip(1).any(is_pointer)) {
            return true;
        }

        let mut handed = Vec::new();
        function.decl.walk(&mut |expr| {
            if let ExprKind::Call { callee, args, .. } = &expr.kind {
                handed.extend(args.iter().position(is_pointer).map(|position| (&**callee, position)));
            }
            calls_left > 0
        });

        let locals = Locals::new(function);
        let mut callees = handed.into_iter().filter_map(|(callee, at)| Some((self.function(&locals, callee)?, at)));
        calls_left > 0 && callees.any(|(callee, position)| self.writes_argument(callee, position, calls_left - 1))
    }
}

fn statements(symbol: Symbol<'_>) -> impl Iterator<Item = &Stmt> {
    symbol.decl.funcs().into_iter().flat_map(|func| func.statements())
}

fn assigned(statement: &Stmt) -> Vec<&Expr> {
    match statement {
        Stmt::Assign { targets, .. } => targets.iter().filter_map(AssignTarget::existing).collect(),
        Stmt::Update { target, .. } => vec![target],
        _ => Vec::new(),
    }
}

/// `a.b[i]`, `a.b` and `a`, for the first of them.
fn steps(expr: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(expr), |expr| match &expr.kind {
        ExprKind::Select(inner, _) | ExprKind::Index(inner, _) | ExprKind::Unary(UnaryOp::Star, inner) => Some(inner),
        _ => None,
    })
}

/// The `x` of `&x`.
fn address_in(expr: &Expr) -> Option<&Expr> {
    if let ExprKind::Unary(UnaryOp::Address, pointee) = &expr.kind { Some(pointee) } else { None }
}

/// The `x` of `*x`, `&x` and `x.DeepCopy()`.
fn copied(value: &Expr) -> &Expr {
    match &value.kind {
        ExprKind::Unary(UnaryOp::Address | UnaryOp::Star, inner) => copied(inner),
        ExprKind::Call { callee, .. } => match &callee.kind {
            ExprKind::Select(original, name) if &**name == "DeepCopy" => copied(original),
            _ => value,
        },
        _ => value,
    }
}

/// The `x` of each `x == nil`, `x == ""`, `x == 0` and `len(x) == 0` in a condition.
fn taken_for_empty(condition: &Expr) -> Vec<&Expr> {
    let ExprKind::Binary(op, left, right) = &condition.kind else { return Vec::new() };
    let is_zero = matches!(&right.kind, ExprKind::Nil | ExprKind::Int(0))
        || matches!(&right.kind, ExprKind::Str(text) if text.is_empty());

    match (op, &left.kind) {
        (BinaryOp::And | BinaryOp::Or, _) => [taken_for_empty(left), taken_for_empty(right)].concat(),
        (BinaryOp::Equal, ExprKind::Call { callee, args, .. }) if is_zero && callee.identifier() == Some("len") => {
            args.iter().collect()
        }
        (BinaryOp::Equal, _) if is_zero => vec![left],
        _ => Vec::new(),
    }
}
