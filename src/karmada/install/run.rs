//! Runs the part of an installer that builds objects.

use itertools::Itertools;
use memchr::memmem;

use crate::golang::DeclKind;
use crate::program::{Follow, Invocation, Machine, Shape, Symbol, Type, Unit, Value};

/// Whether a declaration's text has a typed object, a rule, an argument list or a certificate's subject.
pub fn builds_something(text: &str) -> bool {
    let has_flag = || text.match_indices("\"--").any(|(at, _)| text[at + 3..].starts_with(char::is_alphabetic));
    ["ObjectMeta{", "PolicyRule{", "Subject{", "Organization:", "\"system:"].iter().any(|mark| text.contains(mark))
        || text.contains("[]string{") && has_flag()
}

/// Runs the commands of `units` with their flags' defaults, and then, with unknown arguments, each function that
/// they did not reach and that `is_start` takes or that names one of the `holders` of YAML.
pub fn run<'a>(machine: &mut Machine<'a>, units: &[Unit<'a>], holders: &[Symbol<'a>], is_start: fn(&str) -> bool) {
    let starts = functions(units, |text| is_start(text) || names_any(text, holders));
    let has_command = units.iter().any(|unit| unit.file.go.has_text("&cobra.Command{"));
    let leading = if has_command { with_callers(units, &starts) } else { starts.clone() };

    let (units, leading) = (&*machine.arena.alloc_slice_copy(units), &*machine.arena.alloc_slice_copy(&leading));
    machine.set_call_policy(move |_, invocation| follow(units, leading, invocation));
    leading.iter().filter(|symbol| returns(**symbol, "Command")).for_each(|symbol| run_command(machine, *symbol));

    // Callers go first, since they know the arguments.
    for start in starts.iter().sorted_by_cached_key(|symbol| is_named_by_another(**symbol, &starts)) {
        if !machine.record.activations.iter().any(|function| function.symbol == *start) {
            call(machine, *start);
        }
    }
}

/// `starts`, and the functions that name one of them, at any depth.
fn with_callers<'a>(units: &[Unit<'a>], starts: &[Symbol<'a>]) -> Vec<Symbol<'a>> {
    let (mut all, mut newest) = (starts.to_vec(), starts.to_vec());
    while !newest.is_empty() {
        newest = functions(units, |text| names_any(text, &newest));
        newest.retain(|found| !all.contains(found));
        all.extend(&newest);
    }
    all
}

fn is_named_by_another<'a>(symbol: Symbol<'a>, others: &[Symbol<'a>]) -> bool {
    others.iter().any(|other| *other != symbol && names_any(source(*other), &[symbol]))
}

/// The functions, and the variables that hold one, whose text passes `is_wanted`.
fn functions<'a>(units: &[Unit<'a>], is_wanted: impl Fn(&str) -> bool) -> Vec<Symbol<'a>> {
    let units = units.iter().filter(|unit| is_wanted(unit.file.go.text()));
    let is_code = |text: &str| text.starts_with("func") || text.contains("= func(");
    let symbols = units.flat_map(|unit| unit.symbols_where(|text| is_code(text) && is_wanted(text)));
    symbols.filter(|symbol| !symbol.decl.funcs().is_empty()).collect()
}

fn source(symbol: Symbol<'_>) -> &str {
    symbol.decl.funcs().first().map_or("", |func| symbol.unit.file.go.source(func.span))
}

/// Whether the text has the name of one of them as a whole word.
fn names_any(text: &str, symbols: &[Symbol]) -> bool {
    let text = text.as_bytes();
    symbols.iter().map(|symbol| symbol.name()).any(|name| {
        memmem::find_iter(text, name).any(|at| !is_letter(text[..at].last()) && !is_letter(text.get(at + name.len())))
    })
}

fn is_letter(byte: Option<&u8>) -> bool {
    byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
}

fn returns(symbol: Symbol, type_name: &str) -> bool {
    symbol
        .decl
        .func()
        .is_some_and(|func| func.signature.results.iter().any(|result| result.ty.last_name() == Some(type_name)))
}

/// What can fail validates input or talks to a server, and is followed only on the way to an object.
fn follow<'a>(own: &[Unit<'a>], leading: &[Symbol<'a>], invocation: &Invocation<'a>) -> Follow {
    let Invocation { call, function } = invocation;
    let is_own = own.iter().any(|unit| std::ptr::eq(unit.file, function.site().file));
    let is_helper = is_own || !function.func.signature.results.is_empty();

    let is_followed = function.is_literal()
        || leading.contains(&function.symbol)
        || is_helper && !returns(function.symbol, "error")
        // By kubectl's convention, this fills in the options that have no flag.
        || is_own && function.symbol.name() == "Complete"
        || takes_groups(call.args);
    if is_followed { Follow::Enter } else { Follow::Skip }
}

/// Whether an argument lists one of Kubernetes' own groups, as that of a function which makes a certificate does.
fn takes_groups(args: &[Value]) -> bool {
    let mut items = args.iter().flat_map(|arg| arg.as_items().unwrap_or_default());
    items.any(|item| item.value.as_str().is_some_and(|text| text.starts_with("system:")))
}

fn call<'a>(machine: &mut Machine<'a>, symbol: Symbol<'a>) -> Option<Value<'a>> {
    let DeclKind::Func { receiver: Some(receiver), .. } = &symbol.decl.kind else {
        let function = machine.value_of(symbol);
        return machine.invoke(symbol.site(), function, &[]);
    };
    let owner = Type::Named(symbol.unit.package.find("", &receiver.type_name)?);
    machine.invoke_method(symbol.site(), Value::unknown(Type::Pointer(machine.arena.alloc(owner))), symbol.name(), &[])
}

fn run_command<'a>(machine: &mut Machine<'a>, constructor: Symbol<'a>) {
    let known_flags = machine.library.flags.len();
    let Some(command) = call(machine, constructor) else { return };

    // A flag whose default is empty is there for the user to fill in.
    let is_blank = |default: Value| default.as_text().is_some_and(|text| text.text.is_empty());
    let flags = machine.library.flags[known_flags..].iter().filter(|flag| flag.default.is_some_and(is_blank));
    for target in flags.map(|flag| flag.target).collect_vec() {
        if let Shape::Pointer(place) = target.shape {
            machine.write(place, Value::unknown(machine.read(place).ty));
        }
    }

    if let Some(hook) = ["RunE", "Run"].into_iter().find_map(|name| machine.pointee(command).field(name)) {
        machine.invoke(constructor.site(), hook, &[command, Value::UNKNOWN]);
    }
}
