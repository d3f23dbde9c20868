//! A flag is bound, and its value has no effect: it is at most copied, validated and logged. Where the flag has some
//! effect, a field that is set from it and never read is a note.
//!
//! Users tune it, and nothing changes.
//!
//! Bad: `Grace: opts.RetireAfter` in an initializer, and no code that reads `Grace`.
//!
//! Good: code that uses the value, or a flag that is marked as deprecated.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::context::absence::Hidden;
use super::{Context, Finding, PartFacts, Rule, Severity};
use crate::model::controller::Start;
use crate::model::controller::run::Run;
use crate::model::process::flag::{Flag, GATES};
use crate::model::survey::Part;
use crate::program::library::is_logging;
use crate::program::{Copied, Shape, SourceFile, Step, StepKind, Transfer, Use, UseKind, Value};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct Flags {
    /// The component's own, apart from the deprecated.
    bound: Vec<(String, Citation)>,
    used: BTreeSet<String>,
    copies: Vec<Copy>,
}

/// A copy of a flag's value into a field.
#[derive(Serialize, Deserialize)]
struct Copy {
    flag: String,
    field: String,
    at: Citation,
    declaration: Citation,
    /// It is a controller's field, and that controller's package never selects it.
    is_dead_end: bool,
}

pub fn gather(run: &Run) -> Flags {
    let is_process = matches!(run.controller.start, Start::Process);
    // A custom value has its effect when it is set.
    let is_plain =
        |flag: &Flag| flag.entry.definition.type_name.is_some_and(|name| name != GATES) && !flag.places().is_empty();
    let bound = run
        .flags
        .iter()
        .filter(|flag| is_process && is_plain(flag) && !flag.is_from_library() && flag.entry.deprecation.is_none());
    let has_effect = |found: &&Use| !matches!(found.kind, UseKind::Argument(term) if is_logging(term.package));
    let uses = run.record.uses.iter().filter(has_effect).filter(|found| !run.is_validating(found.context));
    let mut used: BTreeSet<_> = uses.flat_map(|found| found.trail.inputs()).filter_map(|input| input.flag()).collect();
    used.extend(run.flags.iter().filter(|flag| is_handed_to_a_library(run, flag)).map(|flag| flag.name));

    let mut copies = Vec::new();
    for Transfer { context, step, trail } in
        run.record.transfers.iter().unique_by(|copy| (copy.step.site, copy.trail.inputs()))
    {
        let flags = trail.inputs().iter().filter_map(|input| input.flag());
        let is_one = step.copied == Copied::Setting || trail.inputs().len() == 1;
        if !is_one || run.is_validating(*context) {
            continue;
        }
        let copy = flags.clone().next().and_then(|flag| Copy::of(run, step, flag));
        // Whatever is handed on in another way, or may be read, may have an effect that was not followed.
        let may_be_read = copy.as_ref().map_or(step.copied == Copied::Setting, |(_, may_be_read)| *may_be_read);
        used.extend(flags.filter(|_| may_be_read));
        copies.extend(copy.map(|(copy, _)| copy));
    }
    Flags {
        bound: bound.map(|flag| (flag.name.to_owned(), flag.site().cite())).collect(),
        used: used.into_iter().map(str::to_owned).collect(),
        copies,
    }
}

/// Whether the options that hold the flag's variable go, as a whole, where they are not followed.
fn is_handed_to_a_library<'a>(run: &Run<'_, 'a>, flag: &Flag<'a>) -> bool {
    let Some(variable) = flag.places().pop().filter(|_| matches!(run.controller.start, Start::Process)) else {
        return false;
    };
    let holds_it = |arg: &Value| matches!(arg.shape, Shape::Pointer(place) if place.cell == variable.cell && place.path.len() < variable.path.len() && variable.path.starts_with(place.path));
    let mut calls = run.record.library_calls.iter().map(|call| call.term);
    calls.any(|term| term.args.unwrap_or_default().iter().any(holds_it) && !is_logging(term.package))
}

impl Copy {
    /// Also says whether code outside the command may read the field.
    fn of<'a>(run: &Run<'_, 'a>, step: &Step<'a>, flag: &str) -> Option<(Self, bool)> {
        let StepKind::Field { owner, name } = step.kind else { return None };
        let (names, selection) = (&run.machine.names, format!(".{name}"));
        let (owner, (declaration, _)) = (names.declaration(owner)?, names.field(owner, name)?);
        let has_it = |file: &SourceFile| !run.component.holds(file.site(0)) && file.go.text().contains(&selection);
        let may_be_read = owner.folder().contains("/apis/") || owner.unit.package.files.iter().any(has_it);
        // The fields of plain options may be read in any package.
        let is_controller = owner.methods().any(|method| matches!(method, "Reconcile" | "Start"));
        let copy = Self {
            flag: flag.to_owned(),
            field: format!("{}.{name}", owner.qualified_name()),
            at: step.site.cite(),
            declaration: declaration.cite(),
            is_dead_end: is_controller && !may_be_read,
        };
        Some((copy, may_be_read))
    }
}

pub fn check(context: &Context) -> Vec<Finding> {
    context.absences(Hidden::Anything, |parts| in_component(context, parts))
}

fn in_component(context: &Context, parts: &[Part<PartFacts>]) -> Vec<Finding> {
    let mut found = Vec::new();
    let (component, all) = (&parts[0].component, || parts.iter().map(|part| &part.found.flags));
    for (flag, at) in all().flat_map(|flags| &flags.bound) {
        let copies = all().flat_map(|flags| &flags.copies).filter(|copy| copy.flag == *flag);
        if all().any(|flags| flags.used.contains(flag)) {
            found.extend(copies.filter(|copy| copy.is_dead_end).map(|copy| {
                let message = format!(
                    "{component} copies `--{flag}` into `{}`, which nothing reads. Use the field or remove it",
                    copy.field
                );
                Finding::new(Severity::Note, Rule::UnreadFlag, copy.at.clone(), message)
                    .related("the field", copy.declaration.clone())
            }));
        } else {
            let message =
                format!("{component} binds `--{flag}`, but no code uses its value. Use it, or mark it as deprecated");
            let copies = copies.flat_map(|copy| {
                [
                    (format!("copied into `{}`", copy.field), copy.at.clone()),
                    (format!("`{}`", copy.field), copy.declaration.clone()),
                ]
            });
            let programs = context
                .routes
                .iter()
                .flat_map(|route| &route.programs)
                .filter(|program| program.binary.text == *component);
            let given = programs.flat_map(|program| program.arguments()).filter(|given| given.flag == flag);
            let copies = copies.chain(given.map(|given| ("passed here".to_owned(), given.at.clone())));
            found.push(Finding::new(Severity::Warning, Rule::UnreadFlag, at.clone(), message).related_all(copies));
        }
    }
    found
}
