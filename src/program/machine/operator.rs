//! Operators, on whatever is known of their operands.

use std::cmp::Ordering;

use itertools::Itertools;

use super::{Frame, Machine};
use crate::golang::{BinaryOp, Expr, UnaryOp};
use crate::program::{Form, Shape, Site, Text, Type, Value, library};

/// Text longer than this is taken as unknown, which stops a string from doubling without end.
const TEXT_LIMIT: usize = 1 << 20;

impl<'a> Machine<'a> {
    pub(super) fn unary(&self, op: UnaryOp, value: Value<'a>) -> Value<'a> {
        let shape = match (op, value.shape) {
            (UnaryOp::Receive, _) => return Value::unknown(self.names.element_types(value.ty).1),
            (UnaryOp::Plus, shape) => shape,
            (UnaryOp::Not, Shape::Test(test)) => Value::test(self.arena, test.when_false, test.when_true).shape,
            (UnaryOp::Not, _) => value.as_bool().map_or(Shape::Unknown, |value| Shape::Bool(!value)),
            (UnaryOp::Negate, Shape::Float(value)) => Shape::Float(-value),
            (UnaryOp::Negate, _) => value.as_int().and_then(i64::checked_neg).map_or(Shape::Unknown, Shape::Int),
            _ => Shape::Unknown,
        };
        self.wrapped(Value::new(shape).typed(value.ty)).derived_from(self.arena, &[value])
    }

    /// An integer as its type holds it.
    pub(super) fn wrapped(&self, value: Value<'a>) -> Value<'a> {
        let Shape::Int(number @ (..0 | 128..)) = value.shape else { return value };
        let shape = match self.names.underlying(value.ty) {
            Form::Predeclared("int8") => Shape::Int((number as i8).into()),
            Form::Predeclared("int16") => Shape::Int((number as i16).into()),
            Form::Predeclared("int32" | "rune") => Shape::Int((number as i32).into()),
            Form::Predeclared("uint8" | "byte") => Shape::Int((number as u8).into()),
            Form::Predeclared("uint16") => Shape::Int((number as u16).into()),
            Form::Predeclared("uint32") => Shape::Int((number as u32).into()),
            Form::Predeclared("uint" | "uint64" | "uintptr") if number < 0 => Shape::Unknown,
            _ => value.shape,
        };
        Value { shape, ..value }
    }

    pub(super) fn binary_expr(
        &mut self,
        frame: &mut Frame<'a>,
        expr: &'a Expr,
        op: BinaryOp,
        left_expr: &'a Expr,
        right_expr: &'a Expr,
    ) -> Value<'a> {
        let left = self.eval(frame, left_expr);
        if !matches!(op, BinaryOp::And | BinaryOp::Or) {
            let right = self.eval(frame, right_expr);
            if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) && self.log_comparison(frame.at(expr), left, right) {
                return Value::new(Shape::Bool(op == BinaryOp::Equal));
            }
            return self.binary(op, left, right, frame.at(expr).site);
        }
        let goes_on = op == BinaryOp::And;
        if left.decided() == Some(!goes_on) {
            return left;
        }

        let (outer, mut right) = (frame.guards, Value::UNKNOWN);
        let mut go_on = |this: &mut Self, frame: &mut Frame<'a>| {
            this.guard(frame, left_expr, left, goes_on);
            right = this.eval(frame, right_expr);
        };
        match left.decided().is_some() || self.is_running() {
            true => go_on(self, frame),
            false => self.optionally(frame, go_on),
        }
        frame.guards = outer;
        self.logical(goes_on, left, right)
    }

    /// `left && right` or `left || right`.
    pub(super) fn logical(&self, is_and: bool, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        let result = match (left.decided(), right.decided()) {
            // `true && x` and `false || x` are `x`. The other known side decides by itself.
            (Some(known), _) if known == is_and => right,
            (Some(_), _) => left,
            (_, Some(known)) if known == is_and => left,
            (_, Some(_)) => right,
            _ => {
                let both = [left.implies(is_and), right.implies(is_and)].concat();
                if is_and { Value::test(self.arena, &both, &[]) } else { Value::test(self.arena, &[], &both) }
            }
        };
        Value { is_certain: result.is_certain, ..result.derived_from(self.arena, &[left, right]) }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        mut left: Value<'a>,
        mut right: Value<'a>,
        site: Site<'a>,
    ) -> Value<'a> {
        if self.names.reads_flag_libraries() {
            (left, right) = (self.resolve_library_value(left), self.resolve_library_value(right));
        }

        let ordered = |accepted: fn(Ordering) -> bool| order(left, right, accepted);
        let comparison = match op {
            BinaryOp::Equal => self.equals(left, right),
            BinaryOp::NotEqual => self.equals(left, right).map(|equal| !equal),
            BinaryOp::Less => ordered(Ordering::is_lt),
            BinaryOp::LessOrEqual => ordered(Ordering::is_le),
            BinaryOp::Greater => ordered(Ordering::is_gt),
            BinaryOp::GreaterOrEqual => ordered(Ordering::is_ge),
            _ => return self.calculate(op, left, right, site).derived_from(self.arena, &[left, right]),
        };
        Value::new(comparison.map_or(Shape::Unknown, Shape::Bool)).derived_from(self.arena, &[left, right])
    }

    fn calculate(&self, op: BinaryOp, mut left: Value<'a>, right: Value<'a>, site: Site<'a>) -> Value<'a> {
        let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        let ty = if is_shift { left.ty } else { left.declared_as(right.ty).ty };
        if op == BinaryOp::Add && (left.as_text().is_some() || right.as_text().is_some()) {
            return self.concatenate(&[left, right], site).typed(ty);
        }

        // A variable of a floating-point type may hold a constant that was written as an integer.
        if op == BinaryOp::Divide && matches!(self.names.underlying(ty), Form::Predeclared("float32" | "float64")) {
            left = self.convert(left, ty, site);
        }
        self.wrapped(Value::new(arithmetic(op, left, right).unwrap_or(Shape::Unknown)).typed(ty))
    }

    /// Joins strings, leaving a gap for each that is not known.
    pub fn concatenate(&self, parts: &[Value<'a>], site: Site<'a>) -> Value<'a> {
        let known =
            |part: &Value<'a>| part.as_text().map(|text| text.text).or(part.as_str().filter(|_| part.is_certain));
        let text = parts.iter().map(|part| known(part).unwrap_or(Text::GAP)).join("");
        let is_complete = parts.iter().all(|part| known(part).is_some() && part.as_str().is_some());
        let shape = match text.len() {
            ..=TEXT_LIMIT => Shape::Str(self.arena.alloc(Text {
                text: self.arena.alloc_str(&text),
                is_complete,
                site,
                named_at: site,
                constant: None,
            })),
            _ => Shape::Unknown,
        };
        Value::new(shape).derived_from(self.arena, parts)
    }

    /// `None` unless the outcome is sure.
    pub fn equals(&self, left: Value<'a>, right: Value<'a>) -> Option<bool> {
        use Shape::*;
        self.note_comparison(left, right);
        if !left.is_certain || !right.is_certain {
            return None;
        }

        match (left.shape, right.shape) {
            (OneOf(_), _) => left.alternatives(self.arena).map(|one| self.equals(one, right)).all_equal_value().ok()?,
            (_, OneOf(_)) => self.equals(right, left),
            (Zero, Zero) => Some(true),
            (Zero, _) => self.equals(right, left),
            (Pointer(_) | Func(_) | Map(_) | Failure(_), Zero) => Some(false),
            (Pointer(a), Pointer(b)) if a == b => Some(true),
            (Foreign(term), Zero) if library::is_never_nil(term) => Some(false),
            (Items(items), Zero) => items.iter().any(|item| item.is_sure).then_some(false),
            // Only the literal `nil` has no type; a zero struct might equal this one.
            (Struct(_), Zero) => matches!(right.ty, Type::Unknown).then_some(false),
            (Bool(_), _) => Some(left.as_bool()? == right.as_bool()?),
            (Foreign(a), Foreign(b)) if a.args.is_none() && b.args.is_none() && a.receiver.is_none() => {
                left.is_same(right).then_some(true)
            }
            _ => order(left, right, Ordering::is_eq),
        }
    }
}

impl Value<'_> {
    /// `None` unless the outcome is sure.
    pub fn is_less_than(self, other: Self) -> Option<bool> {
        order(self, other, Ordering::is_lt).filter(|_| self.is_certain && other.is_certain)
    }
}

/// Whether the order of two numbers or strings is surely `accepted`, or surely not.
fn order(left: Value, right: Value, accepted: fn(Ordering) -> bool) -> Option<bool> {
    if let Shape::AtLeast(least) = left.shape {
        let possible = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
        let lowest = least.cmp(&right.as_int()?);
        return possible.filter(|order| *order >= lowest).map(accepted).all_equal_value().ok();
    }
    let numbers = || match (left.shape, right.shape) {
        (Shape::Int(a), Shape::Int(b)) => Some(a.cmp(&b)),
        _ => left.as_float()?.partial_cmp(&right.as_float()?),
    };
    numbers().or_else(|| Some(left.as_str()?.cmp(right.as_str()?))).map(accepted)
}

fn arithmetic<'a>(op: BinaryOp, left: Value, right: Value) -> Option<Shape<'a>> {
    use BinaryOp::*;
    if left.is_nil() && right.is_nil() {
        return Some(Shape::Zero);
    }
    if matches!(left.shape, Shape::Float(_)) || matches!(right.shape, Shape::Float(_)) {
        let (a, b) = (left.as_float()?, right.as_float()?);
        return Some(Shape::Float(match op {
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            Divide => a / b,
            _ => return None,
        }));
    }

    let (a, b) = (left.as_int()?, right.as_int()?);
    let result = match op {
        Add => a.checked_add(b),
        Subtract => a.checked_sub(b),
        Multiply => a.checked_mul(b),
        Divide => a.checked_div(b),
        Remainder => a.checked_rem(b),
        ShiftLeft => a.checked_mul(2_i64.checked_pow(b.try_into().ok()?)?),
        ShiftRight => a.checked_shr(b.try_into().ok()?),
        BitAnd => Some(a & b),
        BitOr => Some(a | b),
        BitXor => Some(a ^ b),
        BitClear => Some(a & !b),
        _ => None,
    };
    result.map(Shape::Int)
}
