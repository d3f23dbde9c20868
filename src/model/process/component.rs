//! The binaries of a checkout, known by where its profile keeps commands.

use std::fmt;

use crate::manifest::{Container, Word};
use crate::model::Profile;
use crate::model::profile::Servers;
use crate::program::{Package, Program, Site};
use crate::source::{RepoPath, Snapshot};

/// A binary that runs as a server.
#[derive(Clone)]
pub struct Component {
    /// The binary's name.
    pub name: String,
    /// The folder of its `main` package.
    pub folder: String,
    pub profile: &'static Profile,
}

impl Profile {
    /// The main one first, then the others by name.
    pub fn components(&'static self, snapshot: &Snapshot) -> Vec<Component> {
        self.binaries(snapshot).into_iter().filter(|binary| (self.is_component)(&binary.name)).collect()
    }

    /// The components, and the clients and examples too.
    pub fn binaries(&'static self, snapshot: &Snapshot) -> Vec<Component> {
        let entries = self.command_folders.iter().flat_map(|folder| snapshot.entries(folder));
        let folders = entries.filter(|entry| entry.is_folder);

        let mut binaries = Vec::from_iter(folders.map(|entry| self.binary_in(&entry.path)));
        binaries.sort_by_key(|binary| (!binary.is_main(), binary.name.clone()));
        binaries
    }

    fn binary_in(&'static self, folder: &RepoPath) -> Component {
        // A client has the project's name in its own already, and not always in front.
        let has_project_name = folder.name().contains(self.name_prefix.trim_end_matches('-'));
        let name = if has_project_name { folder.name().to_owned() } else { self.full_name(folder.name()) };
        Component { name, folder: folder.to_string(), profile: self }
    }

    /// The name of the component that a container runs, and its arguments. The program says which it is, or else the
    /// image: a container's own name need not.
    pub fn component_run_by<'c, P>(&self, container: &'c Container<P>) -> Option<(String, &'c [Word<P>])> {
        let mut commands = container.commands.iter().filter_map(|words| words.split_first());
        let by_program = commands.find_map(|(program, arguments)| Some((self.binary_at(&program.text)?, arguments)));
        if by_program.is_some() || container.has_command {
            return by_program;
        }

        let arguments = container.commands.first().map_or(&[][..], Vec::as_slice);
        Some((self.binary_at(&container.image.as_ref()?.text)?, arguments))
    }

    /// The project's binary that a program's path or an image's reference names.
    fn binary_at(&self, path: &str) -> Option<String> {
        let name = path.split('@').next()?.rsplit('/').next()?.split(':').next()?;
        name.starts_with(self.name_prefix).then(|| name.to_owned())
    }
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
        name == self.name || name == self.short_name()
    }

    /// Whether `site` is in the command's own code, which wires the component together.
    pub fn holds(&self, site: Site) -> bool {
        site.file.path.is_under(&self.folder)
    }

    /// Its `main` package and those below it.
    pub fn packages<'p>(&self, program: &'p Program) -> impl Iterator<Item = &'p Package> + use<'p> {
        program.folders_from(&self.folder).iter().map(|folder| program.package(folder)).collect::<Vec<_>>().into_iter()
    }

    /// False when the command cannot run controllers: its text has no constructor of a manager, and no flag for them.
    pub fn may_have_controllers(&self, program: &Program) -> bool {
        [".NewManager(", "manager.New(", "\"controllers\""].iter().any(|text| self.mentions(program, text))
    }

    pub fn mentions(&self, program: &Program, text: &str) -> bool {
        self.packages(program).flat_map(|package| &package.files).any(|file| file.go.text().contains(text))
    }
}
