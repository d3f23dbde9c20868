//! From the Go structs that kinds hold to owned values.

use rustc_hash::FxHashMap;

use super::kind::META;
use super::marker::Markers;
use super::member::JsonMember;
use super::spec::{FieldSpec, JsonCollection, JsonElement, ValueLimit};
use super::structs::{ApiField, ApiStruct};
use crate::golang::{DeclKind, MemberDecl};
use crate::program::{Form, Resolver, Symbol, Type, Unit};

/// Ends a walk through types that are defined by each other, and keeps nested structs within the stack.
const DEPTH_LIMIT: usize = 64;

/// Whether the structs of libraries are looked into.
#[derive(Clone, Copy, PartialEq)]
pub enum LibraryStructs {
    Read,
    Skip,
}

pub(super) struct StructReader<'a> {
    pub names: Resolver<'a>,
    libraries: LibraryStructs,
    pub structs: Vec<ApiStruct>,
    positions: FxHashMap<*const [MemberDecl], usize>,
    depth: usize,
}

impl<'a> StructReader<'a> {
    pub fn new(names: Resolver<'a>, libraries: LibraryStructs) -> Self {
        Self { names, libraries, structs: Vec::new(), positions: FxHashMap::default(), depth: 0 }
    }

    /// Reads a declared struct and all that it holds, and gives its position.
    pub fn add(&mut self, symbol: Symbol<'a>) -> Option<usize> {
        let Form::Struct(members, unit) = self.names.underlying(Type::Named(symbol)) else { return None };
        self.add_members(members, unit)
    }

    fn add_members(&mut self, members: &'a [MemberDecl], unit: Unit<'a>) -> Option<usize> {
        if let Some(known) = self.positions.get(&std::ptr::from_ref(members)) {
            return Some(*known);
        } else if self.depth == DEPTH_LIMIT {
            return None;
        }

        // It is listed before its fields are read, since they may lead back to it.
        let position = self.structs.len();
        self.positions.insert(members, position);
        self.structs.push(ApiStruct::default());

        self.depth += 1;
        let members = members.iter().map(|decl| JsonMember { decl, unit });
        let (type_meta, others): (Vec<_>, Vec<_>) = members.partition(|member| self.is_type_meta(*member));
        let fields = others.into_iter().filter_map(|member| self.field(member)).collect();
        self.structs[position] = ApiStruct { fields, has_type_meta: !type_meta.is_empty() };
        self.depth -= 1;
        Some(position)
    }

    fn is_type_meta(&self, member: JsonMember<'a>) -> bool {
        member.decl.is_embedded && self.names.type_name(member.ty()) == Some((META, "TypeMeta"))
    }

    fn field(&mut self, member: JsonMember<'a>) -> Option<ApiField> {
        let mut field = ApiField {
            declared: member.declared()?,
            json_name: member.json_name().map(str::to_owned),
            is_serialised: member.is_serialised(),
            omits_empty: member.omits_empty(),
            go_type: member.type_text(),
            is_reference: false,
            spec: FieldSpec { is_required: !member.omits_empty(), ..FieldSpec::default() },
            markers: Markers::on_member(member.unit.file, member.decl),
            type_markers: Markers::default(),
            inner: None,
        };

        self.follow(member.ty(), &mut field);
        if !field.markers.has("kubebuilder:validation:Schemaless") {
            field.spec.apply(&field.type_markers);
        }
        field.spec.apply(&field.markers);
        Some(field)
    }

    /// Goes through a field's pointers, lists, maps and named types, down to what they hold.
    fn follow(&mut self, mut ty: Type<'a>, field: &mut ApiField) {
        for _ in 0..DEPTH_LIMIT {
            let form = self.names.form(ty);
            field.is_reference |= matches!(form, Form::Pointer(_) | Form::List(_) | Form::Map(..));

            let json_type = &mut field.spec.json_type;
            ty = match form {
                Form::Pointer(target) => target,
                // JSON has bytes in base64.
                Form::List(element) if self.names.is_predeclared(element, "byte") => return set_plain(field, "string"),
                Form::List(element) | Form::Array(element, _) => {
                    json_type.collections.push(JsonCollection::List);
                    element
                }
                Form::Map(_, value) => {
                    json_type.collections.push(JsonCollection::Map);
                    value
                }
                Form::Named(symbol) if has_own_encoding(symbol) => {
                    return json_type.element = JsonElement::Custom(symbol.name().to_owned());
                }
                Form::Named(symbol) => {
                    let DeclKind::Type { definition, .. } = &symbol.decl.kind else { return };
                    field.type_markers.0.extend(Markers::on_type(symbol).0);
                    Type::Written(definition, symbol.unit)
                }
                // The API server knows an object's metadata, so no schema spells it out.
                Form::Library { package: META, name: name @ ("ObjectMeta" | "ListMeta") } => {
                    return json_type.element = JsonElement::Custom(name.to_owned());
                }
                Form::Library { package, name } if self.libraries == LibraryStructs::Read => {
                    self.names.declared_in(package, name).map_or(Type::Unknown, Type::Named)
                }
                Form::Struct(members, unit) => {
                    field.inner = self.add_members(members, unit);
                    return set_plain(field, "object");
                }
                Form::Predeclared(name) => return set_basic(field, name),
                _ => return,
            };
        }
    }
}

fn has_own_encoding(symbol: Symbol) -> bool {
    ["MarshalJSON", "MarshalText"].into_iter().any(|name| symbol.unit.package.find(symbol.name(), name).is_some())
}

fn set_plain(field: &mut ApiField, json_type: &str) {
    field.spec.json_type.element = JsonElement::Plain(json_type.to_owned());
}

fn set_basic(field: &mut ApiField, go_type: &str) {
    match go_type {
        "string" => set_plain(field, "string"),
        "bool" => set_plain(field, "boolean"),
        "float32" | "float64" => set_plain(field, "number"),
        _ if go_type.trim_start_matches('u').starts_with("int") => set_plain(field, "integer"),
        _ => {}
    }

    let sized = go_type.trim_start_matches('u');
    field.spec.limits.extend(matches!(sized, "int32" | "int64").then(|| ValueLimit::new("format", sized)));
}
