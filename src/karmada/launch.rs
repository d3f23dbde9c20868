//! Starts one of Karmada's components: with a user's arguments, or as each install method deploys it.
//!
//! What a launch leaves unresolved is noted in the checkout too. The error is for a command that cannot be built.

use itertools::Itertools;
use serde::Serialize;

use super::plugin_state::PluginStates;
use super::{is_scheduler, is_search};
use crate::manifest::Word;
use crate::model::Checkout;
use crate::model::install::{Deployment, ImageUser};
use crate::model::process::argument::CommandWord;
use crate::model::process::command::{Command, Depth, LibraryFlags};
use crate::model::process::component::Component;
use crate::model::process::contract::{ComponentContainer, ContractFacts, ManifestPlace};
use crate::model::process::help::HelpFacts;
use crate::model::process::launch::{Launch, LaunchFacts, Registry};
use crate::program::Text;
use crate::source::{Citation, Unresolved};

/// All that one start of a component shows.
#[derive(Serialize)]
pub struct ComponentLaunch {
    pub process: LaunchFacts,
    /// `None` for any component but the scheduler.
    pub plugins: Option<PluginStates>,
    /// `None` without a manifest.
    pub contract: Option<ContractFacts>,
    pub image_user: Option<ImageUser>,
}

/// With the arguments of `container` and then `typed`, or with the defaults if there are neither. This looks further
/// than [`as_deployed`]: at plugins and storage, and for gates whose reads panic.
pub fn with_arguments(
    checkout: &Checkout,
    component: &Component,
    container: Option<&ComponentContainer<impl ManifestPlace>>,
    typed: &[String],
) -> Result<ComponentLaunch, Unresolved> {
    let written = container.iter().flat_map(|container| container.arguments).map(CommandWord::from);
    let words = written.chain(typed.iter().map(CommandWord::from)).collect_vec();
    let has_arguments = container.is_some() || !typed.is_empty();

    // Only an argument can name a library's flag.
    let libraries = if words.is_empty() { LibraryFlags::Skip } else { LibraryFlags::Read };
    // Plugins and storage are chosen outside the command's own code.
    let depth = if is_scheduler(component) || is_search(component) { Depth::Whole } else { Depth::Wiring };

    checkout.try_command(component, depth, libraries, |command| {
        let mut launch = Launch::run(command, has_arguments.then_some(&words));
        let registry = Registry::read(&launch.startup.command);

        let mut found = ComponentLaunch::gather(checkout, &mut launch, registry.as_ref(), container);
        found.process.unresolved.extend(launch.unchecked_values());
        found.process.gate_reads = launch.gate_reads(checkout, &found.process);
        found.noted_in(checkout)
    })
}

/// One launch for each deployment.
pub fn as_deployed(
    checkout: &Checkout,
    component: &Component,
    deployments: &[Deployment],
) -> Result<Vec<ComponentLaunch>, Unresolved> {
    checkout.try_command(component, Depth::Wiring, LibraryFlags::Read, |command| {
        launch_each(checkout, &command, Registry::read(&command).as_ref(), deployments)
    })
}

/// The same, and the command's help, for which it need not be built again.
pub fn as_deployed_with_help(
    checkout: &Checkout,
    component: &Component,
    deployments: &[Deployment],
) -> Result<(Vec<ComponentLaunch>, HelpFacts), Unresolved> {
    checkout.try_command(component, Depth::Wiring, LibraryFlags::Read, |mut command| {
        let registry = Registry::read(&command);
        let launches = launch_each(checkout, &command, registry.as_ref(), deployments);
        (launches, HelpFacts::gather(&mut command, registry.as_ref()))
    })
}

fn launch_each<'a>(
    checkout: &Checkout,
    command: &Command<'a>,
    registry: Option<&Registry<'a>>,
    deployments: &[Deployment],
) -> Vec<ComponentLaunch> {
    let launches = deployments.iter().map(|deployment| {
        let arguments = deployment.arguments.iter().map(with_blank_left_open).collect_vec();
        let mut launch = Launch::run(command.clone(), Some(&arguments.iter().map(CommandWord::from).collect_vec()));

        let container = ComponentContainer::from(deployment);
        ComponentLaunch::gather(checkout, &mut launch, registry, Some(&container)).noted_in(checkout)
    });
    launches.collect()
}

/// A value that an installer leaves blank is for its user to fill in.
fn with_blank_left_open(word: &Word<Citation>) -> Word<Citation> {
    if word.text.ends_with('=') { Word::new([&word.text, Text::GAP].concat(), word.at.clone()) } else { word.clone() }
}

impl ComponentLaunch {
    fn gather<'a>(
        checkout: &Checkout,
        launch: &mut Launch<'a>,
        registry: Option<&Registry<'a>>,
        container: Option<&ComponentContainer<impl ManifestPlace>>,
    ) -> Self {
        let process = launch.facts(registry);
        let component = launch.startup.command.component;
        let has_plugins = is_scheduler(component);

        Self {
            plugins: has_plugins.then(|| PluginStates::gather(checkout, launch, &process)),
            contract: container.map(|container| container.contract(&component.profile.runtime, &process)),
            image_user: ImageUser::of(checkout.snapshot(), component),
            process,
        }
    }

    fn noted_in(self, checkout: &Checkout) -> Self {
        let of_contract = self.contract.iter().flat_map(|contract| &contract.unresolved);
        checkout.note(self.process.unresolved.iter().chain(of_contract).cloned());
        self
    }
}
