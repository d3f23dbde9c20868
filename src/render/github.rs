//! Workflow commands, which GitHub Actions shows as annotations.

use itertools::Itertools;

use super::{printable, with_related};
use crate::rules::{Finding, Severity};

pub fn render(findings: &[Finding]) -> String {
    findings.iter().map(command).collect()
}

fn command(finding: &Finding) -> String {
    let level = if finding.severity == Severity::Note { "notice" } else { finding.severity.name() };
    let line = finding.at.line().map(|line| format!(",line={line}")).unwrap_or_default();
    let (file, title) = (property(finding.at.path().as_str()), property(&format!("karmap {}", finding.rule)));
    let message = with_related(finding).map(|line| data(&line.replace('`', ""))).join("%0A");
    format!("::{level} file={file}{line},title={title}::{message}\n")
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rule;
    use crate::source::RepoPath;

    #[test]
    fn text_cannot_start_a_command_or_a_property() {
        let path = RepoPath::new("a,line=9%.go").unwrap();
        let finding =
            Finding::new(Severity::Note, Rule::UnknownFlag, path.at(2), "x\r\n::error::%0A").related("see", path.at(0));
        assert_eq!(
            render(&[finding]),
            "::notice file=a%2Cline=9%25.go,line=2,title=karmap unknown-flag::x  ::error::%250A%0Aa,line=9%25.go see\n"
        );
    }
}
