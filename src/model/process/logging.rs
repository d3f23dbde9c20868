//! `k8s.io/component-base/logs/api/v1`, which validates the logging flags that it defines.

use crate::program::{Term, Value};

pub const LOGS_API: &str = "k8s.io/component-base/logs/api/v1";

/// The gates that it reads.
pub const CONTEXTUAL: &str = "ContextualLogging";
pub const ALPHA_OPTIONS: &str = "LoggingAlphaOptions";
pub const BETA_OPTIONS: &str = "LoggingBetaOptions";

/// Whether this call has the library add that gate to a set.
pub fn adds_gate(term: &Term, gate: &str) -> bool {
    (term.package, term.name) == (LOGS_API, "AddFeatureGates")
        && [CONTEXTUAL, ALPHA_OPTIONS, BETA_OPTIONS].contains(&gate)
}

/// A call that validates a logging configuration.
pub struct Validation<'a> {
    pub term: &'a Term<'a>,
    /// The feature gates that it consults, or nil.
    pub gates: Value<'a>,
    /// Whether it also puts the configuration into effect.
    pub applies: bool,
}

impl<'a> Validation<'a> {
    pub fn by_call(term: &'a Term<'a>) -> Option<Self> {
        let (position, applies) = match (term.package, term.name) {
            (LOGS_API, "Validate") => (1, false),
            (LOGS_API, "ValidateAndApply" | "ValidateAndApplyAsField") => (1, true),
            (LOGS_API, "ValidateAndApplyWithOptions") => (2, true),
            _ => return None,
        };
        Some(Self { term, gates: term.arg(position), applies })
    }
}
