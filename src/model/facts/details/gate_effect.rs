//! Where one feature gate is read, and what it switches.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Detail;
use crate::model::controller::run::Run;
use crate::model::facts::listings::GateFact;
use crate::model::facts::{DeclarationId, Declared, InputName, ReconcilerFact, Requirement, Requirements};
use crate::model::process::command::Command;
use crate::model::process::gate::{Gate, GateSet};
use crate::program::{Context, Copied, Guard, Input, InputState, Site, StepKind, UseKind};
use crate::source::{Citation, Unresolved};

#[derive(Serialize)]
pub struct EffectsOf<'n> {
    pub gate: &'n str,
}

/// What the gate does in one part of a component.
#[derive(Default, Serialize, Deserialize)]
pub struct GateEffects {
    pub gate: Option<GateFact>,
    /// The constant that names it.
    pub constant: Option<Declared>,
    pub reads: Vec<GateRead>,
    pub effects: Vec<(Citation, GateEffect)>,
    pub takes_effect: bool,
    /// For a controller, empty unless it takes effect.
    pub gaps: Vec<Unresolved>,
}

#[derive(Serialize, Deserialize)]
pub struct GateRead {
    pub at: Citation,
    pub function: Option<DeclarationId>,
    /// The other flags and gates on which the read depends.
    pub conditions: Requirements,
}

#[derive(Serialize, Deserialize)]
pub enum GateEffect {
    /// The whole controller starts only when the gate is so.
    Controller {
        is_on: bool,
    },
    /// This reconciler of it does.
    Reconciler {
        is_on: bool,
        name: String,
    },
    /// These functions are called on one side of a test.
    Calls {
        is_on: bool,
        functions: Vec<String>,
    },
    /// Something is put in a table under this key when it is on.
    Registers(String),
    SetsLibraryField(String),
    SetsField(String),
}

impl Detail for EffectsOf<'_> {
    type Found = GateEffects;

    const IS_FOR_SOME: bool = true;

    fn is_for(&self, command: &mut Command) -> bool {
        GateSet::of(command).is_some_and(|set| set.gate(self.gate).is_some())
    }

    fn gather(&self, run: &mut Run) -> GateEffects {
        let Some(gate) = Gate::all(run.machine).into_iter().find(|gate| gate.name == self.gate) else {
            return GateEffects::default();
        };
        let input = Input::Gate(gate.name);
        let reads = GateRead::gather(run, gate.name);

        let needed = state_in(run.requirements(), input);
        let effects = match needed {
            Some(is_on) => vec![(run.controller.site.cite(), GateEffect::Controller { is_on })],
            None => switched_code(run, input),
        };

        let is_in_settings = run.settings().iter().any(|setting| setting.trail.inputs().contains(&input));
        let takes_effect = !reads.is_empty() || needed.is_some() || is_in_settings;
        let gaps = run.unresolved().filter(|_| takes_effect || run.is_process()).collect();

        let constant = gate.constant.map(Declared::from);
        GateEffects { gate: Some((&gate).into()), constant, reads, effects, takes_effect, gaps }
    }
}

impl GateRead {
    pub(super) fn gather<'a>(run: &Run<'_, 'a>, gate: &'a str) -> Vec<Self> {
        let input = Input::Gate(gate);

        let mut all = Vec::new();
        for read in run.record.uses_of(input).filter(|found| matches!(found.kind, UseKind::GateRead)) {
            let others = run.conditions.at(read.context).into_iter().filter(|fact| fact.input != input);
            let function = run.record.symbol(read.context).map(DeclarationId::of);
            all.push(Self { at: read.site.cite(), function, conditions: Requirement::all(others) });
        }
        all
    }
}

/// Whether `facts` have the gate on or off.
fn state_in<'a>(facts: impl IntoIterator<Item = InputState<'a>>, gate: Input<'a>) -> Option<bool> {
    facts.into_iter().find(|fact| fact.input == gate).map(|fact| fact.is_on)
}

/// The nearest test of the gate around `context`, and on which side of it that is.
fn test_around<'a>(context: Context<'a>, gate: Input<'a>) -> Option<(Site<'a>, bool)> {
    Guard::chain(context.guards).find_map(|guard| Some((guard.site, state_in(guard.implied.iter().copied(), gate)?)))
}

fn switched_code<'a>(run: &mut Run<'_, 'a>, gate: Input<'a>) -> Vec<(Citation, GateEffect)> {
    let (mut all, name) = (Vec::new(), InputName::from(gate));
    for reconciler in ReconcilerFact::gather(run) {
        if let Some(&Requirement { is_on, .. }) = reconciler.conditions.iter().find(|needed| needed.input == name) {
            let at = reconciler.own_type.as_ref().map_or(&reconciler.at, |own_type| &own_type.at).clone();
            all.push((at, GateEffect::Reconciler { is_on, name: reconciler.type_name() }));
        }
    }

    all.extend(switched_calls(run, gate));

    for (at, key) in &run.record.registrations {
        if test_around(at.context, gate).is_some_and(|(_, is_on)| is_on) {
            all.push((at.site.cite(), GateEffect::Registers(key.to_string())));
        }
    }

    for found in run.record.uses_of(gate) {
        if let UseKind::LibraryField(name) = found.kind {
            all.push((found.site.cite(), GateEffect::SetsLibraryField(name.to_owned())));
        }
    }

    for transfer in run.record.transfers.iter().filter(|transfer| transfer.trail.inputs().contains(&gate)) {
        if let (StepKind::Field { name, .. }, Copied::Setting) = (transfer.step.kind, transfer.step.copied) {
            all.push((transfer.step.site.cite(), GateEffect::SetsField(name.to_owned())));
        }
    }
    all
}

/// One for each side of each test.
fn switched_calls<'a>(run: &Run<'_, 'a>, gate: Input<'a>) -> impl Iterator<Item = (Citation, GateEffect)> {
    let calls = run.record.calls.iter().filter_map(|call| {
        let (site, is_on) = test_around(call.context, gate)?;
        let function = call.callee.function().filter(|function| !function.is_literal())?;
        Some(((site.cite(), is_on), function.symbol.name().to_owned()))
    });

    let sides = calls.into_group_map().into_iter().sorted_by_key(|((at, is_on), _)| (at.clone(), !is_on));
    sides.map(|((at, is_on), functions)| (at, GateEffect::Calls { is_on, functions }))
}
