//! The texts in the code from which a message can have been made.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use super::coverage::{coverage, coverage_of_piece, is_telling};
use crate::golang::{Expr, ExprKind};
use crate::model::{Checkout, Profile};
use crate::program::{Program, Resolver, Site, Symbol, Unit};

/// Every string literal of the module's code. It is found without parsing, and serves only to rule code out.
pub struct Literals<'a> {
    program: &'a Program<'a>,
    by_file: Vec<(Unit<'a>, Vec<Literal<'a>>)>,
}

struct Literal<'a> {
    unit: Unit<'a>,
    offset: usize,
    text: String,
}

/// A literal that accounts for some of a message.
#[derive(Clone)]
pub struct Source<'a> {
    /// The call that is given the literal, or else the literal itself.
    pub site: Site<'a>,
    pub function: Symbol<'a>,
    pub text: String,
    /// Whether it is given to a call that logs.
    pub is_logged: bool,
    /// The bytes of the message that it accounts for.
    pub covers: Vec<Range<usize>>,
    /// Whether it accounts for the message from end to end.
    pub is_whole: bool,
    /// Whether it prints more, and the message was cut from that.
    pub is_cut: bool,
    /// The other literals in the same call, which for a structured message are its keys.
    pub keys: Vec<&'a str>,
}

impl<'a> Literals<'a> {
    pub fn read(checkout: &Checkout<'a>) -> Self {
        let (program, profile) = (checkout.program, checkout.profile());
        let packages = program.own_packages().into_par_iter().filter(|package| is_shipped(profile, &package.folder));
        let units = packages.flat_map_iter(|package| package.units()).filter(|unit| !unit.file.is_generated);
        Self { program, by_file: units.map(|unit| (unit, Literal::all_in(unit))).collect() }
    }

    pub fn units(&self) -> impl Iterator<Item = Unit<'a>> {
        self.by_file.iter().map(|(unit, _)| *unit)
    }

    /// Best first: whole matches, then by how much they account for.
    pub fn sources_of(&self, message: &str, is_in: impl Fn(Unit<'a>) -> bool) -> Vec<Source<'a>> {
        let literals = || self.by_file.iter().filter(|(unit, _)| is_in(*unit)).flat_map(|(_, literals)| literals);
        let names = Resolver::new(self.program);

        let matching = literals().filter_map(|literal| Some((literal, coverage(&literal.text, message)?)));
        let mut sources =
            matching.filter_map(|(literal, (covers, is_whole))| literal.source(&names, covers, is_whole)).collect_vec();

        if message.contains(' ') && !sources.iter().any(|source| source.explains(message)) {
            let longer = literals().filter_map(|literal| Some((literal, coverage_of_piece(&literal.text, message)?)));
            let longer = longer.filter_map(|(literal, covers)| literal.source(&names, covers, true));
            sources.extend(longer.map(|source| Source { is_cut: true, ..source }).filter(|cut| cut.explains(message)));
        }

        sources.sort_by_key(|source| Reverse((source.explains(message), source.length())));
        sources
    }

    /// The call on this line of a file that `is_in` takes, if it logs and can have written `message`.
    pub fn logging_call(&self, line: u32, message: &str, is_in: impl Fn(Unit<'a>) -> bool) -> Option<Source<'a>> {
        let names = Resolver::new(self.program);
        let units = self.units().filter(|unit| is_in(*unit));
        let mut functions = units.flat_map(|unit| {
            let part = unit.file.go.outline().take_while(|part| part.line <= line).last();
            unit.symbols_where(move |text| part.is_some_and(|part| std::ptr::eq(text, part.text)))
        });

        functions.find_map(|function| {
            let mut call = None;
            function.decl.walk(&mut |expr| {
                if let ExprKind::Call { callee, args, .. } = &expr.kind
                    && expr.span.line == line
                    && logs(&names, function.unit, callee)
                    && may_write(args, message)
                {
                    call = Some(expr);
                }
                call.is_none()
            });

            Some(Source {
                site: function.unit.file.site(line),
                function,
                text: function.unit.file.go.source(call?.span).to_owned(),
                is_logged: true,
                covers: Vec::new(),
                is_whole: false,
                is_cut: false,
                keys: Vec::new(),
            })
        })
    }
}

/// Whether the package in this folder may be in a binary that users run.
fn is_shipped(profile: &Profile, folder: &str) -> bool {
    folder.split_once('/').is_none_or(|(top, _)| !profile.development_folders.contains(&top))
}

/// False where the first literal starts otherwise than the message, which may have been cut short.
fn may_write(args: &[Expr], message: &str) -> bool {
    let literal = args.iter().find_map(|arg| if let ExprKind::Str(text) = &arg.kind { Some(text) } else { None });
    let fixed = literal.and_then(|text| text.split('%').next()).unwrap_or_default();
    fixed.chars().zip(message.chars()).all(|(own, logged)| own == logged)
}

/// A function of klog or of apimachinery's error handling, or a method that klog's and logr's loggers have.
fn logs<'a>(names: &Resolver<'a>, unit: Unit<'a>, callee: &'a Expr) -> bool {
    let ExprKind::Select(owner, name) = &callee.kind else { return false };
    match names.import(unit, owner) {
        Some("k8s.io/klog" | "k8s.io/klog/v2") => {
            ["Info", "Warning", "Error", "Fatal", "Exit"].iter().any(|level| name.starts_with(level))
        }
        Some("k8s.io/apimachinery/pkg/util/runtime") => name.starts_with("HandleError"),
        Some(_) => false,
        None => matches!(&**name, "Info" | "Infof" | "Infoln" | "InfoS" | "Error" | "ErrorS"),
    }
}

impl Source<'_> {
    pub fn length(&self) -> usize {
        self.covers.iter().map(ExactSizeIterator::len).sum()
    }

    /// Whether it accounts for all of `message`, and not by its verbs alone.
    pub fn explains(&self, message: &str) -> bool {
        self.is_whole && is_telling(self.length(), message)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.covers
            .iter()
            .cartesian_product(&other.covers)
            .any(|(a, b)| a.start < b.end && b.start < a.end && a.end.min(b.end) - a.start.max(b.start) > 2)
    }
}

impl<'a> Literal<'a> {
    fn all_in(unit: Unit<'a>) -> Vec<Self> {
        unit.file.go.strings().map(|(offset, text)| Self { unit, offset, text }).collect()
    }

    /// `None` if the parser finds no literal here, as in an import or a struct's tag.
    fn source(&self, names: &Resolver<'a>, covers: Vec<Range<usize>>, is_whole: bool) -> Option<Source<'a>> {
        let holds_it = |expr: &Expr| (expr.span.start as usize..expr.span.end as usize).contains(&self.offset);
        self.unit.symbols_at(self.offset).find_map(|function| {
            let (mut call, mut line) = (None, None);
            function.decl.walk(&mut |expr| {
                match &expr.kind {
                    ExprKind::Call { args, callee, .. } if args.iter().any(holds_it) => {
                        call = Some((expr, callee, args))
                    }
                    ExprKind::Func(_) | ExprKind::Composite { .. } if holds_it(expr) => call = None,
                    ExprKind::Str(_) if holds_it(expr) => line = Some(expr.span.line),
                    _ => {}
                }
                holds_it(expr)
            });

            let site = self.unit.file.site(line.map(|line| call.map_or(line, |(call, ..)| call.span.line))?);
            let keys = call.into_iter().flat_map(|(.., args)| args.iter()).filter(|arg| !holds_it(arg));
            let keys =
                keys.filter_map(|arg| if let ExprKind::Str(key) = &arg.kind { Some(&**key) } else { None }).collect();

            Some(Source {
                site,
                function,
                text: self.text.clone(),
                is_logged: call.is_some_and(|(_, callee, _)| logs(names, self.unit, callee)),
                covers: covers.clone(),
                is_whole,
                is_cut: false,
                keys,
            })
        })
    }
}
