//! What users and operators can see of a build, and how that changed.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Checkout, controllers, flags, gates, plugins};
use crate::model::command::{Depth, LibraryFlags};
use crate::model::event::Event;
use crate::model::metric::Metric;
use crate::model::run::Run;
use crate::model::search::Storage;
use crate::source::Citation;

/// By component, kind and name.
#[derive(Default, Serialize, Deserialize)]
pub struct Surface(BTreeMap<(String, String, String), Entry>);

#[derive(Serialize, Deserialize)]
struct Entry {
    default: Option<String>,
    /// What else is said of it, such as a gate's stage.
    detail: String,
    at: Citation,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SurfaceDifference")]
pub struct Difference {
    pub component: String,
    pub kind: String,
    pub name: String,
    /// `added`, `removed`, `default-changed`, or `changed` for anything else.
    pub change: &'static str,
    pub detail: String,
    /// Whether a command line, dashboard or client that worked before may stop working, or behave otherwise.
    pub incompatible: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Citation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_at: Option<Citation>,
}

/// The kinds that nobody outside relies on.
const INTERNAL: [&str; 3] = ["api-call", "argument", "rbac-rule"];

impl Surface {
    fn add(&mut self, component: &str, kind: &str, name: String, entry: Entry) {
        self.0.entry((component.to_owned(), kind.to_owned(), name)).or_insert(entry);
    }

    fn name(&mut self, component: &str, kind: &str, name: String, at: Citation) {
        self.add(component, kind, name, Entry { default: None, detail: String::new(), at });
    }

    pub fn extend(&mut self, other: Self) {
        other.0.into_iter().for_each(|((component, kind, name), entry)| self.add(&component, &kind, name, entry));
    }

    pub fn of_part(run: &mut Run) -> Self {
        let (mut surface, component) = (Self::default(), &run.component.name);
        for call in run.api_calls().into_iter().filter(|call| !call.resource.is_any()) {
            let server = call.server.map(|server| format!(" on the {server} server")).unwrap_or_default();
            surface.name(
                component,
                "api-call",
                format!("{} {}{server}", call.verb, call.resource.path()),
                call.at.site.cite(),
            );
        }
        for (metric, _) in Metric::written_in(run.record, &run.graph) {
            metric
                .name(run.machine)
                .into_iter()
                .for_each(|name| surface.name(component, "metric", name, metric.site().cite()));
        }
        for event in Event::all(run.machine.arena, run.record) {
            event.reason.into_iter().for_each(|reason| {
                surface.name(component, "event-reason", reason.text.to_owned(), event.at.site.cite())
            });
        }
        for storage in Storage::all(run.machine, run.record) {
            surface.name(component, "storage", storage.key.to_owned(), storage.site.cite());
        }
        surface
    }

    pub fn of_checkout(checkout: &Checkout) -> Self {
        let switch = |is_on| Some(gates::on_or_off(is_on).to_owned());
        let needs = |conditions: &[String]| {
            if conditions.is_empty() {
                "needs nothing".to_owned()
            } else {
                format!("needs {}", conditions.join(" and "))
            }
        };
        let parts = checkout.with_commands(
            &checkout.components.iter().collect_vec(),
            Depth::Wiring,
            LibraryFlags::Skip,
            |mut command| {
                let (mut surface, component, installs) = (Self::default(), command.component, checkout.installs());
                let name = &component.name;
                for flag in flags::list(&mut command) {
                    let detail = format!(
                        "{}{}",
                        flag.type_name.unwrap_or_default(),
                        if flag.deprecated { ", deprecated" } else { "" }
                    );
                    surface.add(name, "flag", flag.name, Entry { default: flag.default, detail, at: flag.at });
                }
                for gate in gates::list(&mut command) {
                    surface.add(
                        name,
                        "gate",
                        gate.name,
                        Entry { default: switch(gate.default), detail: gate.stage.unwrap_or_default(), at: gate.at },
                    );
                }
                for plugin in plugins::list(checkout, component) {
                    surface.add(
                        name,
                        "plugin",
                        plugin.name,
                        Entry { default: None, detail: needs(&plugin.gates), at: plugin.at },
                    );
                }
                let registered = component
                    .may_have_controllers(checkout.program)
                    .then(|| controllers::list(checkout, command).controllers);
                for row in registered.into_iter().flatten() {
                    surface.add(
                        name,
                        "controller",
                        row.name,
                        Entry {
                            default: switch(row.disabled_by_default.map(|is_off| !is_off)),
                            detail: needs(&row.conditions),
                            at: row.at,
                        },
                    );
                }
                for deployment in installs.deployments_of(component) {
                    for word in deployment.arguments.iter().filter(|word| word.text.starts_with('-')) {
                        let (flag, value) = word.text.split_once('=').unwrap_or((&word.text, ""));
                        surface.add(
                            name,
                            "argument",
                            format!("{flag} in {}", deployment.install.method),
                            Entry { default: None, detail: value.to_owned(), at: word.at.clone() },
                        );
                    }
                }
                for identity in installs.identities_of(component) {
                    for rule in identity.rules() {
                        let grants =
                            rule.resources.iter().chain(&rule.non_resource_urls).cartesian_product(&rule.verbs);
                        grants.for_each(|(resource, verb)| {
                            surface.name(
                                name,
                                "rbac-rule",
                                format!("{verb} {resource} in {}", identity.method),
                                rule.at.clone(),
                            )
                        });
                    }
                }
                surface
            },
        );
        parts.into_iter().fold(Self::default(), |mut all, part| {
            all.extend(part);
            all
        })
    }
}

/// Incompatible ones first.
pub fn differences(old: &Surface, new: &Surface) -> Vec<Difference> {
    let difference = |key: &(String, String, String)| {
        let shown = |text: Option<&str>| {
            format!("`{}`", text.map_or("unknown", |text| if text.is_empty() { "\"\"" } else { text }))
        };
        let (before, after) = (old.0.get(key), new.0.get(key));
        let (change, detail) = match (before, after) {
            (None, Some(after)) => (
                "added",
                after.default.as_deref().map(|default| format!("default {}", shown(Some(default)))).unwrap_or_default(),
            ),
            (Some(_), None) => ("removed", String::new()),
            (Some(before), Some(after)) if before.default != after.default => (
                "default-changed",
                format!("{} to {}", shown(before.default.as_deref()), shown(after.default.as_deref())),
            ),
            (Some(before), Some(after)) if before.detail != after.detail => {
                ("changed", format!("{} to {}", shown(Some(&before.detail)), shown(Some(&after.detail))))
            }
            _ => return None,
        };
        let (component, kind, name) = key.clone();
        let incompatible = !INTERNAL.contains(&&*kind) && matches!(change, "removed" | "default-changed");
        let (at, base_at) =
            (after.map(|entry| entry.at.clone()), before.filter(|_| after.is_none()).map(|entry| entry.at.clone()));
        Some(Difference { component, kind, name, change, detail, incompatible, at, base_at })
    };
    let all = old.0.keys().merge(new.0.keys()).dedup().filter_map(difference);
    all.sorted_by_key(|found| {
        (!found.incompatible, INTERNAL.contains(&&*found.kind), found.kind.clone(), found.name.clone())
    })
    .collect()
}
