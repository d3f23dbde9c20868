//! The generated CRDs, which every method installs through one kustomization.

use itertools::Itertools;

use crate::manifest::lines::LineIndex;
use crate::manifest::{Manifest, Node, Word, yaml};
use crate::source::{Citation, Entry, RepoPath, Snapshot};

pub struct Crd {
    pub group: String,
    pub plural: String,
    /// `Namespaced` or `Cluster`.
    pub scope: String,
    /// Where it gives its scope.
    pub at: Citation,
}

pub struct CrdFolder {
    pub crds: Vec<Crd>,
    pub kustomization: RepoPath,
    /// The kustomization's resources as paths from the root; `None` if there is none that can be read.
    pub listed: Option<Vec<Word<Citation>>>,
    pub files: Vec<RepoPath>,
}

impl CrdFolder {
    /// `_crds` in `charts`, or in a chart below it.
    pub fn all(snapshot: &Snapshot) -> Vec<Self> {
        let charts = snapshot.entries("charts").into_iter().filter(|entry| entry.is_folder);
        let charts = charts.map(|entry| entry.path.to_string()).chain(["charts".to_owned()]);
        charts.filter_map(|chart| Self::read(snapshot, &format!("{chart}/_crds"))).collect()
    }

    fn read(snapshot: &Snapshot, folder: &str) -> Option<Self> {
        let entries = snapshot.folders_from(folder).into_iter().flat_map(|inner| snapshot.entries(&inner));
        let files: Vec<_> = entries.filter(|entry| !entry.is_folder).map(|entry| entry.path).collect();
        files.first()?;
        let kustomization = RepoPath::within(folder, "kustomization.yaml")?;
        let listed = snapshot.read(&kustomization).and_then(|text| {
            let lines = LineIndex::new(&text);
            let root = yaml::read(&text, &|offset| kustomization.at(lines.line(offset))).nodes.into_iter().next()?;
            let path = |item: &Node<Citation>| {
                let relative = item.as_str()?.trim_start_matches("./").trim_end_matches('/');
                Some(Word::new(RepoPath::within(folder, relative)?.to_string(), item.at.clone()))
            };
            Some(root.items(&["resources"]).iter().filter_map(path).collect())
        });
        let crds = files.iter().filter_map(|path| Crd::read(snapshot, path)).collect();
        Some(Self { crds, kustomization, listed, files })
    }
}

impl Crd {
    fn read(snapshot: &Snapshot, path: &RepoPath) -> Option<Self> {
        let text = snapshot.read(path)?;
        // The generator sorts keys, so the long schemas come after all that is wanted here.
        let head = text.split_once("\n  versions:").map(|(head, _)| head).filter(|head| head.contains("\n  scope:"));
        let manifest = Manifest::from_yaml(head.unwrap_or(&text), path, 1);
        let spec = manifest.objects.first()?.node.get(&["spec"])?;
        let scope = spec.get(&["scope"])?;
        Some(Self {
            group: spec.text(&["group"])?.to_owned(),
            plural: spec.text(&["names", "plural"])?.to_owned(),
            scope: scope.as_str()?.to_owned(),
            at: scope.at.clone(),
        })
    }
}

/// One of the operator's generated CRDs, and a chart's copy of it.
pub struct CrdCopy {
    pub original: RepoPath,
    pub copy: RepoPath,
}

impl CrdCopy {
    pub fn all(snapshot: &Snapshot) -> Vec<Self> {
        let charts = snapshot.entries("charts").into_iter().filter(|entry| entry.is_folder);
        let folders = charts.flat_map(|chart| ["crds", "templates"].map(|inner| format!("{}/{inner}", chart.path)));
        let files: Vec<_> = folders.flat_map(|folder| snapshot.entries(&folder)).collect();
        let with_copy = |original: Entry| {
            let copy = files.iter().find(|file| file.path.name().ends_with(original.path.name()))?.path.clone();
            Some(Self { original: original.path, copy })
        };
        snapshot.entries("operator/config/crds").into_iter().filter_map(with_copy).collect()
    }
}

/// The dotted path and the line of each field of a CRD's schema. It goes by indentation, which the generator keeps
/// regular, because a schema can be a megabyte long and a chart's copy is a template.
pub fn schema_fields(text: &str) -> Vec<(String, u32)> {
    // Each open key, with its indentation and whether it names a field.
    let (mut open, mut found) = (Vec::<(usize, &str, bool)>::new(), Vec::new());
    for (line, number) in text.lines().zip(1..) {
        let is_name = |key: &&str| key.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let Some(key) = line.strip_suffix(':').map(str::trim_start).filter(is_name) else { continue };
        let indentation = line.len() - key.len();
        open.truncate(open.partition_point(|(outer, ..)| *outer < indentation));
        let is_field = matches!(open.last(), Some(&(outer, "properties", false)) if outer + 2 == indentation);
        open.push((indentation, key, is_field));
        if is_field {
            found.push((open.iter().filter(|(.., is_field)| *is_field).map(|(_, key, _)| key).join("."), number));
        }
    }
    found
}
