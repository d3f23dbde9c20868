//! The code that only finds fault with a command's options. A flag that is read only there has no effect.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::run::Run;
use crate::golang::{AssignTarget, Expr, ExprKind, Stmt};
use crate::program::{ActivationId, Context, Form, StepKind, Term, library};

impl<'a> Run<'_, 'a> {
    /// Whether the process gets to `context` through a function that only finds fault.
    pub fn is_validating(&self, context: Context<'a>) -> bool {
        if !self.is_process() {
            return false;
        }
        let validators = self.validators.get_or_init(|| self.find_validators());
        self.graph.first_way_to(context).any(|call| call.target.is_some_and(|target| validators.contains(&target)))
    }

    /// The runs of functions that give a list of errors, or give one error and change nothing.
    fn find_validators(&self) -> FxHashSet<ActivationId> {
        let (names, acting) = (&self.machine.names, self.acting_functions());

        let mut validators = FxHashSet::default();
        for (activation, function) in self.record.activations.iter().enumerate() {
            let validates = match function.result_types().exactly_one().map(|ty| names.underlying(ty)) {
                Ok(Form::List(element)) => names.is_predeclared(element, "error"),
                Ok(Form::Library { name, .. }) => name == "ErrorList",
                Ok(Form::Predeclared("error")) => {
                    !acting.contains(&activation) && !assigns_to_fields(&function.func.body)
                }
                _ => false,
            };
            validators.extend(validates.then_some(activation));
        }
        validators
    }

    /// Those under which an input is stored, or something is called that may have an effect.
    fn acting_functions(&self) -> FxHashSet<ActivationId> {
        let record = self.record;
        let stores = record.transfers.iter().filter(|copy| !matches!(copy.step.kind, StepKind::Argument { .. }));
        let effects = record.library_calls.iter().filter(|call| !only_judges(call.term));

        let skipped = record.calls.iter().filter(|call| call.target.is_none());
        let unfollowed = skipped.chain(&record.unknown_calls).chain(&record.held).chain(&record.goroutines);

        let contexts = stores.map(|copy| copy.context).chain(effects.map(|call| call.context));
        self.graph.activations_leading_to(contexts.chain(unfollowed.map(|call| call.context)))
    }
}

/// Whether a library call does no more than compute, or test a value.
fn only_judges(term: &Term) -> bool {
    let judges = match term.package {
        "k8s.io/apimachinery/pkg/util/errors" | "k8s.io/apimachinery/pkg/util/validation" | "net/netip" => true,
        "net" | "net/url" => term.name.starts_with("Parse") || term.name == "SplitHostPort",
        // What Kubernetes' own options offer for this.
        _ => term.name == "Validate",
    };
    judges || library::only_reads(term)
}

/// Whether these statements assign to anything but a local variable.
fn assigns_to_fields(block: &[Stmt]) -> bool {
    let is_outside = |target: &Expr| !matches!(target.kind, ExprKind::Local(..));

    block.iter().any(|statement| match statement {
        Stmt::Assign { targets, .. } => {
            targets.iter().any(|one| matches!(one, AssignTarget::Existing(target) if is_outside(target)))
        }
        Stmt::Update { target, .. } => is_outside(target),
        Stmt::If { then, otherwise, .. } => assigns_to_fields(then) || assigns_to_fields(otherwise),
        Stmt::Switch { cases, .. } | Stmt::TypeSwitch { cases, .. } => {
            cases.iter().any(|case| assigns_to_fields(&case.body))
        }
        Stmt::Select { cases, .. } => cases.iter().any(|case| assigns_to_fields(case)),
        Stmt::For { body, .. } | Stmt::Range { body, .. } => assigns_to_fields(body),
        _ => false,
    })
}
