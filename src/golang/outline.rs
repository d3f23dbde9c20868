//! Cuts a file into its top-level declarations without parsing it.
//!
//! The outline only rules parts out: it says which names a part may declare, and the parser says what it does.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Declares {
    Package,
    Imports,
    Func,
    Method,
    Types,
    Values,
}

#[derive(Debug)]
pub struct OutlinePart {
    pub declares: Declares,
    pub bytes: Range<usize>,
    pub line: u32,
    pub names: Vec<Range<usize>>,
    /// The name of a method's receiver type.
    pub receiver: Range<usize>,
}

pub struct Outline {
    pub parts: Vec<OutlinePart>,
    /// False when a bracket, string or comment is left open, as in a file that is being edited.
    pub is_balanced: bool,
}

pub fn outline(text: &str) -> Outline {
    let bytes = text.as_bytes();
    let (mut parts, is_balanced) = scan(bytes, 0..bytes.len());
    if !is_balanced {
        // Nesting cannot be trusted, so start afresh wherever a declaration begins a line.
        let line_starts = [0].into_iter().chain(memchr_iter(b'\n', bytes).map(|newline| newline + 1));
        let mut starts: Vec<_> = line_starts.filter(|&at| keyword(&bytes[at..word_end(bytes, at)]).is_some()).collect();
        starts.push(bytes.len());
        parts = starts.windows(2).flat_map(|pair| scan(bytes, pair[0]..pair[1]).0).collect();
    }
    let (mut line, mut counted) = (1, 0);
    for part in &mut parts {
        line += memchr_iter(b'\n', &bytes[counted..part.bytes.start]).count() as u32;
        (part.line, counted) = (line, part.bytes.start);
    }
    Outline { parts, is_balanced }
}

fn keyword(word: &[u8]) -> Option<Declares> {
    Some(match word {
        b"package" => Declares::Package,
        b"import" => Declares::Imports,
        b"func" => Declares::Func,
        b"type" => Declares::Types,
        b"var" | b"const" => Declares::Values,
        _ => return None,
    })
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

pub(super) fn starts_name(byte: u8) -> bool {
    is_word(byte) && !byte.is_ascii_digit()
}

pub(super) fn word_end(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|&&byte| is_word(byte)).count()
}

/// Where the comment that starts at `at` ends. One that is never closed ends past the text.
pub(super) fn comment_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes.get(at..at + 2)? {
        b"//" => Some(memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length)),
        b"/*" => Some(memmem::find(&bytes[at + 2..], b"*/").map_or(bytes.len() + 1, |length| at + length + 4)),
        _ => None,
    }
}

/// Where the string or rune that starts at `at` ends. One that is never closed ends past the text.
pub(super) fn literal_end(bytes: &[u8], at: usize) -> usize {
    let quote = bytes[at];
    let mut next = at + 1;
    while let Some(length) = bytes.get(next..).and_then(|rest| memchr::memchr2(quote, b'\\', rest)) {
        next += length + 1;
        match bytes[next - 1] {
            b'\\' => next += usize::from(quote != b'`'),
            _ => return next,
        }
    }
    bytes.len() + 1
}

/// Where the bracket that opens at `at` closes, or past the text. Most of a file goes through this loop alone.
fn bracket_end(bytes: &[u8], mut at: usize) -> usize {
    const MATTERS: [bool; 256] = {
        let (mut table, mut marks) = ([false; 256], b"()[]{}\"'`/".as_slice());
        while let [mark, rest @ ..] = marks {
            (table[*mark as usize], marks) = (true, rest);
        }
        table
    };
    let mut depth = 0_usize;
    while let Some(skipped) = bytes.get(at..).and_then(|rest| rest.iter().position(|&byte| MATTERS[byte as usize])) {
        at += skipped;
        match bytes[at] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 1 => return at + 1,
            b')' | b']' | b'}' => depth -= 1,
            b'"' | b'\'' | b'`' => at = literal_end(bytes, at) - 1,
            _ => at = comment_end(bytes, at).map_or(at, |end| end - 1),
        }
        at += 1;
    }
    bytes.len() + 1
}

/// What the next word would be.
#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Keyword,
    /// Straight after a keyword: a name, a receiver or a group.
    Opening,
    Name,
    Nothing,
}

fn scan(bytes: &[u8], range: Range<usize>) -> (Vec<OutlinePart>, bool) {
    let (bytes, mut at) = (&bytes[..range.end], range.start);
    let mut parts: Vec<OutlinePart> = Vec::new();
    let (mut expect, mut in_group, mut is_balanced) = (Expect::Keyword, false, true);
    // Whether a line break here would end the statement, by Go's rule for semicolons.
    let mut may_end = false;

    while at < bytes.len() {
        let (start, byte) = (at, bytes[at]);
        if let Some(end) = comment_end(bytes, at) {
            at = end;
            continue;
        }

        at += 1;
        let expected = expect;
        match byte {
            b';' | b'\n' if may_end => {
                (expect, may_end) = (if in_group { Expect::Name } else { Expect::Keyword }, false);
                continue;
            }
            b' ' | b'\t' | b'\r' | b'\n' => continue,
            b'"' | b'\'' | b'`' => at = literal_end(bytes, start),
            b'(' | b'[' | b'{' => at = bracket_end(bytes, start),
            b')' if in_group => in_group = false,
            b')' | b']' | b'}' => is_balanced = false,
            _ if is_word(byte) => at = word_end(bytes, start),
            _ => {}
        }
        may_end = is_word(byte) || b"\"'`([{)".contains(&byte);
        expect = Expect::Nothing;

        let token = start..at.min(bytes.len());
        if let Some(declares) =
            keyword(&bytes[token.clone()]).filter(|&found| expected == Expect::Keyword || found == Declares::Types)
        {
            parts.push(OutlinePart { declares, bytes: token, line: 0, names: Vec::new(), receiver: 0..0 });
            (expect, may_end) = (Expect::Opening, false);
            continue;
        }

        let Some(part) = parts.last_mut() else { continue };
        part.bytes.end = token.end;
        match (expected, byte, part.declares) {
            (Expect::Opening, b'(', Declares::Func) => {
                (part.declares, part.receiver, expect) = (Declares::Method, receiver_type(bytes, token), Expect::Name);
            }
            (Expect::Opening, b'(', Declares::Types | Declares::Values) => {
                (at, in_group, expect, may_end) = (start + 1, true, Expect::Name, false);
            }
            (_, b',', Declares::Values) => expect = Expect::Name,
            (Expect::Opening | Expect::Name, ..) if is_word(byte) => part.names.push(token),
            _ => {}
        }
    }

    (parts, is_balanced && !in_group && at == bytes.len())
}

/// The type's name in `(r *Type[T])`.
fn receiver_type(bytes: &[u8], list: Range<usize>) -> Range<usize> {
    let inside = &bytes[list.clone()];
    let inside = &inside[..memchr(b'[', inside).unwrap_or(inside.len())];
    let end = inside.iter().rposition(|&byte| is_word(byte)).map_or(0, |last| last + 1);
    let start = inside[..end].iter().rposition(|&byte| !is_word(byte)).map_or(0, |before| before + 1);
    list.start + start..list.start + end
}
