//! Names with `{{placeholders}}`, which stand for what is only known at install time.

pub fn has_placeholder(text: &str) -> bool {
    text.contains("{{")
}

/// Whether two names are the same for some value of their placeholders.
pub fn may_be_same(a: &str, b: &str) -> bool {
    let ends = |name| Some((str::split_once(name, "{{")?.0, str::rsplit_once(name, "}}")?.1));
    match (ends(a), ends(b)) {
        (None, None) => a == b,
        (Some((start, end)), None) => b.starts_with(start) && b.ends_with(end),
        (None, Some(_)) => may_be_same(b, a),
        (Some(a), Some(b)) => {
            (a.0.starts_with(b.0) || b.0.starts_with(a.0)) && (a.1.ends_with(b.1) || b.1.ends_with(a.1))
        }
    }
}
