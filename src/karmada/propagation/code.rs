//! One revision's detector, which finds the policy for each object.

use bumpalo::Bump;

use crate::karmada::layout::RESERVED_NAMESPACES;
use crate::karmada::mirror::{Mirror, Mirrors, Table};
use crate::model::Checkout;
use crate::program::{Machine, Value};

pub struct DetectorCode {
    /// Drops the events of some objects.
    pub filter: Mirror,
    /// Decides which APIs are watched at all.
    pub discovery: Mirror,
    /// Reads the APIs that the user skips.
    pub api_syntax: Mirror,
    /// Chooses among the policies.
    pub choice: Mirror,
}

impl DetectorCode {
    pub fn read(checkout: &Checkout, table: &Table) -> Self {
        let mirrors = Mirrors::new(checkout.program, table);
        Self {
            filter: mirrors.first_of(&["ResourceDetector.EventFilter"]),
            discovery: mirrors.first_of(&["ResourceDetector.gvrDisabled"]),
            api_syntax: mirrors.first_of(&["SkippedResourceConfig.parseSingle"]),
            choice: mirrors.first_of(&["ResourceDetector.Reconcile"]),
        }
    }

    pub fn all(&self) -> [&Mirror; 4] {
        [&self.filter, &self.discovery, &self.api_syntax, &self.choice]
    }
}

/// Runs the revision's own function. `None` if that is not there, or does not decide.
pub fn is_reserved(checkout: &Checkout, namespace: &str) -> Option<bool> {
    let (folder, name) = RESERVED_NAMESPACES;
    let symbol = checkout.program.package(folder).find("", name)?;

    let arena = Bump::new();
    let mut machine = Machine::new(checkout.program, &arena);
    let (function, argument) =
        (machine.value_of(symbol), Value::text(&arena, arena.alloc_str(namespace), symbol.site()));
    machine.invoke(symbol.site(), function, &[argument])?.as_bool()
}
