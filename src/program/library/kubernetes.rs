//! Small helpers of apimachinery and `k8s.io/utils`.

use super::standard::first_error;
use crate::program::{Machine, Shape, Term, Type, Value};

const SCHEMA: &str = "k8s.io/apimachinery/pkg/runtime/schema";
pub const FIELD: &str = "k8s.io/apimachinery/pkg/util/validation/field";

pub fn evaluate<'a>(machine: &mut Machine<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    match (term.package, term.name) {
        (_, "DeepCopy" | "DeepCopyObject") => {
            let original = term.receiver?;
            let copy = machine.pointee(original).certain_if(false);
            Some(if matches!(copy.shape, Shape::Struct(_)) { machine.boxed(copy) } else { original })
        }
        ("k8s.io/utils/ptr", "To")
        | (
            "k8s.io/utils/pointer",
            "Bool" | "String" | "Int" | "Int32" | "Int64" | "Duration" | "BoolPtr" | "Int32Ptr",
        ) => Some(machine.boxed(term.arg(0))),
        (_, "SetGroupVersionKind") => {
            let object = term.receiver.filter(|object| matches!(object.shape, Shape::Pointer(_)))?;
            machine.library.given_kinds.push((object, term.arg(0)));
            None
        }
        (FIELD, "ToAggregate") => first_error(machine, term.receiver?),
        ("k8s.io/apimachinery/pkg/util/errors", "NewAggregate") => first_error(machine, term.arg(0)),
        (SCHEMA, _) => schema(machine, term),
        _ => None,
    }
}

fn schema<'a>(machine: &Machine<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    let receiver = machine.pointee(term.receiver?);
    let Shape::Struct(fields) = receiver.shape else { return None };
    let arena = machine.arena;
    let derived = |name, kept: &[&str], added: Option<&'a str>| {
        let kept = fields.iter().copied().filter(|(field, _)| kept.contains(field));
        let fields = Vec::from_iter(kept.chain(added.map(|field| (field, term.arg(0)))));
        Value::new(Shape::Struct(arena.alloc_slice_copy(&fields))).typed(Type::Library(name))
    };

    let result = match term.name {
        "WithKind" => derived(&(SCHEMA, "GroupVersionKind"), &["Group", "Version"], Some("Kind")),
        "WithResource" => derived(&(SCHEMA, "GroupVersionResource"), &["Group", "Version"], Some("Resource")),
        "GroupKind" => derived(&(SCHEMA, "GroupKind"), &["Group", "Kind"], None),
        "GroupResource" => derived(&(SCHEMA, "GroupResource"), &["Group", "Resource"], None),
        "String" if machine.names.type_name(receiver.ty)?.1 == "GroupKind" => match receiver.field("Group") {
            Some(group) if group.as_str() != Some("") => {
                machine.concatenate(&[receiver.field("Kind")?, Value::text(arena, ".", term.site), group], term.site)
            }
            _ => receiver.field("Kind")?,
        },
        _ => return None,
    };
    Some(result.certain_if(receiver.is_certain))
}
