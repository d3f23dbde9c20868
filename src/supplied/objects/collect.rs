//! Picks the objects of one kind out of a file, and keeps only what is read of them.

use itertools::Itertools;
use serde::Deserialize;

use super::table::{self, TableRow};
use super::typed::typed_from;
use super::{Metadata, PrintedForm, Schema, SuppliedObject};
use crate::manifest::Node;
use crate::supplied::section::{Section, sections};
use crate::supplied::{InputLine, SuppliedError, SuppliedFile, describe};

/// These bound the memory for the objects, and for an answer with a row for each.
const OBJECT_COUNT_LIMIT: usize = 200_000;
const VALUE_LIMIT: usize = 32_000_000;
/// How many other things an error names.
const OTHERS_LIMIT: usize = 5;

struct Collector<'i, T> {
    input: &'i SuppliedFile,
    objects: Vec<SuppliedObject<T>>,
    values: usize,
    others: Vec<String>,
    /// For the first object that may be one of them, misspelt.
    doubt: Option<SuppliedError>,
}

/// The objects that fit `T`, in the order of their keys. Other kinds may share the file.
///
/// A broken document is an error, because it may have held what is asked about.
pub fn read<T: Schema + PartialEq>(input: &SuppliedFile) -> Result<Vec<SuppliedObject<T>>, SuppliedError> {
    let text = input.pasted_text()?;
    let mut collector = Collector { input, objects: Vec::new(), values: 0, others: Vec::new(), doubt: None };
    sections(input, &text).try_for_each(|section| collector.add_section(&section))?;

    let Collector { objects, others, doubt, .. } = collector;
    let is_empty_list = others.is_empty() && (text.contains("items") || text.contains("No resources found"));
    if objects.is_empty() && !(is_empty_list && T::MAY_BE_NONE) {
        let found = match others.join(", ") {
            _ if is_empty_list => "an empty list".to_owned(),
            found if found.is_empty() => "no Kubernetes object".to_owned(),
            found => found,
        };
        let needed = if T::KINDS.is_empty() { "an object's YAML or JSON".to_owned() } else { T::KINDS.join(" or ") };
        return Err(SuppliedError::WrongKind { file: input.name().to_owned(), found, needed, command: T::COMMAND });
    }
    doubt.map_or_else(|| distinct(objects), Err)
}

/// Every YAML document of a small file, with lists opened.
pub fn documents(input: &SuppliedFile) -> Result<Vec<Node<InputLine>>, SuppliedError> {
    const LIMIT: usize = 1_000_000;
    let (text, mut nodes, mut values) = (input.pasted_text()?, Vec::new(), 0);

    for section in sections(input, &text) {
        section.each_object(&mut |node| {
            let node = node?;
            values += node.size();
            nodes.push(node);
            if values > LIMIT { Err(too_many(input, LIMIT, "values")) } else { Ok(()) }
        })?;
    }
    Ok(nodes)
}

pub(in crate::supplied) fn too_many(input: &SuppliedFile, limit: usize, what: &str) -> SuppliedError {
    SuppliedError::TooMany { file: input.name().to_owned(), limit, what: what.to_owned() }
}

/// Of an object that is there in several forms, the fullest counts.
fn distinct<T: PartialEq>(mut objects: Vec<SuppliedObject<T>>) -> Result<Vec<SuppliedObject<T>>, SuppliedError> {
    objects.sort_by_cached_key(|object| (object.key(), object.kind.clone(), object.form));
    let is_same = |a: &SuppliedObject<T>, b: &SuppliedObject<T>| a.kind == b.kind && a.key() == b.key();
    objects
        .dedup_by(|a, b| is_same(a, b) && (a.form != b.form || (&a.metadata, &a.content) == (&b.metadata, &b.content)));

    match objects.iter().tuple_windows().find(|(a, b)| is_same(a, b)) {
        Some((a, b)) => Err(SuppliedError::Repeated(format!("{} {:?}", a.kind, a.key()), a.at.clone(), b.at.clone())),
        None => Ok(objects),
    }
}

impl<T: Schema> Collector<'_, T> {
    fn add_section(&mut self, section: &Section) -> Result<(), SuppliedError> {
        match section.form {
            PrintedForm::Yaml => section.each_object(&mut |node| self.add_node(&node?, section.form)),
            PrintedForm::Described => {
                describe::object::objects(section)?.iter().try_for_each(|node| self.add_node(node, section.form))
            }
            PrintedForm::Table => self.add_table(section),
        }
    }

    fn add_node(&mut self, node: &Node<InputLine>, form: PrintedForm) -> Result<(), SuppliedError> {
        #[derive(Deserialize)]
        struct Header {
            kind: String,
            metadata: Metadata,
        }

        if fits::<T>(node) {
            let Header { kind, metadata } = typed_from(node, form)?;
            self.values += node.size();
            return self.add(SuppliedObject {
                at: node.at.clone(),
                kind,
                form,
                metadata,
                content: typed_from(node, form)?,
            });
        }

        if self.doubt.is_none() && form == PrintedForm::Yaml && may_be_meant::<T>(node) {
            let what = format!("its kind is missing or misspelt: {}", kind_of(node));
            self.doubt = Some(SuppliedError::BadObject(node.at.clone(), what));
        }
        self.add_other(|| kind_of(node));
        Ok(())
    }

    fn add_table(&mut self, section: &Section) -> Result<(), SuppliedError> {
        let columns = table::columns(section);
        if T::COLUMNS.is_empty() || !T::COLUMNS.iter().all(|needed| columns.contains(needed)) {
            self.add_other(|| format!("a table of {}", columns.iter().take(8).join(" ")));
            return Ok(());
        }
        table::rows(section).try_for_each(|row| self.add(from_row(&row?)?))
    }

    fn add(&mut self, object: SuppliedObject<T>) -> Result<(), SuppliedError> {
        if self.objects.len() == OBJECT_COUNT_LIMIT {
            return Err(too_many(self.input, OBJECT_COUNT_LIMIT, &format!("objects of kind {}", object.kind)));
        } else if self.values > VALUE_LIMIT {
            return Err(too_many(self.input, VALUE_LIMIT, &format!("values in objects of kind {}", object.kind)));
        }
        self.objects.push(object);
        Ok(())
    }

    fn add_other(&mut self, describe: impl FnOnce() -> String) {
        if self.others.len() < OTHERS_LIMIT {
            let other = describe();
            self.others.extend((!self.others.contains(&other)).then_some(other));
        }
    }
}

fn from_row<T: Schema>(row: &TableRow) -> Result<SuppliedObject<T>, SuppliedError> {
    let content = T::from_row(row).map_err(|what| SuppliedError::BadObject(row.at.clone(), what))?;

    // With several kinds in one command, a name comes after its resource.
    let name = row.get("NAME").and_then(|name| name.rsplit('/').next()).unwrap_or_default().to_owned();
    let labels = row.get("LABELS").unwrap_or_default().split(',').filter_map(|label| label.split_once('='));
    let labels = labels.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();

    let metadata = Metadata { name, labels, ..Metadata::default() };
    Ok(SuppliedObject { at: row.at.clone(), kind: T::KINDS[0].to_owned(), form: PrintedForm::Table, metadata, content })
}

fn fits<T: Schema>(node: &Node<InputLine>) -> bool {
    let group = node.text(&["apiVersion"]).map(|version| version.split_once('/').map_or("", |(group, _)| group));
    match node.kind() {
        Some(_) if T::KINDS.is_empty() => group.is_some(),
        kind => {
            kind.is_some_and(|kind| T::KINDS.contains(&kind)) && group.is_none_or(|group| T::GROUPS.contains(&group))
        }
    }
}

/// Passing over such an object could change the answer unnoticed.
fn may_be_meant<T: Schema>(node: &Node<InputLine>) -> bool {
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    match node.kind() {
        Some(kind) => T::KINDS.iter().any(|wanted| *wanted != kind && letters(wanted) == letters(kind)),
        None => node.name().is_some(),
    }
}

fn kind_of(node: &Node<InputLine>) -> String {
    match (node.kind(), node.text(&["apiVersion"])) {
        (Some(kind), Some(version)) => format!("{} ({})", kind.escape_debug(), version.escape_debug()),
        (Some(kind), None) => kind.escape_debug().to_string(),
        (None, _) => "a document without a kind".to_owned(),
    }
}
