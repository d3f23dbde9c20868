//! Runs tree-sitter on a script.

use std::cell::RefCell;
use std::iter::repeat_n;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::golang::new_parser;
use crate::manifest::partial::Partial;

// The parser's work grows with the square of a pipeline's length, and of the length of text that does not parse.
pub const SCRIPT_LIMIT: usize = 32 << 10;
/// Pipes and parentheses.
pub const OPERATOR_LIMIT: usize = 1000;
/// Reports of progress after a syntax error. One comes every hundred steps.
const RECOVERY_LIMIT: usize = 50;

/// `None` for a script that is past a limit.
pub fn parse(script: &Partial) -> Option<Tree> {
    thread_local! {
        static PARSER: RefCell<Parser> = RefCell::new(new_parser(&tree_sitter_bash::LANGUAGE.into()));
    }
    if script.as_str().len() > SCRIPT_LIMIT || script.as_str().matches(['|', '(']).count() > OPERATOR_LIMIT {
        return None;
    }

    let (text, mut recoveries) = (masked(script), 0);
    let mut on_progress = |state: &ParseState| {
        recoveries += usize::from(state.has_error());
        if recoveries > RECOVERY_LIMIT { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    PARSER.with_borrow_mut(|parser| {
        // It would go on with a parse that was broken off.
        parser.reset();
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        parser.parse_with_options(&mut |offset, _| text.get(offset..).unwrap_or_default(), None, Some(options))
    })
}

/// The copy that the parser sees, with the same offsets. Words are read from the original.
fn masked(script: &Partial) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (piece, is_known) in script.pieces() {
        if is_known { bytes.extend(piece.bytes()) } else { bytes.extend(repeat_n(b'.', piece.len())) }
    }
    bytes.push(b'\n');

    // The grammar misreads these, so they too are made plain.
    for position in 0..bytes.len() {
        match &mut bytes[position..] {
            // It takes an escaped blank for white space. The others are hidden from the rules here.
            [escape @ b'\\', escaped @ (b' ' | b'\t' | b'\\' | b'$'), ..] => [*escape, *escaped] = *b"..",
            // After a word that ends with its line, it takes the `2` of `2>` for a word.
            [escape @ b'\\', end @ b'\n', blank @ (b' ' | b'\t'), ..] => [*escape, *end, *blank] = *b" \\\n",
            // To a shell, a carriage return is a part of a word.
            [character @ b'\r', ..] => *character = b'.',
            // It loses `$NAME` in the middle of a word.
            [dollar @ b'$', name, ..] if name.is_ascii_alphanumeric() || b"_@*#?$!-".contains(name) => {
                [*dollar, *name] = *b"__";
            }
            _ => {}
        }
    }
    bytes
}

/// The offset of the first syntax error.
pub fn first_error(tree: &Tree) -> Option<usize> {
    let faulty = std::iter::successors(Some(tree.root_node()).filter(Node::has_error), |node| {
        node.children(&mut node.walk()).find(Node::has_error)
    });
    faulty.last().map(|node| node.start_byte())
}

/// Keywords and operators included, and comments left out.
pub fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

pub fn named_children(node: Node) -> Vec<Node> {
    children(node).into_iter().filter(Node::is_named).collect()
}

pub fn in_field<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(field, &mut node.walk()).collect()
}
