//! Statements, and the scopes that they open.

use std::sync::Arc;

use super::expr::binary_op;
use super::{Children, LocalName, Lowering};
use crate::golang::parse::TreeNode;
use crate::golang::syntax::*;

impl<'t> Lowering<'t> {
    /// Lowers the statements inside a block or a case. `block_start` is where its names begin in the scope.
    pub fn statements(&mut self, holder: Option<TreeNode<'t>>, block_start: usize, out: &mut Vec<Stmt>) {
        let list = self.members(holder).into_iter().find(|node| node.kind() == "statement_list");
        for node in self.members(list) {
            self.statement(node, None, block_start, out);
        }
    }

    fn block(&mut self, holder: Option<TreeNode<'t>>) -> Block {
        let mut out = Vec::new();
        self.scoped(|this| this.statements(holder, this.scope.len(), &mut out));
        out.into()
    }

    /// A statement that is a block of its own: an initializer, an update, an `else`.
    fn alone(&mut self, node: Option<TreeNode<'t>>, out: &mut Vec<Stmt>) {
        if let Some(node) = node {
            self.statement(node, None, self.scope.len(), out);
        }
    }

    fn statement(&mut self, node: TreeNode<'t>, label: Option<&str>, block_start: usize, out: &mut Vec<Stmt>) {
        self.nested(node, |this| {
            let parts = this.children(node);
            let lowered = this.simple(node, &parts, block_start, out);
            let lowered =
                lowered.or_else(|| this.scoped(|this| this.control(node, &parts, label.map(Name::from), out)));
            out.extend(lowered);
        });
    }

    fn simple(
        &mut self,
        node: TreeNode<'t>,
        parts: &Children<'t>,
        block_start: usize,
        out: &mut Vec<Stmt>,
    ) -> Option<Stmt> {
        let part = |this: &mut Self, field| this.required(parts.field(field), node);
        let label = |this: &Self| parts.field("").map(|label| this.source(label).into());
        match node.kind() {
            "expression_statement" => return Some(Stmt::Expr(part(self, ""))),
            "go_statement" => return Some(Stmt::Go(part(self, ""))),
            "defer_statement" => return Some(Stmt::Defer(part(self, ""))),
            "send_statement" => return Some(Stmt::Send { channel: part(self, "channel"), value: part(self, "value") }),
            "return_statement" => {
                return Some(Stmt::Return { values: self.exprs(parts.field("")) });
            }
            "break_statement" => return Some(Stmt::Break(label(self))),
            "continue_statement" => return Some(Stmt::Continue(label(self))),
            "fallthrough_statement" => return Some(Stmt::Fallthrough),
            "goto_statement" => return Some(Stmt::Goto { line: self.line(node) }),
            "inc_statement" | "dec_statement" => {
                let op = if node.kind() == "inc_statement" { BinaryOp::Add } else { BinaryOp::Subtract };
                let target = part(self, "");
                self.mark_reassigned(&target);
                return Some(Stmt::Update {
                    target,
                    op,
                    value: Expr { kind: ExprKind::Int(1), span: self.span(node) },
                });
            }
            "assignment_statement" | "short_var_declaration" | "receive_statement" => {
                return self.assignment(node, parts, block_start);
            }
            "labeled_statement" => {
                self.statement(parts.field("")?, Some(self.source_of(parts.field("label"))), block_start, out)
            }
            "var_declaration" | "const_declaration" => self.local_values(node, out),
            "type_declaration" => {
                for spec in parts.unnamed() {
                    let (name, definition, _) = self.type_spec(spec);
                    self.scope.push((name, LocalName::Type(Arc::new(definition))));
                }
            }
            "block" => out.extend(self.block(Some(node))),
            _ => {}
        }
        None
    }

    fn assignment(&mut self, node: TreeNode<'t>, parts: &Children<'t>, block_start: usize) -> Option<Stmt> {
        let right = parts.field("right")?;
        let values =
            if right.kind() == "expression_list" { self.exprs(Some(right)) } else { [self.expr(right)].into() };
        let targets = self.targets(node, parts, block_start);
        let Some(op) = self.source_of(parts.field("operator")).strip_suffix('=').and_then(binary_op) else {
            return Some(Stmt::Assign { targets, ty: None, values });
        };
        let AssignTarget::Existing(target) = targets.into_iter().next()? else { return None };
        Some(Stmt::Update { target, op, value: values.into_iter().next()? })
    }

    /// The left side of `=` or `:=`.
    fn targets(&mut self, node: TreeNode<'t>, parts: &Children<'t>, block_start: usize) -> List<AssignTarget> {
        let declares = node.declares();
        let nodes = self.members(parts.field("left"));
        nodes.into_iter().map(|node| self.target(node, declares, block_start)).collect()
    }

    fn target(&mut self, node: TreeNode<'t>, declares: bool, block_start: usize) -> AssignTarget {
        let name = self.source(node);
        if name == "_" || declares && !self.scope[block_start..].iter().any(|(declared, _)| *declared == name) {
            return self.new_variable(node);
        }

        let existing = self.expr(node);
        self.mark_reassigned(&existing);
        AssignTarget::Existing(existing)
    }

    fn new_variable(&mut self, name: TreeNode<'t>) -> AssignTarget {
        self.declare(self.source(name)).map_or(AssignTarget::Discard, AssignTarget::New)
    }

    fn local_values(&mut self, declaration: TreeNode<'t>, out: &mut Vec<Stmt>) {
        for (iota, spec) in self.value_specs(declaration).into_iter().enumerate() {
            self.iota = iota as i64;
            let ty = spec.ty.map(|ty| self.expr(ty));
            let values = spec.values.iter().map(|value| self.expr(*value)).collect();
            let targets = spec.names.iter().map(|name| self.new_variable(*name)).collect();
            out.push(Stmt::Assign { targets, ty, values });
        }
    }

    fn control(
        &mut self,
        node: TreeNode<'t>,
        parts: &Children<'t>,
        label: Option<Name>,
        out: &mut Vec<Stmt>,
    ) -> Option<Stmt> {
        self.alone(parts.field("initializer"), out);
        Some(match node.kind() {
            "if_statement" => {
                let condition = self.required(parts.field("condition"), node);
                let (then, mut otherwise) = (self.block(parts.field("consequence")), Vec::new());
                self.alone(parts.field("alternative"), &mut otherwise);
                Stmt::If { condition, then, otherwise: otherwise.into() }
            }
            "for_statement" => self.for_statement(parts, label, out),
            "expression_switch_statement" => {
                let subject = parts.field("value").map(|subject| self.expr(subject));
                Stmt::Switch { label, subject, cases: self.cases(parts) }
            }
            "type_switch_statement" => {
                let subject = self.required(parts.field("value"), node);
                let alias = self.declare(self.source_of(parts.field("alias")));
                Stmt::TypeSwitch { label, subject, alias, cases: self.cases(parts) }
            }
            "select_statement" => {
                Stmt::Select { label, cases: parts.unnamed().map(|case| self.communication(case)).collect() }
            }
            _ => return None,
        })
    }

    fn for_statement(&mut self, parts: &Children<'t>, label: Option<Name>, out: &mut Vec<Stmt>) -> Stmt {
        let (mut condition, mut update) = (parts.field(""), Vec::new());
        let mut declared = self.reassigned.len() as Slot..0;
        if let Some(head) = condition {
            let clause = self.children(head);
            if head.kind() == "range_clause" {
                let over = self.required(clause.field("right"), head);
                let targets = self.targets(head, &clause, self.scope.len());
                return Stmt::Range { label, targets, over, body: self.block(parts.field("body")) };
            }
            if head.kind() == "for_clause" {
                self.alone(clause.field("initializer"), out);
                declared.end = self.reassigned.len() as Slot;
                self.alone(clause.field("update"), &mut update);
                condition = clause.field("condition");
            }
        }
        let condition = condition.map(|condition| self.expr(condition));
        Stmt::For { label, declared, condition, update: update.into(), body: self.block(parts.field("body")) }
    }

    fn cases(&mut self, switch: &Children<'t>) -> List<Case> {
        let case = |node: TreeNode<'t>| {
            let parts = self.children(node);
            let mut tests = self.exprs(parts.field("value")).into_vec();
            tests.extend(parts.fields("type").map(|ty| self.expr(ty)));
            Case { tests: tests.into(), body: self.block(Some(node)) }
        };
        switch.unnamed().map(case).collect()
    }

    fn communication(&mut self, case: TreeNode<'t>) -> Block {
        let mut out = Vec::new();
        self.scoped(|this| {
            let (start, communication) = (this.scope.len(), this.children(case).field("communication"));
            this.alone(communication, &mut out);
            this.statements(Some(case), start, &mut out);
        });
        out.into()
    }
}
