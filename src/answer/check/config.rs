//! `.karmap.toml`: which rules run, and which findings are accepted.

use serde::Deserialize;
use toml::Spanned;

use crate::answer::Error;
use crate::manifest::lines::LineIndex;
use crate::rules::{Finding, RULES, Severity};
use crate::source::{Citation, RepoPath, Snapshot};
use crate::wording::did_you_mean;

pub const FILE: &str = ".karmap.toml";
pub const UNUSED: &str = "unused-suppression";

#[derive(Default)]
pub struct Config {
    /// Empty for all rules.
    select: Vec<String>,
    suppressions: Vec<Suppression>,
}

struct Suppression {
    rule: String,
    path: Option<glob::Pattern>,
    contains: String,
    at: Citation,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    select: Vec<Spanned<String>>,
    suppress: Vec<WrittenSuppression>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenSuppression {
    rule: Spanned<String>,
    path: Option<Spanned<String>>,
    #[serde(default)]
    contains: String,
    reason: Spanned<String>,
}

impl Config {
    pub fn read(snapshot: &Snapshot) -> Result<Self, Error> {
        let found = RepoPath::new(FILE).and_then(|path| Some((snapshot.read(&path)?, path)));
        found.map_or_else(|| Ok(Self::default()), |(text, path)| Self::parse(&text, &path))
    }

    fn parse(text: &str, path: &RepoPath) -> Result<Self, Error> {
        let lines = LineIndex::new(text);
        let place = |span: std::ops::Range<usize>| path.at(lines.line(span.start));
        let bad = |span, problem: &str| Error::BadConfig { at: place(span), problem: problem.trim_end().to_owned() };
        let written: Written =
            toml::from_str(text).map_err(|error| bad(error.span().unwrap_or_default(), error.message()))?;
        let rule = |name: &Spanned<String>| {
            let mut known = RULES.iter().map(|rule| rule.name);
            let problem =
                format!("no rule is named `{}`. {}", name.get_ref(), did_you_mean(name.get_ref(), known.clone()));
            known.find(|known| known == name.get_ref()).map(str::to_owned).ok_or_else(|| bad(name.span(), &problem))
        };
        let suppression = |WrittenSuppression { rule: name, path, contains, reason }| {
            if reason.get_ref().trim().is_empty() {
                return Err(bad(reason.span(), "a suppression needs a reason"));
            }
            let path = path.map(|path| glob::Pattern::new(path.get_ref()).map_err(|error| bad(path.span(), error.msg)));
            Ok(Suppression { rule: rule(&name)?, path: path.transpose()?, contains, at: place(name.span()) })
        };
        Ok(Self {
            select: written.select.iter().map(rule).collect::<Result<_, _>>()?,
            suppressions: written.suppress.into_iter().map(suppression).collect::<Result<_, _>>()?,
        })
    }

    pub fn selects(&self, finding: &Finding) -> bool {
        self.select.is_empty() || finding.rule == UNUSED || self.select.iter().any(|name| name == finding.rule)
    }

    pub fn suppresses(&self, finding: &Finding) -> bool {
        self.suppressions.iter().any(|suppression| suppression.covers(finding))
    }

    /// A finding for each suppression that covers none of `findings`.
    pub fn unused(&self, findings: &[Finding]) -> Vec<Finding> {
        let unused =
            self.suppressions.iter().filter(|suppression| !findings.iter().any(|finding| suppression.covers(finding)));
        let finding = |Suppression { rule, path, contains, at }: &Suppression| {
            let message = format!("this suppression of `{rule}` matches no finding. Remove it");
            let identity = format!("{rule} {} {contains}", path.as_ref().map_or("", glob::Pattern::as_str));
            Finding::new(Severity::Warning, UNUSED, at.clone(), message).faults([identity])
        };
        unused.map(finding).collect()
    }
}

impl Suppression {
    fn covers(&self, finding: &Finding) -> bool {
        let file = finding.at.path();
        let is_there = |pattern: &glob::Pattern| {
            pattern.matches(file.as_str()) || file.is_under(pattern.as_str().trim_end_matches('/'))
        };
        self.rule == finding.rule && finding.message.contains(&self.contains) && self.path.as_ref().is_none_or(is_there)
    }
}
