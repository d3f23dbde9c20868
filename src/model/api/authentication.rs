//! How a server learns who is calling, and as whom it calls others, by the API of Kubernetes' libraries.

use serde::{Deserialize, Serialize};

use crate::program::{At, Construction, LibraryCall, Machine, Record, Referent, Term, Value};

const SERVER_OPTIONS: &str = "k8s.io/apiserver/pkg/server/options";
const REQUEST: &str = "k8s.io/apiserver/pkg/endpoints/request";
const AUTHENTICATION: &str = "k8s.io/api/authentication/v1";
const REST: &str = "k8s.io/client-go/rest";
const TRANSPORT: &str = "k8s.io/client-go/transport";
const USER_HEADER: &str = "Impersonate-User";

/// What a server leaves to the API server in front of it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Delegation {
    Authentication,
    Authorization,
    Both,
}

impl Delegation {
    /// The one that a call applies to a server's configuration.
    pub fn applied_by<'a>(machine: &Machine<'a>, call: &Term<'a>) -> Option<Self> {
        let options = call.receiver.filter(|_| call.name == "ApplyTo")?;
        let by_type = machine.names.type_name(options.ty).and_then(|(package, name)| Self::of_type(package, name));
        by_type.or_else(|| {
            // A constructor is named after its type, and `RecommendedOptions` has a field for each of the others.
            let term = options.term().filter(|term| term.package == SERVER_OPTIONS)?;
            match term.name {
                "Authentication" => Some(Self::Authentication),
                "Authorization" => Some(Self::Authorization),
                name => Self::of_type(term.package, name.strip_prefix("New")?),
            }
        })
    }

    fn of_type(package: &str, name: &str) -> Option<Self> {
        match (package, name) {
            (SERVER_OPTIONS, "DelegatingAuthenticationOptions") => Some(Self::Authentication),
            (SERVER_OPTIONS, "DelegatingAuthorizationOptions") => Some(Self::Authorization),
            (SERVER_OPTIONS, "RecommendedOptions") => Some(Self::Both),
            _ => None,
        }
    }
}

/// A place where a request is made to act as a user.
pub struct Impersonation<'a> {
    pub at: At<'a>,
    /// Whether that user is known to be the one whose request is being served.
    pub is_of_caller: bool,
}

impl<'a> Impersonation<'a> {
    pub fn all(machine: &Machine<'a>, record: &Record<'a>) -> Vec<Self> {
        let by_header = record.library_calls.iter().filter_map(user_in_header);
        let by_configuration = record.constructions.iter().filter_map(|made| user_in_configuration(machine, made));
        by_header.chain(by_configuration).map(|(at, user)| Self { at, is_of_caller: is_caller(user) }).collect()
    }
}

fn user_in_header<'a>(call: &LibraryCall<'a>) -> Option<(At<'a>, Value<'a>)> {
    let key = call.term.arg(0);
    let is_user_header = match key.term() {
        Some(constant) => {
            matches!((constant.package, constant.name), (AUTHENTICATION | TRANSPORT, "ImpersonateUserHeader"))
        }
        None => key.as_str().is_some_and(|text| text.eq_ignore_ascii_case(USER_HEADER)),
    };
    (is_user_header && matches!(call.term.name, "Set" | "Add" | "SetHeader")).then(|| (call.at(), call.term.arg(1)))
}

fn user_in_configuration<'a>(machine: &Machine<'a>, made: &Construction<'a>) -> Option<(At<'a>, Value<'a>)> {
    let user = made.value.field("UserName")?;
    let is_configuration =
        matches!(machine.names.type_name(made.value.ty), Some((REST | TRANSPORT, "ImpersonationConfig")));
    is_configuration.then_some((At { context: made.context, site: made.site }, user))
}

fn is_caller(user: Value) -> bool {
    user.term().is_some_and(|term| term.chain().any(|term| (term.package, term.name) == (REQUEST, "UserFrom")))
}

/// Whether this builds a client's configuration with a bearer token, and with no user to act as.
pub fn has_own_token<'a>(machine: &Machine<'a>, made: &Construction<'a>) -> bool {
    made.value.field("BearerToken").is_some()
        && made.value.field("Impersonate").is_none()
        && matches!(machine.names.type_name(made.value.ty), Some((REST | TRANSPORT, "Config")))
}

/// Whether this is a part of the libraries' API for authentication, authorization or impersonation.
pub fn is_about_access(referent: &Referent) -> bool {
    const PACKAGES: [&str; 4] = [
        "k8s.io/api/authentication/",
        "k8s.io/api/authorization/",
        "k8s.io/apiserver/pkg/authentication/",
        "k8s.io/apiserver/pkg/authorization/",
    ];
    match *referent {
        Referent::Library { package: REQUEST, name } => matches!(name, "UserFrom" | "WithUser"),
        Referent::Library { package: REST | TRANSPORT, name } => name.contains("Impersonat"),
        Referent::Library { package: SERVER_OPTIONS, name } => {
            Delegation::of_type(SERVER_OPTIONS, name.trim_start_matches("New")).is_some()
        }
        Referent::Library { package, .. } => PACKAGES.iter().any(|family| package.starts_with(family)),
        Referent::Text(text) => text.eq_ignore_ascii_case(USER_HEADER),
        Referent::Symbol(_) | Referent::Member => false,
    }
}
