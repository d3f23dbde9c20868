//! A command line, read as pflag reads it.

use itertools::Itertools;

use super::command::Command;
use super::flag::Flag;
use crate::program::{Machine, Shape, Site, Value};

#[derive(Default)]
pub struct Arguments<'a> {
    pub given: Vec<Given<'a>>,
    /// Each with the index of its word.
    pub faults: Vec<(usize, Fault)>,
    /// The indices of the words that are not flags.
    pub positional: Vec<usize>,
}

#[derive(Clone)]
pub struct Given<'a> {
    /// Of the word that names it.
    pub index: usize,
    pub flag: Flag<'a>,
    pub text: String,
}

pub enum Fault {
    UnknownFlag(String),
    NeedsValue(String),
    BadSyntax,
    AsksForHelp,
}

/// Whether part of a word is filled in later: by Kubernetes, a script or a template.
pub fn has_placeholder(text: &str) -> bool {
    ["$(", "${", "{{"].iter().any(|start| text.contains(start))
}

impl<'a> Arguments<'a> {
    pub fn parse(command: &mut Command<'a>, words: &[&str]) -> Self {
        let mut parsed = Self::default();
        let mut rest = words.iter().copied().enumerate().peekable();
        while let Some((index, word)) = rest.next() {
            let mut next = || rest.next().map(|(_, value)| value);
            let outcome = match word {
                "--" => {
                    parsed.positional.extend(rest.by_ref().map(|(index, _)| index));
                    break;
                }
                _ if word.starts_with("--") => long(command, &word[2..], &mut next).map(|given| vec![given]),
                _ if word.len() > 1 && word.starts_with('-') => short(command, &word[1..], &mut next),
                _ => {
                    parsed.positional.push(index);
                    continue;
                }
            };
            match outcome {
                Ok(found) => parsed.given.extend(found.into_iter().map(|(flag, text)| Given { index, flag, text })),
                Err(fault) => {
                    // pflag stops here. To find further faults, a word that may be this flag's value is passed over.
                    rest.next_if(|(_, value)| !word.contains('=') && !value.starts_with('-'));
                    parsed.faults.push((index, fault));
                }
            }
        }
        parsed
    }

    pub fn of(&self, flag: &str) -> impl DoubleEndedIterator<Item = &Given<'a>> {
        self.given.iter().filter(move |given| given.flag.name == flag)
    }
}

type Next<'n, 'w> = &'n mut dyn FnMut() -> Option<&'w str>;

fn long<'a>(command: &mut Command<'a>, word: &str, next: Next) -> Result<(Flag<'a>, String), Fault> {
    if word.starts_with(['-', '=']) {
        return Err(Fault::BadSyntax);
    }
    let (name, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    let unknown = || if name == "help" { Fault::AsksForHelp } else { Fault::UnknownFlag(format!("--{name}")) };
    let flag = command.flag(name).ok_or_else(unknown)?;
    let value = attached.or_else(|| flag.implied_value(&mut command.machine)).map(str::to_owned);
    Ok((flag, value.or_else(|| next().map(str::to_owned)).ok_or_else(|| Fault::NeedsValue(format!("--{name}")))?))
}

/// `-v=4`, `-v4`, `-v 4`, and several switches in one word.
fn short<'a>(command: &mut Command<'a>, mut letters: &str, next: Next) -> Result<Vec<(Flag<'a>, String)>, Fault> {
    let mut found = Vec::new();
    while let Some(first) = letters.chars().next() {
        let (letter, rest) = letters.split_at(first.len_utf8());
        let unknown = || if letter == "h" { Fault::AsksForHelp } else { Fault::UnknownFlag(format!("-{letter}")) };
        let flag = *command.flags.iter().find(|flag| flag.entry.shorthand == Some(letter)).ok_or_else(unknown)?;
        let (value, left) = match (
            rest.strip_prefix('=').filter(|value| !value.is_empty()),
            flag.implied_value(&mut command.machine),
        ) {
            (Some(value), _) => (value, ""),
            (None, Some(implied)) => (implied, rest),
            (None, None) if !rest.is_empty() => (rest, ""),
            (None, None) => (next().ok_or_else(|| Fault::NeedsValue(format!("-{letter}")))?, ""),
        };
        found.push((flag, value.to_owned()));
        letters = left;
    }
    Ok(found)
}

/// A flag's text that its type cannot take.
pub struct Unparsable;

/// The value of one mention of a flag. `None` for a type that is not modelled.
pub fn value<'a>(
    machine: &Machine<'a>,
    type_name: &str,
    text: &str,
    site: Site<'a>,
) -> Result<Option<Value<'a>>, Unparsable> {
    let string = |text: &str| Value::text(machine.arena, machine.arena.alloc_str(text), site);
    let shape = match type_name {
        "string" => return Ok(Some(string(text))),
        "stringArray" => return Ok(Some(Value::list(machine.arena, [string(text)], site))),
        "stringSlice" => {
            return Ok(Some(Value::list(machine.arena, csv(text)?.iter().map(|field| string(field)), site)));
        }
        "bool" => boolean(text).map(Shape::Bool),
        "duration" => duration(text).map(Shape::Int),
        "float32" | "float64" => text.parse().ok().map(Shape::Float),
        // klog's verbosity.
        "Level" => text.parse::<i32>().ok().map(|level| Shape::Int(level.into())),
        "ip" if !text.is_empty() => text.trim().parse::<std::net::IpAddr>().ok().map(|_| Shape::Unknown),
        _ => match integer_range(type_name) {
            Some(range) => integer(text)
                .filter(|number| range.contains(number))
                .map(|number| number.try_into().map_or(Shape::Unknown, Shape::Int)),
            None => return Ok(None),
        },
    };
    shape.map(|shape| Some(Value::of(shape))).ok_or(Unparsable)
}

/// `strconv.ParseBool`.
pub fn boolean(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Some(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Some(false),
        _ => None,
    }
}

fn integer_range(type_name: &str) -> Option<std::ops::Range<i128>> {
    let (sign, size) = type_name.split_once("int")?;
    let bits = if size.is_empty() { 64 } else { size.parse::<u8>().ok().filter(|bits| (8..=64).contains(bits))? };
    match sign {
        "" => Some(-(1 << (bits - 1))..1 << (bits - 1)),
        "u" => Some(0..1 << bits),
        _ => None,
    }
}

fn signed(text: &str) -> (i128, &str) {
    text.strip_prefix('-').map_or((1, text.strip_prefix('+').unwrap_or(text)), |rest| (-1, rest))
}

/// `strconv.ParseInt` with base 0, which reads what a Go literal can be.
fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = signed(text);
    let digits = digits.to_lowercase();
    let prefixes = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8)];
    let prefixed = prefixes
        .iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix).filter(|rest| !rest.is_empty())?, *radix)));
    let (rest, radix) = prefixed.unwrap_or((&digits, 10));
    let is_well_formed =
        !digits.starts_with('_') && !rest.ends_with('_') && !rest.contains("__") && !rest.contains(['+', '-']);
    i128::from_str_radix(&rest.replace('_', ""), radix).ok().filter(|_| is_well_formed).map(|number| sign * number)
}

/// `time.ParseDuration`, in nanoseconds.
fn duration(text: &str) -> Option<i64> {
    let (sign, mut rest) = signed(text);
    let mut total = 0.0;
    if rest == "0" {
        return Some(0);
    }
    loop {
        let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let scale = match unit {
            "ns" => 1.0,
            "us" | "µs" | "μs" => 1e3,
            "ms" => 1e6,
            "s" => 1e9,
            "m" => 60e9,
            "h" => 3600e9,
            _ => return None,
        };
        total += number.parse::<f64>().ok()? * scale;
        rest = after;
        if rest.is_empty() {
            return (sign * total.round() as i128).try_into().ok();
        }
    }
}

/// One record of `encoding/csv`. As in pflag, empty text is an empty list.
pub fn csv(text: &str) -> Result<Vec<String>, Unparsable> {
    let mut is_quoted = false;
    let ends_field = |c: char| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    };
    let unquoted = |field: &str| match field.strip_prefix('"').and_then(|field| field.strip_suffix('"')) {
        Some(inner) if !inner.replace("\"\"", "").contains('"') => Ok(inner.replace("\"\"", "\"")),
        _ if field.contains('"') => Err(Unparsable),
        _ => Ok(field.to_owned()),
    };
    if text.is_empty() { Ok(Vec::new()) } else { text.split(ends_field).map(unquoted).try_collect() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::library::duration_text;

    #[test]
    fn integers_are_read_as_go_reads_them() {
        assert_eq!(["0", "-12", "+0x1F", "010", "1_000"].map(integer), [0, -12, 31, 8, 1000].map(Some));
        assert_eq!(["", "1.0", "08", "_1", "1_", "--1", " 1", "0x"].map(integer), [None; 8]);
        assert_eq!(integer_range("uint8"), Some(0..256));
        assert_eq!(integer_range("intSlice"), None);
    }

    #[test]
    fn a_printed_duration_is_read_back() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..1000 {
            let nanoseconds = random.i64(-999..999) * 10_i64.pow(random.u32(..12));
            assert_eq!(duration(&duration_text(nanoseconds)), Some(nanoseconds));
        }
        assert_eq!(["", "7", "s", "1d", "1h5", "soon", ".s", "9999999h"].map(duration), [None; 8]);
    }

    #[test]
    fn lists_are_csv() {
        assert_eq!(csv(r#"a, b,"c,""d""","#).ok(), Some(["a", " b", "c,\"d\"", ""].map(str::to_owned).to_vec()));
        assert!(csv(r#""a,b"#).is_err() && csv(r#"a"b"#).is_err());
    }
}
