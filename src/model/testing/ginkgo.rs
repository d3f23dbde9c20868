//! Ginkgo's blocks, and the filters that select their specs.

use std::ops::Range;

use crate::golang::{Expr, ExprKind, Span};
use crate::program::{Meaning, Resolver, Site, Symbol, Unit};

const FIRST_VERSION: &str = "github.com/onsi/ginkgo";
/// Each has a twin with an `F` in front. Those with `P` or `X` never run.
const BLOCKS: [&str; 8] =
    ["Describe", "Context", "When", "DescribeTable", "DescribeTableSubtree", "It", "Specify", "Entry"];
/// Ends a walk through wrappers that call each other.
const WRAPPER_DEPTH: usize = 4;

/// A spec or a container of specs.
pub struct GinkgoBlock<'a> {
    pub site: Site<'a>,
    pub title: Option<&'a str>,
    span: Span,
    /// Ginkgo records the line on which it is called itself, so it does not know this line of a wrapper's call.
    is_wrapped: bool,
}

/// The narrowest filter that is sure to select all the specs of a block.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Focus {
    /// The end is the first line that is left out, as Ginkgo takes it.
    Lines {
        start: u32,
        end: u32,
    },
    /// Ginkgo 1 cannot filter by line.
    FileInFirstVersion,
    Suite,
}

/// The blocks of one declaration, outer ones first.
pub struct Blocks<'a> {
    unit: Unit<'a>,
    pub all: Vec<GinkgoBlock<'a>>,
}

impl<'a> Blocks<'a> {
    pub fn in_declaration(names: &Resolver<'a>, symbol: Symbol<'a>) -> Self {
        let (unit, mut all) = (symbol.unit, Vec::new());
        symbol.decl.walk(&mut |expr| {
            all.extend(GinkgoBlock::made_by(names, unit, expr));
            true
        });
        Self { unit, all }
    }

    pub fn innermost_around(&self, span: Span) -> Option<&GinkgoBlock<'a>> {
        self.all.iter().rfind(|block| block.holds(span))
    }

    pub fn focus(&self, block: &GinkgoBlock<'a>) -> Focus {
        let mut outwards = self.all.iter().rev().filter(|outer| outer.holds(block.span));
        let Some(known) = outwards.find(|outer| self.is_known_by_its_lines(outer)) else { return Focus::Suite };
        if self.unit.file.go.imports().any(|import| &*import.path == FIRST_VERSION) {
            return Focus::FileInFirstVersion;
        }

        let Range { start, end } = known.lines();
        Focus::Lines { start, end }
    }

    /// Whether each of its specs has a block in these lines that Ginkgo knows the place of.
    fn is_known_by_its_lines(&self, block: &GinkgoBlock<'a>) -> bool {
        let inner = || self.all.iter().filter(|inner| inner.span != block.span && block.holds(inner.span));
        let is_child = |child: &&GinkgoBlock| !inner().any(|other| other.span != child.span && other.holds(child.span));

        !block.is_wrapped
            || inner().next().is_some() && inner().filter(is_child).all(|child| self.is_known_by_its_lines(child))
    }
}

impl<'a> GinkgoBlock<'a> {
    fn made_by(names: &Resolver<'a>, unit: Unit<'a>, expr: &'a Expr) -> Option<Self> {
        let ExprKind::Call { callee, args, .. } = &expr.kind else { return None };
        let [title, _, ..] = &**args else { return None };

        let is_wrapped = !is_block_function(names, unit, callee);
        let has_body = args.iter().any(|arg| matches!(arg.kind, ExprKind::Func(_)));
        if is_wrapped && !(has_body && is_wrapper(names, unit, callee, WRAPPER_DEPTH)) {
            return None;
        }

        let title = if let ExprKind::Str(title) = &title.kind { Some(&**title) } else { None };
        Some(Self { site: unit.file.site(expr.span.line), title, span: expr.span, is_wrapped })
    }

    fn holds(&self, inner: Span) -> bool {
        self.span.start <= inner.start && inner.end <= self.span.end
    }

    fn lines(&self) -> Range<u32> {
        let count = self.site.file.go.source(self.span).lines().count();
        self.site.line..self.site.line + count as u32
    }
}

fn is_ginkgo(package: &str) -> bool {
    package.strip_prefix(FIRST_VERSION).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn is_block_function<'a>(names: &Resolver<'a>, unit: Unit<'a>, callee: &'a Expr) -> bool {
    if !callee.last_name().is_some_and(|name| BLOCKS.contains(&name.strip_prefix('F').unwrap_or(name))) {
        return false;
    }
    let Some(Meaning::Library { package, .. }) = names.meaning(unit, callee) else { return false };

    // Libraries are not read, so a bare name may be put down to any that is imported with a dot.
    let mut dotted = unit.file.go.imports().filter(|import| import.alias.as_deref() == Some("."));
    is_ginkgo(package) || callee.identifier().is_some() && dotted.any(|import| is_ginkgo(&import.path))
}

/// Whether this is a function of the module that makes a block.
fn is_wrapper<'a>(names: &Resolver<'a>, unit: Unit<'a>, callee: &'a Expr, depth: usize) -> bool {
    let Some(Meaning::Symbol(function)) = names.meaning(unit, callee).filter(|_| depth > 0) else { return false };

    let mut makes_block = false;
    function.decl.walk(&mut |expr| {
        if let (ExprKind::Call { callee, .. }, false) = (&expr.kind, makes_block) {
            makes_block = is_block_function(names, function.unit, callee)
                || function.decl.func().is_some_and(|func| func.body.len() == 1)
                    && is_wrapper(names, function.unit, callee, depth - 1);
        }
        !makes_block
    });
    makes_block
}
