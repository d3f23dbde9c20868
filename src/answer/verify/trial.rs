//! Each component that the evidence has arguments for, started with them.

use itertools::Itertools;

use super::VerifyRequest;
use super::evidence::{BuildEvidence, Configuration};
use crate::answer::Error;
use crate::answer::contract::Contract;
use crate::karmada::launch::{self, ComponentLaunch};
use crate::karmada::operator::{self, IgnoredSetting, Operated};
use crate::manifest::{Node, ValueTest};
use crate::model::Checkout;
use crate::model::install::{ChartValues, chart_with_values};
use crate::model::process::component::Component;
use crate::model::process::contract::{ComponentContainer, ManifestPlace};
use crate::rules::{Finding, Rule, Severity, launch_findings, unread_supplied_values};
use crate::supplied::InputLine;
use crate::supplied::values::HelmValues;
use crate::wording::and_list;

/// One start of one component.
pub struct Trial<'c> {
    pub component: &'c Component,
    pub launch: ComponentLaunch,
    pub contract: Option<Contract>,
    pub findings: Vec<Finding>,
}

/// Never empty.
pub fn trials<'c>(
    checkout: &'c Checkout,
    evidence: &BuildEvidence,
    request: &VerifyRequest,
) -> Result<Vec<Trial<'c>>, Error> {
    let named = evidence.component.as_deref().map(|name| checkout.component(name)).transpose()?;
    let subject = named.map_or_else(|| checkout.main_component(), Ok)?;
    let starter = Starter { checkout, request, subject, components: checkout.chosen(evidence.component.as_deref())? };

    match &evidence.configuration {
        None => Ok(vec![starter.start(subject, None::<&ComponentContainer<InputLine>>)?]),
        Some(Configuration::Container(container)) => Ok(vec![starter.start(subject, Some(&container.borrowed()))?]),
        Some(Configuration::Values(values)) => starter.by_chart(values),
        Some(Configuration::Operator(resource)) => starter.by_operator(resource),
    }
}

struct Starter<'c, 'r> {
    checkout: &'c Checkout<'c>,
    request: &'r VerifyRequest<'r>,
    /// The component that the names and arguments on the command line are about.
    subject: &'c Component,
    components: Vec<&'c Component>,
}

impl<'c> Starter<'c, '_> {
    fn start(
        &self,
        component: &'c Component,
        container: Option<&ComponentContainer<impl ManifestPlace>>,
    ) -> Result<Trial<'c>, Error> {
        let VerifyRequest { arguments, names, .. } = self.request;
        let (typed, names) = if component == self.subject { (&arguments[..], &names[..]) } else { Default::default() };

        let launch = launch::with_arguments(self.checkout, component, container, typed).map_err(Error::NoCommand)?;
        let contract =
            container.map_or_else(|| Contract::of_process(&launch), |container| Contract::new(container, &launch));
        Ok(Trial { component, contract, findings: launch_findings(self.checkout, &launch, names), launch })
    }

    fn by_chart(&self, values: &HelmValues) -> Result<Vec<Trial<'c>>, Error> {
        let folder = self.checkout.profile().installs.chart_folder;
        let Some(install) = chart_with_values(self.checkout.profile(), self.checkout.snapshot(), &values.tree) else {
            let help = "name the release that you install with --rev".to_owned();
            return Err(Error::Choice { problem: format!("this revision has no chart in {folder}"), help });
        };
        let failures = install.manifests.iter().flat_map(|manifest| &manifest.unresolved).collect_vec();
        self.checkout.note(failures.iter().copied().cloned());

        let mut trials = Vec::new();
        for component in &self.components {
            for deployment in install.deployments_of(component) {
                self.checkout.note(deployment.assumed_branches());
                trials.push(self.start(component, Some(&ComponentContainer::from(&deployment)))?);
            }
        }
        trials.iter_mut().flat_map(|trial| &mut trial.findings).for_each(|finding| place_in(&values.tree, finding));

        let unread = install.values.iter().flat_map(|chart| unread_supplied_values(self.checkout, chart, values));
        let Some(first) = trials.first_mut() else {
            let causes = failures.iter().map(|failure| format!("{}: {}", failure.at, failure.what));
            let choices = install.values.iter().flat_map(|chart| unknown_choices(chart, &values.tree));
            let causes = choices.chain(causes).chain(unread.map(|finding| finding.placed_message())).take(3).join("\n");
            let help =
                if causes.is_empty() { "check the values that choose what is installed".to_owned() } else { causes };
            return Err(Error::Choice { problem: format!("with these values the chart runs {}", self.none()), help });
        };
        first.findings.extend(unread);
        Ok(trials)
    }

    fn by_operator(&self, resource: &Node<InputLine>) -> Result<Vec<Trial<'c>>, Error> {
        let mut trials = Vec::new();
        for Operated { component, container, ignored } in operator::operate(self.checkout, resource, &self.components) {
            let arguments = container.commands.first().map_or(&[][..], |words| &words[1..]);
            let trial =
                self.start(component, Some(&ComponentContainer { container: &container, arguments, workload: None }))?;

            let findings = trial.findings.into_iter().chain(ignored.into_iter().map(ignored_setting)).collect();
            trials.push(Trial { contract: None, findings, ..trial });
        }

        if trials.is_empty() {
            let problem =
                format!("for the Karmada resource at {}, this revision's operator runs {}", resource.at, self.none());
            return Err(Error::Choice { problem, help: "name the operator's release with --rev".to_owned() });
        }
        Ok(trials)
    }

    fn none(&self) -> String {
        if let [only] = &self.components[..] { format!("no {}", only.name) } else { "no component".to_owned() }
    }
}

/// A sentence for each value that the user sets to none of the texts that templates compare it with.
fn unknown_choices(chart: &ChartValues, values: &Node<InputLine>) -> Vec<String> {
    let tests = chart.mentions.iter().filter_map(|mention| match &mention.test {
        Some(ValueTest::Is(choice)) => Some((mention.path.keys(), choice.as_str())),
        _ => None,
    });

    let by_value = tests.into_group_map().into_iter().sorted().filter_map(|(keys, choices)| {
        let (last, above) = keys.split_last()?;
        let given = values.get(above)?.field(last)?;
        let is_known = given.value.as_str().is_some_and(|text| choices.contains(&text));

        let known = and_list(choices.iter().map(|choice| format!("`{choice}`")));
        (!is_known).then(|| format!("{}: templates know only {known} for `{}`", given.key_at, keys.join(".")))
    });
    by_value.collect()
}

fn ignored_setting(IgnoredSetting { path, input, at }: IgnoredSetting) -> Finding {
    let message = format!("this revision's operator never reads `{path}`, so setting it does nothing");
    Finding::new(Severity::Warning, Rule::UnreadValue, at, message).supplied(Some(&input))
}

/// A finding stands in a template. It also gets the user's line, if just one has the name that it is about.
fn place_in(values: &Node<InputLine>, finding: &mut Finding) {
    let Some(quoted) = finding.message.split('`').nth(1) else { return };
    let name = quoted.trim_start_matches('-').split('=').next().unwrap_or_default();

    let mut lines = Vec::new();
    lines_naming(values, name, &mut lines);
    if let [only] = lines[..] {
        finding.input = Some(only.to_string());
    }
}

fn lines_naming<'v>(node: &'v Node<InputLine>, name: &str, lines: &mut Vec<&'v InputLine>) {
    let mut words = node.as_str().into_iter().flat_map(|text| text.split([',', '=', ' ']));
    lines.extend(words.any(|word| !name.is_empty() && word.trim_start_matches('-') == name).then_some(&node.at));

    for (key, field) in node.fields(&[]) {
        lines.extend((key == name).then_some(&field.key_at));
        lines_naming(&field.value, name, lines);
    }
    node.items(&[]).iter().for_each(|item| lines_naming(item, name, lines));
}
