//! A metric is given another number of label values, or other label names, than it was defined with.
//!
//! `WithLabelValues` and `With` then panic. `DeleteLabelValues` and `Delete` remove nothing, so the series of an object
//! that is gone stays for ever. Go's compiler cannot see either.
//!
//! Bad: a vector with the labels `ship` and `port`, and `WithLabelValues(ship)`.
//!
//! Good: one value for each label, in the order of the definition.

use itertools::Itertools;

use super::{Finding, Rule, RuleContext, Severity};
use crate::model::facts::hazards::{GivenLabels, WrongLabels};
use crate::wording::{and_list, count};

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let all = context.parts.iter().flat_map(|part| &part.found.hazards.wrong_labels);
    all.unique_by(|wrong| (&wrong.at, &wrong.definition)).map(finding).collect()
}

fn finding(WrongLabels { metric, labels, definition, method, given, at }: &WrongLabels) -> Finding {
    let metric = metric.as_ref().map_or("this metric".to_owned(), |name| format!("`{name}`"));
    let given = match given {
        GivenLabels::Values(number) => count(*number, "value"),
        GivenLabels::Names(names) => label_list(names),
    };
    let consequence = match method.as_str() {
        "Delete" | "DeleteLabelValues" => "removes nothing",
        "GetMetricWith" | "GetMetricWithLabelValues" => "always fails",
        _ => "panics",
    };

    let message = format!(
        "{metric} has {}, and `{method}` is given {given}, so it {consequence}. Give one value for each label",
        label_list(labels)
    );
    Finding::new(Severity::Warning, Rule::MetricLabels, at.clone(), message)
        .related("the definition", definition.clone())
}

fn label_list(labels: &[String]) -> String {
    let names = and_list(labels.iter().map(|label| format!("`{label}`")));
    match labels.len() {
        0 => "no label".to_owned(),
        1 => format!("the label {names}"),
        _ => format!("the labels {names}"),
    }
}
