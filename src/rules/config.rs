//! `.karmap.toml`: which rules `check` and `impact` report, and which findings are accepted.

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

use super::review::silenced;
use super::{Finding, Reporter, Rule, Severity};
use crate::manifest::lines::LineIndex;
use crate::source::{Citation, RepoPath, Snapshot};
use crate::wording::did_you_mean;

#[derive(Default)]
pub struct Config {
    /// With the line of each.
    select: Vec<(Rule, Citation)>,
    suppressions: Vec<Suppression>,
}

struct Suppression {
    rule: Rule,
    path: Option<glob::Pattern>,
    contains: String,
    at: Citation,
}

#[derive(Debug, miette::Diagnostic, thiserror::Error)]
#[error("{at}: {problem}")]
#[diagnostic(help("`karmap check --help` shows the keys of this file"))]
pub struct BadConfig {
    at: Citation,
    problem: String,
}

impl Config {
    pub const FILE: &str = ".karmap.toml";

    pub fn read(snapshot: &Snapshot) -> Result<Self, BadConfig> {
        let found = RepoPath::new(Self::FILE).and_then(|path| Some((snapshot.read(&path)?, path)));
        let Some((text, path)) = found else { return Ok(Self::default()) };

        ConfigParser { path, lines: LineIndex::new(&text) }.config(&text)
    }

    /// `select` chooses among the rules of `check`, and separately among those that only `impact` has. A group of
    /// which it names none stays whole.
    pub fn selects(&self, rule: Rule) -> bool {
        self.selection_without(rule).is_none()
    }

    /// The line that chooses among the rule's group, if it leaves the rule out.
    fn selection_without(&self, rule: Rule) -> Option<&Citation> {
        let is_of_check = rule.is_reported_by(Reporter::Check);
        let (_, at) = self.select.iter().find(|(other, _)| other.is_reported_by(Reporter::Check) == is_of_check)?;

        (is_configurable(rule) && self.select.iter().all(|(other, _)| *other != rule)).then_some(at)
    }

    pub fn suppresses(&self, finding: &Finding) -> bool {
        self.suppressions.iter().any(|suppression| suppression.covers(finding))
    }

    /// The line that keeps a finding from being reported.
    fn line_that_hides(&self, finding: &Finding) -> Option<&Citation> {
        let suppression = self.suppressions.iter().find(|suppression| suppression.covers(finding));
        suppression.map(|suppression| &suppression.at).or_else(|| self.selection_without(finding.rule))
    }

    /// For a user who has chosen the rules another way.
    pub fn without_selection(self) -> Self {
        Self { select: Vec::new(), ..self }
    }

    /// Those of `findings` that it lets through, and a note for each that it hides and `earlier` would not have.
    pub fn reported_after(&self, earlier: &Self, findings: Vec<Finding>) -> Vec<Finding> {
        let reported = findings.into_iter().filter_map(|finding| match self.line_that_hides(&finding) {
            None => Some(finding),
            Some(_) if earlier.line_that_hides(&finding).is_some() => None,
            Some(at) => Some(silenced(finding, at.clone())),
        });
        reported.collect()
    }

    /// A finding for each suppression of a rule of `check` that covers none of `findings`.
    pub fn unused(&self, findings: &[Finding]) -> Vec<Finding> {
        self.suppressions
            .iter()
            .filter(|suppression| suppression.rule.is_reported_by(Reporter::Check))
            .filter(|suppression| !findings.iter().any(|finding| suppression.covers(finding)))
            .map(Suppression::unused_finding)
            .collect()
    }
}

/// The file is part of the checkout, so it has a say only in findings about that, and `impact` reports all of those.
fn is_configurable(rule: Rule) -> bool {
    rule.is_reported_by(Reporter::Impact)
}

impl Suppression {
    fn covers(&self, finding: &Finding) -> bool {
        let file = finding.at.path();
        let is_there = self.path.as_ref().is_none_or(|pattern| {
            pattern.matches(file.as_str()) || file.is_under(pattern.as_str().trim_end_matches('/'))
        });

        self.rule == finding.rule && finding.message.contains(&self.contains) && is_there
    }

    fn unused_finding(&self) -> Finding {
        let Self { rule, path, contains, at } = self;
        let message = format!("this suppression of `{rule}` matches no finding. Remove it");
        let fault = format!("{rule} {} {contains}", path.as_ref().map_or("", glob::Pattern::as_str));

        Finding::new(Severity::Warning, Rule::UnusedSuppression, at.clone(), message).faults([fault])
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenConfig {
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

struct ConfigParser {
    path: RepoPath,
    lines: LineIndex,
}

impl ConfigParser {
    fn config(&self, text: &str) -> Result<Config, BadConfig> {
        let written: WrittenConfig =
            toml::from_str(text).map_err(|error| self.error(error.span().unwrap_or_default(), error.message()))?;

        Ok(Config {
            select: written
                .select
                .iter()
                .map(|name| Ok((self.rule(name)?, self.cite(name.span()))))
                .collect::<Result<_, _>>()?,
            suppressions: written.suppress.into_iter().map(|one| self.suppression(one)).collect::<Result<_, _>>()?,
        })
    }

    fn rule(&self, written: &Spanned<String>) -> Result<Rule, BadConfig> {
        let name = written.get_ref();
        let problem = match Rule::named(name) {
            Some(rule) if is_configurable(rule) => return Ok(rule),
            Some(rule) => {
                format!("`{name}`, a rule of {}, cannot be selected or suppressed here", rule.reporter_list())
            }
            None => {
                let known = Rule::ALL.iter().copied().filter(|rule| is_configurable(*rule));
                format!("no rule is named `{name}`. {}", did_you_mean(name, known.map(Rule::name)))
            }
        };
        Err(self.error(written.span(), &problem))
    }

    fn suppression(&self, written: WrittenSuppression) -> Result<Suppression, BadConfig> {
        let WrittenSuppression { rule, path, contains, reason } = written;
        if reason.get_ref().trim().is_empty() {
            return Err(self.error(reason.span(), "a suppression needs a reason"));
        }

        let path = path.map(|path| glob::Pattern::new(path.get_ref()).map_err(|why| self.error(path.span(), why.msg)));
        Ok(Suppression { rule: self.rule(&rule)?, path: path.transpose()?, contains, at: self.cite(rule.span()) })
    }

    fn cite(&self, span: Range<usize>) -> Citation {
        self.path.at(self.lines.line(span.start))
    }

    fn error(&self, span: Range<usize>, problem: &str) -> BadConfig {
        BadConfig { at: self.cite(span), problem: problem.trim_end().to_owned() }
    }
}
