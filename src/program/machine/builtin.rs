//! Go's built-in functions, and conversions.

use super::{Frame, Machine};
use crate::golang::{DeclKind, Expr, ExprKind, UnaryOp};
use crate::program::{Form, Item, Meaning, Shape, Site, Type, Value, library};

impl<'a> Machine<'a> {
    /// Whether `expr` surely names a type. A library's name may be a function, and is not taken for one.
    pub(super) fn is_type(&self, frame: &Frame<'a>, expr: &'a Expr) -> bool {
        match &expr.kind {
            ExprKind::Unary(UnaryOp::Star, inner) => {
                self.is_type(frame, inner)
                    || matches!(self.names.meaning(frame.unit(), inner), Some(Meaning::Library { .. }))
            }
            ExprKind::Index(generic, _) => self.is_type(frame, generic),
            ExprKind::SliceType(_)
            | ExprKind::MapType(..)
            | ExprKind::ChanType(_)
            | ExprKind::FuncType(_)
            | ExprKind::StructType(_)
            | ExprKind::InterfaceType(_)
            | ExprKind::LocalType(_)
            | ExprKind::Opaque => true,
            _ => match self.names.meaning(frame.unit(), expr) {
                Some(Meaning::Symbol(symbol)) => matches!(symbol.decl.kind, DeclKind::Type { .. }),
                Some(Meaning::Undeclared(name)) => {
                    is_number(name) || matches!(name, "string" | "bool" | "any" | "error")
                }
                _ => false,
            },
        }
    }

    pub(super) fn convert(&self, value: Value<'a>, ty: Type<'a>) -> Value<'a> {
        let shape = match (self.names.underlying(ty), value.shape) {
            (Form::Interface(..) | Form::Predeclared("any" | "error"), _) => return value.declared_as(ty),
            (Form::Predeclared("float32" | "float64"), Shape::Int(number)) => Shape::Float(number as f64),
            (Form::Predeclared(name), Shape::Float(number)) if name.contains("int") => Shape::Int(number as i64),
            (Form::Predeclared("string"), Shape::Int(_) | Shape::Items(_)) => Shape::Unknown,
            (_, shape) => shape,
        };
        Value { shape, ty, ..value }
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
                    Form::List(_) => Value::of_items(self.arena, [])
                        .certain_if(sizes.first().is_some_and(|size| size.as_int() == Some(0) && size.is_certain)),
                    _ => Value::UNKNOWN,
                }
                .typed(ty)
            }
            "append" | "len" | "delete" | "copy" | "clear" | "panic" | "cap" | "min" | "max" | "close" | "recover"
            | "print" | "println" | "complex" | "real" | "imag" => {
                let values = self.eval_all(frame, args);
                match (name, &values[..]) {
                    ("append", [list, added]) if spreads => return Some(self.append(*list, *added)),
                    ("append", [list, added @ ..]) => {
                        return Some(self.append(*list, self.list_of(frame, added, rest?, site)));
                    }
                    ("len", [collection]) => return Some(self.length(*collection)),
                    ("delete", [map, key]) => self.remove(*map, *key),
                    ("clear", [map]) => self.remove(*map, Value::UNKNOWN),
                    ("copy", [target, source]) => {
                        let copied = self.append(*target, *source).certain_if(false);
                        self.assign(frame, first?, copied, call);
                    }
                    ("panic", _) => self.halt(),
                    _ => {}
                }
                Value::UNKNOWN.derived_from(self.arena, &values)
            }
            _ => return None,
        })
    }

    /// A list in which each value keeps the line of its own expression.
    fn list_of(&self, frame: &Frame<'a>, values: &[Value<'a>], exprs: &[Expr], call: Site<'a>) -> Value<'a> {
        let site = |index: usize| exprs.get(index).map_or(call, |expr| frame.at(expr).site);
        let item = |(index, value): (usize, &Value<'a>)| {
            &*self.arena.alloc(Item { key: None, value: *value, site: site(index), is_sure: true })
        };
        Value::of_items(self.arena, values.iter().enumerate().map(item))
    }
}

fn is_number(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(stem, "int" | "uint" | "uintptr" | "float" | "complex" | "byte" | "rune") && name != "complex"
}
