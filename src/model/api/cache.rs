//! The cache of controller-runtime's manager: what it lists and watches, and which reads pass it by.

use itertools::Itertools;

use super::Resource;
use super::objects::namespaces;
use crate::model::controller::run::Run;
use crate::model::install::{Extent, Objects};
use crate::program::library::manager::is_manager;
use crate::program::{Machine, Shape, Value};

pub struct ManagerCache {
    objects: Objects,
    /// The kinds that have options of their own.
    set_apart: Vec<Resource>,
    /// The kinds that the manager's client reads from the server.
    disabled_for: Vec<Resource>,
    holds_unstructured: bool,
}

impl ManagerCache {
    pub fn of_process(run: &mut Run) -> Self {
        let managers = run.library_calls_since_start().filter(|term| is_manager(Value::new(Shape::Foreign(term))));
        let only = managers.unique_by(|term| term.site).exactly_one().ok();

        match only.map(|manager| manager.arg(1)) {
            Some(options) if matches!(options.shape, Shape::Struct(_) | Shape::Zero) => {
                Self::with(run.machine, options)
            }
            _ => Self {
                objects: Objects::unknown(),
                set_apart: Vec::new(),
                disabled_for: Vec::new(),
                holds_unstructured: false,
            },
        }
    }

    /// Before controller-runtime 0.15, these options stood among the manager's own.
    fn with<'a>(machine: &mut Machine<'a>, options: Value<'a>) -> Self {
        let cache = options.field("Cache").unwrap_or(Value::NIL);
        let client = options.field("Client").and_then(|client| client.field("Cache"));
        let client = client.map_or(Value::NIL, |reads| machine.pointee(reads));

        let own_options = cache.field("ByObject").map_or(&[][..], |table| machine.items(table));
        let disabled = client.field("DisableFor").or(options.field("ClientDisableCacheFor"));
        let disabled = disabled.map_or(&[][..], |list| machine.items(list));
        Self {
            objects: held_objects(machine, options, cache),
            set_apart: own_options
                .iter()
                .filter_map(|item| item.key)
                .flat_map(|key| Resource::of_object(machine, *key))
                .collect(),
            disabled_for: disabled.iter().flat_map(|item| Resource::of_object(machine, item.value)).collect(),
            holds_unstructured: client.field("Unstructured").and_then(Value::as_bool) == Some(true),
        }
    }

    /// The same resource, for the objects of it that the cache holds.
    pub fn holding(&self, resource: Resource) -> Resource {
        let is_set_apart = self.set_apart.iter().any(|other| other.is_any() || other.is_same_kind(&resource));
        resource.for_objects(&if is_set_apart { Objects::unknown() } else { self.objects.clone() })
    }

    pub fn serves(&self, resource: &Resource, is_unstructured: bool) -> bool {
        (self.holds_unstructured || !is_unstructured)
            && !self.disabled_for.iter().any(|other| other.is_same_kind(resource))
    }
}

fn held_objects<'a>(machine: &Machine<'a>, options: Value<'a>, cache: Value<'a>) -> Objects {
    if !matches!(cache.shape, Shape::Struct(_) | Shape::Zero) {
        return Objects::unknown();
    }

    let namespace = match (cache.field("DefaultNamespaces").or(cache.field("Namespaces")), options.field("Namespace")) {
        (Some(several), _) => match machine.content(several).as_items() {
            Some(items) if items.iter().all(|item| item.is_sure) => {
                namespaces(machine, items.iter().map(|item| item.key.copied().unwrap_or(item.value)))
            }
            _ => Extent::Unknown,
        },
        (None, Some(one)) => namespaces(machine, [one]),
        // A constructor of its own can set any limit.
        (None, None) if options.field("NewCache").is_some_and(|made| may_limit(machine, made)) => Extent::Unknown,
        (None, None) => Extent::All,
    };
    let name = if cache.field("DefaultFieldSelector").is_some() { Extent::Unknown } else { Extent::All };
    Objects { namespace, name }
}

/// Whether a constructor of caches is not read, or touches an option that holds namespaces.
fn may_limit<'a>(machine: &Machine<'a>, constructor: Value<'a>) -> bool {
    const OPTIONS: [&str; 4] = ["DefaultNamespaces", "Namespaces", "Namespace", "ByObject"];

    if let Some(builder) = constructor.term().filter(|term| term.name == "BuilderWithOptions") {
        let options = machine.pointee(builder.arg(0));
        return !matches!(options.shape, Shape::Struct(_)) || OPTIONS.iter().any(|name| options.field(name).is_some());
    }
    constructor.function().is_none_or(|function| crate::model::api::mentions(function, &OPTIONS))
}
