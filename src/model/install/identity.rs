//! Who a component is to each API server, and what that lets it do.

use std::fmt;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::certificate::MASTERS;
use super::{Certificate, Deployment, Install, Installs, Method, Rule};
use crate::manifest::Node;
use crate::model::component::Component;
use crate::program::Text;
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
    },
    /// Whoever the kubeconfig says that the installer is handed.
    Supplied,
    /// The pod has no token.
    Nobody,
}

/// A role, as one binding gives it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Grant {
    pub role: String,
    /// Where the role has its rules. For one that the method does not create, where the binding names it.
    pub at: Citation,
    /// The one namespace in which it holds.
    pub namespace: Option<String>,
    /// `None` for a role that the method does not create, such as one of Kubernetes' own.
    pub rules: Option<Vec<Rule>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access<'i> {
    /// RBAC is not asked.
    Unrestricted,
    Granted(&'i Rule),
    Denied,
    Unknown,
}

impl Identity {
    pub fn is_unrestricted(&self) -> bool {
        matches!(&self.who, Who::Certificate { groups, .. } if groups.iter().any(|group| group == MASTERS))
            || self.grants.iter().any(|grant| grant.role == "cluster-admin" && grant.namespace.is_none())
    }

    /// Whether it has roles, and those do not allow everything.
    pub fn is_restricted(&self) -> bool {
        !self.grants.is_empty() && !matches!(self.allows("*", "*", "*"), Access::Unrestricted | Access::Granted(_))
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.grants.iter().flat_map(|grant| grant.rules.iter().flatten())
    }

    /// Whether it may make the call in some namespace. The core group is `""`.
    pub fn allows(&self, group: &str, resource: &str, verb: &str) -> Access<'_> {
        // Kubernetes' own `system:` roles know only its own groups.
        let is_built_in_group = !group.contains('.') || group.ends_with(".k8s.io");
        let may_grant =
            |grant: &Grant| grant.rules.is_none() && (is_built_in_group || !grant.role.starts_with("system:"));
        match self.rules().find(|rule| rule.allows(group, resource, verb)) {
            _ if self.is_unrestricted() => Access::Unrestricted,
            Some(rule) => Access::Granted(rule),
            None if self.who == Who::Supplied || self.grants.iter().any(may_grant) => Access::Unknown,
            None if self.rules().any(|rule| rule.may_allow(group, resource, verb)) => Access::Unknown,
            None => Access::Denied,
        }
    }
}

impl Installs {
    /// For each method and server. A control-plane component also gets the account that it would use in a member.
    pub fn identities_of(&self, component: &Component) -> Vec<Identity> {
        let deployments = self.all.iter().flat_map(|install| install.deployments_of(component));
        let own = deployments.flat_map(|deployment| self.identities_in(component, &deployment));
        let reaches_members = servers(component) == (Server::Host, Some(Server::ControlPlane));
        let joins = self.all.iter().filter(|install| install.method == Method::Join && reaches_members);
        own.chain(joins.flat_map(member_accounts))
            .unique_by(|found| (found.method.clone(), found.server, found.who.clone()))
            .collect()
    }

    /// Who one deployment is: to the server that its kubeconfig names, and then to the cluster that runs it.
    pub fn identities_in(&self, component: &Component, deployment: &Deployment) -> Vec<Identity> {
        let Deployment { install, at, .. } = deployment;
        let identity = |server, who, at: &Citation, grants| {
            let (method, setting) = (install.method.clone(), install.setting.clone());
            Identity { method, setting, server, who, at: at.clone(), grants }
        };
        let (home, remote) = servers(component);
        let by_kubeconfig = remote.map(|server| match self.certificate_for(component, install) {
            Some(Certificate { user, groups, at }) => {
                let is_subject = |subject: &Node<Citation>| match (subject.kind(), subject.text(&["name"])) {
                    (Some("User"), name) => name == Some(user),
                    (Some("Group"), name) => groups.iter().any(|group| name == Some(group)),
                    _ => false,
                };
                let grants = self.family(install).flat_map(|install| grants(install, is_subject)).collect();
                identity(server, Who::Certificate { user: user.clone(), groups: groups.clone() }, at, grants)
            }
            None => identity(server, Who::Supplied, at, Vec::new()),
        });
        let pod = deployment.pod();
        let by_token = match pod.get(&["automountServiceAccountToken"]).filter(|mounts| mounts.as_bool() == Some(false))
        {
            Some(refusal) => identity(home, Who::Nobody, &refusal.at, Vec::new()),
            None => {
                let account = pod.field("serviceAccountName");
                let name = pod.text(&["serviceAccountName"]).unwrap_or("default");
                // A binding whose account is not known may be this one's, so it leaves open what is denied.
                let perhaps = grants(install, |subject| account_name(subject) == Some(Text::GAP)).into_iter();
                let mut grants = grants(install, |subject| account_name(subject) == Some(name));
                grants.extend(perhaps.map(|grant| Grant { role: Text::GAP.to_owned(), rules: None, ..grant }));
                identity(
                    home,
                    Who::ServiceAccount { name: name.to_owned() },
                    account.map_or(at, |name| &name.key_at),
                    grants,
                )
            }
        };
        by_kubeconfig.into_iter().chain([by_token]).collect()
    }

    /// `install`, and for a karmadactl command the others too, because they all work on one control plane.
    fn family<'i>(&'i self, install: &'i Install) -> impl Iterator<Item = &'i Install> {
        let is_command = |install: &Install| matches!(install.method, Method::Karmadactl(_));
        let others = self
            .all
            .iter()
            .filter(move |other| is_command(install) && is_command(other) && other.method != install.method);
        [install].into_iter().chain(others)
    }

    /// The certificate that is in the component's name, or else the administrator's, which the others share.
    fn certificate_for<'i>(&'i self, component: &Component, install: &'i Install) -> Option<&'i Certificate> {
        match servers(component) {
            // An agent gets one of its own, named after its cluster.
            (Server::Member, _) => {
                install.certificates.iter().find(|found| !found.is_master() && found.user.contains("{{"))
            }
            (_, Some(Server::ControlPlane)) => {
                let all = self.family(install).flat_map(|install| &install.certificates);
                let rank = |found: &Certificate| {
                    let shared = || if found.user.ends_with("admin") { 1 } else { 2 };
                    let is_own = found.user.rsplit(':').next() == Some(&component.name);
                    let is_shared = found.user.ends_with("admin") || found.user.contains("{{");
                    is_own.then_some(0).or((found.is_master() && is_shared).then(shared))
                };
                all.filter_map(|found| Some((rank(found)?, found)))
                    .min_by_key(|(rank, _)| *rank)
                    .map(|(_, found)| found)
            }
            _ => None,
        }
    }
}

/// The cluster that runs a component's pods, and the server that its kubeconfig names, by Karmada's conventions.
fn servers(component: &Component) -> (Server, Option<Server>) {
    match component.short_name() {
        "agent" => (Server::Member, Some(Server::ControlPlane)),
        "operator" => (Server::Host, None),
        name if name.ends_with("-estimator") => (Server::Host, Some(Server::Member)),
        _ => (Server::Host, Some(Server::ControlPlane)),
    }
}

impl Server {
    pub fn that_runs(component: &Component) -> Self {
        servers(component).0
    }

    /// What `--kubeconfig` names. An agent has another flag for the control plane.
    pub fn of_default_kubeconfig(component: &Component) -> Self {
        match servers(component) {
            (Self::Member, _) => Self::Member,
            (home, remote) => remote.unwrap_or(home),
        }
    }
}

/// The accounts that joining binds a role to.
fn member_accounts(install: &Install) -> impl Iterator<Item = Identity> {
    let subjects = bindings(install).flat_map(|binding| binding.items(&["subjects"]));
    subjects.filter_map(|subject| {
        let name = account_name(subject)?;
        let grants = grants(install, |subject| account_name(subject) == Some(name));
        let (who, at) = (Who::ServiceAccount { name: name.to_owned() }, grants.first()?.at.clone());
        Some(Identity { method: Method::Join, setting: None, server: Server::Member, who, at, grants })
    })
}

fn account_name(subject: &Node<Citation>) -> Option<&str> {
    subject.text(&["name"]).filter(|_| subject.kind() == Some("ServiceAccount"))
}

fn bindings(install: &Install) -> impl Iterator<Item = &Node<Citation>> {
    install.objects_of("ClusterRoleBinding").chain(install.objects_of("RoleBinding")).map(|object| &object.node)
}

fn grants(install: &Install, is_subject: impl Fn(&Node<Citation>) -> bool) -> Vec<Grant> {
    let grant = |binding: &Node<Citation>| {
        let reference = binding.get(&["roleRef"])?;
        let name = reference.text(&["name"])?;
        let mut roles = install.objects_of(reference.kind()?).map(|object| &object.node);
        // The rules of an aggregated role are gathered at run time.
        let role = roles.find(|role| role.name() == Some(name) && role.get(&["aggregationRule"]).is_none());
        let namespace = binding.text(&["metadata", "namespace"]).unwrap_or("default");
        Some(Grant {
            role: name.to_owned(),
            at: role.map_or(&reference.at, |role| role.field("rules").map_or(&role.at, |rules| &rules.key_at)).clone(),
            namespace: (binding.kind() == Some("RoleBinding")).then(|| namespace.to_owned()),
            rules: role.map(Rule::all_of),
        })
    };
    bindings(install)
        .filter(|binding| binding.items(&["subjects"]).iter().any(&is_subject))
        .filter_map(grant)
        .dedup()
        .collect()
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
            Self::ServiceAccount { name } => write!(f, "ServiceAccount `{name}`"),
            Self::Supplied => f.write_str("unknown: the kubeconfig is supplied"),
            Self::Nobody => f.write_str("none: no token is mounted"),
        }
    }
}
