//! The server binaries of a checkout, known by where Karmada keeps its commands.

use crate::manifest::{Container, Word};
use crate::program::{Package, Program, Site};
use crate::source::{Files, RepoPath, Snapshot};

const COMMAND_FOLDERS: [&str; 2] = ["cmd", "operator/cmd"];
const MAIN_COMMAND: &str = "cmd/controller-manager";
const PREFIX: &str = "karmada-";

#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    /// The binary's name.
    pub name: String,
    /// The folder of its `main` package.
    pub folder: String,
}

/// Whether these files are a Go module that holds Karmada's commands.
pub fn is_checkout(files: &dyn Files) -> bool {
    let has =
        |folder, path: &str| files.entries(folder).is_ok_and(|all| all.iter().any(|one| one.path.as_str() == path));
    has("", "go.mod") && has("cmd", MAIN_COMMAND)
}

impl Component {
    /// The controller-manager first, then the others by name. Clients and examples are not components.
    pub fn all(snapshot: &Snapshot) -> Vec<Self> {
        let is_server =
            |name: &str| !(name.ends_with("ctl") || name.starts_with("kubectl-") || name.ends_with("-example"));
        Self::all_binaries(snapshot).into_iter().filter(|binary| is_server(&binary.name)).collect()
    }

    pub fn all_binaries(snapshot: &Snapshot) -> Vec<Self> {
        let folders =
            COMMAND_FOLDERS.iter().flat_map(|folder| snapshot.entries(folder)).filter(|entry| entry.is_folder);
        let mut all: Vec<_> = folders.map(|entry| Self::in_folder(&entry.path)).collect();
        all.sort_by_key(|component| (!component.is_main(), component.name.clone()));
        all
    }

    fn in_folder(folder: &RepoPath) -> Self {
        // Clients have `karmada` in their names already.
        let name =
            if folder.name().contains("karmada") { folder.name().to_owned() } else { Self::full_name(folder.name()) };
        Self { name, folder: folder.to_string() }
    }

    pub fn full_name(name: &str) -> String {
        format!("{PREFIX}{}", name.trim_start_matches(PREFIX))
    }

    /// The binary that is built from the `main` package with this folder or import path.
    pub fn name_of_package(path: &str) -> String {
        Self::full_name(path.rsplit('/').next().unwrap_or(path))
    }

    pub fn main_name() -> String {
        Self::name_of_package(MAIN_COMMAND)
    }

    /// The component that a container runs, and its arguments. The program says which it is, or else the image: a
    /// container's own name need not.
    pub fn run_by<P>(container: &Container<P>) -> Option<(String, &[Word<P>])> {
        let named = |path: &str| {
            let name = path.split('@').next()?.rsplit('/').next()?.split(':').next()?;
            name.starts_with(PREFIX).then(|| name.to_owned())
        };
        let by_program = container.commands.iter().find_map(|words| Some((named(&words.first()?.text)?, &words[1..])));
        let by_image = || {
            Some((named(&container.image.as_ref()?.text)?, container.commands.first().map_or(&[][..], Vec::as_slice)))
        };
        by_program.or_else(|| by_image().filter(|_| !container.has_command))
    }

    /// Whether this is the controller-manager.
    pub fn is_main(&self) -> bool {
        self.folder == MAIN_COMMAND
    }

    pub fn is_scheduler(&self) -> bool {
        self.short_name() == "scheduler"
    }

    pub fn is_search(&self) -> bool {
        self.short_name() == "search"
    }

    pub fn short_name(&self) -> &str {
        self.name.trim_start_matches(PREFIX)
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
