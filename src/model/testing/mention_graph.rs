//! Which declarations can lead to which, by the names in their text. The graph is made from tokens, so it only rules out.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::method_call::{LibraryMethods, MethodSelection};
use crate::golang::{DeclKind, Declares, Mention, Outlined, mentions, tokens};
use crate::model::Checkout;
use crate::model::process::gate_table::gate_entries;
use crate::program::{DeclarationId, Package, Program, Unit};

/// An index into the nodes.
pub(super) type NodeId = usize;

/// Stands for one name of a method, of whatever type.
pub(super) type MethodName = usize;

pub struct MentionGraph<'a> {
    pub(super) nodes: Vec<MentionNode<'a>>,
    index: Index<'a>,
}

/// A top-level declaration, or a group of them in brackets.
pub(super) struct MentionNode<'a> {
    pub unit: Unit<'a>,
    pub outline: Outlined<'a>,
    /// The functions, types and values that it names.
    pub mentions: Vec<NodeId>,
    pub calls: Vec<MethodCall>,
}

/// A call of some method with this name, by the node itself or by a library on its behalf.
#[derive(Clone, Copy)]
pub(super) struct MethodCall {
    pub name: MethodName,
    pub may_have_arguments: bool,
}

#[derive(Default)]
struct Index<'a> {
    /// Functions, types and values, by folder and name.
    declared: FxHashMap<(&'a str, &'a [u8]), Vec<NodeId>>,
    method_names: FxHashMap<&'a [u8], MethodName>,
    /// By folder.
    packages: FxHashMap<&'a str, &'a Package>,
    is_test_code: Vec<bool>,
}

impl<'a> MentionGraph<'a> {
    /// Of all the module's code, and of the tests in the folders that `includes_tests` takes.
    pub fn of_module(checkout: &Checkout<'a>, includes_tests: impl Fn(&str) -> bool + Sync) -> Self {
        let program = checkout.program;
        let units = program.own_packages().into_par_iter().flat_map_iter(|package| {
            let tests = includes_tests(&package.folder).then(|| package.test_units(program));
            package.units().chain(tests.into_iter().flatten())
        });
        Self::of_files(program, units.collect())
    }

    /// Of one package and its tests. No other package is read.
    pub(super) fn of_package(program: &'a Program<'a>, package: &'a Package) -> Self {
        Self::of_files(program, package.units().chain(package.test_units(program)).collect())
    }

    fn of_files(program: &'a Program<'a>, units: Vec<Unit<'a>>) -> Self {
        let mut nodes = units.into_iter().flat_map(MentionNode::all_in).collect_vec();
        let index = Index::new(&nodes);

        let files = nodes.par_chunk_by_mut(|a, b| std::ptr::eq(a.unit.file, b.unit.file));
        files.for_each(|file| index.link(program, file));
        Self { nodes, index }
    }

    /// The functions, types and values of this name in a package.
    pub(super) fn declared(&self, folder: &'a str, name: &'a str) -> &[NodeId] {
        self.index.declared.get(&(folder, name.as_bytes())).map_or(&[], Vec::as_slice)
    }

    /// `None` unless the node is a method.
    pub(super) fn method_name(&self, node: &MentionNode) -> Option<MethodName> {
        let name = node.name().filter(|_| node.outline.declares == Declares::Method)?;
        self.index.method_names.get(name.as_bytes()).copied()
    }

    pub(super) fn method_name_count(&self) -> usize {
        self.index.method_names.len()
    }

    pub(super) fn find(&self, declaration: &DeclarationId) -> Vec<NodeId> {
        let DeclarationId { folder, receiver, name } = declaration;
        if receiver.is_empty() {
            return self.index.declared.get(&(folder.as_str(), name.as_bytes())).cloned().unwrap_or_default();
        }

        let methods = self.nodes.iter().positions(|node| {
            node.outline.receiver == receiver && node.folder() == folder && node.name() == Some(name)
        });
        methods.collect()
    }

    /// The functions that mention a type or value, directly or through other values.
    pub fn functions_using(&self, declaration: &DeclarationId) -> Vec<DeclarationId> {
        let (mut functions, mut used, mut next) = (Vec::new(), vec![declaration.clone()], 0);
        while let Some(current) = used.get(next).cloned() {
            for node in self.nodes_mentioning(&current) {
                match node.outline.declares {
                    Declares::Func | Declares::Method => functions.extend(node.function()),
                    Declares::Values => {
                        let mut values = node.values_computed_from(&current.name);
                        values.retain(|value| !used.contains(value));
                        used.extend(values);
                    }
                    // Whatever holds a type is not changed by it in any way that its name would show.
                    _ => {}
                }
            }
            next += 1;
        }
        functions
    }

    fn nodes_mentioning(&self, declaration: &DeclarationId) -> impl Iterator<Item = &MentionNode<'a>> {
        let wanted = self.find(declaration);
        let linked = self.nodes.iter().filter(move |node| node.mentions.iter().any(|id| wanted.contains(id)));

        // A group in brackets declares many names, and only one of them is meant.
        linked.filter(|node| has_token(node.outline.text, &declaration.name))
    }
}

impl<'a> MentionNode<'a> {
    fn all_in(unit: Unit<'a>) -> impl Iterator<Item = Self> {
        unit.file.go.outline().map(move |outline| Self { unit, outline, mentions: Vec::new(), calls: Vec::new() })
    }

    pub fn folder(&self) -> &'a str {
        &self.unit.package.folder
    }

    /// The first name that it declares.
    pub fn name(&self) -> Option<&'a str> {
        self.outline.names().next()
    }

    fn function(&self) -> Option<DeclarationId> {
        let (folder, receiver) = (self.folder().to_owned(), self.outline.receiver.to_owned());
        Some(DeclarationId { folder, receiver, name: self.name()?.to_owned() })
    }

    fn values_computed_from(&self, name: &str) -> Vec<DeclarationId> {
        let declared = self.unit.symbols_where(|text| std::ptr::eq(text, self.outline.text));
        let computed = declared.filter(|symbol| match &symbol.decl.kind {
            DeclKind::Value { value: Some(value), .. } => has_token(self.unit.file.go.source(value.span), name),
            _ => false,
        });
        // Registering a gate runs none of the code that it switches.
        computed.filter(|symbol| gate_entries(*symbol).is_none()).map(DeclarationId::of).collect()
    }
}

fn has_token(text: &str, word: &str) -> bool {
    tokens(text).any(|(_, token)| token == word.as_bytes())
}

/// The qualifier of a name that has none: it is the package's own, or comes from an import with a dot.
const UNQUALIFIED: &[u8] = b".";

impl<'a> Index<'a> {
    fn new(nodes: &[MentionNode<'a>]) -> Self {
        let mut index = Self::default();
        for (id, node) in nodes.iter().enumerate() {
            index.packages.insert(node.folder(), node.unit.package);
            index.is_test_code.push(node.unit.file.is_test());

            for name in node.outline.names().map(str::as_bytes) {
                if node.outline.declares == Declares::Method {
                    let next = index.method_names.len();
                    index.method_names.entry(name).or_insert(next);
                } else {
                    index.declared.entry((node.folder(), name)).or_default().push(id);
                }
            }
        }
        index
    }

    /// Fills in what the nodes of one file mention and call.
    fn link(&self, program: &Program, file: &mut [MentionNode<'a>]) {
        let unit = file[0].unit;
        let qualifiers = self.qualifiers(program, unit);
        let library_methods = LibraryMethods::in_file(&unit.file.go);

        for node in file {
            let (names, selectors) = names_and_selectors(node.outline.text);

            let bare = names.into_iter().map(|name| (UNQUALIFIED, name));
            for (qualifier, name) in bare.chain(selectors.iter().map(|selector| (selector.operand, selector.name))) {
                for (_, folder) in qualifiers.iter().filter(|(known, _)| *known == qualifier) {
                    node.mentions.extend(self.visible_from(unit, folder, name));
                }
            }

            let own_methods = selectors.into_iter().filter(|selector| !library_methods.contains(*selector));
            node.calls = own_methods.flat_map(|selector| self.calls_by(selector)).collect();
        }
    }

    /// The folder that each qualifier stands for in a file, as far as the graph has that package.
    fn qualifiers(&self, program: &Program, unit: Unit<'a>) -> Vec<(&'a [u8], &'a str)> {
        let imported = unit.file.go.imports().filter_map(|import| {
            let package = *self.packages.get(&*program.own_folder(&import.path)?)?;
            Some((import.alias.as_deref().or_else(|| package.name())?.as_bytes(), package.folder.as_str()))
        });
        imported.chain([(UNQUALIFIED, unit.package.folder.as_str())]).collect()
    }

    /// `_` and `init` cannot be referred to, nor can test code from other code.
    fn visible_from(&self, unit: Unit, folder: &'a str, name: &'a [u8]) -> impl Iterator<Item = NodeId> {
        let declared = self.declared.get(&(folder, name)).filter(|_| !matches!(name, b"_" | b"init"));
        declared.into_iter().flatten().copied().filter(move |&id| !self.is_test_code[id] || unit.file.is_test())
    }

    fn calls_by(&self, selector: MethodSelection<'a>) -> impl Iterator<Item = MethodCall> {
        let callbacks = selector.callbacks().iter().map(|name| (name.as_bytes(), true));
        callbacks.chain([(selector.name, selector.may_have_arguments)]).filter_map(|(name, may_have_arguments)| {
            Some(MethodCall { name: *self.method_names.get(name)?, may_have_arguments })
        })
    }
}

/// The bare names in a text, and those after a dot.
fn names_and_selectors(text: &str) -> (FxHashSet<&[u8]>, FxHashSet<MethodSelection<'_>>) {
    let (mut names, mut selectors) = (FxHashSet::default(), FxHashSet::default());
    for mention in mentions(text) {
        match mention {
            Mention::Bare(name) => names.insert(name),
            Mention::Selected(operand, name) => {
                selectors.insert(MethodSelection::in_text(text, operand.unwrap_or_default(), name))
            }
        };
    }
    (names, selectors)
}
