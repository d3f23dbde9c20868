//! Expressions and types.

use std::sync::Arc;

use super::{Children, LocalName, Lowering};
use crate::golang::literal;
use crate::golang::parse::TreeNode;
use crate::golang::syntax::*;

impl<'t> Lowering<'t> {
    pub fn expr(&mut self, node: TreeNode<'t>) -> Expr {
        let mut span = self.span(node);
        let kind = self.leaf(node, span).or_else(|| self.nested(node, |this| this.compound(node)));
        let kind = kind.unwrap_or(ExprKind::Opaque);
        match &kind {
            ExprKind::Select(..) => span.line = self.first_line + node.last_row(),
            ExprKind::Call { callee, .. } | ExprKind::Index(callee, _) => span.line = callee.span.line,
            _ => {}
        }
        Expr { kind, span }
    }

    /// A part that only a syntax error can leave out.
    pub fn required(&mut self, node: Option<TreeNode<'t>>, parent: TreeNode<'t>) -> Expr {
        match node {
            Some(node) => self.expr(node),
            None => Expr { kind: ExprKind::Opaque, span: self.span(parent) },
        }
    }

    pub fn exprs(&mut self, list: Option<TreeNode<'t>>) -> List<Expr> {
        self.members(list).into_iter().map(|node| self.expr(node)).collect()
    }

    fn leaf(&mut self, node: TreeNode<'t>, whole: Span) -> Option<ExprKind> {
        let text =
            self.text.get((whole.start - self.offset) as usize..(whole.end - self.offset) as usize).unwrap_or_default();
        let value = match node.kind() {
            "int_literal" if text.starts_with(|first: char| first.is_ascii_digit()) => {
                literal::integer(text).map(ExprKind::Int)
            }
            // A name that is called is given to the parser as a number.
            "identifier" | "type_identifier" | "package_identifier" | "nil" | "true" | "false" | "iota"
            | "int_literal" => {
                let Some((first, rest)) = text.split_once('.') else { return Some(self.name(text)) };
                let span = Span { end: whole.start + first.len() as u32, ..whole };
                Some(self.select(Expr { kind: self.name(first), span }, rest, node))
            }
            "float_literal" => literal::float(text).map(ExprKind::Float),
            "rune_literal" => {
                literal::string(text).and_then(|rune| rune.chars().next()).map(|rune| ExprKind::Int(rune as i64))
            }
            "interpreted_string_literal" | "raw_string_literal" => {
                literal::string(text).map(|text| ExprKind::Str(text.into()))
            }
            _ => return None,
        };
        Some(value.unwrap_or(ExprKind::Opaque))
    }

    fn name(&self, name: &str) -> ExprKind {
        match (self.scope.iter().rev().find(|(declared, _)| *declared == name), name) {
            (Some((_, LocalName::Variable(slot))), _) => ExprKind::Local(*slot, name.into()),
            (Some((_, LocalName::Type(definition))), _) => ExprKind::LocalType(definition.clone()),
            (Some((_, LocalName::TypeParameter(position))), _) => ExprKind::TypeParameter(*position),
            (None, "nil") => ExprKind::Nil,
            (None, "true" | "false") => ExprKind::Bool(name == "true"),
            (None, "iota") => ExprKind::Int(self.iota),
            (None, _) => ExprKind::Name(name.into()),
        }
    }

    fn compound(&mut self, node: TreeNode<'t>) -> ExprKind {
        let parts = self.children(node);
        let part = |this: &mut Self, field| Box::new(this.required(parts.field(field), node));
        let optional = |this: &mut Self, field| parts.field(field).map(|found| Box::new(this.expr(found)));
        match node.kind() {
            "parenthesized_expression"
            | "parenthesized_type"
            | "literal_element"
            | "variadic_argument"
            | "type_elem" => part(self, "").kind,
            "selector_expression" => {
                let operand = part(self, "operand");
                self.select(*operand, self.source_of(parts.field("field")), node)
            }
            "qualified_type" => {
                let package = part(self, "package");
                self.select(*package, self.source_of(parts.field("name")), node)
            }
            "call_expression" => self.call(node, &parts),
            // `f[T](x)` also parses as a conversion; both are calls here.
            "type_conversion_expression" => {
                ExprKind::Call { callee: part(self, "type"), args: [*part(self, "operand")].into(), spreads: false }
            }
            "index_expression" => ExprKind::Index(part(self, "operand"), [*part(self, "index")].into()),
            "generic_type" => ExprKind::Index(part(self, "type"), self.exprs(parts.field("type_arguments"))),
            "type_instantiation_expression" => {
                ExprKind::Index(part(self, "type"), parts.unnamed().map(|ty| self.expr(ty)).collect())
            }
            "slice_expression" => ExprKind::Slice {
                operand: part(self, "operand"),
                low: optional(self, "start"),
                high: optional(self, "end"),
            },
            "type_assertion_expression" => ExprKind::Assert { operand: part(self, "operand"), ty: part(self, "type") },
            "unary_expression" => {
                let (op, operand) = (unary_op(self.source_of(parts.field("operator"))), part(self, "operand"));
                if op == UnaryOp::Address {
                    self.mark_reassigned(&operand);
                }
                ExprKind::Unary(op, operand)
            }
            "binary_expression" => match binary_op(self.source_of(parts.field("operator"))) {
                Some(op) => ExprKind::Binary(op, part(self, "left"), part(self, "right")),
                None => ExprKind::Opaque,
            },
            "composite_literal" => {
                ExprKind::Composite { ty: optional(self, "type"), elements: self.elements(parts.field("body")) }
            }
            "literal_value" => ExprKind::Composite { ty: None, elements: self.elements(Some(node)) },
            "func_literal" => ExprKind::Func(Box::new(self.func(node, &parts))),
            "pointer_type" => ExprKind::Unary(UnaryOp::Star, part(self, "")),
            "slice_type" => ExprKind::SliceType(part(self, "element")),
            "array_type" | "implicit_length_array_type" => {
                ExprKind::ArrayType { element: part(self, "element"), length: optional(self, "length") }
            }
            "map_type" => ExprKind::MapType(part(self, "key"), part(self, "value")),
            "channel_type" => ExprKind::ChanType(part(self, "value")),
            "function_type" | "method_elem" => ExprKind::FuncType(Box::new(self.signature(&parts, false))),
            "struct_type" => ExprKind::StructType(self.fields(parts.field(""))),
            "interface_type" => ExprKind::InterfaceType(self.fields(Some(node))),
            _ => ExprKind::Opaque,
        }
    }

    /// `operand.a.b`, where `node` is all of that. The parser sees `a.b` as one name.
    fn select(&mut self, operand: Expr, names: &str, node: TreeNode<'t>) -> ExprKind {
        let whole = Span { line: self.first_line + node.last_row(), ..self.span(node) };
        let mut end = whole.end - names.len() as u32;
        let select = |operand, name: &str| {
            let span = Span { end: end + name.len() as u32, ..whole };
            end = span.end + 1;
            Expr { kind: ExprKind::Select(Box::new(operand), name.into()), span }
        };
        match self.has_room(node, names.matches('.').count()) {
            true => names.split('.').fold(operand, select).kind,
            false => ExprKind::Opaque,
        }
    }

    fn call(&mut self, node: TreeNode<'t>, parts: &Children<'t>) -> ExprKind {
        let mut callee = self.required(parts.field("function"), node);
        if let Some(types) = parts.field("type_arguments") {
            let span = Span { end: self.span(types).end, ..callee.span };
            callee = Expr { span, kind: ExprKind::Index(Box::new(callee), self.exprs(Some(types))) };
        }
        let args = self.members(parts.field("arguments"));
        let spreads = args.last().is_some_and(|last| last.kind() == "variadic_argument");
        ExprKind::Call { callee: Box::new(callee), args: args.into_iter().map(|arg| self.expr(arg)).collect(), spreads }
    }

    fn elements(&mut self, body: Option<TreeNode<'t>>) -> List<Element> {
        self.members(body).into_iter().map(|node| self.element(node)).collect()
    }

    fn element(&mut self, node: TreeNode<'t>) -> Element {
        if node.kind() != "keyed_element" {
            return Element { key: None, value: self.expr(node) };
        }

        let parts = self.children(node);
        Element { key: Some(self.required(parts.field("key"), node)), value: self.required(parts.field("value"), node) }
    }

    fn fields(&mut self, list: Option<TreeNode<'t>>) -> List<MemberDecl> {
        let mut fields = Vec::new();
        for node in self.members(list) {
            let (parts, line) = (self.children(node), self.line(node));
            let is_struct_field = node.kind() == "field_declaration";
            let mut ty = if is_struct_field { self.required(parts.field("type"), node) } else { self.expr(node) };
            if self.source(node).starts_with('*') {
                ty = Expr { span: ty.span, kind: ExprKind::Unary(UnaryOp::Star, Box::new(ty)) };
            }
            let ty = Arc::new(ty);
            let tag = match parts.field("tag").map(|tag| self.expr(tag).kind) {
                Some(ExprKind::Str(text)) => Some(text),
                _ => None,
            };

            let field = |name: &str, is_embedded| MemberDecl {
                name: name.into(),
                ty: ty.clone(),
                is_embedded,
                tag: tag.clone(),
                line,
            };
            fields.extend(parts.fields("name").map(|name| field(self.source(name), false)));
            if parts.field("name").is_none() {
                fields.extend(ty.last_name().map(|name| field(name, true)));
            }
        }
        fields.into()
    }
}

fn unary_op(text: &str) -> UnaryOp {
    match text {
        "!" => UnaryOp::Not,
        "-" => UnaryOp::Negate,
        "^" => UnaryOp::Complement,
        "&" => UnaryOp::Address,
        "*" => UnaryOp::Star,
        "<-" => UnaryOp::Receive,
        _ => UnaryOp::Plus,
    }
}

pub fn binary_op(text: &str) -> Option<BinaryOp> {
    use BinaryOp::*;
    Some(match text {
        "&&" => And,
        "||" => Or,
        "==" => Equal,
        "!=" => NotEqual,
        "<" => Less,
        "<=" => LessOrEqual,
        ">" => Greater,
        ">=" => GreaterOrEqual,
        "+" => Add,
        "-" => Subtract,
        "*" => Multiply,
        "/" => Divide,
        "%" => Remainder,
        "<<" => ShiftLeft,
        ">>" => ShiftRight,
        "&" => BitAnd,
        "|" => BitOr,
        "^" => BitXor,
        "&^" => BitClear,
        _ => return None,
    })
}
