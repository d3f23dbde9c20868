//! `strings`, `strconv` and `path`, on text that is known.

use itertools::Itertools;

use crate::program::{Machine, Shape, Term, Value};

/// A result that would be longer than this is left unknown.
const LENGTH_LIMIT: usize = 1 << 20;

/// What a function of text gives.
enum TextResult {
    Text(String),
    Texts(Vec<String>),
    Number(i64),
    Boolean(bool),
    NoError,
    Error,
    Several(Vec<TextResult>),
}

use TextResult::*;

pub fn evaluate<'a>(machine: &Machine<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    let outcome = match (term.package, term.name) {
        _ if term.receiver.is_some() => return None,
        // Parts that are not known leave gaps.
        ("strings", "Join") => {
            let parts = Itertools::intersperse(term.arg(0).exact_elements()?, term.arg(1)).collect_vec();
            return Some(machine.concatenate(&parts, term.site));
        }
        ("strings", _) => strings(term)?,
        ("strconv", _) => strconv(term)?,
        _ => path(term)?,
    };
    Some(outcome.into_value(machine, term))
}

impl TextResult {
    fn into_value<'a>(self, machine: &Machine<'a>, term: &'a Term<'a>) -> Value<'a> {
        let arena = machine.arena;
        let written = term.arg(0).as_text().filter(|_| term.package == "strings");
        let text =
            |text: String| Value::text(arena, arena.alloc_str(&text), written.map_or(term.site, |text| text.site));
        let value = match self {
            Text(one) => text(one),
            Texts(all) => Value::list(arena, all.into_iter().map(text), term.site),
            Number(number) => Value::new(Shape::Int(number)),
            Boolean(value) => Value::new(Shape::Bool(value)),
            NoError => Value::NIL,
            Error => Value::new(Shape::Failure(term)),
            Several(all) => {
                Value::tuple(arena, &all.into_iter().map(|one| one.into_value(machine, term)).collect_vec())
            }
        };
        value.derived_from(arena, term.args.unwrap_or_default())
    }
}

fn text(text: &str) -> TextResult {
    Text(text.to_owned())
}

fn texts<'t>(texts: impl Iterator<Item = &'t str>) -> TextResult {
    Texts(texts.map(str::to_owned).collect())
}

fn position(found: Option<usize>) -> TextResult {
    Number(found.map_or(-1, |offset| offset as i64))
}

fn strings(term: &Term) -> Option<TextResult> {
    let subject = term.arg(0).as_str()?;
    // Go changes case letter by letter, and Rust may not.
    let ascii = || subject.is_ascii().then_some(subject);
    match term.name {
        "TrimSpace" => Some(text(subject.trim())),
        "ToLower" => Some(Text(ascii()?.to_lowercase())),
        "ToUpper" => Some(Text(ascii()?.to_uppercase())),
        "Fields" => Some(texts(subject.split_whitespace())),
        "Clone" => Some(text(subject)),
        "Repeat" => {
            let count = usize::try_from(term.arg(1).as_int()?).ok()?;
            (subject.len().checked_mul(count)? < LENGTH_LIMIT).then(|| Text(subject.repeat(count)))
        }
        "ContainsRune" | "IndexRune" => {
            let found = subject.find(char::from_u32(term.arg(1).as_int()?.try_into().ok()?)?);
            Some(if term.name == "IndexRune" { position(found) } else { Boolean(found.is_some()) })
        }
        _ => of_two_strings(term, subject, term.arg(1).as_str()?),
    }
}

fn of_two_strings(term: &Term, subject: &str, other: &str) -> Option<TextResult> {
    let (is_listed, separator) = (|letter| other.contains(letter), Some(other).filter(|other| !other.is_empty()));
    let cut = |rest: Option<&str>| Several(vec![text(rest.unwrap_or(subject)), Boolean(rest.is_some())]);
    Some(match term.name {
        "Contains" => Boolean(subject.contains(other)),
        "ContainsAny" => Boolean(subject.contains(is_listed)),
        "HasPrefix" => Boolean(subject.starts_with(other)),
        "HasSuffix" => Boolean(subject.ends_with(other)),
        "EqualFold" if subject.is_ascii() && other.is_ascii() => Boolean(subject.eq_ignore_ascii_case(other)),
        "Compare" => Number(subject.cmp(other) as i64),
        "Count" => Number(subject.matches(other).count() as i64),
        "Index" => position(subject.find(other)),
        "LastIndex" => position(subject.rfind(other)),
        "TrimPrefix" => text(subject.strip_prefix(other).unwrap_or(subject)),
        "TrimSuffix" => text(subject.strip_suffix(other).unwrap_or(subject)),
        "Trim" => text(subject.trim_matches(is_listed)),
        "TrimLeft" => text(subject.trim_start_matches(is_listed)),
        "TrimRight" => text(subject.trim_end_matches(is_listed)),
        "CutPrefix" => cut(subject.strip_prefix(other)),
        "CutSuffix" => cut(subject.strip_suffix(other)),
        "Cut" => {
            let (before, after) = subject.split_once(other).unzip();
            Several(vec![text(before.unwrap_or(subject)), text(after.unwrap_or_default()), Boolean(after.is_some())])
        }
        "Split" => texts(subject.split(separator?)),
        "SplitN" => texts(subject.splitn(term.arg(2).as_int()?.try_into().unwrap_or(usize::MAX), separator?)),
        "Replace" | "ReplaceAll" => {
            let count = if term.name == "Replace" { term.arg(3).as_int()? } else { -1 };
            let replacement = term.arg(2).as_str().filter(|new| new.len() * subject.len() < LENGTH_LIMIT)?;
            Text(subject.replacen(other, replacement, count.try_into().unwrap_or(usize::MAX)))
        }
        _ => return None,
    })
}

fn strconv(term: &Term) -> Option<TextResult> {
    let (first, is_decimal) = (term.arg(0), term.arg(1).as_int() == Some(10));
    Some(match term.name {
        "Itoa" => Text(first.as_int()?.to_string()),
        "FormatInt" | "FormatUint" if is_decimal => Text(first.as_int()?.to_string()),
        "FormatBool" => Text(first.as_bool()?.to_string()),
        "Quote" => Text(quoted(first.as_str()?)?),
        "Atoi" => decimal(first.as_str()?)?,
        "ParseInt" if is_decimal && matches!(term.arg(2).as_int()?, 0 | 64) => decimal(first.as_str()?)?,
        "ParseBool" => match first.as_str()? {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Several(vec![Boolean(true), NoError]),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Several(vec![Boolean(false), NoError]),
            _ => Several(vec![Boolean(false), Error]),
        },
        _ => return None,
    })
}

/// `None` for a number that is out of range.
fn decimal(text: &str) -> Option<TextResult> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    match text.parse() {
        Ok(number) => Some(Several(vec![Number(number), NoError])),
        Err(error) => (!matches!(error.kind(), PosOverflow | NegOverflow)).then(|| Several(vec![Number(0), Error])),
    }
}

/// `None` for text with other than printable ASCII, which Go would escape by its own tables.
pub fn quoted(text: &str) -> Option<String> {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    is_plain.then(|| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// `path`, and `path/filepath` as it is on Linux.
fn path(term: &Term) -> Option<TextResult> {
    let parts: Vec<_> = term.args?.iter().map(|part| part.as_str()).collect::<Option<_>>()?;
    let last_slash = |path: &str| path.rfind('/').map_or(0, |offset| offset + 1);
    Some(match (term.name, &parts[..]) {
        ("Join", _) if parts.iter().all(|part| part.is_empty()) => text(""),
        ("Join" | "Clean", _) => Text(cleaned(&parts.iter().filter(|part| !part.is_empty()).join("/"))),
        ("Dir", [path]) => Text(cleaned(&path[..last_slash(path)])),
        ("Base", [path]) => match path.trim_end_matches('/') {
            "" => text(if path.is_empty() { "." } else { "/" }),
            trimmed => text(&trimmed[last_slash(trimmed)..]),
        },
        ("Ext", [path]) => text(path.rfind('.').filter(|dot| *dot >= last_slash(path)).map_or("", |dot| &path[dot..])),
        ("IsAbs", [path]) => Boolean(path.starts_with('/')),
        _ => return None,
    })
}

fn cleaned(path: &str) -> String {
    let (is_rooted, mut names) = (path.starts_with('/'), Vec::new());
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => _ = names.pop(),
            ".." if is_rooted => {}
            _ => names.push(name),
        }
    }

    match (is_rooted, names.join("/")) {
        (true, names) => format!("/{names}"),
        (false, names) if names.is_empty() => ".".to_owned(),
        (false, names) => names,
    }
}
