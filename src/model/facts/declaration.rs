//! A function, type or constant, as facts refer to it.

use serde::{Deserialize, Serialize};

pub use crate::program::DeclarationId;
use crate::program::Symbol;
use crate::source::Citation;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Declared {
    pub id: DeclarationId,
    /// The name of its package.
    pub package: String,
    pub at: Citation,
}

impl From<Symbol<'_>> for Declared {
    fn from(symbol: Symbol) -> Self {
        let package = symbol.unit.file.go.package_name().unwrap_or_default().to_owned();
        Self { id: DeclarationId::of(symbol), package, at: symbol.site().cite() }
    }
}

impl Declared {
    /// `Reconcile`.
    pub fn name(&self) -> &str {
        &self.id.name
    }

    /// `Controller.Reconcile`.
    pub fn local_name(&self) -> String {
        self.id.to_string()
    }

    /// `delivery.Controller.Reconcile`.
    pub fn qualified_name(&self) -> String {
        format!("{}.{}", self.package, self.id)
    }
}
