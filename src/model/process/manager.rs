//! controller-runtime's manager, and the settings through which it reaches every controller.

use crate::model::controller::reconciler::Reconciler;
use crate::program::library::manager::{is_manager, makes_manager};
use crate::program::{Machine, Record, Site, Trail, Value};

#[derive(Clone, Copy)]
pub struct Manager<'a> {
    /// Its `Options` struct.
    pub(super) options: Value<'a>,
    pub site: Site<'a>,
}

/// An option of the manager that bears on a reconciler.
pub struct Setting<'a> {
    pub scope: SettingScope,
    /// The option's field, or the key of a concurrency entry.
    pub name: &'a str,
    pub trail: Trail<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SettingScope {
    /// The number of workers for the kind that it reconciles.
    Workers,
    /// Which namespaces the cache holds, and so which objects it sees.
    Namespaces,
    /// Applies to all reconcilers alike.
    All,
}

/// Whether `value` is the manager, or a struct with the manager in a field.
pub fn is_held_by<'a>(machine: &Machine<'a>, value: Value<'a>) -> bool {
    is_manager(value) || machine.pointee(value).fields().iter().any(|(_, field)| is_manager(*field))
}

impl<'a> Manager<'a> {
    pub fn find(record: &Record<'a>) -> Option<Self> {
        let call = record.library_calls.iter().find(|call| makes_manager(call.term))?;
        Some(Self { options: call.term.arg(1), site: call.term.site })
    }

    /// A command may run another for a while before the one that serves, as to make certificates.
    pub fn last(record: &Record<'a>) -> Option<Self> {
        let call = record.library_calls.iter().rfind(|call| makes_manager(call.term))?;
        Some(Self { options: call.term.arg(1), site: call.term.site })
    }

    /// The value that turns leader election on.
    pub fn leader_election(&self) -> Option<Value<'a>> {
        self.options.field("LeaderElection")
    }

    /// The options that a flag or gate sets and that bear on `reconciler`.
    pub fn settings(&self, machine: &mut Machine<'a>, reconciler: &Reconciler<'a>) -> Vec<Setting<'a>> {
        let group = |name| self.options.field(name).map_or(&[][..], Value::fields);
        // Before controller-runtime 0.15, the cache's options too stood among the manager's own.
        let old = self
            .options
            .fields()
            .iter()
            .filter(|(name, _)| matches!(*name, "Namespace" | "SyncPeriod" | "LeaderElection"));
        let mut settings = Vec::new();
        for &(name, value) in group("Controller").iter().chain(group("Cache")).chain(old) {
            match name {
                "GroupKindConcurrency" => settings.extend(workers(machine, value, reconciler)),
                "DefaultNamespaces" | "Namespaces" | "Namespace" => {
                    settings.push(Setting { scope: SettingScope::Namespaces, name, trail: machine.carried(value) });
                }
                _ => settings.push(Setting { scope: SettingScope::All, name, trail: machine.carried(value) }),
            }
        }
        settings.retain(|setting| setting.trail.has_inputs());
        settings
    }
}

/// The builder looks its `For` kind up in the table, unless the reconciler's own options give a number.
fn workers<'a>(machine: &mut Machine<'a>, table: Value<'a>, reconciler: &Reconciler<'a>) -> Option<Setting<'a>> {
    let kind = reconciler.primary_kind().filter(|_| reconciler.option("MaxConcurrentReconciles").is_none())?;
    machine.items(table).iter().find_map(|entry| {
        let key = entry.key?.as_str()?;
        let (name, group) = key.split_once('.').unwrap_or((key, ""));
        let is_match = name == kind.name && kind.group(machine).is_none_or(|own| own == group);
        is_match.then_some(Setting { scope: SettingScope::Workers, name: key, trail: entry.value.trail })
    })
}
