//! A command builds a controller or an options struct without a field that is then read, and nothing else sets it.
//!
//! The code gets a zero or nil, so the flags behind that field do not reach it. A field that the code tests, to do
//! something else without it, is optional and is not reported.
//!
//! Bad: `&status.Controller{Client: c}` in the agent, where `SetupWithManager` reads `c.Backoff`.
//!
//! Good: `&status.Controller{Client: c, Backoff: ctx.Settings.Backoff}`.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::context::absence::Hidden;
use super::{Context, Finding, PartFacts, Rule, Severity};
use crate::model::controller::condition::Condition;
use crate::model::controller::run::Run;
use crate::model::survey::Part;
use crate::program::{At, Shape, UnsetRead};
use crate::source::Citation;
use crate::wording::and_list;

#[derive(Serialize, Deserialize)]
pub struct Unset {
    owner: String,
    field: String,
    literal: Citation,
    read: Citation,
}

pub fn gather<'a>(run: &Run<'_, 'a>) -> Vec<Unset> {
    let names = &run.machine.names;
    let unset = |read: &UnsetRead<'a>| {
        // By the end of the run, whatever sets the field has done so.
        let owner = run.machine.read(read.owner);
        let is_unset = matches!(owner.shape, Shape::Struct(_)) && owner.field(read.field).is_none();
        let literal = owner.site().filter(|site| is_unset && run.component.holds(*site))?;
        let declaration = names.declaration(owner.ty).filter(|declaration| !declaration.folder().contains("/apis/"))?;
        let (_, ty) = names.field(owner.ty, read.field)?;
        let is_ready_at_zero =
            names.type_name(ty).is_some_and(|(package, _)| matches!(package, "sync" | "sync/atomic"));
        (!is_ready_at_zero).then_some(((literal, declaration, read.field), read.at))
    };
    let reads = run.record.unset_reads.iter().filter_map(unset).into_group_map();
    let required = reads.into_iter().filter_map(|((literal, owner, field), reads)| {
        let is_optional = reads
            .iter()
            .filter_map(|at| run.record.symbol(at.context))
            .any(|reader| reader.decl.compares_with_zero(field));
        // A type that serves both sync modes has fields that only one of them needs.
        let is_for_one_mode = |at: &At<'a>| {
            run.graph.guards_of(at.context).filter_map(Condition::of).any(|test| test.reads_field("SyncMode"))
        };
        let read = reads.iter().find(|at| !is_optional && !is_for_one_mode(at))?;
        Some(Unset {
            owner: owner.qualified_name(),
            field: field.to_owned(),
            literal: literal.cite(),
            read: read.site.cite(),
        })
    });
    required.collect()
}

pub fn check(context: &Context) -> Vec<Finding> {
    context.absences(Hidden::Anything, in_component)
}

fn in_component(parts: &[Part<PartFacts>]) -> Vec<Finding> {
    let all = parts.iter().flat_map(|part| part.found.unset_fields.iter().map(move |unset| (&part.component, unset)));
    let by_field = all
        .sorted_by_key(|(_, unset)| &unset.literal)
        .into_group_map_by(|(component, unset)| (*component, &unset.field));
    let finding = |((component, field), same): ((&String, &String), Vec<(_, &Unset)>)| {
        let owners = and_list(same.iter().map(|(_, unset)| format!("`{}`", unset.owner)));
        let message = format!(
            "{component} builds {owners} without `{field}`, which is then read and is always zero. Set it, or remove the field"
        );
        let places = same
            .iter()
            .flat_map(|(_, unset)| [("built here", unset.literal.clone()), ("read here", unset.read.clone())]);
        Finding::new(Severity::Warning, Rule::UnsetField, same[0].1.literal.clone(), message)
            .related_all(places)
            .faults(same.iter().map(|(_, unset)| format!("{component} {}.{field}", unset.owner)))
    };
    by_field.into_iter().map(finding).collect()
}
