//! What one revision's operator does with a component's settings.

use std::collections::BTreeSet;

use super::is_key_of;
use crate::golang::{Expr, ExprKind};
use crate::karmada::install::folders;
use crate::karmada::layout::{OPERATOR_API, OPERATOR_CODE};
use crate::program::{Program, Symbol};
use crate::source::Citation;

/// The method by which a function hands `spec.featureGates` to the code that patches its Deployment.
const PASS_GATES: &str = "WithFeatureGates";

#[derive(Default)]
pub struct SettingsUse {
    /// The last function that takes the settings. `None` if none was found.
    pub at: Option<Citation>,
    /// The Go fields of the settings that any code selects.
    pub fields: BTreeSet<String>,
    pub gets_gates: bool,
    /// Whether it is installed when the resource does not mention it.
    pub is_default: bool,
}

impl SettingsUse {
    /// The type of a component's settings is named as its key is.
    pub fn read(program: &Program, component: &str) -> Self {
        let mut found = Self::default();
        for function in functions_naming(program, &folders(program, OPERATOR_CODE), component) {
            found.add(function, component);
        }

        // The API's defaulting makes the settings of a component that is always there.
        for function in functions_naming(program, &program.folders_from(OPERATOR_API), component) {
            function.decl.walk(&mut |expr| {
                found.is_default |=
                    matches!(&expr.kind, ExprKind::Composite { ty: Some(ty), .. } if names(ty, component));
                true
            });
        }
        found
    }

    fn add(&mut self, function: Symbol, component: &str) {
        let params = function.decl.func().into_iter().flat_map(|func| func.signature.params.iter());
        let slot = params.filter(|param| names(&param.ty, component)).find_map(|param| param.slot);

        function.decl.walk(&mut |expr| {
            if let ExprKind::Select(owner, name) = &expr.kind {
                let is_parameter = matches!(owner.kind, ExprKind::Local(own, _) if Some(own) == slot);
                if is_parameter || matches!(owner.kind, ExprKind::Select(..)) && names(owner, component) {
                    self.fields.insert(name.to_string());
                }
                self.at = is_parameter.then(|| function.site().cite()).or(self.at.take());
                self.gets_gates |= slot.is_some() && &**name == PASS_GATES;
            }
            true
        });
    }
}

fn names(expr: &Expr, component: &str) -> bool {
    expr.last_name().is_some_and(|name| is_key_of(name, component))
}

fn functions_naming<'p>(program: &'p Program, folders: &[String], component: &str) -> Vec<Symbol<'p>> {
    let squeezed = component.replace('-', "");
    let units =
        folders.iter().flat_map(|folder| program.package(folder).units()).filter(|unit| !unit.file.is_generated);

    let is_candidate = |text: &str| text.starts_with("func") && text.to_ascii_lowercase().contains(&squeezed);
    units.flat_map(|unit| unit.symbols_where(is_candidate)).collect()
}
