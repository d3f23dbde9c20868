//! Whether a controller serves Push or Pull clusters.

use crate::golang::{AssignTarget, BinaryOp, Expr, ExprKind, Stmt};
use crate::model::controller::run::Run;
use crate::model::profile::{SyncMode, SyncModeReason};
use crate::program::{Machine, Meaning, Symbol};

/// The field of a Cluster's spec that holds the mode.
pub const FIELD: &str = "SyncMode";

/// `None` for a controller that serves all clusters alike.
pub fn served_by(run: &mut Run) -> Option<SyncMode> {
    let in_command = run.component.packages(run.machine.names.program).flat_map(|package| package.units());
    let setters = in_command.flat_map(|unit| unit.symbols_where(|text| text.contains(FIELD)));

    let predicates = run.reconcilers.iter().flat_map(|reconciler| reconciler.primary_predicates());
    let makers = predicates.filter_map(|predicate| run.record.symbol(run.record.origin_of(predicate)?.context));

    let registering = setters.map(|function| (function, SyncModeReason::Registers));
    let filtering = makers.map(|function| (function, SyncModeReason::Filters));
    registering.chain(filtering).find_map(|(function, reason)| mode_in(run.machine, function, reason))
}

fn mode_in<'a>(machine: &mut Machine<'a>, function: Symbol<'a>, reason: SyncModeReason) -> Option<SyncMode> {
    let mut statements = function.decl.funcs().into_iter().flat_map(|func| &func.body);
    let constant = match reason {
        SyncModeReason::Registers => statements.find_map(assigned_mode)?,
        SyncModeReason::Filters => statements.find_map(compared_mode)?,
    };

    let Meaning::Symbol(symbol) = machine.names.meaning(function.unit, constant)? else { return None };
    let name = machine.value_of(symbol).as_str()?.to_owned();
    Some(SyncMode { name, at: function.unit.file.cite(constant.span.line), reason })
}

/// The `mode` of `cluster.Spec.SyncMode = mode`.
fn assigned_mode(statement: &Stmt) -> Option<&Expr> {
    let Stmt::Assign { targets, values, .. } = statement else { return None };
    values.first().filter(|_| matches!(targets.first(), Some(AssignTarget::Existing(target)) if is_mode_field(target)))
}

/// The `mode` of `return cluster.Spec.SyncMode == mode`.
fn compared_mode(statement: &Stmt) -> Option<&Expr> {
    let Stmt::Return { values } = statement else { return None };
    match &values.first()?.kind {
        ExprKind::Binary(BinaryOp::Equal, left, right) if is_mode_field(left) => Some(right),
        _ => None,
    }
}

fn is_mode_field(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Select(_, name) if &**name == FIELD)
}
