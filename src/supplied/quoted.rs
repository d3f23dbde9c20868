//! Strings as Go's `%q` prints them.

/// The quoted string that `text` starts with, and what follows it.
pub fn split_quoted(text: &str) -> Option<(String, &str)> {
    let inner = text.strip_prefix('"')?;
    let mut is_escaped = false;
    let end = inner.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    })?;
    // Go's escapes are JSON's, except those for control characters and stray bytes, which stay as written.
    let content = serde_json::from_str(&text[..end + 2]).unwrap_or_else(|_| inner[..end].replace("\\\"", "\""));
    Some((content, &inner[end + 1..]))
}

/// `text` unquoted, if it is exactly one quoted string.
pub fn unquote(text: &str) -> Option<String> {
    split_quoted(text).and_then(|(content, rest)| rest.is_empty().then_some(content))
}
