//! Go's standard library, and the ways to end a process.

use itertools::Itertools;

use super::{format, is_logging, sort, text};
use crate::program::{At, Item, Machine, Shape, Term, Type, Value};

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
    Some(Value::new(Shape::Int(nanoseconds)).typed(DURATION))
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
        ("errors", "Join") => return first_error(machine, Value::list(arena, args.iter().copied(), term.site)),
        ("fmt", "Sprintf") => return sprintf(machine, term, args),
        ("fmt", "Sprint") => return format::sprint(machine, term.site, args),
        ("fmt", "Fprintf" | "Fprint" | "Fprintln")
            if machine.names.type_name(first.ty) == Some(("strings", "Builder")) =>
        {
            let printed = (term.name == "Fprintf").then(|| sprintf(machine, term, &args[1..])).flatten();
            let write = machine.method(at, first, "WriteString");
            return Some(machine.apply(at, write, &[printed.unwrap_or(Value::UNKNOWN)]));
        }
        ("net", "ParseIP") if parses_as_address(term) == Some(false) => Value::NIL,
        ("time", "Duration") => {
            Value { shape: first.as_int().map_or(Shape::Unknown, Shape::Int), ty: DURATION, ..first }
        }
        ("time", "Seconds") => Value::new(Shape::Float(term.receiver?.as_int()? as f64 / 1e9)),
        ("time", "String") if machine.names.type_name(term.receiver?.ty) == Some(("time", "Duration")) => {
            Value::text(arena, arena.alloc_str(&format::duration_text(term.receiver?.as_int()?)), term.site)
        }
        ("strings" | "strconv" | "path" | "path/filepath", _) => text::evaluate(machine, term)?,
        ("slices" | "sort", _) => return sort::evaluate(machine, at, term),
        _ => return None,
    };
    Some(result.derived_from(arena, args).derived_from(arena, term.receiver.as_slice()))
}

/// For a call of `net.ParseIP` on known text.
pub fn parses_as_address(term: &Term) -> Option<bool> {
    let text =
        term.arg(0).as_str().filter(|_| (term.package, term.name) == ("net", "ParseIP") && term.arg(0).is_certain)?;
    Some(text.parse::<std::net::IpAddr>().is_ok())
}

fn sprintf<'a>(machine: &mut Machine<'a>, term: &'a Term<'a>, args: &[Value<'a>]) -> Option<Value<'a>> {
    if !machine.names.reads_flag_libraries() {
        return format::sprintf(machine, term.site, args);
    }
    let resolved = args.iter().map(|arg| machine.resolve_library_value(*arg)).collect_vec();
    format::sprintf(machine, term.site, &resolved)
}

/// Several errors as one. It is nil when they all are, and otherwise stands for the first that is surely there.
pub fn first_error<'a>(machine: &Machine<'a>, list: Value<'a>) -> Option<Value<'a>> {
    let list = machine.content(list);
    let is_sure = |item: &&&Item| item.is_sure && item.value.is_certain && item.value.failure().is_some();
    let sure = list.as_items()?.iter().find(is_sure).map(|item| item.value.certain_if(!machine.is_running()));
    sure.or_else(|| list.exact_elements()?.all(|error| error.is_nil() && error.is_certain).then_some(Value::NIL))
}
