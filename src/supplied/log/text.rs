//! One line of klog's text format: `Lmmdd hh:mm:ss.uuuuuu THREAD FILE:LINE] MESSAGE`.

use serde::de::IgnoredAny;

use super::{Caller, LogLevel, LogRecord};
use crate::supplied::InputLine;
use crate::supplied::quoted::split_quoted;

/// What follows the severity's letter, with `0` for any digit.
const TIME_SHAPE: &[u8] = b"0000 00:00:00.";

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

pub fn parse(line: &str, at: &InputLine) -> Option<LogRecord> {
    let (header, body) = Some(line).filter(|line| starts_header(line))?.split_once(']')?;
    let caller = Caller::parse(header.rsplit(' ').next()?)?;
    let body = body.trim_start();
    let (message, values) = structured(body).unwrap_or_else(|| (body.to_owned(), Vec::new()));
    Some(LogRecord { at: at.clone(), pod: None, severity: severity(line)?, caller: Some(caller), message, values })
}

/// `"message" key="value"`, or as the older klogr wrote it, `"msg"="message" "key"="value"`.
fn structured(body: &str) -> Option<(String, Vec<(String, String)>)> {
    let (message, mut rest) = split_quoted(body.strip_prefix("\"msg\"=").unwrap_or(body))?;
    let mut values = Vec::new();
    while !rest.is_empty() {
        let (key, after) = rest.strip_prefix(' ')?.split_once('=')?;
        let (value, after) = split_value(after)?;
        values.push((key.trim().trim_matches('"').to_owned(), value));
        rest = after;
    }
    Some((message, values))
}

fn split_value(text: &str) -> Option<(String, &str)> {
    if text.starts_with('"') {
        return split_quoted(text);
    }
    let mut json = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let is_json = json.next().is_some_and(|value| value.is_ok());
    // Anything else is Go's `%+v`, which may hold spaces: it runs up to the next key.
    let next_key = || text.match_indices('=').find_map(|(equals, _)| text[..equals].rfind(' '));
    let (value, rest) = text.split_at(if is_json { json.byte_offset() } else { next_key().unwrap_or(text.len()) });
    Some((value.to_owned(), rest))
}
