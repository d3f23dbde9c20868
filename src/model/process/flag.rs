//! The flags that a command accepts.

use itertools::Itertools;

use crate::program::library::{FlagEntry, duration_text, float_text};
use crate::program::{Input, Machine, Place, Shape, Site, Type, Value};

#[derive(Clone, Copy)]
pub struct Flag<'a> {
    /// As the command normalises it.
    pub name: &'a str,
    pub entry: FlagEntry<'a>,
}

impl<'a> Flag<'a> {
    pub fn site(&self) -> Site<'a> {
        self.entry.definition.site
    }

    pub fn is_from_library(&self) -> bool {
        self.entry.definition.is_modelled || self.site().file.path.is_under("vendor")
    }

    /// As pflag prints it.
    pub fn type_name(&self, machine: &mut Machine<'a>) -> Option<&'a str> {
        let definition = self.entry.definition;
        // pflag names a value of Go's own `flag` package after its type.
        let by_type =
            |machine: &Machine<'a>| Some(machine.names.type_name(definition.target.ty)?.1.trim_end_matches("Value"));
        definition.type_name.or_else(|| self.ask(machine, "Type")?.as_str()).or_else(|| by_type(machine))
    }

    /// What it is set to when it is given without a value. `None` if it needs one.
    pub fn implied_value(&self, machine: &mut Machine<'a>) -> Option<&'a str> {
        if self.entry.definition.type_name == Some("count") {
            return Some("+1");
        }

        let is_switch = matches!(self.entry.definition.type_name, Some("bool" | "boolfunc"))
            || self.ask(machine, "IsBoolFlag").and_then(Value::as_bool) == Some(true);
        self.entry.implied_value.or(is_switch.then_some("true"))
    }

    /// As pflag prints it. `None` if it is not known.
    pub fn default(&self, machine: &mut Machine<'a>) -> Option<String> {
        let definition = self.entry.definition;
        match (definition.type_name, definition.default) {
            (Some(type_name), Some(default)) => printed(machine, type_name, default),
            (Some(GATES | "func" | "boolfunc"), None) => Some(String::new()),
            _ => self.ask(machine, "String")?.as_str().map(str::to_owned),
        }
    }

    fn ask(&self, machine: &mut Machine<'a>, method: &'a str) -> Option<Value<'a>> {
        let target = self.entry.definition.target;
        let has_it = self.entry.definition.type_name.is_none() && machine.names.has_method(target.ty, method);
        has_it.then(|| machine.isolated(|machine| machine.invoke_method(self.site(), target, method, &[]))).flatten()
    }

    /// The variables that it writes. A custom value such as `NewMapStringBool(&m)` writes through the pointers
    /// that it was made from.
    pub fn places(&self) -> Vec<Place<'a>> {
        let target = &self.entry.definition.target;
        let pointers = target.term().and_then(|term| term.args).unwrap_or(std::slice::from_ref(target));
        pointers
            .iter()
            .filter_map(|value| if let Shape::Pointer(place) = value.shape { Some(place) } else { None })
            .collect()
    }

    /// Gives it a value, or makes it unknown. Either way, what is computed from it leads back to it.
    pub fn set(&self, machine: &mut Machine<'a>, value: Option<Value<'a>>) {
        let input =
            Value::from_input(machine.arena, Input::Flag(self.name), self.entry.definition.type_name == Some("bool"));
        for place in self.places() {
            let value = value.map_or(input, |known| Value { trail: input.trail, ..known });
            machine.write(place, value.typed(machine.read(place).ty));
        }
    }

    /// The struct fields that lead to its variable, outermost first, each with its owner.
    pub fn fields(&self, machine: &Machine<'a>) -> Vec<(Type<'a>, &'a str, Site<'a>)> {
        let Some(place) = self.places().pop() else { return Vec::new() };
        let mut owner = machine.read(Place::whole(place.cell)).ty;
        let declared = |name| {
            let (site, ty) = machine.names.field(owner, name)?;
            Some((std::mem::replace(&mut owner, ty), name, site))
        };
        place.field_names().map_while(declared).collect()
    }
}

/// The type of the flag that sets feature gates.
pub const GATES: &str = "mapStringBool";

fn printed<'a>(machine: &mut Machine<'a>, type_name: &str, value: Value<'a>) -> Option<String> {
    let value = Some(machine.resolve_library_value(value)).filter(|value| value.is_certain)?;
    if let Some(element) = type_name.strip_suffix("Slice").or(type_name.strip_suffix("Array")) {
        let items = machine.content(value).as_items().filter(|items| items.iter().all(|item| item.is_sure))?;
        let elements: Vec<_> = items.iter().map(|item| printed(machine, element, item.value)).collect::<Option<_>>()?;
        return Some(format!("[{}]", elements.iter().map(|element| csv_field(element)).join(",")));
    }
    match type_name {
        "bool" => value.as_bool().map(|is_on| is_on.to_string()),
        "string" | "encoder" | "level" | "time-encoding" => value.as_str().map(str::to_owned),
        "duration" => value.as_int().map(duration_text),
        "float32" | "float64" => value.as_float().map(float_text),
        "ip" if value.is_nil() => Some("<nil>".to_owned()),
        "ip" => value.term().filter(|term| term.name.starts_with("ParseIP"))?.arg(0).as_str().map(str::to_owned),
        _ if type_name.starts_with("stringTo") => {
            machine.content(value).as_items()?.is_empty().then(|| "[]".to_owned())
        }
        _ => value
            .as_int()
            .filter(|_| type_name.contains("int") || type_name == "count")
            .map(|number| number.to_string()),
    }
}

fn csv_field(text: &str) -> String {
    let needs_quotes = text.contains([',', '"', '\n', '\r']) || text.starts_with(char::is_whitespace);
    if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.to_owned() }
}
