//! Which flags have an effect, and which are only copied.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::model::controller::run::Run;
use crate::model::process::flag::{Flag, GATES};
use crate::program::library::is_logging;
use crate::program::{Copied, Place, Shape, SourceFile, Step, StepKind, Transfer, Use, UseKind, Value};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct FlagUsage {
    /// For a process: the component's own flags, apart from the deprecated.
    pub bound: Vec<(String, Citation)>,
    /// Those that have an effect in this part, or may have.
    pub used: BTreeSet<String>,
    pub copies: Vec<FlagCopy>,
}

/// A copy of a flag's value into a field.
#[derive(Serialize, Deserialize)]
pub struct FlagCopy {
    pub flag: String,
    pub field: String,
    pub at: Citation,
    pub declaration: Citation,
    /// Whether code outside the command may read the field.
    may_be_read: bool,
    /// Whether the field is a controller's. Those of plain options may be read in any package.
    is_of_controller: bool,
}

impl FlagUsage {
    pub(super) fn gather(run: &Run) -> Self {
        let own_flags = if run.is_process() { run.flags } else { &[] };
        let bound = own_flags.iter().filter(|flag| is_plain(flag) && !flag.is_from_library());
        let bound = bound.filter(|flag| flag.entry.deprecation.is_none());

        let uses = run.record.uses.iter().filter(|found| has_effect(run, found));
        let inputs = uses.flat_map(|found| found.trail.inputs());
        let mut used: BTreeSet<_> = inputs.filter_map(|input| input.flag()).collect();
        used.extend(own_flags.iter().filter(|flag| is_handed_to_a_library(run, flag)).map(|flag| flag.name));

        let mut copies = Vec::new();
        for Transfer { step, trail, .. } in copies_of_one_value(run) {
            let flags = trail.inputs().iter().filter_map(|input| input.flag());
            let copy = flags.clone().next().and_then(|flag| FlagCopy::made_by(run, step, flag));

            // Whatever is handed on in another way, or may be read, may have an effect that was not followed.
            if copy.as_ref().map_or(step.copied == Copied::Setting, |copy| copy.may_be_read) {
                used.extend(flags);
            }
            copies.extend(copy);
        }

        Self {
            bound: bound.map(|flag| (flag.name.to_owned(), flag.site().cite())).collect(),
            used: used.into_iter().map(str::to_owned).collect(),
            copies,
        }
    }
}

/// A custom value has its effect when it is set.
fn is_plain(flag: &Flag) -> bool {
    flag.entry.definition.type_name.is_some_and(|name| name != GATES) && !flag.places().is_empty()
}

fn has_effect<'a>(run: &Run<'_, 'a>, found: &Use<'a>) -> bool {
    !matches!(found.kind, UseKind::Argument(term) if is_logging(term.package)) && !run.is_validating(found.context)
}

/// Not those of a struct that holds several flags.
fn copies_of_one_value<'r, 'a>(run: &'r Run<'_, 'a>) -> impl Iterator<Item = &'r Transfer<'a>> {
    let all = run.record.transfers.iter().unique_by(|copy| (copy.step.site, copy.trail.inputs()));
    all.filter(|copy| copy.step.copied == Copied::Setting || copy.trail.inputs().len() == 1)
        .filter(|copy| !run.is_validating(copy.context))
}

/// Whether the options that hold the flag's variable go, as a whole, where they are not followed.
fn is_handed_to_a_library<'a>(run: &Run<'_, 'a>, flag: &Flag<'a>) -> bool {
    let Some(variable) = flag.places().pop() else { return false };

    let calls = run.record.library_calls.iter().map(|call| call.term);
    let mut handing = calls.filter(|term| term.args.unwrap_or_default().iter().any(|arg| holds(arg, variable)));
    handing.any(|term| !is_logging(term.package))
}

fn holds<'a>(pointer: &Value<'a>, variable: Place<'a>) -> bool {
    let Shape::Pointer(place) = pointer.shape else { return false };
    place.cell == variable.cell && place.path.len() < variable.path.len() && variable.path.starts_with(place.path)
}

impl FlagCopy {
    fn made_by<'a>(run: &Run<'_, 'a>, step: &Step<'a>, flag: &str) -> Option<Self> {
        let StepKind::Field { owner, name } = step.kind else { return None };
        let names = &run.machine.names;
        let (owner, (declaration, _)) = (names.declaration(owner)?, names.field(owner, name)?);

        let selection = format!(".{name}");
        let has_it = |file: &SourceFile| !run.component.holds(file.site(0)) && file.go.has_text(&selection);

        Some(Self {
            flag: flag.to_owned(),
            field: format!("{}.{name}", owner.qualified_name()),
            at: step.site.cite(),
            declaration: declaration.cite(),
            may_be_read: run.component.profile.is_api_package(owner.folder())
                || owner.unit.package.files.iter().any(has_it),
            is_of_controller: owner.methods().any(|method| matches!(method, "Reconcile" | "Start")),
        })
    }

    /// Whether it is a controller's field that the controller's package never selects.
    pub fn is_dead_end(&self) -> bool {
        self.is_of_controller && !self.may_be_read
    }
}
