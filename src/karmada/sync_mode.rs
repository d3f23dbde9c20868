//! Whether a controller serves Push or Pull clusters.

use crate::golang::{BinaryOp, Expr, ExprKind, Stmt, Target};
use crate::model::controller::run::Run;
use crate::program::{Machine, Meaning, Site, Symbol};

/// The field of a Cluster's spec that holds the mode.
const FIELD: &str = "SyncMode";

#[derive(Clone, Copy)]
pub struct SyncMode<'a> {
    pub name: &'a str,
    pub site: Site<'a>,
    pub reason: Reason,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    /// The component registers its one cluster with this mode.
    Registers,
    /// A predicate lets only clusters of this mode through.
    Filters,
}

impl<'a> Run<'_, 'a> {
    /// `None` for a controller that serves all clusters alike.
    pub fn sync_mode(&mut self) -> Option<SyncMode<'a>> {
        let program = self.machine.names.program;
        let in_command = self.component.packages(program).flat_map(|package| package.units());
        let setters = in_command.flat_map(|unit| unit.symbols_where(|text| text.contains(FIELD)));
        let predicates = self.reconcilers.iter().flat_map(|reconciler| reconciler.primary_predicates());
        let makers = predicates.filter_map(|predicate| self.record.symbol(self.record.origin_of(predicate)?.context));
        let mut candidates =
            setters.map(|found| (found, Reason::Registers)).chain(makers.map(|found| (found, Reason::Filters)));
        candidates.find_map(|(function, reason)| mode_in(self.machine, function, reason))
    }
}

/// The constant that a function always assigns to the field, or that it ends by comparing the field with.
fn mode_in<'a>(machine: &mut Machine<'a>, function: Symbol<'a>, reason: Reason) -> Option<SyncMode<'a>> {
    let is_field = |expr: &Expr| matches!(&expr.kind, ExprKind::Select(_, name) if &**name == FIELD);
    let mut statements = function.decl.funcs().into_iter().flat_map(|func| &func.body);
    let constant = statements.find_map(|statement| match (statement, reason) {
        (Stmt::Assign { targets, values, .. }, Reason::Registers) => {
            values.first().filter(|_| matches!(targets.first(), Some(Target::Existing(target)) if is_field(target)))
        }
        (Stmt::Return { values }, Reason::Filters) => match &values.first()?.kind {
            ExprKind::Binary(BinaryOp::Equal, left, right) if is_field(left) => Some(&**right),
            _ => None,
        },
        _ => None,
    })?;
    let Meaning::Symbol(symbol) = machine.names.meaning(function.unit, constant)? else { return None };
    Some(SyncMode {
        name: machine.value_of(symbol).as_str()?,
        site: function.unit.file.site(constant.span.line),
        reason,
    })
}
