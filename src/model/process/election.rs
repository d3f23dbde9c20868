//! Leader election, by controller-runtime's manager or by client-go.

use serde::{Deserialize, Serialize};

use super::endpoint::option;
use super::manager::Manager;
use super::startup::Startup;
use crate::program::{Text, Value};

const RESOURCE_LOCK: &str = "k8s.io/client-go/tools/leaderelection/resourcelock";

#[derive(Serialize, Deserialize)]
pub enum Election {
    /// The component has none.
    Never,
    Off,
    /// The names are those of its Lease, and may have placeholders. An empty namespace stands for the pod's.
    Held {
        is_sure: bool,
        namespace: String,
        name: String,
    },
}

impl Election {
    /// What happened in one run of a command.
    pub(super) fn in_run(startup: &Startup) -> Self {
        Self::by_unknown_options(startup)
            .or_else(|| Self::by_manager(startup))
            .unwrap_or_else(|| Self::by_client_go(startup))
    }

    /// Such as those that are read from a file.
    fn by_unknown_options(startup: &Startup) -> Option<Self> {
        let options = Manager::last(&startup.record)?.options;
        let is_open =
            options.field("LeaderElectionID").is_none() && option(options, "LeaderElection").decided().is_none();
        is_open.then(|| Self::Held { is_sure: false, namespace: Text::GAP.to_owned(), name: Text::GAP.to_owned() })
    }

    fn by_manager(startup: &Startup) -> Option<Self> {
        let mut args = startup.record.library_calls.iter().flat_map(|call| call.term.args.unwrap_or_default());
        let (options, name) = args.find_map(|arg| Some((arg, arg.field("LeaderElectionID")?)))?;
        let namespace = options.field("LeaderElectionNamespace").unwrap_or(Value::NIL);

        Some(match options.field("LeaderElection").unwrap_or(Value::NIL).as_bool() {
            Some(false) => Self::Off,
            is_on => Self::Held { is_sure: is_on.is_some(), namespace: text(namespace), name: text(name) },
        })
    }

    fn by_client_go(startup: &Startup) -> Self {
        let command = &startup.command;
        let switch = command.flag(command.component.profile.runtime.leader_election_flag);

        let mut terms = startup.record.library_calls.iter().map(|call| call.term);
        let Some(lock) = terms.find(|term| (term.package, term.name) == (RESOURCE_LOCK, "New")) else {
            return if switch.is_some() { Self::Off } else { Self::Never };
        };

        let variable = switch.and_then(|flag| flag.places().pop());
        let is_sure = variable.is_none_or(|place| command.machine.read(place).as_bool().is_some());
        Self::Held { is_sure, namespace: text(lock.arg(1)), name: text(lock.arg(2)) }
    }
}

fn text(value: Value) -> String {
    value.as_str().or(value.as_text().map(|text| text.text)).unwrap_or(Text::GAP).to_owned()
}
