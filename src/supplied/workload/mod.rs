//! Containers from wherever their arguments are kept: the output of `kubectl get` or `kubectl describe`, a piece of a
//! manifest, or a systemd unit.

#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use super::objects::too_many;
use super::section::{PrintedForm, Section, sections};
use super::{InputLine, SuppliedError, SuppliedFile, describe, unit};
use crate::manifest::yaml::{Failure, OBJECT_LIMIT};
use crate::manifest::{Container, Content, Node, container, containers};

/// How many of the containers that are not wanted are kept, to say what a file does have.
const OTHERS_LIMIT: usize = 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workload {
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub containers: Vec<Container<InputLine>>,
    /// The whole object, if that was given as YAML or JSON.
    pub object: Option<Node<InputLine>>,
    pub is_unit: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workloads {
    /// Those with a container that is wanted. Of several that run the same, as replicas do, only the first.
    pub workloads: Vec<Workload>,
    pub other_containers: Vec<Container<InputLine>>,
    /// The objects without containers that are wanted.
    pub objects: Vec<Node<InputLine>>,
    first_kind: Option<String>,
    /// The first document that could not be read, and that may have held more.
    pub failure: Option<Failure<InputLine>>,
}

struct WorkloadReader<'r> {
    input: &'r SuppliedFile,
    wants_container: &'r dyn Fn(&Container<InputLine>) -> bool,
    wants_object: &'r dyn Fn(&Node<InputLine>) -> bool,
    found: Workloads,
    /// The images and words of each workload that is kept.
    seen: FxHashSet<Vec<String>>,
    /// How much is kept.
    values: usize,
}

/// Only what is wanted is kept, so that the file may be a whole cluster's.
pub fn read(
    input: &SuppliedFile,
    wants_container: impl Fn(&Container<InputLine>) -> bool,
    wants_object: impl Fn(&Node<InputLine>) -> bool,
) -> Result<Workloads, SuppliedError> {
    let (text, (found, seen)) = (input.pasted_text()?, Default::default());
    let mut reader = WorkloadReader {
        input,
        wants_container: &wants_container,
        wants_object: &wants_object,
        found,
        seen,
        values: 0,
    };

    if unit::is_unit(&text) {
        reader.add(unit::workload(input, &text)?)?;
    } else {
        sections(input, &text).try_for_each(|section| reader.add_section(&section))?;
    }

    let found = reader.found;
    if !(found.workloads.is_empty() && found.other_containers.is_empty() && found.objects.is_empty()) {
        return Ok(found);
    }
    Err(match found.failure {
        Some(failure) if failure.problem.is_limit() => failure.into(),
        Some(Failure { at, problem }) => SuppliedError::BadDocument(at, problem),
        None => SuppliedError::NoContainer(input.name().to_owned(), found.first_kind),
    })
}

impl WorkloadReader<'_> {
    fn add_section(&mut self, section: &Section) -> Result<(), SuppliedError> {
        match section.form {
            PrintedForm::Yaml => self.add_yaml(section),
            PrintedForm::Described => self.add(describe::containers::workload(section)?),
            PrintedForm::Table => Ok(()),
        }
    }

    fn add_yaml(&mut self, section: &Section) -> Result<(), SuppliedError> {
        // Text that never names these is the wrong file rather than a broken one.
        let is_meant = ["containers", "command:", "args:", "extraArgs:"].iter().any(|key| section.text.contains(key));

        let mut words = Vec::new();
        section.each_object(&mut |node| {
            match node {
                Ok(node) if node.as_str().is_none() => return self.add_node(node),
                Ok(word) => words.extend((words.len() < OBJECT_LIMIT).then_some(word)),
                Err(failure) if is_meant || failure.problem.is_limit() => _ = self.found.failure.get_or_insert(failure),
                Err(_) => {}
            }
            Ok(())
        })?;
        container_of_words(words).map_or(Ok(()), |spec| self.add_node(spec))
    }

    fn add_node(&mut self, node: Node<InputLine>) -> Result<(), SuppliedError> {
        if (self.wants_object)(&node) {
            self.count(node.size())?;
            self.found.objects.push(node);
            return Ok(());
        }

        self.found.first_kind = self.found.first_kind.take().or_else(|| Some(format!("`{:.63}`", node.kind()?)));
        let has_words = ["command", "args"].iter().any(|key| !node.items(&[key]).is_empty());
        if node.kind().is_none() && (has_words || node.text(&["image"]).is_some()) {
            return self.add(Workload { containers: vec![container(&node, false)], ..Workload::default() });
        }

        let [name, namespace] = ["name", "namespace"].map(|key| node.text(&["metadata", key]).map(str::to_owned));
        self.add(Workload { name, namespace, containers: containers(&node), object: Some(node), is_unit: false })
    }

    fn add(&mut self, workload: Workload) -> Result<(), SuppliedError> {
        if !workload.containers.iter().any(self.wants_container) {
            let others = &mut self.found.other_containers;
            for container in workload.containers {
                let is_new = others.len() < OTHERS_LIMIT && others.iter().all(|other| other.name != container.name);
                others.extend(is_new.then_some(Container { spec: None, ..container }));
            }
            return Ok(());
        }

        let words = workload.containers.iter().flat_map(|one| one.commands.iter().flatten().chain(&one.image));
        let words = Vec::from_iter(words.map(|word| word.text.clone()));
        let size = words.len() + workload.object.as_ref().map_or(0, Node::size);
        if self.seen.insert(words) {
            self.count(size)?;
            self.found.workloads.push(workload);
        }
        Ok(())
    }

    fn count(&mut self, values: usize) -> Result<(), SuppliedError> {
        self.values += values;
        if self.values > OBJECT_LIMIT {
            return Err(too_many(
                self.input,
                OBJECT_LIMIT,
                "values in workloads that run a component in different ways",
            ));
        }
        Ok(())
    }
}

/// A container for a list that was cut out of its `command` or `args`.
fn container_of_words(words: Vec<Node<InputLine>>) -> Option<Node<InputLine>> {
    let is_flag = |word: &Node<InputLine>| word.as_str().is_some_and(|text| text.starts_with("--"));
    let first = words.first().filter(|_| words.iter().any(is_flag))?;

    let (key, at) = (if is_flag(first) { "args" } else { "command" }, first.at.clone());
    Some(Node::map(at.clone(), [(key, Node { at, content: Content::List(words) })]))
}
