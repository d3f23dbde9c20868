//! An argument uses `$(NAME)` and the container declares no such variable, or `${NAME}` or `$NAME` with no shell.
//!
//! Kubernetes passes the text as it is written.
//!
//! Bad: `--metrics-bind-address=$(POD_IP):8080` without `POD_IP` in `env`, or `${POD_IP}` in its place.
//!
//! Good: `$(POD_IP)`, with the variable in `env`.

use super::context::launch::breach;
use super::{Finding, Rule, RuleContext};
use crate::karmada::launch::ComponentLaunch;
use crate::model::process::contract::{UnexpandedCause, UnexpandedVariable};

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.in_deployments(in_launch)
}

pub(super) fn in_launch(launch: &ComponentLaunch) -> Vec<Finding> {
    let variables = launch.contract.iter().flat_map(|contract| &contract.unexpanded);
    variables.map(|variable| breach(launch, Rule::UndeclaredVariable, &variable.at, None, &message(variable))).collect()
}

fn message(UnexpandedVariable { name, cause, argument, .. }: &UnexpandedVariable) -> String {
    let why = match cause {
        UnexpandedCause::Undeclared => format!("`$({name})`, which `env` does not declare"),
        UnexpandedCause::DeclaredLater => format!("`$({name})` through a variable that `env` declares before `{name}`"),
        UnexpandedCause::NoShell => {
            format!("`{name}` in a form that no shell expands here, and Kubernetes expands only `$({name})`")
        }
        UnexpandedCause::WithinWord => format!("`${name}` within a word, where systemd expands only `${{{name}}}`"),
    };
    format!("`{argument}` uses {why}, so it is passed as written")
}
