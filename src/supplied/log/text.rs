//! One line of klog's text format: `Lmmdd hh:mm:ss.uuuuuu THREAD FILE:LINE] MESSAGE`.

use serde::de::IgnoredAny;

use super::{Caller, LogLevel, LogRecord};
use crate::supplied::InputLine;
use crate::supplied::quoted::split_quoted;

/// What follows the severity's letter, with `0` for any digit.
const TIME_SHAPE: &[u8] = b"0000 00:00:00";

/// Whether `line` agrees with the start of a header for as far as it goes.
pub fn starts_header(line: &str) -> bool {
    let fits = |(byte, &shape): (u8, &u8)| if shape == b'0' { byte.is_ascii_digit() } else { byte == shape };
    line.len() > 1 && severity(line).is_some() && line.bytes().skip(1).zip(TIME_SHAPE).all(fits)
}

fn severity(line: &str) -> Option<LogLevel> {
    match line.bytes().next()? {
        b'I' => Some(LogLevel::Info),
        b'W' => Some(LogLevel::Warning),
        b'E' => Some(LogLevel::Error),
        b'F' => Some(LogLevel::Fatal),
        _ => None,
    }
}

/// All before the file may be cut off.
pub fn parse(line: &str, at: &InputLine) -> Option<LogRecord> {
    let level = severity(line).filter(|_| starts_header(line));
    let end = line.find(|c| c == ']' || c == ' ' && level.is_none())?;
    let (header, body) = (&line[..end], line[end..].strip_prefix(']')?);

    let caller = Caller::parse(header.rsplit(' ').next()?)?;
    let is_file =
        caller.file.ends_with(".go") && caller.file.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    let severity = level.or(is_file.then_some(LogLevel::Unknown))?;

    let (message, values) = message_and_values(body.trim_start());
    Some(LogRecord { at: at.clone(), pod: None, severity, caller: Some(caller), message, values })
}

pub fn message_and_values(body: &str) -> (String, Vec<(String, String)>) {
    structured(body).unwrap_or_else(|| (body.to_owned(), Vec::new()))
}

/// `"message" key="value"`, or as the older klogr wrote it, `logger "msg"="message" "key"="value"`. It may be cut
/// anywhere.
fn structured(body: &str) -> Option<(String, Vec<(String, String)>)> {
    let of_klogr = body.split_once("\"msg\"=").filter(|(logger, _)| !logger.trim_end().contains([' ', '"']));
    let (message, mut rest) = split_string(of_klogr.map_or(body, |(_, rest)| rest))?;

    let mut values = Vec::new();
    while !rest.is_empty() {
        let pair = rest.strip_prefix(' ')?;
        let Some((key, after)) = pair.split_once('=') else {
            // Either a key that was cut, or prose about a quoted name: `"a" is disabled`.
            let is_cut = !values.is_empty() || message.contains(' ') && !pair.contains(' ');
            return is_cut.then_some((message, values));
        };
        let (value, after) = split_value(after)?;
        values.push((key.trim().trim_matches('"').to_owned(), value));
        rest = after;
    }
    Some((message, values))
}

/// A quoted string, which runs to the end of the text if it is not closed.
fn split_string(text: &str) -> Option<(String, &str)> {
    let open = || Some((text.strip_prefix('"')?.replace("\\\"", "\""), ""));
    split_quoted(text).or_else(open)
}

fn split_value(text: &str) -> Option<(String, &str)> {
    if text.starts_with('"') {
        return split_string(text);
    }
    let mut json = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let is_json = json.next().is_some_and(|value| value.is_ok());
    // Anything else is Go's `%+v`, which may hold spaces: it runs up to the next key.
    let next_key = || text.match_indices('=').find_map(|(equals, _)| text[..equals].rfind(' '));
    let (value, rest) = text.split_at(if is_json { json.byte_offset() } else { next_key().unwrap_or(text.len()) });
    Some((value.to_owned(), rest))
}
