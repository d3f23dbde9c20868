//! Go's tokens, found without parsing. They show what code cannot refer to, and whether two texts are the same code.

use std::ops::Range;

use super::outline::{comment_end, is_word, literal_end, starts_name, word_end};

/// Words, literals and single bytes of punctuation. A comment counts only if it is a directive to the compiler.
pub fn tokens(text: &str) -> impl Iterator<Item = (usize, &[u8])> {
    let (bytes, mut next) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let start = next + bytes.get(next..)?.iter().position(|byte| !byte.is_ascii_whitespace())?;
            let comment = (bytes[start] == b'/').then(|| comment_end(bytes, start)).flatten();
            next = comment.unwrap_or_else(|| match bytes[start] {
                b'"' | b'`' | b'\'' => literal_end(bytes, start),
                byte if is_word(byte) => word_end(bytes, start),
                _ => start + 1,
            });
            let token = &bytes[start..next.min(bytes.len())];
            if comment.is_none() || token.starts_with(b"//go:") {
                return Some((start, token));
            }
        }
    })
}

/// Each string literal's place and value.
pub fn strings(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let literals = tokens(text)
        .filter(|(_, token)| matches!(token[0], b'"' | b'`'))
        .map(|(start, token)| start..start + token.len());
    literals.filter_map(|range| Some((range.clone(), super::literal::string(text.get(range)?)?)))
}

/// A name as it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mention<'t> {
    Bare(&'t [u8]),
    /// After a dot, with the word before the dot if there is one.
    Selected(Option<&'t [u8]>, &'t [u8]),
}

pub fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    let mut earlier: [&[u8]; 2] = [b" ", b" "];
    tokens(text).filter_map(move |(_, token)| {
        let [before, last] = std::mem::replace(&mut earlier, [b" ", token]);
        earlier[0] = last;
        let is_name = |word: &[u8]| starts_name(word[0]);
        is_name(token).then(|| {
            if last == b"." && before != b"." {
                Mention::Selected(Some(before).filter(|word| is_name(word)), token)
            } else {
                Mention::Bare(token)
            }
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_layout_make_no_difference() {
        let of = |text| tokens(text).map(|(_, token)| token).collect::<Vec<_>>();
        assert_eq!(of("a/b // c\r\n\t+ \"// d\" /* e */"), of("a / b + \"// d\""));
        assert_ne!(of("//go:noinline\nfunc f()"), of("func f()"));
    }

    #[test]
    fn a_selected_name_is_told_from_a_bare_one() {
        let found: Vec<_> = mentions("f(1, \"g\").h.\n i(...j)").collect();
        assert_eq!(
            found,
            [
                Mention::Bare(b"f"),
                Mention::Selected(None, b"h"),
                Mention::Selected(Some(b"h"), b"i"),
                Mention::Bare(b"j")
            ]
        );
    }
}
