//! What `kustomize build` would print, with the line that each value comes from.
//!
//! Where Kustomize would fail, fetch or run something, that step is left out and is unresolved.

mod edit;
mod field_path;
mod field_spec;
mod files;
mod generator;
mod json_patch;
mod merge;
mod patch;
mod reference;
mod replacement;
mod resource;
mod selector;
#[cfg(test)]
mod tests;
mod transform;

use field_spec::FieldSelections;
pub use files::kustomization_in;
use files::{LoadedEntry, Loader};
use resource::Kustomized;

use super::{Manifest, Node, Object};
use crate::source::{Citation, RepoPath, Snapshot, Unresolved};

type Cited = Node<Citation>;

/// The keys that Kustomize acts on and that are not read here.
const UNREAD_KEYS: [&str; 5] = ["helmCharts", "helmChartInflationGenerator", "generators", "crds", "openapi"];

/// The objects so far, and what the kustomizations that gave them hand on to those that use them.
#[derive(Default)]
struct Accumulated {
    objects: Vec<Kustomized>,
    specs: FieldSelections,
    vars: Vec<Cited>,
}

/// The objects of the kustomization in `file`. The schemas of CRDs are left out.
pub fn kustomize(snapshot: &Snapshot, file: &RepoPath) -> Manifest {
    let (mut loader, mut all) = (Loader::new(snapshot), Accumulated::default());
    accumulate(&mut loader, file, &mut all);

    all.objects.iter_mut().for_each(generator::add_hash_to_name);
    reference::follow_renames(&mut all.objects, &all.specs);
    for var in &all.vars {
        loader.note(replacement::expand_var(&mut all.objects, var, &all.specs));
    }

    let applied = all.objects.into_iter().filter(|object| !object.is_local());
    let objects = applied.map(|object| Object { node: object.node, held_by: Vec::new() }).collect();
    Manifest { objects, unresolved: loader.unresolved, ..Manifest::default() }
}

/// The kustomizations that the one in `file` builds on directly.
pub fn bases_of(snapshot: &Snapshot, file: &RepoPath) -> Vec<RepoPath> {
    let mut loader = Loader::new(snapshot);
    let Some(kustomization) = loader.documents(file).into_iter().next() else { return Vec::new() };

    let entries = ["resources", "bases", "components"].into_iter().flat_map(|key| kustomization.items(&[key]));
    entries.filter_map(|entry| kustomization_in(snapshot, &files::resolve(file.folder(), entry.as_str()?)?)).collect()
}

fn accumulate(loader: &mut Loader, file: &RepoPath, all: &mut Accumulated) {
    let Some(kustomization) = loader.documents(file).into_iter().next() else { return };
    let folder = file.folder();
    loader.open.push(file.clone());

    for key in UNREAD_KEYS.into_iter().filter(|key| kustomization.get(&[key]).is_some()) {
        let at = kustomization.field(key).map_or(&kustomization.at, |field| &field.key_at);
        loader.unresolved.push(Unresolved::new(at.clone(), format!("`{key}` of a kustomization is not rendered")));
    }

    // `bases` is the older name of `resources`.
    for entry in kustomization.items(&["resources"]).iter().chain(kustomization.items(&["bases"])) {
        add_resource(loader, folder, entry, all);
    }
    for entry in kustomization.items(&["configurations"]) {
        let documents = loader.named_documents(folder, entry);
        loader.note(documents).iter().flatten().for_each(|configuration| all.specs.add(configuration));
    }
    generator::generate(loader, folder, &kustomization, &mut all.objects);

    // A component works on the objects that are there already.
    for entry in kustomization.items(&["components"]) {
        let loaded = loader.load(folder, entry);
        if let Some(LoadedEntry::Kustomization(component)) = loader.note(loaded) {
            accumulate(loader, &component, all);
        }
    }

    transform::run_fields(loader, folder, &kustomization, all);
    for entry in kustomization.items(&["transformers"]) {
        let mut plugins = Accumulated::default();
        match loader.inline_documents(entry) {
            Some(documents) => plugins.objects.extend(documents.into_iter().map(Kustomized::new)),
            None => add_resource(loader, folder, entry, &mut plugins),
        }
        plugins.objects.iter().for_each(|plugin| transform::run_plugin(loader, folder, &plugin.node, all));
    }

    all.vars.extend_from_slice(kustomization.items(&["vars"]));
    loader.open.pop();
}

fn add_resource(loader: &mut Loader, folder: &str, entry: &Cited, all: &mut Accumulated) {
    let loaded = loader.load(folder, entry);
    match loader.note(loaded) {
        Some(LoadedEntry::Documents(documents)) => {
            all.objects.extend(documents.into_iter().filter(|node| node.kind().is_some()).map(Kustomized::new));
        }
        Some(LoadedEntry::Kustomization(file)) => {
            let mut base = Accumulated::default();
            accumulate(loader, &file, &mut base);

            all.objects.extend(base.objects);
            all.specs.absorb(base.specs);
            all.vars.extend(base.vars);
        }
        None => {}
    }
}

/// A step at which Kustomize itself would stop.
fn refusal(at: &Citation, cause: impl std::fmt::Display) -> Unresolved {
    Unresolved::new(at.clone(), format!("this step of a kustomization is left out: {cause}"))
}
