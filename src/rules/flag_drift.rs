//! Some install methods pass a flag to a binary, and others do not.
//!
//! The same release then behaves differently by how it was installed. Methods often differ on purpose, so this is a
//! note. A chart that has the flag behind a value counts as passing it.
//!
//! Bad: `--hail-interval=10s` in `artifacts/deploy` alone.
//!
//! Good: the flag in every method, or a default in the code that needs no flag.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::context::drift::{Drift, RouteForm, servers};
use super::context::route::InstalledProgram;
use super::{Finding, Rule, RuleContext, Severity};
use crate::model::install::Method;
use crate::source::Snapshot;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let (mut found, mut charts) = (Vec::new(), FxHashMap::default());
    for (binary, programs) in servers(&context.routes) {
        // A command without flags gets its settings in another way.
        let forms = programs.iter().map(|(route, program)| form(route, program));
        let forms = forms.filter(|form| !form.traits.is_empty() || form.unread.is_some()).collect_vec();

        let mut offered = Vec::new();
        for (route, program) in programs.iter().filter(|(_, one)| matches!(one.install.method, Method::Helm(_))) {
            let snapshot = context.checkout.snapshot();
            let helpers = charts.entry(*route).or_insert_with(|| helpers(snapshot, program));
            let template = snapshot.read(program.binary.at.path()).unwrap_or_default();
            offered.extend(written_flags(&template, helpers).into_iter().map(|flag| (*route, flag)));
        }

        let drifts = Drift::unless(context, Rule::FlagDrift, &forms, |form, flag| {
            offered.iter().any(|(route, own)| *route == form.route && own == flag)
        });
        found.extend(drifts.iter().map(|drift| drift.finding(Severity::Note, binary, "is given")));
    }
    found
}

fn form<'r>(route: &'r str, program: &'r InstalledProgram) -> RouteForm<'r> {
    let traits = program.arguments().map(|given| (label(given.flag), given.at.clone())).collect();
    RouteForm { route, at: program.binary.at.clone(), traits, unread: program.unread_arguments() }
}

fn label(flag: &str) -> String {
    format!("`--{}`", flag.replace('_', "-"))
}

/// The text of each named template of a program's chart, by its name.
fn helpers(snapshot: &Snapshot, program: &InstalledProgram) -> FxHashMap<String, String> {
    let files = snapshot.entries(program.workload.at.path().folder()).into_iter().map(|entry| entry.path);
    let texts = files.filter(|path| path.name().starts_with('_')).filter_map(|path| snapshot.read(&path));

    let mut found = FxHashMap::default();
    for text in texts.map(|text| without_comments(&text)) {
        let definitions = text.split("define \"").skip(1).filter_map(|definition| definition.split_once('"'));
        found.extend(definitions.map(|(name, body)| (name.to_owned(), body.to_owned())));
    }
    found
}

/// The flags in any branch of a template, and of the named templates that it leads to.
fn written_flags(template: &str, helpers: &FxHashMap<String, String>) -> Vec<String> {
    let template = without_comments(template);
    let (mut texts, mut next) = (IndexSet::from([template.as_str()]), 0);
    while let Some(&text) = texts.get_index(next) {
        texts.extend(text.split('"').filter_map(|quoted| helpers.get(quoted)).map(String::as_str));
        next += 1;
    }

    let words = texts.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)));
    words.filter_map(|word| word.strip_prefix("--")).map(label).collect()
}

/// Those of templates, and whole lines of YAML.
fn without_comments(text: &str) -> String {
    let code: String = text.split("*/").map(|piece| piece.rsplit_once("/*").map_or(piece, |(code, _)| code)).collect();
    code.lines().filter(|line| !line.trim_start().starts_with('#')).join("\n")
}
