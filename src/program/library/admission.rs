//! controller-runtime's builder of admission webhooks.

use itertools::Itertools;

use super::CONTROLLER_RUNTIME;
use crate::program::{Resolver, Term, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum AdmissionStep {
    Defaulting,
    Validation,
}

/// One path that a builder has the manager serve.
pub struct BuiltWebhook<'a> {
    pub step: AdmissionStep,
    /// The call that is given the handler.
    pub term: &'a Term<'a>,
    /// It is there only for its type.
    pub object: Value<'a>,
    /// `None` where the kind has the methods itself, as it could before controller-runtime 0.20.
    pub handler: Option<Value<'a>>,
    pub custom_path: Option<Value<'a>>,
}

impl AdmissionStep {
    pub fn methods(self) -> &'static [&'static str] {
        match self {
            Self::Defaulting => &["Default"],
            Self::Validation => &["ValidateCreate", "ValidateUpdate", "ValidateDelete"],
        }
    }

    /// The step whose handler a call of the builder is given.
    pub fn set_up_by(term: &Term) -> Option<Self> {
        match term.name {
            _ if !term.package.starts_with(CONTROLLER_RUNTIME) || term.receiver.is_none() => None,
            "WithDefaulter" | "WithCustomDefaulter" => Some(Self::Defaulting),
            "WithValidator" | "WithCustomValidator" => Some(Self::Validation),
            _ => None,
        }
    }

    fn path_option(self) -> &'static str {
        match self {
            Self::Defaulting => "WithDefaulterCustomPath",
            Self::Validation => "WithValidatorCustomPath",
        }
    }
}

impl<'a> BuiltWebhook<'a> {
    /// None unless `last` completes such a builder.
    pub fn completed_by(names: &Resolver<'a>, last: &'a Term<'a>) -> Vec<Self> {
        let Some((named_by, object)) = admitted_kind(last) else { return Vec::new() };

        let of_step = |step: AdmissionStep| {
            let given = last.chain().find(|term| AdmissionStep::set_up_by(term) == Some(step));
            let is_on_the_kind = || named_by.name == "For" && names.has_method(object.ty, step.methods()[0]);
            let path = last.chain().find(|term| term.name == step.path_option() || term.name == "WithCustomPath");

            (given.is_some() || is_on_the_kind()).then(|| Self {
                step,
                term: given.unwrap_or(named_by),
                object,
                handler: given.map(|term| term.arg(0)),
                custom_path: path.map(|term| term.arg(0)),
            })
        };
        [AdmissionStep::Defaulting, AdmissionStep::Validation].into_iter().filter_map(of_step).collect_vec()
    }

    /// What has the methods that are called.
    pub fn owner(&self) -> Value<'a> {
        self.handler.unwrap_or(self.object)
    }
}

/// For the `Complete` of such a builder: the call that is given an object of its kind, and that object.
pub fn admitted_kind<'a>(last: &'a Term<'a>) -> Option<(&'a Term<'a>, Value<'a>)> {
    let first = (last.name == "Complete").then(|| last.root()).filter(|first| starts_builder(first))?;
    Some(last.chain().find(|term| term.name == "For").map_or((first, first.arg(1)), |term| (term, term.arg(0))))
}

pub fn starts_builder(term: &Term) -> bool {
    matches!(term.name, "NewWebhookManagedBy" | "WebhookManagedBy") && term.package.starts_with(CONTROLLER_RUNTIME)
}
