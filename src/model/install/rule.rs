//! A rule of a Role or ClusterRole.

use schemars::JsonSchema;
use serde::Serialize;

use super::has_placeholder;
use crate::manifest::Node;
use crate::source::Citation;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Rule {
    pub groups: Vec<String>,
    pub resources: Vec<String>,
    pub verbs: Vec<String>,
    /// The only objects that it applies to; empty for all.
    pub names: Vec<String>,
    /// Whether `names` is one placeholder for the whole list, which may then be empty.
    #[serde(skip)]
    pub are_names_unknown: bool,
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
                are_names_unknown: rule.text(&["resourceNames"]).or(rule.as_str()).is_some(),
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

    /// Whether it lists the call, whichever objects it is limited to. A subresource is written `works/status`.
    pub fn lists(&self, group: &str, resource: &str, verb: &str) -> bool {
        self.matches(group, resource, verb, |_| false)
    }

    /// Whether it lists the call for some value of its placeholders.
    pub(super) fn may_list(&self, group: &str, resource: &str, verb: &str) -> bool {
        self.matches(group, resource, verb, has_placeholder)
    }

    fn matches(&self, group: &str, resource: &str, verb: &str, is_wild: fn(&str) -> bool) -> bool {
        let has =
            |list: &[String], wanted: &str| list.iter().any(|entry| entry == wanted || entry == "*" || is_wild(entry));
        let any_owner = resource.split_once('/').map(|(_, subresource)| format!("*/{subresource}"));
        has(&self.groups, group)
            && has(&self.verbs, verb)
            && (has(&self.resources, resource) || any_owner.is_some_and(|pattern| self.resources.contains(&pattern)))
    }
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
        assert!(pods.lists("", "pods", "get") && pods.lists("", "things/scale", "update"));
        assert!(!pods.lists("", "pods/status", "get") && !pods.lists("apps", "pods", "get"));
        assert!(!rule("{nonResourceURLs: ['*'], verbs: ['*']}").lists("", "pods", "get"));
    }

    #[test]
    fn a_placeholder_grants_nothing_for_sure() {
        let vague = rule("{apiGroups: [apps], resources: [{{kind}}], verbs: [get]}");
        assert!(!vague.lists("apps", "deployments", "get") && vague.may_list("apps", "deployments", "get"));
        assert!(!vague.may_list("apps", "deployments", "list"));
        assert!(rule("{{all}}").may_list("apps", "deployments", "list"));
    }
}
