//! The rows of a map that concern manifests and RBAC.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::map::{MapBuilder, Role};
use crate::model::Checkout;
use crate::model::api::verdict::Status;
use crate::model::facts::ApiCallFact;
use crate::model::install::{Access, Identity, Installs, Method, Who};
use crate::model::process::argument::CommandLine;
use crate::model::process::component::Component;
use crate::wording::folded_list;

impl MapBuilder {
    pub fn add_deployments(&mut self, installs: &Installs, component: &Component) {
        for deployment in installs.deployments_of(component).into_iter().unique_by(|deployment| deployment.at.clone()) {
            self.cite(Role::Manifest, deployment.at.clone(), format!("deployed by {}", deployment.label()));
        }
    }

    /// Each argument of a deployment in which `describe` finds something to say. It is given the flag and its value.
    /// Gives the install methods that have such an argument.
    pub fn add_arguments(
        &mut self,
        installs: &Installs,
        component: &Component,
        describe: impl Fn(&str, &str) -> Option<String>,
    ) -> Vec<String> {
        let mut methods = Vec::new();
        for deployment in installs.deployments_of(component) {
            for mention in CommandLine::without_table(&deployment.arguments).mentions {
                if let Some(what) = describe(&mention.flag.replace('_', "-"), mention.value) {
                    let at = deployment.arguments[mention.index].at.clone();
                    self.cite(Role::Manifest, at, format!("{} {what}", deployment.install.method));
                    methods.push(deployment.install.method.to_string());
                }
            }
        }
        methods
    }

    /// Who the component is on each server that `calls` go to, and the rules that grant them where it is restricted.
    pub fn add_identities(&mut self, checkout: &Checkout, component: &Component, calls: &[&ApiCallFact]) {
        for identity in checkout.identities_with_markers(component) {
            let on_server = calls.iter().copied().filter(|call| call.server == Some(identity.server)).collect_vec();
            if !on_server.is_empty() && !matches!(identity.who, Who::Supplied | Who::Nobody) {
                self.add_identity(&identity, &on_server);
            }
        }
    }

    fn add_identity(&mut self, identity: &Identity, calls: &[&ApiCallFact]) {
        let Identity { method, who, server, at, grants, .. } = identity;
        if *method == Method::Markers {
            return self.add_grants(identity, calls);
        }

        let access = identity.allows("*", "*", "*");

        let (at, rights) = match access {
            Access::Unrestricted => (at, "RBAC does not restrict"),
            Access::Granted(_) => (grants.first().map_or(at, |grant| &grant.at), "may do anything"),
            Access::Denied(_) | Access::Unknown(_) => (at, "is restricted"),
        };
        self.cite(Role::Rbac, at.clone(), format!("{method}: {who} on the {server} server, which {rights}"));

        if matches!(access, Access::Denied(_) | Access::Unknown(_)) {
            self.add_grants(identity, calls);
        }
    }

    /// One row for each rule that grants some of `calls`, and then for the role that lacks the others.
    fn add_grants(&mut self, identity: &Identity, calls: &[&ApiCallFact]) {
        let mut by_rule: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for call in calls {
            let verdict = identity.verdict_on(&[call]);
            if verdict.status != Status::Unknown {
                let what = format!("{} `{}`", call.verb, call.resource.path());
                by_rule.entry((verdict.status == Status::Denied, verdict.at)).or_default().push(what);
            }
        }

        let source =
            if identity.method == Method::Markers { "a marker".to_owned() } else { identity.method.to_string() };
        for ((is_denied, at), calls) in by_rule {
            let verb = if is_denied { "does not grant" } else { "grants" };
            self.cite(Role::Rbac, at, format!("{source} {verb} {}", folded_list(calls, 4)));
        }
    }
}
