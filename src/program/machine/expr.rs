//! Expressions.

use super::select::Operand;
use super::{Frame, Machine};
use crate::golang::{Element, Expr, ExprKind, MemberDecl, UnaryOp};
use crate::program::heap::Place;
use crate::program::{
    Construction, CopyDepth, Form, Function, Item, LiteralField, Meaning, Shape, StepKind, Term, Type, Unit, Value,
    library,
};

impl<'a> Machine<'a> {
    pub(super) fn eval(&mut self, frame: &mut Frame<'a>, expr: &'a Expr) -> Value<'a> {
        let value = match &expr.kind {
            ExprKind::Nil => Value::NIL,
            ExprKind::Bool(value) => Value::new(Shape::Bool(*value)),
            ExprKind::Int(value) => Value::new(Shape::Int(*value)),
            ExprKind::Float(value) => Value::new(Shape::Float(*value)),
            ExprKind::Str(text) => Value::text(self.arena, text, frame.at(expr).site),
            ExprKind::Call { callee, args, spreads } => self.call_expr(frame, expr, callee, args, *spreads),
            ExprKind::Slice { operand, low, high } => {
                let whole = self.eval(frame, operand);
                let bounds = [low, high].map(|bound| bound.as_ref().map(|bound| self.eval(frame, bound)));
                self.note_sliced(whole);
                self.slice(whole, bounds)
            }
            ExprKind::Assert { operand, ty } => {
                let value = self.eval(frame, operand);
                self.with_new_handle(self.narrow(value, frame.written(ty)).unwrap_or(Value::unknown(frame.written(ty))))
            }
            ExprKind::Unary(UnaryOp::Address, operand) => self.address(frame, operand),
            ExprKind::Unary(op, operand) if *op != UnaryOp::Star => {
                let value = self.eval(frame, operand);
                self.unary(*op, value)
            }
            ExprKind::Binary(op, left, right) => self.binary_expr(frame, expr, *op, left, right),
            ExprKind::Composite { .. } => self.eval_as(frame, expr, Type::Unknown),
            ExprKind::Func(func) => {
                let (captured, type_arguments) = (self.arena.alloc_slice_copy(&frame.slots), frame.type_arguments);
                self.function_value(Some(Function {
                    symbol: frame.symbol,
                    func,
                    captured,
                    receiver: None,
                    type_arguments,
                }))
            }
            _ => self.read_operand(frame, expr),
        };
        let is_affordable = self.spend(1 + value.as_text().map_or(0, |text| text.text.len() >> 8));
        if is_affordable { value } else { Value::UNKNOWN }
    }

    fn read_operand(&mut self, frame: &mut Frame<'a>, expr: &'a Expr) -> Value<'a> {
        let value = self.operand(frame, expr, false).value;
        if !self.follows_objects || matches!(expr.kind, ExprKind::Local(..) | ExprKind::Name(_)) {
            return value;
        }

        self.log_read(frame.at(expr), value);
        let is_dereference = matches!(expr.kind, ExprKind::Unary(UnaryOp::Star, _));
        if is_dereference { value.with_handle(self.copy_of(value, CopyDepth::Shallow)) } else { value }
    }

    /// Evaluates what may be a variable, keeping its place. `is_called` tells a library's method from its field.
    pub(super) fn operand(&mut self, frame: &mut Frame<'a>, expr: &'a Expr, is_called: bool) -> Operand<'a> {
        let stored = self.stored_operand(frame, expr, is_called);
        Operand { value: self.up_to_date(stored.value), ..stored }
    }

    fn stored_operand(&mut self, frame: &mut Frame<'a>, expr: &'a Expr, is_called: bool) -> Operand<'a> {
        if let Some(meaning) = self.names.meaning(frame.unit(), expr) {
            return self.named(frame, expr, meaning);
        }
        match &expr.kind {
            ExprKind::Local(slot, _) => {
                let place = Place::whole(frame.slots[*slot as usize]);
                let may_differ = self.is_running() && frame.symbol.decl.reassigned[*slot as usize];
                Operand { value: self.heap.read(place).certain_if(!may_differ), place: Some(place) }
            }
            ExprKind::Select(operand, name) if let Some(method) = self.method_expression(frame, operand, name) => {
                method.into()
            }
            ExprKind::Select(operand, name) => {
                let base = self.operand(frame, operand, false);
                self.note_if_nil(frame, expr, operand, base.value);
                if is_called && matches!(operand.kind, ExprKind::Select(..) | ExprKind::Index(..)) {
                    self.log_read(frame.at(operand), base.value);
                }

                let selected = self.select(frame.at(expr), base, name, is_called);
                self.note_if_unset(frame.at(expr), selected, name);
                selected
            }
            ExprKind::Unary(UnaryOp::Star, operand) => {
                let pointer = self.eval(frame, operand);
                self.note_if_nil(frame, expr, operand, pointer);
                self.dereference(pointer)
            }
            ExprKind::Index(base, indices) => self.index_expr(frame, base, indices, is_called).0,
            ExprKind::Name(_) => Value::UNKNOWN.into(),
            _ if expr.spells_a_type() => Value::UNKNOWN.into(),
            _ => self.eval(frame, expr).into(),
        }
    }

    /// `T.Method` or `(*T).Method`, which takes its receiver as a first argument.
    fn method_expression(&self, frame: &Frame<'a>, owner_expr: &'a Expr, name: &'a str) -> Option<Value<'a>> {
        let may_be_a_type = !matches!(owner_expr.kind, ExprKind::Local(..) | ExprKind::Call { .. });
        let owner = (may_be_a_type && self.is_type(frame, owner_expr)).then(|| frame.written(owner_expr))?;
        if let Some(method) = self.names.method(owner, name) {
            return Some(self.function_value(Function::declared(method, None)));
        }

        // An interface's method, or a library's. Only the receiver will tell which code it is.
        let site = frame.at(owner_expr).site;
        let term = Term { package: Term::METHOD_EXPRESSION, name, receiver: None, args: None, site };
        Some(Value::new(Shape::Foreign(self.arena.alloc(term))))
    }

    fn named(&mut self, frame: &Frame<'a>, expr: &'a Expr, meaning: Meaning<'a>) -> Operand<'a> {
        match meaning {
            Meaning::Symbol(symbol) => {
                let global = self.global(symbol);
                Operand { value: self.named_here(global.value, frame.at(expr).site), ..global }
            }
            Meaning::Library { package, name } => library::member(self, package, name, frame.at(expr).site).into(),
            Meaning::Import(_) | Meaning::Undeclared(_) => {
                self.note_skipped_code(frame.at(expr), format!("no declaration of `{}` was found", frame.source(expr)));
                Value::UNKNOWN.into()
            }
        }
    }

    /// The element, and whether it is there.
    pub(super) fn index_expr(
        &mut self,
        frame: &mut Frame<'a>,
        base: &'a Expr,
        indices: &'a [Expr],
        is_called: bool,
    ) -> (Operand<'a>, Value<'a>) {
        let whole = self.operand(frame, base, is_called);
        let is_generic = match whole.value.shape {
            Shape::Func(generic) => {
                let instance = Function { type_arguments: frame.all_written(indices), ..*generic };
                return (self.function_value(Some(instance)).into(), Value::UNKNOWN);
            }
            Shape::Foreign(term) => term.is_package_member() && whole.place.is_none(),
            _ => false,
        };

        match indices {
            [key] if !is_generic => {
                if let Some(element) = self.element_of_round(frame, whole.value, key) {
                    return (element.into(), Value::UNKNOWN);
                }
                let key = self.eval(frame, key);
                self.index(whole, key)
            }
            _ => (whole, Value::UNKNOWN),
        }
    }

    fn address(&mut self, frame: &mut Frame<'a>, target: &'a Expr) -> Value<'a> {
        // The commonest literal of all needs no look at its type, and so no package is loaded for it.
        if let ExprKind::Composite { ty: Some(ty), elements } = &target.kind
            && elements.is_empty()
            && ty.last_name().is_some()
        {
            let empty = self.construct(frame, target, frame.written(ty), &[]);
            return self.boxed(empty);
        }
        match self.operand(frame, target, false) {
            Operand { value, place: Some(place) } => self.pointer(place, value),
            // A library's variable is read there, so what is written through the pointer goes to the library.
            Operand { value, place: None } if value.term().is_some_and(|term| term.is_package_member()) => value,
            Operand { value, place: None } => self.boxed(value),
        }
    }

    /// Evaluates `expr` where the type `expected` is wanted, which a literal may leave out.
    fn eval_as(&mut self, frame: &mut Frame<'a>, expr: &'a Expr, expected: Type<'a>) -> Value<'a> {
        let ExprKind::Composite { ty, elements } = &expr.kind else {
            return self.eval(frame, expr).declared_as(expected);
        };
        let ty = ty.as_ref().map_or(expected, |ty| frame.written(ty));
        let has_field_keys = || elements.iter().all(|element| element.key.as_ref().is_some_and(is_exported_name));
        match self.names.underlying(ty) {
            Form::Pointer(target) if !matches!(self.names.underlying(target), Form::Pointer(_)) => {
                let value = self.eval_as(frame, expr, target);
                self.boxed(value)
            }
            Form::Struct(fields, unit) => self.struct_literal(frame, expr, ty, elements, Some((fields, unit))),
            Form::List(element) => self.list_literal(frame, elements, element).typed(ty),
            Form::Array(element, length) => {
                let is_full =
                    |length: &Expr| matches!(length.kind, ExprKind::Int(count) if count == elements.len() as i64);
                self.list_literal(frame, elements, element).typed(ty).certain_if(length.is_none_or(is_full))
            }
            Form::Map(key, value) => self.map_literal(frame, elements, key, value).typed(ty),
            Form::Library { package, .. } if library::is_set_package(package) => {
                self.map_literal(frame, elements, Type::Unknown, Type::Unknown).typed(ty)
            }
            // A library's type is not read, so the keys have to tell what it is.
            _ if has_field_keys() => self.struct_literal(frame, expr, ty, elements, None),
            _ if elements.iter().all(|element| element.key.is_none()) => {
                self.list_literal(frame, elements, Type::Unknown).typed(ty)
            }
            _ => self.map_literal(frame, elements, Type::Unknown, Type::Unknown).typed(ty),
        }
    }

    fn struct_literal(
        &mut self,
        frame: &mut Frame<'a>,
        expr: &'a Expr,
        ty: Type<'a>,
        elements: &'a [Element],
        declared: Option<(&'a [MemberDecl], Unit<'a>)>,
    ) -> Value<'a> {
        let mut fields = Vec::with_capacity(elements.len());
        for (position, element) in elements.iter().enumerate() {
            let by_position = || Some(&*declared?.0.get(position)?.name);
            let Some(name) = element.key.as_ref().map_or_else(by_position, Expr::identifier) else { continue };
            let field_type = self.names.field(ty, name).map_or(Type::Unknown, |(_, ty)| ty);
            let value = self.eval_as(frame, &element.value, field_type);
            let at = frame.at(element.key.as_ref().unwrap_or(&element.value));
            let value = self.transfer(frame, at, &element.value, value, StepKind::Field { owner: ty, name });
            fields.push(LiteralField { name, value, at });
        }
        self.construct(frame, expr, ty, &fields)
    }

    fn construct(&mut self, frame: &Frame<'a>, expr: &'a Expr, ty: Type<'a>, fields: &[LiteralField<'a>]) -> Value<'a> {
        let shape =
            Shape::Struct(self.arena.alloc_slice_fill_iter(fields.iter().map(|field| (field.name, field.value))));
        let (at, value) = (frame.at(expr), Value::new(shape).typed(ty).with_handle(self.made(ty, fields)));
        if !self.stack.is_empty() && (self.is_tracking() || !fields.is_empty()) {
            self.constructed.push(value);
        }
        self.record.constructions.push(Construction { context: at.context, site: at.site, literal: expr, value });
        value
    }

    fn list_literal(&mut self, frame: &mut Frame<'a>, elements: &'a [Element], element_type: Type<'a>) -> Value<'a> {
        let arena = self.arena;
        let item = |element: &'a Element| {
            let value = self.eval_as(frame, &element.value, element_type);
            &*arena.alloc(Item::element(value, frame.at(&element.value).site))
        };
        // With keys, as in `[...]string{3: "x"}`, positions are not those of the text.
        Value::from_items(arena, elements.iter().map(item))
            .certain_if(elements.iter().all(|element| element.key.is_none()))
    }

    fn map_literal(
        &mut self,
        frame: &mut Frame<'a>,
        elements: &'a [Element],
        key_type: Type<'a>,
        value_type: Type<'a>,
    ) -> Value<'a> {
        let mut items = Vec::with_capacity(elements.len());
        for element in elements {
            let Some(key_expr) = &element.key else { continue };
            let (key, value) =
                (self.eval_as(frame, key_expr, key_type), self.eval_as(frame, &element.value, value_type));
            let at = frame.at(key_expr);
            let value = self.transfer(frame, at, &element.value, value, StepKind::Entry { key: key.as_str() });
            items.push(&*self.arena.alloc(Item::entry(self.arena.alloc(key), value, at.site)));
        }
        self.new_map(items)
    }

    /// The two results of `value.(T)`.
    pub(super) fn try_assertion(&self, value: Value<'a>, ty: Type<'a>) -> [Value<'a>; 2] {
        // Where it fails, the first is a zero, and so that cannot rule a branch out.
        let is_plain =
            !matches!(value.shape, Shape::Pointer(_) | Shape::Struct(_) | Shape::Foreign(_) | Shape::Func(_));
        [self.narrow(value, ty).map_or(Value::unknown(ty), |narrowed| narrowed.certain_if(!is_plain)), Value::UNKNOWN]
    }

    /// The value after an assertion to `ty`; `None` if that surely fails.
    pub(super) fn narrow(&self, value: Value<'a>, ty: Type<'a>) -> Option<Value<'a>> {
        let possible = value.alternatives(self.arena).filter_map(|one| self.narrow_one(one, ty));
        possible.reduce(|a, b| a.join(self.arena, b))
    }

    fn narrow_one(&self, value: Value<'a>, ty: Type<'a>) -> Option<Value<'a>> {
        let names = &self.names;
        let is_struct = |ty| matches!(names.underlying(names.pointee(ty)), Form::Struct(..));

        let may_be_anything = matches!(value.shape, Shape::Unknown | Shape::Foreign(_) | Shape::Zero);
        if may_be_anything && ty.precision() > 0 && !is_struct(value.ty) {
            return Some(value.typed(ty));
        }

        let is_other_struct =
            is_struct(ty) && is_struct(value.ty) && names.declaration(ty) != names.declaration(value.ty);
        let surely_fails = is_other_struct || is_struct(value.ty) && names.lacks_method_of(value.ty, ty);
        (!surely_fails).then(|| value.declared_as(ty))
    }
}

fn is_exported_name(expr: &Expr) -> bool {
    expr.identifier().is_some_and(|name| name.starts_with(char::is_uppercase))
}
