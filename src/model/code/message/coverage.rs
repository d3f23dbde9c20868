//! How much of a message one string or format accounts for.

use std::ops::Range;

use crate::golang::format_fragments;

/// A fixed part shorter than this says nothing of where a longer message came from.
pub const PART_LENGTH: usize = 10;

/// Where a format's fixed parts stand in `message`, in order, and whether the format is all of it.
pub fn coverage(format: &str, message: &str) -> Option<(Vec<Range<usize>>, bool)> {
    let format = format.trim_end();
    // Most literals fail here, before anything is allocated.
    let fixed = &format[..memchr::memchr(b'%', format.as_bytes()).unwrap_or(format.len())];
    if format.len() < 3 || !message.contains(fixed) {
        return None;
    }

    let (fragments, mut covers, mut from) = (format_fragments(format), Vec::new(), 0);
    for (index, fragment) in fragments.iter().enumerate() {
        let at_end = (index > 0 && index + 1 == fragments.len() && message[from..].ends_with(fragment.as_str()))
            .then(|| message.len() - fragment.len());
        let start = at_end.or_else(|| Some(from + message[from..].find(fragment.as_str())?))?;
        from = start + fragment.len();
        covers.push(start..from);
    }

    let is_whole = covers[0].start == 0 && from == message.len();
    let letters = fragments.iter().flat_map(|fragment| fragment.chars()).filter(|c| c.is_alphanumeric()).count();
    (letters >= if is_whole { 3 } else { PART_LENGTH } && (is_whole || format.contains(' ')))
        .then_some((covers, is_whole))
}

/// Where a format's fixed parts stand in a message that is only a piece of what it prints: its start, or some of its
/// fixed text.
pub fn coverage_of_piece(format: &str, message: &str) -> Option<Vec<Range<usize>>> {
    let message = message.trim_matches(['.', '…', ' ']);
    let covers = match format.contains(message) {
        true => std::iter::once(0..message.len()).collect(),
        false => coverage_of_start(format, message)?,
    };

    let fixed: String = covers.iter().map(|range| &message[range.clone()]).collect();
    (fixed.chars().filter(|c| c.is_alphanumeric()).count() >= PART_LENGTH && fixed.contains(' ')).then_some(covers)
}

fn coverage_of_start(format: &str, message: &str) -> Option<Vec<Range<usize>>> {
    let first = format.split('%').next().filter(|first| !first.is_empty() && message.starts_with(first))?;
    let (mut covers, mut from) = (Vec::new(), 0);

    for fragment in format_fragments(format) {
        let rest = &message[from..];
        if let Some(start) = rest.find(&fragment) {
            covers.push(from + start..from + start + fragment.len());
            from += start + fragment.len();
            continue;
        }

        // The cut is in this fragment or in the value before it. Prose that no fragment follows is another wording.
        let mut lengths = fragment.char_indices().rev().map(|(length, _)| length);
        let begun = lengths.find(|length| rest.ends_with(&fragment[..*length]))?;
        covers.push(message.len() - begun..message.len());
        return (from >= first.len() && (begun > 3 || !rest[..rest.len() - begun].contains(' '))).then_some(covers);
    }
    None
}

/// Whether this many fixed bytes say where a message came from. `%s: %v` matches much from end to end, and says nothing.
pub fn is_telling(length: usize, message: &str) -> bool {
    length * 4 > message.len().min(48)
}

/// Whether a format prints this message, or a longer one that it was cut from.
pub fn prints(format: &str, message: &str) -> bool {
    let whole = coverage(format, message).filter(|(_, is_whole)| *is_whole).map(|(covers, _)| covers);
    let covers = whole.or_else(|| coverage_of_piece(format, message));
    covers.is_some_and(|covers| is_telling(covers.iter().map(ExactSizeIterator::len).sum(), message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_matches_whatever_it_prints() {
        let mut random = fastrand::Rng::with_seed(8);
        let (words, verbs) =
            (["sailed to ", "at 100%% of ", " (", "é knots", ": "], ["%s", "%q", "%-8d", "%+v", "%[1]s", "%.2f"]);
        for _ in 0..500 {
            let (mut format, mut message) = ("ship ".to_owned(), "ship ".to_owned());
            for _ in 0..random.usize(1..5) {
                let (word, value) = (words[random.usize(..words.len())], words[random.usize(..words.len())]);
                format += &format!("{}{word}.", verbs[random.usize(..verbs.len())]);
                message += &format!("{value}{}.", word.replace("%%", "%"));
            }
            assert!(coverage(&format, &message).is_some_and(|(_, is_whole)| is_whole), "{format:?} {message:?}");
        }
        assert_eq!(coverage("ship %s sank", "ship a sailed"), None);
    }

    #[test]
    fn a_message_may_be_cut_anywhere_after_its_first_words() {
        let (format, message) =
            ("Lashed down %d crates on %q, é voilà", "Lashed down 12 crates on \"aurora\", é voilà");
        for (end, _) in message.char_indices().skip(11) {
            assert!(prints(format, &format!("{}...", &message[..end])), "{}", &message[..end]);
        }
        assert!(!prints(format, "Lashed down 12 barrels on deck"));
        assert!(!prints(format, "Lashed"));
    }
}
