//! The roles that bindings give to a user, by the rules of Kubernetes' RBAC authorizer.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::unread::assumptions_from;
use super::{Install, Method, Rule, Who, chart, has_placeholder, may_be_same};
use crate::manifest::{Field, Manifest, Node, Object};
use crate::program::Text;
use crate::source::Citation;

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
    /// False when it takes certain install-time values for the binding to give this role to this identity.
    pub is_sure: bool,
    /// A place in the role that could not be read, and may hold further rules.
    #[serde(skip)]
    pub unread: Option<Citation>,
}

/// A binding's subject that has an account's name, and another namespace.
#[derive(Clone, Debug, PartialEq)]
pub struct Namesake {
    /// Empty when the subject gives none.
    pub namespace: String,
    pub at: Citation,
}

/// The roles and bindings on one server.
#[derive(Default)]
pub(super) struct Bindings<'i> {
    roles: Vec<Placed<'i>>,
    bindings: Vec<Placed<'i>>,
    unread: Option<&'i Citation>,
}

#[derive(Clone, Copy)]
struct Placed<'i> {
    node: &'i Node<Citation>,
    manifest: &'i Manifest,
    /// `None` for a ClusterRole and a ClusterRoleBinding.
    namespace: Option<&'i str>,
}

/// Whether two names that may have placeholders are the same. Of two conditions that must both hold, the lesser counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sameness {
    No,
    Perhaps,
    Yes,
}

impl Grant {
    pub fn is_cluster_admin(&self) -> bool {
        self.role == "cluster-admin" && self.rules.is_none()
    }
}

impl<'i> Bindings<'i> {
    pub fn all_of(installs: impl IntoIterator<Item = &'i Install>) -> Self {
        Self::among(installs, |_| true)
    }

    /// Without those inside a ConfigMap, which a job applies to the control plane.
    pub fn beside_pods(install: &'i Install) -> Self {
        Self::among([install], |object| object.held_by.is_empty())
    }

    fn among(installs: impl IntoIterator<Item = &'i Install>, is_on_server: fn(&Object) -> bool) -> Self {
        let mut found = Self::default();
        for (install, manifest) in installs.into_iter().flat_map(|one| one.manifests.iter().map(move |its| (one, its)))
        {
            found.unread = found.unread.or(manifest.unresolved.first().map(|gap| &gap.at));

            for Object { node, .. } in manifest.objects.iter().filter(|object| is_on_server(object)) {
                let (list, is_namespaced) = match node.kind() {
                    Some("Role") => (&mut found.roles, true),
                    Some("ClusterRole") => (&mut found.roles, false),
                    Some("RoleBinding") => (&mut found.bindings, true),
                    Some("ClusterRoleBinding") => (&mut found.bindings, false),
                    _ => continue,
                };
                list.push(Placed { node, manifest, namespace: is_namespaced.then(|| namespace_of(install, node)) });
            }
        }
        found
    }

    /// A document or template whose objects are missing.
    pub fn unread(&self) -> Option<&'i Citation> {
        self.unread
    }

    pub fn grants_to(&self, who: &Who) -> Vec<Grant> {
        let mut grants = Vec::new();
        for binding in &self.bindings {
            let applies = binding.subjects().map(|subject| binding.applies(subject, who)).max();
            if let Some(applies @ (Sameness::Perhaps | Sameness::Yes)) = applies {
                let given = self.given_by(binding).into_iter();
                grants.extend(given.map(|grant| Grant { is_sure: grant.is_sure && applies == Sameness::Yes, ..grant }));
            }
        }

        grants.dedup();
        grants
    }

    /// The role that a binding refers to, or each that it may refer to.
    fn given_by(&self, binding: &Placed<'i>) -> Vec<Grant> {
        let Some(reference) = binding.node.get(&["roleRef"]) else { return Vec::new() };
        let (kind, name) = (reference.kind().unwrap_or(Text::GAP), reference.text(&["name"]).unwrap_or(Text::GAP));
        let namespace = binding.namespace.map(str::to_owned);
        let outside = Grant {
            role: name.to_owned(),
            at: reference.at.clone(),
            namespace,
            rules: None,
            is_sure: true,
            unread: None,
        };

        let named = self.roles.iter().filter(|role| role.node.name() == Some(name));
        let named = named.filter(|role| role.node.kind().is_some_and(|own| may_be_same(own, kind))).collect_vec();
        if named.is_empty() {
            return vec![outside];
        }

        let in_reach = named.into_iter().map(|role| (role, binding.reaches(role)));
        let in_reach = in_reach.filter(|(_, reach)| *reach != Sameness::No).collect_vec();
        let is_only = in_reach.iter().map(|(role, _)| &role.node.at).all_equal() || !has_placeholder(name);
        let grants = in_reach.into_iter().map(|(role, reach)| Grant {
            at: role.node.field("rules").map_or(&role.node.at, |rules| &rules.key_at).clone(),
            rules: Some(self.rules_of(role.node)),
            is_sure: is_only && reach == Sameness::Yes,
            unread: role.unread_part(),
            ..outside.clone()
        });
        grants.collect()
    }

    /// An aggregated role has the rules of the ClusterRoles that it selects.
    fn rules_of(&self, role: &Node<Citation>) -> Vec<Rule> {
        let selectors = role.items(&["aggregationRule", "clusterRoleSelectors"]);
        let others = self.roles.iter().filter(|other| other.namespace.is_none() && !std::ptr::eq(other.node, role));
        let selected = others.map(|other| other.node).filter(|other| selectors.iter().any(|one| selects(one, other)));
        [role].into_iter().chain(selected).flat_map(Rule::all_of).collect()
    }

    pub fn namesakes_of(&self, who: &Who) -> Vec<Namesake> {
        let Who::ServiceAccount { name, .. } = who else { return Vec::new() };
        let is_namesake = |binding: &Placed, subject: &Node<Citation>| {
            binding.account(subject).is_some_and(|(own, _)| own == name)
                && binding.applies(subject, who) == Sameness::No
        };

        let namesakes = self.subjects().filter(|(binding, subject)| is_namesake(binding, subject));
        let namesakes = namesakes.filter_map(|(binding, subject)| {
            let at = subject.get(&["namespace"]).unwrap_or(subject).at.clone();
            Some(Namesake { namespace: binding.account(subject)?.1.to_owned(), at })
        });
        namesakes.collect()
    }

    /// The ServiceAccounts that are given a role.
    pub fn accounts(&self) -> impl Iterator<Item = Who> {
        let accounts = self.subjects().filter_map(|(binding, subject)| binding.account(subject));
        accounts.map(|(name, namespace)| Who::ServiceAccount { name: name.to_owned(), namespace: namespace.to_owned() })
    }

    fn subjects(&self) -> impl Iterator<Item = (&Placed<'i>, &'i Node<Citation>)> {
        self.bindings.iter().flat_map(|binding| binding.subjects().map(move |subject| (binding, subject)))
    }
}

impl<'i> Placed<'i> {
    /// A list that is not known is one subject, a placeholder.
    fn subjects(&self) -> impl Iterator<Item = &'i Node<Citation>> + use<'i> {
        let unknown = self.node.get(&["subjects"]).filter(|list| list.as_str().is_some());
        self.node.items(&["subjects"]).iter().chain(unknown)
    }

    /// The name and the namespace of a subject that is a ServiceAccount. The namespace defaults to the binding's.
    fn account(&self, subject: &'i Node<Citation>) -> Option<(&'i str, &'i str)> {
        let name = subject.text(&["name"]).filter(|_| subject.kind() == Some("ServiceAccount"))?;
        let namespace = subject.text(&["namespace"]).filter(|own| !own.is_empty()).or(self.namespace);
        Some((name, namespace.unwrap_or_default()))
    }

    fn applies(&self, subject: &'i Node<Citation>, who: &Who) -> Sameness {
        let (user, mut groups) = match who {
            Who::Certificate { user, groups } => (user.clone(), groups.clone()),
            Who::ServiceAccount { name, namespace } => (
                format!("system:serviceaccount:{namespace}:{name}"),
                vec!["system:serviceaccounts".to_owned(), format!("system:serviceaccounts:{namespace}")],
            ),
            Who::Supplied | Who::Nobody => return Sameness::No,
        };
        groups.push("system:authenticated".to_owned());

        let named = subject.text(&["name"]).unwrap_or(Text::GAP);
        match (subject.kind().unwrap_or(Text::GAP), self.account(subject), who) {
            (_, Some(account), Who::ServiceAccount { name, namespace }) => {
                sameness(account.0, name).min(same_namespace(account.1, namespace))
            }
            // A certificate that is issued for each cluster in its name is not that of one fixed user.
            ("User", ..) if has_placeholder(&user) && user != Text::GAP && !has_placeholder(named) => Sameness::No,
            ("User", ..) => sameness(named, &user),
            ("Group", ..) => groups.iter().map(|group| sameness(named, group)).max().unwrap_or(Sameness::No),
            (kind, ..) if has_placeholder(kind) => Sameness::Perhaps,
            _ => Sameness::No,
        }
    }

    /// Whether this binding can refer to a role: any ClusterRole, and a Role of its own namespace.
    fn reaches(&self, role: &Self) -> Sameness {
        match (self.namespace, role.namespace) {
            (_, None) => Sameness::Yes,
            (None, Some(_)) => Sameness::No,
            (Some(own), Some(other)) => same_namespace(own, other),
        }
    }

    /// Where this role gets rules that are not read: by aggregation, or from a template that is not known.
    fn unread_part(&self) -> Option<Citation> {
        if let Some(aggregation) = self.node.field("aggregationRule") {
            return Some(aggregation.key_at.clone());
        }

        let start = &self.node.field("rules")?.key_at;
        assumptions_from(self.manifest, start).next().map(|assumption| assumption.at.clone())
    }
}

/// False for a selector with expressions, which are not read.
fn selects(selector: &Node<Citation>, object: &Node<Citation>) -> bool {
    let has =
        |(key, wanted): (&str, &Field<Citation>)| object.text(&["metadata", "labels", key]) == wanted.value.as_str();
    selector.items(&["matchExpressions"]).is_empty() && selector.fields(&["matchLabels"]).all(has)
}

/// One that an object does not give is the release's, or else chosen by whoever applies the object.
pub fn namespace_of<'n>(install: &Install, object: &'n Node<Citation>) -> &'n str {
    let implied = if matches!(install.method, Method::Helm(_)) { chart::NAMESPACE } else { Text::GAP };
    object.text(&["metadata", "namespace"]).filter(|own| !own.is_empty()).unwrap_or(implied)
}

/// Whether two objects of one install are surely in different namespaces.
pub fn are_apart(namespace: &str, other: &str) -> bool {
    same_namespace(namespace, other) == Sameness::No
}

fn sameness(a: &str, b: &str) -> Sameness {
    match (a == b, may_be_same(a, b)) {
        (true, _) => Sameness::Yes,
        (false, true) => Sameness::Perhaps,
        (false, false) => Sameness::No,
    }
}

/// A chart has to work in whichever namespace it is released, so that is never a fixed one.
fn same_namespace(a: &str, b: &str) -> Sameness {
    let is_fixed_against_release = [a, b].contains(&chart::NAMESPACE) && !(has_placeholder(a) && has_placeholder(b));
    if is_fixed_against_release || a.is_empty() || b.is_empty() { Sameness::No } else { sameness(a, b) }
}
