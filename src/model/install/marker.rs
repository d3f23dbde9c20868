//! `+kubebuilder:rbac` markers, from which controller-gen writes a project's role.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Grant, Identity, Method, Rule, Who};
use crate::model::Checkout;
use crate::model::process::component::Component;
use crate::model::schema::{Markers, unquoted};
use crate::program::{Package, Text};
use crate::source::Citation;

const PREFIX: &str = "kubebuilder:rbac:";
/// The file that controller-gen writes.
const GENERATED_FILE: &str = "role.yaml";

pub struct RbacMarker {
    pub rule: Rule,
    /// Set for one that goes into a Role.
    pub namespace: Option<String>,
    /// Whether no blank line parts it from the declaration below.
    pub is_in_doc_comment: bool,
}

/// What the markers give one component.
pub struct MarkedRights {
    /// Those of the packages that are linked into it.
    pub markers: Vec<RbacMarker>,
    /// The rules of the generated role, as the usual kustomization binds it. Empty if it has none.
    pub generated: Vec<Rule>,
    /// Who the component would be with a role that was generated just now.
    pub identity: Identity,
}

impl RbacMarker {
    fn all_in(package: &Package) -> impl Iterator<Item = Self> {
        Markers::within(package, PREFIX).0.into_iter().map(|marker| Self {
            is_in_doc_comment: is_in_doc_comment(package, &marker.at),
            ..Self::read(&marker.text[PREFIX.len()..], marker.at)
        })
    }

    fn read(text: &str, at: Citation) -> Self {
        let settings: BTreeMap<_, _> = settings(text)
            .filter_map(|setting| setting.split_once('='))
            .map(|(key, value)| (key.trim(), value))
            .collect();
        let list = |key| settings.get(key).map(|value| items(value)).unwrap_or_default();

        let groups = list("groups").into_iter().map(|group| if group == "core" { String::new() } else { group });
        let rule = Rule {
            groups: groups.collect(),
            resources: list("resources"),
            verbs: list("verbs"),
            names: list("resourceNames"),
            are_names_unknown: false,
            non_resource_urls: list("urls"),
            at,
        };
        Self { rule, namespace: list("namespace").pop(), is_in_doc_comment: false }
    }
}

fn is_in_doc_comment(package: &Package, at: &Citation) -> bool {
    let file = package.files.iter().filter(|file| file.path == *at.path());
    let mut below = file.flat_map(|file| file.go.text().lines()).skip(at.line().unwrap_or_default() as usize);
    below
        .find(|line| !line.starts_with("//"))
        .is_some_and(|line| line.starts_with("func ") || line.starts_with("type "))
}

/// The parts between the commas that are outside braces.
fn settings(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_list = false;
    text.split(move |c| {
        is_in_list = c == '{' || is_in_list && c != '}';
        c == ',' && !is_in_list
    })
}

/// A list is `a;b` or `{a,b}`, and may end with its separator.
fn items(value: &str) -> Vec<String> {
    let inner = value.trim().trim_start_matches('{').trim_end_matches('}').trim_end_matches([';', ',']);
    inner.split([';', ',']).map(|item| unquoted(item).to_owned()).collect()
}

impl Checkout<'_> {
    /// `None` for a component without markers. `installed` are its identities under the install methods.
    pub fn marked_rights(&self, component: &Component, installed: &[Identity]) -> Option<MarkedRights> {
        component.profile.found?;
        let linked = component.linked(self.program).into_iter().filter(|folder| !folder.starts_with("vendor/"));
        let markers = linked.flat_map(|folder| RbacMarker::all_in(self.program.package(&folder))).collect_vec();
        let at = markers.first()?.rule.at.clone();

        let usual = installed.iter().find(|identity| matches!(identity.method, Method::Kustomize { .. }));
        let generated =
            usual.iter().flat_map(|identity| identity.rules()).filter(|rule| is_generated(rule)).cloned().collect_vec();
        let mut identity = match usual.filter(|_| !generated.is_empty()) {
            Some(usual) => Identity { method: Method::Markers, at, ..usual.clone() },
            None => {
                let account = Who::ServiceAccount { name: Text::GAP.to_owned(), namespace: Text::GAP.to_owned() };
                Identity::with_grants(Method::Markers, component.servers().home, account, at, Vec::new())
            }
        };

        // Kustomize moves a generated Role to the namespace of the install, whichever its markers name.
        let of_role = identity
            .grants
            .iter()
            .find(|grant| grant.rules.iter().flatten().any(is_generated) && grant.namespace.is_some());
        let grants = grants(&markers, of_role.and_then(|grant| grant.namespace.as_deref()));
        identity
            .grants
            .iter_mut()
            .flat_map(|grant| &mut grant.rules)
            .for_each(|rules| rules.retain(|rule| !is_generated(rule)));
        identity.grants.splice(..0, grants);
        Some(MarkedRights { markers, generated, identity })
    }

    /// Those of the install methods, after that of the markers.
    pub fn identities_with_markers(&self, component: &Component) -> Vec<Identity> {
        let installed = self.installs().identities_of(component);
        self.marked_rights(component, &installed).map(|marked| marked.identity).into_iter().chain(installed).collect()
    }

    /// Those of the whole module. A Makefile may have controller-gen read packages that a component does not link.
    pub fn all_rbac_markers(&self) -> Vec<RbacMarker> {
        self.program.own_packages().into_iter().flat_map(RbacMarker::all_in).collect()
    }
}

fn is_generated(rule: &Rule) -> bool {
    rule.at.path().name() == GENERATED_FILE
}

/// One for each namespace. The markers without one are cluster-wide.
fn grants(markers: &[RbacMarker], installed_in: Option<&str>) -> Vec<Grant> {
    let by_namespace = markers
        .iter()
        .into_group_map_by(|marker| &marker.namespace)
        .into_iter()
        .sorted_by_key(|(namespace, _)| *namespace);
    let grants = by_namespace.map(|(namespace, same)| Grant {
        role: "+kubebuilder:rbac".to_owned(),
        at: same[0].rule.at.clone(),
        namespace: namespace.as_ref().map(|_| installed_in.unwrap_or(Text::GAP).to_owned()),
        rules: Some(same.iter().map(|marker| marker.rule.clone()).collect()),
        is_sure: true,
        unread: None,
    });
    grants.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::module_file;

    #[test]
    fn each_way_to_write_a_list_is_read() {
        let marker =
            RbacMarker::read(r#"groups=core;"",resources=pods;,verbs={"get", "list"},namespace=ops"#, module_file());
        let Rule { groups, resources, verbs, .. } = marker.rule;
        assert_eq!([groups, resources, verbs], [vec!["", ""], vec!["pods"], vec!["get", "list"]]);
        assert_eq!(marker.namespace.as_deref(), Some("ops"));
    }
}
