//! A rule of a Role or ClusterRole.

use schemars::JsonSchema;
use serde::Serialize;

use crate::manifest::Node;
use crate::source::Citation;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Rule {
    pub groups: Vec<String>,
    pub resources: Vec<String>,
    pub verbs: Vec<String>,
    /// The only objects that it applies to; empty for all.
    pub names: Vec<String>,
    pub non_resource_urls: Vec<String>,
    /// Where it lists its resources or URLs.
    pub at: Citation,
}

impl Rule {
    pub fn all_of(role: &Node<Citation>) -> Vec<Self> {
        let read = |rule: &Node<Citation>| {
            // A rule or list that is not known is a placeholder in its place.
            let list = |key| {
                let items = rule.items(&[key]).iter().filter_map(Node::as_str);
                items.chain(rule.text(&[key])).chain(rule.as_str()).map(str::to_owned).collect()
            };
            let subject = rule.field("resources").or(rule.field("nonResourceURLs"));
            Self {
                groups: list("apiGroups"),
                resources: list("resources"),
                verbs: list("verbs"),
                names: list("resourceNames"),
                non_resource_urls: list("nonResourceURLs"),
                at: subject.map_or(&rule.at, |field| &field.key_at).clone(),
            }
        };
        role.items(&["rules"])
            .iter()
            .chain(role.get(&["rules"]).filter(|all| all.as_str().is_some()))
            .map(read)
            .collect()
    }

    /// Whether it grants the call for some object. A subresource is written `works/status`.
    pub fn allows(&self, group: &str, resource: &str, verb: &str) -> bool {
        // These requests name no object, so a rule for named objects never matches them.
        let is_nameless = verb == "deletecollection" || verb == "create" && !resource.contains('/');
        self.matches(group, resource, verb, |_| false) && (self.names.is_empty() || !is_nameless)
    }

    /// Whether it would grant the call for some value of its placeholders.
    pub(super) fn may_allow(&self, group: &str, resource: &str, verb: &str) -> bool {
        let has_gap = [&self.groups, &self.resources, &self.verbs].into_iter().flatten().any(|entry| is_gap(entry));
        has_gap && self.matches(group, resource, verb, is_gap)
    }

    pub fn matches(&self, group: &str, resource: &str, verb: &str, is_wild: fn(&str) -> bool) -> bool {
        let has =
            |list: &[String], wanted: &str| list.iter().any(|entry| entry == wanted || entry == "*" || is_wild(entry));
        let any_owner = resource.split_once('/').map(|(_, subresource)| format!("*/{subresource}"));
        has(&self.groups, group)
            && has(&self.verbs, verb)
            && (has(&self.resources, resource) || any_owner.is_some_and(|pattern| self.resources.contains(&pattern)))
    }
}

fn is_gap(entry: &str) -> bool {
    entry.contains("{{")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::Manifest;
    use crate::source::RepoPath;

    fn rule(text: &str) -> Rule {
        let role = Manifest::from_yaml(&format!("kind: Role\nrules: [{text}]"), &RepoPath::new("a").unwrap(), 1);
        Rule::all_of(&role.objects[0].node).remove(0)
    }

    #[test]
    fn rules_match_as_in_kubernetes() {
        let pods = rule("{apiGroups: [''], resources: [pods, '*/scale'], verbs: ['*']}");
        assert!(pods.allows("", "pods", "get") && pods.allows("", "things/scale", "update"));
        assert!(!pods.allows("", "pods/status", "get") && !pods.allows("apps", "pods", "get"));
        let named = rule("{apiGroups: ['*'], resources: ['*'], resourceNames: [one], verbs: [get, create]}");
        assert!(named.allows("a", "b/status", "get") && named.allows("a", "b/token", "create"));
        assert!(!named.allows("a", "b", "create") && !named.may_allow("a", "b", "create"));
        assert!(!rule("{nonResourceURLs: ['*'], verbs: ['*']}").allows("", "pods", "get"));
    }

    #[test]
    fn a_placeholder_grants_nothing_for_sure() {
        let vague = rule("{apiGroups: [apps], resources: [{{kind}}], verbs: [get]}");
        assert!(!vague.allows("apps", "deployments", "get") && vague.may_allow("apps", "deployments", "get"));
        assert!(!vague.may_allow("apps", "deployments", "list"));
        assert!(rule("{{all}}").may_allow("apps", "deployments", "list"));
    }
}
