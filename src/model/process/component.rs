//! The binaries of a checkout, known by where its profile keeps commands or found them.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use crate::manifest::{Container, Word};
use crate::model::Profile;
use crate::model::profile::{FoundCommand, FoundLayout, Servers};
use crate::program::{Package, Program, Site};
use crate::source::{RepoPath, Snapshot};

const BINARIES_AT_FULL_LIMITS: usize = 20;

/// A binary that runs as a server.
#[derive(Clone)]
pub struct Component {
    /// The binary's name.
    pub name: String,
    /// The folder of its `main` package; empty for the root.
    pub folder: String,
    /// Where it was searched for: the packages from `main` to the one that builds its manager.
    pub wiring: &'static [String],
    pub profile: &'static Profile,
    /// How many binaries the checkout has, this one included. They share one limit on work.
    pub among: usize,
}

impl Profile {
    /// The main one first, then the others by name.
    pub fn components(&'static self, snapshot: &Snapshot) -> Vec<Component> {
        let is_component = |binary: &Component| match self.found {
            Some(_) => !binary.wiring.is_empty(),
            None => (self.is_component)(&binary.name),
        };
        self.binaries(snapshot).into_iter().filter(is_component).collect()
    }

    /// The components, and the clients and examples too.
    pub fn binaries(&'static self, snapshot: &Snapshot) -> Vec<Component> {
        let entries = self.command_folders.iter().flat_map(|folder| snapshot.entries(folder));
        let folders = entries.filter(|entry| entry.is_folder);

        let mut binaries = Vec::from_iter(folders.map(|entry| self.binary_in(&entry.path)));
        binaries
            .extend(self.found.iter().flat_map(|layout| &layout.commands).map(|command| self.found_binary(command)));
        binaries.sort_by_key(|binary| (!binary.is_main(), binary.name.clone()));

        let among = binaries.len();
        binaries.into_iter().map(|binary| Component { among, ..binary }).collect()
    }

    fn binary_in(&'static self, folder: &RepoPath) -> Component {
        // A client has the project's name in its own already, and not always in front.
        let has_project_name = folder.name().contains(self.name_prefix.trim_end_matches('-'));
        let name = if has_project_name { folder.name().to_owned() } else { self.full_name(folder.name()) };
        Component { name, folder: folder.to_string(), wiring: &[], profile: self, among: 1 }
    }

    fn found_binary(&'static self, command: &'static FoundCommand) -> Component {
        Component {
            name: command.name.clone(),
            folder: command.folder.clone(),
            wiring: &command.wiring,
            profile: self,
            among: 1,
        }
    }

    /// The name of the component that a container runs, and its arguments. The program says which it is, or else the
    /// image: a container's own name need not.
    pub fn component_run_by<'c, P>(&self, container: &'c Container<P>) -> Option<(String, &'c [Word<P>])> {
        if let Some(layout) = self.found {
            return self.found_component_run_by(layout, container);
        }

        let mut commands = container.commands.iter().filter_map(|words| words.split_first());
        let by_program = commands.find_map(|(program, arguments)| Some((self.binary_at(&program.text)?, arguments)));
        if by_program.is_some() || container.has_command {
            return by_program;
        }

        let arguments = container.commands.first().map_or(&[][..], Vec::as_slice);
        Some((self.binary_at(&container.image.as_ref()?.text)?, arguments))
    }

    /// Images call nearly every such binary `manager`. Among several, the image's name then says which it is.
    fn found_component_run_by<'c, P>(
        &self,
        layout: &FoundLayout,
        container: &'c Container<P>,
    ) -> Option<(String, &'c [Word<P>])> {
        let image = container.image.as_ref().map_or("", |image| last_name(&image.text));
        let named = |program: &str| match layout.components().find(|command| command.name == program) {
            Some(command) if program != "manager" => Some(command.name.clone()),
            _ if program == "manager" || layout.is_named_after_module(program) => {
                Some(command_in_image(layout, image).unwrap_or_else(|| self.main_name()))
            }
            _ => None,
        };

        if container.has_command {
            let mut commands = container.commands.iter().filter_map(|words| words.split_first());
            return commands.find_map(|(program, arguments)| Some((named(last_name(&program.text))?, arguments)));
        }
        let arguments = container.commands.first().map_or(&[][..], Vec::as_slice);
        Some((named(image).or_else(|| named(&container.name))?, arguments))
    }

    /// The project's binary that a program's path or an image's reference names.
    fn binary_at(&self, path: &str) -> Option<String> {
        Some(last_name(path)).filter(|name| name.starts_with(self.name_prefix)).map(str::to_owned)
    }
}

/// A program without its folder, or an image without its registry, tag and digest.
fn last_name(path: &str) -> &str {
    let name = path.split('@').next().unwrap_or(path).rsplit('/').next().unwrap_or(path);
    name.split(':').next().unwrap_or(name)
}

/// The component with the longest name of which the image's has every word.
fn command_in_image(layout: &FoundLayout, image: &str) -> Option<String> {
    let letters = image.replace('-', "");
    let fitting = layout.components().filter(|command| command.name.split('-').all(|word| letters.contains(word)));
    fitting.map(|command| command.name.clone()).max_by_key(String::len)
}

impl PartialEq for Component {
    fn eq(&self, other: &Self) -> bool {
        self.folder == other.folder
    }
}

impl fmt::Debug for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.name, self.folder)
    }
}

impl Component {
    /// All that a run of it depends on, apart from the code.
    pub fn identity(&self) -> impl Serialize {
        (&self.name, &self.folder, self.wiring, self.crowding(), self.profile.generators.api_folders, self.is_main())
    }

    /// What its limits on work are divided by.
    pub fn crowding(&self) -> usize {
        self.among.div_ceil(BINARIES_AT_FULL_LIMITS)
    }

    /// Whether this is the one that is meant when none is named.
    pub fn is_main(&self) -> bool {
        self.folder == self.profile.main_command
    }

    /// Whether this is the one that installs the others.
    pub fn is_operator(&self) -> bool {
        self.profile.is_operator(&self.name)
    }

    pub fn servers(&self) -> Servers {
        (self.profile.servers)(self)
    }

    pub fn short_name(&self) -> &str {
        self.profile.short_name(&self.name)
    }

    pub fn is_called(&self, name: &str) -> bool {
        let folder = name.trim_start_matches("./").trim_end_matches('/');
        name == self.name || name == self.short_name() || self.folder == if folder == "." { "" } else { folder }
    }

    /// Whether the packages below `main` are the command's own. Outside `cmd/`, they may be the whole project.
    pub fn has_own_subfolders(&self) -> bool {
        self.wiring.is_empty() || self.folder.split('/').rev().skip(1).contains(&"cmd")
    }

    /// Whether `site` is in the command's own code, which wires the component together.
    pub fn holds(&self, site: Site) -> bool {
        self.holds_path(&site.file.path) && !site.file.is_model
    }

    pub fn holds_path(&self, path: &RepoPath) -> bool {
        path.is_under(&self.folder) && self.has_own_subfolders() || self.wiring.iter().any(|own| own == path.folder())
    }

    /// Those of its own code.
    pub fn packages<'p>(&self, program: &'p Program) -> impl Iterator<Item = &'p Package> + use<'p> {
        let below = if self.has_own_subfolders() { program.folders_from(&self.folder) } else { Vec::new() };
        below.iter().chain(self.wiring).unique().map(|folder| program.package(folder)).collect_vec().into_iter()
    }

    /// False when the command cannot run controllers: its text has no constructor of a manager, and no flag for them.
    pub fn may_have_controllers(&self, program: &Program) -> bool {
        let signs = [".NewManager(", "manager.New(", "\"controllers\""];
        !self.wiring.is_empty() || signs.iter().any(|text| self.mentions(program, text))
    }

    pub fn mentions(&self, program: &Program, text: &str) -> bool {
        self.packages(program).flat_map(|package| &package.files).any(|file| file.go.has_text(text))
    }
}
