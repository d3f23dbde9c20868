//! SARIF 2.1.0, with the fields that GitHub code scanning requires.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use sha1::{Digest, Sha1};

use super::{markdown, printable};
use crate::rules::{Finding, Rule};
use crate::source::{Citation, Unresolved};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn log(findings: &[Finding], unresolved: &[Unresolved]) -> Value {
    let rules = findings.iter().map(|finding| finding.rule).sorted().dedup().map(descriptor).collect_vec();

    let mut seen = FxHashMap::default();
    let results = findings.iter().map(|finding| {
        let fingerprint = fingerprint(finding);
        let occurrence = seen.entry(fingerprint.clone()).and_modify(|count| *count += 1).or_insert(1);
        result(finding, &format!("{fingerprint}:{occurrence}"))
    });
    let gaps = unresolved
        .iter()
        .map(|gap| json!({"level": "note", "message": message(&gap.what), "locations": [location(&gap.at)]}));

    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "karmap", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": gaps.collect_vec()}],
            "results": results.collect_vec(),
        }],
    })
}

/// No line goes into it, so that an alert outlives edits above it.
fn fingerprint(finding: &Finding) -> String {
    hex::encode(Sha1::digest(format!("{}\0{}\0{}", finding.rule, finding.at.path(), finding.message)))
}

fn descriptor(rule: Rule) -> Value {
    let manual = rule.manual();
    let first = |count: usize| json!({"text": format!("{:.1024}", manual.iter().take(count).join(" "))});
    let help = manual.join("\n\n");

    json!({"id": rule, "shortDescription": first(1), "fullDescription": first(2), "help": {"text": help, "markdown": help}})
}

fn result(finding: &Finding, identity: &str) -> Value {
    let related = finding.related.iter().zip(1..).map(|(related, id)| {
        let mut place = location(&related.at);
        (place["id"], place["message"]) = (json!(id), message(&related.label));
        place
    });
    // GitHub shows no related location that the message does not link, and a citation is never a link.
    let places = finding.related.iter().map(|related| format!(" ({}: `{}`)", related.label, related.at)).join("");
    json!({
        "ruleId": finding.rule,
        "level": finding.severity.name(),
        "message": message(&(finding.placed_message() + &places)),
        "locations": [location(&finding.at)],
        "relatedLocations": related.collect_vec(),
        // The upload action adds GitHub's own `primaryLocationLineHash`.
        "partialFingerprints": {"karmap/v1": identity},
    })
}

/// In plain text, brackets make links and braces make placeholders.
fn message(text: &str) -> Value {
    let plain = printable(text).replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    let doubled = |text: String| text.replace('{', "{{").replace('}', "}}");
    json!({"text": doubled(plain), "markdown": doubled(markdown::prose(text))})
}

fn location(at: &Citation) -> Value {
    let (uri, line) = (utf8_percent_encode(at.path().as_str(), RESERVED).to_string(), at.line().unwrap_or(1));
    // Without an end column, a region ends with its line.
    let region = json!({"startLine": line, "startColumn": 1, "endLine": line});
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}})
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Severity;
    use crate::source::RepoPath;

    #[test]
    fn like_findings_are_told_apart_and_keep_their_identity_when_they_move() {
        let at = |line| {
            Finding::new(Severity::Error, Rule::UnknownFlag, RepoPath::new("a b#.go").unwrap().at(line), "[x](1) {0}")
        };
        let results = |lines: [u32; 2]| log(&lines.map(at), &[])["runs"][0]["results"].clone();
        let (before, after) = (results([1, 2]), results([5, 6]));
        assert_eq!(before[1]["partialFingerprints"], after[1]["partialFingerprints"]);
        assert_ne!(before[0]["partialFingerprints"], before[1]["partialFingerprints"]);
        assert_eq!(before[0]["message"]["text"], r"\[x\](1) {{0}}");
        assert_eq!(before[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%20b%23.go");
    }
}
