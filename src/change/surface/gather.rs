//! Gathers one side's surface from its facts, its listings and its manifests.

use itertools::Itertools;
use rayon::prelude::*;

use super::{Attributes, DefaultValue, EntryKind, EntryScope, Key, Surface, SurfaceEntry};
use crate::karmada::plugin;
use crate::model::Checkout;
use crate::model::facts::listings::{FlagFact, GateFact, ListedController, Listing, Listings};
use crate::model::facts::{FactKind, Facts};
use crate::model::install::Installs;
use crate::model::process::argument::CommandLine;
use crate::model::process::component::Component;
use crate::model::survey::Part;
use crate::source::{Citation, Unresolved};

impl Surface {
    /// All but the facts of the parts, so that this can be done while those are run.
    pub fn without_facts(checkout: &Checkout) -> Self {
        let components = checkout.components.par_iter().with_max_len(1);
        let each: Vec<_> = components.map(|component| Self::of_component(checkout, component)).collect();

        let mut all = Self::default();
        for surface in each {
            all.entries.extend(surface.entries);
            all.gaps.extend(surface.gaps);
        }
        all
    }

    pub fn add_facts(&mut self, parts: &[Part<Facts>]) {
        for Part { component, found: facts, .. } in parts {
            let mut surface = SurfaceRecorder { surface: self, component };

            for fact in facts.named() {
                let scope = fact.server.map_or(EntryScope::Anywhere, EntryScope::Server);
                surface.add(EntryKind::Fact(fact.kind), &fact.name, scope, SurfaceEntry::plain(fact.at));
            }
            surface
                .add_metrics(facts, parts.iter().filter(|part| part.component == *component).map(|part| &part.found));
            for &kind in FactKind::NAMED {
                surface.leave_open(EntryKind::Fact(kind), facts.blind_spot(kind).or(facts.gaps.first()));
            }
        }
    }

    fn of_component(checkout: &Checkout, component: &Component) -> Self {
        let mut all = Self::default();
        let mut surface = SurfaceRecorder { surface: &mut all, component: &component.name };

        surface.add_arguments(checkout.installs(), component);
        surface.add_rbac_rules(checkout.installs(), component);
        surface.add_plugins(plugin::list(checkout, component));

        match Listings::gather(checkout, component) {
            Ok(Listings { flags, gates, controllers }) => {
                surface.add_flags(flags);
                surface.add_gates(gates);
                controllers.into_iter().for_each(|listing| surface.add_controllers(listing));
            }
            // A command that cannot be built cannot be run either.
            Err(why) => {
                let kinds = FactKind::NAMED.iter().copied().map(EntryKind::Fact).chain(EntryKind::IN_HELP);
                kinds.for_each(|kind| surface.leave_open(kind, Some(&why)));
            }
        }
        all
    }
}

impl SurfaceEntry {
    fn plain(at: Citation) -> Self {
        Self { default: None, attributes: Attributes::None, at }
    }
}

/// Adds to one component's share of a surface. Of two entries with one key, or two gaps of one kind, the first stays.
struct SurfaceRecorder<'r> {
    surface: &'r mut Surface,
    component: &'r str,
}

impl SurfaceRecorder<'_> {
    fn add(&mut self, kind: EntryKind, name: &str, scope: EntryScope, entry: SurfaceEntry) {
        let key = Key { component: self.component.to_owned(), kind, name: name.to_owned(), scope };
        self.surface.entries.entry(key).or_insert(entry);
    }

    fn leave_open(&mut self, kind: EntryKind, why: Option<&Unresolved>) {
        if let Some(why) = why {
            self.surface.gaps.entry((self.component.to_owned(), kind)).or_insert_with(|| why.clone());
        }
    }

    /// Those that one of the component's `parts` writes. Nobody sees one that is never registered.
    fn add_metrics<'f>(&mut self, writer: &Facts, parts: impl Iterator<Item = &'f Facts> + Clone) {
        let may_register_any = parts.clone().any(|part| part.blind_spot(FactKind::MetricRegistration).is_some());
        for metric in writer.metrics.iter().filter(|metric| may_register_any || metric.is_registered_in(parts.clone()))
        {
            let Some(name) = &metric.name else { continue };
            let attributes = Attributes::Metric { labels: metric.labels.clone() };
            let entry = SurfaceEntry { default: None, attributes, at: metric.definition.clone() };
            self.add(EntryKind::Fact(FactKind::Metric), name, EntryScope::Anywhere, entry);
        }
    }

    fn add_flags(&mut self, listing: Listing<FlagFact>) {
        for FlagFact { name, default, type_name, is_deprecated, at, .. } in listing.entries {
            let (default, attributes) =
                (default.map(DefaultValue::Text), Attributes::Flag { type_name, is_deprecated });
            self.add(EntryKind::Flag, &name, EntryScope::Anywhere, SurfaceEntry { default, attributes, at });
        }
        self.leave_open(EntryKind::Flag, listing.gaps.first());
    }

    fn add_gates(&mut self, listing: Listing<GateFact>) {
        for GateFact { name, default, stage, at, .. } in listing.entries {
            let (default, attributes) = (default.map(DefaultValue::Switch), Attributes::Gate { stage });
            self.add(EntryKind::Gate, &name, EntryScope::Anywhere, SurfaceEntry { default, attributes, at });
        }
        self.leave_open(EntryKind::Gate, listing.gaps.first());
    }

    /// Users can name only the controllers of the registry, or without one, those that log under a name.
    fn add_controllers(&mut self, listing: Listing<ListedController>) {
        for ListedController { name, by_default, start, reconcilers, .. } in listing.entries {
            if start.is_registered() || reconcilers.iter().any(|own| own.runtime_name.as_ref() == Some(&name)) {
                let default = by_default.is_on().map(DefaultValue::Switch);
                let entry =
                    SurfaceEntry { default, attributes: Attributes::Controller { needs: start.needs }, at: start.at };
                self.add(EntryKind::Controller, &name, EntryScope::Anywhere, entry);
            }
        }
        self.leave_open(EntryKind::Controller, listing.gaps.first());
    }

    fn add_plugins(&mut self, listing: plugin::PluginListing) {
        for plugin in listing.plugins {
            let entry =
                SurfaceEntry { default: None, attributes: Attributes::Plugin { gates: plugin.gates }, at: plugin.at };
            self.add(EntryKind::Plugin, &plugin.name, EntryScope::Anywhere, entry);
        }
        self.leave_open(EntryKind::Plugin, listing.gaps.first());
    }

    fn add_arguments(&mut self, installs: &Installs, component: &Component) {
        for deployment in installs.deployments_of(component) {
            let scope = EntryScope::Install(deployment.install.method.to_string());

            for mention in CommandLine::without_table(&deployment.arguments).mentions {
                let attributes = Attributes::Argument { value: mention.value.to_owned() };
                let entry =
                    SurfaceEntry { default: None, attributes, at: deployment.arguments[mention.index].at.clone() };
                self.add(EntryKind::Argument, mention.written, scope.clone(), entry);
            }
        }
    }

    fn add_rbac_rules(&mut self, installs: &Installs, component: &Component) {
        for identity in installs.identities_of(component) {
            let scope = EntryScope::Install(identity.method.to_string());

            for rule in identity.rules() {
                let resources = rule.resources.iter().chain(&rule.non_resource_urls);
                for (resource, verb) in resources.cartesian_product(&rule.verbs) {
                    let entry = SurfaceEntry::plain(rule.at.clone());
                    self.add(EntryKind::RbacRule, &format!("{verb} {resource}"), scope.clone(), entry);
                }
            }
        }
    }
}
