//! Leader election, by controller-runtime's manager or by client-go.

use std::fmt;

use super::startup::Startup;
use crate::program::{Text, Value};

const RESOURCE_LOCK: &str = "k8s.io/client-go/tools/leaderelection/resourcelock";

#[derive(Clone, Copy)]
pub enum Election<'a> {
    /// The component has none.
    Never,
    Off,
    /// An empty namespace stands for the pod's.
    Held {
        is_sure: bool,
        namespace: &'a str,
        name: &'a str,
    },
}

impl<'a> Election<'a> {
    /// What happened in one run of a command.
    pub fn of(startup: &Startup<'a>) -> Self {
        let text = |value: Value<'a>| value.as_str().or(value.as_text().map(|text| text.text)).unwrap_or(Text::GAP);
        let record = &startup.record;
        let is_options = |value: &Value| value.field("LeaderElectionID").is_some();
        let args = record.library_calls.iter().flat_map(|call| call.term.args.unwrap_or_default());
        if let Some(options) = args.copied().find(is_options) {
            let field = |name| options.field(name).unwrap_or(Value::NIL);
            let (namespace, name) = (text(field("LeaderElectionNamespace")), text(field("LeaderElectionID")));
            return match field("LeaderElection").as_bool() {
                Some(false) => Self::Off,
                is_on => Self::Held { is_sure: is_on.is_some(), namespace, name },
            };
        }
        let mut terms = record.library_calls.iter().map(|call| call.term);
        let switch = || startup.command.flags.iter().find(|flag| flag.name == "leader-elect");
        match terms.find(|term| (term.package, term.name) == (RESOURCE_LOCK, "New")) {
            Some(lock) => {
                let is_open = switch()
                    .and_then(|flag| flag.places().pop())
                    .is_some_and(|place| startup.command.machine.read(place).as_bool().is_none());
                Self::Held { is_sure: !is_open, namespace: text(lock.arg(1)), name: text(lock.arg(2)) }
            }
            None if switch().is_some() => Self::Off,
            None => Self::Never,
        }
    }
}

impl fmt::Display for Election<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &Self::Held { is_sure, namespace, name } = self else {
            return f.write_str(if matches!(self, Self::Off) { "off" } else { "none" });
        };
        f.write_str(if is_sure { "on" } else { "on or off" })?;
        match namespace {
            "" => write!(f, ", Lease `{name}` in the pod's namespace"),
            _ => write!(f, ", Lease `{namespace}/{name}`"),
        }
    }
}
