//! `flag`, `pflag` and the flag sets of a `cobra.Command`.
//!
//! A flag set is a map from names to `Flag` structs, so code that visits, renames or copies flags needs no
//! further help. A flag's `Value` field holds the index of its definition.

use super::{COBRA, PFLAG};
use crate::program::heap::PathSegment;
use crate::program::{At, Item, Machine, ParsedFlags, Place, Shape, Site, Term, Type, Value};

const FLAG_SET: Type = Type::Library(&(PFLAG, "FlagSet"));
const FLAG: Type = Type::Library(&(PFLAG, "Flag"));
const DEFINITION: Type = Type::Library(&(PFLAG, "Value"));

/// The call that bound a variable to a flag.
#[derive(Clone, Copy)]
pub struct FlagBinding<'a> {
    pub site: Site<'a>,
    /// The calls that led there, outermost first.
    pub callers: &'a [Site<'a>],
    /// As pflag prints it. `None` for a value with a `Type` method of its own.
    pub type_name: Option<&'a str>,
    /// A pointer to the variable, or the custom value.
    pub target: Value<'a>,
    /// `None` for a custom value, which prints its own.
    pub default: Option<Value<'a>>,
    /// Whether a library defines it whose source was not read.
    pub is_modelled: bool,
}

/// A flag as a set holds it.
#[derive(Clone, Copy)]
pub struct FlagEntry<'a> {
    pub name: Value<'a>,
    pub shorthand: Option<&'a str>,
    pub usage: Value<'a>,
    pub deprecation: Option<Value<'a>>,
    /// What the flag is set to when it is given without a value.
    pub implied_value: Option<&'a str>,
    pub definition: FlagBinding<'a>,
}

impl<'a> Machine<'a> {
    /// The local and then the persistent flag set of a `*cobra.Command`.
    fn flag_sets(&self, command: Value<'a>) -> impl Iterator<Item = Value<'a>> {
        ["flags", "pflags"].into_iter().filter_map(move |name| self.pointee(command).field(name))
    }

    /// Stands for the command of a program that parses this flag set itself.
    pub fn command_with(&mut self, flag_set: Value<'a>) -> Value<'a> {
        self.boxed(Value::new(Shape::Struct(self.arena.alloc([("flags", flag_set)]))))
    }

    /// Gives a subcommand the persistent flags of `parent`, as cobra does before it parses.
    pub fn inherit_flags(&mut self, command: Value<'a>, parent: Option<Value<'a>>, site: Site<'a>) {
        let Shape::Pointer(place) = command.shape else { return };
        let inherited = match parent {
            Some(parent) => self.pointee(parent).field("pflags"),
            None => Some(command_line(self, PFLAG)),
        };

        let own = set_at(self, place.then(self.arena, PathSegment::Field("pflags")));
        inherited.into_iter().for_each(|inherited| add_set(self, own, inherited, false, site));
    }

    /// Where code that was not followed may have given a command further flags.
    pub fn gaps_in_flags_of(&self, command: Value<'a>) -> Vec<Site<'a>> {
        let items = self.flag_sets(command).flat_map(|set| self.content(set).as_items().unwrap_or_default());
        items.filter(|item| item.is_open || self.entry_of(item).is_none()).map(|item| item.site).collect()
    }

    pub fn flags_of(&self, command: Value<'a>) -> Vec<FlagEntry<'a>> {
        self.flag_sets(command).flat_map(|set| self.items(set)).filter_map(|item| self.entry_of(item)).collect()
    }

    fn entry_of(&self, item: &'a Item<'a>) -> Option<FlagEntry<'a>> {
        let flag = self.pointee(item.value.alternatives(self.arena).next()?);
        let text = |name| flag.field(name).and_then(Value::as_str).filter(|text| !text.is_empty());

        // Paths that were not told apart may each have defined it, and then neither default can be claimed.
        let mut definition = self.definition_of(flag)?;
        for other in item.value.alternatives(self.arena).skip(1).filter_map(|one| self.definition_of(self.pointee(one)))
        {
            let is_same_default = definition.default.zip(other.default).is_none_or(|(own, other)| own.is_same(other));
            if !is_same_default || definition.type_name != other.type_name {
                definition.default = definition.default.map(|_| Value::UNKNOWN);
            }
        }

        Some(FlagEntry {
            name: *item.key?,
            shorthand: text("Shorthand"),
            usage: flag.field("Usage")?,
            deprecation: flag.field("Deprecated").filter(|message| message.as_str() != Some("")),
            implied_value: text("NoOptDefVal"),
            definition,
        })
    }

    fn definition_of(&self, flag: Value<'a>) -> Option<FlagBinding<'a>> {
        self.library.flags.get(usize::try_from(flag.field("Value")?.as_int()?).ok()?).copied()
    }
}

pub fn is_flag_set(value: &Value) -> bool {
    matches!(value.ty, Type::Library(&(PFLAG, "FlagSet")))
}

pub(super) fn new_set<'a>(machine: &mut Machine<'a>) -> Value<'a> {
    machine.new_map([]).typed(FLAG_SET)
}

pub fn command_line<'a>(machine: &mut Machine<'a>, package: &'a str) -> Value<'a> {
    if let Some(set) = machine.library.command_lines.get(package) {
        return *set;
    }
    let set = new_set(machine);
    machine.library.command_lines.insert(package, set);
    set
}

/// The flag set in a variable or field, which is made there on first use.
fn set_at<'a>(machine: &mut Machine<'a>, place: Place<'a>) -> Value<'a> {
    let mut set = machine.read(place);
    if matches!(set.shape, Shape::Zero | Shape::Struct([])) {
        set = new_set(machine);
        machine.write(place, set);
    }
    // A library may have had the struct that holds it, but that cannot have made it another set.
    Value { is_certain: true, ..set }
}

fn as_set<'a>(machine: &mut Machine<'a>, value: Value<'a>) -> Value<'a> {
    if let Shape::Pointer(place) = value.shape { set_at(machine, place) } else { value }
}

/// `NamedFlagSets.FlagSet(name)`.
pub fn named_set<'a>(machine: &mut Machine<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    let Shape::Pointer(place) = term.receiver?.shape else { return None };
    let by_name = set_at(machine, place.then(machine.arena, PathSegment::Field("FlagSets")));
    Some(machine.look_up(by_name, term.arg(0)).0.unwrap_or_else(|| {
        let set = new_set(machine);
        machine.insert(by_name, term.arg(0), set, term.site);
        set
    }))
}

pub fn evaluate<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    let first = term.arg(0);
    match (term.name, term.receiver.map(|receiver| receiver.shape)) {
        ("Flags" | "PersistentFlags", Some(Shape::Pointer(command))) => {
            let field = if term.name == "Flags" { "flags" } else { "pflags" };
            return Some(set_at(machine, command.then(machine.arena, PathSegment::Field(field))));
        }
        _ if term.package == COBRA => return None,
        ("NewFlagSet", None) => return Some(new_set(machine)),
        ("PFlagFromGoFlag", None) => return Some(from_go_flag(machine, first)),
        _ => {}
    }

    let set = match term.receiver {
        Some(receiver) => as_set(machine, receiver),
        None => command_line(machine, term.package),
    };
    let Shape::Map(_) = set.shape else { return None };
    match term.name {
        "Parse" => {
            machine.pause_here(ParsedFlags { set, is_go_syntax: term.package == "flag", site: at.site });
            return None;
        }
        "Lookup" => {
            let (found, is_there) = machine.look_up(set, first);
            return Some(found.unwrap_or(Value::NIL.certain_if(is_there.decided().is_some())));
        }
        "VisitAll" => machine.items(set).iter().for_each(|flag| _ = machine.apply(at, first, &[flag.value])),
        // It visits those that were given, which may be any.
        "Visit" => {
            for flag in machine.items(set) {
                machine.at_any_time(|machine| _ = machine.apply(at, first, &[flag.value]));
            }
        }
        "AddFlag" => add(machine, set, first, at.site),
        "AddGoFlag" => {
            let flag = from_go_flag(machine, first);
            add(machine, set, flag, at.site);
        }
        "AddFlagSet" | "AddGoFlagSet" => add_set(machine, set, first, term.name == "AddGoFlagSet", at.site),
        "MarkDeprecated" => {
            let Shape::Pointer(flag) = machine.look_up(set, first).0?.shape else { return None };
            machine.write(flag.then(machine.arena, PathSegment::Field("Deprecated")), term.arg(1));
            return Some(Value::NIL);
        }
        _ => return define(machine, at, set, term),
    }
    Some(Value::UNKNOWN)
}

fn add_set<'a>(machine: &mut Machine<'a>, set: Value<'a>, other: Value<'a>, is_of_go: bool, site: Site<'a>) {
    let other = as_set(machine, other);
    for item in machine.items(other) {
        let flag = if is_of_go { from_go_flag(machine, item.value) } else { item.value };
        add(machine, set, flag, site);
    }

    let content = machine.content(other);
    let open = content.as_items().map(|items| Vec::from_iter(items.iter().filter(|item| item.is_open)));
    let gaps = open.map_or(vec![site], |open| open.iter().map(|item| item.site).collect());
    gaps.into_iter().for_each(|gap| machine.leave_open(set, Value::UNKNOWN, gap));
}

/// A copy, in which a name of one letter is also a shorthand.
fn from_go_flag<'a>(machine: &mut Machine<'a>, flag: Value<'a>) -> Value<'a> {
    let original = machine.pointee(flag);
    let shorthand = original.field("Name").filter(|name| name.as_str().is_some_and(|name| name.len() == 1));
    let fields =
        Vec::from_iter(shorthand.map(|name| ("Shorthand", name)).into_iter().chain(original.fields().iter().copied()));
    machine.boxed(Value::new(Shape::Struct(machine.arena.alloc_slice_copy(&fields))).typed(FLAG))
}

/// The first flag of a name stays, as in `AddFlagSet`.
fn add<'a>(machine: &mut Machine<'a>, set: Value<'a>, flag: Value<'a>, site: Site<'a>) {
    let names =
        flag.alternatives(machine.arena).map(|one| machine.pointee(one).field("Name").unwrap_or(Value::UNKNOWN));
    let name = names.reduce(|a, b| a.join(machine.arena, b)).unwrap_or(Value::UNKNOWN);
    if machine.look_up(set, name).1.decided() != Some(true) {
        machine.insert(set, name, flag, site);
    }
}

/// `TypeVar(&v, name, default, usage)` and `Var(value, name, usage)`. Without `Var` the variable is made here,
/// and with a final `P` a shorthand follows the name.
fn define<'a>(machine: &mut Machine<'a>, at: At<'a>, set: Value<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    let mut args = term.args?.to_vec();
    let method = term.name.strip_suffix("PF").or(term.name.strip_suffix('P')).filter(|_| term.name != "IP");
    let (method, has_shorthand) = (method.unwrap_or(term.name), method.is_some());
    let (kind, has_target) = (method.trim_end_matches("Var"), method.ends_with("Var"));
    let type_name = if kind == "BoolFunc" { "boolfunc" } else { type_name(machine, kind)? };

    if !has_target {
        args.insert(0, machine.boxed(Value::NIL));
    }
    let shorthand = (has_shorthand && args.len() > 2).then(|| args.remove(2));

    let flag = match args[..] {
        [_, name, usage, function] if kind.ends_with("Func") => {
            machine.at_any_time(|machine| _ = machine.apply(at, function, &[Value::UNKNOWN]));
            let index = remember(machine, at, Some(type_name), function, None);
            new_flag(machine, set, [index, name, usage], at.site)
        }
        [target, name, _, usage] if kind == "Text" => {
            machine.expose(target, at.site);
            define_custom(machine, at, set, [target, name, usage], Some(type_name))
        }
        [target, name, usage] if kind == "Count" => {
            let index = remember(machine, at, Some(type_name), target, Some(Value::new(Shape::Int(0))));
            new_flag(machine, set, [index, name, usage], at.site)
        }
        [value, name, usage] if kind.is_empty() => define_custom(machine, at, set, [value, name, usage], None),
        [target, name, default, usage] => {
            if let Shape::Pointer(place) = target.shape {
                machine.write(place, default.declared_as(machine.read(place).ty));
            }
            let index = remember(machine, at, Some(type_name), target, Some(default));
            new_flag(machine, set, [index, name, usage], at.site)
        }
        _ => return None,
    };

    if let (Some(shorthand), Shape::Pointer(place)) = (shorthand, flag.shape) {
        machine.write(place.then(machine.arena, PathSegment::Field("Shorthand")), shorthand);
    }
    Some(if has_target { flag } else { args[0] })
}

/// pflag names each type as its method does, with a small first word.
fn type_name<'a>(machine: &Machine<'a>, kind: &str) -> Option<&'a str> {
    let first_words = ["Bool", "Bytes", "Count", "Duration", "Float", "Func", "IP", "Int", "String", "Text", "Uint"];
    let first = first_words.into_iter().find(|word| kind.starts_with(word)).or(kind.is_empty().then_some(""))?;
    Some(machine.arena.alloc_str(&(first.to_lowercase() + &kind[first.len()..])))
}

pub fn define_custom<'a>(
    machine: &mut Machine<'a>,
    at: At<'a>,
    set: Value<'a>,
    [value, name, usage]: [Value<'a>; 3],
    type_name: Option<&'a str>,
) -> Value<'a> {
    let is_defined = matches!(value.ty, Type::Library(&(PFLAG, "Value"))) && value.as_int().is_some();
    let index = if is_defined { value } else { remember(machine, at, type_name, value, None) };
    let set = as_set(machine, set);
    new_flag(machine, set, [index, name, usage], at.site)
}

pub(super) fn define_for_library<'a>(
    machine: &mut Machine<'a>,
    at: At<'a>,
    set: Value<'a>,
    [name, type_name, usage]: [&'a str; 3],
    default: Value<'a>,
) {
    let (target, set) = (machine.boxed(default), as_set(machine, set));
    let index = remember(machine, at, Some(type_name), target, Some(default));
    machine.library.flags.last_mut().into_iter().for_each(|binding| binding.is_modelled = true);

    let [name, usage] = [name, usage].map(|text| Value::text(machine.arena, text, at.site));
    new_flag(machine, set, [index, name, usage], at.site);
}

fn remember<'a>(
    machine: &mut Machine<'a>,
    at: At<'a>,
    type_name: Option<&'a str>,
    target: Value<'a>,
    default: Option<Value<'a>>,
) -> Value<'a> {
    let callers = machine.arena.alloc_slice_fill_iter(machine.stack().iter().map(|(site, _)| *site));
    machine.library.flags.push(FlagBinding { site: at.site, callers, type_name, target, default, is_modelled: false });
    Value::new(Shape::Int(machine.library.flags.len() as i64 - 1)).typed(DEFINITION)
}

fn new_flag<'a>(
    machine: &mut Machine<'a>,
    set: Value<'a>,
    [index, name, usage]: [Value<'a>; 3],
    site: Site<'a>,
) -> Value<'a> {
    let fields = [("Name", machine.resolve_library_value(name)), ("Usage", usage), ("Value", index)];
    let flag = machine.boxed(Value::new(Shape::Struct(machine.arena.alloc(fields))).typed(FLAG));
    add(machine, set, flag, site);
    flag
}
