//! `toYaml` and `toJson`. Each key and item is printed with the place where it was written.

use super::format::{quote, quoted};
use super::{Data, MarkedText, TemplateValue};

/// Block style with sorted keys and no final line break, like Helm's. Long strings are quoted, not folded.
pub fn to_yaml(value: &TemplateValue) -> MarkedText {
    let mut out = MarkedText::default();
    write_yaml(value, 0, &mut out);
    out
}

/// Writes `value` from the current column, which is `column`.
fn write_yaml(value: &TemplateValue, column: usize, out: &mut MarkedText) {
    let line_break = |column| format!("\n{}", " ".repeat(column));
    match &value.kind {
        Data::List(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    out.push(&line_break(column), None);
                }
                out.push("- ", item.at.as_ref());
                write_yaml(item, column + 2, out);
            }
        }
        Data::Map { entries, .. } if !entries.is_empty() => {
            for (index, (key, entry)) in entries.iter().enumerate() {
                if index > 0 {
                    out.push(&line_break(column), None);
                }
                let key = if needs_no_quotes(key) { key.to_string() } else { quoted(key) };
                let (separator, column) = match &entry.value.kind {
                    Data::List(items) if !items.is_empty() => (line_break(column), column),
                    Data::Map { entries, .. } if !entries.is_empty() => (line_break(column + 2), column + 2),
                    _ => (" ".to_owned(), column),
                };
                out.push(&format!("{key}:{separator}"), entry.key_at.as_ref());
                write_yaml(&entry.value, column, out);
            }
        }
        Data::Text(text) if needs_no_quotes(text.as_str()) => value.print(out, None),
        _ => write_json(value, out),
    }
}

/// Whether the text surely reads back as the same string.
fn needs_no_quotes(text: &str) -> bool {
    const RESERVED: [&str; 9] = ["true", "false", "yes", "no", "y", "n", "on", "off", "null"];
    text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic() || c == '/' || c == ':')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=:".contains(c))
        && !text.ends_with(':')
        && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(text))
}

pub fn to_json(value: &TemplateValue) -> MarkedText {
    let mut out = MarkedText::default();
    write_json(value, &mut out);
    out
}

fn write_json(value: &TemplateValue, out: &mut MarkedText) {
    let at = value.at.as_ref();
    match &value.kind {
        Data::Nil | Data::Files => out.push("null", at),
        Data::Bool(_) | Data::Integer(_) | Data::Float(_) => value.print(out, None),
        Data::Text(_) | Data::Opaque(_) => quote(value, out),
        Data::List(items) => {
            out.push("[", at);
            for (index, item) in items.iter().enumerate() {
                out.push(if index > 0 { "," } else { "" }, at);
                write_json(item, out);
            }
            out.push("]", at);
        }
        Data::Map { entries, .. } => {
            out.push("{", at);
            for (index, (key, entry)) in entries.iter().enumerate() {
                out.push(&format!("{}{}:", if index > 0 { "," } else { "" }, quoted(key)), entry.key_at.as_ref());
                write_json(&entry.value, out);
            }
            out.push("}", at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::yaml::tests::{self as yaml, one, random_json};

    #[test]
    fn what_is_written_reads_back_the_same() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..500 {
            let json = serde_json::json!({"root": random_json(&mut random, 4)});
            let value = TemplateValue::from_json(&json);
            assert_eq!(yaml::to_json(&one(to_yaml(&value).as_str())), json);
            assert_eq!(to_json(&value).as_str(), json.to_string());
        }
    }
}
