//! The tests to run for a change, and the commands that run them.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::rows::Link;
use crate::answer::test_commands::TestCommands;
use crate::change::{PartReach, TestPlan};
use crate::model::testing::{Focus, Spec, UnitTest};
use crate::source::Citation;

#[derive(Default, Serialize, JsonSchema)]
pub struct Testing {
    /// The test functions that can execute the change.
    pub tests: Vec<UnitTest>,
    /// Every package with tests that imports it.
    pub test_packages: Vec<String>,
    pub e2e: Vec<SpecRow>,
    /// Changed functions that no unit test can reach.
    pub untested: Vec<Link>,
    /// The exact commands that run `tests`, and then those for `e2e`.
    commands: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[schemars(rename = "Spec")]
pub struct SpecRow {
    pub at: Citation,
    title: Option<String>,
    #[serde(skip)]
    focus: Focus,
}

impl From<&Spec> for SpecRow {
    fn from(spec: &Spec) -> Self {
        Self { at: spec.at.clone(), title: spec.title.clone(), focus: spec.focus.clone() }
    }
}

impl Testing {
    pub fn new(plan: TestPlan, parts: &[PartReach]) -> Self {
        let specs = plan.specs.iter().chain(parts.iter().flat_map(|part| &part.specs));

        let testing = Self {
            e2e: specs.map(SpecRow::from).sorted().dedup().collect(),
            untested: plan.untested.iter().map(|(function, at)| Link::to_declaration(function, at)).collect(),
            tests: plan.tests,
            test_packages: plan.packages,
            commands: Vec::new(),
        };

        let commands = testing.commands();
        Self { commands: [commands.exact_for_tests(), commands.exact_for_specs()].concat(), ..testing }
    }

    pub fn commands(&self) -> TestCommands {
        let mut commands = TestCommands::default();
        commands.add_tests(&self.tests);
        commands.add_specs(self.e2e.iter().map(|spec| (spec.at.path(), &spec.focus)));
        commands
    }
}
