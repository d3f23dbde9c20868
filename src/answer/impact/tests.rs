//! The tests to run for a change, and the commands that run them.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::rows::Link;
use crate::answer::test_rows::{ginkgo_commands, go_test, go_test_packages};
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

        Self {
            e2e: specs.map(SpecRow::from).sorted().dedup().collect(),
            untested: plan.untested.iter().map(|(function, at)| Link::to_declaration(function, at)).collect(),
            tests: plan.tests,
            test_packages: plan.packages,
        }
    }

    /// One command for each package.
    pub fn narrow_commands(&self) -> Vec<String> {
        let commands = self.tests.chunk_by(|a, b| a.package == b.package).map(|tests| {
            go_test(&tests[0].package, &tests.iter().map(|test| test.name.as_str()).unique().collect_vec())
        });
        commands.collect()
    }

    pub fn package_command(&self) -> Option<String> {
        go_test_packages(&self.test_packages)
    }

    pub fn e2e_commands(&self) -> Vec<String> {
        ginkgo_commands(self.e2e.iter().map(|spec| (spec.at.path(), &spec.focus)))
    }
}
