//! Who a component is to each API server, and what that lets it do.

use std::fmt;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::certificate::MASTERS;
use super::grant::{Bindings, namespace_of};
use super::{Access, Deployment, Grant, Install, Installs, Method, Namesake, Rule, built_in};
use crate::model::process::argument::CommandLine;
use crate::model::process::component::Component;
use crate::model::profile::Servers;
use crate::source::Citation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Server {
    ControlPlane,
    Member,
    Host,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Identity {
    pub method: Method,
    /// The chart value under which it holds, if that is not a default.
    pub setting: Option<String>,
    pub server: Server,
    pub who: Who,
    /// Where the certificate is asked for or the account is named; else the line that names the binary.
    pub at: Citation,
    pub grants: Vec<Grant>,
    /// Bindings for an account of the same name in another namespace.
    #[serde(skip)]
    pub namesakes: Vec<Namesake>,
    /// A place that could not be read, and may grant more.
    #[serde(skip)]
    pub unread: Option<Citation>,
    /// The argument that has the API server treat it as a node, which needs no binding.
    #[serde(skip)]
    pub as_node: Option<Citation>,
    /// The arguments of the process.
    #[serde(skip)]
    pub arguments: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Who {
    Certificate {
        user: String,
        groups: Vec<String>,
    },
    ServiceAccount {
        name: String,
        namespace: String,
    },
    /// Whoever the kubeconfig says that the installer is handed.
    Supplied,
    /// The pod has no token.
    Nobody,
}

impl Server {
    pub const ALL: [Self; 3] = [Self::ControlPlane, Self::Member, Self::Host];
}

impl Identity {
    fn new(install: &Install, server: Server, who: Who, at: &Citation, bindings: &Bindings) -> Self {
        let (grants, namesakes) = (bindings.grants_to(&who), bindings.namesakes_of(&who));

        // An installer in Go is only run in part, so to find no binding at all does not show that it makes none.
        let is_unseen = install.method.is_code() && grants.is_empty() && namesakes.is_empty();
        let unread = bindings.unread().or(is_unseen.then_some(at)).cloned();

        let (method, setting, at) = (install.method.clone(), install.setting.clone(), at.clone());
        Self { method, setting, server, who, at, grants, namesakes, unread, as_node: None, arguments: Vec::new() }
    }

    /// One that no install method makes.
    pub(super) fn with_grants(method: Method, server: Server, who: Who, at: Citation, grants: Vec<Grant>) -> Self {
        let (setting, namesakes, arguments) = (None, Vec::new(), Vec::new());
        Self { method, setting, server, who, at, grants, namesakes, unread: None, as_node: None, arguments }
    }

    pub fn is_unrestricted(&self) -> bool {
        matches!(&self.who, Who::Certificate { groups, .. } if groups.iter().any(|group| group == MASTERS))
            || self.grants.iter().any(|grant| grant.is_cluster_admin() && grant.namespace.is_none() && grant.is_sure)
    }

    /// Whether it has roles, and those do not allow everything.
    pub fn is_restricted(&self) -> bool {
        !self.grants.is_empty() && !matches!(self.allows("*", "*", "*"), Access::Unrestricted | Access::Granted(_))
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.grants.iter().flat_map(|grant| grant.rules.iter().flatten())
    }
}

impl Installs {
    /// For each method and server. A control-plane component also gets the account that it would use in a member.
    pub fn identities_of(&self, component: &Component) -> Vec<Identity> {
        let deployments = self.all.iter().flat_map(|install| install.deployments_of(component));
        let own = deployments.flat_map(|deployment| self.identities_in(component, &deployment));

        let Servers { home, remote, .. } = component.servers();
        let reaches_members = home == Server::Host && remote == Some(Server::ControlPlane);
        let joins = self.all.iter().filter(|install| install.method == Method::Join && reaches_members);

        let all = own.chain(joins.flat_map(member_accounts));
        let mut identities = Vec::<Identity>::new();
        for identity in all.unique_by(|found| (found.method.clone(), found.server, found.who.clone())) {
            // Most overlays leave the roles of their base as they are.
            let is_extra = matches!(identity.method, Method::Kustomize { is_extra: true, .. });
            if !is_extra || !identities.iter().any(|known| known.grants == identity.grants) {
                identities.push(identity);
            }
        }
        identities
    }

    /// Who one deployment is: to the server that its kubeconfig names, and then to the cluster that runs it.
    pub fn identities_in(&self, component: &Component, deployment: &Deployment) -> Vec<Identity> {
        let Servers { home, remote, .. } = component.servers();
        let by_kubeconfig = remote.map(|server| self.remote_identity(component, deployment, server));

        let (who, at) = at_home(component, deployment);
        let by_token = Identity::new(deployment.install, home, who, at, &Bindings::beside_pods(deployment.install));

        let arguments = deployment.arguments.iter().map(|word| word.text.clone()).collect_vec();
        let all = by_kubeconfig.into_iter().chain([by_token]);
        all.map(|identity| Identity { arguments: arguments.clone(), ..identity }).collect()
    }

    fn remote_identity(&self, component: &Component, deployment: &Deployment, server: Server) -> Identity {
        let install = deployment.install;
        let family = self.family(install);
        let Some(certificate) = (component.profile.installs.certificate_for)(component, &family) else {
            return Identity::new(install, server, Who::Supplied, &deployment.at, &Bindings::default());
        };

        let who = Who::Certificate { user: certificate.user.clone(), groups: certificate.groups.clone() };
        let identity = Identity::new(install, server, who, &certificate.at, &Bindings::all_of(family.iter().copied()));
        Identity { as_node: built_in::node_authorizer(certificate, family.into_iter()), ..identity }
    }

    /// `install`, and for a subcommand of the client the others too, because they all work on one control plane.
    fn family<'i>(&'i self, install: &'i Install) -> Vec<&'i Install> {
        let is_command = |install: &Install| matches!(install.method, Method::Command { .. });
        let others = self.all.iter().filter(|other| is_command(other) && other.method != install.method);
        [install].into_iter().chain(others.filter(|_| is_command(install))).collect()
    }
}

/// Who a deployment is to the cluster that runs it, and where that is decided.
fn at_home<'d>(component: &Component, deployment: &'d Deployment) -> (Who, &'d Citation) {
    let Servers { home, by_default, .. } = component.servers();
    if let Some(at) = own_kubeconfig(deployment).filter(|_| by_default == home) {
        return (Who::Supplied, at);
    }

    let pod = deployment.pod();
    if let Some(refusal) = pod.get(&["automountServiceAccountToken"]).filter(|mounts| mounts.as_bool() == Some(false)) {
        return (Who::Nobody, &refusal.at);
    }

    // `serviceAccount` is the field's older name.
    let mut fields = ["serviceAccountName", "serviceAccount"].into_iter().filter_map(|key| pod.field(key));
    let named = fields.find_map(|field| Some((field.value.as_str().filter(|name| !name.is_empty())?, &field.key_at)));
    let (name, at) = named.unwrap_or(("default", &deployment.at));
    let namespace = namespace_of(deployment.install, deployment.workload).to_owned();
    (Who::ServiceAccount { name: name.to_owned(), namespace }, at)
}

/// Where a process is given a kubeconfig, which controller-runtime prefers to the token of its pod.
fn own_kubeconfig<'d>(deployment: &'d Deployment) -> Option<&'d Citation> {
    let by_flag = CommandLine::without_table(&deployment.arguments).last_value_of("kubeconfig");
    let by_flag = by_flag.filter(|mention| !mention.value.is_empty());

    let variables = deployment.container.spec.iter().flat_map(|spec| spec.items(&["env"]));
    let by_variable = variables.rev().find(|variable| variable.text(&["name"]) == Some("KUBECONFIG")).filter(|found| {
        found.text(&["value"]).is_some_and(|path| !path.is_empty()) || found.get(&["valueFrom"]).is_some()
    });

    by_flag.map(|mention| &deployment.arguments[mention.index].at).or(by_variable.map(|variable| &variable.at))
}

/// The accounts that joining binds a role to.
fn member_accounts(install: &Install) -> Vec<Identity> {
    let bindings = Bindings::beside_pods(install);
    let identities = bindings.accounts().filter_map(|who| {
        let at = bindings.grants_to(&who).into_iter().next()?.at;
        Some(Identity::new(install, Server::Member, who, &at, &bindings))
    });
    identities.collect()
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ControlPlane => "control-plane",
            Self::Member => "member",
            Self::Host => "host",
        })
    }
}

impl fmt::Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Certificate { user, groups } => write!(f, "`{user}` in `{}`", groups.join("`, `")),
            Self::ServiceAccount { name, .. } => write!(f, "ServiceAccount `{name}`"),
            Self::Supplied => f.write_str("unknown: the kubeconfig is supplied"),
            Self::Nobody => f.write_str("none: no token is mounted"),
        }
    }
}
