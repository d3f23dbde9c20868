//! reviewdog's diagnostic format.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{markdown, with_related};
use crate::rules::{Finding, Severity};

pub fn result(findings: &[Finding]) -> Value {
    json!({"source": {"name": "karmap"}, "diagnostics": findings.iter().map(diagnostic).collect_vec()})
}

fn diagnostic(finding: &Finding) -> Value {
    let mut location = json!({"path": finding.at.path().as_str()});
    if let Some(line) = finding.at.line() {
        location["range"] = json!({"start": {"line": line}});
    }
    let severity = match finding.severity {
        Severity::Error => "ERROR",
        Severity::Warning => "WARNING",
        Severity::Note => "INFO",
    };
    // reviewdog posts the message as Markdown, and would post related locations as links.
    let message = with_related(finding).map(|line| markdown::prose(&line)).join("\n- ");
    json!({"message": message, "location": location, "severity": severity, "code": {"value": finding.rule}})
}
