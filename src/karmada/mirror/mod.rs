//! Ties the rules that karmap applies to the Go declarations that they mirror.
//!
//! A rule applies only while every declaration behind it has a fingerprint that `known.yaml` lists.

mod fingerprint;
mod table;

use std::collections::BTreeSet;

use crate::program::{Program, Resolver, Symbol};
use crate::source::{Citation, Unresolved, module_file};
use fingerprint::Normalised;
pub use table::{Behaviour, Table};

/// Some declarations of one revision, with the listed ones that they use.
#[derive(Clone)]
pub struct Mirror {
    /// The first of them, or `go.mod` if none was found.
    pub at: Citation,
    pub declarations: Vec<(String, Citation)>,
    /// Those that are absent, or in a form that the table does not list.
    pub changes: Vec<Unresolved>,
    behaviours: BTreeSet<Behaviour>,
    mentions: Vec<(String, Citation)>,
}

impl Mirror {
    pub fn unknown(at: Citation, what: impl Into<String>) -> Self {
        Self { changes: vec![Unresolved::new(at.clone(), what)], ..Self::empty(at) }
    }

    fn empty(at: Citation) -> Self {
        Self { at, declarations: Vec::new(), changes: Vec::new(), behaviours: BTreeSet::new(), mentions: Vec::new() }
    }

    pub fn is_known(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn exists(&self) -> bool {
        !self.declarations.is_empty()
    }

    pub fn does(&self, behaviour: Behaviour) -> bool {
        self.behaviours.contains(&behaviour)
    }

    /// Where the first of `names` that the code mentions is mentioned.
    pub fn cite(&self, names: &[&str]) -> Citation {
        names.iter().find_map(|name| self.mentions(name).next()).unwrap_or(&self.at).clone()
    }

    pub fn declaration(&self, name: &str) -> Option<&Citation> {
        self.declarations.iter().find(|(declared, _)| declared == name).map(|(_, at)| at)
    }

    pub fn mentions(&self, name: &str) -> impl Iterator<Item = &Citation> {
        self.mentions.iter().filter(move |(mentioned, _)| mentioned == name).map(|(_, at)| at)
    }

    /// The first place at which the rule lost its footing.
    pub fn change_at(&self) -> Citation {
        self.changes.first().map_or(&self.at, |change| &change.at).clone()
    }
}

pub struct Mirrors<'a> {
    names: Resolver<'a>,
    table: &'a Table,
}

impl<'a> Mirrors<'a> {
    pub fn new(program: &'a Program<'a>, table: &'a Table) -> Self {
        Self { names: Resolver::new(program), table }
    }

    /// The first of these table entries that the revision has.
    pub fn first_of(&self, entries: &[&'a str]) -> Mirror {
        match entries.iter().find_map(|entry| Some((*entry, self.locate(entry)?))) {
            Some((entry, symbol)) => self.of(entry, symbol),
            None => Mirror::unknown(module_file(), self.absent(entries[0])),
        }
    }

    /// `root` as a variant of the table's `entry`.
    pub fn of(&self, entry: &'a str, root: Symbol<'a>) -> Mirror {
        let mut mirror = Mirror::empty(root.site().cite());
        let mut queue = vec![(entry, root)];
        while let Some(&(entry, symbol)) = queue.get(mirror.declarations.len()) {
            let (at, found) = (symbol.site().cite(), Normalised::of(&self.names, symbol));
            let fingerprint = found.fingerprint();
            match self.table.behaviours(entry, &fingerprint) {
                Some(behaviours) => mirror.behaviours.extend(behaviours),
                None => {
                    let what = format!(
                        "karmap has no model of this form of `{}` (entry {entry}, fingerprint {fingerprint})",
                        symbol.local_name()
                    );
                    mirror.changes.push(Unresolved::new(at.clone(), what));
                }
            }
            let functions = found.symbols.iter().filter(|used| self.table.lists(used.name()));
            let mut used: Vec<_> = functions.map(|used| (used.name(), *used)).collect();
            let is_mentioned = |name: &str| found.mentions.iter().any(|(mentioned, _)| *mentioned == name);
            for entry in self.table.used_by(&found.methods, is_mentioned) {
                match self.locate(entry) {
                    Some(method) => used.push((entry, method)),
                    None => mirror.changes.push(Unresolved::new(at.clone(), self.absent(entry))),
                }
            }
            for next in used {
                if !queue.contains(&next) {
                    queue.push(next);
                }
            }
            let cite = |&(name, line): &(&str, u32)| (name.to_owned(), symbol.unit.file.cite(line));
            mirror.mentions.extend(found.mentions.iter().map(cite));
            mirror.declarations.push((symbol.name().to_owned(), at));
        }
        mirror
    }

    fn locate(&self, entry: &'a str) -> Option<Symbol<'a>> {
        let (receiver, name) = entry.split_once('.').unwrap_or(("", entry));
        self.names.program.package(self.table.folder(entry)?).find(receiver, name)
    }

    fn absent(&self, entry: &str) -> String {
        let folder = self.table.folder(entry).unwrap_or("this revision");
        format!("`{entry}`, which one of karmap's rules mirrors, is not declared in {folder}")
    }
}
