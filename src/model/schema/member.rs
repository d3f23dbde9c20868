//! The members of an API struct, as `encoding/json` names them. Libraries' structs are read from `vendor/`.

use crate::golang::MemberDecl;
use crate::program::{Form, Resolver, Type, Unit};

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
