//! Go's built-in functions, and conversions.

use std::iter::repeat_n;

use super::repeat::ROUND_LIMIT;
use super::{Frame, Machine};
use crate::golang::{BinaryOp, DeclKind, Expr, ExprKind, UnaryOp};
use crate::program::{Form, Item, Meaning, ObjectAction, Shape, Site, Type, Value, library};

impl<'a> Machine<'a> {
    /// Whether `expr` surely names a type. A library's name may be a function, and is not taken for one.
    pub(super) fn is_type(&self, frame: &Frame<'a>, expr: &'a Expr) -> bool {
        match &expr.kind {
            ExprKind::Unary(UnaryOp::Star, inner) => {
                self.is_type(frame, inner)
                    || matches!(self.names.meaning(frame.unit(), inner), Some(Meaning::Library { .. }))
            }
            ExprKind::Index(generic, _) => self.is_type(frame, generic),
            _ if expr.spells_a_type() => true,
            _ => match self.names.meaning(frame.unit(), expr) {
                Some(Meaning::Symbol(symbol)) => matches!(symbol.decl.kind, DeclKind::Type { .. }),
                Some(Meaning::Undeclared(name)) => {
                    is_number(name) || matches!(name, "string" | "bool" | "any" | "error")
                }
                Some(Meaning::Library { package, name }) => library::is_type(package, name),
                _ => false,
            },
        }
    }

    pub(super) fn convert(&self, value: Value<'a>, ty: Type<'a>, site: Site<'a>) -> Value<'a> {
        let shape = match (self.names.underlying(ty), value.shape) {
            // A type parameter that was not inferred says less than the value does.
            (Form::Interface(..) | Form::Predeclared("any" | "error") | Form::Unknown, _) => {
                return value.declared_as(ty);
            }
            (Form::Predeclared(name), Shape::Float(number)) if is_number(name) && !name.starts_with("float") => {
                Shape::Int(number as i64)
            }
            (Form::Predeclared("string"), Shape::Int(_) | Shape::Items(_)) => self.text_of_letters(value, site),
            (_, Shape::OneOf(all)) => Shape::one_of(self.arena, all.iter().map(|one| self.convert(**one, ty, site))),
            (Form::Predeclared("float32" | "float64"), Shape::Int(number)) => Shape::Float(number as f64),
            (_, shape) => shape,
        };
        self.wrapped(Value { shape, ty, ..value })
    }

    /// `string` of a letter or of a list of them. In ASCII, bytes and runes are alike.
    fn text_of_letters(&self, letters: Value<'a>, site: Site<'a>) -> Shape<'a> {
        let all = letters.exact_elements().map_or(vec![letters], Vec::from_iter);
        let ascii = |letter: &Value| Some(char::from(u8::try_from(letter.as_int()?).ok().filter(u8::is_ascii)?));
        let text = all.iter().map(ascii).collect::<Option<String>>().filter(|_| all.iter().all(|one| one.is_certain));
        text.map_or(Shape::Unknown, |text| Value::text(self.arena, self.arena.alloc_str(&text), site).shape)
    }

    /// `None` if `name` is not a built-in function.
    pub(super) fn builtin(
        &mut self,
        frame: &mut Frame<'a>,
        call: &'a Expr,
        name: &str,
        args: &'a [Expr],
        spreads: bool,
    ) -> Option<Value<'a>> {
        let site = frame.at(call).site;
        let (first, rest) = args.split_first().unzip();
        let names_a_type = |this: &Self, expr| {
            this.is_type(frame, expr) || matches!(this.names.meaning(frame.unit(), expr), Some(Meaning::Library { .. }))
        };

        Some(match name {
            "new" if names_a_type(self, first?) => self.boxed(Value::NIL.typed(frame.written(first?))),
            "new" => {
                let value = self.eval(frame, first?);
                self.boxed(value)
            }
            "make" => {
                let (ty, sizes) = (frame.written(first?), self.eval_all(frame, rest?));
                match self.names.underlying(ty) {
                    Form::Map(..) => self.new_map([]),
                    Form::Library { package, .. } if library::is_set_package(package) => self.new_map([]),
                    Form::List(element) => self.zeros(sizes.first().copied().unwrap_or(Value::UNKNOWN), element, site),
                    _ => Value::UNKNOWN,
                }
                .typed(ty)
            }
            "append" | "len" | "delete" | "copy" | "clear" | "panic" | "cap" | "min" | "max" | "close" | "recover"
            | "print" | "println" | "complex" | "real" | "imag" => {
                self.builtin_on_values(frame, call, name, args, spreads)
            }
            _ => return None,
        })
    }

    /// A built-in function that takes no type.
    fn builtin_on_values(
        &mut self,
        frame: &mut Frame<'a>,
        call: &'a Expr,
        name: &str,
        args: &'a [Expr],
        spreads: bool,
    ) -> Value<'a> {
        let site = frame.at(call).site;
        let values = self.eval_all(frame, args);

        match (name, &values[..]) {
            ("append", [list, added]) if spreads => {
                if cuts_out(args) {
                    self.log_cut(frame.at(call), *list, *added);
                }
                return self.append(self.as_list(*list, site), self.as_list(*added, site));
            }
            ("append", [list, added @ ..]) => {
                for element in added.iter().filter_map(|one| one.handle).filter(|handle| handle.is_keyed()) {
                    self.log(frame.at(call), ObjectAction::Keep(element));
                }
                return self.append(self.as_list(*list, site), self.list_of(frame, added, &args[1..], site));
            }
            ("len", [collection]) => {
                if let Some(handle) = self.handle_of(*collection).filter(|handle| handle.is_keyed()) {
                    self.log(frame.at(call), ObjectAction::Measure(handle));
                }
                return self.length(*collection);
            }
            ("min", _) => return self.first_by(BinaryOp::Less, &values, site),
            ("max", _) => return self.first_by(BinaryOp::Greater, &values, site),
            ("delete", [map, key]) => {
                self.entry_handle(*map, *key)
                    .into_iter()
                    .for_each(|entry| self.log(frame.at(call), ObjectAction::Remove(entry)));
                self.remove(*map, Some(*key));
            }
            ("clear", [list @ Value { shape: Shape::Items(_), .. }]) => self.expose(*list, site),
            ("clear", [map]) => self.remove(*map, None),
            ("copy", [target, source]) => {
                let copied = self.overwrite(*target, self.copied_over(*target, *source));
                if !matches!(args[0].kind, ExprKind::Call { .. } | ExprKind::Slice { .. }) {
                    self.assign(frame, &args[0], copied, call);
                }
            }
            ("panic", _) => self.halt(),
            _ => {}
        }
        Value::UNKNOWN.derived_from(self.arena, &values)
    }

    /// What `make([]T, length)` gives.
    fn zeros(&self, length: Value<'a>, element: Type<'a>, site: Site<'a>) -> Value<'a> {
        let known = length.as_int().filter(|_| length.is_certain).and_then(|length| usize::try_from(length).ok());
        let known = known.filter(|length| *length == 0 || *length <= ROUND_LIMIT && !self.is_running());
        Value::list(self.arena, repeat_n(Value::NIL.typed(element), known.unwrap_or(0)), site)
            .certain_if(known.is_some())
    }

    /// What `copy` makes of its target.
    fn copied_over(&self, target: Value<'a>, source: Value<'a>) -> Value<'a> {
        let exact = |list: Value<'a>| list.exact_elements().and(list.as_items());
        match exact(target).zip(exact(source)) {
            Some((old, new)) => {
                let items = old.iter().enumerate().map(|(index, item)| *new.get(index).unwrap_or(item));
                Value::from_items(self.arena, items).typed(target.ty)
            }
            None => self.append(target, source).certain_if(false),
        }
    }

    /// The least or the greatest of `values`.
    fn first_by(&mut self, before: BinaryOp, values: &[Value<'a>], site: Site<'a>) -> Value<'a> {
        let first = values.iter().copied().reduce(|best, next| match self.binary(before, next, best, site).decided() {
            Some(true) => next.declared_as(best.ty),
            Some(false) => best.declared_as(next.ty),
            None => Value::unknown(best.ty),
        });
        first.unwrap_or(Value::UNKNOWN).derived_from(self.arena, values)
    }

    /// A list in which each value keeps the line of its own expression.
    fn list_of(&self, frame: &Frame<'a>, values: &[Value<'a>], exprs: &[Expr], call: Site<'a>) -> Value<'a> {
        let site = |index: usize| exprs.get(index).map_or(call, |expr| frame.at(expr).site);
        let item = |(index, value): (usize, &Value<'a>)| {
            &*self.arena.alloc(Item::element(*value, self.site_of_item(frame, site(index))))
        };
        Value::from_items(self.arena, values.iter().enumerate().map(item))
    }
}

fn is_number(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(stem, "int" | "uint" | "uintptr" | "float" | "complex" | "byte" | "rune") && name != "complex"
}

/// Whether the arguments of an `append` are `a[:i], b[j:]`. An insertion has `a[:i+1]`.
fn cuts_out(args: &[Expr]) -> bool {
    let [start, rest] = args else { return false };
    matches!(&start.kind, ExprKind::Slice { high: Some(end), .. } if matches!(end.kind, ExprKind::Local(..)))
        && matches!(rest.kind, ExprKind::Slice { low: Some(_), high: None, .. })
}
