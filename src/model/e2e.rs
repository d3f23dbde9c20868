//! Ginkgo specs, linked to code by what they use. They run against a cluster, so no call leads from them to it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::component::Component;
use crate::golang::{Expr, ExprKind, Span};
use crate::program::{Program, Referent, Resolver, Site, Symbol, Unit};

const FOLDER: &str = "test/e2e";
/// A clue that more files than this have says nothing about one controller.
const COMMON: usize = 6;

const SPECS: [&str; 4] = ["It", "Specify", "DescribeTable", "Entry"];
const CONTAINERS: [&str; 3] = ["Describe", "Context", "When"];

/// Something that a spec would mention if it tested the code in question.
#[derive(Clone, PartialEq)]
pub enum Clue<'a> {
    Symbol(Symbol<'a>),
    /// A metric's name. Prometheus adds suffixes to some.
    Metric(String),
}

pub struct Spec<'a> {
    /// The innermost spec or container around the use.
    pub site: Site<'a>,
    pub title: Option<&'a str>,
    /// The name of the clue, as the spec or its helper has it.
    pub uses: &'a str,
}

/// The Go files of the end-to-end suites and their framework.
pub struct Suites<'a> {
    pub units: Vec<Unit<'a>>,
}

impl<'a> Suites<'a> {
    pub fn read(program: &'a Program<'a>) -> Self {
        let files = program.snapshot().files_under(FOLDER);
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
            if files.len() > COMMON {
                continue;
            }
            for user in files.into_iter().flat_map(|unit| unit.symbols_where(|text| text.contains(word))) {
                let references = names.references(user, |name| name.starts_with(word));
                for (expr, uses) in
                    references.into_iter().filter_map(|(expr, referent)| Some((expr, clue.name_in(referent)?)))
                {
                    let uses = origin.unwrap_or(uses);
                    if matches!(clue, Clue::Metric(_)) && is_about_others(user, component) {
                        continue;
                    }
                    match block_around(user, expr.span) {
                        Some((site, title)) => found.push(Spec { site, title, uses }),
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

    /// In the suite file that is named after the component, the outermost blocks whose titles have `word`.
    pub fn containers_about(&self, component: &Component, word: &str) -> Vec<Spec<'a>> {
        let name = format!("{}_test.go", component.short_name());
        let symbols = self
            .units
            .iter()
            .filter(|unit| unit.file.path.name() == name)
            .flat_map(|unit| unit.symbols_where(|_| true));
        let mut found = Vec::new();
        for symbol in symbols {
            let mut end = 0;
            for (call, title) in blocks(symbol)
                .into_iter()
                .filter(|(_, title)| title.is_some_and(|title| title.to_lowercase().contains(word)))
            {
                if call.span.start >= end {
                    found.push(Spec { site: symbol.unit.file.site(call.span.line), title, uses: "" });
                    end = call.span.end;
                }
            }
        }
        found
    }

    /// The first block of each suite file that is called `NAME_test.go`, whatever the case and underscores.
    pub fn files_named(&self, component: &Component, names: &[&str]) -> Vec<Spec<'a>> {
        let by_key: FxHashMap<_, _> = names.iter().map(|name| (name.to_lowercase(), name)).collect();
        let first_block = |unit: &Unit<'a>| {
            let stem = unit.file.path.name().strip_suffix("_test.go")?;
            // The operator has a suite of its own, which tests nothing else.
            let is_operators = |name: &str| name.ends_with("operator");
            by_key
                .get(&stem.replace('_', ""))
                .filter(|_| is_operators(&unit.package.folder) == is_operators(&component.name))?;
            let blocks = unit
                .symbols_where(|text| text.contains("Describe("))
                .map(|symbol| Some((symbol, *blocks(symbol).first()?)));
            let (symbol, (call, title)) = blocks.flatten().next()?;
            Some(Spec { site: symbol.unit.file.site(call.span.line), title, uses: stem })
        };
        self.units.iter().filter_map(first_block).collect()
    }
}

impl<'a> Clue<'a> {
    fn word(&self) -> &str {
        match self {
            Self::Symbol(symbol) => symbol.name(),
            Self::Metric(name) => name,
        }
    }

    fn name_in(&self, referent: Referent<'a>) -> Option<&'a str> {
        match (self, referent) {
            (Self::Symbol(wanted), Referent::Symbol(symbol)) if *wanted == symbol => Some(symbol.name()),
            (Self::Metric(name), Referent::Text(text)) => {
                matches!(text.strip_prefix(name)?, "" | "_sum" | "_count" | "_bucket").then_some(text)
            }
            _ => None,
        }
    }
}

/// Several components have a metric of one name, so a spec that names components counts only for those.
fn is_about_others(user: Symbol, component: &Component) -> bool {
    let mut named = Vec::new();
    user.decl.walk(&mut |expr| {
        named.extend(expr.last_name().and_then(|name| name.strip_suffix("ComponentName")));
        true
    });
    let own = component.name.replace('-', "");
    !named.is_empty() && !named.iter().any(|name| name.eq_ignore_ascii_case(&own))
}

/// The Ginkgo blocks of a declaration, outer ones first, each with its title.
fn blocks(symbol: Symbol<'_>) -> Vec<(&Expr, Option<&str>)> {
    let mut found = Vec::new();
    symbol.decl.walk(&mut |expr| {
        if let ExprKind::Call { callee, args, .. } = &expr.kind
            && callee
                .last_name()
                .is_some_and(|name| SPECS.contains(&name) || CONTAINERS.iter().any(|kind| name.ends_with(kind)))
            && args.len() > 1
        {
            found.push((expr, if let ExprKind::Str(title) = &args[0].kind { Some(&**title) } else { None }));
        }
        true
    });
    found
}

fn block_around(symbol: Symbol<'_>, inner: Span) -> Option<(Site<'_>, Option<&str>)> {
    let (call, title) =
        blocks(symbol).into_iter().rfind(|(call, _)| call.span.start <= inner.start && inner.end <= call.span.end)?;
    Some((symbol.unit.file.site(call.span.line), title))
}
