//! Hides `{{placeholders}}` from the YAML parser, which would take them for nested maps. Offsets do not change.

use std::borrow::Cow;

use super::lines::indentation;

/// Unassigned code points that take two bytes, like the braces that they stand for.
const OPEN: &str = "\u{7fb}";
const CLOSE: &str = "\u{7fc}";
/// Opens a placeholder that stands for whole entries of a map or list, and so can only be passed over.
const OPEN_AS_COMMENT: &str = "#{";

pub fn hide(text: &str) -> Cow<'_, str> {
    let mut hidden = String::new();
    for start in memchr::memmem::find_iter(text.as_bytes(), "{{") {
        let rest = &text[start + 2..];
        let (name, after) = rest.split_at(rest.find(|c| "{}[]:,#\"'\n".contains(c)).unwrap_or(rest.len()));
        if let Some(after) = after.strip_prefix("}}") {
            let open = if stands_for_entries(&text[..start], after) { OPEN_AS_COMMENT } else { OPEN };
            hidden.extend([&text[hidden.len()..start], open, name, CLOSE]);
        }
    }
    if hidden.is_empty() {
        return text.into();
    }
    hidden.push_str(&text[hidden.len()..]);
    hidden.into()
}

/// Whether a placeholder is alone on its line without being the whole value of the key above.
fn stands_for_entries(before: &str, after: &str) -> bool {
    let above = before.trim_end_matches(' ');
    let below = after.trim_start_matches([' ', '\r']);
    if !(above.is_empty() || above.ends_with('\n')) || !(below.is_empty() || below.starts_with('\n')) {
        return false;
    }
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let is_outside = |line: &str| indentation(line) < before.len() - above.len();
    let follows_key = |line: &str| is_outside(line) && line.trim_end().ends_with([':', '-']);
    !(above.lines().rfind(is_content).is_some_and(follows_key) && below.lines().find(is_content).is_none_or(is_outside))
}

pub fn restore(text: String) -> String {
    if !text.contains(CLOSE) {
        return text;
    }
    let mut restored = String::with_capacity(text.len());
    for piece in text.replace(OPEN, "{{").split_inclusive(CLOSE) {
        match piece.strip_suffix(CLOSE).map(|opened| (opened, opened.rsplit_once(OPEN_AS_COMMENT))) {
            Some((_, Some((before, name)))) if !name.contains('{') => restored.extend([before, "{{", name, "}}"]),
            Some((opened, _)) => restored.extend([opened, "}}"]),
            None => restored.push_str(piece),
        }
    }
    restored
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hiding_keeps_offsets_and_can_be_undone() {
        let pieces = ["{{", "}}", "{{a}}", "{{ .é }}", "{", "}", "#", "\n", "  ", "k:", "- ", "\""];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let hidden = hide(&text).into_owned();
            assert_eq!(hidden.len(), text.len(), "{text:?}");
            assert_eq!(restore(hidden), text);
        }
    }
}
