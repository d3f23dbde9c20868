//! The binaries that link a change, and so are worth running.

use rayon::prelude::*;

use super::Change;
use crate::model::Checkout;
use crate::model::process::component::Component;

/// The head's binaries that link a changed package. Clients are among them, and examples are not.
pub struct Binaries(Vec<Component>);

impl Binaries {
    pub fn linking(head: &Checkout, change: &Change) -> Self {
        let (packages, mut all) = (change.packages(), head.profile().binaries(head.snapshot()));
        all.retain(|binary| !(head.profile().is_example)(&binary.name));

        Self(if change.libraries.may_be_any {
            all
        } else if packages.is_empty() {
            Vec::new()
        } else {
            all.into_par_iter().filter(|binary| !binary.linked(head.program).is_disjoint(&packages)).collect()
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Component> {
        self.0.iter()
    }

    /// Those that are components.
    pub fn components<'c>(&self, head: &'c Checkout) -> Vec<&'c Component> {
        head.components.iter().filter(|component| self.0.contains(component)).collect()
    }

    /// The names of the only components whose surface and findings can differ. `None` unless the change is to nothing
    /// but Go code, and leaves the install methods as they were.
    pub fn worth_comparing(&self, base: &Checkout, head: &Checkout, change: &Change) -> Option<Vec<String>> {
        if change.has_other_files_that_matter() || base.components != head.components {
            return None;
        }

        // Clients and the operator install the others. With controllers, so much is run that a closer look gains little.
        let links_controllers = self.iter().any(|binary| binary.may_have_controllers(head.program));
        let links_an_installer = self.iter().any(|binary| !head.components.contains(binary) || binary.is_operator());
        if (links_an_installer || change.touches_installs()) && (links_controllers || installers_differ(base, head)) {
            return None;
        }

        // Some rules compare controllers across binaries.
        let compared = head.components.iter().filter(|component| {
            self.0.contains(component) || links_controllers && component.may_have_controllers(head.program)
        });
        Some(compared.map(|component| component.name.clone()).collect())
    }
}

fn installers_differ(base: &Checkout, head: &Checkout) -> bool {
    let built = |side: &Checkout| {
        let installs = (side.profile().installs.read_installers)(side.program).into_iter();
        Vec::from_iter(installs.map(|install| (install.method, install.manifests, install.certificates)))
    };
    built(base) != built(head)
}
