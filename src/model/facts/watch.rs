//! What wakes a controller: the watches of its reconcilers, and its informers.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Declared, ObjectKind, Passage, Requirement, Requirements};
use crate::model::api::{ApiCall, Purpose, Resource, Verb};
use crate::model::controller::Start;
use crate::model::controller::run::Run;
use crate::model::controller::wake::{self, EventFilters};
use crate::model::controller::watch::{Relation, Watch};
use crate::model::install::Server;
use crate::program::library::manager::sets_up_watches;
use crate::program::{At, LibraryCall, Shape, Value};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct WatchFact {
    /// Where it is set up. An informer is at the call that gives it a handler, or else where it is asked for.
    pub at: Citation,
    pub relation: Relation,
    pub source: WatchSource,
    /// Beyond what its controller needs.
    pub conditions: Requirements,
    /// Empty for a channel, and where it is not known which informer this is.
    pub feeds: Vec<Feed>,
    /// Empty for an informer that has no handler, and only fills a cache.
    pub filters: EventFilters,
}

#[derive(Serialize, Deserialize)]
pub enum WatchSource {
    /// Objects of the Go type with this name.
    Kind(String),
    Channel,
    /// Another source of controller-runtime's.
    Other,
    Informer {
        /// The last places in the controller's own code on the ways to it.
        own_places: Vec<Citation>,
        /// Those that are named functions.
        handlers: Vec<Declared>,
    },
}

/// The request to an API server from which a watch gets its events.
#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Feed {
    pub resource: Resource,
    pub server: Option<Server>,
    pub at: Citation,
}

impl WatchFact {
    pub(super) fn gather<'a>(run: &mut Run<'_, 'a>, calls: &[ApiCall<'a>]) -> Vec<Self> {
        let is_watch = |call: &&ApiCall| matches!(call.purpose, Purpose::Informer | Purpose::Direct);
        let mut requests = calls.iter().filter(|call| call.verb == Verb::Watch).filter(is_watch).collect_vec();

        let reconcilers = std::mem::take(&mut run.reconcilers);
        let mut all = Vec::new();
        for reconciler in &reconcilers {
            for watch in &reconciler.watches {
                let filters = wake::of_watch(run.machine, watch, &reconciler.filters);
                all.push(Self::of_reconciler(run, watch, &requests, filters));
            }
        }
        run.reconcilers = reconcilers;

        let of_reconcilers = run.reconcilers.iter().flat_map(|reconciler| &reconciler.watches).collect_vec();
        requests.retain(|call| of_reconcilers.iter().all(|watch| !watch.makes(call)));
        if matches!(run.controller.start, Start::Process) {
            // The command builds some controllers' watches itself, and those are the controllers' own.
            requests.retain(|call| !sets_up_watches(call.term.root()));
        }

        all.extend(informers(run, requests));
        all
    }

    fn of_reconciler<'a>(
        run: &Run<'_, 'a>,
        watch: &Watch<'a>,
        requests: &[&ApiCall<'a>],
        filters: EventFilters,
    ) -> Self {
        Self {
            at: watch.at.site.cite(),
            relation: watch.relation,
            source: WatchSource::from(watch),
            conditions: Requirement::all(run.conditions_at(watch.at)),
            feeds: feeds(requests.iter().copied().filter(|call| watch.makes(call))),
            filters,
        }
    }

    fn of_informer<'a>(run: &Run<'_, 'a>, at: At<'a>, feeds: Vec<Feed>, handlers: Vec<Declared>) -> Self {
        let own_places = run.own_places_leading_to(at).iter().map(|place| place.site.cite()).collect();
        Self {
            at: at.site.cite(),
            relation: Relation::Watches,
            source: WatchSource::Informer { own_places, handlers },
            conditions: Requirement::all(run.conditions_at(at)),
            feeds,
            filters: EventFilters::new(),
        }
    }

    /// In an informer's handler, a condition of which nothing is known is mostly a check for an error, and is left out.
    pub fn telling_filters(&self) -> EventFilters {
        let mut filters = self.filters.clone();
        for filter in filters.values_mut().filter(|_| matches!(self.source, WatchSource::Informer { .. })) {
            if filter.passage == Passage::Sometimes && filter.subjects().next().is_none() {
                filter.passage = Passage::Always;
            }
        }
        filters
    }

    /// `*` for a channel, and where its kind is not known.
    pub fn object_kinds(&self) -> impl Iterator<Item = ObjectKind> {
        let known = self.feeds.iter().map(|feed| ObjectKind::from(&feed.resource)).unique();
        known.chain(self.feeds.is_empty().then(ObjectKind::any))
    }

    /// The kinds that it is known to get, or their plurals.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        let known = self.feeds.iter().map(|feed| &feed.resource).filter(|resource| !resource.is_any()).unique();
        known.map(|resource| resource.kind.as_deref().unwrap_or(&resource.name))
    }
}

impl From<&Watch<'_>> for WatchSource {
    fn from(watch: &Watch) -> Self {
        match watch.kind {
            Some(kind) => Self::Kind(kind.name.to_owned()),
            None if watch.is_channel => Self::Channel,
            None => Self::Other,
        }
    }
}

/// One for each call that adds a handler, and one for each further resource that is watched.
fn informers<'a>(run: &mut Run<'_, 'a>, requests: Vec<&ApiCall<'a>>) -> Vec<WatchFact> {
    let mut all = Vec::new();
    for call in run.record.library_calls.iter().filter(|call| call.term.name.starts_with("AddEventHandler")) {
        let (feeds, handlers) = (feeds_of_handler(run, call, &requests), named_handlers(run, call));
        let filters = wake::of_informer(run.machine, call);
        all.push(WatchFact { filters, ..WatchFact::of_informer(run, call.at(), feeds, handlers) });
    }

    for request in requests.into_iter().filter(|request| !request.resource.is_any()) {
        let feed = Feed::from(request);
        match all.iter_mut().find(|known| known.feeds.iter().any(|other| other.resource == feed.resource)) {
            Some(known) if known.feeds.contains(&feed) => {}
            Some(known) => known.feeds.push(feed),
            None => all.push(WatchFact::of_informer(run, request.at, vec![feed], Vec::new())),
        }
    }
    all
}

/// The requests of the calls that made the informer to which a handler is added.
fn feeds_of_handler<'a>(run: &Run<'_, 'a>, call: &LibraryCall<'a>, requests: &[&ApiCall<'a>]) -> Vec<Feed> {
    let origins = call.term.chain().filter_map(|term| run.record.origin_of(Value::new(Shape::Foreign(term))));
    let origins = origins.map(|at| (at.site, at.context.activation)).collect_vec();

    feeds(
        requests.iter().copied().filter(|request| origins.contains(&(request.at.site, request.at.context.activation))),
    )
}

fn named_handlers<'a>(run: &mut Run<'_, 'a>, call: &LibraryCall<'a>) -> Vec<Declared> {
    let handlers = run.machine.callbacks_of(call.at(), call.term).into_iter().filter_map(Value::function);
    handlers.filter(|handler| !handler.is_literal()).map(|handler| handler.symbol.into()).collect()
}

fn feeds<'c, 'a: 'c>(requests: impl Iterator<Item = &'c ApiCall<'a>>) -> Vec<Feed> {
    requests.map(Feed::from).dedup().collect()
}

impl From<&ApiCall<'_>> for Feed {
    fn from(call: &ApiCall) -> Self {
        Self { resource: call.resource.clone(), server: call.server, at: call.at.site.cite() }
    }
}
