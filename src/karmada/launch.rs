//! Starts one of Karmada's components: with a user's arguments, or as each install method deploys it.
//!
//! What a launch leaves unresolved is noted in the checkout too. The error is for a command that cannot be built.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::plugin_state::PluginStates;
use super::{is_scheduler, is_search};
use crate::manifest::Word;
use crate::model::Checkout;
use crate::model::install::{Deployment, ImageUser};
use crate::model::process::argument::CommandWord;
use crate::model::process::command::{Depth, LibraryFlags};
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

/// What follows from the code and the arguments alone.
#[derive(Serialize, Deserialize)]
struct Started {
    process: LaunchFacts,
    plugins: Option<PluginStates>,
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

        let started = Started::gather(checkout, &mut launch, registry.as_ref());
        let mut found = ComponentLaunch::new(checkout, component, started, container);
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
    Ok(launch_each(checkout, component, deployments, false)?.0)
}

/// The same, and if it is wanted the command's help, for which that need not be built again.
pub fn launch_each(
    checkout: &Checkout,
    component: &Component,
    deployments: &[Deployment],
    wants_help: bool,
) -> Result<(Vec<ComponentLaunch>, Option<HelpFacts>), Unresolved> {
    let arguments = deployments.iter().map(|one| one.arguments.iter().map(with_blank_left_open).collect_vec());
    let arguments = arguments.collect_vec();

    let (started, help) = checkout.kept(&("launches", component.identity(), &arguments, wants_help), |checkout| {
        checkout.try_command(component, Depth::Wiring, LibraryFlags::Read, |mut command| {
            let registry = Registry::read(&command);
            let each = arguments.iter().map(|words| {
                let mut launch = Launch::run(command.clone(), Some(&words.iter().map(CommandWord::from).collect_vec()));
                Started::gather(checkout, &mut launch, registry.as_ref())
            });
            (each.collect_vec(), wants_help.then(|| HelpFacts::gather(&mut command, registry.as_ref())))
        })
    })?;

    let launches = started.into_iter().zip(deployments).map(|(started, deployment)| {
        ComponentLaunch::new(checkout, component, started, Some(&ComponentContainer::from(deployment)))
            .noted_in(checkout)
    });
    Ok((launches.collect(), help))
}

/// A value that an installer leaves blank is for its user to fill in.
fn with_blank_left_open(word: &Word<Citation>) -> Word<Citation> {
    if word.text.ends_with('=') { Word::new([&word.text, Text::GAP].concat(), word.at.clone()) } else { word.clone() }
}

impl Started {
    fn gather<'a>(checkout: &Checkout, launch: &mut Launch<'a>, registry: Option<&Registry<'a>>) -> Self {
        let process = launch.facts(registry);
        let has_plugins = is_scheduler(launch.startup.command.component);
        Self { plugins: has_plugins.then(|| PluginStates::gather(checkout, launch, &process)), process }
    }
}

impl ComponentLaunch {
    fn new(
        checkout: &Checkout,
        component: &Component,
        Started { process, plugins }: Started,
        container: Option<&ComponentContainer<impl ManifestPlace>>,
    ) -> Self {
        let contract = container.map(|container| container.contract(&component.profile.runtime, &process));
        Self { process, plugins, contract, image_user: ImageUser::of(checkout.snapshot(), component) }
    }

    fn noted_in(self, checkout: &Checkout) -> Self {
        let of_contract = self.contract.iter().flat_map(|contract| &contract.unresolved);
        checkout.note(self.process.unresolved.iter().chain(of_contract).cloned());
        self
    }
}
