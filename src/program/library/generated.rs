//! The result types of generated clients and listers, whose code is not run.

use crate::golang::{ExprKind, Signature};
use crate::program::{Form, Resolver, Term, Type, Unit};

/// Ends a walk through interfaces that embed each other.
const DEPTH_LIMIT: usize = 4;

/// Whether this is a call of a typed or dynamic client, or of a lister, that returns an object or a list of them.
pub(super) fn gives_objects(names: &Resolver, call: &Term) -> bool {
    let is_of_client_go = || call.package.starts_with("k8s.io/client-go/") && !call.package.contains("/util/");
    matches!(call.name, "Get" | "List" | "Create" | "Update" | "UpdateStatus" | "Patch")
        && call.receiver.is_some()
        && (names.program.own_folder(call.package).is_some() || is_of_client_go())
}

/// The type of what the module's own clients and listers return. It has methods that have to be followed.
pub fn own_result<'a>(names: &Resolver<'a>, call: &'a Term<'a>) -> Type<'a> {
    let is_own = gives_objects(names, call) && names.program.own_folder(call.package).is_some();
    is_own.then(|| declared_result(names, call)).flatten().unwrap_or(Type::Unknown)
}

/// The first result of a call, as the declarations along its chain give it.
pub fn declared_result<'a>(names: &Resolver<'a>, call: &'a Term<'a>) -> Option<Type<'a>> {
    let (signature, unit) = match call.receiver {
        None => {
            let function = names.declared_in(call.package, call.name)?;
            (&function.decl.func()?.signature, function.unit)
        }
        Some(receiver) => {
            let by_chain = || declared_result(names, receiver.term()?);
            let owner = names.type_name(receiver.ty).or_else(|| names.type_name(by_chain()?))?;
            method(names, owner, call.name, DEPTH_LIMIT)?
        }
    };

    Some(Type::Written(&signature.results.first()?.ty, unit))
}

fn method<'a>(
    names: &Resolver<'a>,
    (package, owner): (&'a str, &'a str),
    name: &'a str,
    depth: usize,
) -> Option<(&'a Signature, Unit<'a>)> {
    let declared = names.declared_in(package, owner)?;
    let Form::Interface(members, unit) = names.underlying(Type::Named(declared)) else {
        let method = declared.unit.package.find(owner, name)?;
        return Some((&method.decl.func()?.signature, method.unit));
    };

    members.iter().find_map(|member| match &member.ty.kind {
        ExprKind::FuncType(signature) => (&*member.name == name).then_some((&**signature, unit)),
        _ => method(names, names.type_name(Type::Written(&member.ty, unit))?, name, depth.checked_sub(1)?),
    })
}
