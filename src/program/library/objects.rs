//! What Kubernetes' libraries do with API objects. These models only log events and hand out handles; they change no value.

use super::generated::gives_objects;
use super::{CONTROLLER_RUNTIME, SETS};
use crate::golang::{Expr, ExprKind, UnaryOp};
use crate::program::{
    At, CopyDepth, Handle, HandleKind, Machine, ObjectAction, Resolver, Selection, Shape, Term, Type, Unit, Value,
};

pub const META: &str = "k8s.io/apimachinery/pkg/apis/meta/v1";
pub const UNSTRUCTURED: &str = "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured";
const API_META: &str = "k8s.io/apimachinery/pkg/api/meta";
const RUNTIME: &str = "k8s.io/apimachinery/pkg/runtime";
const EQUALITY: &str = "k8s.io/apimachinery/pkg/api/equality";

/// The fields of `ObjectMeta` that say something of an object's state. Each has a getter and a setter.
pub const METADATA_FIELDS: [&str; 10] = [
    "Labels",
    "Annotations",
    "Finalizers",
    "OwnerReferences",
    "Generation",
    "GenerateName",
    "CreationTimestamp",
    "DeletionTimestamp",
    "DeletionGracePeriodSeconds",
    "ManagedFields",
];

/// Whether a value of this type may be an API object, a part of one, or a list of them. No package is loaded to tell.
pub fn is_api_type<'a>(names: &Resolver<'a>, ty: Type<'a>) -> bool {
    match ty {
        Type::Written(expr, unit) => is_spelt_as_api_type(names, expr, unit),
        Type::Named(symbol) => is_api_package(&symbol.unit.package.import_path),
        Type::Library((package, _)) => is_api_package(package),
        Type::Pointer(inner) | Type::List(inner) => is_api_type(names, *inner),
        Type::Unknown | Type::Map(_) | Type::Instance(_) => false,
    }
}

fn is_spelt_as_api_type<'a>(names: &Resolver<'a>, expr: &'a Expr, unit: Unit<'a>) -> bool {
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Star, inner) | ExprKind::SliceType(inner) => is_spelt_as_api_type(names, inner, unit),
        ExprKind::Select(qualifier, name) => names.import(unit, qualifier).is_some_and(|package| {
            is_api_package(package) || &**name == "Object" && (package == RUNTIME || is_client_package(package))
        }),
        ExprKind::Name(name) => name.starts_with(char::is_uppercase) && is_api_package(&unit.package.import_path),
        _ => false,
    }
}

/// By Kubernetes' convention, such a package is named after its version, somewhere below `api` or `apis`.
pub fn is_api_package(import_path: &str) -> bool {
    let (above, last) = import_path.rsplit_once('/').unwrap_or_default();
    let is_version = matches!(last.as_bytes(), [b'v', b'0'..=b'9', ..]);
    is_version && above.split('/').any(|segment| matches!(segment, "api" | "apis")) || import_path == UNSTRUCTURED
}

pub fn is_client_package(import_path: &str) -> bool {
    import_path.strip_prefix(CONTROLLER_RUNTIME) == Some("/pkg/client")
}

/// By its name in Go or in JSON.
pub fn is_keyed_collection(field: &str) -> bool {
    ["labels", "annotations", "finalizers", "conditions", "taints"].iter().any(|name| name.eq_ignore_ascii_case(field))
}

/// The fields that say which object this is, and which version. Nearly all code handles those, and they tell of no state.
pub const IDENTITY_FIELDS: [&str; 6] = ["Name", "Namespace", "UID", "ResourceVersion", "Kind", "APIVersion"];

pub fn is_identity_field<'a>(names: &Resolver<'a>, owner: Type<'a>, name: &str) -> bool {
    IDENTITY_FIELDS.contains(&name) && matches!(names.type_name(owner), Some((META, "ObjectMeta" | "TypeMeta")))
}

/// Logs what a call did with objects, and gives its result with a handle if that is one.
pub fn follow<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>, result: Value<'a>) -> Value<'a> {
    let args = term.args.unwrap_or_default();
    if may_send(term) && args.iter().any(|arg| machine.holds_object(*arg, 2)) {
        machine.log(at, ObjectAction::Send(term));
    }
    if gives_objects(&machine.names, term) {
        return result.with_handle(Some(machine.new_handle(HandleKind::Received { ty: result.ty, from: Some(term) })));
    }
    if let ("reflect" | EQUALITY, "DeepEqual" | "DeepDerivative") = (term.package, term.name) {
        let is_equal = machine.log_comparison(at, term.arg(0), term.arg(1));
        return if is_equal { Value::new(Shape::Bool(true)) } else { result };
    }
    if let Some(object) = filled(term).and_then(|object| machine.handle_of(object)) {
        machine.log(at, ObjectAction::Fill(object, term));
    }

    let handle = match term.receiver {
        Some(receiver) if machine.handle_of(receiver).is_some() => method(machine, at, term, receiver),
        _ if term.name == "Marshal" || term.operands().any(|one| machine.holds_object(one, 2)) => {
            function(machine, at, term)
        }
        _ => None,
    };
    if handle.is_some() { result.with_handle(handle) } else { result }
}

fn may_send(term: &Term) -> bool {
    ["Create", "Update", "Patch", "Apply"].iter().any(|verb| term.name.starts_with(verb))
}

/// The argument that a call reads an object into.
fn filled<'a>(term: &Term<'a>) -> Option<Value<'a>> {
    let position = match term.name {
        "Get" | "CreateOrUpdate" | "CreateOrPatch" if term.package.starts_with(CONTROLLER_RUNTIME) => 2,
        "List" | "Decode" | "DecodeRaw" if term.package.starts_with(CONTROLLER_RUNTIME) => 1,
        "Unmarshal" | "FromUnstructured" => 1,
        "DecodeInto" if term.package == RUNTIME => 2,
        "UnmarshalJSON" => return term.receiver,
        _ => return None,
    };
    term.args?.get(position).copied()
}

/// A method of an object, or of a part of one.
fn method<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>, object: Value<'a>) -> Option<&'a Handle<'a>> {
    let accessed = |prefix| term.name.strip_prefix(prefix).filter(|field| METADATA_FIELDS.contains(field));
    if let Some(field) = accessed("Get") {
        let part = field_of(machine, object, field)?;
        machine.log(at, ObjectAction::Read(part));
        return Some(part);
    }
    if let Some(field) = accessed("Set") {
        machine.log_store(at, field_of(machine, object, field), term.arg(0));
        return None;
    }

    match term.name {
        "DeepCopy" | "DeepCopyObject" => return machine.copy_of(object, CopyDepth::Deep),
        "MarshalJSON" => return machine.copy_of(object, CopyDepth::Encoded),
        "UnstructuredContent" | "GetObjectMeta" => return machine.handle_of(object),
        "SetUnstructuredContent" => machine.log_store(at, machine.handle_of(object), term.arg(0)),
        "DeepCopyInto" => {
            let copy = object.with_handle(machine.copy_of(object, CopyDepth::Deep));
            machine.log_store(at, machine.handle_of(term.arg(0)), copy);
        }
        "MatchTaint" | "Equal" => _ = machine.log_comparison(at, object, term.arg(0)),
        _ => {}
    }
    None
}

/// A function that is given an object, or a part of one.
fn function<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>) -> Option<&'a Handle<'a>> {
    let (first, second) = (term.arg(0), term.arg(1));
    match (term.package, term.name) {
        (UNSTRUCTURED, _) => return nested(machine, at, term),
        (API_META, "Accessor") => return machine.handle_of(first),
        (RUNTIME, "ToUnstructured") => return converted(machine, first),
        (RUNTIME, "FromUnstructured") => machine.log_store(at, machine.handle_of(second), first),
        ("strings", "HasPrefix") if let Some(prefix) = second.as_text() => {
            let pattern = machine.concatenate(&[second, Value::UNKNOWN], prefix.named_at);
            machine.log_comparison(at, first, pattern);
        }
        (SETS, "Has" | "Delete") => members_tested(machine, at, term),
        (_, "Marshal" | "MarshalIndent") => return encoded(machine, at, first),
        (_, "CreateMergePatch" | "CreateTwoWayMergePatch") => {
            let (old, new) = machine.handle_of(first).zip(machine.handle_of(second))?;
            return Some(machine.new_handle(HandleKind::Patch { old, new }));
        }
        _ => return keyed(machine, at, term),
    }
    None
}

/// A set that was made from an object's list is asked about a member, or loses one.
fn members_tested<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>) {
    let members = term.receiver.and_then(|set| machine.content(set).as_items()).unwrap_or_default();
    for member in members.iter().filter_map(|item| item.key).filter(|key| key.handle.is_some_and(Handle::is_keyed)) {
        term.args.unwrap_or_default().iter().for_each(|key| _ = machine.log_comparison(at, *member, *key));
        if let (Some(element), "Delete") = (member.handle, term.name) {
            machine.log(at, ObjectAction::Keep(element));
        }
    }
}

/// The converter hands back the map of an `Unstructured` itself, and makes a new one for any other object.
fn converted<'a>(machine: &Machine<'a>, object: Value<'a>) -> Option<&'a Handle<'a>> {
    match machine.names.type_name(object.ty) {
        Some((package, _)) if package != UNSTRUCTURED && package != RUNTIME => machine.copy_of(object, CopyDepth::Deep),
        _ => machine.handle_of(object),
    }
}

/// A value that is no object, such as a map that spells a patch, becomes the content of a new one.
fn encoded<'a>(machine: &mut Machine<'a>, at: At<'a>, value: Value<'a>) -> Option<&'a Handle<'a>> {
    if machine.handle_of(value).is_some() {
        return machine.copy_of(value, CopyDepth::Encoded);
    }

    let holder = Some(machine.new_handle(HandleKind::Made { ty: Type::Unknown, fields: &[] }));
    machine.log_store(at, holder, value);
    machine.copy_of(Value::UNKNOWN.with_handle(holder), CopyDepth::Encoded)
}

/// The helpers for finalizers, conditions, labels and annotations.
fn keyed<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>) -> Option<&'a Handle<'a>> {
    let is_of_runtime = term.package.starts_with(CONTROLLER_RUNTIME);
    let (first, key) = (term.arg(0), term.arg(1));
    let collection = match term.name {
        "AddFinalizer" | "RemoveFinalizer" | "ContainsFinalizer" if is_of_runtime => {
            field_of(machine, first, "Finalizers")
        }
        "SetMetaDataLabel" | "HasLabel" if term.package == META => field_of(machine, first, "Labels"),
        "SetMetaDataAnnotation" | "HasAnnotation" if term.package == META => field_of(machine, first, "Annotations"),
        "SetControllerReference" | "SetOwnerReference" if is_of_runtime => {
            machine.log_store(at, field_of(machine, key, "OwnerReferences"), Value::UNKNOWN);
            return None;
        }
        "GetControllerOf" | "GetControllerOfNoCopy" | "IsControlledBy" if term.package == META => {
            let owners = field_of(machine, first, "OwnerReferences")?;
            machine.log(at, ObjectAction::Read(owners));
            return None;
        }
        name if term.package == API_META && name.contains("StatusCondition") => machine.handle_of(first),
        _ => None,
    }?;

    if term.name == "SetStatusCondition" {
        machine.log_store(at, Some(collection.part(machine.arena, Selection::AnyElement)), key);
        return None;
    }
    let entry = collection.part(machine.arena, Selection::Entry(machine.arena.alloc(key)));
    match term.name {
        name if name.starts_with("Add") || name.starts_with("Set") => machine.log_store(at, Some(entry), term.arg(2)),
        name if name.starts_with("Remove") => machine.log(at, ObjectAction::Remove(entry)),
        _ => machine.log(at, ObjectAction::Read(entry)),
    }
    (term.name == "FindStatusCondition").then_some(entry)
}

/// `NestedString(object, fields...)`, `SetNestedField(object, value, fields...)` and their like.
fn nested<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>) -> Option<&'a Handle<'a>> {
    let (action, _) = term.name.split_once("Nested")?;
    let fields = term.args?.get(if action == "Set" { 2 } else { 1 }..)?;
    let part = fields
        .iter()
        .fold(machine.handle_of(term.arg(0))?, |whole, field| whole.part(machine.arena, Selection::Entry(field)));

    match action {
        "Set" => machine.log_store(at, Some(part), term.arg(1)),
        "Remove" => machine.log(at, ObjectAction::Remove(part)),
        _ => machine.log(at, ObjectAction::Read(part)),
    }

    let found = Value::UNKNOWN.with_handle(Some(part));
    if term.name.ends_with("NoCopy") { found.handle } else { machine.copy_of(found, CopyDepth::Deep) }
}

fn field_of<'a>(machine: &Machine<'a>, object: Value<'a>, name: &'a str) -> Option<&'a Handle<'a>> {
    Some(machine.handle_of(object)?.part(machine.arena, Selection::Field(name, object.ty)))
}
