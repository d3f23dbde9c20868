//! The generated CRDs, which every method installs through one kustomization.

use super::search::FoundMethods;
use super::{has_placeholder, unread_entry, unread_manifest, webhook};
use crate::manifest::lines::LineIndex;
use crate::manifest::{Manifest, Node, Word, yaml};
use crate::model::profile::{InstallProfile, Profile};
use crate::source::{Citation, Entry, RepoPath, Snapshot};

pub struct Crd {
    pub group: String,
    pub plural: String,
    pub kind: Option<String>,
    /// `Namespaced` or `Cluster`.
    pub scope: String,
    /// Where it gives its scope.
    pub at: Citation,
}

/// A CRD, or a patch of one, that has a webhook convert between its versions.
pub struct Conversion {
    /// The CRD's name, which is its plural and its group.
    pub crd: String,
    pub path: String,
    pub at: Citation,
}

pub struct CrdFolder {
    pub crds: Vec<Crd>,
    pub conversions: Vec<Conversion>,
    pub kustomization: RepoPath,
    /// The kustomization's resources as paths from the root; `None` if there is no kustomization.
    pub listed: Option<Vec<Word<Citation>>>,
    pub files: Vec<RepoPath>,
    /// A part of the kustomization that may list further files.
    pub unread_listing: Option<Citation>,
    /// A file that may define further CRDs.
    pub unread_crd: Option<Citation>,
}

impl CrdFolder {
    pub fn all(profile: &Profile, snapshot: &Snapshot) -> Vec<Self> {
        crd_folders(profile, snapshot).filter_map(|folder| Self::read(snapshot, &folder)).collect()
    }

    /// [`Self::all`], and the operator's own.
    pub fn with_operators(profile: &Profile, snapshot: &Snapshot) -> Vec<Self> {
        let operators = profile.operator.as_ref().and_then(|operator| Self::read(snapshot, operator.crd_folder));
        Self::all(profile, snapshot).into_iter().chain(operators).collect()
    }

    fn read(snapshot: &Snapshot, folder: &str) -> Option<Self> {
        let files = files_in(snapshot, folder);
        files.first()?;
        let kustomization = RepoPath::within(folder, "kustomization.yaml")?;
        let (mut crds, mut conversions, mut unread_crd) = (Vec::new(), Vec::new(), None);
        for path in files.iter().filter(|path| **path != kustomization) {
            let manifest = without_schemas(snapshot, path);
            crds.extend(manifest.objects.iter().filter_map(|object| Crd::read(&object.node)));
            conversions.extend(manifest.objects.iter().filter_map(|object| Conversion::read(&object.node)));
            unread_crd = unread_crd.or(manifest.unresolved.into_iter().next().map(|gap| gap.at));
        }

        let listing = snapshot.read(&kustomization).map(|text| listing(&text, &kustomization));
        let (listed, unread_listing) = listing.unzip();
        Some(Self {
            crds,
            conversions,
            kustomization,
            listed,
            files,
            unread_listing: unread_listing.flatten(),
            unread_crd,
        })
    }
}

/// Where they may be: in the profile's folder of charts, or in a chart below it, or where they were found.
fn crd_folders(profile: &Profile, snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let InstallProfile { chart_folder, crd_folder_name, .. } = profile.installs;
    let inner = snapshot.entries(chart_folder).into_iter().filter(|entry| entry.is_folder);
    let charts = inner.map(|entry| entry.path.to_string()).chain([chart_folder.to_owned()]);
    let found = Vec::from_iter(FoundMethods::search(profile, snapshot).crd_folders().map(str::to_owned));

    // Beside the generated ones, those in a chart are copies.
    let in_charts = charts.map(move |chart| format!("{chart}/{crd_folder_name}"));
    if found.is_empty() { in_charts.collect() } else { found }.into_iter()
}

fn files_in(snapshot: &Snapshot, folder: &str) -> Vec<RepoPath> {
    let entries = snapshot.folders_from(folder).into_iter().flat_map(|inner| snapshot.entries(&inner));
    entries.filter(|entry| !entry.is_folder).map(|entry| entry.path).collect()
}

fn is_yaml(path: &RepoPath) -> bool {
    path.name().ends_with(".yaml") || path.name().ends_with(".yml")
}

/// The paths that a kustomization lists within its folder, and the first place that may bring in others.
fn listing(text: &str, kustomization: &RepoPath) -> (Vec<Word<Citation>>, Option<Citation>) {
    let lines = LineIndex::new(text);
    let documents = yaml::read(text, &|offset| kustomization.at(lines.line(offset)));
    let mut unread = documents.failures.into_iter().next().map(|failure| failure.at);
    let Some(root) = documents.nodes.first() else { return (Vec::new(), unread) };

    // `bases` is the older name of `resources`. A URL, or a path that leaves the folder, is no path within it.
    let mut listed = Vec::new();
    for item in root.items(&["resources"]).iter().chain(root.items(&["bases"])) {
        let relative = item.as_str().filter(|text| !has_placeholder(text));
        let relative = relative.map(|text| text.trim_start_matches("./").trim_end_matches('/'));
        match relative.and_then(|relative| RepoPath::within(kustomization.folder(), relative)) {
            Some(path) => listed.push(Word::new(path.to_string(), item.at.clone())),
            None => unread = unread.or(Some(item.at.clone())),
        }
    }

    let components = root.items(&["components"]).first().map(|component| &component.at);
    (listed, unread.or(components.or(unread_entry(root, "resources")).cloned()))
}

fn without_schemas(snapshot: &Snapshot, path: &RepoPath) -> Manifest {
    if !is_yaml(path) {
        return Manifest::default();
    }
    let Some(text) = snapshot.read(path) else { return unread_manifest(path.at(0), "this file is not read") };

    // The generator sorts keys, so the long schemas come after all that is wanted here.
    let is_enough = |(head, rest): &(&str, &str)| {
        head.contains("\n  scope:") && memchr::memmem::find(rest.as_bytes(), b"\n---").is_none()
    };
    let head = text.split_once("\n  versions:").filter(is_enough).map_or(&*text, |(head, _)| head);
    Manifest::from_yaml(head, path, 1)
}

impl Crd {
    fn read(object: &Node<Citation>) -> Option<Self> {
        let spec = object.get(&["spec"])?;
        let scope = spec.get(&["scope"])?;
        Some(Self {
            group: spec.text(&["group"])?.to_owned(),
            plural: spec.text(&["names", "plural"])?.to_owned(),
            kind: spec.text(&["names", "kind"]).map(str::to_owned),
            scope: scope.as_str()?.to_owned(),
            at: scope.at.clone(),
        })
    }
}

impl Conversion {
    pub fn read(object: &Node<Citation>) -> Option<Self> {
        let (_, path, at) = webhook::address(object.get(&["spec", "conversion", "webhook", "clientConfig"])?)?;
        Some(Self { crd: object.name()?.to_owned(), path: path.to_owned(), at: at.clone() })
    }
}

/// One of the operator's generated CRDs, and a chart's copy of it.
pub struct CrdCopy {
    pub original: RepoPath,
    pub copy: RepoPath,
}

impl CrdCopy {
    pub fn all(profile: &Profile, snapshot: &Snapshot) -> Vec<Self> {
        let Some(operator) = &profile.operator else { return Vec::new() };
        let charts = snapshot.entries(profile.installs.chart_folder).into_iter().filter(|entry| entry.is_folder);
        let folders = charts.flat_map(|chart| ["crds", "templates"].map(|inner| format!("{}/{inner}", chart.path)));
        let files: Vec<_> = folders.flat_map(|folder| snapshot.entries(&folder)).collect();

        let originals = snapshot.entries(operator.crd_folder).into_iter();
        originals.filter_map(|original| Self::among(&files, original.path)).collect()
    }

    fn among(files: &[Entry], original: RepoPath) -> Option<Self> {
        let copy = files.iter().find(|file| file.path.name().ends_with(original.name()))?.path.clone();
        Some(Self { original, copy })
    }
}

/// Every file that may hold a generated CRD. None is read.
pub fn generated_crd_files(profile: &Profile, snapshot: &Snapshot) -> Vec<RepoPath> {
    let operators = profile.operator.iter().map(|operator| operator.crd_folder.to_owned());
    let folders = crd_folders(profile, snapshot).chain(operators);
    folders.flat_map(|folder| files_in(snapshot, &folder)).filter(is_yaml).collect()
}

/// The same, and the charts' copies.
pub fn crd_files(profile: &Profile, snapshot: &Snapshot) -> Vec<RepoPath> {
    let copies = CrdCopy::all(profile, snapshot).into_iter().map(|found| found.copy);
    generated_crd_files(profile, snapshot).into_iter().chain(copies).collect()
}
