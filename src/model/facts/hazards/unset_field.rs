//! The fields that a command leaves out of a struct, and that code then relies on.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::model::controller::condition::GuardTest;
use crate::model::controller::run::Run;
use crate::program::{At, Form, Shape, Site, Symbol, Type, UnsetRead};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct UnsetField {
    pub owner: String,
    pub field: String,
    pub literal: Citation,
    pub read: Citation,
}

/// A field that a literal in the command lacks.
#[derive(PartialEq, Eq, Hash)]
struct Omission<'a> {
    literal: Site<'a>,
    owner: Symbol<'a>,
    field: &'a str,
}

impl UnsetField {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        let reads = run.record.unset_reads.iter().filter_map(|read| Some((omission(run, read)?, read.at)));

        let mut all = Vec::new();
        for (Omission { literal, owner, field }, reads) in reads.into_group_map() {
            let mut readers = reads.iter().filter_map(|at| run.record.symbol(at.context));
            let is_optional = readers.any(|reader| reader.decl.compares_with_zero(field));

            if let Some(read) = reads.iter().find(|at| !is_optional && !is_for_one_mode(run, **at)) {
                let (owner, field) = (owner.qualified_name(), field.to_owned());
                all.push(Self { owner, field, literal: literal.cite(), read: read.site.cite() });
            }
        }
        all
    }
}

fn omission<'a>(run: &Run<'_, 'a>, read: &UnsetRead<'a>) -> Option<Omission<'a>> {
    // By the end of the run, whatever sets the field has done so.
    let object = run.machine.read(read.owner);
    let is_unset = matches!(object.shape, Shape::Struct(_)) && object.field(read.field).is_none();
    let literal = object.site().filter(|site| is_unset && run.component.holds(*site))?;

    let names = &run.machine.names;
    let owner = names.declaration(object.ty).filter(|owner| !run.component.profile.is_api_package(owner.folder()))?;
    let (_, ty) = names.field(object.ty, read.field)?;
    let is_ready_at_zero = names.type_name(ty).is_some_and(|(package, _)| matches!(package, "sync" | "sync/atomic"));

    // A tag is there for a decoder, which fills the field from a file.
    let Form::Struct(members, _) = names.underlying(Type::Named(owner)) else { return None };
    let is_decoded = members.iter().any(|member| *member.name == *read.field && member.tag.is_some());

    (!is_ready_at_zero && !is_decoded).then_some(Omission { literal, owner, field: read.field })
}

/// A type that serves both sync modes has fields that only one of them needs.
fn is_for_one_mode<'a>(run: &Run<'_, 'a>, at: At<'a>) -> bool {
    let Some(field) = run.component.profile.sync_mode_field() else { return false };
    run.graph.guards_of(at.context).filter_map(GuardTest::of).any(|test| test.reads_field(field))
}
