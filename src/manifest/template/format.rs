//! Go's `print`, `printf` and quoting, keeping the places of what they are given.

use super::{MarkedText, TemplateValue};

pub fn join<'a>(
    separator: &str,
    values: impl Iterator<Item = &'a TemplateValue>,
    write: fn(&TemplateValue, &mut MarkedText),
) -> MarkedText {
    let mut out = MarkedText::default();
    for (index, value) in values.enumerate() {
        out.push(if index > 0 { separator } else { "" }, None);
        write(value, &mut out);
    }
    out
}

/// A space separates two operands only when neither is a string.
pub fn print(values: &[TemplateValue]) -> MarkedText {
    let is_string = |value: &TemplateValue| value.is_text() || value.opaque_name().is_some();
    let mut out = MarkedText::default();
    for (index, value) in values.iter().enumerate() {
        if index > 0 && !is_string(value) && !is_string(&values[index - 1]) {
            out.push(" ", None);
        }
        value.print(&mut out, None);
    }
    out
}

/// `None` for widths, flags and the rarer verbs, and when verbs and values do not pair up.
pub fn printf(pattern: &MarkedText, values: &[TemplateValue]) -> Option<MarkedText> {
    let (mut out, mut done) = (MarkedText::default(), 0);
    let mut values = values.iter();
    while let Some(distance) = pattern.as_str()[done..].find('%') {
        let percent = done + distance;
        out.append_range(pattern, done..percent, None);
        match pattern.as_str().as_bytes().get(percent + 1)? {
            b'%' => out.push("%", pattern.place_of(percent)),
            b's' | b'v' | b'd' | b't' => values.next()?.print(&mut out, None),
            b'q' => quote(values.next()?, &mut out),
            _ => return None,
        }
        done = percent + 2;
    }
    out.append_range(pattern, done..pattern.as_str().len(), None);
    values.next().is_none().then_some(out)
}

pub fn quote(value: &TemplateValue, out: &mut MarkedText) {
    let text = value.to_text();
    out.push(&quoted(text.as_str()), value.at.as_ref().or(text.place_of(0)));
}

pub fn single_quote(value: &TemplateValue, out: &mut MarkedText) {
    out.push("'", value.at.as_ref());
    value.print(out, None);
    out.push("'", value.at.as_ref());
}

/// In double quotes, with the escapes that Go, JSON and YAML share.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
