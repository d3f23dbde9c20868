//! Runs tree-sitter on one part of a file.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{LazyLock, Once};

use memchr::{memchr, memchr_iter, memmem};
use tree_sitter::{Allocator, Language, Parser, Point, Query, QueryCursor, StreamingIterator, Tree, TreeCursor};

use super::outline::{comment_end, literal_end};

pub struct Parsed {
    tree: Tree,
    text: Condensed,
}

/// A node with its names looked up. Tree-sitter would check them for UTF-8 at each use.
#[derive(Clone, Copy)]
pub struct Node<'t> {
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

impl Parsed {
    pub fn new(text: &str) -> Option<Self> {
        let mut text = Condensed::new(text);
        text.hide_new(|argument| !starts_like_a_type(argument));
        let mut tree = parse(&text.text)?;
        if tree.root_node().has_error() {
            // `new([]int{1})` starts like a type, too.
            text.hide_new(|_| true);
            tree = parse(&text.text).filter(|retried| !retried.root_node().has_error()).unwrap_or(tree);
        }
        Some(Self { tree, text })
    }

    pub fn root(&self) -> Node<'_> {
        Node::new(self.tree.root_node(), None)
    }

    pub fn cursor(&self) -> TreeCursor<'_> {
        self.tree.walk()
    }

    /// Where a node is in the original text.
    pub fn bytes(&self, node: Node) -> Range<usize> {
        self.text.original(node.raw.start_position())..self.text.original(node.raw.end_position())
    }

    /// The row, from 0, of the first syntax error.
    pub fn first_error_row(&self) -> Option<usize> {
        static ERRORS: LazyLock<Query> = LazyLock::new(|| {
            Query::new(&LANGUAGE, include_str!("../../queries/syntax_errors.scm")).expect("the query fits the grammar")
        });
        self.tree.root_node().has_error().then(|| {
            let mut cursor = QueryCursor::new();
            let mut found = cursor.matches(&ERRORS, self.tree.root_node(), self.text.text.as_bytes());
            found.next().map_or(0, |error| error.captures()[0].node.start_position().row)
        })
    }
}

impl<'t> Node<'t> {
    fn new(raw: tree_sitter::Node<'t>, field: Option<&'static str>) -> Self {
        Self { raw, kind: KINDS.get(raw.kind_id() as usize).unwrap_or(&"ERROR"), field }
    }

    pub fn kind(self) -> &'static str {
        self.kind
    }

    pub fn first_row(self) -> u32 {
        self.raw.start_position().row as u32
    }

    pub fn last_row(self) -> u32 {
        self.raw.end_position().row as u32
    }

    /// Whether it is an assignment with `:=`.
    pub fn declares(self) -> bool {
        self.kind == "short_var_declaration" || self.raw.child(1).is_some_and(|operator| operator.kind() == ":=")
    }

    /// Those that are named, and the operator.
    pub fn children(self, cursor: &mut TreeCursor<'t>) -> Vec<Self> {
        let mut children = Vec::with_capacity(4);
        let has_operator = matches!(self.kind, "unary_expression" | "binary_expression" | "assignment_statement");
        cursor.reset(self.raw);
        let mut has_child = cursor.goto_first_child();
        while has_child {
            let child = cursor.node();
            if (has_operator || child.is_named()) && !child.is_extra() {
                children.push(Self::new(child, cursor.field_id().and_then(|id| FIELDS[id.get() as usize])));
            }
            has_child = cursor.goto_next_sibling();
        }
        children
    }
}

/// A text without its indentation and `//` comments, which are a third of the bytes. Its rows are the original's.
struct Condensed {
    text: String,
    /// Where in the original each row starts, after its indentation.
    row_starts: Vec<usize>,
}

impl Condensed {
    fn new(original: &str) -> Self {
        let bytes = original.as_bytes();
        let mut this = Self { text: String::with_capacity(bytes.len() + 1), row_starts: vec![0] };
        let mut at = 0;
        while let Some(length) = bytes[at..].iter().position(|byte| b"\n/\"'`".contains(byte)) {
            let mark = at + length;
            if bytes[mark..].starts_with(b"//") {
                this.text.push_str(&original[at..mark]);
                at = memchr(b'\n', &bytes[mark..]).map_or(bytes.len(), |length| mark + length);
                continue;
            }
            let end = match bytes[mark] {
                b'\n' => mark + 1,
                b'/' => comment_end(bytes, mark).unwrap_or(mark + 1).min(bytes.len()),
                _ => literal_end(bytes, mark).min(bytes.len()),
            };
            this.text.push_str(&original[at..end]);
            if bytes[mark] == b'\n' {
                at = end + bytes[end..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
                this.row_starts.push(at);
            } else {
                this.row_starts.extend(memchr_iter(b'\n', &bytes[mark..end]).map(|newline| mark + newline + 1));
                at = end;
            }
        }
        this.text.push_str(&original[at..]);
        // The grammar wants a line break after a last declaration.
        this.text.push('\n');
        this.row_starts.push(bytes.len());
        this
    }

    fn original(&self, point: Point) -> usize {
        self.row_starts[point.row] + point.column
    }

    /// The grammar predates Go 1.26's `new(expr)`. Under another name of the same length it is an ordinary call,
    /// and names are read from the original text.
    fn hide_new(&mut self, takes_a_value: impl Fn(&str) -> bool) {
        static NEW: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new("new("));
        for start in Vec::from_iter(NEW.find_iter(self.text.as_bytes())) {
            if takes_a_value(self.text[start + 4..].trim_start()) {
                self.text.replace_range(start..start + 3, "neW");
            }
        }
    }
}

fn starts_like_a_type(text: &str) -> bool {
    ["[", "*", "map[", "chan ", "func(", "struct{", "struct {", "interface{"]
        .iter()
        .any(|start| text.starts_with(start))
}

fn parse(text: &str) -> Option<Tree> {
    thread_local! {
        static PARSER: RefCell<Parser> = RefCell::new(new_parser());
    }
    PARSER.with_borrow_mut(|parser| parser.parse(text, None))
}

fn new_parser() -> Parser {
    static ALLOCATOR: Once = Once::new();
    ALLOCATOR.call_once(|| {
        use mimalloc::sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
        let allocator = Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
        // SAFETY: every use of tree-sitter starts with a parser, and none exists until this has returned.
        unsafe { tree_sitter::set_allocator(Some(allocator)) };
    });
    let mut parser = Parser::new();
    parser.set_language(&LANGUAGE).expect("the grammar fits the runtime");
    parser
}
