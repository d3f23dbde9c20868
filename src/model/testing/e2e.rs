//! Ginkgo specs, linked to code by what they use. They run against a cluster, so no call leads from them to it.

use itertools::Itertools;

use super::ginkgo::{Block, Blocks, Focus};
use crate::golang::{Decl, DeclKind, ExprKind};
use crate::model::Profile;
use crate::model::process::component::Component;
use crate::program::{Program, Referent, Resolver, Site, Symbol, Unit};

/// A clue that more files than this have says nothing about one controller.
const COMMON: usize = 6;

/// Something that a spec would mention if it tested the code in question.
#[derive(Clone, PartialEq)]
pub enum Clue<'a> {
    Symbol(Symbol<'a>),
    /// A metric's name. Prometheus adds suffixes to some.
    Metric(String),
    /// A resource of an aggregated API, which is asked for by its URL.
    Served(&'a str),
}

pub struct Spec<'a> {
    /// The innermost spec or container around the use.
    pub site: Site<'a>,
    pub title: Option<&'a str>,
    /// The name of the clue, as the spec or its helper has it.
    pub uses: &'a str,
    pub focus: Focus,
}

impl<'a> Spec<'a> {
    fn of(blocks: &Blocks<'a>, block: &Block<'a>, uses: &'a str) -> Self {
        Self { site: block.site, title: block.title, uses, focus: blocks.focus(block) }
    }

    /// What a `var _` of a suite declares. One that is no block, such as `BeforeSuite`, bears on every spec.
    pub fn declared_by(names: &Resolver<'a>, symbol: Symbol<'a>) -> Option<Self> {
        if !is_in_suite(names, symbol) {
            return None;
        }

        let blocks = Blocks::of(names, symbol);
        let whole_suite = Self { site: symbol.site(), title: None, uses: "", focus: Focus::Suite };
        Some(blocks.all.first().map_or(whole_suite, |block| Self::of(&blocks, block, "")))
    }
}

/// The framework's packages have no specs of their own to run.
fn is_in_suite(names: &Resolver, symbol: Symbol) -> bool {
    symbol.unit.package.has_tests(names.program)
}

/// The Go files of the end-to-end suites and their framework.
pub struct Suites<'a> {
    pub units: Vec<Unit<'a>>,
}

impl<'a> Suites<'a> {
    pub fn read(profile: &Profile, program: &'a Program<'a>) -> Self {
        let files = program.snapshot().files_under(profile.e2e_folder);
        let folders = files.iter().filter(|path| path.as_str().ends_with(".go")).map(|path| path.folder()).unique();
        let packages = folders.map(|folder| program.package(folder));
        Self { units: packages.flat_map(|package| package.units().chain(package.test_units(program))).collect() }
    }

    /// The specs that use one of `clues`, themselves or through helpers, in the order of their places.
    pub fn specs_using(&self, names: &Resolver<'a>, component: &Component, clues: &[Clue<'a>]) -> Vec<Spec<'a>> {
        let mut found = Vec::new();
        let mut pending = clues.iter().map(|clue| (clue.clone(), None)).collect_vec();
        let mut helpers = Vec::new();
        while let Some((clue, origin)) = pending.pop() {
            let word = clue.word();
            let files = self.units.iter().filter(|unit| unit.file.go.text().contains(word)).collect_vec();
            if files.len() > COMMON && !matches!(clue, Clue::Served(_)) {
                continue;
            }
            for user in files.into_iter().flat_map(|unit| unit.symbols_where(|text| text.contains(word))) {
                let references = names.references(user, |name| name.contains(word)).into_iter();
                let mentions =
                    references.filter_map(|(expr, referent)| Some((expr, clue.name_in(referent)?))).collect_vec();
                if mentions.is_empty() || matches!(clue, Clue::Metric(_)) && is_about_others(names, user, component) {
                    continue;
                }

                let blocks = Blocks::of(names, user);
                for (expr, uses) in mentions {
                    let uses = origin.unwrap_or(uses);
                    match blocks.innermost_around(expr.span).filter(|_| is_in_suite(names, user)) {
                        Some(block) => found.push(Spec::of(&blocks, block, uses)),
                        None if helpers.contains(&user) => {}
                        None => {
                            helpers.push(user);
                            pending.push((Clue::Symbol(user), Some(uses)));
                        }
                    }
                }
            }
        }
        found
            .into_iter()
            .sorted_by_key(|spec| (spec.site.cite(), spec.uses))
            .dedup_by(|a, b| a.site == b.site)
            .collect()
    }

    /// The outermost blocks of each suite file that is called `NAME_test.go`, whatever the case and underscores.
    pub fn files_named(&self, names: &Resolver<'a>, component: &Component, wanted: &[&str]) -> Vec<Spec<'a>> {
        let mut found = Vec::new();
        for unit in &self.units {
            let Some(stem) = unit.file.path.name().strip_suffix("_test.go") else { continue };
            let is_named = wanted.iter().any(|name| name.eq_ignore_ascii_case(&stem.replace('_', "")));
            // The operator has a suite of its own, which tests nothing else.
            let is_operators =
                unit.package.folder.rsplit('/').next().is_some_and(|name| component.profile.is_operator(name));
            if !is_named || is_operators != component.is_operator() {
                continue;
            }

            for symbol in unit.find("", "_") {
                let blocks = Blocks::of(names, symbol);
                found.extend(blocks.all.first().map(|block| Spec::of(&blocks, block, stem)));
            }
        }
        found
    }
}

impl<'a> Clue<'a> {
    fn word(&self) -> &str {
        match self {
            Self::Symbol(symbol) => symbol.name(),
            Self::Metric(name) => name,
            Self::Served(resource) => resource,
        }
    }

    fn name_in(&self, referent: Referent<'a>) -> Option<&'a str> {
        match (self, referent) {
            (Self::Symbol(wanted), Referent::Symbol(symbol)) if *wanted == symbol => Some(symbol.name()),
            (Self::Metric(name), Referent::Text(text)) => {
                matches!(text.strip_prefix(name)?, "" | "_sum" | "_count" | "_bucket").then_some(text)
            }
            (Self::Served(resource), Referent::Text(text)) => is_path_to(text, resource).then_some(resource),
            _ => None,
        }
    }
}

/// Whether `text` has `/apis/GROUP/VERSION/RESOURCE`, or is the end of such a path from the resource on.
fn is_path_to(text: &str, resource: &str) -> bool {
    let whole_path = text.split('/').skip_while(|segment| *segment != "apis").skip(3);
    let ending = text.strip_prefix('/').into_iter().flat_map(|rest| rest.split('/'));
    [whole_path.collect_vec(), ending.collect()]
        .iter()
        .any(|segments| segments.starts_with(&resource.split('/').collect_vec()))
}

/// Several components have a metric of one name, so a spec that names components counts only for those.
fn is_about_others<'a>(names: &Resolver<'a>, user: Symbol<'a>, component: &Component) -> bool {
    let texts = names.references(user, |_| true).into_iter().filter_map(|(_, referent)| constant_text(referent));
    let all = component.profile.components(names.program.snapshot());
    let named = texts.filter(|text| all.iter().any(|known| known.name == *text)).collect_vec();
    !named.is_empty() && !named.contains(&&*component.name)
}

fn constant_text(referent: Referent<'_>) -> Option<&str> {
    match referent {
        Referent::Text(text) => Some(text),
        Referent::Symbol(Symbol { decl: Decl { kind: DeclKind::Value { value: Some(value), .. }, .. }, .. }) => {
            if let ExprKind::Str(text) = &value.kind {
                Some(text)
            } else {
                None
            }
        }
        _ => None,
    }
}
