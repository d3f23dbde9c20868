//! What a controller hands to controller-runtime: reconcilers with their watches, and plain runnables.

use std::ptr;

use super::watch::{KindType, Relation, Watch};
use crate::model::process::manager::is_manager;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::{At, LibraryCall, Machine, Record, Symbol, Term, Value};

pub struct Reconciler<'a> {
    /// Where it is handed over.
    pub at: At<'a>,
    /// False for a runnable, which the manager only starts.
    pub reconciles: bool,
    pub object: Value<'a>,
    pub declaration: Option<Symbol<'a>>,
    /// Its `Reconcile` or `Start` method.
    pub entry: Option<Symbol<'a>>,
    /// What is given to `Named` or `controller.New`.
    given_name: Option<Value<'a>>,
    /// Its `controller.Options`.
    options: Option<Value<'a>>,
    pub watches: Vec<Watch<'a>>,
    /// The predicates that apply to every watch.
    pub filters: Vec<Value<'a>>,
}

/// The reconciler or runnable that a library call takes, if it is such a call.
pub fn handed_object<'a>(term: &'a Term<'a>) -> Option<Value<'a>> {
    match term.name {
        "Complete" | "Build" if starts_builder(term.root()) => Some(term.arg(0)),
        "Add" if term.receiver.is_some_and(is_manager) => Some(term.arg(0)),
        _ if makes_controller(term) => term.arg(2).field("Reconciler"),
        _ => None,
    }
}

/// Whether the methods of what this call returns set up watches.
pub fn sets_up_watches(term: &Term) -> bool {
    starts_builder(term) || makes_controller(term)
}

fn starts_builder(term: &Term) -> bool {
    term.package.starts_with(CONTROLLER_RUNTIME) && term.name.ends_with("ControllerManagedBy")
}

fn makes_controller(term: &Term) -> bool {
    term.package.strip_prefix(CONTROLLER_RUNTIME) == Some("/pkg/controller") && matches!(term.name, "New" | "NewTyped")
}

impl<'a> Reconciler<'a> {
    pub fn all(machine: &mut Machine<'a>, record: &Record<'a>) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for call in &record.library_calls {
            if let Some(object) =
                handed_object(call.term).filter(|_| all.iter().all(|known| known.at.site != call.term.site))
            {
                all.push(Self::handed_by(machine, record, call, object));
            }
        }
        all
    }

    fn handed_by(machine: &mut Machine<'a>, record: &Record<'a>, call: &LibraryCall<'a>, object: Value<'a>) -> Self {
        let reconciles = call.term.name != "Add";
        let entry = machine.function_behind(call.at(), object, if reconciles { "Reconcile" } else { "Start" });
        let mut found = Self {
            at: call.at(),
            reconciles,
            object,
            declaration: machine.names.declaration(object.ty),
            entry: entry.map(|function| function.symbol),
            given_name: None,
            options: None,
            watches: Vec::new(),
            filters: Vec::new(),
        };

        // A builder may be spread over statements and branches, but every call on it has the same root.
        let root = call.term.root();
        for step in record.library_calls.iter().filter(|step| reconciles && ptr::eq(step.term.root(), root)) {
            match step.term.name {
                "Named" => found.given_name = Some(step.term.arg(0)),
                "WithOptions" => found.options = Some(step.term.arg(0)),
                "WithEventFilter" => found.filters.push(step.term.arg(0)),
                _ if makes_controller(step.term) => {
                    (found.given_name, found.options) = (Some(step.term.arg(0)), Some(step.term.arg(2)))
                }
                _ => found.watches.extend(Watch::made_by(machine, step)),
            }
        }
        found
    }

    /// The kind given to `For`.
    pub fn primary_kind(&self) -> Option<KindType<'a>> {
        self.watches.iter().find(|watch| watch.relation == Relation::Reconciles)?.kind
    }

    /// The predicates that filter the objects which it reconciles.
    pub fn primary_predicates(&self) -> impl Iterator<Item = Value<'a>> {
        let primary = self.watches.iter().filter(|watch| watch.relation == Relation::Reconciles);
        primary.flat_map(|watch| watch.predicates.iter().copied()).chain(self.filters.iter().copied())
    }

    /// The name in its log lines and metrics. Without `Named`, that is its kind in lower case.
    pub fn runtime_name(&self) -> Option<String> {
        match self.given_name {
            Some(name) => name.as_str().map(str::to_owned),
            None => Some(self.primary_kind()?.name.to_lowercase()),
        }
    }

    pub fn option(&self, name: &str) -> Option<Value<'a>> {
        self.options?.field(name)
    }

    /// Whether it runs only in the replica that holds the lease, which is so unless it says otherwise.
    pub fn needs_leadership(&self, machine: &mut Machine<'a>) -> Option<bool> {
        const QUESTION: &str = "NeedLeaderElection";
        let answer = match self.reconciles {
            true => self.option(QUESTION).map(|pointer| machine.pointee(pointer)),
            false if machine.names.has_method(self.object.ty, QUESTION) => {
                machine.invoke_method(self.at.site, self.object, QUESTION, &[])
            }
            false => None,
        };
        answer.map_or(Some(true), Value::as_bool)
    }
}
