//! How a controller is registered and started, what it watches, and what is injected into it.

use itertools::Itertools;

use super::Drawing;
use crate::answer::effect_words::filter_words;
use crate::answer::map::Role;
use crate::model::controller::ByDefault;
use crate::model::controller::watch::Relation;
use crate::model::facts::details::{Injection, PredicateFact, PredicateOrigin};
use crate::model::facts::{Leadership, Passage, ReconcilerFact, StartFact, StartKind, WatchFact, WatchSource};
use crate::model::profile::SyncModeReason;
use crate::wording::{excerpt, when};

impl Drawing<'_> {
    pub(super) fn registration(&mut self) {
        let StartFact { kind, at, needs } = &self.facts.start;
        match kind {
            StartKind::Registered { .. } => {
                self.rows.cite(Role::Registration, at.clone(), format!("registered as `{}`", self.name));
                self.default();
            }
            StartKind::Unregistered { deciding_flags, .. } => {
                let flags = deciding_flags.iter().map(|flag| format!("--{flag} asks for it"));
                let conditions = when(needs.iter().map(ToString::to_string).chain(flags));
                let label = match self.component.profile.found {
                    Some(_) => format!("handed to the manager{conditions}"),
                    None => format!("started outside the registry{conditions}, whatever --controllers says"),
                };
                self.rows.cite(Role::Registration, at.clone(), label);
            }
            StartKind::Process => {}
        }

        if let Some(initializer) = self.facts.start.initializer() {
            let only = if needs.is_empty() { "" } else { ", which starts it only" };
            let label = format!("initializer `{}`{only}", initializer.local_name());
            self.rows.cite_when(Role::Initializer, initializer.at.clone(), label, needs.clone());
        }

        if let Some(mode) = &self.facts.sync_mode {
            let why = match mode.reason {
                SyncModeReason::Registers => "the component registers its own cluster so",
                SyncModeReason::Filters => "its predicate lets no others through",
            };
            self.rows.cite(Role::SyncMode, mode.at.clone(), format!("serves {} clusters: {why}", mode.name));
        }
    }

    fn default(&mut self) {
        let (at, label) = match &self.anatomy.by_default {
            ByDefault::On => (None, "on by default"),
            ByDefault::Off(entry) => (entry.as_ref(), "off by default: `*` leaves it out"),
            ByDefault::Unknown(at) => (Some(at), "whether it is on by default is not known"),
        };
        self.rows.cite(Role::Default, at.unwrap_or(&self.facts.start.at).clone(), label);
    }

    pub(super) fn reconcilers(&mut self) {
        for reconciler in &self.facts.reconcilers {
            self.reconciler(reconciler);
            self.leadership(reconciler);
        }
    }

    fn reconciler(&mut self, reconciler: &ReconcilerFact) {
        let name = reconciler.type_name();
        if let Some(own_type) = &reconciler.own_type
            && !self.rows.places(Role::Reconciler).contains(&own_type.at)
        {
            let label = format!("{} `{name}`", if reconciler.reconciles { "reconciler" } else { "runnable" });
            self.rows.cite_when(Role::Reconciler, own_type.at.clone(), label, reconciler.conditions.clone());
        }

        let logs_as =
            reconciler.runtime_name.as_ref().map(|name| format!(", which logs as `{name}`")).unwrap_or_default();
        let (at, what) = match &reconciler.entry {
            Some(entry) => (&entry.at, format!("`{}`", entry.local_name())),
            None => (&reconciler.at, format!("`{name}` is handed to the manager")),
        };
        self.rows.cite(Role::Reconciler, at.clone(), what + &logs_as);
    }

    fn leadership(&mut self, reconciler: &ReconcilerFact) {
        let (name, handover) = (reconciler.type_name(), &reconciler.at);
        let (at, label) = match &reconciler.leadership {
            Leadership::Needed { manager, switches } => {
                (manager, format!("needs leadership{}", when(switches.iter().map(|input| format!("{input}=true")))))
            }
            Leadership::EveryReplica => (handover, format!("`{name}` runs in every replica")),
            Leadership::DecidedAtRunTime => {
                (handover, format!("`{name}` decides at run time whether it needs leadership"))
            }
        };
        self.rows.cite(Role::Leadership, at.clone(), label);
    }

    pub(super) fn watches(&mut self) {
        for watch in &self.facts.watches {
            let filters = watch.telling_filters();
            let is_filtered = filters.values().any(|filter| filter.passage != Passage::Always);
            let events = if is_filtered { format!(" {}", filter_words(&filters)) } else { String::new() };

            if let WatchSource::Informer { own_places, .. } = &watch.source {
                let label = format!("watches {} through an informer{events}", informer_kinds(watch));
                own_places.iter().for_each(|at| self.rows.cite(Role::Watch, at.clone(), &label));
                continue;
            }

            let verb = match watch.relation {
                Relation::Reconciles => "reconciles",
                Relation::Owns => "owns",
                Relation::Watches => "watches",
            };
            let label = format!("{verb} {}{events}", source_name(&watch.source));
            self.rows.cite_when(Role::Watch, watch.at.clone(), label, watch.conditions.clone());
        }
    }

    pub(super) fn predicates(&mut self) {
        for PredicateFact { filters, handovers, origin, .. } in &self.anatomy.predicates {
            for (at, source) in handovers {
                self.rows.cite(Role::Predicate, at.clone(), format!("injects {}", excerpt(source)));
            }

            let (at, name) = match origin {
                Some(PredicateOrigin::OwnType(found) | PredicateOrigin::SharedFunction(found)) => {
                    (&found.at, found.qualified_name())
                }
                Some(PredicateOrigin::Library { name, at }) => {
                    (at, format!("predicate.{}", name.as_deref().unwrap_or("Predicate")))
                }
                None => continue,
            };
            let filtered = filters.as_ref().map_or("every watch", source_name);
            self.rows.cite(Role::Predicate, at.clone(), format!("`{name}` filters {filtered}"));
        }
    }

    pub(super) fn injections(&mut self) {
        for injection in &self.anatomy.injections {
            match injection {
                Injection::ContextField { field, source, at } => {
                    self.rows.cite(
                        Role::Context,
                        at.clone(),
                        format!("context field `{field}`, from {}", excerpt(source)),
                    );
                }
                Injection::Function { function, handovers } => {
                    let name = function.qualified_name();
                    handovers
                        .iter()
                        .for_each(|at| self.rows.cite(Role::Injected, at.clone(), format!("injects `{name}`")));
                    self.rows.cite(Role::Injected, function.at.clone(), format!("injected function `{name}`"));
                }
            }
        }
    }
}

fn source_name(source: &WatchSource) -> &str {
    match source {
        WatchSource::Kind(name) => name,
        WatchSource::Channel => "a channel",
        WatchSource::Other | WatchSource::Informer { .. } => "a source that is not a known kind",
    }
}

fn informer_kinds(watch: &WatchFact) -> String {
    match watch.kinds().join(", ") {
        _ if watch.feeds.is_empty() => "kinds that are not known".to_owned(),
        named if named.is_empty() => "kinds chosen at run time".to_owned(),
        named => named,
    }
}
