//! The rows of a map that concern manifests and RBAC.

use itertools::Itertools;

use super::map::{MapBuilder, Role};
use crate::model::api::verdict::Status;
use crate::model::facts::ApiCallFact;
use crate::model::install::{Access, Installs, Who};
use crate::model::process::argument::CommandLine;
use crate::model::process::component::Component;
use crate::wording::some_of;

impl MapBuilder {
    pub fn add_deployments(&mut self, installs: &Installs, component: &Component) {
        for deployment in installs.deployments_of(component).into_iter().unique_by(|deployment| deployment.at.clone()) {
            self.cite(Role::Manifest, deployment.at.clone(), format!("deployed by {}", deployment.label()));
        }
    }

    /// Each argument of a deployment in which `describe` finds something to say. It is given the flag and its value.
    pub fn add_arguments(
        &mut self,
        installs: &Installs,
        component: &Component,
        describe: impl Fn(&str, &str) -> Option<String>,
    ) -> bool {
        let mut is_found = false;
        for deployment in installs.deployments_of(component) {
            for mention in CommandLine::without_table(&deployment.arguments).mentions {
                if let Some(what) = describe(&mention.flag.replace('_', "-"), mention.value) {
                    let at = deployment.arguments[mention.index].at.clone();
                    self.cite(Role::Manifest, at, format!("{} {what}", deployment.install.method));
                    is_found = true;
                }
            }
        }
        is_found
    }

    /// Who the component is on each server that `calls` go to, and the rules that grant them where it is restricted.
    pub fn add_identities(&mut self, installs: &Installs, component: &Component, calls: &[&ApiCallFact]) {
        for identity in installs
            .identities_of(component)
            .into_iter()
            .filter(|identity| !matches!(identity.who, Who::Supplied | Who::Nobody))
        {
            let (calls, method, server) = (
                calls.iter().copied().filter(|call| call.server == Some(identity.server)).collect_vec(),
                &identity.method,
                identity.server,
            );
            let label = format!("{method}: {} on the {server} server", identity.who);
            match identity.allows("*", "*", "*") {
                _ if calls.is_empty() => {}
                Access::Unrestricted => {
                    self.cite(Role::Rbac, identity.at.clone(), format!("{label}, which RBAC does not restrict"))
                }
                Access::Granted(_) => self.cite(
                    Role::Rbac,
                    identity.grants.first().map_or(&identity.at, |grant| &grant.at).clone(),
                    format!("{label}, which may do anything"),
                ),
                _ => {
                    self.cite(Role::Rbac, identity.at.clone(), format!("{label}, which is restricted"));
                    let verdicts = calls.iter().map(|call| (identity.verdict_on(&[call]), *call));
                    let by_rule = verdicts
                        .filter(|(verdict, _)| verdict.status != Status::Unknown)
                        .into_group_map_by(|(verdict, _)| (verdict.status == Status::Denied, verdict.at.clone()));
                    for ((is_denied, at), calls) in by_rule.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
                        let what = some_of(
                            calls.iter().map(|(_, call)| format!("{} `{}`", call.verb, call.resource.path())),
                            4,
                        );
                        self.cite(
                            Role::Rbac,
                            at,
                            format!("{method} {} {what}", if is_denied { "does not grant" } else { "grants" }),
                        );
                    }
                }
            }
        }
    }
}
