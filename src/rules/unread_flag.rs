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

use super::Facts;
use crate::answer::survey::by_component;
use crate::answer::{Finding, Severity};
use crate::model::controller::Start;
use crate::model::flag::{Flag, GATES};
use crate::model::launch::is_validation;
use crate::model::run::Run;
use crate::program::library::is_logging;
use crate::program::{Copied, StepKind, Use, UseKind};
use crate::source::Citation;

pub const NAME: &str = "unread-flag";

pub struct Flags {
    /// The component's own, apart from the deprecated.
    bound: Vec<(String, Citation)>,
    used: BTreeSet<String>,
    copies: Vec<Copy>,
}

/// A copy of a flag's value into a field, made in the command's own code.
struct Copy {
    flag: String,
    field: String,
    at: Citation,
    /// Where the field is declared, if no code can be reading it.
    unread: Option<Citation>,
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
    let uses = run
        .record
        .uses
        .iter()
        .filter(has_effect)
        .filter(|found| !(is_process && is_validation(&run.graph, found.context)));
    let used = uses.flat_map(|found| found.trail.inputs()).unique().filter_map(|input| input.flag());
    let transfers = run
        .record
        .transfers
        .iter()
        .filter(|copy| copy.step.copied == Copied::Setting && run.component.holds(copy.step.site));
    let copies = transfers.filter_map(|transfer| {
        let StepKind::Field { owner, name } = transfer.step.kind else { return None };
        let (declaration, selection) = (run.machine.names.declaration(owner)?, format!(".{name}"));
        let files = || declaration.unit.package.files.iter().chain(run.reached().map(|symbol| symbol.unit.file));
        // Only a controller's own run shows all the code that can reach its fields.
        let is_controller = run.reconcilers.iter().any(|reconciler| reconciler.declaration == Some(declaration));
        let is_unread = is_controller
            && !files().any(|file| !run.component.holds(file.site(0)) && file.go.text().contains(&selection));
        Some(Copy {
            flag: transfer.trail.inputs().iter().find_map(|input| input.flag())?.to_owned(),
            field: format!("{}.{name}", declaration.qualified_name()),
            at: transfer.step.site.cite(),
            unread: run.machine.names.field(owner, name).filter(|_| is_unread).map(|(site, _)| site.cite()),
        })
    });
    Flags {
        bound: bound.map(|flag| (flag.name.to_owned(), flag.site().cite())).collect(),
        used: used.map(str::to_owned).collect(),
        copies: copies.collect(),
    }
}

pub fn check(facts: &Facts) -> Vec<Finding> {
    let mut found = Vec::new();
    for parts in by_component(facts.parts) {
        let (component, all) = (&parts[0].component, || parts.iter().map(|part| &part.found.flags));
        for (flag, at) in all().flat_map(|flags| &flags.bound) {
            let copies = all().flat_map(|flags| &flags.copies).filter(|copy| copy.flag == *flag);
            if all().any(|flags| flags.used.contains(flag)) {
                found.extend(copies.filter_map(|copy| {
                    let message = format!(
                        "{component} copies `--{flag}` into `{}`, which nothing reads. Use the field or remove it",
                        copy.field
                    );
                    Some(
                        Finding::new(Severity::Note, NAME, copy.at.clone(), message)
                            .related("the field", copy.unread.clone()?),
                    )
                }));
            } else {
                let message = format!(
                    "{component} binds `--{flag}`, but no code uses its value. Use it, or mark it as deprecated"
                );
                let copies = copies.map(|copy| (format!("copied into `{}`", copy.field), copy.at.clone()));
                found.push(Finding::new(Severity::Warning, NAME, at.clone(), message).related_all(copies));
            }
        }
    }
    found
}
