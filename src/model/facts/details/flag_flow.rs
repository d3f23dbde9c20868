//! Where one flag's value goes.

use std::ptr;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{CopyTarget, Detail};
use crate::model::controller::Start;
use crate::model::controller::run::Run;
use crate::model::facts::listings::FlagFact;
use crate::model::facts::{DeclarationId, Declared, Requirement, Requirements};
use crate::model::process::command::Command;
use crate::model::process::flag::Flag;
use crate::model::process::manager::SettingScope;
use crate::program::library::is_logging;
use crate::program::{ActivationId, At, Copied, Input, StepKind, Trail, Transfer, Type, Use, UseKind};
use crate::source::{Citation, Unresolved};

#[derive(Serialize)]
pub struct FlowOf<'n> {
    pub flag: &'n str,
    /// Whether to include the functions that are given a whole struct of options and never read this one.
    pub has_idle_copies: bool,
}

/// What one part of a component does with the flag.
#[derive(Default, Serialize, Deserialize)]
pub struct FlagFlow {
    /// Only for the process.
    pub definition: Option<FlagDefinition>,
    pub steps: Vec<FlowStep>,
    pub takes_effect: bool,
    /// The functions in which it does.
    pub users: Vec<DeclarationId>,
    pub option: Option<OptionField>,
    /// The kinds that the controller reconciles, each with its watch.
    pub reconciled: Vec<(String, Citation)>,
    /// Empty unless it takes effect.
    pub gaps: Vec<Unresolved>,
}

#[derive(Serialize, Deserialize)]
pub struct FlagDefinition {
    pub flag: FlagFact,
    /// Where the command adds it, if it is bound elsewhere.
    pub added_at: Option<Citation>,
    pub default_constant: Option<Declared>,
    /// The struct fields that lead to its variable, outermost first.
    pub fields: Vec<OptionField>,
}

/// A struct field that holds a flag's value.
#[derive(Serialize, Deserialize)]
pub struct OptionField {
    /// `Owner.Field`.
    pub name: String,
    pub at: Citation,
}

#[derive(Serialize, Deserialize)]
pub struct FlowStep {
    pub at: Citation,
    pub action: StepAction,
    /// The other flags and gates on which the step depends.
    pub conditions: Requirements,
    /// Whether it is in code that only finds fault with the options.
    pub is_validation: bool,
}

#[derive(Serialize, Deserialize)]
pub enum StepAction {
    /// The manager takes it for the number of workers of the kind that is reconciled here.
    SetsWorkers,
    /// A field into which it is copied is declared here.
    DeclaresField(String),
    /// This source text is copied.
    Copies(String, CopyTarget),
    /// Another input is tested here, on the way to a later step.
    Guards(Requirement),
    /// In this source text.
    Tests(String),
    Logs,
    /// To this function of a library.
    Passes(String),
    SetsLibraryField(String),
}

impl Detail for FlowOf<'_> {
    type Found = FlagFlow;

    const IS_FOR_SOME: bool = true;

    fn is_for(&self, command: &mut Command) -> bool {
        command.flag(self.flag).is_some()
    }

    fn gather(&self, run: &mut Run) -> FlagFlow {
        let Some(&flag) = run.flag(self.flag).or_else(|| run.flag(&self.flag.replace('_', "-"))) else {
            return FlagFlow::default();
        };
        let definition = run.is_process().then(|| FlagDefinition::new(run, &flag));

        let mut tracer =
            Tracer { run, input: Input::Flag(flag.name), flow: FlagFlow { definition, ..FlagFlow::default() } };
        tracer.follow_through_manager();
        tracer.follow_through_code(self.has_idle_copies);

        let (run, mut flow) = (tracer.run, tracer.flow);
        flow.takes_effect |=
            matches!(&run.controller.start, Start::Unregistered(found) if found.deciding_flags.contains(&flag.name));
        if flow.takes_effect {
            flow.gaps = run.unresolved().collect();
        }
        flow
    }
}

impl FlagDefinition {
    fn new<'a>(run: &mut Run<'_, 'a>, flag: &Flag<'a>) -> Self {
        let definition = flag.entry.definition;
        let added_at = definition.callers.iter().rfind(|site| run.component.holds(**site));
        let fields = flag.fields(run.machine).into_iter();
        let fields =
            fields.map(|(owner, name, site)| OptionField { name: field_name(run, owner, name), at: site.cite() });

        Self {
            added_at: added_at.filter(|_| !run.component.holds(flag.site())).map(|site| site.cite()),
            default_constant: definition.default.and_then(|default| default.as_text()?.constant).map(Declared::from),
            fields: fields.collect(),
            flag: FlagFact::new(run.machine, flag),
        }
    }
}

impl OptionField {
    /// The first field into which a flag is copied on one way to a use, at that copy.
    pub(super) fn first_on<'a>(run: &Run<'_, 'a>, trail: Trail<'a>, flag: Input<'a>) -> Option<Self> {
        trail.steps(Some(flag)).into_iter().rev().find_map(|step| {
            let StepKind::Field { owner, name } = step.kind else { return None };
            run.machine.names.type_name(owner)?;
            Some(Self { name: field_name(run, owner, name), at: step.site.cite() })
        })
    }
}

/// With its owner, if that has a name.
fn field_name<'a>(run: &Run<'_, 'a>, owner: Type<'a>, name: &str) -> String {
    run.machine.names.type_name(owner).map_or_else(|| name.to_owned(), |(_, owner)| format!("{owner}.{name}"))
}

struct Tracer<'t, 'r, 'a> {
    run: &'t mut Run<'r, 'a>,
    input: Input<'a>,
    flow: FlagFlow,
}

impl<'a> Tracer<'_, '_, 'a> {
    fn follow_through_manager(&mut self) {
        let settings = self.run.settings().into_iter().filter(|setting| setting.trail.inputs().contains(&self.input));
        let watches = self.run.reconcilers.iter().flat_map(|reconciler| &reconciler.watches);

        for setting in settings {
            self.flow.takes_effect = true;
            let set = watches
                .clone()
                .filter(|watch| setting.scope == SettingScope::Workers && watch.reconciles(setting.name));
            self.flow.steps.extend(set.map(|watch| FlowStep::plain(watch.at.site.cite(), StepAction::SetsWorkers)));
        }

        let reconciled =
            watches.filter_map(|watch| Some((watch.reconciled_kind()?.name.to_owned(), watch.at.site.cite())));
        self.flow.reconciled = reconciled.collect();
    }

    fn follow_through_code(&mut self, has_idle_copies: bool) {
        let (record, input) = (self.run.record, self.input);
        let uses = record.uses_of(input).collect_vec();
        let leading_to_use = self.run.graph.activations_leading_to(uses.iter().map(|found| found.context));
        let on_trails: FxHashSet<_> =
            uses.iter().flat_map(|found| found.trail.steps(Some(input))).map(ptr::from_ref).collect();

        for transfer in record.transfers.iter().filter(|transfer| transfer.trail.inputs().contains(&input)) {
            let is_on_a_trail = on_trails.contains(&ptr::from_ref(transfer.step));
            if has_idle_copies || is_on_a_trail || !self.is_idle(transfer, &leading_to_use) {
                self.copy(transfer);
            }
        }

        self.flow.option = uses.iter().find_map(|found| OptionField::first_on(self.run, found.trail, input));
        uses.into_iter().for_each(|found| self.effect(found));
    }

    /// Whether this hands a struct of options to a function that never looks at this one.
    fn is_idle(&self, transfer: &Transfer<'a>, leading_to_use: &FxHashSet<ActivationId>) -> bool {
        let StepKind::Argument { callee } = transfer.step.kind else { return false };
        let record = self.run.record;

        let calls = record.calls.iter().filter(|call| call.context.activation == transfer.context.activation);
        let mut targets = calls.filter_map(|call| call.target).filter(|target| leading_to_use.contains(target));
        transfer.step.copied != Copied::Setting
            && !targets.any(|target| record.activations[target].symbol.name() == callee)
    }

    fn copy(&mut self, Transfer { context, step, .. }: &Transfer<'a>) {
        let mut target = CopyTarget::from(step.kind);
        if let StepKind::Field { owner, name } = step.kind {
            let field = field_name(self.run, owner, name);
            if let Some((site, _)) = self.run.machine.names.field(owner, name).filter(|_| self.run.is_process()) {
                self.flow.steps.push(FlowStep::plain(site.cite(), StepAction::DeclaresField(field.clone())));
            }
            target = CopyTarget::Field(field);
        }

        self.add(At { context: *context, site: step.site }, StepAction::Copies(step.source.to_owned(), target), false);
        if step.copied == Copied::Setting && !self.run.component.holds(step.site) {
            self.flow.users.extend(self.run.record.symbol(*context).map(DeclarationId::of));
        }
    }

    fn effect(&mut self, found: &Use<'a>) {
        let is_validation = self.run.is_validating(found.context);
        let action = match found.kind {
            UseKind::Condition(source) => StepAction::Tests(source.to_owned()),
            // The test above it says more than the error that quotes the value.
            UseKind::Argument(_) if is_validation => return,
            UseKind::Argument(term) if is_logging(term.package) => {
                return self.flow.steps.push(FlowStep::plain(found.site.cite(), StepAction::Logs));
            }
            UseKind::Argument(term) => StepAction::Passes(term.label()),
            UseKind::LibraryField(name) => StepAction::SetsLibraryField(name.to_owned()),
            UseKind::GateRead => return,
        };

        self.add(found.at(), action, is_validation);
        self.flow.users.extend(self.run.record.symbol(found.context).map(DeclarationId::of));
        self.flow.takes_effect |= !is_validation;
    }

    /// Adds a step, after the tests of other inputs on which it depends.
    fn add(&mut self, at: At<'a>, action: StepAction, is_validation: bool) {
        let mut conditions = self.run.conditions.at(at.context);
        conditions.retain(|fact| fact.input != self.input);

        for guard in self.run.graph.guards_of(at.context) {
            let tested = guard.implied.iter().filter(|fact| conditions.contains(fact));
            self.flow
                .steps
                .extend(tested.map(|fact| FlowStep::plain(guard.site.cite(), StepAction::Guards((*fact).into()))));
        }

        let conditions = Requirement::all(conditions);
        self.flow.steps.push(FlowStep { at: at.site.cite(), action, conditions, is_validation });
    }
}

impl FlowStep {
    fn plain(at: Citation, action: StepAction) -> Self {
        Self { at, action, conditions: Requirements::new(), is_validation: false }
    }
}
