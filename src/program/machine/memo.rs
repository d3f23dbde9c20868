//! In running mode, calls of a function with like arguments share one run.
//!
//! Arguments are alike when they agree in all that an answer can report: types, text, functions, flags and gates.

use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;
use std::ptr;

use foldhash::quality::{FixedState, FoldHasher};
use log::{debug, trace};
use rustc_hash::FxHashMap;

use super::Machine;
use crate::golang::Func;
use crate::program::heap::Place;
use crate::program::{ActivationId, Call, Function, Shape, Type, Value};

/// After this many runs of a function, text and booleans no longer tell its calls apart.
const DETAILED_RUNS: u32 = 40;
/// A function that is this deep in itself is taken to do what it did on the level above.
const RECURSION_DEPTH: usize = 3;
/// After this many, further calls are reported and not followed.
const RUN_LIMIT: u32 = 400;

#[derive(Clone, Copy)]
struct SharedResult<'a> {
    result: Value<'a>,
    /// The new object that the first result points to, as it was returned.
    made: Option<Value<'a>>,
}

#[derive(Clone, Default)]
pub struct Memo<'a> {
    runs: FxHashMap<(*const Func, u64), (ActivationId, Option<SharedResult<'a>>)>,
    /// How often each function has been run, and its latest run.
    counts: FxHashMap<*const Func, (u32, ActivationId)>,
}

impl<'a> Machine<'a> {
    pub(super) fn enter_shared(&mut self, call: Call<'a>, function: &'a Function<'a>) -> Value<'a> {
        let func = ptr::from_ref(function.func);
        let (count, latest) = self.memo.counts.get(&func).copied().unwrap_or_default();
        let is_detailed = count < DETAILED_RUNS;
        let args: Vec<_> = call.args.iter().map(|arg| generalize(*arg, is_detailed)).collect();

        let mut hasher = FixedState::default().build_hasher();
        function.captured.hash(&mut hasher);
        function.type_arguments.iter().for_each(|ty| hash_type(*ty, &mut hasher));
        function.receiver.iter().chain(&args).for_each(|value| self.fingerprint(*value, 3, is_detailed, &mut hasher));
        let key = (func, hasher.finish());

        let unknown = |this: &Self| this.unknown_results(&function.func.signature, function.symbol.unit);
        if let Some(&(activation, result)) = self.memo.runs.get(&key) {
            trace!("{}: shares an earlier run of `{}`", call.site, function.label());
            self.record.calls.push(Call { target: Some(activation), ..call });
            return match result {
                Some(outcome) => self.with_own_object(outcome),
                None => unknown(self),
            };
        }

        if count > 0 && self.stack.iter().filter(|(_, outer)| ptr::eq(outer.func, func)).count() >= RECURSION_DEPTH {
            debug!("{}: stops the recursion of `{}`, so its results are unknown", call.site, function.label());
            self.record.calls.push(Call { target: Some(latest), ..call });
            return unknown(self);
        }

        if count >= RUN_LIMIT {
            let what = format!("`{}` is called in more than {RUN_LIMIT} different ways", function.symbol.local_name());
            self.note_skipped_code(call.at(), what);
            return unknown(self);
        }
        if count == DETAILED_RUNS {
            debug!(
                "{}: after {count} runs of `{}`, its text and boolean arguments are unknown",
                call.site,
                function.label()
            );
        }

        let activation = self.record.activations.len();
        self.memo.counts.insert(func, (count + 1, activation));
        self.memo.runs.insert(key, (activation, None));
        let general = &*self.arena.alloc(Function {
            receiver: function.receiver.map(|receiver| generalize(receiver, is_detailed)),
            ..*function
        });

        let (mark, first_new) = (self.heap.mark(), self.heap.size());
        let result = self.enter(call, general, &args);
        // Calls on other paths get this result too, so what it points to must outlast this path.
        self.heap.keep_new(mark);

        let made = match result.result(0).shape {
            Shape::Pointer(place) if place.cell >= first_new && place.path.is_empty() => Some(self.heap.read(place)),
            _ => None,
        };
        self.memo.runs.insert(key, (activation, Some(SharedResult { result, made })));
        result
    }

    /// Two calls of a constructor make two objects, which their callers go on to fill differently.
    fn with_own_object(&mut self, SharedResult { result, made }: SharedResult<'a>) -> Value<'a> {
        let Some(made) = made else { return result };
        let pointer = Value { shape: Shape::Pointer(Place::whole(self.heap.allocate(made))), ..result.result(0) };
        match result.shape {
            Shape::Tuple(all) => Value::tuple(self.arena, &[&[pointer], &all[1..]].concat()),
            _ => pointer,
        }
    }

    fn fingerprint(&self, value: Value<'a>, depth: u32, is_detailed: bool, hasher: &mut FoldHasher) {
        (value.trail.inputs(), value.is_certain, discriminant(&value.shape)).hash(hasher);
        hash_type(value.ty, hasher);
        let mut inner = |values: &mut dyn Iterator<Item = Value<'a>>| {
            if depth > 0 && self.spend(1) {
                values.for_each(|value| self.fingerprint(value.certain_if(false), depth - 1, is_detailed, hasher));
            }
        };
        let is_shared = |cell| self.shared_below.is_some_and(|limit| cell < limit);

        match value.shape {
            Shape::Struct(fields) => inner(&mut fields.iter().map(|(_, field)| *field)),
            Shape::Items(items) => inner(&mut items.iter().map(|item| item.value)),
            Shape::OneOf(values) | Shape::Tuple(values) => inner(&mut values.iter().copied()),
            Shape::Pointer(place) if is_shared(place.cell) => place.hash(hasher),
            Shape::Map(cell) if is_shared(cell) => cell.hash(hasher),
            Shape::Pointer(place) => inner(&mut [self.heap.read(place)].into_iter()),
            Shape::Map(cell) => inner(&mut [self.heap.read(Place::whole(cell))].into_iter()),
            Shape::Func(function) => {
                inner(&mut function.receiver.into_iter());
                (ptr::from_ref(function.func), function.captured).hash(hasher);
            }
            // Which client or constant it is, and not which of its many results.
            Shape::Foreign(term) => {
                (ptr::from_ref(term.root().site.file), term.root().site.line, term.name).hash(hasher)
            }
            Shape::Str(text) if is_detailed => text.text.hash(hasher),
            Shape::Bool(value) if is_detailed => value.hash(hasher),
            Shape::Yield(id) => id.hash(hasher),
            Shape::Test(test) => (test.when_true, test.when_false).hash(hasher),
            _ => {}
        }
    }
}

/// Keeps a value from deciding anything by a detail that its fingerprint leaves out.
fn generalize(value: Value<'_>, is_detailed: bool) -> Value<'_> {
    match value.shape {
        Shape::Str(_) | Shape::Bool(_) if !is_detailed => Value { shape: Shape::Unknown, ..value },
        Shape::Str(_) | Shape::Bool(_) | Shape::Zero | Shape::Func(_) | Shape::Pointer(_) | Shape::Failure(_) => value,
        _ => value.certain_if(false),
    }
}

/// By spelling, which is enough to tell types apart and loads nothing.
fn hash_type(ty: Type, hasher: &mut FoldHasher) {
    match ty {
        Type::Unknown => {}
        Type::Written(expr, unit) => unit.file.go.source(expr.span).trim_start_matches('*').hash(hasher),
        Type::Named(symbol) => symbol.hash(hasher),
        Type::Library(name) => name.hash(hasher),
        Type::Pointer(inner) | Type::List(inner) => hash_type(*inner, hasher),
        Type::Map(parts) => parts.iter().for_each(|part| hash_type(*part, hasher)),
        Type::Instance((generic, arguments)) => {
            [generic].into_iter().chain(*arguments).for_each(|part| hash_type(*part, hasher))
        }
    }
}
