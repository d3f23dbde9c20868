//! What a container promises at run time, beside what its component does with its arguments.

mod endpoint;
mod pod;
mod process;

use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use crate::karmada::launch::ComponentLaunch;
use crate::model::process::contract::{ComponentContainer, ManifestLine, ManifestPlace};

#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Contract {
    pub terms: Vec<ContractTerm>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Term")]
pub struct ContractTerm {
    pub topic: Topic,
    pub value: String,
    /// Absent when the manifest says nothing of it.
    #[serde(flatten)]
    pub place: Option<ManifestLine>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    Kubeconfig,
    Account,
    Environment,
    User,
    Privileges,
    Probes,
    Health,
    Metrics,
    Webhooks,
    SecurePort,
    LeaderElection,
    Resources,
}

impl Contract {
    /// `launch` is that of `container`.
    pub fn new(container: &ComponentContainer<impl ManifestPlace>, launch: &ComponentLaunch) -> Option<Self> {
        let (facts, process) = (launch.contract.as_ref()?, &launch.process);

        let mut terms = process::kubeconfigs(facts);
        terms.push(pod::environment(container.container));
        terms.extend(process::election(facts.replicas.as_ref(), process));
        if let Some((spec, pod)) = container.specs() {
            terms.extend([
                pod::account(pod),
                pod::user(spec, pod, launch.image_user.as_ref()),
                pod::privileges(spec, pod),
                pod::resources(spec),
            ]);
            terms.extend(process::probes(facts, &process.listeners));
            terms.extend(process::ports(facts, &process.listeners).into_iter().filter(|_| process.endpoints.is_none()));
        }
        terms.extend(process.endpoints.iter().flat_map(endpoint::terms));

        terms.sort_by_key(|term| term.topic);
        Some(Self { terms })
    }

    /// What holds without a manifest. `None` unless it is known what the component's manager serves.
    pub fn of_process(launch: &ComponentLaunch) -> Option<Self> {
        let user = launch.image_user.as_ref().map(pod::user_of_image);
        let served = endpoint::terms(launch.process.endpoints.as_ref()?);
        Some(Self { terms: user.into_iter().chain(served).chain(process::election(None, &launch.process)).collect() })
    }

    pub fn describe(&self, document: &mut Document) {
        document.heading("Runtime contract");
        document.table(&[], self.terms.iter().map(ContractTerm::cells));
    }
}

impl ContractTerm {
    fn cells(&self) -> [Cell; 3] {
        let place = match &self.place {
            Some(ManifestLine::At(at)) => Cell::at(at),
            Some(ManifestLine::Input(line)) => Cell::text(line),
            None => Cell::text(""),
        };
        [Cell::text(self.topic.name()), place, Cell::text(&self.value)]
    }
}

impl Topic {
    fn term(self, place: Option<ManifestLine>, value: impl Into<String>) -> ContractTerm {
        ContractTerm { topic: self, value: value.into(), place }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Kubeconfig => "Kubeconfig",
            Self::Account => "Account",
            Self::Environment => "Environment",
            Self::User => "User",
            Self::Privileges => "Privileges",
            Self::Probes => "Probes",
            Self::Health => "Health",
            Self::Metrics => "Metrics",
            Self::Webhooks => "Webhooks",
            Self::SecurePort => "Secure port",
            Self::LeaderElection => "Leader election",
            Self::Resources => "Resources",
        }
    }
}
