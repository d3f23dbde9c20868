//! Kubernetes objects with citations, whatever form they were written in.

use serde::{Deserialize, Serialize};

use super::lines::LineIndex;
use super::template::TemplateOutput;
use super::yaml::{Documents, Failure, YamlReader};
use super::{Assumption, Field, Node};
use crate::source::{Citation, RepoPath, Unresolved};

/// How many ConfigMaps may lie around an object.
const HOLDER_LIMIT: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// A map with a `kind`.
    pub node: Node<Citation>,
    /// For an object written as text in a ConfigMap, the keys that hold it, outermost first. Such an object is
    /// applied later, and perhaps to another server.
    pub held_by: Vec<Citation>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub objects: Vec<Object>,
    /// Documents and templates that could not be read. Their objects are missing.
    pub unresolved: Vec<Unresolved>,
    /// What may make the objects differ from how they were read.
    pub caveats: Vec<Unresolved>,
    /// Where a template was rendered although something in it is not known.
    pub assumptions: Vec<Assumption>,
}

impl Manifest {
    /// The objects of YAML text that starts on `first_line` of `path`. Any `{{placeholder}}` stays text.
    pub fn from_yaml(text: &str, path: &RepoPath, first_line: u32) -> Self {
        let (mut manifest, mut reader) = (Self::default(), YamlReader::new());
        manifest.add(reader.read(text, &citing(text, path, first_line)), &[], &mut reader);
        manifest
    }

    /// The objects that a template printed. `template` stands in for any place that is not known.
    pub(super) fn from_output(output: TemplateOutput, template: &Citation) -> Self {
        let mut reader = YamlReader::new();
        let TemplateOutput { text, unresolved, assumptions, .. } = output;
        let mut manifest = Self { unresolved, assumptions, ..Self::default() };
        let documents = reader.read(text.as_str(), &|offset| text.place_of(offset).unwrap_or(template).clone());
        manifest.add(documents, &[], &mut reader);
        manifest
    }

    /// All that is not known of it, assumptions included.
    pub fn gaps(&self) -> impl Iterator<Item = Unresolved> {
        self.unresolved
            .iter()
            .chain(&self.caveats)
            .cloned()
            .chain(self.assumptions.iter().cloned().map(Unresolved::from))
    }

    fn add(&mut self, documents: Documents<Citation>, held_by: &[Citation], reader: &mut YamlReader) {
        self.unresolved.extend(documents.failures.into_iter().map(Unresolved::from));
        for node in documents.nodes.into_iter().filter(|node| node.kind().is_some()) {
            let position = self.objects.len();
            for (entry, text) in entries_with_objects(&node) {
                if held_by.len() == HOLDER_LIMIT {
                    let what = format!("objects inside more than {HOLDER_LIMIT} ConfigMaps are not read");
                    self.unresolved.push(Unresolved::new(entry.key_at.clone(), what));
                } else {
                    let inner = reader.read(text, &|offset| entry.value.place_of(offset).clone());
                    self.add(inner, &[held_by, std::slice::from_ref(&entry.key_at)].concat(), reader);
                }
            }
            self.objects.insert(position, Object { node, held_by: held_by.to_vec() });
        }
    }
}

impl From<Failure<Citation>> for Unresolved {
    fn from(failure: Failure<Citation>) -> Self {
        Self::new(failure.at, format!("a document could not be read: {}", failure.problem))
    }
}

/// From an offset in text that starts on `first_line` of `path` to its citation.
pub(super) fn citing(text: &str, path: &RepoPath, first_line: u32) -> impl Fn(usize) -> Citation {
    let lines = LineIndex::new(text);
    move |offset| path.at(first_line.saturating_add(lines.line(offset) - 1))
}

/// The entries of a ConfigMap whose text is objects, rather than settings or a script.
fn entries_with_objects(object: &Node<Citation>) -> impl Iterator<Item = (&Field<Citation>, &str)> {
    let is_objects = |text: &&str| {
        !text.starts_with("#!")
            && ["apiVersion:", "kind:"].iter().all(|key| text.lines().any(|line| line.starts_with(key)))
    };
    let entries = object.fields(&["data"]).filter(|_| object.kind() == Some("ConfigMap"));
    entries.filter_map(move |(_, entry)| Some((entry, entry.value.as_str().filter(is_objects)?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_nested_in_a_config_map_cite_their_own_lines() {
        let text = "\
kind: ConfigMap
data:
  notes: 'kind: of prose'
  roles.yaml: |
    apiVersion: v1
    kind: Role
    ---
    kind: [
    ---
    kind: {{other}}
---
settings: without a kind
";
        let path = RepoPath::new("a.yaml").unwrap();
        let manifest = Manifest::from_yaml(text, &path, 101);
        let found: Vec<_> = manifest
            .objects
            .iter()
            .map(|object| (object.node.kind().unwrap(), object.node.at.line(), &object.held_by))
            .collect();
        let key = vec![path.at(104)];
        assert_eq!(
            found,
            [("ConfigMap", Some(101), &vec![]), ("Role", Some(105), &key), ("{{other}}", Some(110), &key)]
        );
        assert_eq!(manifest.unresolved.iter().map(|gap| gap.at.line()).collect::<Vec<_>>(), [Some(108)]);
    }

    #[test]
    fn config_maps_are_opened_up_to_a_limit() {
        let wrap = |inner: String, _| {
            format!("apiVersion: v1\nkind: ConfigMap\ndata:\n a: |\n  {}", inner.replace('\n', "\n  "))
        };
        let path = RepoPath::new("a.yaml").unwrap();
        let read = |layers| Manifest::from_yaml(&(0..layers).fold("apiVersion: v1\nkind: Role".into(), wrap), &path, 1);
        let role = read(HOLDER_LIMIT).objects.pop().unwrap();
        assert_eq!((role.node.kind(), &role.node.at, role.held_by.len()), (Some("Role"), &path.at(17), HOLDER_LIMIT));
        assert_eq!(read(HOLDER_LIMIT + 1).unresolved[0].at, path.at(20));
    }
}
