//! Holds what a text mentions against the revision.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::scan::{WrittenCitation, mentions};
use crate::rules::{Finding, Rule, Severity};
use crate::source::{Citation, RepoPath, Snapshot};
use crate::wording::{count, some_of};

/// Where checkouts and scratch files lie. Other absolute paths may be those of a container.
const PERSONAL: [&str; 8] = ["/tmp/", "/var/tmp/", "/var/folders/", "/private/", "/home/", "/Users/", "~/", "file:"];

pub struct Judge<'s> {
    snapshot: &'s Snapshot,
    texts: FxHashMap<RepoPath, Option<String>>,
    /// Listed only when a citation is not found where it says.
    by_name: Option<std::collections::HashMap<String, Vec<RepoPath>>>,
}

pub struct CitationVerdict {
    pub findings: Vec<Finding>,
    /// What to write instead, where that is certain.
    pub mended: Option<String>,
}

/// How a path begins.
#[derive(Clone, Copy, PartialEq)]
enum PathStart {
    Absolute,
    /// With `./` or `../`.
    Dotted,
    /// With a folder, which may be at the root.
    Folder,
    /// It is only a name.
    Bare,
}

struct CitationProblem {
    severity: Severity,
    rule: Rule,
    /// Follows the citation in a sentence.
    what: String,
}

impl<'s> Judge<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Self {
        Self { snapshot, texts: FxHashMap::default(), by_name: None }
    }

    pub fn all<'t>(&mut self, text: &'t str) -> Vec<(WrittenCitation<'t>, CitationVerdict)> {
        mentions(text).into_iter().filter_map(|mention| self.verdict(&mention).map(|found| (mention, found))).collect()
    }

    /// `None` for a word that is no citation.
    fn verdict(&mut self, mention: &WrittenCitation) -> Option<CitationVerdict> {
        let found = self.file_named_by(mention);
        if !self.is_citation(mention, found.is_some()) {
            return None;
        }

        // Where the path names no file, the only one whose path ends like it is the one meant.
        let namesakes = if found.is_none() { self.named(mention.file_name()) } else { Vec::new() };
        let tail = format!("/{}", mention.path.trim_start_matches(['.', '/']));
        let only = namesakes.iter().filter(|file| file.as_str().ends_with(&tail)).exactly_one().ok();
        let file = found.as_ref().or(only);

        let text = file.and_then(|file| self.text(file));
        let of_path = path_problem(mention, found.is_some(), &namesakes);
        let of_lines = text.zip(mention.lines).and_then(|(text, lines)| line_problem(text, lines, mention.ending()));
        let is_in_range = of_lines.as_ref().is_none_or(|problem| problem.rule != Rule::LineOutOfRange);
        let mended = file.filter(|_| of_path.is_some() && is_in_range).map(|file| format!("{file}{}", suffix(mention)));

        let at = place(mention, file, text)?;
        let mut findings = Vec::new();
        findings.extend(of_path.map(|problem| problem.finding(mention, &at, &advice(mended.as_deref(), &namesakes))));
        // A bare name may be that of another program's file.
        if found.is_some() || start_of(mention) != PathStart::Bare {
            findings.extend(of_lines.map(|problem| problem.finding(mention, &at, "")));
        }
        Some(CitationVerdict { findings, mended })
    }

    /// The longest end of the path that is a file here. A bare name at the root proves nothing.
    fn file_named_by(&mut self, mention: &WrittenCitation) -> Option<RepoPath> {
        let (path, start) = (mention.path.as_str(), start_of(mention));
        let ends = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]).filter(|end| match start {
            PathStart::Absolute => end.contains('/') || mention.lines.is_some(),
            PathStart::Dotted => true,
            PathStart::Folder | PathStart::Bare => false,
        });

        [path].into_iter().chain(ends).filter_map(RepoPath::new).find(|file| self.text(file).is_some())
    }

    fn is_citation(&self, mention: &WrittenCitation, names_a_file: bool) -> bool {
        let (first, start, has_lines) = (mention.first_segment(), start_of(mention), mention.lines.is_some());
        let is_in_a_folder = self.snapshot.entries("").iter().any(|top| top.is_folder && top.path.as_str() == first);
        let is_code = mention.ending() == Some("go");

        match (start, mention.ending()) {
            _ if mention.link.is_some() => true,
            // `./hack/verify.sh` is a command.
            (PathStart::Dotted, Some("sh")) if !has_lines => false,
            _ if names_a_file => true,
            (_, None) => is_in_a_folder && has_lines && start != PathStart::Bare,
            (PathStart::Absolute, _) => {
                let has_drive = first.len() == 2;
                is_code || has_lines || has_drive || PERSONAL.iter().any(|folder| mention.path.starts_with(folder))
            }
            (PathStart::Bare, _) => is_code && has_lines,
            (PathStart::Dotted, _) => is_code || has_lines,
            // `k8s.io/api/core/v1/types.go` names a module.
            (PathStart::Folder, _) => is_in_a_folder || (is_code || has_lines) && !first.contains('.'),
        }
    }

    fn text(&mut self, file: &RepoPath) -> Option<&str> {
        self.texts.entry(file.clone()).or_insert_with(|| self.snapshot.read(file)).as_deref()
    }

    fn named(&mut self, name: &str) -> Vec<RepoPath> {
        let list = || self.snapshot.files_under("").into_iter().into_group_map_by(|file| file.name().to_owned());
        self.by_name.get_or_insert_with(list).get(name).cloned().unwrap_or_default()
    }
}

impl CitationProblem {
    fn new(severity: Severity, rule: Rule, what: impl Into<String>) -> Self {
        Self { severity, rule, what: what.into() }
    }

    fn finding(self, mention: &WrittenCitation, at: &Citation, advice: &str) -> Finding {
        // A message may not repeat an absolute path.
        let shown = match start_of(mention) {
            PathStart::Absolute | PathStart::Dotted => mention.file_name(),
            PathStart::Folder | PathStart::Bare => &mention.path,
        };
        Finding::new(
            self.severity,
            self.rule,
            at.clone(),
            format!("`{shown}{}` {}{advice}", suffix(mention), self.what),
        )
    }
}

fn start_of(mention: &WrittenCitation) -> PathStart {
    match mention.first_segment() {
        first if matches!(first, "" | "~") || first.ends_with(':') => PathStart::Absolute,
        "." | ".." => PathStart::Dotted,
        first if first == mention.path => PathStart::Bare,
        _ => PathStart::Folder,
    }
}

/// Its lines, as they should follow the path.
fn suffix(mention: &WrittenCitation) -> String {
    match mention.lines {
        Some((first, last)) if first == last => format!(":{first}"),
        Some((first, last)) => format!(":{first}-{last}"),
        None => String::new(),
    }
}

/// Where its findings stand. That has to be a good citation itself, and every checkout has a go.mod.
fn place(mention: &WrittenCitation, file: Option<&RepoPath>, text: Option<&str>) -> Option<Citation> {
    let Some(file) = file else { return Some(RepoPath::new("go.mod")?.at(0)) };

    let first = mention.lines.map(|(first, _)| first);
    let line = first.filter(|&line| text.is_some_and(|text| line_problem(text, (line, line), None).is_none()));
    Some(file.at(line.unwrap_or(0) as u32))
}

fn advice(mended: Option<&str>, namesakes: &[RepoPath]) -> String {
    match mended {
        Some(mended) => format!("; write `{mended}`"),
        None if namesakes.is_empty() => String::new(),
        None => format!("; that name is at {}", some_of(namesakes.iter().map(|file| format!("`{file}`")), 2)),
    }
}

fn path_problem(mention: &WrittenCitation, names_a_file: bool, namesakes: &[RepoPath]) -> Option<CitationProblem> {
    let (severity, rule, what) = match start_of(mention) {
        _ if mention.link.is_some() => (Severity::Error, Rule::SourceLink, "is cited by a link"),
        PathStart::Absolute => (Severity::Error, Rule::AbsolutePath, "is cited by an absolute or temporary path"),
        PathStart::Dotted => (Severity::Error, Rule::DottedPath, "is not cited from the root"),
        _ if names_a_file && mention.is_misspelt => {
            (Severity::Error, Rule::CitationForm, "is not written as `path:line`")
        }
        _ if names_a_file => return None,
        // Logs name their callers so.
        PathStart::Bare if !namesakes.is_empty() => (Severity::Warning, Rule::BareFileName, "has no folder"),
        _ => (Severity::Error, Rule::MissingPath, "does not exist in this revision"),
    };
    Some(CitationProblem::new(severity, rule, what))
}

fn line_problem(text: &str, (first, last): (u64, u64), ending: Option<&str>) -> Option<CitationProblem> {
    let total = text.lines().count();
    if first == 0 || first > last || last > total as u64 {
        let what = format!("is not among the file's {}", count(total, "line"));
        return Some(CitationProblem::new(Severity::Error, Rule::LineOutOfRange, what));
    }

    let cites_nothing = empty_lines(text, ending).take(last as usize).skip(first as usize - 1).all(|is_empty| is_empty);
    cites_nothing.then(|| CitationProblem::new(Severity::Warning, Rule::EmptyLine, "is blank or only a comment"))
}

/// For each line, whether it is blank or only a comment.
fn empty_lines(text: &str, ending: Option<&str>) -> impl Iterator<Item = bool> {
    let mut is_in_block = false;
    text.lines().map(str::trim).map(move |line| match ending {
        Some("go" | "proto" | "mod") => {
            let is_comment = is_in_block || line.starts_with("/*");
            is_in_block = is_comment && !line.contains("*/");
            line.is_empty() || line.starts_with("//") || is_in_block || (is_comment && line.ends_with("*/"))
        }
        Some("md" | "json") => line.is_empty(),
        _ => line.is_empty() || line.starts_with('#'),
    })
}
