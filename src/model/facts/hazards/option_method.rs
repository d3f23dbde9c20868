//! The methods of a command's options that startup never calls.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::model::controller::run::Run;
use crate::program::{Form, Resolver, Site, Symbol, Type};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct UncalledMethod {
    pub method: String,
    pub at: Citation,
    /// The options, or their field, that have the method.
    pub holder: Citation,
}

impl UncalledMethod {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        if !run.is_process() {
            return Vec::new();
        }

        let names = &run.machine.names;
        let packages = run.component.packages(names.program);
        let options =
            packages.flat_map(|package| package.receivers_of("AddFlags").filter_map(|name| package.find("", name)));

        let mut all = Vec::new();
        for (owner, holder) in options.flat_map(|options| with_parts(names, options)) {
            let methods =
                ["AddFlags", "Validate"].into_iter().filter_map(|name| owner.unit.package.find(owner.name(), name));
            for method in methods.filter(|method| run.record.activations.iter().all(|called| called.symbol != *method))
            {
                all.push(Self { method: method.qualified_name(), at: method.site().cite(), holder: holder.cite() });
            }
        }
        all.into_iter().unique_by(|uncalled| uncalled.at.clone()).collect()
    }
}

/// A struct and the types of its fields, each with the place that has it.
fn with_parts<'a>(names: &Resolver<'a>, options: Symbol<'a>) -> Vec<(Symbol<'a>, Site<'a>)> {
    let Form::Struct(fields, unit) = names.underlying(Type::Named(options)) else { return Vec::new() };
    let parts = fields
        .iter()
        .filter_map(|field| Some((names.declaration(Type::Written(&field.ty, unit))?, unit.file.site(field.line))));

    [(options, options.site())].into_iter().chain(parts).collect()
}
