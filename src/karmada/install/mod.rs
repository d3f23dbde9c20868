//! The installers that are written in Go: the operator, karmadactl's subcommands, and joining a cluster. Their code is
//! run on the interpreter, and the objects that it builds become manifests.

mod certificate;
mod embedded;
mod library;
mod run;
#[cfg(test)]
mod tests;
mod typed;

use bumpalo::Bump;
use itertools::Itertools;
use rayon::prelude::*;

pub use certificate::certificate_for;

use super::layout::{CLIENT, CLIENT_CODE, JOIN_CODE, OPERATOR_CODE};
use crate::manifest::Manifest;
use crate::model::install::{Certificate, Install, Method, unread_manifest};
use crate::program::{Machine, Program, Unit};
use crate::source::RepoPath;
use typed::Translator;

pub fn read_installers(program: &Program) -> Vec<Install> {
    let commands = program.entries(CLIENT_CODE).into_iter();
    let commands = commands.map(|entry| (subcommand_at(&entry.path), entry.path.to_string()));
    let roots = [(Method::Operator, OPERATOR_CODE.to_owned())].into_iter().chain(commands).collect_vec();

    let installers = roots
        .into_par_iter()
        .with_max_len(1)
        .filter_map(|(method, root)| kept(program, method, &root, || installer(program, &root)));
    let (installers, joining) =
        rayon::join(|| installers.collect::<Vec<_>>(), || kept(program, Method::Join, "", || join(program)));
    installers.into_iter().chain(joining).collect()
}

/// What the code of one installer builds.
type Built = (Vec<Manifest>, Vec<Certificate>);

fn kept(program: &Program, method: Method, root: &str, build: impl FnOnce() -> Option<Built>) -> Option<Install> {
    let (manifests, certificates) = program.kept(&("installer", root), build)?;
    Some(Install::new(method, manifests, certificates))
}

/// A subcommand is a folder, or in early releases one file.
fn subcommand_at(path: &RepoPath) -> Method {
    // `init` is not a name that a Go package can have, so its folder is `cmdinit`.
    let subcommand = path.name().trim_start_matches("cmd").trim_end_matches(".go").to_owned();
    Method::Command { client: CLIENT, subcommand }
}

/// `None` unless the code at `root` describes a pod.
fn installer(program: &Program, root: &str) -> Option<Built> {
    let mut files = if root.ends_with(".go") {
        program.package(CLIENT_CODE).units().filter(|unit| unit.file.path.as_str() == root).collect_vec()
    } else {
        folders(program, root).iter().flat_map(|folder| program.package(folder).units()).collect()
    };
    files.retain(|unit| !unit.file.path.name().starts_with("test"));

    files.iter().any(describes_pod).then(|| evaluate(program, &files, run::builds_something))
}

fn describes_pod(unit: &Unit) -> bool {
    [".PodSpec{", " containers:"].iter().any(|mark| unit.file.go.has_text(mark))
}

fn join(program: &Program) -> Option<Built> {
    let mut files = JOIN_CODE.into_iter().flat_map(|folder| program.package(folder).units());

    // An agent's own account comes with its pod.
    let file = files.find(|unit| grants_account(unit.file.go.text()) && !unit.file.go.has_text(".PodSpec{"))?;
    Some(evaluate(program, &[file], grants_account))
}

fn grants_account(code: &str) -> bool {
    code.contains(".ServiceAccount{") && code.contains(".ClusterRoleBinding{")
}

/// `root` and the folders below it, without those of API types and generated code.
pub(super) fn folders(program: &Program, root: &str) -> Vec<String> {
    let inner = program.entries(root).into_iter().filter(|entry| entry.is_folder);
    let inner = inner.filter(|entry| !matches!(entry.path.name(), "apis" | "generated" | "testdata"));
    [root.to_owned()].into_iter().chain(inner.flat_map(|entry| folders(program, entry.path.as_str()))).collect()
}

/// Runs the functions of `files` whose text `is_start` takes, and collects what they build.
fn evaluate<'p>(program: &'p Program, files: &[Unit<'p>], is_start: fn(&str) -> bool) -> Built {
    let texts = embedded::texts(files);
    let holders = texts.iter().map(|text| text.holder).collect_vec();

    let arena = Bump::new();
    let mut machine = Machine::new(program, &arena);
    run::run(&mut machine, files, &holders, is_start);

    let translator = Translator::new(&machine);
    let manifests = texts.iter().map(|text| text.read(&translator)).chain(translator.objects());
    let unread = files.iter().flat_map(embedded::files).chain(files.iter().filter_map(unparsed));
    (manifests.chain(unread).collect(), certificate::issued(&translator))
}

/// Stands for the objects of code that did not parse.
fn unparsed(unit: &Unit) -> Option<Manifest> {
    let error = unit.file.go.errors().into_iter().min()?;
    Some(unread_manifest(unit.file.cite(error.line), "the objects that this code builds are not read"))
}
