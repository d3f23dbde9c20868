//! Go's standard library, and the ways to end a process.

use itertools::Itertools;

use super::{format, is_logging};
use crate::program::{At, Machine, Shape, Term, Type, Value};

const DURATION: Type = Type::Library(&("time", "Duration"));

pub fn duration_unit<'a>(name: &str) -> Option<Value<'a>> {
    let nanoseconds = match name {
        "Nanosecond" => 1,
        "Microsecond" => 1_000,
        "Millisecond" => 1_000_000,
        "Second" => 1_000_000_000,
        "Minute" => 60_000_000_000,
        "Hour" => 3_600_000_000_000,
        _ => return None,
    };
    Some(Value::of(Shape::Int(nanoseconds)).typed(DURATION))
}

pub fn evaluate<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    let (arena, args, first) = (machine.arena, term.args?, term.arg(0));
    let result = match (term.package, term.name) {
        (package, name)
            if is_logging(package)
                && (name.starts_with("Fatal") || name.starts_with("Exit") || name == "FlushAndExit")
                || (package, name) == ("os", "Exit") =>
        {
            machine.halt();
            Value::UNKNOWN
        }
        ("fmt", "Errorf") | ("errors" | "github.com/pkg/errors", "New" | "Errorf") => {
            return Some(Value::of(Shape::Failure(term)));
        }
        ("fmt", "Sprintf") if machine.names.reads_flag_libraries() => {
            let resolved = args.iter().map(|arg| machine.resolve_library_value(*arg)).collect_vec();
            return format::sprintf(machine, term.site, &resolved);
        }
        ("fmt", "Sprintf") => return format::sprintf(machine, term.site, args),
        ("time", "Duration") => {
            Value { shape: first.as_int().map_or(Shape::Unknown, Shape::Int), ty: DURATION, ..first }
        }
        ("time", "Seconds") => Value::of(Shape::Float(term.receiver?.as_int()? as f64 / 1e9)),
        ("strconv", "Itoa") => Value::text(arena, arena.alloc_str(&first.as_int()?.to_string()), term.site),
        ("strings", "Join") => {
            let parts = Itertools::intersperse(first.exact_elements()?, term.arg(1)).collect_vec();
            machine.concatenate(&parts, term.site)
        }
        // Joining also cleans a path, which changes nothing in one that is clean.
        ("path" | "path/filepath", "Join") if args.iter().all(|part| part.as_str().is_some_and(is_clean_path)) => {
            let parts = Itertools::intersperse(args.iter().copied(), Value::text(arena, "/", term.site));
            machine.concatenate(&parts.collect_vec(), term.site)
        }
        ("strings", _) if term.receiver.is_none() => strings(machine, term)?,
        ("slices", "Contains") => {
            let outcomes = first
                .exact_elements()?
                .map(|element| machine.equals(element, term.arg(1)))
                .collect::<Option<Vec<_>>>()?;
            Value::of(Shape::Bool(outcomes.contains(&true)))
        }
        ("slices", "Clone") => first,
        // Running it again changes nothing that is reported, so that it ran before is not tracked.
        ("sync", "Do") if !machine.is_running() => machine.apply(at, first, &[]),
        _ => return None,
    };
    Some(result.derived_from(arena, args).derived_from(arena, term.receiver.as_slice()))
}

fn is_clean_path(path: &str) -> bool {
    path.strip_prefix('/').unwrap_or(path).split('/').all(|name| !matches!(name, "" | "." | ".."))
}

fn strings<'a>(machine: &Machine<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    let (arena, subject, other) = (machine.arena, term.arg(0).as_str()?, |index| term.arg(index).as_str());
    let text = |text: &str| {
        Value::text(arena, arena.alloc_str(text), term.arg(0).as_text().map_or(term.site, |written| written.site))
    };
    let boolean = |value| Value::of(Shape::Bool(value));
    Some(match term.name {
        "Contains" => boolean(subject.contains(other(1)?)),
        "HasPrefix" => boolean(subject.starts_with(other(1)?)),
        "HasSuffix" => boolean(subject.ends_with(other(1)?)),
        "TrimPrefix" => text(subject.strip_prefix(other(1)?).unwrap_or(subject)),
        "TrimSuffix" => text(subject.strip_suffix(other(1)?).unwrap_or(subject)),
        "TrimLeft" => text(subject.trim_start_matches(|c| other(1).is_some_and(|cut| cut.contains(c))))
            .certain_if(other(1).is_some()),
        "EqualFold" => boolean(subject.to_lowercase() == other(1)?.to_lowercase()),
        "TrimSpace" => text(subject.trim()),
        "ToLower" => text(&subject.to_lowercase()),
        "ToUpper" => text(&subject.to_uppercase()),
        "Replace" | "ReplaceAll" => {
            let count = if term.name == "Replace" { term.arg(3).as_int()? } else { -1 };
            let replacement = other(2).filter(|replacement| replacement.len() * subject.len() < 1 << 20)?;
            text(&subject.replacen(other(1)?, replacement, count.try_into().unwrap_or(usize::MAX)))
        }
        "Split" => {
            Value::list(arena, subject.split(other(1).filter(|separator| !separator.is_empty())?).map(text), term.site)
        }
        _ => return None,
    })
}
