//! Libraries that are handed a client and whose code is not followed. They may make any call.

use super::{ClientRequest, Purpose, Resource, Unread, Verb};
use crate::program::library::manager::is_manager;
use crate::program::library::objects::is_client_package;
use crate::program::library::{CONTROLLER_RUNTIME, CallEffect, effect, is_well_known};
use crate::program::{Machine, Term, Value};

/// For the call that hands the client over, and each that gives an object to what that one made.
pub fn request<'a>(machine: &Machine<'a>, term: &'a Term<'a>) -> Option<ClientRequest<'a>> {
    let is_own = |package| machine.names.program.own_folder(package).is_some();
    if is_well_known(term.package) || effect(term) != CallEffect::Any || is_own(term.package) {
        return None;
    }

    let has_object = term.args?.iter().any(|arg| arg.handle.is_some());
    let holders = term.chain().take(if has_object { usize::MAX } else { 1 });
    let args = holders.flat_map(|holder| holder.args.unwrap_or_default());

    // A library's own struct holds its options. It cannot know the fields of the module's.
    let options = |arg: &Value<'a>| {
        let is_options = || machine.names.type_name(arg.ty).is_some_and(|(package, _)| !is_own(package));
        let fields = Some(machine.pointee(*arg).fields()).filter(|fields| !fields.is_empty() && is_options());
        fields.unwrap_or_default().iter().map(|(_, field)| *field)
    };
    let client = args.flat_map(|arg| options(arg).chain([*arg])).find(|value| is_client(machine, *value))?;

    let resource = Resource::unread(Unread::Library { package: term.package.to_owned() });
    Some(ClientRequest::new(client, vec![resource], &[Verb::Any], Purpose::Conditional))
}

fn is_client<'a>(machine: &Machine<'a>, value: Value<'a>) -> bool {
    let is_from_manager = value.term().is_some_and(|term| {
        matches!(term.name, "GetClient" | "GetAPIReader") && term.package.starts_with(CONTROLLER_RUNTIME)
    });
    let is_declared_so = || match machine.names.type_name(value.ty) {
        Some((package, "Client" | "Reader" | "Writer" | "WithWatch")) => is_client_package(package),
        Some(("k8s.io/client-go/kubernetes" | "k8s.io/client-go/dynamic", "Interface" | "Clientset")) => true,
        _ => false,
    };
    is_manager(value) || is_from_manager || value.term().is_some() && is_declared_so()
}
