//! All that a controller is made of, for its map.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Detail, GateRead, Injection, OptionField, PredicateFact, ReachedFunction};
use crate::model::controller::ByDefault;
use crate::model::controller::run::Run;
use crate::model::facts::Requirement;
use crate::model::facts::listings::GateFact;
use crate::model::process::gate::Gate;
use crate::model::process::manager::{Setting, SettingScope};
use crate::program::{Copied, Input, Step, StepKind, Trail};
use crate::source::Citation;

#[derive(Serialize)]
pub struct AnatomyOf {
    /// Whether to include the manager's options that apply to all controllers alike.
    pub has_shared_options: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Anatomy {
    pub by_default: ByDefault,
    /// The flags that choose among the component's controllers.
    pub selectors: Vec<String>,
    pub predicates: Vec<PredicateFact>,
    pub injections: Vec<Injection>,
    /// By name.
    pub flags: Vec<FlagInfluence>,
    /// By name.
    pub gates: Vec<GateInfluence>,
    pub functions: Vec<ReachedFunction>,
    /// What a file of end-to-end specs for it may be called.
    pub names_for_specs: Vec<String>,
}

/// A flag whose value the controller uses.
#[derive(Serialize, Deserialize)]
pub struct FlagInfluence {
    pub name: String,
    pub at: Citation,
    pub through_manager: Vec<ManagerEffect>,
    pub option: Option<OptionField>,
    /// In the command and in the controller's own code.
    pub copies: Vec<(Citation, CopyTarget)>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ManagerEffect {
    /// The number of workers for this kind.
    Workers(String),
    Namespaces,
    /// This option, which applies to all controllers alike.
    Option(String),
}

#[derive(Serialize, Deserialize)]
pub enum CopyTarget {
    Field(String),
    /// Of a map, with its key if that is known.
    Entry(Option<String>),
    /// A parameter of this function.
    Argument(String),
}

/// A gate that the controller reads.
#[derive(Serialize, Deserialize)]
pub struct GateInfluence {
    pub gate: GateFact,
    /// Their conditions are those beyond what the controller needs.
    pub reads: Vec<GateRead>,
}

impl Detail for AnatomyOf {
    type Found = Anatomy;

    fn gather(&self, run: &mut Run) -> Anatomy {
        Anatomy {
            by_default: run.by_default(),
            selectors: run.dispatch.selectors.iter().map(ToString::to_string).collect(),
            predicates: PredicateFact::gather(run),
            injections: Injection::gather(run),
            flags: self.flags(run),
            gates: gates(run),
            functions: ReachedFunction::gather(run),
            names_for_specs: run.names_for_specs().into_iter().map(str::to_owned).collect(),
        }
    }
}

/// One way by which flags take effect.
type Influence<'a> = (Trail<'a>, Option<ManagerEffect>);

impl AnatomyOf {
    fn flags(&self, run: &mut Run) -> Vec<FlagInfluence> {
        let mut settings = run.settings();
        settings.retain(|setting| self.has_shared_options || setting.scope != SettingScope::All);
        let through_manager = settings.iter().map(|setting| (setting.trail, Some(ManagerEffect::from(setting))));
        let direct = run.record.uses.iter().map(|found| (found.trail, None));

        let mut by_flag: BTreeMap<&str, Vec<Influence>> = BTreeMap::new();
        for route in direct.chain(through_manager) {
            for flag in route.0.inputs().iter().filter_map(|input| input.flag()) {
                by_flag.entry(flag).or_default().push(route.clone());
            }
        }
        by_flag.into_iter().filter_map(|(name, routes)| FlagInfluence::new(run, name, &routes)).collect()
    }
}

impl FlagInfluence {
    fn new<'a>(run: &Run<'_, 'a>, name: &'a str, routes: &[Influence<'a>]) -> Option<Self> {
        let (flag, input) = (run.flag(name)?, Input::Flag(name));
        let on_the_way = routes.iter().flat_map(|(trail, _)| trail.steps(Some(input)).into_iter().rev());

        // Calls with like arguments share a run, so a second copy is on the way to no use of its own.
        let further = run.record.transfers.iter().filter(|transfer| transfer.trail.inputs().contains(&input));
        let further = further.map(|transfer| transfer.step).filter(|step| step.copied == Copied::Setting);

        let copies = on_the_way.chain(further).filter_map(|step| Some((step.site.cite(), CopyTarget::of(run, step)?)));
        Some(Self {
            name: name.to_owned(),
            at: flag.site().cite(),
            through_manager: routes.iter().filter_map(|(_, effect)| effect.clone()).unique().collect(),
            option: routes.iter().find_map(|(trail, _)| OptionField::first_on(run, *trail, input)),
            copies: copies.unique_by(|(at, _)| at.clone()).collect(),
        })
    }
}

impl From<&Setting<'_>> for ManagerEffect {
    fn from(setting: &Setting) -> Self {
        match setting.scope {
            SettingScope::Workers => Self::Workers(setting.name.split('.').next().unwrap_or_default().to_owned()),
            SettingScope::Namespaces => Self::Namespaces,
            SettingScope::All => Self::Option(setting.name.to_owned()),
        }
    }
}

impl CopyTarget {
    /// `None` for a copy that is mere detail.
    fn of<'a>(run: &Run<'_, 'a>, step: &Step<'a>) -> Option<Self> {
        let is_shown = match step.kind {
            StepKind::Argument { .. } => run.component.holds(step.site) && step.copied == Copied::Setting,
            _ => run.owns(step.site),
        };
        is_shown.then(|| step.kind.into())
    }
}

impl From<StepKind<'_>> for CopyTarget {
    fn from(kind: StepKind) -> Self {
        match kind {
            StepKind::Field { name, .. } => Self::Field(name.to_owned()),
            StepKind::Entry { key } => Self::Entry(key.map(str::to_owned)),
            StepKind::Argument { callee } => Self::Argument(callee.to_owned()),
        }
    }
}

fn gates(run: &mut Run) -> Vec<GateInfluence> {
    let needs = Requirement::all(run.requirements());

    let mut all = Vec::new();
    for gate in Gate::all(run.machine) {
        let mut reads = GateRead::gather(run, gate.name);
        reads.iter_mut().for_each(|read| read.conditions = &read.conditions - &needs);
        all.extend((!reads.is_empty()).then(|| GateInfluence { gate: (&gate).into(), reads }));
    }
    all
}
