//! Package-level constants and variables, and `init` functions. Each is evaluated when first needed.

use std::mem::{replace, take};
use std::ptr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::select::Operand;
use super::{Follow, Frame, Machine};
use crate::golang::DeclKind;
use crate::program::heap::{CellId, Place};
use crate::program::{Function, Package, Shape, Symbol, Text, Type, Value};

#[derive(Clone, Default)]
pub struct Globals<'a> {
    cells: FxHashMap<Symbol<'a>, CellId>,
    initialized: FxHashSet<*const Package>,
    depth: u32,
}

/// How many definitions may wait on each other.
const DEPTH_LIMIT: u32 = 100;

impl<'a> Machine<'a> {
    pub fn value_of(&mut self, symbol: Symbol<'a>) -> Value<'a> {
        self.global(symbol).value
    }

    /// A constant or variable of a library, read from `vendor/`. Any other value is returned as it is.
    pub fn resolve_library_value(&mut self, mut value: Value<'a>) -> Value<'a> {
        // One library's constant is often another's under a new name.
        for _ in 0..4 {
            let member = value.term().filter(|term| term.is_package_member());
            let Some(symbol) = member.and_then(|term| self.names.declared_in(term.package, term.name)) else { break };
            value = self.value_of(symbol).derived_from(self.arena, &[value]);
        }
        value
    }

    /// The package-level variables used so far that hold a table of functions, to which any `init` may add.
    pub fn shared_tables(&self) -> impl Iterator<Item = Symbol<'a>> {
        let is_table = |value: Value<'a>| {
            matches!(value.shape, Shape::Map(_) | Shape::Items(_) | Shape::Zero) && self.names.holds_functions(value.ty)
        };
        self.package_variables().filter_map(move |(symbol, value)| {
            let value = self.pointee(value);
            (is_table(value) || value.fields().iter().any(|(_, field)| is_table(*field))).then_some(symbol)
        })
    }

    /// Those of the module that have been used so far.
    pub fn package_variables(&self) -> impl Iterator<Item = (Symbol<'a>, Value<'a>)> {
        let own = self.globals.cells.iter().filter(|(symbol, _)| !symbol.unit.package.is_vendored());
        own.map(|(symbol, cell)| (*symbol, self.heap.read(Place::whole(*cell))))
    }

    pub(super) fn global(&mut self, symbol: Symbol<'a>) -> Operand<'a> {
        match &symbol.decl.kind {
            DeclKind::Func { .. } => self.function_value(Function::declared(symbol, None)).into(),
            DeclKind::Type { .. } => Value::unknown(Type::Named(symbol)).into(),
            DeclKind::Value { is_const: true, .. } => {
                let place = self.cell_of(symbol);
                self.heap.read(place).into()
            }
            DeclKind::Value { .. } => {
                self.initialize(symbol.unit.package);
                let place = self.cell_of(symbol);
                Operand { value: self.read(place), place: Some(place) }
            }
        }
    }

    pub(super) fn function_value(&self, function: Option<Function<'a>>) -> Value<'a> {
        function.map_or(Value::UNKNOWN, |function| Value::new(Shape::Func(self.arena.alloc(function))))
    }

    fn cell_of(&mut self, symbol: Symbol<'a>) -> Place<'a> {
        if let Some(&cell) = self.globals.cells.get(&symbol) {
            return Place::whole(cell);
        }
        // Entered first, so that a definition which refers to itself finds an unknown value.
        let place = Place::whole(self.heap.allocate(Value::UNKNOWN));
        self.globals.cells.insert(symbol, place.cell);
        self.before_main(|this| {
            let value = this.initial_value(symbol);
            this.write(place, value);
        });
        place
    }

    fn initial_value(&mut self, symbol: Symbol<'a>) -> Value<'a> {
        let DeclKind::Value { ty, value, result, is_const } = &symbol.decl.kind else { return Value::UNKNOWN };
        let mut frame = Frame::new(self.arena, symbol, self.heap.mark());
        let mut found = value.as_ref().map_or(Value::NIL, |value| self.eval(&mut frame, value).result(*result));
        if let (Shape::Str(text), true) = (found.shape, is_const) {
            found.shape = Shape::Str(self.arena.alloc(Text { constant: Some(symbol), ..*text }));
        }
        ty.as_ref().map_or(found, |ty| found.declared_as(frame.written(ty)))
    }

    /// Runs a package's `init` functions, and those of the packages that it imports only for theirs.
    pub fn initialize(&mut self, package: &'a Package) {
        if !self.globals.initialized.insert(ptr::from_ref(package)) {
            return;
        }

        let (program, reads_libraries) = (self.names.program, self.names.reads_flag_libraries());
        for unit in package.units().filter(|unit| unit.file.go.import_text().any(|text| text.contains("_ "))) {
            let blank = unit.file.go.imports().filter(|import| import.alias.as_deref() == Some("_"));
            let is_read = |path: &str| {
                program.own_folder(path).is_some() || reads_libraries && path.starts_with("k8s.io/component-base/")
            };
            blank
                .filter(|import| is_read(&import.path))
                .for_each(|import| self.initialize(program.imported(&import.path)));
        }

        // `var _ = register(…)` is there for what the call does.
        let with_blanks = package.units().filter(|unit| unit.file.go.has_text("var _ ="));
        for blank in with_blanks.flat_map(|unit| unit.symbols_where(|text| text.starts_with("var _ ="))) {
            self.cell_of(blank);
        }

        for init in package.units().flat_map(|unit| unit.find("", "init")) {
            let function = self.value_of(init);
            self.before_main(|this| {
                this.invoke(init.site(), function, &[]);
            });
        }
    }

    /// Runs code that really ran before `main`: exactly, for good, and outside the record of whatever needed it.
    fn before_main(&mut self, run: impl FnOnce(&mut Self)) {
        if self.globals.depth == DEPTH_LIMIT {
            return;
        }
        self.globals.depth += 1;
        let mark = self.heap.mark();
        let outer_run = (take(&mut self.record), take(&mut self.memo), take(&mut self.stack), take(&mut self.is_dead));
        let outer_mode = (
            self.shared_below.take(),
            self.previewed_from.take(),
            replace(&mut self.call_policy, &|_, _| Follow::Enter),
        );
        let pause = self.pause.take();
        run(self);
        self.pause = pause;
        self.heap.keep(mark);

        let record = take(&mut self.record);
        (self.record, self.memo, self.stack, self.is_dead) = outer_run;
        (self.shared_below, self.previewed_from, self.call_policy) = outer_mode;
        self.library.calls_before_main.extend(record.library_calls.iter().map(|call| call.term));
        self.record.unresolved.extend(record.unresolved.into_iter().map(|(_, found)| (Default::default(), found)));
        self.record.skipped_code.extend(record.skipped_code);
        self.globals.depth -= 1;
    }
}
