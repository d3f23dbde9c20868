//! In running mode, calls of a function with like arguments share one run.
//!
//! Arguments are alike when they agree in all that an answer can report: types, text, functions, flags and gates.
//! A run that changes an API object is made again for each further object.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::ptr;

use foldhash::SharedSeed;
use foldhash::quality::FoldHasher;
use log::{debug, trace};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Machine;
use crate::golang::Func;
use crate::program::heap::Place;
use crate::program::{ActivationId, Call, CopyDepth, Function, Handle, ObjectAction, Shape, Type, Value};

/// After this many runs of a function, text and booleans no longer tell its calls apart.
const DETAILED_RUNS: u32 = 40;
/// A function that is this deep in itself is taken to do what it did on the level above.
const RECURSION_DEPTH: usize = 3;
/// After this many, further calls are reported and not followed.
const RUN_LIMIT: u32 = 400;

/// After this many runs of a function for further objects, those share a run too, which is reported.
const RERUN_LIMIT: u32 = 300;

#[derive(Clone, Copy)]
struct SharedRun<'a> {
    activation: ActivationId,
    /// `None` while it is in progress.
    outcome: Option<SharedResult<'a>>,
    /// Set if it changed, sent or returned an API object.
    objects: Option<ObjectsOfRun>,
}

/// A run stands for another call if the objects have like content, and those that it changes or returns are the same.
#[derive(Clone, Copy)]
struct ObjectsOfRun {
    /// A bit for each of [`ArgumentHashes::handles`] that it changes or returns. The last is for all the rest.
    own: u64,
    hash: u64,
}

#[derive(Clone, Copy)]
struct SharedResult<'a> {
    result: Value<'a>,
    /// The new object that the first result points to, as it was returned.
    made: Option<Value<'a>>,
}

#[derive(Clone, Default)]
pub struct Memo<'a> {
    runs: FxHashMap<(*const Func, u64), SharedRun<'a>>,
    /// How often each function has been run with other arguments, and its latest run.
    counts: FxHashMap<*const Func, (u32, ActivationId)>,
    reruns: FxHashMap<*const Func, u32>,
    /// The identities of the objects that have been changed, in order.
    changed: Vec<u64>,
    /// Each of them with a hash of each change.
    changes: FxHashSet<(u64, u64)>,
}

struct ArgumentHashes<'a> {
    likeness: FoldHasher<'static>,
    /// Of the objects' content, which maps there are, and where the texts were named.
    content: FoldHasher<'static>,
    handles: Vec<&'a Handle<'a>>,
}

impl<'a> Memo<'a> {
    pub(super) fn note_changed(&mut self, object: &'a Handle<'a>) {
        self.changed.push(object.identity);
    }

    pub(super) fn is_new_change(&mut self, object: &'a Handle<'a>, change: u64) -> bool {
        self.changes.insert((object.identity, change))
    }
}

impl<'a> ArgumentHashes<'a> {
    fn own_handles(&self, own: u64) -> impl Iterator<Item = &'a Handle<'a>> {
        self.handles.iter().enumerate().filter(move |(index, _)| own & bit(*index) != 0).map(|(_, handle)| *handle)
    }

    fn objects(&self, own: u64) -> ObjectsOfRun {
        let mut hasher = self.content.clone();
        self.own_handles(own).for_each(|handle| handle.identity.hash(&mut hasher));
        ObjectsOfRun { own, hash: hasher.finish() }
    }
}

fn bit(index: usize) -> u64 {
    1 << index.min(63)
}

impl<'a> Machine<'a> {
    pub(super) fn enter_shared(&mut self, call: Call<'a>, function: &'a Function<'a>) -> Value<'a> {
        let func = ptr::from_ref(function.func);
        let (count, latest) = self.memo.counts.get(&func).copied().unwrap_or_default();
        let is_detailed = count < DETAILED_RUNS;
        let args: Vec<_> = call.args.iter().map(|arg| generalize(*arg, is_detailed)).collect();
        let hashes = self.hash_arguments(function, &args, is_detailed);
        let likeness = hashes.likeness.finish();

        let alike = self.memo.runs.get(&(func, likeness)).copied();
        let of_first = alike.and_then(|run| run.objects);
        let other_objects = of_first
            .map(|first| hashes.objects(first.own).hash)
            .filter(|hash| Some(*hash) != of_first.map(|first| first.hash));
        let key = (func, likeness ^ other_objects.unwrap_or_default());
        if let Some(run) = self.memo.runs.get(&key).copied() {
            return self.share(run, call, function, &hashes);
        }
        if let Some(run) = alike.filter(|_| !self.may_rerun(func)) {
            self.log(call.at(), ObjectAction::Lose);
            return self.share(run, call, function, &hashes);
        }

        let unknown = |this: &Self| this.unknown_results(&function.func.signature, function.symbol.unit);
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
        self.memo.counts.insert(func, (count + u32::from(alike.is_none()), activation));
        self.memo.runs.insert(key, SharedRun { activation, outcome: None, objects: None });

        let (changes, changed) = (self.object_changes, self.memo.changed.len());
        let outcome = self.run_for_all(call, function, &args, is_detailed);
        let concerns_objects = self.object_changes != changes || self.holds_object(outcome.result, 3);
        let objects = concerns_objects.then(|| hashes.objects(self.own_arguments(&hashes, changed, outcome.result)));
        self.memo.runs.insert(key, SharedRun { activation, outcome: Some(outcome), objects });
        outcome.result
    }

    /// Those that are in an object which has changed since the position `since`, or which `result` leads into.
    fn own_arguments(&self, hashes: &ArgumentHashes<'a>, since: usize, result: Value<'a>) -> u64 {
        if hashes.handles.is_empty() {
            return 0;
        }
        let mut objects = FxHashSet::from_iter(self.memo.changed[since..].iter().copied());
        self.any_part(result, 3, &mut |part| {
            let returned = part.handle.filter(|_| !self.is_scalar(part));
            returned
                .into_iter()
                .for_each(|handle| handle.visit_owners(true, &mut |owner| _ = objects.insert(owner.identity)));
            false
        });

        let mut own = 0;
        for (index, handle) in hashes.handles.iter().enumerate() {
            handle
                .visit_owners(true, &mut |owner| own |= if objects.contains(&owner.identity) { bit(index) } else { 0 });
        }
        own
    }

    fn may_rerun(&mut self, func: *const Func) -> bool {
        let reruns = self.memo.reruns.entry(func).or_default();
        *reruns += 1;
        *reruns <= RERUN_LIMIT
    }

    fn share(
        &mut self,
        run: SharedRun<'a>,
        call: Call<'a>,
        function: &'a Function<'a>,
        hashes: &ArgumentHashes<'a>,
    ) -> Value<'a> {
        trace!("{}: shares an earlier run of `{}`", call.site, function.label());
        self.record.calls.push(Call { target: Some(run.activation), ..call });

        // The callers depend on the objects as they would if it were run again.
        if let Some(objects) = run.objects {
            self.object_changes += 1;
            hashes
                .own_handles(objects.own)
                .for_each(|handle| handle.visit_owners(true, &mut |owner| self.memo.note_changed(owner)));
        }

        match run.outcome {
            Some(outcome) => self.with_own_object(outcome),
            None => self.unknown_results(&function.func.signature, function.symbol.unit),
        }
    }

    fn run_for_all(
        &mut self,
        call: Call<'a>,
        function: &'a Function<'a>,
        args: &[Value<'a>],
        is_detailed: bool,
    ) -> SharedResult<'a> {
        let receiver = function.receiver.map(|receiver| generalize(receiver, is_detailed));
        let (mark, first_new) = (self.heap.mark(), self.heap.size());
        let result = self.enter(call, self.arena.alloc(Function { receiver, ..*function }), args);

        // Calls on other paths get this result too, so what it points to must outlast this path.
        self.heap.keep_new(mark);
        let made = match result.result(0).shape {
            Shape::Pointer(place) if place.cell >= first_new && place.path.is_empty() => {
                Some(self.heap.read(place).with_handle(self.copy_of(result.result(0), CopyDepth::Repeated)))
            }
            _ => None,
        };
        SharedResult { result, made }
    }

    /// Two calls of a constructor make two objects, which their callers go on to fill differently.
    fn with_own_object(&mut self, SharedResult { result, made }: SharedResult<'a>) -> Value<'a> {
        let Some(made) = made else { return result };
        let made = made.with_handle(self.copy_of(made, CopyDepth::Repeated));
        let shape = Shape::Pointer(Place::whole(self.heap.allocate(made)));
        let pointer = Value { shape, handle: made.handle, ..result.result(0) };
        match result.shape {
            Shape::Tuple(all) => Value::tuple(self.arena, &[&[pointer], &all[1..]].concat()),
            _ => pointer,
        }
    }

    fn hash_arguments(&self, function: &Function<'a>, args: &[Value<'a>], is_detailed: bool) -> ArgumentHashes<'a> {
        let [likeness, content] = [0, 1].map(|seed| FoldHasher::with_seed(seed, SharedSeed::global_fixed()));
        let mut hashes = ArgumentHashes { likeness, content, handles: Vec::new() };
        function.captured.hash(&mut hashes.likeness);
        function.type_arguments.iter().for_each(|ty| hash_type(*ty, &mut hashes.likeness));
        function.receiver.iter().chain(args).for_each(|value| self.fingerprint(*value, 3, is_detailed, &mut hashes));

        hashes
    }

    fn fingerprint(&self, value: Value<'a>, depth: u32, is_detailed: bool, hashes: &mut ArgumentHashes<'a>) {
        let is_shared = |cell| self.shared_below.is_some_and(|limit| cell < limit);
        let ArgumentHashes { likeness, content, handles } = hashes;
        (value.trail.inputs(), value.is_certain, discriminant(&value.shape)).hash(likeness);
        hash_type(value.ty, likeness);
        match value.handle {
            // Nothing can be read out of a number or a text, or written into one.
            Some(handle) if !handle.is_keyed() && self.is_scalar(value) => handle.pattern.hash(content),
            Some(handle) => {
                handle.pattern.hash(likeness);
                handle.content().hash(content);
                handles.push(handle);
            }
            None => {}
        }

        match value.shape {
            Shape::Pointer(place) if is_shared(place.cell) => return place.hash(likeness),
            Shape::Map(cell) if is_shared(cell) => return cell.hash(likeness),
            Shape::Map(cell) => cell.hash(content),
            Shape::Func(function) => (ptr::from_ref(function.func), function.captured).hash(likeness),
            // Which client or constant it is, and not which of its many results.
            Shape::Foreign(term) => {
                (ptr::from_ref(term.root().site.file), term.root().site.line, term.name).hash(likeness)
            }
            Shape::Str(text) if is_detailed => {
                text.text.hash(likeness);
                text.named_at.hash(content);
            }
            Shape::Bool(value) if is_detailed => value.hash(likeness),
            Shape::Yield(id) => id.hash(likeness),
            Shape::Test(test) => (test.when_true, test.when_false).hash(likeness),
            _ => {}
        }

        let mut inner = |values: &mut dyn Iterator<Item = Value<'a>>| {
            if depth > 0 && self.spend(1) {
                values.for_each(|value| self.fingerprint(value.certain_if(false), depth - 1, is_detailed, hashes));
            }
        };
        match value.shape {
            Shape::Struct(fields) => inner(&mut fields.iter().map(|(_, field)| *field)),
            Shape::Items(items) => inner(&mut items.iter().map(|item| item.value)),
            Shape::OneOf(values) => inner(&mut values.iter().map(|one| **one)),
            Shape::Tuple(values) => inner(&mut values.iter().copied()),
            Shape::Pointer(place) => inner(&mut [self.heap.read(place)].into_iter()),
            Shape::Map(cell) => inner(&mut [self.heap.read(Place::whole(cell))].into_iter()),
            Shape::Func(function) => inner(&mut function.receiver.into_iter()),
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
        Type::Written(..) => ty.spelling().hash(hasher),
        Type::Named(symbol) => symbol.hash(hasher),
        Type::Library(name) => name.hash(hasher),
        Type::Pointer(inner) | Type::List(inner) => hash_type(*inner, hasher),
        Type::Map(parts) => parts.iter().for_each(|part| hash_type(*part, hasher)),
        Type::Instance((generic, arguments)) => {
            [generic].into_iter().chain(*arguments).for_each(|part| hash_type(*part, hasher))
        }
    }
}
