//! Turns tree-sitter's nodes into [`super::syntax`], resolving local names on the way.

mod decl;
mod expr;
mod stmt;

use std::sync::Arc;

use tree_sitter::{Node, TreeCursor};

use super::file::SyntaxError;
use super::parse::{first_error_row, parse};
use super::syntax::*;

/// Keeps every recursion over the result within a thread's stack.
const NESTING_LIMIT: u32 = 200;

#[derive(Default)]
pub struct Lowered {
    pub imports: Vec<Import>,
    pub decls: Vec<Decl>,
    pub error: Option<SyntaxError>,
}

/// `text` is a part of a file that starts on `first_line`, at byte `offset`.
pub fn lower(text: &str, first_line: u32, offset: usize) -> Lowered {
    let Some(tree) = parse(text) else {
        return Lowered {
            error: Some(SyntaxError { line: first_line, what: "the parser gave up" }),
            ..Lowered::default()
        };
    };
    let mut lowering = Lowering {
        text,
        first_line,
        offset: offset as u32,
        cursor: tree.walk(),
        scope: Vec::new(),
        reassigned: Vec::new(),
        iota: 0,
        depth: 0,
        output: Lowered::default(),
    };
    lowering.top_level(tree.root_node());
    let mut output = lowering.output;
    if let Some(row) = first_error_row(&tree, text) {
        // A missing token can be placed on a blank line, which makes a poor citation.
        let written = text.lines().take(row + 1).enumerate().filter(|(_, line)| !line.trim().is_empty());
        let line = first_line + written.last().map_or(0, |(row, _)| row as u32);
        output.error = Some(SyntaxError { line, what: "syntax error" });
    }
    output
}

struct Lowering<'t> {
    text: &'t str,
    first_line: u32,
    offset: u32,
    cursor: TreeCursor<'t>,
    /// The names in scope, innermost last.
    scope: Vec<(&'t str, Binding)>,
    reassigned: Vec<bool>,
    iota: i64,
    depth: u32,
    output: Lowered,
}

#[derive(Clone)]
enum Binding {
    Variable(Slot),
    Type(Arc<Expr>),
    TypeParameter,
}

/// The children of a node that are named or fill a field, each with its field's name or "".
struct Children<'t>(Vec<(&'t str, Node<'t>)>);

impl<'t> Children<'t> {
    fn field(&self, name: &'static str) -> Option<Node<'t>> {
        self.fields(name).next()
    }

    fn fields(&self, name: &'static str) -> impl Iterator<Item = Node<'t>> {
        self.0.iter().filter(move |(field, node)| *field == name && node.kind() != ",").map(|(_, node)| *node)
    }

    fn unnamed(&self) -> impl Iterator<Item = Node<'t>> {
        self.fields("")
    }
}

impl<'t> Lowering<'t> {
    fn children(&mut self, node: Node<'t>) -> Children<'t> {
        let mut children = Vec::new();
        self.cursor.reset(node);
        let mut has_child = self.cursor.goto_first_child();
        while has_child {
            let (child, field) = (self.cursor.node(), self.cursor.field_name());
            if (child.is_named() || field.is_some()) && !child.is_extra() {
                children.push((field.unwrap_or_default(), child));
            }
            has_child = self.cursor.goto_next_sibling();
        }
        Children(children)
    }

    /// The members of a list node, which may be absent.
    fn members(&mut self, list: Option<Node<'t>>) -> Vec<Node<'t>> {
        list.map(|list| self.children(list).unnamed().collect()).unwrap_or_default()
    }

    fn source(&self, node: Node<'t>) -> &'t str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn source_of(&self, node: Option<Node<'t>>) -> &'t str {
        node.map_or("", |node| self.source(node))
    }

    fn line(&self, node: Node<'t>) -> u32 {
        self.first_line + node.start_position().row as u32
    }

    fn span(&self, node: Node<'t>) -> Span {
        Span {
            line: self.line(node),
            start: self.offset + node.start_byte() as u32,
            end: self.offset + node.end_byte() as u32,
        }
    }

    fn declare(&mut self, name: &'t str) -> Option<Slot> {
        if matches!(name, "_" | "") {
            return None;
        }
        let slot = self.reassigned.len() as Slot;
        self.reassigned.push(false);
        self.scope.push((name, Binding::Variable(slot)));
        Some(slot)
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = lower(self);
        self.scope.truncate(outer);
        result
    }

    /// `None` once the nesting limit is passed.
    fn nested<T>(&mut self, node: Node<'t>, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == NESTING_LIMIT {
            self.output.error = Some(SyntaxError { line: self.line(node), what: "nested more than 200 deep" });
            return None;
        }
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        Some(result)
    }

    /// Notes that the variable at the root of `x.f[i]` can change.
    fn mark_reassigned(&mut self, target: &Expr) {
        match &target.kind {
            ExprKind::Local(slot, _) => self.reassigned[*slot as usize] = true,
            ExprKind::Select(inner, _) | ExprKind::Index(inner, _) => self.mark_reassigned(inner),
            _ => {}
        }
    }
}
