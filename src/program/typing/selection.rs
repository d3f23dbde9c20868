//! What `x.name` selects: the field or method at the shallowest depth of embedding.

use super::{StaticType, TypeChecker, TypeScope};
use crate::golang::MemberDecl;
use crate::program::{Symbol, Unit};

/// Ends a search through structs that embed each other.
const EMBEDDED_LIMIT: usize = 256;

/// What a selection, or the key of a literal, refers to.
#[derive(Clone, Copy)]
pub enum Selected<'a> {
    Field(&'a MemberDecl, Unit<'a>),
    Method(Symbol<'a>),
    /// Surely no field or method that has a declaration of its own in the tree.
    Other,
    Unknown,
}

/// Which generated files are searched for methods.
#[derive(Clone, Copy, PartialEq)]
enum GeneratedMethods {
    OfTheModule,
    /// A library's can be megabytes long, so they wait until nothing else has the name.
    All,
}

impl<'a> TypeChecker<'a> {
    /// The member and its type.
    pub(super) fn select(&self, operand: StaticType<'a>, name: &str) -> (Selected<'a>, StaticType<'a>) {
        let mut passed_outside = false;
        for generated in [GeneratedMethods::OfTheModule, GeneratedMethods::All] {
            let (mut owners, mut next) = (vec![self.pointee(operand.clone())], 0);

            while let Some(owner) = owners.get(next).filter(|_| next < EMBEDDED_LIMIT).cloned() {
                let underlying = self.underlying(owner.clone());
                if let Some(found) = listed(&underlying, name).or_else(|| self.method(&owner, name, generated)) {
                    return found;
                }

                match &underlying {
                    StaticType::Unknown => return (Selected::Unknown, StaticType::Unknown),
                    StaticType::Struct(members, scope) | StaticType::Interface(members, scope) => {
                        let embedded = members.iter().filter(|member| member.is_embedded);
                        owners.extend(embedded.map(|member| self.pointee(scope.written(&member.ty))));
                        // A model lists only some of the members of the type that it stands for.
                        passed_outside |= scope.unit.file.is_model && scope.arguments.is_empty();
                    }
                    ty => passed_outside |= matches!(ty, StaticType::Outside),
                }
                next += 1;
            }
        }

        if passed_outside { (Selected::Other, StaticType::Outside) } else { (Selected::Other, StaticType::Unknown) }
    }

    fn method(
        &self,
        owner: &StaticType<'a>,
        name: &str,
        generated: GeneratedMethods,
    ) -> Option<(Selected<'a>, StaticType<'a>)> {
        let StaticType::Named(owner, arguments) = owner else { return None };
        let package = owner.unit.package;

        let method = package.find(owner.name(), name).or_else(|| {
            let is_searched = generated == GeneratedMethods::All || !package.is_vendored();
            let mut units = is_searched.then(|| package.bulk_units(self.names.program))?;
            units.find_map(|unit| unit.find(owner.name(), name).next())
        })?;

        let scope = TypeScope { unit: method.unit, arguments: arguments.clone() };
        Some((Selected::Method(method), StaticType::Func(&method.decl.func()?.signature, scope)))
    }
}

/// A field that a struct lists itself, or such a method of an interface.
pub(super) fn listed<'a>(owner: &StaticType<'a>, name: &str) -> Option<(Selected<'a>, StaticType<'a>)> {
    match owner {
        StaticType::Struct(fields, scope) => {
            let field = fields.iter().find(|field| &*field.name == name)?;
            Some((Selected::Field(field, scope.unit), scope.written(&field.ty)))
        }
        StaticType::Interface(methods, scope) => {
            let method = methods.iter().find(|method| &*method.name == name && !method.is_embedded)?;
            Some((Selected::Other, scope.written(&method.ty)))
        }
        _ => None,
    }
}
