//! A package-level table of feature gates, as it is written.

use crate::golang::{DeclKind, Element, Expr, ExprKind};
use crate::program::Symbol;

pub(super) const FEATURE_GATE: &str = "k8s.io/component-base/featuregate";

/// `None` unless the declaration is a literal of `map[featuregate.Feature]featuregate.FeatureSpec`, or of its versioned
/// form.
pub fn gate_entries(symbol: Symbol<'_>) -> Option<&[Element]> {
    let DeclKind::Value { value: Some(value), .. } = &symbol.decl.kind else { return None };
    let ExprKind::Composite { ty: Some(ty), elements } = &value.kind else { return None };
    let ExprKind::MapType(_, spec) = &ty.kind else { return None };

    is_gate_spec(symbol, spec).then_some(elements)
}

fn is_gate_spec(symbol: Symbol, ty: &Expr) -> bool {
    let ExprKind::Select(qualifier, name) = &ty.kind else { return false };
    let imports = symbol.unit.file.go.imports().filter(|import| &*import.path == FEATURE_GATE);
    let mut qualifiers = imports.map(|import| import.alias.as_deref().unwrap_or("featuregate"));

    matches!(&**name, "FeatureSpec" | "VersionedSpecs") && qualifiers.any(|own| qualifier.identifier() == Some(own))
}
