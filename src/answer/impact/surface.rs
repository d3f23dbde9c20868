//! What users and operators can see of a build, and how that changed.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::gates;
use crate::model::Checkout;
use crate::model::api::storage::Storage;
use crate::model::controller::event::Event;
use crate::model::controller::metric::Metric;
use crate::model::controller::run::Run;
use crate::model::facts::StartKind;
use crate::model::facts::listings::Listings;
use crate::model::process::argument::CommandLine;
use crate::model::process::component::Component;
use crate::source::{Citation, Unresolved};
use crate::wording::some_of;

/// A component, a kind and a name.
type Key = (String, String, String);

#[derive(Default, Serialize, Deserialize)]
pub struct Surface {
    entries: BTreeMap<Key, Entry>,
    /// By component and kind, why there may be further entries.
    gaps: BTreeMap<(String, String), Unresolved>,
}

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

/// Stands before the server in the name of an API call.
const ON_THE: &str = " on the ";

/// The kinds that are found by running a component.
const OF_RUNS: [&str; 4] = ["api-call", "metric", "event-reason", "storage"];

impl Surface {
    fn add(&mut self, component: &str, kind: &str, name: String, entry: Entry) {
        self.entries.entry((component.to_owned(), kind.to_owned(), name)).or_insert(entry);
    }

    fn name(&mut self, component: &str, kind: &str, name: String, at: Citation) {
        self.add(component, kind, name, Entry { default: None, detail: String::new(), at });
    }

    fn leave_open(&mut self, component: &str, kinds: &[&str], gaps: impl IntoIterator<Item = Unresolved>) {
        let Some(gap) = gaps.into_iter().next() else { return };
        for kind in kinds {
            self.gaps.entry((component.to_owned(), (*kind).to_owned())).or_insert(gap.clone());
        }
    }

    /// The same API call, to a server that is not known.
    fn vaguer_than(&self, (component, kind, name): &Key) -> Option<Unresolved> {
        let (call, _) = name.split_once(ON_THE).filter(|_| kind == "api-call")?;
        let vague = self.entries.get(&(component.clone(), kind.clone(), call.to_owned()))?;
        Some(Unresolved::new(vague.at.clone(), "which server this call goes to is not known"))
    }

    pub fn extend(&mut self, other: Self) {
        other.entries.into_iter().for_each(|((component, kind, name), entry)| self.add(&component, &kind, name, entry));
        other.gaps.into_iter().for_each(|((component, kind), gap)| self.leave_open(&component, &[&kind], [gap]));
    }

    pub fn of_part(run: &mut Run) -> Self {
        let (mut surface, component) = (Self::default(), &run.component.name);
        for call in run.api_calls().into_iter().filter(|call| !call.resource.is_any()) {
            let server = call.server.map(|server| format!("{ON_THE}{server} server")).unwrap_or_default();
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
        surface.leave_open(component, &["storage"], Storage::gaps(run.machine, run.record));
        surface.leave_open(component, &OF_RUNS, run.unresolved());
        surface
    }

    pub fn of_checkout(checkout: &Checkout) -> Self {
        let of_component = |component: &Component| {
            let mut surface = Self::default();
            surface.add_installs(checkout, component);
            surface.add_plugins(checkout, component);
            let built = Listings::gather(checkout, component).map(|found| surface.add_listings(&component.name, found));
            surface.leave_open(&component.name, &[&["flag", "gate", "controller"], &OF_RUNS[..]].concat(), built.err());
            surface
        };
        checkout.components.par_iter().with_max_len(1).map(of_component).reduce(Self::default, |mut all, part| {
            all.extend(part);
            all
        })
    }

    fn add_listings(&mut self, name: &str, Listings { flags, gates, controllers }: Listings) {
        for flag in flags.entries {
            let detail = flag.type_name.unwrap_or_default() + if flag.is_deprecated { ", deprecated" } else { "" };
            self.add(name, "flag", flag.name, Entry { default: flag.default, detail, at: flag.at });
        }
        self.leave_open(name, &["flag"], flags.gaps);
        for gate in gates.entries {
            let (default, detail) = (switch(gate.default), gate.stage.unwrap_or_default());
            self.add(name, "gate", gate.name, Entry { default, detail, at: gate.at });
        }
        self.leave_open(name, &["gate"], gates.gaps);
        let Some(controllers) = controllers else { return };
        for found in
            controllers.entries.into_iter().filter(|found| matches!(found.start.kind, StartKind::Registered { .. }))
        {
            let detail = needs(&found.start.needs.iter().map(ToString::to_string).collect_vec());
            self.add(
                name,
                "controller",
                found.name,
                Entry { default: switch(found.by_default.is_on()), detail, at: found.start.at },
            );
        }
        self.leave_open(name, &["controller"], controllers.gaps);
    }

    fn add_plugins(&mut self, checkout: &Checkout, component: &Component) {
        let listed = crate::karmada::plugin::list(checkout, component);
        for plugin in listed.plugins {
            let entry = Entry { default: None, detail: needs(&plugin.gates), at: plugin.at };
            self.add(&component.name, "plugin", plugin.name, entry);
        }
        self.leave_open(&component.name, &["plugin"], listed.gaps);
    }

    fn add_installs(&mut self, checkout: &Checkout, component: &Component) {
        let (installs, name) = (checkout.installs(), &component.name);
        for deployment in installs.deployments_of(component) {
            for mention in CommandLine::without_table(&deployment.arguments).mentions {
                let at = deployment.arguments[mention.index].at.clone();
                let entry = Entry { default: None, detail: mention.value.to_owned(), at };
                self.add(name, "argument", format!("{} in {}", mention.written, deployment.install.method), entry);
            }
        }

        for identity in installs.identities_of(component) {
            for rule in identity.rules() {
                for (resource, verb) in
                    rule.resources.iter().chain(&rule.non_resource_urls).cartesian_product(&rule.verbs)
                {
                    self.name(name, "rbac-rule", format!("{verb} {resource} in {}", identity.method), rule.at.clone());
                }
            }
        }
    }
}

fn switch(is_on: Option<bool>) -> Option<String> {
    is_on.map(|_| gates::on_or_off(is_on).to_owned())
}

fn needs(conditions: &[String]) -> String {
    if conditions.is_empty() { "needs nothing".to_owned() } else { format!("needs {}", conditions.join(" and ")) }
}

/// Incompatible ones first. What may only seem to differ, because one side is not all known, is unresolved instead.
pub fn differences(old: &Surface, new: &Surface) -> (Vec<Difference>, Vec<Unresolved>) {
    let keys = old.entries.keys().merge(new.entries.keys()).dedup();
    let (mut sure, mut doubts) = (Vec::new(), BTreeMap::new());
    for (key, found) in keys.filter_map(|key| Some((key, Difference::between(key, old, new)?))) {
        match doubt(key, old, new) {
            Some(Unresolved { at, what }) => {
                doubts.entry((found.component, found.kind, what)).or_insert((at, Vec::new())).1.push(found.name)
            }
            None => sure.push(found),
        }
    }

    sure.sort_by_key(|found| {
        (!found.incompatible, INTERNAL.contains(&&*found.kind), found.kind.clone(), found.name.clone())
    });
    let unresolved = doubts.into_iter().map(|((component, kind, why), (at, names))| {
        let names = some_of(names.iter().map(|name| format!("`{name}`")), 3);
        Unresolved::new(at, format!("whether the {kind} {names} of {component} changed is not known: {why}"))
    });
    (sure, unresolved.collect())
}

/// Why an entry that is not the same on both sides may be so all the same.
fn doubt(key: &Key, old: &Surface, new: &Surface) -> Option<Unresolved> {
    let kind = (key.0.clone(), key.1.clone());
    match (old.entries.get(key), new.entries.get(key)) {
        (_, None) => new.gaps.get(&kind).cloned().or_else(|| new.vaguer_than(key)),
        (None, _) => old.gaps.get(&kind).map(|gap| gap.elsewhere("the base")),
        (Some(before), Some(after)) => (before.default.is_some() != after.default.is_some())
            .then(|| Unresolved::new(after.at.clone(), "its default is known on one side only")),
    }
}

impl Difference {
    fn between(key: &Key, old: &Surface, new: &Surface) -> Option<Self> {
        let (before, after) = (old.entries.get(key), new.entries.get(key));
        let (change, detail) = match (before, after) {
            (None, Some(after)) => {
                ("added", after.default.iter().map(|default| format!("default {}", shown(default))).collect())
            }
            (Some(_), None) => ("removed", String::new()),
            (Some(before), Some(after)) if before.default != after.default => (
                "default-changed",
                before.default.iter().chain(&after.default).map(|default| shown(default)).join(" to "),
            ),
            (Some(before), Some(after)) if before.detail != after.detail => {
                ("changed", format!("{} to {}", shown(&before.detail), shown(&after.detail)))
            }
            _ => return None,
        };

        let (component, kind, name) = key.clone();
        let incompatible = !INTERNAL.contains(&&*kind) && matches!(change, "removed" | "default-changed");
        let (at, base_at) =
            (after.map(|entry| entry.at.clone()), before.filter(|_| after.is_none()).map(|entry| entry.at.clone()));
        Some(Self { component, kind, name, change, detail, incompatible, at, base_at })
    }
}

fn shown(text: &str) -> String {
    format!("`{}`", if text.is_empty() { "\"\"" } else { text })
}
