//! Runs tree-sitter on one part of a file.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::{LazyLock, Once};

use tree_sitter::{Allocator, Language, Parser, Query, QueryCursor, StreamingIterator, Tree};

pub fn parse(text: &str) -> Option<Tree> {
    let tree = parse_exactly(&hide_new(text, |argument| !starts_like_a_type(argument)))?;
    if tree.root_node().has_error() {
        // `new([]int{1})` starts like a type, too.
        let retried = parse_exactly(&hide_new(text, |_| true))?;
        if !retried.root_node().has_error() {
            return Some(retried);
        }
    }
    Some(tree)
}

/// The row, from 0, of the first syntax error.
pub fn first_error_row(tree: &Tree, text: &str) -> Option<usize> {
    static ERRORS: LazyLock<Query> = LazyLock::new(|| {
        Query::new(&language(), include_str!("../../queries/syntax_errors.scm")).expect("the query fits the grammar")
    });
    tree.root_node().has_error().then(|| {
        let mut cursor = QueryCursor::new();
        let mut found = cursor.matches(&ERRORS, tree.root_node(), text.as_bytes());
        found.next().map_or(0, |error| error.captures()[0].node.start_position().row)
    })
}

fn language() -> Language {
    tree_sitter_go::LANGUAGE.into()
}

fn parse_exactly(text: &str) -> Option<Tree> {
    thread_local! {
        static PARSER: RefCell<Parser> = RefCell::new(new_parser());
    }
    // The grammar wants a line break after a last declaration.
    PARSER.with_borrow_mut(|parser| parser.parse(format!("{text}\n"), None))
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
    parser.set_language(&language()).expect("the grammar fits the runtime");
    parser
}

/// The grammar predates Go 1.26's `new(expr)`. Under another name of the same length it is an ordinary call,
/// and names are read from the original text.
fn hide_new(text: &str, takes_a_value: impl Fn(&str) -> bool) -> Cow<'_, str> {
    let mut copy = Cow::Borrowed(text);
    for start in memchr::memmem::find_iter(text.as_bytes(), "new(") {
        if takes_a_value(text[start + 4..].trim_start()) {
            copy.to_mut().replace_range(start..start + 3, "neW");
        }
    }
    copy
}

fn starts_like_a_type(text: &str) -> bool {
    ["[", "*", "map[", "chan ", "func(", "struct{", "struct {", "interface{"]
        .iter()
        .any(|start| text.starts_with(start))
}
