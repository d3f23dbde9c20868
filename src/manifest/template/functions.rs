//! The pure functions of Go templates, Sprig and Helm that charts commonly use.

use std::cmp::Ordering;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use sha2::{Digest, Sha256};

use super::value::{Entries, NODE_SIZE};
use super::{Data, MapEntry, MarkedText, SIZE_LIMIT, TemplateValue, format, maps, serialize};
use crate::manifest::lines::indentation;

pub enum CallError {
    /// No function here has this name and takes these arguments.
    Unsupported,
    Failed(String),
}

pub type Called<T = TemplateValue> = Result<T, CallError>;

fn failed<T>(cause: impl ToString) -> Called<T> {
    Err(CallError::Failed(cause.to_string()))
}

/// False for the functions that only test a map or pass it on.
pub fn reads_whole_arguments(name: &str) -> bool {
    !matches!(
        name,
        "list"
            | "dict"
            | "append"
            | "default"
            | "coalesce"
            | "ternary"
            | "required"
            | "not"
            | "empty"
            | "hasKey"
            | "len"
            | "kindIs"
    )
}

pub fn call(name: &str, arguments: &[TemplateValue]) -> Called {
    let opaque = arguments.iter().find(|argument| argument.opaque_name().is_some());
    match (composing(name, arguments), opaque) {
        (Err(CallError::Unsupported), Some(opaque)) => Ok(opaque.clone()),
        (Err(CallError::Unsupported), None) => [logic, collections, maps::call, strings]
            .into_iter()
            .map(|family| family(name, arguments))
            .find(|result| !matches!(result, Err(CallError::Unsupported)))
            .unwrap_or(Err(CallError::Unsupported)),
        (result, _) => result,
    }
}

/// The functions whose result is useful even if an argument is opaque. Any other then gives that argument.
fn composing(name: &str, arguments: &[TemplateValue]) -> Called {
    let present = || arguments.iter().filter(|argument| !argument.is_nil());
    Ok(match (name, arguments) {
        ("list", _) => arguments.iter().cloned().collect(),
        ("dict", _) => arguments.chunks(2).map(entry).collect::<Entries>().into(),
        ("append", [TemplateValue { kind: Data::List(items), .. }, item]) => {
            items.iter().chain([item]).cloned().collect()
        }
        ("default", [fallback]) => fallback.clone(),
        ("default", [fallback, given]) => if given.is_true() { given } else { fallback }.clone(),
        ("coalesce", _) => {
            arguments.iter().find(|argument| argument.is_true()).cloned().unwrap_or_else(TemplateValue::nil)
        }
        ("print", _) => format::print(arguments).into(),
        ("printf", [pattern, rest @ ..]) if pattern.is_text() => {
            format::printf(&pattern.to_text(), rest).ok_or(CallError::Unsupported)?.into()
        }
        ("cat", _) => format::join(" ", present(), |value, out| value.print(out, None)).into(),
        ("quote", _) => format::join(" ", present(), format::quote).into(),
        ("squote", _) => format::join(" ", present(), format::single_quote).into(),
        ("indent" | "nindent", [width, body]) => {
            // An opaque block may well begin with its own line break, and an extra one does no harm.
            indent(integer(width), body, name == "nindent" || body.opaque_name().is_some())?
        }
        _ => return Err(CallError::Unsupported),
    })
}

fn logic(name: &str, arguments: &[TemplateValue]) -> Called {
    let integers = || arguments.iter().map(integer);
    Ok(match (name, arguments) {
        ("not" | "empty", [value]) => (!value.is_true()).into(),
        ("eq", [first, others @ ..]) => others.iter().any(|other| are_equal(first, other)).into(),
        ("ne", [left, right]) => (!are_equal(left, right)).into(),
        ("lt", [left, right]) => order(left, right)?.is_lt().into(),
        ("le", [left, right]) => order(left, right)?.is_le().into(),
        ("gt", [left, right]) => order(left, right)?.is_gt().into(),
        ("ge", [left, right]) => order(left, right)?.is_ge().into(),
        ("ternary", [yes, no, condition]) => if condition.is_true() { yes } else { no }.clone(),
        ("fail", [message]) => return failed(message.to_text().as_str()),
        ("required", [message, value]) if value.is_nil() || (value.is_text() && !value.is_true()) => {
            return failed(message.to_text().as_str());
        }
        ("required", [_, value]) => value.clone(),
        ("kindIs", [kind, value]) => (kind.to_text().as_str() == kind_of(value)).into(),
        ("kindOf", [value]) => kind_of(value).into(),
        ("int" | "int64", [value]) => TemplateValue::from(integer(value)).written_at(value.at.as_ref()),
        ("add", _) => integers().fold(0, i64::wrapping_add).into(),
        ("mul", _) => integers().fold(1, i64::wrapping_mul).into(),
        ("sub", [left, right]) => integer(left).wrapping_sub(integer(right)).into(),
        ("semverCompare", [range, version]) => {
            satisfies(range.to_text().as_str(), version.to_text().as_str()).ok_or(CallError::Unsupported)?.into()
        }
        _ => return Err(CallError::Unsupported),
    })
}

fn collections(name: &str, arguments: &[TemplateValue]) -> Called {
    Ok(match (name, arguments) {
        ("len", [value]) => {
            let length = match &value.kind {
                Data::Text(text) => text.as_str().len(),
                Data::Map { entries, .. } => entries.len(),
                _ => items(value)?.len(),
            };
            (length as i64).into()
        }
        ("has", [wanted, list]) => items(list)?.iter().any(|item| are_equal(item, wanted)).into(),
        ("hasKey", [map, key]) => map.entries().is_some_and(|map| map.contains_key(key.to_text().as_str())).into(),
        ("first", [list]) => items(list)?.first().cloned().unwrap_or_else(TemplateValue::nil),
        ("last", [list]) => items(list)?.last().cloned().unwrap_or_else(TemplateValue::nil),
        ("concat", lists) => lists.iter().map(items).collect::<Called<Vec<_>>>()?.concat().into_iter().collect(),
        // One item more than fits, so that the evaluator reports the limit.
        ("until", [count]) => {
            (0..integer(count).min((SIZE_LIMIT / NODE_SIZE) as i64)).map(TemplateValue::from).collect()
        }
        ("join", [separator, list]) => {
            let items = items(list).unwrap_or(std::slice::from_ref(list)).iter().filter(|item| !item.is_nil());
            format::join(separator.to_text().as_str(), items, |item, out| item.print(out, None)).into()
        }
        ("toYaml", [value]) => serialize::to_yaml(value).into(),
        ("toJson", [value]) => serialize::to_json(value).into(),
        _ => return Err(CallError::Unsupported),
    })
}

/// Functions whose last argument is the string that they work on.
fn strings(name: &str, arguments: &[TemplateValue]) -> Called {
    let (subject, parameters) = arguments.split_last().ok_or(CallError::Unsupported)?;
    let text = subject.to_text();
    let string = text.as_str();
    let texts: Vec<_> = parameters.iter().map(TemplateValue::to_text).collect();
    let part = |range: Range<usize>| TemplateValue::from(text.slice(range));
    let derived = |string: &str| TemplateValue::from(MarkedText::new(string, text.place_of(0)));
    let value = match (name, &texts.iter().map(|text| text.as_str()).collect::<Vec<_>>()[..]) {
        ("toString", []) => part(0..string.len()),
        _ if subject.is_nil() && name == "b64enc" => return failed("its argument is nil"),
        ("trim", []) => part(indentation(string)..string.trim_end().len()),
        ("trimPrefix", [prefix]) => part(if string.starts_with(prefix) { prefix.len() } else { 0 }..string.len()),
        ("trimSuffix", [suffix]) => part(0..string.strip_suffix(suffix).unwrap_or(string).len()),
        ("trunc", [_]) => {
            let count = integer(&parameters[0]);
            let kept = usize::try_from(count.unsigned_abs()).unwrap_or(usize::MAX);
            let tail = || string.ceil_char_boundary(string.len().saturating_sub(kept))..string.len();
            part(if count < 0 { tail() } else { 0..string.floor_char_boundary(kept) })
        }
        ("replace", [old, new]) => text.replace(old, new).into(),
        ("nospace", []) => derived(&string.replace(char::is_whitespace, "")),
        ("lower", []) => derived(&string.to_lowercase()),
        ("upper", []) => derived(&string.to_uppercase()),
        ("base", []) => derived(string.trim_end_matches('/').rsplit('/').next().unwrap_or_default()),
        ("b64enc", []) => derived(&BASE64.encode(string)),
        ("sha256sum", []) => derived(&hex::encode(Sha256::digest(string))),
        ("splitList", [separator]) => string.split(separator).take(SIZE_LIMIT / NODE_SIZE).map(derived).collect(),
        ("contains", [wanted]) => string.contains(wanted).into(),
        ("hasPrefix", [prefix]) => string.starts_with(prefix).into(),
        ("hasSuffix", [suffix]) => string.ends_with(suffix).into(),
        _ => return Err(CallError::Unsupported),
    };
    Ok(value)
}

fn entry(pair: &[TemplateValue]) -> (std::sync::Arc<str>, MapEntry) {
    let value = pair.get(1).cloned().unwrap_or_else(|| "".into());
    (pair[0].to_text().as_str().into(), MapEntry { key_at: None, value })
}

fn indent(width: i64, body: &TemplateValue, starts_line: bool) -> Called {
    let Some(width) = usize::try_from(width).ok().filter(|width| *width <= SIZE_LIMIT) else {
        return failed(format!("{width} is not a possible width"));
    };
    let line_break = format!("\n{}", " ".repeat(width));
    let mut text = MarkedText::new(if starts_line { &line_break } else { &line_break[1..] }, None);
    text.append(&body.to_text().replace("\n", &line_break), None);
    Ok(text.into())
}

fn items(list: &TemplateValue) -> Called<&[TemplateValue]> {
    match &list.kind {
        Data::List(items) => Ok(items),
        Data::Nil => Ok(&[]),
        _ => failed("it needs a list"),
    }
}

/// As Go's `reflect` names it.
fn kind_of(value: &TemplateValue) -> &'static str {
    match &value.kind {
        Data::Nil => "invalid",
        Data::Bool(_) => "bool",
        // Helm reads values as JSON, which has only one type of number.
        Data::Integer(_) if value.at.is_none() => "int",
        Data::Integer(_) | Data::Float(_) => "float64",
        Data::Text(_) | Data::Opaque(_) => "string",
        Data::List(_) => "slice",
        Data::Map { .. } | Data::Files => "map",
    }
}

/// Sprig's conversion, in which whatever is not a number is zero.
fn integer(value: &TemplateValue) -> i64 {
    match &value.kind {
        Data::Integer(number) => *number,
        Data::Float(number) => *number as i64,
        Data::Bool(value) => i64::from(*value),
        Data::Text(text) => text.as_str().parse().unwrap_or_default(),
        _ => 0,
    }
}

fn order(left: &TemplateValue, right: &TemplateValue) -> Called<Ordering> {
    Ok(match (&left.kind, &right.kind) {
        (Data::Text(left), Data::Text(right)) => left.as_str().cmp(right.as_str()),
        (Data::Integer(left), Data::Integer(right)) => left.cmp(right),
        (Data::Float(left), Data::Float(right)) => left.total_cmp(right),
        (Data::Integer(left), Data::Float(right)) => (*left as f64).total_cmp(right),
        (Data::Float(left), Data::Integer(right)) => left.total_cmp(&(*right as f64)),
        _ => return failed("it compares only two numbers or two strings"),
    })
}

fn are_equal(left: &TemplateValue, right: &TemplateValue) -> bool {
    let same_json = || serialize::to_json(left).as_str() == serialize::to_json(right).as_str();
    order(left, right).map_or_else(|_| same_json(), Ordering::is_eq)
}

/// `None` for a range in a notation that is not read.
fn satisfies(range: &str, version: &str) -> Option<bool> {
    // Charts add `-0` only to let the pre-release tags of hosted clusters match, so both sides lose theirs.
    let version = semver::Version::parse(version.trim_start_matches('v').split(['-', '+']).next()?).ok()?;
    range.split("||").try_fold(false, |matched, alternative| {
        let alternative = alternative.trim().replace("-0", "").replace('v', "");
        // Without an operator Helm means equality, where Cargo means compatibility.
        let operator = if alternative.starts_with(|c: char| c.is_ascii_digit()) { "=" } else { "" };
        Some(semver::VersionReq::parse(&format!("{operator}{alternative}")).ok()?.matches(&version) || matched)
    })
}
