//! A declaration without what cannot change its outcome: comments, layout, log calls, the wording of messages,
//! and the names of locals and imports. A constant counts by its value.
//!
//! Fingerprints are written down in `known.yaml` and in users' `--mirrors` files, so the tokens below are a file
//! format: each is spelt out here, and none may change.

use std::fmt::Display;

use sha1::{Digest, Sha1};

use crate::golang::{AssignTarget, BinaryOp, Case, DeclKind, Expr, ExprKind, Func, Name, Slot, Stmt, UnaryOp};
use crate::program::{Meaning, Resolver, Symbol, Unit, library};

pub struct Normalised<'r, 'a> {
    names: &'r Resolver<'a>,
    unit: Unit<'a>,
    /// Tokens in prefix order.
    text: String,
    slots: Vec<Slot>,
    /// The module's declarations that it names.
    pub symbols: Vec<Symbol<'a>>,
    /// The methods that it calls, of whatever type.
    pub methods: Vec<&'a str>,
    /// Every name that is not a local, with its line.
    pub mentions: Vec<(&'a str, u32)>,
}

impl<'r, 'a> Normalised<'r, 'a> {
    pub fn of(names: &'r Resolver<'a>, symbol: Symbol<'a>) -> Self {
        let (text, slots, symbols, methods, mentions) = Default::default();
        let mut this = Self { names, unit: symbol.unit, text, slots, symbols, methods, mentions };
        match &symbol.decl.kind {
            DeclKind::Func { func, .. } => this.func(func),
            DeclKind::Type { definition, .. } => this.expr(definition),
            DeclKind::Value { value, .. } => this.exprs(value),
        }
        this
    }

    pub fn fingerprint(&self) -> String {
        hex::encode(&Sha1::digest(&self.text)[..6])
    }

    fn token(&mut self, token: impl Display) {
        self.text += &format!("{token} ");
    }

    fn local(&mut self, slot: Slot) {
        let number = self.slots.iter().position(|known| *known == slot).unwrap_or_else(|| {
            self.slots.push(slot);
            self.slots.len() - 1
        });
        self.token(format!("${number}"));
    }

    fn func(&mut self, func: &'a Func) {
        // Parameters count by position, whether or not they have names.
        for param in func.signature.params.iter().chain(&func.signature.results) {
            self.slots.push(param.slot.unwrap_or(Slot::MAX));
        }
        self.block(&func.body);
    }

    fn block(&mut self, block: &'a [Stmt]) {
        self.token("{");
        for statement in block {
            if !self.only_logs(statement) {
                self.statement(statement);
            }
        }
        self.token("}");
    }

    fn only_logs(&self, statement: &'a Stmt) -> bool {
        match statement {
            Stmt::Expr(call) | Stmt::Defer(call) => self.is_log(call),
            Stmt::If { condition, then, otherwise } => {
                self.is_log(condition) && then.iter().chain(otherwise).all(|inner| self.only_logs(inner))
            }
            _ => false,
        }
    }

    fn is_log(&self, expr: &'a Expr) -> bool {
        match &expr.kind {
            ExprKind::Call { callee, .. } => self.is_log(callee),
            ExprKind::Select(inner, name) => {
                !name.starts_with("Fatal") && !name.starts_with("Exit") && self.is_log(inner)
            }
            _ => self.names.import(self.unit, expr).is_some_and(library::is_logging),
        }
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Expr(expr) => self.tagged("do", [expr], []),
            Stmt::Go(expr) => self.tagged("go", [expr], []),
            Stmt::Defer(expr) => self.tagged("defer", [expr], []),
            Stmt::Assign { targets, ty, values } => {
                self.targets(targets);
                self.tagged("=", ty.iter().chain(values), []);
            }
            Stmt::Update { target, op, value } => self.tagged(format!("{}=", binary_token(*op)), [target, value], []),
            Stmt::Send { channel, value } => self.tagged("send", [channel, value], []),
            Stmt::Return { values } => self.tagged("return", values, []),
            Stmt::If { condition, then, otherwise } => self.tagged("if", [condition], [then, otherwise]),
            Stmt::Switch { label, subject, cases } => self.cases(labelled("switch", label), subject.as_ref(), cases),
            Stmt::TypeSwitch { label, subject, cases, .. } => {
                self.cases(labelled("types", label), Some(subject), cases)
            }
            Stmt::Select { label, cases } => {
                cases.iter().for_each(|case| self.tagged(labelled("select", label), [], [case]));
            }
            Stmt::For { label, condition, update, body, .. } => {
                self.tagged(labelled("for", label), condition, [update, body])
            }
            Stmt::Range { label, targets, over, body } => {
                self.targets(targets);
                self.tagged(labelled("range", label), [over], [body]);
            }
            Stmt::Break(label) => self.token(labelled("break", label)),
            Stmt::Continue(label) => self.token(labelled("continue", label)),
            Stmt::Fallthrough => self.token("fallthrough"),
            Stmt::Goto { .. } => self.token("goto"),
        }
    }

    fn tagged<const N: usize>(
        &mut self,
        tag: impl Display,
        exprs: impl IntoIterator<Item = &'a Expr>,
        blocks: [&'a [Stmt]; N],
    ) {
        self.token(tag);
        self.exprs(exprs);
        blocks.into_iter().for_each(|block| self.block(block));
    }

    fn cases(&mut self, tag: String, subject: Option<&'a Expr>, cases: &'a [Case]) {
        self.tagged(format!("{tag}{}", cases.len()), subject, []);
        cases.iter().for_each(|case| self.tagged("case", &case.tests, [&case.body]));
    }

    fn targets(&mut self, targets: &'a [AssignTarget]) {
        for target in targets {
            match target {
                AssignTarget::New(slot) => self.local(*slot),
                AssignTarget::Existing(expr) => self.expr(expr),
                AssignTarget::Discard => self.token("_"),
            }
        }
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
        self.token(";");
    }

    fn expr(&mut self, expr: &'a Expr) {
        expr.walk(&mut |part| self.part(part));
    }

    /// Writes one node, and says whether its operands are still to be written.
    fn part(&mut self, expr: &'a Expr) -> bool {
        if let ExprKind::Name(name) | ExprKind::Select(_, name) = &expr.kind {
            self.mentions.push((name, expr.span.line));
        }
        if let Some(meaning) = self.names.meaning(self.unit, expr) {
            self.name(meaning);
            return false;
        }
        match &expr.kind {
            ExprKind::Local(slot, _) => self.local(*slot),
            ExprKind::Str(text) if text.trim().contains(' ') => self.token("message"),
            ExprKind::Str(text) => self.token(quoted(text)),
            ExprKind::Bool(value) => self.token(value),
            ExprKind::Int(value) => self.token(value),
            ExprKind::Float(value) => self.token(value),
            ExprKind::Name(name) | ExprKind::Select(_, name) => self.token(format!(".{name}")),
            ExprKind::Call { callee, args, spreads } => {
                if let ExprKind::Select(owner, method) = &callee.kind
                    && self.names.import(self.unit, owner).is_none()
                {
                    self.methods.push(method);
                }
                self.token(format!("call{}{spreads}", args.len()));
            }
            ExprKind::Index(_, indices) => self.token(format!("index{}", indices.len())),
            ExprKind::Slice { low, high, .. } => self.token(format!("slice{}{}", low.is_some(), high.is_some())),
            ExprKind::Unary(op, _) => self.token(unary_token(*op)),
            ExprKind::Binary(op, ..) => self.token(binary_token(*op)),
            ExprKind::Composite { ty, elements } => {
                self.tagged(format!("composite{}", elements.len()), ty.as_deref(), []);
                let is_map = ty.as_ref().is_some_and(|ty| matches!(ty.kind, ExprKind::MapType(..)));
                for element in elements {
                    match element.key.as_ref().and_then(Expr::identifier).filter(|_| !is_map) {
                        Some(field) => self.token(field),
                        None => self.exprs(&element.key),
                    }
                    self.expr(&element.value);
                }
                return false;
            }
            ExprKind::Func(func) => {
                self.func(func);
                return false;
            }
            ExprKind::Nil => self.token("nil"),
            ExprKind::Assert { .. } => self.token("assert"),
            ExprKind::SliceType(_) | ExprKind::ArrayType { .. } => self.token("[]"),
            ExprKind::MapType(..) => self.token("map"),
            _ => self.token("type"),
        }
        true
    }

    fn name(&mut self, meaning: Meaning<'a>) {
        match meaning {
            Meaning::Symbol(symbol) => match &symbol.decl.kind {
                DeclKind::Value { value: Some(value), is_const: true, .. }
                    if matches!(value.kind, ExprKind::Str(_) | ExprKind::Int(_) | ExprKind::Bool(_)) =>
                {
                    self.expr(value)
                }
                _ => {
                    self.symbols.push(symbol);
                    self.token(symbol.name());
                }
            },
            // A fork renames the module.
            Meaning::Library { package, name } => {
                self.token(format!("{}.{name}", self.names.program.own_folder(package).unwrap_or(package.into())))
            }
            Meaning::Import(name) | Meaning::Undeclared(name) => self.token(name),
        }
    }
}

fn labelled(keyword: &str, label: &Option<Name>) -> String {
    match label {
        Some(label) => format!("{keyword}Some({})", quoted(label)),
        None => format!("{keyword}None"),
    }
}

/// Escapes are as in a Rust string: `\n`, `\"`, and `\u{1b}` for whatever else does not print by itself.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '\'' => quoted.push(letter),
            _ => quoted.extend(letter.escape_debug()),
        }
    }
    quoted + "\""
}

fn unary_token(op: UnaryOp) -> &'static str {
    match op {
        UnaryOp::Not => "Not",
        UnaryOp::Plus => "Plus",
        UnaryOp::Negate => "Negate",
        UnaryOp::Complement => "Complement",
        UnaryOp::Address => "Address",
        UnaryOp::Star => "Star",
        UnaryOp::Receive => "Receive",
    }
}

fn binary_token(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::And => "And",
        BinaryOp::Or => "Or",
        BinaryOp::Equal => "Equal",
        BinaryOp::NotEqual => "NotEqual",
        BinaryOp::Less => "Less",
        BinaryOp::LessOrEqual => "LessOrEqual",
        BinaryOp::Greater => "Greater",
        BinaryOp::GreaterOrEqual => "GreaterOrEqual",
        BinaryOp::Add => "Add",
        BinaryOp::Subtract => "Subtract",
        BinaryOp::Multiply => "Multiply",
        BinaryOp::Divide => "Divide",
        BinaryOp::Remainder => "Remainder",
        BinaryOp::ShiftLeft => "ShiftLeft",
        BinaryOp::ShiftRight => "ShiftRight",
        BinaryOp::BitAnd => "BitAnd",
        BinaryOp::BitOr => "BitOr",
        BinaryOp::BitXor => "BitXor",
        BinaryOp::BitClear => "BitClear",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::{GoFiles, Program};
    use crate::source::Snapshot;

    /// A failure means that users' files would no longer match. Mend the encoding, and leave these as they are.
    #[test]
    fn fingerprints_never_change() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("util")).unwrap();
        std::fs::write(root.path().join("go.mod"), "module example.test").unwrap();
        std::fs::write(root.path().join("util/sample.go"), include_str!("every_syntax.go")).unwrap();

        let snapshot = Snapshot::open(root.path(), None, |_| true, &Default::default()).unwrap();
        let files = GoFiles::default();
        let program = Program::new(&snapshot, &files);
        let names = Resolver::new(&program);

        for (name, fingerprint) in [
            ("sampleTable", "147ac0925307"),
            ("sampleType", "e32d2c9cb10a"),
            ("sampleOperators", "cd08534f26de"),
            ("sampleLiterals", "872f13ccae7d"),
            ("sampleExpressions", "055e5d30ac67"),
            ("sampleStatements", "fd0c97148f31"),
            ("sampleLabels", "dea4c3e5db34"),
        ] {
            let symbol = program.package("util").find("", name).unwrap();
            assert_eq!(Normalised::of(&names, symbol).fingerprint(), fingerprint, "{name}");
        }
        assert_eq!(program.syntax_errors(), []);
    }
}
