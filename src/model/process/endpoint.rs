//! What controller-runtime's manager serves, by the options that it is given.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::manager::Manager;
use super::startup::Startup;
use crate::program::{Machine, Shape, Value};
use crate::source::Citation;

/// controller-runtime's own defaults.
const METRICS_ADDRESS: &str = ":8080";
const WEBHOOK_PORT: i64 = 9443;
/// The manager starts its webhook server only once one of these has asked for it.
const WEBHOOK_SIGNS: [&str; 2] = ["WebhookManagedBy", "GetWebhookServer"];

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Endpoints {
    pub metrics: Endpoint,
    pub health: Endpoint,
    pub webhooks: Endpoint,
    /// Where the manager is made.
    pub at: Citation,
}

/// Whatever is null is not known.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Endpoint {
    pub is_served: Option<bool>,
    /// As `HOST:PORT`, where the host may be empty.
    pub address: Option<String>,
    pub is_https: Option<bool>,
    /// Whether a client needs a token that the API server accepts.
    pub needs_token: Option<bool>,
}

pub fn is_metrics_guard(filter: Value) -> bool {
    filter.term().is_some_and(|term| term.name == "WithAuthenticationAndAuthorization")
}

impl Endpoints {
    /// `None` for a command that makes no manager.
    pub(super) fn in_run(startup: &Startup) -> Option<Self> {
        let (manager, machine) = (Manager::last(&startup.record)?, &startup.command.machine);
        let options = manager.options;

        let linked = startup.command.component.linked(machine.names.program).into_iter();
        let own = linked.filter(|folder| !folder.starts_with("vendor/"));
        let mut files = own.flat_map(|folder| &machine.names.program.package(&folder).files);
        let may_have_webhooks = files.any(|file| WEBHOOK_SIGNS.iter().any(|sign| file.go.text().contains(sign)));

        Some(Self {
            metrics: metrics(options),
            health: Endpoint::at(text(option(options, "HealthProbeBindAddress")), Some(false), Some(false)),
            webhooks: if may_have_webhooks { webhooks(machine, options) } else { Endpoint::at(Some("0"), None, None) },
            at: manager.site.cite(),
        })
    }
}

impl Endpoint {
    /// The addresses `0` and none turn a server off.
    fn at(address: Option<&str>, is_https: Option<bool>, needs_token: Option<bool>) -> Self {
        match address {
            Some("" | "0") => Self { is_served: Some(false), address: None, is_https: None, needs_token: None },
            _ => Self { is_served: address.map(|_| true), address: address.map(str::to_owned), is_https, needs_token },
        }
    }
}

/// Before controller-runtime 0.16, the address stood among the manager's own options.
fn metrics(options: Value) -> Endpoint {
    let server = option(options, "Metrics");
    let address = text(options.field("MetricsBindAddress").unwrap_or_else(|| option(server, "BindAddress")));

    let filter = option(server, "FilterProvider");
    let needs_token = if filter.is_nil() { Some(false) } else { is_metrics_guard(filter).then_some(true) };
    let address = address.map(|address| if address.is_empty() { METRICS_ADDRESS } else { address });
    Endpoint::at(address, option(server, "SecureServing").decided(), needs_token.filter(|_| filter.is_certain))
}

/// Before controller-runtime 0.15, so did the host and the port.
fn webhooks<'a>(machine: &Machine<'a>, options: Value<'a>) -> Endpoint {
    let server = match options.field("WebhookServer") {
        Some(server) => {
            server.term().filter(|term| term.name == "NewServer").map_or(machine.pointee(server), |term| term.arg(0))
        }
        None => options,
    };

    let port = Some(option(server, "Port")).filter(|port| port.is_certain).and_then(Value::as_int);
    let address = text(option(server, "Host")).zip(port).map(|(host, port)| match port {
        ..0 => "0".to_owned(),
        0 => format!("{host}:{WEBHOOK_PORT}"),
        _ => format!("{host}:{port}"),
    });
    Endpoint::at(address.as_deref(), Some(true), Some(false))
}

/// A field that a known struct does not set is zero.
pub(super) fn option<'a>(options: Value<'a>, name: &str) -> Value<'a> {
    match options.shape {
        Shape::Struct(_) | Shape::Zero if options.is_certain => options.field(name).unwrap_or(Value::NIL),
        _ => Value::UNKNOWN,
    }
}

fn text(value: Value<'_>) -> Option<&str> {
    value.as_str().filter(|_| value.is_certain)
}
