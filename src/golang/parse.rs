//! Runs tree-sitter on one part of a file.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{LazyLock, Once};

use tree_sitter::{Allocator, Language, Parser, Query, QueryCursor, StreamingIterator, Tree, TreeCursor};

use super::condensed::{Callees, Condensed};

pub struct ParseTree {
    tree: Tree,
    text: Condensed,
}

/// A node with its names looked up. Tree-sitter would check them for UTF-8 at each use.
#[derive(Clone, Copy)]
pub struct TreeNode<'t> {
    raw: tree_sitter::Node<'t>,
    kind: &'static str,
    /// The field of its parent that it fills.
    pub field: Option<&'static str>,
}

static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_go::LANGUAGE.into());
static KINDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    (0..LANGUAGE.node_kind_count() as u16).map(|id| LANGUAGE.node_kind_for_id(id).unwrap_or_default()).collect()
});
static FIELDS: LazyLock<Vec<Option<&str>>> =
    LazyLock::new(|| (0..=LANGUAGE.field_count() as u16).map(|id| LANGUAGE.field_name_for_id(id)).collect());

impl ParseTree {
    pub fn new(text: &str) -> Option<Self> {
        let is_whole = |parsed: &Self| !parsed.tree.root_node().has_error();
        Self::attempt(text, Callees::AsNumbers, false)
            .filter(is_whole)
            // `new([]int{1})` starts like a type, too.
            .or_else(|| Self::attempt(text, Callees::AsNames, true).filter(is_whole))
            .or_else(|| Self::attempt(text, Callees::AsNames, false))
    }

    fn attempt(text: &str, callees: Callees, hides_every_new: bool) -> Option<Self> {
        let mut copy = Condensed::new(text, callees);
        copy.hide_new(hides_every_new);
        Self::from_copy(copy)
    }

    pub(super) fn from_copy(text: Condensed) -> Option<Self> {
        Some(Self { tree: parse(&text.text)?, text })
    }

    pub fn root(&self) -> TreeNode<'_> {
        TreeNode::new(self.tree.root_node(), None)
    }

    pub fn cursor(&self) -> TreeCursor<'_> {
        self.tree.walk()
    }

    /// Where a node is in the original text.
    pub fn bytes(&self, node: TreeNode) -> Range<usize> {
        self.text.original(node.raw.byte_range())
    }

    /// The row, from 0, of the first syntax error.
    pub(super) fn first_error_row(&self) -> Option<usize> {
        static ERRORS: LazyLock<Query> = LazyLock::new(|| {
            Query::new(&LANGUAGE, include_str!("../../queries/syntax_errors.scm")).expect("the query fits the grammar")
        });
        self.tree.root_node().has_error().then(|| {
            let mut cursor = QueryCursor::new();
            let mut found = cursor.matches(&ERRORS, self.tree.root_node(), &self.text.text[..]);
            found.next().map_or(0, |error| error.captures()[0].node.start_position().row)
        })
    }
}

impl<'t> TreeNode<'t> {
    fn new(raw: tree_sitter::Node<'t>, field: Option<&'static str>) -> Self {
        Self { raw, kind: KINDS.get(raw.kind_id() as usize).unwrap_or(&"ERROR"), field }
    }

    pub fn kind(self) -> &'static str {
        self.kind
    }

    pub(super) fn first_row(self) -> u32 {
        self.raw.start_position().row as u32
    }

    pub(super) fn last_row(self) -> u32 {
        self.raw.end_position().row as u32
    }

    /// Whether it is an assignment with `:=`.
    pub fn declares(self) -> bool {
        self.kind == "short_var_declaration" || self.raw.child(1).is_some_and(|operator| operator.kind() == ":=")
    }

    /// Those that are named, and the operator.
    pub fn children(self, cursor: &mut TreeCursor<'t>) -> Vec<Self> {
        let has_operator = matches!(self.kind, "unary_expression" | "binary_expression" | "assignment_statement");
        // Each step of a cursor is slow, and so is asking it for a field.
        let has_fields = !self.kind.ends_with("_list")
            && !matches!(
                self.kind,
                "block" | "literal_element" | "literal_value" | "expression_statement" | "return_statement"
            );

        let mut named_left = self.raw.named_child_count();
        let mut children = Vec::with_capacity(named_left + usize::from(has_operator));

        cursor.reset(self.raw);
        let mut has_child = named_left > 0 && cursor.goto_first_child();
        while has_child {
            let child = cursor.node();
            let is_named = child.is_named();
            if (has_operator || is_named) && !child.is_extra() {
                let field = has_fields.then(|| cursor.field_id()).flatten();
                children.push(Self::new(child, field.and_then(|id| FIELDS[id.get() as usize])));
            }
            named_left -= usize::from(is_named);
            has_child = named_left > 0 && cursor.goto_next_sibling();
        }
        children
    }
}

fn parse(text: &[u8]) -> Option<Tree> {
    thread_local! {
        static PARSER: RefCell<Parser> = RefCell::new(new_parser(&LANGUAGE));
    }
    PARSER.with_borrow_mut(|parser| parser.parse(text, None))
}

/// Every parser is made here, for whatever language.
pub fn new_parser(language: &Language) -> Parser {
    static ALLOCATOR: Once = Once::new();
    ALLOCATOR.call_once(|| {
        use mimalloc::sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
        let allocator = Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
        // SAFETY: every use of tree-sitter starts with a parser, and none exists until this has returned.
        unsafe { tree_sitter::set_allocator(Some(allocator)) };
    });
    let mut parser = Parser::new();
    parser.set_language(language).expect("the grammar fits the runtime");
    parser
}
