//! An abstract interpreter for Go.
//!
//! It has two modes. **Startup** code runs once and in order, so it is run exactly: a condition that is known
//! rules a branch out. **Running** code (callbacks, goroutines, loops of unknown length) may run at any time, so
//! there only constants rule a branch out, and calls with like arguments share one run.

mod absence;
mod aliasing;
mod budget;
mod builtin;
mod call;
mod collection;
mod control;
mod expr;
mod flow;
mod foreign;
mod frame;
mod generic;
mod global;
mod iterator;
mod memo;
mod objects;
mod operator;
mod pause;
mod repeat;
mod select;
mod stmt;
mod switch;
mod unfollowed;

use std::cell::RefCell;

use bumpalo::Bump;
use indexmap::IndexSet;
use log::debug;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::heap::{CellId, Changes, Heap, Mark, PathSegment, Place};
use super::library::LibraryState;
use super::record::{Call, Context, LibraryCall, Record};
use super::{Function, Item, Program, Resolver, Shape, Site, Symbol, Type, Value};
use crate::source::Unresolved;
use budget::Budget;
use frame::Frame;
pub use pause::{ParsedFlags, PausedMain};

/// What to do with a call.
#[derive(Clone, Copy, PartialEq)]
pub enum Follow {
    Enter,
    /// Take its results as unknown.
    Skip,
    /// Skip it, and keep it in [`Record::held`] to be run later.
    Hold,
}

pub struct Invocation<'a> {
    pub call: Call<'a>,
    pub function: &'a Function<'a>,
}

impl<'a> Invocation<'a> {
    /// The receiver and the arguments.
    pub fn operands(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        self.function.receiver.into_iter().chain(self.call.args.iter().copied())
    }
}

/// Decides for each call of a function whether it is followed.
type CallPolicy<'a> = dyn Fn(&Machine<'a>, &Invocation<'a>) -> Follow + 'a;

/// Where in the code, and in which context, something happens.
#[derive(Clone, Copy)]
pub struct At<'a> {
    pub context: Context<'a>,
    pub site: Site<'a>,
}

impl<'a> From<Site<'a>> for At<'a> {
    fn from(site: Site<'a>) -> Self {
        Self { context: Context::default(), site }
    }
}

#[derive(Clone)]
pub struct Machine<'a> {
    pub arena: &'a Bump,
    pub names: Resolver<'a>,
    pub record: Record<'a>,
    pub library: LibraryState<'a>,
    /// Set while a command is built and started. What its tables hold then decides what is listed, so the machine
    /// takes more care: it notes where functions were taken from, and looks at what each callback may change.
    pub is_wiring: bool,
    /// Whether API objects get handles, so that what is done with them is logged.
    pub follows_objects: bool,
    /// Counts what has happened that depends on which object, and not only which type of object, code was given.
    object_changes: usize,
    /// How many records came before the present one.
    records_taken: u32,
    call_policy: &'a CallPolicy<'a>,
    heap: Heap<'a>,
    globals: global::Globals<'a>,
    memo: memo::Memo<'a>,
    joined_items: RefCell<FxHashMap<Vec<*const Item<'a>>, Option<Value<'a>>>>,
    joined_contents: RefCell<FxHashMap<Vec<*const [&'a Item<'a>]>, Shape<'a>>>,
    /// Each text that a flag's value was compared with during the wiring, and that flag.
    compared: RefCell<IndexSet<(&'a str, &'a str), FxBuildHasher>>,
    /// The arrays of which parts were taken.
    sliced: Vec<&'a [&'a Item<'a>]>,
    loops: iterator::Loops<'a>,
    /// How many calls of libraries' models are in progress.
    models_running: usize,
    /// Where the item stands that a model's loop took last. What the model makes of it keeps that place.
    last_taken: Option<Site<'a>>,
    /// Set while a callback is only looked at for what it changes: how many calls were in progress before.
    previewed_from: Option<usize>,
    /// How many undecided branches have been run.
    forks: usize,
    /// Maps in which running code found nothing.
    missed: Vec<CellId>,
    /// The struct literals that have been run.
    constructed: Vec<Value<'a>>,
    /// The calls in progress, outermost first.
    stack: Vec<(Site<'a>, &'a Function<'a>)>,
    /// Set in running mode: cells below this existed before, and are shared with code that runs at other times.
    shared_below: Option<CellId>,
    /// The path being run has returned, jumped or ended the process.
    is_dead: bool,
    budget: Budget,
    start: Mark,
    when_first_held: Option<Changes<'a>>,
    pause: Option<pause::Pause<'a>>,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program<'a>, arena: &'a Bump) -> Self {
        Self::with_names(Resolver::new(program), arena)
    }

    pub fn with_names(names: Resolver<'a>, arena: &'a Bump) -> Self {
        let heap = Heap::new(arena);
        Self {
            arena,
            names,
            record: Record::default(),
            library: LibraryState::default(),
            is_wiring: false,
            follows_objects: false,
            object_changes: 0,
            records_taken: 0,
            call_policy: &|_, _| Follow::Enter,
            start: heap.mark(),
            heap,
            globals: Default::default(),
            memo: Default::default(),
            joined_items: RefCell::default(),
            joined_contents: RefCell::default(),
            compared: RefCell::default(),
            sliced: Vec::new(),
            loops: Default::default(),
            models_running: 0,
            last_taken: None,
            previewed_from: None,
            forks: 0,
            missed: Vec::new(),
            constructed: Vec::new(),
            stack: Vec::new(),
            shared_below: None,
            is_dead: false,
            budget: Budget::new(arena),
            when_first_held: None,
            pause: None,
        }
    }

    /// A machine that goes on from this state, with no call policy and no record. Nothing that it does or looks up
    /// reaches this one, so its arena can be freed sooner.
    pub fn detached_copy<'b>(&self, program: &'b Program<'b>, arena: &'b Bump) -> Machine<'b>
    where
        'a: 'b,
    {
        let heap = self.heap.detached_copy(arena);
        Machine {
            library: self.library.clone(),
            follows_objects: self.follows_objects,
            records_taken: self.records_taken,
            globals: self.globals.clone(),
            constructed: self.constructed.clone(),
            budget: self.budget.renewed(arena),
            start: heap.mark(),
            heap,
            ..Machine::new(program, arena)
        }
    }

    pub fn set_call_policy(&mut self, call_policy: impl Fn(&Machine<'a>, &Invocation<'a>) -> Follow + Copy + 'a) {
        self.call_policy = self.arena.alloc(call_policy);
    }

    /// Calls a function value from outside. `None` if it surely ends the process.
    pub fn invoke(&mut self, site: Site<'a>, callee: Value<'a>, args: &[Value<'a>]) -> Option<Value<'a>> {
        let result = self.apply(site.into(), callee, args);
        (!std::mem::take(&mut self.is_dead)).then_some(result)
    }

    /// Runs a function as a callback is run: at any time, and with any arguments.
    pub fn run_later(&mut self, site: Site<'a>, callee: Value<'a>) {
        self.at_any_time(|this| _ = this.apply(site.into(), callee, &[]));
    }

    /// Runs a function or a method with nothing known of its arguments.
    pub fn run_by_itself(&mut self, symbol: Symbol<'a>) {
        let owner = symbol.decl.receiver().and_then(|receiver| symbol.unit.package.find("", &receiver.type_name));
        let receiver = owner.map(|owner| Value::unknown(Type::Pointer(self.arena.alloc(Type::Named(owner)))));
        self.run_later(symbol.site(), self.function_value(Function::declared(symbol, receiver)));
    }

    /// Makes a call of an earlier record again, outside any function.
    pub fn repeat(&mut self, call: &Call<'a>) -> Option<Value<'a>> {
        let call = Call { context: Context::default(), ..*call };
        let result = self.enter(call, call.callee.function()?, call.args);
        (!std::mem::take(&mut self.is_dead)).then_some(result)
    }

    /// Makes a call that was left for later, under the conditions of the place that left it.
    pub fn run_now(&mut self, call: &Call<'a>) {
        self.apply(call.at(), call.callee, call.args);
        self.is_dead = false;
    }

    /// The receiver of a method, or the variables around a literal.
    pub fn captured_by(&self, function: &'a Function<'a>) -> impl Iterator<Item = Value<'a>> {
        function.captured.iter().map(|cell| self.heap.read(Place::whole(*cell))).chain(function.receiver)
    }

    /// Puts a library call of an earlier record in this one, so that its callbacks are run with the others.
    pub fn repeat_library_call(&mut self, call: &LibraryCall<'a>) {
        self.record.library_calls.push(LibraryCall { context: Context { activation: None, ..call.context }, ..*call });
    }

    pub fn invoke_method(
        &mut self,
        site: Site<'a>,
        receiver: Value<'a>,
        name: &'a str,
        args: &[Value<'a>],
    ) -> Option<Value<'a>> {
        let method = self.method(site.into(), receiver, name);
        self.invoke(site, method, args)
    }

    /// Hands over what was recorded, and starts a new record.
    pub fn take_record(&mut self) -> Record<'a> {
        (self.memo, self.budget) = (Default::default(), self.budget.renewed(self.arena));
        self.records_taken += 1;
        std::mem::take(&mut self.record)
    }

    /// Makes the calls from now on run afresh, so that all which they do is recorded again.
    pub fn forget_runs(&mut self) {
        self.memo = Default::default();
    }

    /// Returns the variables to how they were when a call was first held.
    pub fn rewind_to_held(&mut self) {
        if let Some(state) = self.when_first_held.take() {
            self.heap.merge(self.start, [&state].into_iter(), None);
        }
    }

    /// Runs something with a record of its own, and leaves the variables as they were.
    pub fn isolated<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, outer, constructed) = (self.heap.mark(), self.take_record(), self.constructed.len());
        let result = run(self);
        self.heap.undo(mark);
        self.constructed.truncate(constructed);
        self.take_record();
        self.record = outer;
        result
    }

    /// The calls in progress, outermost first: where each was made, and what it called.
    pub fn stack(&self) -> &[(Site<'a>, &'a Function<'a>)] {
        &self.stack
    }

    pub fn is_running(&self) -> bool {
        self.shared_below.is_some()
    }

    /// Each text that a flag's value has been compared with during the wiring, and that flag.
    pub fn compared_with_flags(&self) -> Vec<(&'a str, &'a str)> {
        self.compared.borrow().iter().copied().collect()
    }

    /// Whether what happens now can decide a branch later. All that running code reads is uncertain anyway.
    fn is_tracking(&self) -> bool {
        self.is_wiring || !self.is_running()
    }

    fn in_running_mode<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.shared_below;
        self.shared_below = before.or(Some(self.heap.size()));
        let result = run(self);
        self.shared_below = before;
        result
    }

    pub fn read(&self, place: Place<'a>) -> Value<'a> {
        self.heap.read(place).certain_if(!self.is_running())
    }

    pub fn write(&mut self, place: Place<'a>, value: Value<'a>) {
        let (arena, value) = (self.arena, value.certain_if(!self.is_running()));
        let is_shared = self.shared_below.is_some_and(|limit| place.cell < limit);
        self.update(place, &mut |old| if is_shared { old.join(arena, value) } else { value });
    }

    pub fn set_field(&mut self, pointer: Value<'a>, name: &'a str, value: Value<'a>) {
        if let Shape::Pointer(place) = pointer.shape {
            self.write(place.then(self.arena, PathSegment::Field(name)), value);
        }
    }

    /// Every variable made so far as it now stands, oldest first, in scope or not.
    pub fn variables(&self) -> &[Value<'a>] {
        self.heap.cells()
    }

    /// What a pointer points to, or any other value itself.
    pub fn pointee(&self, value: Value<'a>) -> Value<'a> {
        let Shape::Pointer(place) = value.shape else { return value };
        let target = self.read(place).part_of(self.arena, value);
        target.with_handle(value.handle.or(target.handle))
    }

    /// A pointer to a new variable.
    pub fn boxed(&mut self, value: Value<'a>) -> Value<'a> {
        let value = self.with_new_handle(value);
        let cell = self.heap.allocate(value);
        self.pointer(Place::whole(cell), value)
    }

    fn pointer(&self, place: Place<'a>, target: Value<'a>) -> Value<'a> {
        let ty = if target.ty.precision() == 0 { Type::Unknown } else { Type::Pointer(self.arena.alloc(target.ty)) };
        Value::new(Shape::Pointer(place)).typed(ty).with_handle(self.handle_of(target))
    }

    /// Ends the path being run, as a panic or an exit does.
    pub fn halt(&mut self) {
        self.is_dead = true;
    }

    pub fn note_unresolved(&mut self, at: At<'a>, what: impl Into<String>) {
        let what = what.into();
        debug!("{}: unresolved: {what}", at.site);
        self.record.unresolved.push((at.context, Unresolved::new(at.site.cite(), what)));
    }

    /// For code that was passed over without allowing for what it does.
    fn note_skipped_code(&mut self, at: At<'a>, what: impl Into<String>) {
        let what = what.into();
        self.record.skipped_code.push(Unresolved::new(at.site.cite(), what.clone()));
        self.note_unresolved(at, what);
    }
}
