//! The code that runs only for one storage key, by the part of Search that it is in.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Switch;
use crate::karmada::branch::Branch;
use crate::karmada::layout::PROXY_FRAMEWORK;
use crate::karmada::search::Boundary;
use crate::model::controller::run::Run;
use crate::model::facts::Declared;
use crate::program::{Call, Resolver, Symbol, Type};
use crate::source::{Citation, RepoPath};

/// A function of more bytes than this is a main one of its file.
const MAIN_FUNCTION_LENGTH: u32 = 400;

#[derive(Serialize, Deserialize)]
pub struct OwnCode {
    /// By path.
    pub files: Vec<OwnFile>,
    pub entrances: Vec<Entrance>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Area {
    Controller,
    Storage,
    ApiType,
    Backend,
    ProxyPlugin,
    Cache,
}

#[derive(Serialize, Deserialize)]
pub struct OwnFile {
    pub area: Area,
    /// By line, and never empty.
    pub functions: Vec<OwnFunction>,
}

#[derive(Serialize, Deserialize)]
pub struct OwnFunction {
    pub function: Declared,
    /// Whether it is a constructor, or long.
    pub is_main: bool,
}

/// A place that leads into an area.
#[derive(Serialize, Deserialize)]
pub enum Entrance {
    /// The controller calls a function of another package.
    FromController { area: Area, at: Citation, callee: Declared },
    /// A condition chooses this backend.
    BackendChoice { constructor: Declared, branch: Branch },
}

impl OwnCode {
    pub(super) fn gather<'a>(run: &Run<'_, 'a>, own: &[Symbol<'a>], switch: Option<&Switch>) -> Self {
        let controller_file = switch.and_then(|switch| controller_file(run, switch));
        let reader = OwnCodeReader { names: &run.machine.names, own, controller_file };

        let by_place = own.iter().copied().sorted_by_key(|symbol| symbol.site().cite()).collect_vec();
        let files = by_place.chunk_by(|a, b| a.unit.file.path == b.unit.file.path);
        Self {
            files: files.map(|functions| reader.file(functions)).collect(),
            entrances: run.record.calls.iter().filter_map(|call| reader.entrance(call)).collect(),
        }
    }
}

/// The controller is what the command constructs first under the switch.
fn controller_file<'a>(run: &Run<'_, 'a>, switch: &Switch) -> Option<&'a RepoPath> {
    let first = switch.constructors.iter().map(|call| &call.at).min()?;
    let constructor = run.record.calls.iter().find(|call| call.site.cite() == *first)?.callee.function()?;
    Some(&constructor.symbol.unit.file.path)
}

struct OwnCodeReader<'r, 'a> {
    names: &'r Resolver<'a>,
    own: &'r [Symbol<'a>],
    controller_file: Option<&'a RepoPath>,
}

impl<'a> OwnCodeReader<'_, 'a> {
    fn area(&self, symbol: Symbol) -> Area {
        let path = &symbol.unit.file.path;
        match Boundary::of(path) {
            _ if Some(path) == self.controller_file => Area::Controller,
            Some(Boundary::Storage) => Area::Storage,
            Some(Boundary::Registry) => Area::ApiType,
            Some(Boundary::Backends) => Area::Backend,
            _ if path.is_under(PROXY_FRAMEWORK) => Area::ProxyPlugin,
            _ => Area::Cache,
        }
    }

    fn file(&self, symbols: &[Symbol<'a>]) -> OwnFile {
        let functions =
            symbols.iter().map(|&symbol| OwnFunction { function: symbol.into(), is_main: self.is_main(symbol) });
        OwnFile { area: self.area(symbols[0]), functions: functions.collect() }
    }

    fn is_main(&self, symbol: Symbol<'a>) -> bool {
        self.is_constructor(symbol)
            || symbol.decl.func().is_some_and(|func| func.span.end - func.span.start > MAIN_FUNCTION_LENGTH)
    }

    /// A function whose first result is of a type that its own package declares.
    fn is_constructor(&self, symbol: Symbol<'a>) -> bool {
        let function = symbol.decl.func().filter(|_| symbol.decl.receiver().is_none());
        let result = function.and_then(|func| func.signature.results.first());
        let made = result.and_then(|result| self.names.declaration(Type::Written(&result.ty, symbol.unit)));
        made.is_some_and(|made| made.folder() == symbol.folder())
    }

    fn entrance(&self, call: &Call<'a>) -> Option<Entrance> {
        let callee =
            call.callee.function().map(|function| function.symbol).filter(|callee| self.own.contains(callee))?;
        let area = self.area(callee);

        let is_from_controller = Some(&call.site.file.path) == self.controller_file;
        if is_from_controller && callee.decl.receiver().is_none() && callee.folder() != call.site.folder() {
            return Some(Entrance::FromController { area, at: call.site.cite(), callee: callee.into() });
        }

        let guard = call.context.guards.filter(|_| area == Area::Backend && self.is_constructor(callee))?;
        Some(Entrance::BackendChoice { constructor: callee.into(), branch: guard.into() })
    }
}
