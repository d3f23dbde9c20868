//! Where do code, manifests and docs disagree?

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::Document;
use super::{Answer, Error, Reply, Report};
use crate::model::survey::Survey;
use crate::model::{Checkout, Target};
use crate::rules::{self, Config, Faults, Finding, Reporter, Rule, RuleContext, Severity, one_for_each_cause};
use crate::source::Snapshot;
use crate::wording::{count, did_you_mean};

pub struct CheckRequest<'q> {
    pub base: Option<&'q str>,
    /// Whether to check git's index in place of the work tree.
    pub is_staged: bool,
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

pub fn answer(target: &Target, request: &CheckRequest) -> Result<Answer<Check>, Error> {
    let (select, ignore) = (rules_of_check(request.select)?, rules_of_check(request.ignore)?);
    let base = request.base.or(request.is_staged.then_some("HEAD")).map(|base| target.fork_point(base)).transpose()?;
    if base.is_some() {
        target.store.expect_two_sides();
    }

    let (head_target, head) = open_head(target, request.is_staged)?;
    head_target.answer(&head, |checkout| {
        // A choice on the command line takes the place of the configuration's.
        let adapted = |config: Config| if select.is_empty() { config } else { config.without_selection() };
        let config = adapted(Config::read(checkout.snapshot())?);

        let mut findings = all_findings(checkout, &config);
        // Second, so that git is asked only for the Go files that differ.
        if let Some(base) = &base {
            findings = target.at(base).remembered(&"faults", faults_at)?.introduced(findings);
        }
        findings.retain(|Finding { rule, .. }| (select.is_empty() || select.contains(rule)) && !ignore.contains(rule));

        let suppressed = findings.iter().filter(|found| config.selects(found.rule) && config.suppresses(found)).count();
        let findings = match &base {
            Some(base) if !findings.is_empty() => {
                let earlier = adapted(Config::read(&target.at(base).open()?).unwrap_or_default());
                one_for_each_cause(config.reported_after(&earlier, findings))
            }
            _ => config.reported_after(&config, findings).into_iter().sorted().collect(),
        };

        // Whoever names a rule wants to see what it finds.
        let shows_notes = request.shows_notes || !select.is_empty();
        Ok(Check { base: base.clone(), findings, suppressed, shows_notes })
    })
}

/// The files that are checked, and what they are examined through.
fn open_head(target: &Target, is_staged: bool) -> Result<(Target, Snapshot), Error> {
    if !is_staged {
        return Ok((target.clone(), target.open()?));
    } else if target.revision.is_some() {
        let help = "--staged reads git's index, and --rev a commit; leave one out".to_owned();
        return Err(Error::Choice { problem: "--staged does not go with --rev".to_owned(), help });
    }

    let committed = target.at("HEAD").without_cache();
    let staged = committed.open()?.with_staged_changes()?;
    Ok((committed, staged))
}

fn faults_at(base: &Target) -> Result<Faults, Error> {
    let answer = base.answer_of_any_module(&base.open()?, |checkout| {
        // The change may be the one that repairs the file.
        let config = Config::read(checkout.snapshot()).unwrap_or_default();
        Ok(Faults::behind(&all_findings(checkout, &config)))
    });
    Ok(answer?.report)
}

fn all_findings(checkout: &Checkout, config: &Config) -> Vec<Finding> {
    let survey = Survey::with_objects(checkout.components.iter().collect());
    let (parts, context) = rayon::join(|| survey.facts(checkout), || RuleContext::new(checkout));

    let mut findings = rules::findings(context, &parts);
    findings.extend(config.unused(&findings));
    findings
}

fn rules_of_check(names: &[String]) -> Result<Vec<Rule>, Error> {
    let rules: Vec<Rule> = names.iter().map(|name| rule_named(name)).collect::<Result<_, _>>()?;
    match rules.iter().find(|rule| !rule.is_reported_by(Reporter::Check)) {
        None => Ok(rules),
        Some(rule) => Err(Error::Choice {
            problem: format!("`check` never reports `{rule}`"),
            help: format!("it is a rule of {}", rule.reporter_list()),
        }),
    }
}

fn rule_named(name: &str) -> Result<Rule, Error> {
    let known = Rule::ALL.iter().map(|rule| rule.name());
    Rule::named(name).ok_or_else(|| Error::Choice {
        problem: format!("no rule is named `{name}`"),
        help: did_you_mean(name, known) + "`karmap check --explain` lists the rules",
    })
}

impl Report for Check {
    fn describe(&self, document: &mut Document) {
        let loud = self.findings.partition_point(Finding::is_loud);

        let counts = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
            count(self.findings.iter().filter(|finding| finding.severity == severity).count(), severity.name())
        });
        let since = self.base.iter().map(|base| format!(" since {base:.9}")).join("");
        document.title(if self.findings.is_empty() {
            format!("No findings{since}")
        } else {
            counts.join(", ") + &since
        });

        if !self.shows_notes && loud < self.findings.len() {
            document.text("Notes are differences that may be deliberate. `--notes` shows them.");
        }
        if self.suppressed > 0 {
            document.text(format!("{} suppresses {}.", Config::FILE, count(self.suppressed, "finding")));
        }
        document.findings(if self.shows_notes { &self.findings } else { &self.findings[..loud] });
    }

    fn findings(&self) -> Option<&[Finding]> {
        Some(&self.findings)
    }
}

/// The reference of some rules.
#[derive(Serialize)]
pub struct Reference {
    rules: Vec<RuleManual>,
}

#[derive(Serialize)]
struct RuleManual {
    name: Rule,
    /// The commands that report it.
    commands: Vec<&'static str>,
    paragraphs: Vec<String>,
}

impl Reference {
    pub fn for_rule_or_all(name: Option<&str>) -> Result<Self, Error> {
        let rules = match name {
            Some(name) => vec![rule_named(name)?],
            None => Rule::ALL.to_vec(),
        };
        Ok(Self { rules: rules.into_iter().map(RuleManual::new).collect() })
    }
}

impl RuleManual {
    fn new(rule: Rule) -> Self {
        let commands = rule.reporters().iter().map(|command| command.name()).collect();
        Self { name: rule, commands, paragraphs: rule.manual() }
    }
}

impl Reply for Reference {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(self)
    }

    fn describe(&self, document: &mut Document) {
        if self.rules.len() > 1 {
            document.title("Rules");
        }

        for RuleManual { name, paragraphs, .. } in &self.rules {
            document.heading(format!("`{name}`"));
            paragraphs.iter().for_each(|paragraph| document.text(paragraph));
            document.text(format!("Reported by {}.", name.reporter_list()));
        }
    }
}
