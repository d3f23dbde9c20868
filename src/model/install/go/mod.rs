//! The installers that are written in Go. Their code is run on the abstract machine.

mod embedded;
mod library;
mod run;
mod typed;

use bumpalo::Bump;
use itertools::Itertools;
use rayon::prelude::*;

use super::{Certificate, Install, Method, unread_manifest};
use crate::manifest::Manifest;
use crate::program::{Construction, Machine, Program, Unit, Value};
use crate::source::Snapshot;
use typed::Translator;

const COMMANDS: &str = "pkg/karmadactl";
const OPERATOR: &str = "operator/pkg";
/// Where the code that joins a member cluster has lived. Only these packages are read, not those below them.
const JOIN: [&str; 3] = ["pkg/util", COMMANDS, "pkg/karmadactl/join"];

pub fn read(program: &Program) -> Vec<Install> {
    // A subcommand is a folder, or in early releases one file. `init` is not a name that a Go package can have.
    let commands = program.snapshot().entries(COMMANDS).into_iter().map(|entry| {
        let name = entry.path.name().trim_start_matches("cmd").trim_end_matches(".go");
        (Method::Karmadactl(name.to_owned()), entry.path.to_string())
    });
    let roots = [(Method::Operator, OPERATOR.to_owned())].into_iter().chain(commands).collect_vec();
    let installers =
        roots.into_par_iter().with_max_len(1).filter_map(|(method, root)| installer(program, method, &root));
    let (installers, joining) = rayon::join(|| installers.collect::<Vec<_>>(), || join(program));
    installers.into_iter().chain(joining).collect()
}

/// `None` unless the code at `root` describes a pod.
fn installer(program: &Program, method: Method, root: &str) -> Option<Install> {
    let units = match root.ends_with(".go") {
        true => program.package(COMMANDS).units().filter(|unit| unit.file.path.as_str() == root).collect_vec(),
        false => folders(program.snapshot(), root).iter().flat_map(|folder| program.package(folder).units()).collect(),
    };
    let units = units.into_iter().filter(|unit| !unit.file.path.name().starts_with("test")).collect_vec();
    let has_pod = |unit: &Unit| [".PodSpec{", " containers:"].iter().any(|mark| unit.file.go.text().contains(mark));
    units.iter().any(has_pod).then(|| evaluate(program, method, &units, run::builds_something))
}

fn join(program: &Program) -> Option<Install> {
    let grants_account = |text: &str| text.contains(".ServiceAccount{") && text.contains(".ClusterRoleBinding{");
    // An agent's own account comes with its pod.
    let joins = |unit: &Unit| grants_account(unit.file.go.text()) && !unit.file.go.text().contains(".PodSpec{");
    let unit = JOIN.into_iter().flat_map(|folder| program.package(folder).units()).find(joins)?;
    Some(evaluate(program, Method::Join, &[unit], grants_account))
}

/// `root` and the folders below it, without those of API types and generated code.
fn folders(snapshot: &Snapshot, root: &str) -> Vec<String> {
    let inner = snapshot.entries(root).into_iter().filter(|entry| entry.is_folder);
    let inner = inner.filter(|entry| !matches!(entry.path.name(), "apis" | "generated" | "testdata"));
    [root.to_owned()].into_iter().chain(inner.flat_map(|entry| folders(snapshot, entry.path.as_str()))).collect()
}

fn evaluate<'p>(program: &'p Program, method: Method, units: &[Unit<'p>], is_start: fn(&str) -> bool) -> Install {
    let arena = Bump::new();
    let mut machine = Machine::new(program, &arena);
    let texts = embedded::texts(units);
    let holders = texts.iter().map(|text| text.holder).collect_vec();
    run::run(&mut machine, units, &holders, is_start);
    let translator = Translator::new(&machine);
    let manifests = texts.iter().map(|text| text.read(&translator)).chain(translator.objects());
    let unread = units.iter().flat_map(embedded::files).chain(units.iter().filter_map(unparsed));
    Install::new(method, manifests.chain(unread), certificates(&translator))
}

/// Stands for the objects of code that did not parse.
fn unparsed(unit: &Unit) -> Option<Manifest> {
    let error = unit.file.go.errors().into_iter().min()?;
    Some(unread_manifest(unit.file.path.at(error.line), "the objects that this code builds are not read"))
}

/// The subjects, as `pkix.Name` and client-go's `cert.Config` spell them, that are in some group.
fn certificates(translator: &Translator) -> Vec<Certificate> {
    // One that also serves TLS is the less likely to be in a kubeconfig.
    let serves = |made: &&Construction| {
        let usages = made.value.field("Usages").and_then(Value::as_items).unwrap_or_default();
        usages.iter().any(|usage| usage.value.term().is_some_and(|term| term.name.ends_with("ServerAuth")))
    };
    let made = translator.machine.record.constructions.iter().filter(|made| made.value.field("CommonName").is_some());
    let subjects = made.sorted_by_key(serves).filter_map(|made| {
        let (user, groups) = (made.value.field("CommonName")?, made.value.field("Organization")?.as_items()?);
        let groups = groups.iter().filter(|group| group.value.as_str() != Some("")).collect_vec();
        Some(Certificate {
            at: groups.first()?.site.cite(),
            user: translator.text(user),
            groups: groups.iter().map(|group| translator.text(group.value)).collect(),
        })
    });
    subjects.dedup().collect()
}
