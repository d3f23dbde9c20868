//! Delete handlers that take their argument for the object itself.

use std::ptr;

use serde::{Deserialize, Serialize};

use crate::golang::{Expr, ExprKind, Func, Slot, Stmt};
use crate::model::controller::run::Run;
use crate::program::{Function, LibraryCall};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct BlindAssertion {
    pub handler: String,
    /// Whether it has the form `value, ok :=`, which does not panic.
    pub is_checked: bool,
    pub at: Citation,
    pub added_at: Citation,
}

impl BlindAssertion {
    pub(super) fn gather(run: &mut Run) -> Vec<Self> {
        let additions = run.record.library_calls.iter().filter(|call| call.term.name.starts_with("AddEventHandler"));
        additions.filter_map(|call| Self::in_handler(delete_handler(run, call)?, call)).collect()
    }

    fn in_handler(handler: &Function, addition: &LibraryCall) -> Option<Self> {
        let slot = handler.func.signature.params.first()?.slot?;
        let assertion = opening_assertion(handler.func, slot)?;

        Some(Self {
            handler: handler.symbol.qualified_name(),
            is_checked: is_checked(handler.func, assertion),
            at: handler.symbol.unit.file.site(assertion.span.line).cite(),
            added_at: addition.term.site.cite(),
        })
    }
}

/// `None` behind a filter, which may keep tombstones out.
fn delete_handler<'a>(run: &mut Run<'_, 'a>, call: &LibraryCall<'a>) -> Option<&'a Function<'a>> {
    let handler = call.term.arg(0);
    match run.machine.names.has_method(handler.ty, "OnDelete") {
        true => run.machine.method(call.at(), handler, "OnDelete").function(),
        false => run.machine.pointee(handler).field("DeleteFunc")?.function(),
    }
}

/// The type assertion that is the first use of a parameter, if nothing else can tell that it is a tombstone.
fn opening_assertion(func: &Func, slot: Slot) -> Option<&Expr> {
    let is_parameter = |expr: &Expr| matches!(expr.kind, ExprKind::Local(other, _) if other == slot);
    let (mut uses, mut may_unwrap) = (Vec::new(), false);
    func.walk(&mut |expr| {
        may_unwrap |= expr.last_name() == Some("DeletedFinalStateUnknown");
        match &expr.kind {
            ExprKind::Assert { operand, .. } if is_parameter(operand) => uses.push(Some(expr)),
            _ if is_parameter(expr) => uses.push(None),
            _ => {}
        }
        true
    });

    let assertion = uses.first().copied().flatten().filter(|_| !may_unwrap)?;
    // After a failed check, a helper may be given the parameter. The assertion itself accounts for two uses.
    (!is_checked(func, assertion) || uses.len() == 2).then_some(assertion)
}

fn is_checked(func: &Func, assertion: &Expr) -> bool {
    func.statements().into_iter().any(|statement| {
        matches!(statement, Stmt::Assign { targets, values, .. }
            if targets.len() == 2 && values.len() == 1 && ptr::eq(&values[0], assertion))
    })
}
