//! How a controller is registered and started, what it watches, and what is injected into it.

use itertools::Itertools;

use super::Drawing;
use crate::answer::map::Role;
use crate::golang::ExprKind;
use crate::model::controller::watch::{Informer, Relation};
use crate::model::controller::{ByDefault, Start};
use crate::model::profile::SyncModeReason;
use crate::program::{Copied, Function, Step, StepKind, Symbol, Value};
use crate::wording::{excerpt, when};

impl<'a> Drawing<'_, '_, 'a> {
    pub(super) fn registration(&mut self, default: Option<ByDefault<'a>>) {
        let (controller, needs) = (self.run.controller, self.run.requirements());
        match &controller.start {
            Start::Registered { .. } => {
                self.rows.add(Role::Registration, controller.site, format!("registered as `{}`", controller.name));
                let (site, label) = match default {
                    Some(ByDefault::Off(entry)) => (entry, "off by default: `*` leaves it out"),
                    Some(ByDefault::Unknown(site)) => (Some(site), "whether it is on by default is not known"),
                    Some(ByDefault::On) | None => (None, "on by default"),
                };
                self.rows.add(Role::Default, site.unwrap_or(controller.site), label);
            }
            Start::Process => {}
            Start::Unregistered(found) => {
                let flags = found.deciding_flags.iter().map(|flag| format!("--{flag} asks for it"));
                let conditions = when(needs.iter().map(ToString::to_string).chain(flags));
                let label = format!("started outside the registry{conditions}, whatever --controllers says");
                self.rows.add(Role::Registration, controller.site, label);
            }
        }
        if let Some(function) = controller.initializer() {
            let only = if needs.is_empty() { String::new() } else { format!(", which starts it only{}", when(&needs)) };
            self.rows.add(
                Role::Initializer,
                function.site(),
                format!("initializer `{}`{only}", function.symbol.local_name()),
            );
        }
        if let Some(mode) = self.run.sync_mode() {
            let why = match mode.reason {
                SyncModeReason::Registers => "the component registers its own cluster so",
                SyncModeReason::Filters => "its predicate lets no others through",
            };
            self.rows.cite(Role::SyncMode, mode.at, format!("serves {} clusters: {why}", mode.name));
        }
    }

    pub(super) fn reconcilers(&mut self) {
        let (run, rows) = (&mut *self.run, &mut self.rows);
        let election = run.manager.and_then(|manager| Some((manager.site, manager.leader_election()?)));
        for reconciler in &run.reconcilers {
            let (name, conditions) = (reconciler.type_name(), when(run.conditions_at(reconciler.at)));
            if let Some(declaration) = reconciler
                .declaration
                .filter(|found| rows.places(Role::Reconciler).all(|at| *at != found.site().cite()))
            {
                let what = if reconciler.reconciles { "reconciler" } else { "runnable" };
                rows.add(Role::Reconciler, declaration.site(), format!("{what} `{name}`{conditions}"));
            }
            let logs_as = reconciler.runtime_name().map(|name| format!(", which logs as `{name}`")).unwrap_or_default();
            match reconciler.entry {
                Some(entry) => rows.add(Role::Reconciler, entry.site(), format!("`{}`{logs_as}", entry.local_name())),
                None => rows.add(
                    Role::Reconciler,
                    reconciler.at.site,
                    format!("`{name}` is handed to the manager{logs_as}"),
                ),
            }
            match (reconciler.needs_leadership(run.machine), election) {
                (Some(true), Some((site, switch))) if switch.decided() != Some(false) => {
                    let switches = switch.trail.inputs().iter().map(|input| format!("{input}=true"));
                    rows.add(Role::Leadership, site, format!("needs leadership{}", when(switches)));
                }
                (Some(_), _) => {
                    rows.add(Role::Leadership, reconciler.at.site, format!("`{name}` runs in every replica"))
                }
                (None, _) => rows.add(
                    Role::Leadership,
                    reconciler.at.site,
                    format!("`{name}` decides at run time whether it needs leadership"),
                ),
            }
        }
    }

    /// Gives the functions that make its predicates.
    pub(super) fn watches(&mut self) -> Vec<Symbol<'a>> {
        let mut predicates = Vec::new();
        for reconciler in &self.run.reconcilers {
            for watch in &reconciler.watches {
                let verb = match watch.relation {
                    Relation::Reconciles => "reconciles",
                    Relation::Owns => "owns",
                    Relation::Watches => "watches",
                };
                let other = if watch.is_channel { "a channel" } else { "a source that is not a known kind" };
                let (what, conditions) =
                    (watch.kind.map_or(other, |kind| kind.name), when(self.run.conditions_at(watch.at)));
                self.rows.add(Role::Watch, watch.at.site, format!("{verb} {what}{conditions}"));
                predicates.extend(watch.predicates.iter().map(|predicate| (*predicate, format!("filters {what}"))));
            }
            predicates.extend(reconciler.filters.iter().map(|(_, filter)| (*filter, "filters every watch".to_owned())));
        }
        for informer in Informer::all(self.run) {
            let kinds = match informer.kinds().join(", ") {
                _ if informer.resources.is_empty() => "kinds that are not known".to_owned(),
                named if named.is_empty() => "kinds chosen at run time".to_owned(),
                named => named,
            };
            for at in self.run.own_places_leading_to(informer.at) {
                self.rows.add(Role::Watch, at.site, format!("watches {kinds} through an informer"));
            }
        }
        predicates.into_iter().filter_map(|(predicate, effect)| self.predicate(predicate, &effect)).collect()
    }

    fn predicate(&mut self, predicate: Value<'a>, effect: &str) -> Option<Symbol<'a>> {
        for step in self.steps_in_command(predicate) {
            self.rows.add(Role::Predicate, step.site, format!("injects {}", excerpt(step.source)));
        }
        if let Some(declaration) = self.run.machine.names.declaration(predicate.ty) {
            self.rows.add(Role::Predicate, declaration.site(), format!("`{}` {effect}", declaration.qualified_name()));
            return None;
        }
        let origin = self.run.record.origin_of(predicate);
        let maker = origin.and_then(|origin| self.run.record.symbol(origin.context));
        let name = self
            .run
            .machine
            .names
            .type_name(predicate.ty)
            .map(|(_, name)| name)
            .or(predicate.term().map(|term| term.name));
        match maker.filter(|maker| !self.run.owns(maker.site())) {
            Some(shared) => {
                self.rows.add(Role::Predicate, shared.site(), format!("`{}` {effect}", shared.qualified_name()))
            }
            None => {
                let site = predicate.site()?;
                self.rows.add(Role::Predicate, site, format!("`predicate.{}` {effect}", name.unwrap_or("Predicate")));
            }
        }
        maker
    }

    /// Gives the shared functions that the command chose for it.
    pub(super) fn injections(&mut self) -> Vec<Symbol<'a>> {
        if let Start::Registered { call, .. } = &self.run.controller.start
            && let (Some(initializer), Some(context)) = (call.callee.function(), call.args.first())
        {
            self.context_fields(initializer, self.run.machine.pointee(*context));
        }
        let mut injected = Vec::new();
        for call in &self.run.record.calls {
            let Some(function) = call.callee.function().filter(|function| !self.run.owns(function.site())) else {
                continue;
            };
            let mut steps = self.steps_in_command(call.callee);
            steps.retain(|step| step.copied == Copied::Function);
            let name = function.symbol.qualified_name();
            for step in &steps {
                self.rows.add(Role::Injected, step.site, format!("injects `{name}`"));
            }
            if !steps.is_empty() && !injected.contains(&function.symbol) {
                self.rows.add(Role::Injected, function.site(), format!("injected function `{name}`"));
                injected.push(function.symbol);
            }
        }
        injected
    }

    /// Where the command fills each field of the context that the initializer reads.
    fn context_fields(&mut self, initializer: &Function<'a>, context: Value<'a>) {
        let Some(parameter) = initializer.func.signature.params.first().and_then(|param| param.slot) else { return };
        initializer.symbol.decl.walk(&mut |expr| {
            if let ExprKind::Select(base, field) = &expr.kind
                && matches!(base.kind, ExprKind::Local(slot, _) if slot == parameter)
            {
                let steps = context.field(field).map(|value| value.trail.steps(None)).unwrap_or_default();
                let fills = |step: &&Step| matches!(step.kind, StepKind::Field { name, .. } if name == &**field);
                if let Some(step) = steps.into_iter().find(fills) {
                    self.rows.add(
                        Role::Context,
                        step.site,
                        format!("context field `{field}`, from {}", excerpt(step.source)),
                    );
                }
            }
            true
        });
    }

    fn steps_in_command(&self, value: Value<'a>) -> Vec<&'a Step<'a>> {
        let steps = value.trail.steps(None).into_iter().rev();
        steps.filter(|step| self.run.component.holds(step.site)).unique_by(|step| step.site).collect()
    }
}
