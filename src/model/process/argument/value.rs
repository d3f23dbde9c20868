//! What the `Set` method of each type of flag makes of a text. Checked against Karmada's `vendor/`.

use super::text::{self, Base};
use crate::model::process::flag::Flag;
use crate::model::process::logging::LOGS_API;
use crate::program::{Machine, Shape, Site, Value};

const KLOG: &str = "k8s.io/klog/v2";

pub enum Parsed<'a> {
    /// With the value, where the machine has a shape for it.
    Accepted(Option<Value<'a>>),
    Refused,
    /// The type is not modelled.
    Unchecked,
}

impl<'a> Parsed<'a> {
    fn accepted_as(shape: Option<Shape<'a>>) -> Self {
        shape.map_or(Self::Refused, |shape| Self::Accepted(Some(Value::new(shape))))
    }

    fn accepted_if(is_accepted: bool) -> Self {
        if is_accepted { Self::Accepted(None) } else { Self::Refused }
    }
}

/// One mention of a flag.
pub fn parse<'a>(machine: &mut Machine<'a>, flag: &Flag<'a>, text: &str) -> Parsed<'a> {
    match flag.entry.definition.type_name {
        Some(type_name) => parse_pflag_type(machine, type_name, text, flag.site()),
        None => parse_custom_type(machine, flag, text),
    }
}

fn parse_pflag_type<'a>(machine: &Machine<'a>, type_name: &str, text: &str, site: Site<'a>) -> Parsed<'a> {
    match type_name {
        "string" => Parsed::Accepted(Some(string(machine, text, site))),
        "stringArray" => Parsed::Accepted(Some(Value::list(machine.arena, [string(machine, text, site)], site))),
        "stringSlice" => text::csv(text).map_or(Parsed::Refused, |record| {
            let entries = record.fields.iter().map(|field| string(machine, field, site));
            Parsed::Accepted(Some(Value::list(machine.arena, entries, site)))
        }),
        "bool" => Parsed::accepted_as(text::boolean(text).map(Shape::Bool)),
        "duration" => Parsed::accepted_as(text::duration(text).map(Shape::Int)),
        "float32" => Parsed::accepted_as(text::float(text, 32).map(Shape::Float)),
        "float64" => Parsed::accepted_as(text::float(text, 64).map(Shape::Float)),
        _ => integer(type_name, text)
            .or_else(|| accepts(type_name, text).map(Parsed::accepted_if))
            .unwrap_or(Parsed::Unchecked),
    }
}

fn string<'a>(machine: &Machine<'a>, text: &str, site: Site<'a>) -> Value<'a> {
    Value::text(machine.arena, machine.arena.alloc_str(text), site)
}

/// `None` unless the type is one of `int`, `uint8` and the like.
fn integer<'a>(type_name: &str, text: &str) -> Option<Parsed<'a>> {
    let (sign, size) = type_name.split_once("int")?;
    let bits = if size.is_empty() { 64 } else { size.parse().ok().filter(|bits| (8..=64).contains(bits))? };
    let shape = match sign {
        "" => text::signed(text, Base::ByPrefix, bits).map(Shape::Int),
        "u" => {
            text::unsigned(text, Base::ByPrefix, bits).map(|size| size.try_into().map_or(Shape::Unknown, Shape::Int))
        }
        _ => return None,
    };
    Some(Parsed::accepted_as(shape))
}

/// For those of pflag's types whose values are not kept. `None` for one that is not modelled.
fn accepts(type_name: &str, text: &str) -> Option<bool> {
    let mut entries = text.split(',');
    Some(match type_name {
        "ip" => text.is_empty() || text::address(text.trim()).is_some(),
        "ipNet" => text::is_network(text.trim()),
        "intSlice" => entries.all(|entry| text::signed(entry, Base::Ten, 64).is_some()),
        "int32Slice" => entries.all(|entry| text::signed(entry, Base::ByPrefix, 32).is_some()),
        "int64Slice" => entries.all(|entry| text::signed(entry, Base::ByPrefix, 64).is_some()),
        "uintSlice" => entries.all(|entry| text::unsigned(entry, Base::Ten, 64).is_some()),
        "float32Slice" => entries.all(|entry| text::float(entry, 32).is_some()),
        "float64Slice" => entries.all(|entry| text::float(entry, 64).is_some()),
        "durationSlice" => entries.all(|entry| text::duration(entry).is_some()),
        "boolSlice" => unquoted_entries(text).iter().all(|entry| text::boolean(entry.trim()).is_some()),
        "ipSlice" => unquoted_entries(text).iter().all(|entry| text::address(entry.trim()).is_some()),
        "stringToInt" | "stringToInt64" => entries.all(|entry| {
            entry.split_once('=').is_some_and(|(_, number)| text::signed(number, Base::Ten, 64).is_some())
        }),
        "stringToString" => {
            let count = text.matches('=').count();
            count == 1 || count > 1 && text::csv(text).is_some_and(|all| all.fields.iter().all(|one| one.contains('=')))
        }
        _ => return None,
    })
}

fn unquoted_entries(text: &str) -> Vec<String> {
    text::csv(&text.replace(['"', '\'', '`'], "")).unwrap_or_default().fields
}

fn parse_custom_type<'a>(machine: &mut Machine<'a>, flag: &Flag<'a>, text: &str) -> Parsed<'a> {
    let is_accepted = match machine.names.type_name(flag.entry.definition.target.ty) {
        // Both are `--v`, and both call their type `Level`. Only klog's takes a sign.
        Some((KLOG, "Level")) => return Parsed::accepted_as(text::signed(text, Base::Ten, 32).map(Shape::Int)),
        Some((LOGS_API, "verbosityLevelPflag")) => is_verbosity(text),
        Some((KLOG, "moduleSpec")) => {
            are_levels_by_file(text, |level| text::signed(level, Base::Ten, 32).is_some_and(|level| level >= 0))
        }
        Some((LOGS_API, "vmoduleConfigurationPFlag")) => are_levels_by_file(text, is_verbosity),
        Some((KLOG, "severityValue" | "severity")) => {
            matches!(&*text.to_uppercase(), "INFO" | "WARNING" | "ERROR" | "FATAL")
                || text::signed(text, Base::Ten, 32).is_some()
        }
        Some((KLOG, "traceLocation")) => text.is_empty() || is_file_and_line(text),
        _ if !flag.is_from_library() && surely_fails_to_set(machine, flag, text) => false,
        _ => return Parsed::Unchecked,
    };
    Parsed::accepted_if(is_accepted)
}

fn is_verbosity(text: &str) -> bool {
    text::unsigned(text, Base::Ten, 31).is_some()
}

/// `pattern=N,…`
fn are_levels_by_file(text: &str, is_level: fn(&str) -> bool) -> bool {
    let mut entries = text.split(',').filter(|entry| !entry.is_empty());
    entries.all(|entry| entry.split_once('=').is_some_and(|(pattern, level)| !pattern.is_empty() && is_level(level)))
}

fn is_file_and_line(text: &str) -> bool {
    let Some((file, line)) = text.split_once(':') else { return false };
    file.contains('.') && text::signed(line, Base::Ten, 64).is_some_and(|line| line > 0)
}

/// Success would prove nothing, since the machine drops the paths that only may return an error.
fn surely_fails_to_set<'a>(machine: &mut Machine<'a>, flag: &Flag<'a>, text: &str) -> bool {
    let (target, text) = (flag.entry.definition.target, string(machine, text, flag.site()));
    let result = machine.isolated(|machine| machine.invoke_method(flag.site(), target, "Set", &[text]));
    result.is_some_and(|error| error.is_certain && error.failure().is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_list_has_its_own_syntax() {
        for (type_name, good, bad) in [
            ("intSlice", "1,-2", "0x1"),
            ("int32Slice", "0x1", "1,"),
            ("durationSlice", "1s,2m", "1s, 2m"),
            ("boolSlice", "'true', F", "yes"),
            ("ipSlice", "10.0.0.1, ::1", "10.0.0.01"),
            ("ipNet", "10.0.0.0/8", "10.0.0.0/33"),
            ("stringToString", "a,b=c", "a,b=c,d=e"),
            ("stringToInt", "a=1", "a=b"),
        ] {
            assert_eq!([good, bad].map(|text| accepts(type_name, text)), [Some(true), Some(false)], "{type_name}");
        }
        assert_eq!(accepts("bytesHex", "zz"), None);
    }
}
