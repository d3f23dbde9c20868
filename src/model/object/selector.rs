//! The labels by which code selects the objects that it lists.

use itertools::Itertools;

use super::path::{JsonStep, ObjectPath};
use super::{ObjectFlow, ObjectRead, ObjectSource};
use crate::model::api::ApiCall;
use crate::model::facts::ObjectKind;
use crate::program::{HandleKind, LibraryCall, Shape, Type, Value};

const LABELS: &str = "k8s.io/apimachinery/pkg/labels";

/// How deep options and selectors may wrap each other.
const DEPTH_LIMIT: u32 = 6;

impl<'a> ObjectFlow<'_, 'a> {
    pub fn selected_labels(&mut self, calls: &[ApiCall<'a>], library_calls: &[LibraryCall<'a>]) -> Vec<ObjectRead<'a>> {
        let lists =
            library_calls.iter().filter(|call| matches!(call.term.name, "List" | "DeleteAllOf" | "DeleteCollection"));

        let mut reads = Vec::new();
        for list in lists.filter(|call| call.term.receiver.is_some()) {
            let mut keys = Vec::new();
            list.term
                .args
                .unwrap_or_default()
                .iter()
                .for_each(|arg| self.collect_labels(*arg, false, DEPTH_LIMIT, &mut keys));

            let request = calls.iter().find(|call| std::ptr::eq(call.term, list.term));
            let kind = request.map(|request| ObjectKind::from(&request.resource)).filter(|kind| !kind.is_any());
            for step in keys.into_iter().flat_map(|key| self.key_steps(key)).collect_vec() {
                let steps = [JsonStep::Field("metadata"), JsonStep::Field("labels"), step];
                let source = ObjectSource {
                    base: self.machine.new_handle(HandleKind::Received { ty: Type::Unknown, from: Some(list.term) }),
                    kind: kind.clone(),
                    path: ObjectPath::default().then(self.machine.arena, &steps),
                    within: None,
                    is_decoded: false,
                };
                reads.push(ObjectRead { source, at: list.at(), is_compared: false, is_collection: false });
            }
        }
        reads
    }

    /// `is_selector` says that `value` is known to be about labels.
    fn collect_labels(&self, value: Value<'a>, is_selector: bool, depth: u32, keys: &mut Vec<Value<'a>>) {
        let Some(depth) = depth.checked_sub(1) else { return };

        for one in value.alternatives(self.machine.arena).map(|one| self.machine.pointee(one)) {
            let named =
                one.term().map(|term| (term.package, term.name)).or_else(|| self.machine.names.type_name(one.ty));
            let is_selector =
                is_selector || named.is_some_and(|(package, name)| package == LABELS || name.contains("Label"));

            match one.shape {
                Shape::Map(_) if is_selector => keys.extend(self.machine.items(one).iter().filter_map(|item| item.key)),
                Shape::Items(items) if named.is_some_and(|(_, name)| name == "HasLabels") => {
                    keys.extend(items.iter().map(|item| item.value))
                }
                Shape::Foreign(term) if (term.package, term.name) == (LABELS, "NewRequirement") => {
                    keys.push(term.arg(0))
                }
                Shape::Foreign(term) if is_selector => {
                    term.operands().for_each(|operand| self.collect_labels(operand, true, depth, keys))
                }
                Shape::Struct(fields) => {
                    for (name, field) in fields.iter().filter(|(name, _)| is_selector || name.contains("Label")) {
                        if *name == "Key" { keys.push(*field) } else { self.collect_labels(*field, true, depth, keys) }
                    }
                }
                Shape::Items(items) => {
                    items.iter().for_each(|item| self.collect_labels(item.value, is_selector, depth, keys))
                }
                _ => {}
            }
        }
    }
}
