//! Where do code, manifests and docs disagree?

mod config;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::Document;
use super::{Answer, Error, Reply, Report};
use crate::model::survey::Survey;
use crate::model::{Checkout, Target};
use crate::rules::{self, Faults, Finding, RULES, Rule, Severity};
use crate::wording::{count, did_you_mean};
pub use config::Config;

pub struct Question<'q> {
    pub base: Option<&'q str>,
    /// Takes the place of the configuration's choice, unless it is empty.
    pub select: &'q [String],
    pub ignore: &'q [String],
    pub shows_notes: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Check {
    /// With `--base`: the commit that the change was compared with.
    pub base: Option<String>,
    pub findings: Vec<Finding>,
    /// How many findings `.karmap.toml` hides.
    pub suppressed: usize,
    #[serde(skip)]
    shows_notes: bool,
}

pub fn answer(target: &Target, question: &Question) -> Result<Answer<Check>, Error> {
    for name in question.select.iter().chain(question.ignore).filter(|name| *name != config::UNUSED) {
        rule_named(name)?;
    }
    let base = question.base.map(|base| target.fork_point(base)).transpose()?;
    if base.is_some() {
        target.results.expect_two_sides();
    }
    let faults = |checkout: &Checkout| {
        let findings = all_findings(checkout);
        // The change may be the one that repairs the file.
        let unused = Config::read(checkout.snapshot()).unwrap_or_default().unused(&findings);
        Faults::of(&[findings, unused].concat())
    };
    let faults_at = |base: &Target| base.ask(|checkout| Ok(faults(checkout))).map(|answer| answer.report);
    target.ask(|checkout| {
        let config = Config::read(checkout.snapshot())?;
        let mut findings = all_findings(checkout);
        findings.extend(config.unused(&findings));
        // Second, so that git is asked only for the Go files that differ.
        if let Some(base) = &base {
            findings = target.at(base).remembered(&"faults", faults_at)?.introduced(findings);
        }
        let has = |names: &[String], finding: &Finding| names.iter().any(|name| name == finding.rule);
        let is_selected = |finding: &Finding| {
            if question.select.is_empty() { config.selects(finding) } else { has(question.select, finding) }
        };
        let chosen = findings.into_iter().filter(|finding| is_selected(finding) && !has(question.ignore, finding));
        let (hidden, findings): (Vec<_>, Vec<_>) = chosen.sorted().partition(|finding| config.suppresses(finding));
        // Whoever names a rule wants to see what it finds.
        let shows_notes = question.shows_notes || !question.select.is_empty();
        Ok(Check { base: base.clone(), findings, suppressed: hidden.len(), shows_notes })
    })
}

fn all_findings(checkout: &Checkout) -> Vec<Finding> {
    let survey = Survey::of(checkout.components.iter().collect());
    let (parts, facts) = rayon::join(|| survey.gather(checkout), || rules::Facts::new(checkout));
    rules::findings(facts, &parts)
}

fn rule_named(name: &str) -> Result<&'static Rule, Error> {
    RULES.iter().find(|rule| rule.name == name).ok_or_else(|| Error::Choice {
        problem: format!("no rule is named `{name}`"),
        help: did_you_mean(name, RULES.iter().map(|rule| rule.name)) + "`karmap check --explain` lists the rules",
    })
}

impl Report for Check {
    fn describe(&self, document: &mut Document) {
        let loud = self.findings.partition_point(|finding| finding.severity != Severity::Note);
        document.findings(if self.shows_notes { &self.findings } else { &self.findings[..loud] });
        let counts = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
            count(self.findings.iter().filter(|finding| finding.severity == severity).count(), severity.name())
        });
        let since = self.base.iter().map(|base| format!(" since {base:.9}")).join("");
        document.heading(if self.findings.is_empty() {
            format!("No findings{since}")
        } else {
            counts.join(", ") + &since
        });
        if !self.shows_notes && loud < self.findings.len() {
            document.text("Notes are differences that may be deliberate. `--notes` shows them.");
        }
        if self.suppressed > 0 {
            document.text(format!("{} suppresses {}.", config::FILE, count(self.suppressed, "finding")));
        }
    }

    fn findings(&self) -> Option<&[Finding]> {
        Some(&self.findings)
    }
}

/// The reference of some rules.
#[derive(Serialize)]
pub struct Reference {
    rules: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    paragraphs: Vec<String>,
}

impl Reference {
    /// Of one rule, or else of all.
    pub fn of(name: Option<&str>) -> Result<Self, Error> {
        let rules = name.map_or_else(|| Ok(RULES), |name| rule_named(name).map(std::slice::from_ref))?;
        Ok(Self { rules: rules.iter().map(|rule| Entry { name: rule.name, paragraphs: rule.reference() }).collect() })
    }
}

impl Reply for Reference {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(self)
    }

    fn document(&self) -> Document {
        let mut document = Document::default();
        if self.rules.len() > 1 {
            document.title("Rules of `karmap check`");
        }
        for Entry { name, paragraphs } in &self.rules {
            document.heading(format!("`{name}`"));
            paragraphs.iter().for_each(|paragraph| document.text(paragraph));
        }
        document
    }
}
