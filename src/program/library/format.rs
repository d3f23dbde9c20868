//! Values as Go prints them.

use super::text::quoted;
use crate::program::{Form, Machine, Shape, Site, Value};

/// `fmt.Sprintf`, with a gap for each operand that is not known or whose verb is not a plain one.
pub fn sprintf<'a>(machine: &Machine<'a>, site: Site<'a>, args: &[Value<'a>]) -> Option<Value<'a>> {
    let (format, operands) = args.split_first()?;
    // Without verbs and operands, a format that is only partly known is kept too.
    if operands.is_empty() && format.as_text().is_some_and(|text| !text.text.contains('%')) {
        return Some(machine.concatenate(&[*format], site));
    }
    let (arena, mut rest, mut next) = (machine.arena, format.as_str()?, 0);
    let text = |text: &str| Value::text(arena, arena.alloc_str(text), site);

    let mut parts = Vec::new();
    while let Some((plain, directive)) = rest.split_once('%') {
        let (verb, after) = directive.split_at(directive.find(|c: char| c.is_ascii_alphabetic() || c == '%')? + 1);
        parts.push(text(plain));
        rest = after;
        if verb == "%" {
            parts.push(text("%"));
            continue;
        }

        // `%[2]s` names its operand, and those after it go on from there.
        let indexed = verb.strip_prefix('[').and_then(|inner| inner.split_once(']'));
        let indexed = indexed.and_then(|(index, verb)| Some((index.parse::<usize>().ok()?.checked_sub(1)?, verb)));
        let (index, verb) = indexed.unwrap_or((next, verb));
        let operand = operands.get(index).copied().unwrap_or(Value::UNKNOWN);
        next = index.saturating_add(1);

        let printed = print_operand(machine, site, verb, operand);
        parts.push(printed.derived_from(arena, &[operand]));
    }

    parts.push(text(rest));
    Some(machine.concatenate(&parts, site).derived_from(arena, &[*format]))
}

/// What `%verb` makes of one operand.
fn print_operand<'a>(machine: &Machine<'a>, site: Site<'a>, verb: &str, operand: Value<'a>) -> Value<'a> {
    let text = |text: &str| Value::text(machine.arena, machine.arena.alloc_str(text), site);
    let is_duration = machine.names.type_name(operand.ty) == Some(("time", "Duration"));

    match (verb, operand.shape) {
        _ if verb != "d" && ["String", "Error"].iter().any(|name| machine.names.has_method(operand.ty, name)) => {
            Value::UNKNOWN
        }
        // Bytes print as numbers.
        ("v", Shape::Str(_)) if matches!(machine.names.form(operand.ty), Form::List(_)) => Value::UNKNOWN,
        ("s" | "v", Shape::Str(_)) => operand,
        ("v" | "d" | "t", Shape::Zero) => match machine.names.underlying(operand.ty) {
            Form::Predeclared("string") => text(""),
            Form::Predeclared("bool") => text("false"),
            Form::Predeclared(name) if name.contains("int") => text("0"),
            _ => Value::UNKNOWN,
        },
        ("s", Shape::Zero) if operand.is_certain && !is_duration => text(""),
        ("q", Shape::Str(written)) if !written.is_complete => {
            machine.concatenate(&[text("\""), operand, text("\"")], site)
        }
        ("q", Shape::Str(written)) => quoted(written.text).map_or(Value::UNKNOWN, |quoted| text(&quoted)),
        ("s" | "v", Shape::Int(nanoseconds)) if is_duration => text(&duration_text(nanoseconds)),
        ("d" | "v", Shape::Int(number)) => text(&number.to_string()),
        ("t" | "v", Shape::Bool(value)) => text(&value.to_string()),
        _ => Value::UNKNOWN,
    }
}

/// `fmt.Sprint`, which puts a space between two operands unless one is a string.
pub fn sprint<'a>(machine: &Machine<'a>, site: Site<'a>, operands: &[Value<'a>]) -> Option<Value<'a>> {
    let is_spaceless = operands.windows(2).all(|pair| pair.iter().any(|operand| operand.as_text().is_some()));
    let format = Value::text(machine.arena, machine.arena.alloc_str(&"%v".repeat(operands.len())), site);
    sprintf(machine, site, &[&[format], operands].concat()).filter(|_| is_spaceless)
}

/// `time.Duration.String`.
pub fn duration_text(nanoseconds: i64) -> String {
    let (sign, total) = (if nanoseconds < 0 { "-" } else { "" }, nanoseconds.unsigned_abs());
    let decimal = |amount: u64, digits: u32| {
        let (unit, width) = (10_u64.pow(digits), digits as usize);
        format!("{}.{:0width$}", amount / unit, amount % unit).trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    let (minutes, seconds) = (total / 60_000_000_000, decimal(total % 60_000_000_000, 9));
    match total {
        0 => "0s".to_owned(),
        1..1_000 => format!("{sign}{total}ns"),
        1_000..1_000_000 => format!("{sign}{}µs", decimal(total, 3)),
        1_000_000..1_000_000_000 => format!("{sign}{}ms", decimal(total, 6)),
        _ if minutes == 0 => format!("{sign}{seconds}s"),
        _ if minutes < 60 => format!("{sign}{minutes}m{seconds}s"),
        _ => format!("{sign}{}h{}m{seconds}s", minutes / 60, minutes % 60),
    }
}

/// `strconv.FormatFloat(number, 'g', -1, 64)`, which turns to an exponent from 1e6 and below 1e-4.
pub fn float_text(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_print_as_in_go() {
        let second = 1_000_000_000;
        let printed =
            [0, 7, 1_500, 5_000_000, 10 * second, 600 * second, 1000 * second, 3600 * second, -second * 3 / 2]
                .map(duration_text);
        assert_eq!(printed, ["0s", "7ns", "1.5µs", "5ms", "10s", "10m0s", "16m40s", "1h0m0s", "-1.5s"]);
    }

    #[test]
    fn floats_print_as_in_go() {
        assert_eq!([40.0, 0.25, 0.00001, 1e5, 1e6].map(float_text), ["40", "0.25", "1e-05", "100000", "1e+06"]);
    }
}
