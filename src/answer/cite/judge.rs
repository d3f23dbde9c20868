//! Holds what a text mentions against the revision.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::scan::{Mention, mentions};
use crate::rules::{Finding, Rule, Severity};
use crate::source::{RepoPath, Snapshot};
use crate::wording::{count, some_of};

/// Where checkouts and scratch files lie. Other absolute paths may be those of a container.
const PERSONAL: [&str; 8] = ["/tmp/", "/var/tmp/", "/var/folders/", "/private/", "/home/", "/Users/", "~/", "file:"];

pub struct Judge<'s> {
    snapshot: &'s Snapshot,
    texts: FxHashMap<RepoPath, Option<String>>,
    /// Listed only when a citation is not found where it says.
    by_name: Option<std::collections::HashMap<String, Vec<RepoPath>>>,
}

#[derive(Default)]
pub struct Verdict {
    pub findings: Vec<Finding>,
    /// What to write instead, where that is certain.
    pub mended: Option<String>,
}

impl<'s> Judge<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Self {
        Self { snapshot, texts: FxHashMap::default(), by_name: None }
    }

    pub fn all<'t>(&mut self, text: &'t str) -> Vec<(Mention<'t>, Verdict)> {
        mentions(text).into_iter().filter_map(|mention| self.verdict(&mention).map(|found| (mention, found))).collect()
    }

    /// `None` for a word that is no citation.
    fn verdict(&mut self, mention: &Mention) -> Option<Verdict> {
        let (path, lines) = (mention.path.as_str(), mention.lines);
        let (first, name) = (path.split('/').next()?, path.rsplit('/').next()?);
        let is_absolute = matches!(first, "" | "~") || first.ends_with(':');
        let is_dotted = matches!(first, "." | "..");
        let is_in_a_folder = self.snapshot.entries("").iter().any(|top| top.is_folder && top.path.as_str() == first);
        let is_code = mention.ending() == Some("go") || mention.link.is_some();
        // The longest end of the path that is a file here. A bare name at the root proves nothing.
        let ends = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        let ends = ends.filter(|end| (is_absolute || is_dotted) && (end.contains('/') || is_dotted || lines.is_some()));
        let found = [path].into_iter().chain(ends).filter_map(RepoPath::new).find(|file| self.text(file).is_some());
        let is_citation = match (&found, mention.ending()) {
            _ if mention.link.is_some() => true,
            // `./hack/verify.sh` is a command.
            (_, Some("sh")) if is_dotted && lines.is_none() => false,
            (Some(_), _) => true,
            (None, None) => is_in_a_folder && lines.is_some() && path != first,
            _ if is_absolute => {
                is_code || lines.is_some() || first.len() == 2 || PERSONAL.iter().any(|start| path.starts_with(start))
            }
            _ if path == first => is_code && lines.is_some(),
            // `k8s.io/api/core/v1/types.go` names a module.
            _ => is_in_a_folder || ((is_code || lines.is_some()) && (is_dotted || !first.contains('.'))),
        };
        if !is_citation {
            return None;
        }
        let near = if found.is_none() { self.named(name) } else { Vec::new() };
        let tail = format!("/{}", path.trim_start_matches(['.', '/']));
        let only = near.iter().filter(|file| file.as_str().ends_with(&tail)).exactly_one().ok().cloned();
        let file = found.clone().or(only);
        let suffix = lines.map(|(a, b)| if a == b { format!(":{a}") } else { format!(":{a}-{b}") }).unwrap_or_default();
        // A message may not repeat an absolute path.
        let shown = if is_absolute || is_dotted { format!("`{name}{suffix}`") } else { format!("`{path}{suffix}`") };
        let form = match () {
            () if mention.link.is_some() => Some((Severity::Error, Rule::SourceLink, "is cited by a link")),
            () if is_absolute => {
                Some((Severity::Error, Rule::AbsolutePath, "is cited by an absolute or temporary path"))
            }
            () if is_dotted => Some((Severity::Error, Rule::DottedPath, "is not cited from the root")),
            () if found.is_some() && mention.is_misspelt => {
                Some((Severity::Error, Rule::CitationForm, "is not written as `path:line`"))
            }
            () if found.is_some() => None,
            // Logs name their callers so.
            () if path == first && !near.is_empty() => Some((Severity::Warning, Rule::BareFileName, "has no folder")),
            () => Some((Severity::Error, Rule::MissingPath, "does not exist in this revision")),
        };
        let mut verdict = Verdict::default();
        let text = file.as_ref().and_then(|file| self.text(file));
        let fault = text.zip(lines).and_then(|(text, lines)| line_fault(text, lines, mention.ending()));
        let is_in_range = !matches!(fault, Some((Severity::Error, ..)));
        // `at` has to be a good citation itself, and every checkout has a go.mod.
        let is_written = |line: &u64| text.is_some_and(|text| line_fault(text, (*line, *line), None).is_none());
        let line = lines.map(|(first, _)| first).filter(is_written).unwrap_or(0) as u32;
        let at = file.as_ref().map_or(RepoPath::new("go.mod")?.at(0), |file| file.at(line));
        if let Some((severity, rule, problem)) = form {
            verdict.mended = file.as_ref().filter(|_| is_in_range).map(|file| format!("{file}{suffix}"));
            let advice = match &verdict.mended {
                Some(mended) => format!("; write `{mended}`"),
                None if near.is_empty() => String::new(),
                None => format!("; that name is at {}", some_of(near.iter().map(|file| format!("`{file}`")), 2)),
            };
            verdict.findings.push(Finding::new(severity, rule, at.clone(), format!("{shown} {problem}{advice}")));
        }
        // A bare name may be that of another program's file.
        let fault = fault.filter(|_| found.is_some() || path != first);
        verdict.findings.extend(
            fault.map(|(severity, rule, problem)| Finding::new(severity, rule, at, format!("{shown} {problem}"))),
        );
        Some(verdict)
    }

    fn text(&mut self, file: &RepoPath) -> Option<&str> {
        self.texts.entry(file.clone()).or_insert_with(|| self.snapshot.read(file)).as_deref()
    }

    fn named(&mut self, name: &str) -> Vec<RepoPath> {
        let list = || self.snapshot.files_under("").into_iter().into_group_map_by(|file| file.name().to_owned());
        self.by_name.get_or_insert_with(list).get(name).cloned().unwrap_or_default()
    }
}

fn line_fault(text: &str, (first, last): (u64, u64), ending: Option<&str>) -> Option<(Severity, Rule, String)> {
    let total = text.lines().count();
    if first == 0 || first > last || last > total as u64 {
        return Some((
            Severity::Error,
            Rule::LineOutOfRange,
            format!("is not among the file's {}", count(total, "line")),
        ));
    }
    let mut is_in_block = false;
    let is_empty = text.lines().map(str::trim).map(|line| match ending {
        Some("go" | "proto" | "mod") => {
            let is_comment = is_in_block || line.starts_with("/*");
            is_in_block = is_comment && !line.contains("*/");
            line.is_empty() || line.starts_with("//") || is_in_block || (is_comment && line.ends_with("*/"))
        }
        Some("md" | "json") => line.is_empty(),
        _ => line.is_empty() || line.starts_with('#'),
    });
    let cites_nothing = is_empty.take(last as usize).skip(first as usize - 1).all(|is_empty| is_empty);
    cites_nothing.then(|| (Severity::Warning, Rule::EmptyLine, "is blank or only a comment".to_owned()))
}
