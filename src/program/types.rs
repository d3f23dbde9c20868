//! Types, resolved only as far as a question needs, and their fields and methods.

use std::iter::successors;

use itertools::Itertools;

use super::names::{Meaning, Resolver, remembered};
use super::package::{Site, Symbol, Unit};
use crate::golang::{DeclKind, Expr, ExprKind, MemberDecl, Signature, UnaryOp};

/// Ends a walk through aliases, definitions or embedded fields that refer to each other.
const CHAIN_LIMIT: usize = 16;

#[derive(Clone, Copy)]
pub enum Type<'a> {
    Unknown,
    /// As it stands in the source. Resolving it may load a package, so that waits until someone asks.
    Written(&'a Expr, Unit<'a>),
    Named(Symbol<'a>),
    Library(&'a (&'a str, &'a str)),
    Pointer(&'a Type<'a>),
    // The rest arise in generic code, where a type's parts are those of the call.
    List(&'a Type<'a>),
    Map(&'a [Type<'a>; 2]),
    /// A generic type, and its type arguments.
    Instance(&'a (Type<'a>, &'a [Type<'a>])),
}

impl<'a> Type<'a> {
    pub(super) const MOST_PRECISE: u8 = 2;

    /// Where it is spelt.
    pub(super) fn site(self) -> Option<Site<'a>> {
        match self {
            Self::Written(expr, unit) => Some(unit.file.site(expr.span.line)),
            Self::Instance((generic, _)) => generic.site(),
            _ => None,
        }
    }

    /// Its name as the source spells it, without a `*`. That is enough to tell types apart, and loads nothing.
    pub(super) fn spelling(self) -> &'a str {
        match self {
            Self::Written(expr, unit) => unit.file.go.source(expr.span).trim_start_matches('*'),
            Self::Named(symbol) => symbol.name(),
            Self::Library((_, name)) => name,
            Self::Pointer(inner) => inner.spelling(),
            Self::Unknown | Self::List(_) | Self::Map(_) | Self::Instance(_) => "",
        }
    }

    /// Whether its spelling alone shows a pointer or a slice.
    pub(super) fn is_spelt_as_reference(self) -> bool {
        match self {
            Self::Written(expr, _) => matches!(expr.kind, ExprKind::Unary(UnaryOp::Star, _) | ExprKind::SliceType(_)),
            ty => matches!(ty, Self::Pointer(_) | Self::List(_)),
        }
    }

    /// How much the spelling alone says: nothing, a structure, or a name that can have methods.
    pub(super) fn precision(self) -> u8 {
        match self {
            Self::Unknown => 0,
            Self::Written(expr, _) => match &expr.kind {
                ExprKind::Opaque | ExprKind::TypeParameter(_) => 0,
                ExprKind::InterfaceType(methods) => u8::from(!methods.is_empty()),
                ExprKind::Unary(UnaryOp::Star, target) if matches!(target.kind, ExprKind::TypeParameter(_)) => 0,
                ExprKind::Name(name) if &**name == "any" => 0,
                ExprKind::SliceType(_)
                | ExprKind::ArrayType { .. }
                | ExprKind::MapType(..)
                | ExprKind::FuncType(_)
                | ExprKind::ChanType(_) => 1,
                _ => Self::MOST_PRECISE,
            },
            Self::List(_) | Self::Map(_) => 1,
            _ => Self::MOST_PRECISE,
        }
    }
}

/// The outermost layer of a type.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    Unknown,
    Predeclared(&'a str),
    Named(Symbol<'a>),
    Library {
        package: &'a str,
        name: &'a str,
    },
    Pointer(Type<'a>),
    List(Type<'a>),
    /// With its length, unless that is `...`.
    Array(Type<'a>, Option<&'a Expr>),
    Map(Type<'a>, Type<'a>),
    Channel(Type<'a>),
    Func(&'a Signature, Unit<'a>),
    Struct(&'a [MemberDecl], Unit<'a>),
    Interface(&'a [MemberDecl], Unit<'a>),
}

/// A number, string or boolean type, or a pointer to one. Two are equal when Go takes them for the same type.
#[derive(PartialEq)]
pub(super) struct BasicType<'a> {
    is_pointer: bool,
    /// Empty for a predeclared type.
    package: &'a str,
    name: &'a str,
}

/// What `x.name` selects.
#[derive(Clone, Copy)]
pub(super) enum Member<'a> {
    Field(&'a MemberDecl, Unit<'a>),
    Method(Symbol<'a>),
    /// A method of an interface, with its type.
    Abstract(Type<'a>),
    /// Promoted from this embedded field.
    Through(&'a MemberDecl, Unit<'a>),
    /// Possibly a member of code that is not read.
    Library,
    Missing,
}

impl<'a> Resolver<'a> {
    pub fn form(&self, mut ty: Type<'a>) -> Form<'a> {
        for _ in 0..CHAIN_LIMIT {
            let (expr, unit) = match ty {
                Type::Unknown => break,
                Type::Library(&(package, name)) => return Form::Library { package, name },
                Type::Pointer(target) => return Form::Pointer(*target),
                Type::List(element) => return Form::List(*element),
                Type::Map(&[key, value]) => return Form::Map(key, value),
                Type::Instance((generic, _)) => {
                    ty = *generic;
                    continue;
                }
                Type::Written(expr, unit) => (expr, unit),
                Type::Named(symbol) => match &symbol.decl.kind {
                    DeclKind::Type { definition, is_alias: true, .. } => (definition, symbol.unit),
                    DeclKind::Type { .. } => return Form::Named(symbol),
                    _ => break,
                },
            };
            let written = |inner: &'a Expr| Type::Written(inner, unit);
            ty = match &expr.kind {
                ExprKind::Unary(UnaryOp::Star, target) => return Form::Pointer(written(target)),
                ExprKind::SliceType(element) => return Form::List(written(element)),
                ExprKind::ArrayType { element, length } => return Form::Array(written(element), length.as_deref()),
                ExprKind::MapType(key, value) => return Form::Map(written(key), written(value)),
                ExprKind::ChanType(element) => return Form::Channel(written(element)),
                ExprKind::FuncType(signature) => return Form::Func(signature, unit),
                ExprKind::StructType(fields) => return Form::Struct(fields, unit),
                ExprKind::InterfaceType(methods) => return Form::Interface(methods, unit),
                ExprKind::Index(generic, _) => written(generic),
                ExprKind::LocalType(definition) => written(definition),
                _ => match self.meaning(unit, expr) {
                    Some(Meaning::Symbol(symbol)) => Type::Named(symbol),
                    Some(Meaning::Library { package, name }) => return Form::Library { package, name },
                    Some(Meaning::Undeclared(name)) => return Form::Predeclared(name),
                    _ => break,
                },
            };
        }
        Form::Unknown
    }

    pub fn underlying(&self, ty: Type<'a>) -> Form<'a> {
        let mut form = self.form(ty);
        for _ in 0..CHAIN_LIMIT {
            let Form::Named(symbol) = form else { return form };
            let DeclKind::Type { definition, .. } = &symbol.decl.kind else { break };
            form = self.form(Type::Written(definition, symbol.unit));
        }
        Form::Unknown
    }

    /// Whether `ty` is the predeclared type `name`, under whatever name of its own.
    pub fn is_predeclared(&self, ty: Type<'a>, name: &str) -> bool {
        matches!(self.underlying(ty), Form::Predeclared(found) if found == name)
    }

    pub(super) fn basic_type(&self, ty: Type<'a>) -> Option<BasicType<'a>> {
        let target = self.pointee(ty);
        let (package, name) = match (self.form(target), self.underlying(target)) {
            (_, Form::Predeclared("any" | "error" | "comparable")) => return None,
            // Its form is that of its definition, and shows no name.
            _ if matches!(target, Type::Written(Expr { kind: ExprKind::LocalType(_), .. }, _)) => return None,
            (Form::Predeclared("byte"), _) => ("", "uint8"),
            (Form::Predeclared("rune"), _) => ("", "int32"),
            (Form::Predeclared(name), _) => ("", name),
            (Form::Named(_), Form::Predeclared(_)) | (Form::Library { package: "time", name: "Duration" }, _) => {
                self.type_name(target)?
            }
            _ => return None,
        };
        Some(BasicType { is_pointer: matches!(self.form(ty), Form::Pointer(_)), package, name })
    }

    /// `T` for both `T` and `*T`.
    pub fn pointee(&self, ty: Type<'a>) -> Type<'a> {
        if let Form::Pointer(target) = self.form(ty) { target } else { ty }
    }

    fn pointee_form(&self, ty: Type<'a>) -> Form<'a> {
        match self.form(ty) {
            Form::Pointer(target) => self.form(target),
            form => form,
        }
    }

    /// The declaration of `T`, for both `T` and `*T`.
    pub fn declaration(&self, ty: Type<'a>) -> Option<Symbol<'a>> {
        if let Form::Named(symbol) = self.pointee_form(ty) { Some(symbol) } else { None }
    }

    /// The import path and name of `T`, for both `T` and `*T`.
    pub fn type_name(&self, ty: Type<'a>) -> Option<(&'a str, &'a str)> {
        match self.pointee_form(ty) {
            Form::Named(symbol) => Some((&symbol.unit.package.import_path, symbol.name())),
            Form::Library { package, name } => Some((package, name)),
            _ => None,
        }
    }

    /// The key and element types of whatever can be indexed or ranged over.
    pub fn element_types(&self, ty: Type<'a>) -> (Type<'a>, Type<'a>) {
        match self.underlying(self.pointee(ty)) {
            Form::Map(key, value) => (key, value),
            Form::List(element) | Form::Array(element, _) => (Type::Unknown, element),
            Form::Channel(element) => (element, element),
            _ => (Type::Unknown, Type::Unknown),
        }
    }

    /// Whether this is a function type. It looks into no other package, which would have to be loaded for that.
    pub(super) fn spells_a_function(&self, ty: Type<'a>) -> bool {
        let is_near = matches!(ty, Type::Written(Expr { kind: ExprKind::FuncType(_) | ExprKind::Name(_), .. }, _));
        is_near && matches!(self.underlying(ty), Form::Func(..))
    }

    /// Whether this is a map or slice of functions, or of structs that have one.
    pub(super) fn holds_functions(&self, ty: Type<'a>) -> bool {
        let is_function = |ty| matches!(self.underlying(ty), Form::Func(..));
        let (_, element) = self.element_types(ty);
        match self.underlying(self.pointee(element)) {
            Form::Struct(fields, unit) => fields.iter().any(|field| is_function(Type::Written(&field.ty, unit))),
            _ => is_function(element),
        }
    }

    /// Where a struct declares the field `name`, and its type.
    pub fn field(&self, owner: Type<'a>, name: &str) -> Option<(Site<'a>, Type<'a>)> {
        let Form::Struct(fields, unit) = self.underlying(self.pointee(owner)) else { return None };
        let field = fields.iter().find(|field| &*field.name == name)?;
        Some((unit.file.site(field.line), Type::Written(&field.ty, unit)))
    }

    /// The type of the embedded field from which `ty` has the member `name`.
    pub fn embedded_with(&self, ty: Type<'a>, name: &'a str) -> Option<Type<'a>> {
        if let Member::Through(field, unit) = self.member(ty, name) {
            Some(Type::Written(&field.ty, unit))
        } else {
            None
        }
    }

    /// Whether a value of this type has a method `name` whose body can be read.
    pub fn has_method(&self, ty: Type<'a>, name: &'a str) -> bool {
        self.method(ty, name).is_some()
    }

    pub(super) fn method(&self, ty: Type<'a>, name: &'a str) -> Option<Symbol<'a>> {
        if let Member::Method(method) = self.promoted(ty, name) { Some(method) } else { None }
    }

    /// The names of the methods that a type declares, and those of the types that it embeds.
    pub(super) fn method_names(&self, owner: Symbol<'a>) -> Vec<&'a str> {
        let (mut owners, mut next) = (vec![owner], 0);
        while let Some(&owner) = owners.get(next).filter(|_| next < CHAIN_LIMIT) {
            if let Form::Struct(fields, unit) = self.underlying(Type::Named(owner)) {
                let embedded = fields.iter().filter(|field| field.is_embedded);
                owners.extend(embedded.filter_map(|field| self.declaration(Type::Written(&field.ty, unit))));
            }
            next += 1;
        }
        owners.into_iter().flat_map(Symbol::methods).collect()
    }

    /// The member itself, at whatever depth of embedding.
    fn promoted(&self, mut ty: Type<'a>, name: &'a str) -> Member<'a> {
        for _ in 0..CHAIN_LIMIT {
            match self.member(ty, name) {
                Member::Through(field, unit) => ty = Type::Written(&field.ty, unit),
                found => return found,
            }
        }
        Member::Missing
    }

    pub(super) fn member(&self, ty: Type<'a>, name: &'a str) -> Member<'a> {
        let find = || self.member_within(ty, name, &mut 256).0;
        match self.pointee_form(ty) {
            Form::Named(owner) => remembered(&self.known().members, (owner, name), find),
            Form::Library { package, name: owner } => self.library_member(package, owner, name),
            Form::Unknown => Member::Library,
            _ => find(),
        }
    }

    /// A member that the library's model in Go has, if there is one.
    fn library_member(&self, package: &str, owner: &str, name: &'a str) -> Member<'a> {
        let modelled = super::library::in_go(package, owner).map(|owner| self.member(Type::Named(owner), name));
        modelled.filter(|member| !matches!(member, Member::Missing)).unwrap_or(Member::Library)
    }

    /// Also gives the depth of embedding, since the shallowest member wins.
    fn member_within(&self, ty: Type<'a>, name: &'a str, budget: &mut u32) -> (Member<'a>, u32) {
        let ty = self.pointee(ty);
        let declared = self.declaration(ty);
        if let Some(method) = declared.and_then(|owner| self.in_scope(owner.unit, owner.name(), name)) {
            let is_read = self.reads(method) && !method.unit.file.is_generated;
            return (if is_read { Member::Method(method) } else { Member::Library }, 0);
        }

        let (fields, unit, is_interface) = match self.underlying(ty) {
            Form::Struct(fields, unit) => (fields, unit, false),
            Form::Interface(methods, unit) => (methods, unit, true),
            Form::Library { package, name: owner } => return (self.library_member(package, owner, name), 0),
            Form::Unknown | Form::Predeclared("error" | "any") => return (Member::Library, 0),
            _ => return (Member::Missing, 0),
        };
        if let Some(field) = fields.iter().find(|field| &*field.name == name) {
            return (
                if is_interface {
                    Member::Abstract(Type::Written(&field.ty, unit))
                } else {
                    Member::Field(field, unit)
                },
                0,
            );
        }

        let mut best = (Member::Missing, u32::MAX);
        for field in fields.iter().filter(|field| field.is_embedded) {
            let Some(left) = budget.checked_sub(1) else { break };
            *budget = left;
            let embedded = Type::Written(&field.ty, unit);
            let (inner, depth) = self.member_within(embedded, name, budget);
            // What a library type has is not known, so anything that is known comes first.
            let depth = match inner {
                Member::Missing => continue,
                Member::Library if super::library::lacks_member(self.type_name(embedded), name) => continue,
                Member::Library => depth + 1000,
                _ => depth + 1,
            };
            if depth < best.1 {
                best = (if is_interface { inner } else { Member::Through(field, unit) }, depth);
            }
        }
        best
    }

    /// The package of a type's name, or for an interface of the module, that of the library's which it embeds.
    pub(super) fn package_behind(&self, ty: Type<'a>) -> Option<&'a str> {
        let embedded = |ty: &Type<'a>| {
            let Form::Interface(members, unit) = self.declaration(*ty).map(|_| self.underlying(*ty))? else {
                return None;
            };
            let embedded = members.iter().filter(|member| member.is_embedded).exactly_one().ok()?;
            Some(Type::Written(&embedded.ty, unit))
        };
        Some(self.type_name(successors(Some(ty), embedded).take(CHAIN_LIMIT).last()?)?.0)
    }

    /// The types beside an interface's declaration that have all the methods which it lists.
    pub(super) fn implementations(&self, interface: Type<'a>, method: &'a str) -> Vec<Symbol<'a>> {
        let Some(package) = self.declaration(interface).map(|declared| declared.unit.package) else {
            return Vec::new();
        };
        let candidates = package.receivers_of(method).filter_map(|name| package.find("", name));
        candidates.filter(|candidate| self.implements(Type::Named(*candidate), interface)).collect()
    }

    /// By the names of the methods. Those of an embedded interface that is not read are taken to be there.
    pub fn implements(&self, ty: Type<'a>, interface: Type<'a>) -> bool {
        self.implements_within(ty, interface, CHAIN_LIMIT)
    }

    /// Whether `ty` surely lacks a method that the interface itself lists.
    pub(super) fn lacks_method_of(&self, ty: Type<'a>, interface: Type<'a>) -> bool {
        let Form::Interface(methods, _) = self.underlying(interface) else { return false };
        methods.iter().any(|method| !method.is_embedded && matches!(self.promoted(ty, &method.name), Member::Missing))
    }

    fn implements_within(&self, ty: Type<'a>, interface: Type<'a>, depth: usize) -> bool {
        let Form::Interface(methods, unit) = self.underlying(interface) else { return depth < CHAIN_LIMIT };
        methods.iter().all(|method| match method.is_embedded {
            true => depth == 0 || self.implements_within(ty, Type::Written(&method.ty, unit), depth - 1),
            false => matches!(self.promoted(ty, &method.name), Member::Method(_) | Member::Abstract(_)),
        })
    }
}
