//! The members of an API struct, as `encoding/json` names them. Libraries' structs are read from `vendor/`.

use itertools::Itertools;

use crate::golang::{Declares, ExprKind, MemberDecl};
use crate::model::facts::Declared;
use crate::program::{Form, Resolver, Symbol, Type, Unit};

/// Ends a walk through types that are defined by, or embed, each other.
const DEPTH_LIMIT: usize = 8;

#[derive(Clone, Copy)]
pub struct JsonMember<'a> {
    pub decl: &'a MemberDecl,
    pub unit: Unit<'a>,
}

impl<'a> JsonMember<'a> {
    /// Those that the struct `ty`, or the one that it points to, declares itself.
    pub fn all(names: &Resolver<'a>, ty: Type<'a>) -> impl Iterator<Item = Self> + use<'a> {
        let form = match structure(names, ty) {
            Form::Pointer(target) => structure(names, target),
            form => form,
        };
        let declared = if let Form::Struct(members, unit) = form { Some((members, unit)) } else { None };

        declared.into_iter().flat_map(|(members, unit)| members.iter().map(move |decl| Self { decl, unit }))
    }

    /// The field that Go's `x.name` selects, after the embedded ones that it is promoted from.
    pub fn way_to(names: &Resolver<'a>, ty: Type<'a>, name: &str) -> Option<Vec<Self>> {
        Self::way_within(names, ty, name, DEPTH_LIMIT)
    }

    fn way_within(names: &Resolver<'a>, ty: Type<'a>, name: &str, depth: usize) -> Option<Vec<Self>> {
        if let Some(own) = Self::all(names, ty).find(|member| &*member.decl.name == name) {
            return Some(vec![own]);
        }

        let depth = depth.checked_sub(1)?;
        let embedded = Self::all(names, ty).filter(|member| member.decl.is_embedded);
        let ways = embedded.filter_map(|outer| Some((outer, Self::way_within(names, outer.ty(), name, depth)?)));
        ways.min_by_key(|(_, rest)| rest.len()).map(|(outer, rest)| [vec![outer], rest].concat())
    }

    /// Its own, and then those that are promoted from the structs that it embeds.
    pub(super) fn visible(names: &Resolver<'a>, ty: Type<'a>) -> Vec<Self> {
        let (mut found, mut level) = (Vec::new(), Self::all(names, ty).collect_vec());
        for _ in 0..DEPTH_LIMIT {
            let embedded = level.iter().filter(|member| member.decl.is_embedded);
            let next = embedded.flat_map(|outer| Self::all(names, outer.ty())).collect();
            found.append(&mut std::mem::replace(&mut level, next));
        }
        found
    }

    /// The fields of a top-level struct that are declared on this line, or below the comment that it is in.
    pub fn on_line(unit: Unit<'a>, line: u32) -> Vec<Self> {
        let below = unit.file.go.text().lines().skip((line as usize).saturating_sub(1));
        let line = line + below.take_while(|text| text.trim_start().starts_with("//")).count() as u32;

        let part = unit.file.go.outline().take_while(|part| part.line <= line).last();
        let Some(part) = part.filter(|part| part.declares == Declares::Types) else { return Vec::new() };

        let types = unit.symbols_where(|text| std::ptr::eq(text, part.text));
        types.flat_map(Self::spelt_in).filter(|member| member.decl.line == line).collect()
    }

    /// The fields that a type's declaration lists, those of its structs without a name included.
    pub fn spelt_in(symbol: Symbol<'a>) -> Vec<Self> {
        let mut found = Vec::new();
        symbol.decl.walk(&mut |expr| {
            if let ExprKind::StructType(members) = &expr.kind {
                found.extend(members.iter().map(|decl| Self { decl, unit: symbol.unit }));
            }
            true
        });
        found
    }

    /// The receiver in its id is the top-level type that it stands in.
    pub fn declared(self) -> Option<Declared> {
        let owner = self.unit.symbols_at(self.decl.ty.span.start as usize).filter(|it| it.decl.line <= self.decl.line);
        let mut declared = Declared::from(owner.last()?);

        declared.id.receiver = std::mem::replace(&mut declared.id.name, self.decl.name.to_string());
        Some(Declared { at: self.unit.file.cite(self.decl.line), ..declared })
    }

    /// Its type as the source spells it, up to the fields of a struct that has no name.
    pub fn type_text(self) -> String {
        let text = self.unit.file.go.source(self.decl.ty.span);
        let is_starred = self.decl.is_embedded && matches!(self.decl.ty.kind, ExprKind::Unary(..));
        format!("{}{}", if is_starred { "*" } else { "" }, text.split('{').next().unwrap_or(text).trim())
    }

    /// What it holds, within any pointers, lists and maps.
    pub(super) fn element_type(self, names: &Resolver<'a>) -> Type<'a> {
        let layers = std::iter::successors(Some(self.ty()), |ty| match structure(names, *ty) {
            Form::Pointer(inner) | Form::List(inner) | Form::Array(inner, _) | Form::Map(_, inner) => Some(inner),
            _ => None,
        });
        layers.take(DEPTH_LIMIT).last().unwrap_or(Type::Unknown)
    }

    pub fn ty(self) -> Type<'a> {
        Type::Written(&self.decl.ty, self.unit)
    }

    /// `None` for an embedded struct whose fields stand among its owner's.
    pub fn json_name(self) -> Option<&'a str> {
        match self.json_tag().split(',').next().unwrap_or_default() {
            "" if self.decl.is_embedded => None,
            "" => Some(&self.decl.name),
            name => Some(name),
        }
    }

    pub fn is_serialised(self) -> bool {
        self.json_tag() != "-" && (self.decl.is_embedded || self.decl.name.starts_with(char::is_uppercase))
    }

    pub fn omits_empty(self) -> bool {
        self.json_tag().split(',').skip(1).any(|option| matches!(option, "omitempty" | "omitzero"))
    }

    fn json_tag(self) -> &'a str {
        let entries = self.decl.tag.as_deref().unwrap_or_default().split_whitespace();
        let mut values = entries.filter_map(|entry| entry.strip_prefix("json:\"")?.strip_suffix('"'));
        values.next().unwrap_or_default()
    }
}

/// The underlying type. It stays a library's only if that is not in the tree.
pub fn structure<'a>(names: &Resolver<'a>, ty: Type<'a>) -> Form<'a> {
    let mut form = names.underlying(ty);
    for _ in 0..DEPTH_LIMIT {
        let Form::Library { package, name } = form else { break };
        let Some(declared) = names.declared_in(package, name) else { break };
        form = names.underlying(Type::Named(declared));
    }

    form
}
