//! From a handle to the object that it is in, and its path there.

use std::ptr;

use itertools::Itertools;

use super::path::{JsonStep, ObjectPath};
use super::{LoggedWrite, ObjectFlow};
use crate::model::api::Resource;
use crate::model::controller::watch::KindType;
use crate::model::facts::ObjectKind;
use crate::model::schema::member::{JsonMember, structure};
use crate::program::library::generated::declared_result;
use crate::program::library::objects::{
    IDENTITY_FIELDS, META, METADATA_FIELDS, UNSTRUCTURED, is_api_type, is_identity_field,
};
use crate::program::{At, CopyDepth, Form, Handle, HandleKind, ObjectAction, Selection, Type, Value};

#[derive(Clone, Copy)]
pub struct ObjectLocation<'a> {
    /// An object or a copy of one, or of a part. All the objects of a list count as one.
    pub base: &'a Handle<'a>,
    pub base_type: Type<'a>,
    pub path: ObjectPath<'a>,
    pub ty: Type<'a>,
    /// Whether the path goes through a pointer, a map or a slice, which a shallow copy shares with its original.
    is_behind_reference: bool,
}

impl<'a> ObjectLocation<'a> {
    fn whole(base: &'a Handle<'a>, ty: Type<'a>) -> Self {
        Self { base, base_type: ty, path: ObjectPath::default(), ty, is_behind_reference: false }
    }
}

impl<'a> ObjectFlow<'_, 'a> {
    pub(super) fn locate(&mut self, handle: &'a Handle<'a>) -> &'a [ObjectLocation<'a>] {
        if let Some(known) = self.locations.get(&ptr::from_ref(handle)) {
            return known;
        }

        let found = match handle.kind {
            HandleKind::Made { ty, .. } | HandleKind::Received { ty, .. } | HandleKind::Watched { ty, .. } => {
                vec![ObjectLocation::whole(handle, ty)]
            }
            HandleKind::Lost => {
                self.is_incomplete = true;
                Vec::new()
            }
            HandleKind::Part(whole, selection) => {
                self.locate(whole).iter().flat_map(|owner| self.select(*owner, selection)).collect()
            }
            HandleKind::Copy { of, depth: CopyDepth::ShallowIfStruct(ty), .. } if !self.is_struct(of, ty) => {
                self.locate(of).to_vec()
            }
            HandleKind::Copy { of, .. } | HandleKind::Patch { new: of, .. } => {
                vec![ObjectLocation::whole(handle, self.type_at(of))]
            }
            HandleKind::AnyOf(all) => {
                let each = all.iter().flat_map(|one| self.locate(one)).copied();
                each.unique_by(|location| (ptr::from_ref(location.base), location.path)).collect()
            }
        };

        let found = &*self.machine.arena.alloc_slice_copy(&found);
        self.locations.insert(handle, found);
        found
    }

    /// A location, and the same place in each object that its base is a shallow copy of.
    pub(super) fn with_aliases(&mut self, location: ObjectLocation<'a>) -> Vec<ObjectLocation<'a>> {
        let mut all = vec![location];
        if let HandleKind::Copy { of, depth: CopyDepth::Shallow | CopyDepth::ShallowIfStruct(_), .. } =
            location.base.kind
            && location.is_behind_reference
        {
            for original in self.locate(of) {
                let path = self.joined(original.path, location.path);
                let (base, base_type) = (original.base, original.base_type);
                all.extend(self.with_aliases(ObjectLocation { base, base_type, path, ..location }));
            }
        }
        all
    }

    pub(super) fn type_at(&mut self, handle: &'a Handle<'a>) -> Type<'a> {
        let mut types = self.locate(handle).iter().map(|location| location.ty);
        types.find(|ty| !matches!(ty, Type::Unknown)).unwrap_or(Type::Unknown)
    }

    /// Whether assigning the value with this handle, of the type `ty` if that is known, copies it.
    fn is_struct(&mut self, handle: &'a Handle<'a>, ty: Type<'a>) -> bool {
        // What `DeepCopy` returns for a struct is a pointer.
        let is_deep_copy = matches!(
            handle.kind,
            HandleKind::Copy { depth: CopyDepth::Deep | CopyDepth::Repeated | CopyDepth::Encoded, .. }
        );
        let ty = if matches!(ty, Type::Unknown) { self.type_at(handle) } else { ty };
        !is_deep_copy && matches!(self.api_structure(ty), Form::Struct(..))
    }

    /// Other libraries' types are leaves, and are not looked up.
    pub(super) fn api_structure(&self, ty: Type<'a>) -> Form<'a> {
        let names = &self.machine.names;
        match names.underlying(ty) {
            Form::Library { name, .. } if name != "Object" && is_api_type(names, ty) => structure(names, ty),
            form => form,
        }
    }

    fn select(&mut self, mut owner: ObjectLocation<'a>, selection: Selection<'a>) -> Vec<ObjectLocation<'a>> {
        if let (Type::Unknown, HandleKind::Received { from: Some(call), .. }) = (owner.ty, owner.base.kind)
            && owner.path.is_empty()
        {
            owner =
                ObjectLocation::whole(owner.base, declared_result(&self.machine.names, call).unwrap_or(Type::Unknown));
        }

        let key = match selection {
            Selection::Field(name, ty) => return Vec::from_iter(self.select_field(owner, name, ty)),
            Selection::Entry(key) => *key,
            Selection::AnyElement | Selection::AnyKey => Value::UNKNOWN,
        };

        let form = self.api_structure(self.machine.names.pointee(owner.ty));
        let ty = if let Form::List(ty) | Form::Array(ty, _) | Form::Map(_, ty) = form { ty } else { Type::Unknown };
        if owner.path.is_empty() && matches!(form, Form::List(_)) && self.is_whole_object(ty) {
            return vec![ObjectLocation::whole(owner.base, ty)];
        }

        let is_behind_reference = owner.is_behind_reference || !owner.path.is_empty();
        let paths = self.key_steps(key).into_iter().map(|step| owner.path.then(self.machine.arena, &[step]));
        paths.map(|path| ObjectLocation { path, ty, is_behind_reference, ..owner }).collect()
    }

    /// `in_code` is the type that the code gave the owner, which may know better after an assertion.
    fn select_field(
        &mut self,
        owner: ObjectLocation<'a>,
        name: &'a str,
        in_code: Type<'a>,
    ) -> Option<ObjectLocation<'a>> {
        let is_struct = |ty| matches!(self.api_structure(self.machine.names.pointee(ty)), Form::Struct(..));
        let is_typed = is_struct(owner.ty) && !self.is_unstructured(owner.ty);
        let knows_better = is_struct(in_code) || matches!(owner.ty, Type::Unknown) || self.is_unread(in_code);
        let owner_type = if is_typed || !knows_better { owner.ty } else { in_code };
        let (steps, ty) = self.steps_to_field(owner_type, name)?;

        let is_behind_pointer = !owner.path.is_empty() && matches!(self.machine.names.form(owner.ty), Form::Pointer(_));
        Some(ObjectLocation {
            base_type: if owner.path.is_empty() { owner_type } else { owner.base_type },
            path: owner.path.then(self.machine.arena, &steps),
            ty,
            is_behind_reference: owner.is_behind_reference || is_behind_pointer,
            ..owner
        })
    }

    /// `None` for a field that only says which object this is, or that the type does not have.
    fn steps_to_field(&self, owner: Type<'a>, name: &'a str) -> Option<(Vec<JsonStep<'a>>, Type<'a>)> {
        let names = &self.machine.names;
        let is_struct = matches!(self.api_structure(names.pointee(owner)), Form::Struct(..));
        if !is_struct || self.is_unstructured(owner) {
            return self.steps_in_untyped(owner, name);
        }

        let Some(way) = JsonMember::way_to(names, owner, name) else {
            // It is promoted from metadata that is not in the tree.
            return self.steps_in_untyped(Type::Unknown, name).filter(|_| METADATA_FIELDS.contains(&name));
        };
        let (field, embedded) = way.split_last()?;
        if name == "TypeMeta" || is_identity_field(names, embedded.last().map_or(owner, |member| member.ty()), name) {
            return None;
        }

        let is_of_list = name == "Items" && self.embeds(owner, "ListMeta");
        let steps = way.iter().filter(|_| !is_of_list).filter_map(|member| member.json_name());
        Some((steps.map(JsonStep::Field).collect(), field.ty()))
    }

    /// For an interface, an `Unstructured`, a leaf such as `RawExtension`, or a type that is not known or not in the tree.
    fn steps_in_untyped(&self, owner: Type<'a>, name: &'a str) -> Option<(Vec<JsonStep<'a>>, Type<'a>)> {
        let (metadata, field) = (JsonStep::Field("metadata"), || {
            JsonStep::Field(self.machine.arena.alloc_str(&conventional_json_name(name)))
        });
        let owner_name = self.machine.names.type_name(owner);
        let is_leaf =
            owner_name.is_some() && (self.is_untyped_object(owner) || !is_api_type(&self.machine.names, owner));

        let steps = match name {
            _ if owner_name == Some((META, "ObjectMeta")) && !IDENTITY_FIELDS.contains(&name) => vec![field()],
            _ if METADATA_FIELDS.contains(&name) => vec![metadata, field()],
            _ if name == "TypeMeta" || IDENTITY_FIELDS.contains(&name) => return None,
            "ObjectMeta" => return Some((vec![metadata], Type::Library(&(META, "ObjectMeta")))),
            "Items" if self.is_unstructured(owner) => return Some((Vec::new(), Type::List(&UNSTRUCTURED_TYPE))),
            "Items" if let Some((package, list)) = owner_name => {
                let item = Type::Library(self.machine.arena.alloc((package, list.trim_end_matches("List"))));
                return Some((Vec::new(), Type::List(self.machine.arena.alloc(item))));
            }
            "Object" => Vec::new(),
            _ if is_leaf => Vec::new(),
            _ => vec![field()],
        };
        Some((steps, Type::Unknown))
    }

    /// What a field of a literal amounts to. To give it nil is to leave it out.
    pub(super) fn write_of_field(
        &self,
        owner: Type<'a>,
        name: &'a str,
        value: Value<'a>,
        at: At<'a>,
    ) -> Option<LoggedWrite<'a>> {
        let (steps, ty) = self.steps_to_field(owner, name)?;
        let can_be_nil = || matches!(self.api_structure(ty), Form::Pointer(_) | Form::List(_) | Form::Map(..));
        if value.is_nil() && value.is_certain && value.handle.is_none() && can_be_nil() {
            return None;
        }

        let path = ObjectPath::default().then(self.machine.arena, &steps);
        Some(LoggedWrite { path, value: Some(value), key: None, ty, at, time: 0 })
    }

    /// Whether it is a type of an API package that is not in the tree.
    pub(super) fn is_unread(&self, ty: Type<'a>) -> bool {
        let names = &self.machine.names;
        is_api_type(names, ty)
            && !self.is_untyped_object(ty)
            && matches!(self.api_structure(names.pointee(ty)), Form::Library { .. })
    }

    fn is_unstructured(&self, ty: Type<'a>) -> bool {
        self.machine.names.type_name(ty).is_some_and(|(package, _)| package == UNSTRUCTURED)
    }

    fn embeds(&self, ty: Type<'a>, name: &str) -> bool {
        let is_struct = matches!(self.api_structure(self.machine.names.pointee(ty)), Form::Struct(..));
        is_struct
            && JsonMember::all(&self.machine.names, ty)
                .any(|member| member.decl.is_embedded && &*member.decl.name == name)
    }

    /// Whether a value of this type is an object of some kind, and not a part of one.
    pub(super) fn is_whole_object(&self, ty: Type<'a>) -> bool {
        self.is_untyped_object(ty) || self.is_unread(ty) || self.embeds(ty, "TypeMeta")
    }

    pub(super) fn is_untyped_object(&self, ty: Type<'a>) -> bool {
        self.is_unstructured(ty) || self.machine.names.type_name(ty).is_some_and(|(_, name)| name == "Object")
    }

    /// False if this is a kind that lacks the field. Code for unstructured objects tries the fields of many kinds.
    pub(super) fn may_have(&mut self, ty: Type<'a>, path: ObjectPath<'a>) -> bool {
        let Some(JsonStep::Key(first)) = path.0.first() else { return true };
        let has_it = |member: JsonMember<'a>| member.json_name() == Some(first.text);
        self.kind_of(ty).is_none() || self.is_unread(ty) || JsonMember::all(&self.machine.names, ty).any(has_it)
    }

    /// Without its source, a library's type is known to be a kind by a client's filling one in.
    fn is_fetched(&self, package: &str, name: &str) -> bool {
        let mut filled = self.events.iter().filter_map(|event| match event.action {
            ObjectAction::Fill(Handle { kind: HandleKind::Made { ty, .. }, .. }, call) if call.receiver.is_some() => {
                Some(*ty)
            }
            _ => None,
        });
        filled.any(|ty| {
            self.machine.names.type_name(ty).is_some_and(|found| {
                (found.0, found.1.trim_end_matches("List")) == (package, name.trim_end_matches("List"))
            })
        })
    }

    /// `None` unless it is the Go type of one kind, or of a list of that.
    pub(super) fn kind_of(&mut self, ty: Type<'a>) -> Option<ObjectKind> {
        let (package, name) = self.machine.names.type_name(ty)?;
        if let Some(known) = self.kinds.get(&(package, name)) {
            return known.clone();
        }

        let has_metadata =
            self.embeds(ty, "TypeMeta") && (self.embeds(ty, "ObjectMeta") || self.embeds(ty, "ListMeta"));
        let is_kind = has_metadata || self.is_unread(ty) && self.is_fetched(package, name);
        let resource = is_kind.then(|| Resource::of_type(self.machine, KindType { package, name })).flatten();
        let kind = resource.as_ref().map(ObjectKind::from).filter(|kind| !kind.is_any());
        self.kinds.insert((package, name), kind.clone());
        kind
    }
}

const UNSTRUCTURED_TYPE: Type = Type::Library(&(UNSTRUCTURED, "Unstructured"));

/// By the API's conventions: `clusterIP` for `ClusterIP`, and `tlsConfig` for `TLSConfig`.
fn conventional_json_name(field: &str) -> String {
    let capitals = field.bytes().take_while(u8::is_ascii_uppercase).count();
    let (start, rest) = field.split_at(if capitals > 1 && capitals < field.len() { capitals - 1 } else { capitals });
    start.to_lowercase() + rest
}
