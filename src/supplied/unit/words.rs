//! The words of a value in a systemd unit, by "Quoting" in systemd.syntax(7).

use std::iter::Peekable;
use std::str::CharIndices;

/// Each with the offset at which it starts. `None` if a quote is left open.
///
/// The manual lets a quote open only at the start of a word, but systemd takes one anywhere.
pub fn split(text: &str) -> Option<Vec<(usize, String)>> {
    let (mut words, mut rest) = (Vec::new(), text.char_indices().peekable());
    while let Some(&(start, first)) = rest.peek() {
        if first.is_ascii_whitespace() {
            rest.next();
        } else {
            words.push((start, word(&mut rest)?));
        }
    }
    Some(words)
}

fn word(rest: &mut Peekable<CharIndices>) -> Option<String> {
    let (mut word, mut quote) = (String::new(), None);
    while let Some((_, c)) = rest.next_if(|(_, c)| quote.is_some() || !c.is_ascii_whitespace()) {
        match c {
            '\\' => word += &escape(rest),
            '"' | '\'' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => word.push(c),
        }
    }
    quote.is_none().then_some(word)
}

/// What follows a backslash. An escape that is not known stays as it is written.
fn escape(rest: &mut Peekable<CharIndices>) -> String {
    let ahead: String = rest.clone().map(|(_, c)| c).take(9).collect();
    let number = |from, to, radix| Some((char::from_u32(u32::from_str_radix(ahead.get(from..to)?, radix).ok()?)?, to));

    let known = match ahead.chars().next() {
        Some('x') => number(1, 3, 16),
        Some('u') => number(1, 5, 16),
        Some('U') => number(1, 9, 16),
        Some('0'..='7') => number(0, 3, 8),
        letter => letter
            .and_then(|letter| "abfnrtvs\\\"'".find(letter))
            .map(|index| (b"\x07\x08\x0c\n\r\t\x0b \\\"'"[index].into(), 1)),
    };
    match known {
        Some((c, length)) => rest.nth(length - 1).map(|_| c).into_iter().collect(),
        None => ['\\'].into_iter().chain(rest.next().map(|(_, c)| c)).collect(),
    }
}
