//! A command's options have an `AddFlags` or `Validate` method that the command never calls.
//!
//! Its flags do not exist, or bad values get through.
//!
//! Bad: a `Retry backoff.Options` field, and no call of `o.Retry.AddFlags(fs)`.
//!
//! Good: the call, from the command or from the method of the same name of the outer options.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::context::absence::Hidden;
use super::{Context, Finding, PartFacts, Rule, Severity};
use crate::model::controller::Start;
use crate::model::controller::run::Run;
use crate::model::survey::Part;
use crate::program::{Form, Type};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct Uncalled {
    method: String,
    at: Citation,
    /// The options, or their field, that have the method.
    holder: Citation,
}

pub fn gather(run: &Run) -> Vec<Uncalled> {
    if !matches!(run.controller.start, Start::Process) {
        return Vec::new();
    }
    let names = &run.machine.names;
    let units = run.component.packages(names.program).flat_map(|package| package.units());
    let own = units.flat_map(|unit| unit.receivers_of("AddFlags").filter_map(move |name| unit.package.find("", name)));
    let with_parts = own.flat_map(|options| {
        let Form::Struct(fields, unit) = names.underlying(Type::Named(options)) else { return Vec::new() };
        let parts = fields
            .iter()
            .filter_map(|field| Some((names.declaration(Type::Written(&field.ty, unit))?, unit.file.site(field.line))));
        [(options, options.site())].into_iter().chain(parts).collect()
    });
    let methods = with_parts.collect_vec().into_iter().cartesian_product(["AddFlags", "Validate"]);
    let uncalled = methods.filter_map(|((owner, holder), name)| {
        let method = owner.unit.package.find(owner.name(), name)?;
        let is_called = run.record.activations.iter().any(|function| function.symbol == method);
        (!is_called).then(|| Uncalled {
            method: method.qualified_name(),
            at: method.site().cite(),
            holder: holder.cite(),
        })
    });
    uncalled.unique_by(|uncalled| uncalled.at.clone()).collect()
}

pub fn check(context: &Context) -> Vec<Finding> {
    context.absences(Hidden::Anything, in_component)
}

fn in_component(parts: &[Part<PartFacts>]) -> Vec<Finding> {
    let all = parts.iter().flat_map(|part| part.found.uncalled.iter().map(move |uncalled| (&part.component, uncalled)));
    let finding = |(component, Uncalled { method, at, holder }): (&String, &Uncalled)| {
        let message = format!("{component} never calls `{method}` of its options. Call it, or remove it");
        Finding::new(Severity::Warning, Rule::UncalledOptionMethod, at.clone(), message)
            .related("the options", holder.clone())
    };
    all.map(finding).collect()
}
