//! Whether an identity may make a request, as Kubernetes decides it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Grant, Identity, Rule, Who, built_in, may_be_same};
use crate::model::process::argument::CommandLine;
use crate::program::Text;
use crate::source::Citation;

/// Which objects of a resource a request is for.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Objects {
    pub namespace: Extent,
    pub name: Extent,
}

/// The namespace, or the name, that a request gives.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Extent {
    /// It gives none: it is cluster-wide, or for a whole collection.
    #[default]
    All,
    /// It gives one of these, which may have gaps.
    Among(Vec<String>),
    /// The value of a flag. An empty namespace is the pod's.
    Flag { name: String, default: String },
    /// The namespace that the pod runs in.
    OfPod,
    /// It may give one, or none.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access<'i> {
    /// No role is needed.
    Unrestricted,
    Granted(Permit<'i>),
    /// With the rule that lists the call for other objects, if there is one.
    Denied(Option<Shortfall<'i>>),
    /// Without a doubt when the identity itself is not known.
    Unknown(Option<(GrantDoubt<'i>, &'i Citation)>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Permit<'i> {
    pub at: &'i Citation,
    /// A limit that the installer computes, and that the call's own computed value is taken to keep to.
    pub assumed: Option<Limit<'i>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shortfall<'i> {
    pub at: &'i Citation,
    pub limit: Limit<'i>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit<'i> {
    Namespace(&'i str),
    Names(&'i [String]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GrantDoubt<'i> {
    /// The call may or may not keep to it.
    Limit(Limit<'i>),
    /// This role is bound, and not created.
    ForeignRole(&'i str),
    /// A rule or a binding has placeholders.
    Placeholder,
    /// Some roles, rules or bindings were not read.
    Unread,
}

/// One namespace or name of a request.
#[derive(Clone, Copy)]
enum RequestedName<'t> {
    None,
    Text(&'t str),
    Unknown,
}

/// How a request stands to a limit, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LimitFit {
    Outside,
    Unknown,
    Assumed,
    Inside,
}

#[derive(Clone, Copy)]
struct AccessRequest<'r> {
    group: &'r str,
    resource: &'r str,
    verb: &'r str,
    namespace: RequestedName<'r>,
    name: RequestedName<'r>,
}

impl Extent {
    /// One that is chosen at run time.
    pub fn one() -> Self {
        Self::Among(vec![Text::GAP.to_owned()])
    }
}

impl Access<'_> {
    /// From worst to best.
    fn rank(&self) -> u8 {
        match self {
            Self::Denied(None) => 0,
            Self::Denied(Some(_)) => 1,
            Self::Unknown(_) => 2,
            Self::Granted(Permit { assumed: Some(_), .. }) => 3,
            Self::Granted(_) | Self::Unrestricted => 4,
        }
    }

    /// What holds for several requests together: the first of the worst.
    pub fn of_all(each: impl IntoIterator<Item = Self>) -> Self {
        each.into_iter().min_by_key(Self::rank).unwrap_or(Self::Unknown(None))
    }
}

impl Identity {
    /// Whether it may make the call for every object in every namespace. The core group is `""`.
    pub fn allows(&self, group: &str, resource: &str, verb: &str) -> Access<'_> {
        self.allows_for(group, resource, verb, &Objects::default())
    }

    pub fn allows_for(&self, group: &str, resource: &str, verb: &str, objects: &Objects) -> Access<'_> {
        match self.who {
            Who::Supplied => return Access::Unknown(None),
            Who::Nobody => return Access::Denied(None),
            _ if self.is_unrestricted() || built_in::everyone_may(group, resource, verb) => {
                return Access::Unrestricted;
            }
            _ => {}
        }

        // A request for one Namespace counts as made inside it.
        let is_namespace = group.is_empty() && resource.split('/').next() == Some("namespaces");
        let names = self.given(&objects.name);
        let namespaces = if is_namespace { names.clone() } else { self.given(&objects.namespace) };

        let requests = namespaces.into_iter().cartesian_product(names);
        Access::of_all(
            requests.map(|(namespace, name)| self.decide(AccessRequest { group, resource, verb, namespace, name })),
        )
    }

    fn given<'t>(&'t self, extent: &'t Extent) -> Vec<RequestedName<'t>> {
        let of_pod = match &self.who {
            Who::ServiceAccount { namespace, .. } => RequestedName::Text(namespace),
            _ => RequestedName::Text(Text::GAP),
        };

        match extent {
            Extent::All => vec![RequestedName::None],
            Extent::Among(texts) => texts.iter().map(|text| RequestedName::Text(text)).collect(),
            Extent::OfPod => vec![of_pod],
            Extent::Unknown => vec![RequestedName::Unknown],
            Extent::Flag { name, default } => {
                let given = CommandLine::without_table(&self.arguments).last_value_of(name);
                match given.map_or(default.as_str(), |mention| mention.value) {
                    "" => vec![of_pod],
                    value if value.contains('$') => vec![RequestedName::Unknown],
                    value => vec![RequestedName::Text(value)],
                }
            }
        }
    }

    /// Rights only add up, so the best that any source gives is what holds.
    fn decide(&self, request: AccessRequest) -> Access<'_> {
        let AccessRequest { group, resource, verb, .. } = request;
        let by_roles = self.grants.iter().flat_map(|grant| grant.decide(request));
        let as_node = self.as_node.iter().filter(|_| built_in::nodes_may(group, resource, verb));
        let as_node = as_node.map(|at| Access::Granted(Permit { at, assumed: None }));
        let unread = self.unread.iter().map(|at| Access::Unknown(Some((GrantDoubt::Unread, at))));

        let all = by_roles.chain(as_node).chain(unread);
        all.min_by_key(|access| std::cmp::Reverse(access.rank())).unwrap_or(Access::Denied(None))
    }
}

impl Grant {
    /// What each part of the role that may list the call says of it.
    fn decide(&self, request: AccessRequest) -> Vec<Access<'_>> {
        let AccessRequest { group, resource, verb, .. } = request;
        let Some(rules) = &self.rules else {
            return match built_in::role_allows(&self.role, group, resource, verb) {
                Some(false) => Vec::new(),
                Some(true) => vec![self.within_limits(request, None, None)],
                None => vec![self.within_limits(request, None, Some((GrantDoubt::ForeignRole(&self.role), &self.at)))],
            };
        };

        let listing = rules.iter().filter(|rule| rule.may_list(group, resource, verb)).map(|rule| {
            let is_vague = !rule.lists(group, resource, verb) || rule.are_names_unknown;
            self.within_limits(request, Some(rule), is_vague.then_some((GrantDoubt::Placeholder, &rule.at)))
        });
        let unread = self.unread.iter().map(|at| self.within_limits(request, None, Some((GrantDoubt::Unread, at))));
        listing.chain(unread).collect()
    }

    /// Holds a request against the binding's namespace and the rule's names.
    fn within_limits<'g>(
        &'g self,
        request: AccessRequest,
        rule: Option<&'g Rule>,
        doubt: Option<(GrantDoubt<'g>, &'g Citation)>,
    ) -> Access<'g> {
        let at = rule.map_or(&self.at, |rule| &rule.at);
        let doubt = doubt.or((!self.is_sure).then_some((GrantDoubt::Placeholder, at)));

        let by_namespace = self.namespace.as_deref().map(|own| (fit(own, request.namespace), Limit::Namespace(own)));
        let by_names = rule.filter(|rule| !rule.are_names_unknown).and_then(|rule| {
            Some((rule.names.iter().map(|name| fit(name, request.name)).max()?, Limit::Names(&rule.names)))
        });

        match (by_namespace.into_iter().chain(by_names).min_by_key(|(fit, _)| *fit), doubt) {
            (Some((LimitFit::Outside, limit)), None) => Access::Denied(Some(Shortfall { at, limit })),
            (Some((LimitFit::Outside, _)), Some(_)) => Access::Denied(None),
            (_, Some(_)) => Access::Unknown(doubt),
            (Some((LimitFit::Unknown, limit)), _) => Access::Unknown(Some((GrantDoubt::Limit(limit), at))),
            (Some((LimitFit::Assumed, limit)), _) => Access::Granted(Permit { at, assumed: Some(limit) }),
            (Some((LimitFit::Inside, _)) | None, _) => Access::Granted(Permit { at, assumed: None }),
        }
    }
}

fn fit(limit: &str, given: RequestedName) -> LimitFit {
    match given {
        RequestedName::None => LimitFit::Outside,
        RequestedName::Unknown => LimitFit::Unknown,
        RequestedName::Text(text) if !may_be_same(limit, text) => LimitFit::Outside,
        RequestedName::Text(text) if limit.contains(Text::GAP) && text.contains(Text::GAP) => LimitFit::Assumed,
        RequestedName::Text(text) if text == limit => LimitFit::Inside,
        RequestedName::Text(_) => LimitFit::Unknown,
    }
}
