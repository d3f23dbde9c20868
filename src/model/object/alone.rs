//! What a function does with keys when it is run by itself, for code that no component runs, such as a client's.

use bumpalo::Bump;
use itertools::Itertools;

use super::path::{JsonStep, ObjectPath};
use super::{ObjectEdit, ObjectFlow};
use crate::model::facts::EffectTarget;
use crate::model::schema::ObjectAccess;
use crate::program::{CallGraph, Follow, Handle, Machine, ObjectAction, Program, Symbol, Type, Value};
use crate::source::Citation;

/// Helpers that take a key are this near to the code that names it.
const CALL_DEPTH: usize = 4;

pub struct KeyUse {
    pub what: EffectTarget,
    pub name: String,
    pub access: ObjectAccess,
    pub at: Citation,
}

/// Its caller may send any object that it changes or makes, so each counts.
pub fn key_uses_alone(program: &Program, function: Symbol) -> Vec<KeyUse> {
    let arena = Bump::new();
    let mut machine = Machine::new(program, &arena);
    machine.follows_objects = true;
    machine.set_call_policy(|machine, _| if machine.stack().len() < CALL_DEPTH { Follow::Enter } else { Follow::Skip });
    machine.run_by_itself(function);

    let record = machine.take_record();
    let graph = CallGraph::new(&record);
    let mut flow = ObjectFlow::new(&mut machine, &graph, &record.object_events);

    let changed = record.object_events.iter().filter_map(|event| match event.action {
        ObjectAction::Store(target, _) | ObjectAction::Remove(target) => Some(target),
        _ => None,
    });
    let made = record.constructions.iter().filter_map(|made| made.value.handle);
    let mut paths = flow.changed_paths(changed.chain(made));

    let mut reads = flow.reads();
    reads.extend(flow.selected_labels(&[], &record.library_calls));
    paths.extend(reads.into_iter().map(|read| (ObjectAccess::Reads, read.source.path)));

    let keys = paths.into_iter().filter_map(|(access, path)| Some((access, path.key()?)));
    keys.filter_map(|(access, key)| Some(KeyUse { what: key.what, at: key.named_at?.cite(), name: key.name, access }))
        .collect()
}

impl<'a> ObjectFlow<'_, 'a> {
    /// In all the objects that `parts` are in.
    fn changed_paths(&mut self, parts: impl Iterator<Item = &'a Handle<'a>>) -> Vec<(ObjectAccess, ObjectPath<'a>)> {
        let locations =
            parts.flat_map(|part| self.locate(part)).unique_by(|location| location.base.identity).collect_vec();

        let mut paths = Vec::new();
        for location in locations {
            let place = self.place_of_part(location.base_type);
            for change in self.trace(Value::UNKNOWN.with_handle(Some(location.base)), place, usize::MAX, true) {
                match change.edit {
                    ObjectEdit::Assigns => paths.push((ObjectAccess::Writes, change.path)),
                    ObjectEdit::Removes => paths.push((ObjectAccess::Removes, change.path)),
                    ObjectEdit::Copies(_) | ObjectEdit::Obscures => {}
                }
            }
        }
        paths
    }

    /// Where a struct of this type stands in any object that has it, by the conventions of the API.
    pub(super) fn place_of_part(&self, ty: Type<'a>) -> ObjectPath<'a> {
        use JsonStep::{Any, Field};
        ObjectPath(match self.machine.names.type_name(ty).map(|(_, name)| name) {
            Some("ObjectMeta") => &[Field("metadata")],
            Some("Condition") => &[Field("status"), Field("conditions"), Any],
            Some("Taint") => &[Field("spec"), Field("taints"), Any],
            Some(name) if name.ends_with("Status") && !self.is_whole_object(ty) => &[Field("status")],
            _ => &[],
        })
    }
}
