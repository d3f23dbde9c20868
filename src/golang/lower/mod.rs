//! Turns tree-sitter's nodes into [`super::syntax`], resolving local names on the way.

mod decl;
mod expr;
mod stmt;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tree_sitter::TreeCursor;

use super::error::{ParseFault, SyntaxError};
use super::parse::{ParseTree, TreeNode};
use super::syntax::*;

/// Keeps every recursion over the result within a thread's stack.
pub const NESTING_LIMIT: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub struct Lowered {
    pub decls: Vec<Decl>,
    pub error: Option<SyntaxError>,
}

/// `text` is a part of a file that starts on `first_line`, at byte `offset`.
pub fn lower(text: &str, first_line: u32, offset: usize) -> Lowered {
    match ParseTree::new(text) {
        Some(parsed) => lower_parsed(&parsed, text, first_line, offset),
        None => {
            Lowered { error: Some(SyntaxError { line: first_line, what: ParseFault::Abandoned }), ..Lowered::default() }
        }
    }
}

pub fn lower_parsed(parsed: &ParseTree, text: &str, first_line: u32, offset: usize) -> Lowered {
    let mut lowering = Lowering {
        text,
        first_line,
        offset: offset as u32,
        parsed,
        cursor: parsed.cursor(),
        scope: Vec::new(),
        reassigned: Vec::new(),
        iota: 0,
        depth: 0,
        output: Lowered::default(),
    };
    lowering.top_level(parsed.root());

    let mut output = lowering.output;
    if let Some(row) = parsed.first_error_row() {
        // A missing token can be placed on a blank line, which makes a poor citation.
        let written = text.lines().take(row + 1).enumerate().filter(|(_, line)| !line.trim().is_empty());
        let line = first_line + written.last().map_or(0, |(row, _)| row as u32);
        output.error = Some(SyntaxError { line, what: ParseFault::Syntax });
    }
    output
}

struct Lowering<'t> {
    text: &'t str,
    first_line: u32,
    offset: u32,
    parsed: &'t ParseTree,
    cursor: TreeCursor<'t>,
    /// The names in scope, innermost last.
    scope: Vec<(&'t str, LocalName)>,
    reassigned: Vec<bool>,
    iota: i64,
    depth: usize,
    output: Lowered,
}

#[derive(Clone)]
enum LocalName {
    Variable(Slot),
    Type(Arc<Expr>),
    TypeParameter(usize),
}

struct Children<'t>(Vec<TreeNode<'t>>);

impl<'t> Children<'t> {
    /// An empty name stands for no field.
    fn field(&self, name: &'static str) -> Option<TreeNode<'t>> {
        self.fields(name).next()
    }

    fn fields(&self, name: &'static str) -> impl Iterator<Item = TreeNode<'t>> {
        self.0.iter().filter(move |node| node.field.map_or(name.is_empty(), |field| field == name)).copied()
    }

    fn unnamed(&self) -> impl Iterator<Item = TreeNode<'t>> {
        self.fields("")
    }
}

impl<'t> Lowering<'t> {
    fn children(&mut self, node: TreeNode<'t>) -> Children<'t> {
        Children(node.children(&mut self.cursor))
    }

    /// The members of a list node, which may be absent.
    fn members(&mut self, list: Option<TreeNode<'t>>) -> Vec<TreeNode<'t>> {
        let mut members = list.map(|list| self.children(list).0).unwrap_or_default();
        members.retain(|node| node.field.is_none());
        members
    }

    fn source(&self, node: TreeNode<'t>) -> &'t str {
        self.text.get(self.parsed.bytes(node)).unwrap_or_default()
    }

    fn source_of(&self, node: Option<TreeNode<'t>>) -> &'t str {
        node.map_or("", |node| self.source(node))
    }

    fn line(&self, node: TreeNode<'t>) -> u32 {
        self.first_line + node.first_row()
    }

    fn span(&self, node: TreeNode<'t>) -> Span {
        let bytes = self.parsed.bytes(node);
        Span { line: self.line(node), start: self.offset + bytes.start as u32, end: self.offset + bytes.end as u32 }
    }

    fn declare(&mut self, name: &'t str) -> Option<Slot> {
        if matches!(name, "_" | "") {
            return None;
        }
        let slot = self.reassigned.len() as Slot;
        self.reassigned.push(false);
        self.scope.push((name, LocalName::Variable(slot)));
        Some(slot)
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = lower(self);
        self.scope.truncate(outer);
        result
    }

    /// `None` once the nesting limit is passed.
    fn nested<T>(&mut self, node: TreeNode<'t>, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.has_room(node, 1).then_some(())?;
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        Some(result)
    }

    /// Whether these further levels are within the nesting limit. If not, that is the part's error.
    fn has_room(&mut self, node: TreeNode<'t>, levels: usize) -> bool {
        let has_room = self.depth + levels <= NESTING_LIMIT;
        if !has_room {
            self.output.error = Some(SyntaxError { line: self.line(node), what: ParseFault::TooDeep });
        }
        has_room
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
