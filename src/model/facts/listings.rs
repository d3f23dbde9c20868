//! What a binary offers its user: flags, feature gates and controllers. Only its wiring is run for these.

use serde::{Deserialize, Serialize};

use super::{ReconcilerFact, StartFact};
use crate::model::Checkout;
use crate::model::controller::ByDefault;
use crate::model::controller::run::Run;
use crate::model::process::command::{Command, Depth, LibraryFlags};
use crate::model::process::component::Component;
use crate::model::process::flag::Flag;
use crate::model::process::gate::{Gate, GateSet};
use crate::model::process::startup::Startup;
use crate::program::{Machine, Text, Value};
use crate::source::{Citation, Unresolved};

/// All of one kind that one component has.
#[derive(Serialize, Deserialize)]
pub struct Listing<T> {
    pub component: String,
    pub entries: Vec<T>,
    /// Why there may be further ones.
    pub gaps: Vec<Unresolved>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FlagFact {
    pub name: String,
    pub shorthand: Option<String>,
    /// As pflag prints it, and so is the default. `None` when it is not known.
    pub type_name: Option<String>,
    pub default: Option<String>,
    pub is_deprecated: bool,
    pub deprecation: Option<String>,
    pub usage: Option<String>,
    pub is_from_library: bool,
    pub at: Citation,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct GateFact {
    pub name: String,
    pub default: Option<bool>,
    /// `Alpha`, `Beta`, `GA` or `Deprecated`.
    pub stage: Option<String>,
    pub is_locked: bool,
    /// Its entry in the table of gates.
    pub at: Citation,
}

#[derive(Serialize, Deserialize)]
pub struct GateListing {
    pub gates: Listing<GateFact>,
    /// Where the flag is added, if it sets a library's set, to which any linked package may add.
    pub shared_at: Option<Citation>,
}

#[derive(Serialize, Deserialize)]
pub struct ListedController {
    pub name: String,
    pub by_default: ByDefault,
    pub start: StartFact,
    pub reconcilers: Vec<ReconcilerFact>,
    /// What was not followed in its setup.
    pub gaps: Vec<Unresolved>,
}

/// The three listings of one component, without the libraries' flags.
#[derive(Serialize, Deserialize)]
pub struct Listings {
    pub flags: Listing<FlagFact>,
    pub gates: Listing<GateFact>,
    /// `None` for a command that cannot run controllers.
    pub controllers: Option<Listing<ListedController>>,
}

/// A component whose command cannot be built is listed as unresolved.
impl Checkout<'_> {
    pub fn flags(&self, components: &[&Component]) -> Vec<Listing<FlagFact>> {
        self.with_commands(components, Depth::Wiring, LibraryFlags::Read, |mut command| FlagFact::list(&mut command))
    }

    pub fn gates(&self, components: &[&Component]) -> Vec<GateListing> {
        self.with_commands(components, Depth::Wiring, LibraryFlags::Skip, |mut command| GateFact::list(&mut command))
    }

    pub fn controllers(&self, components: &[&Component]) -> Vec<Listing<ListedController>> {
        self.with_commands(components, Depth::Wiring, LibraryFlags::Skip, ListedController::list)
    }
}

impl Listings {
    /// Builds the command once for all three.
    pub fn gather(checkout: &Checkout, component: &Component) -> Result<Self, Unresolved> {
        checkout.kept(&("listings", component.identity()), |checkout| Self::afresh(checkout, component))
    }

    fn afresh(checkout: &Checkout, component: &Component) -> Result<Self, Unresolved> {
        checkout.try_command(component, Depth::Wiring, LibraryFlags::Skip, |mut command| Self {
            flags: FlagFact::list(&mut command),
            gates: GateFact::list(&mut command).gates,
            controllers: component.may_have_controllers(checkout.program).then(|| ListedController::list(command)),
        })
    }
}

impl FlagFact {
    pub fn list(command: &mut Command) -> Listing<Self> {
        let gaps = command.unknown_flags();
        let entries = command.flags.iter().map(|flag| Self::new(&mut command.machine, flag)).collect();
        Listing { component: command.component.name.clone(), entries, gaps }
    }

    pub fn new<'a>(machine: &mut Machine<'a>, flag: &Flag<'a>) -> Self {
        Self {
            name: flag.name.to_owned(),
            shorthand: flag.entry.shorthand.map(str::to_owned),
            type_name: flag.type_name(machine).map(str::to_owned),
            default: flag.default(machine),
            is_deprecated: flag.entry.deprecation.is_some(),
            deprecation: flag.entry.deprecation.and_then(help_text),
            usage: help_text(flag.entry.usage),
            is_from_library: flag.is_from_library(),
            at: flag.site().cite(),
        }
    }
}

fn help_text(value: Value) -> Option<String> {
    Some(value.as_text()?.text.replace(Text::GAP, "…").trim().to_owned())
}

impl GateFact {
    pub fn list(command: &mut Command) -> GateListing {
        let component = command.component.name.clone();
        let Some(set) = GateSet::of(command) else {
            // The flag that sets them may be among those that were not seen.
            let gates = Listing { component, entries: Vec::new(), gaps: command.unknown_flags() };
            return GateListing { gates, shared_at: None };
        };

        let entries = set.gates.iter().map(Self::from).collect();
        let gaps = [set.gaps, command.machine.record.skipped_code.clone()].concat();
        GateListing { gates: Listing { component, entries, gaps }, shared_at: set.is_shared.then(|| set.site.cite()) }
    }
}

impl From<&Gate<'_>> for GateFact {
    fn from(gate: &Gate) -> Self {
        Self {
            name: gate.name.to_owned(),
            default: gate.default,
            stage: gate.stage.map(str::to_owned),
            is_locked: gate.is_locked,
            at: gate.site.cite(),
        }
    }
}

impl ListedController {
    /// The registered ones by name, then the others.
    pub fn list(command: Command) -> Listing<Self> {
        let mut startup = Startup::run(command, |_| false);
        let defaults = startup.defaults();

        let mut entries = Vec::new();
        for controller in startup.controllers() {
            entries.push(startup.examine(&controller, |run| Self::gather(run, defaults.of(&controller))));
        }
        Listing { component: startup.command.component.name.clone(), entries, gaps: startup.dispatch.gaps.clone() }
    }

    fn gather(run: &mut Run, by_default: ByDefault) -> Self {
        Self {
            name: run.controller.name.to_owned(),
            by_default,
            start: StartFact::gather(run),
            reconcilers: ReconcilerFact::gather(run),
            gaps: run.unresolved().collect(),
        }
    }
}
