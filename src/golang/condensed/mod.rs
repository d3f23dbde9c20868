//! The copy of a text that tree-sitter is given: the same syntax on the same rows, in fewer bytes.
//!
//! Its lexer searches Unicode's tables for each letter, and its grammar tries each `a.b` in two ways. So a name is
//! spelt `X`, with or without dots, a string is emptied, and `//` comments and most spaces are left out. Names and
//! values are always read from the original.
//!
//! The grammar also tries each `f(x)` both as a call and as a conversion. Those are lowered alike, so a name that is
//! called may be spelt `0`, which is no type. Where that is wrong the text does not parse, and is spelt plainly.

#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;

use super::outline::{comment_end, is_word, literal_end, starts_name, word_end};

pub struct Condensed {
    pub text: Vec<u8>,
    /// For each byte of the text, what it stands for in the original.
    origins: Vec<Range<u32>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Callees {
    AsNames,
    AsNumbers,
}

impl Condensed {
    pub fn new(original: &str, mut callees: Callees) -> Self {
        let bytes = original.as_bytes();
        let mut this = Self { text: Vec::with_capacity(bytes.len() / 2), origins: Vec::with_capacity(bytes.len() / 2) };

        let mut start = 0;
        while start < bytes.len() {
            let end = piece_end(bytes, start).min(bytes.len());
            match &bytes[start..end] {
                [b'/', b'/', ..] => {}
                [b'\n', ..] => this.push(b'\n', start..start + 1),
                [b' ' | b'\t', ..] if may_fuse(this.text.last(), bytes.get(end)) => this.push(b' ', start..end),
                [b' ' | b'\t', ..] => {}
                [open @ (b'"' | b'`'), inside @ .., close] if open == close && !inside.contains(&b'\n') => {
                    this.push(*open, start..end - 1);
                    this.push(*close, end - 1..end);
                }
                word @ [first, ..] if starts_name(*first) && !is_in_grammar(word) => {
                    let is_number = callees == Callees::AsNumbers && bytes.get(end) == Some(&b'(') && this.may_call();
                    this.push(if is_number { b'0' } else { b'X' }, start..end);
                }
                piece => {
                    // Its methods look like calls.
                    if piece == b"interface" && !bytes[end..].starts_with(b"{}") {
                        callees = Callees::AsNames;
                    }
                    (start..end).for_each(|at| this.push(bytes[at], at..at + 1));
                }
            }
            start = end;
        }

        // The grammar wants a line break after a last declaration.
        this.push(b'\n', start..start);
        this
    }

    /// False where the next name is being declared or selected, or ends a type.
    fn may_call(&self) -> bool {
        let before = self.text.trim_ascii_end();
        match before.last() {
            Some(b')' | b']') => self.text.last() == Some(&b'\n'),
            last => last != Some(&b'.') && !before.ends_with(b"func"),
        }
    }

    fn push(&mut self, byte: u8, origin: Range<usize>) {
        self.text.push(byte);
        self.origins.push(origin.start as u32..origin.end as u32);
    }

    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let origins = self.origins.get(range.start..range.end.max(range.start + 1)).unwrap_or_default();
        let (start, end) = origins.first().zip(origins.last()).map_or((0, 0), |(first, last)| (first.start, last.end));
        let end = if range.is_empty() { start } else { end };
        start as usize..end as usize
    }

    /// The grammar predates Go 1.26's `new(expr)`. Under another name of the same length it is an ordinary call.
    /// `everywhere` includes the calls whose argument starts like a type.
    pub(super) fn hide_new(&mut self, everywhere: bool) {
        static NEW: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new("new("));
        const TYPES: [&str; 8] = ["[", "*", "<-chan", "chan", "func", "interface", "map", "struct"];
        for start in Vec::from_iter(NEW.find_iter(&self.text)) {
            let argument = self.text[start + 4..].trim_ascii_start();
            if everywhere || !TYPES.iter().any(|start| argument.starts_with(start.as_bytes())) {
                self.text[start + 2] = b'W';
            }
        }
    }
}

/// Whether two bytes could be taken for one token without the space between them.
fn may_fuse(before: Option<&u8>, after: Option<&u8>) -> bool {
    let is_like_a_word = |byte: &u8| is_word(*byte) || *byte == b'.';
    before.zip(after).is_some_and(|(a, b)| is_like_a_word(a) == is_like_a_word(b) || *a == b'.' || *b == b'.')
}

/// Go's keywords, and the other words that the grammar spells out.
#[rustfmt::skip]
fn is_in_grammar(word: &[u8]) -> bool {
    matches!(
        word,
        b"break" | b"case" | b"chan" | b"const" | b"continue" | b"default" | b"defer" | b"else" | b"fallthrough"
            | b"for" | b"func" | b"go" | b"goto" | b"if" | b"import" | b"interface" | b"map" | b"package" | b"range"
            | b"return" | b"select" | b"struct" | b"switch" | b"type" | b"var" | b"make" | b"new" | b"_"
    )
}

/// The end of a comment, a literal, a name with its dots, or a run of space.
fn piece_end(bytes: &[u8], start: usize) -> usize {
    let run = |takes: fn(u8) -> bool| start + 1 + bytes[start + 1..].iter().take_while(|&&byte| takes(byte)).count();
    match bytes[start] {
        b'\n' | b' ' | b'\t' => run(|byte| matches!(byte, b' ' | b'\t')),
        b'/' => comment_end(bytes, start).unwrap_or(start + 1),
        b'"' | b'\'' | b'`' => literal_end(bytes, start),
        b'0'..=b'9' => run(|byte| is_word(byte) || byte == b'.'),
        byte if is_word(byte) => {
            let mut end = word_end(bytes, start);
            while matches!(bytes[end..], [b'.', next, ..] if starts_name(next)) {
                end = word_end(bytes, end + 1);
            }
            end
        }
        _ => start + 1,
    }
}
