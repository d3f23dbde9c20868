//! What a command chooses for a controller: its predicates, the fields of its context, and functions.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::golang::ExprKind;
use crate::model::controller::Start;
use crate::model::controller::run::Run;
use crate::model::facts::{Declared, WatchSource};
use crate::program::{Copied, Step, StepKind, Value};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct PredicateFact {
    /// The source of the watch that it filters; `None` if it filters every watch.
    pub filters: Option<WatchSource>,
    /// Each place where the command passes it on, with the source text that is passed.
    pub handovers: Vec<(Citation, String)>,
    /// `None` when it is not known where it comes from.
    pub origin: Option<PredicateOrigin>,
    /// The function that makes it.
    pub maker: Option<Declared>,
}

#[derive(Serialize, Deserialize)]
pub enum PredicateOrigin {
    /// It is of this type of the module's.
    OwnType(Declared),
    /// This function outside the controller's own code makes it.
    SharedFunction(Declared),
    /// The controller's own code makes one of controller-runtime's.
    Library { name: Option<String>, at: Citation },
}

#[derive(Serialize, Deserialize)]
pub enum Injection {
    /// The command fills a field of the context that the initializer reads, from this source text.
    ContextField { field: String, source: String, at: Citation },
    /// The command passes on a shared function that the controller calls.
    Function { function: Declared, handovers: Vec<Citation> },
}

impl PredicateFact {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        let mut all = Vec::new();
        for reconciler in &run.reconcilers {
            for watch in &reconciler.watches {
                all.extend(watch.predicates.iter().map(|predicate| Self::new(run, *predicate, Some(watch.into()))));
            }
            all.extend(reconciler.filters.iter().map(|filter| Self::new(run, *filter, None)));
        }
        all
    }

    fn new<'a>(run: &Run<'_, 'a>, predicate: Value<'a>, filters: Option<WatchSource>) -> Self {
        let names = &run.machine.names;
        let steps = steps_in_command(run, predicate).into_iter();
        let handovers = steps.map(|step| (step.site.cite(), step.source.to_owned())).collect();

        if let Some(declaration) = names.declaration(predicate.ty) {
            return Self {
                filters,
                handovers,
                origin: Some(PredicateOrigin::OwnType(declaration.into())),
                maker: None,
            };
        }

        let maker = run.record.origin_of(predicate).and_then(|origin| run.record.symbol(origin.context));
        let origin = match maker.filter(|maker| !run.owns(maker.site())) {
            Some(shared) => Some(PredicateOrigin::SharedFunction(shared.into())),
            None => {
                let name =
                    names.type_name(predicate.ty).map(|(_, name)| name).or(predicate.term().map(|term| term.name));
                predicate.site().map(|site| PredicateOrigin::Library { name: name.map(str::to_owned), at: site.cite() })
            }
        };
        Self { filters, handovers, origin, maker: maker.map(Declared::from) }
    }
}

impl Injection {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        let mut all = context_fields(run).unwrap_or_default();

        for call in &run.record.calls {
            let Some(function) = call.callee.function().filter(|function| !run.owns(function.site())) else { continue };
            let steps = steps_in_command(run, call.callee).into_iter().filter(|step| step.copied == Copied::Function);
            let handovers = steps.map(|step| step.site.cite()).collect_vec();

            if !handovers.is_empty() {
                let function = Declared { at: function.site().cite(), ..function.symbol.into() };
                all.push(Self::Function { function, handovers });
            }
        }
        all
    }
}

fn context_fields(run: &Run) -> Option<Vec<Injection>> {
    let Start::Registered { call, .. } = &run.controller.start else { return None };
    let (initializer, context) = (call.callee.function()?, run.machine.pointee(*call.args.first()?));
    let parameter = initializer.func.signature.params.first()?.slot?;

    let mut all = Vec::new();
    initializer.symbol.decl.walk(&mut |expr| {
        if let ExprKind::Select(base, field) = &expr.kind
            && matches!(base.kind, ExprKind::Local(slot, _) if slot == parameter)
        {
            all.extend(filling_of(context, field));
        }
        true
    });
    Some(all)
}

fn filling_of(context: Value, field: &str) -> Option<Injection> {
    let mut steps = context.field(field)?.trail.steps(None).into_iter();
    let step = steps.find(|step| matches!(step.kind, StepKind::Field { name, .. } if name == field))?;
    Some(Injection::ContextField { field: field.to_owned(), source: step.source.to_owned(), at: step.site.cite() })
}

/// Earliest first.
fn steps_in_command<'a>(run: &Run<'_, 'a>, value: Value<'a>) -> Vec<&'a Step<'a>> {
    let steps = value.trail.steps(None).into_iter().rev();
    steps.filter(|step| run.component.holds(step.site)).unique_by(|step| step.site).collect()
}
