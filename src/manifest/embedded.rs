//! Go-template YAML that a program holds in a string.

use super::Manifest;
use super::template::{Library, MarkedText, Template, TemplateValue};
use crate::source::RepoPath;

impl Manifest {
    /// Renders `text`, which starts on `first_line` of `path`. A field that `known` lacks is opaque: it prints as
    /// `{{.Name}}`, a condition on it holds, and a `range` over it yields nothing.
    pub fn from_template(text: &str, path: &RepoPath, first_line: u32, known: &serde_json::Value) -> Self {
        match Template::parse(MarkedText::from_file(text, path, first_line), path.at(first_line)) {
            Ok(template) => {
                let output =
                    Library::new([&template]).render(&template, TemplateValue::from_json(known).with_opaque_rest(""));
                Self::from_output(output, &template.at)
            }
            Err(failure) => Self { unresolved: vec![failure], ..Self::default() },
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::manifest::containers;
    use crate::source::Unresolved;

    #[test]
    fn unknown_fields_are_opaque_and_guesses_are_reported() {
        let text = "
kind: Pod
metadata: {name: {{ .Name }}}
spec:
  containers:
  - args:
    - --port={{ .Server.Port }},{{ .Server.Host }}
    {{- if and .Debug (eq .Level 2) }}
    - --debug
    {{- end }}
    {{- if and .Debug .Off }}
    - --never
    {{- end }}
    {{- range .Extra }}
    - {{ . }}
    {{- end }}
";
        let path = RepoPath::new("a.go").unwrap();
        let manifest = Manifest::from_template(text, &path, 10, &json!({"Server": {"Port": 80}, "Off": false}));
        let pod = &manifest.objects[0].node;
        assert_eq!(pod.name(), Some("{{.Name}}"));
        let words: Vec<_> =
            containers(pod)[0].commands[0].iter().map(|word| format!("{} {}", word.text, word.at)).collect();
        assert_eq!(words, ["--port=80,{{.Server.Host}} a.go:16", "--debug a.go:18"]);
        assert_eq!(
            manifest.assumptions.into_iter().map(Unresolved::from).collect::<Vec<_>>(),
            [
                Unresolved::new(path.at(17), "`.Debug` is not known, so the condition is taken to hold"),
                Unresolved::new(path.at(23), "`.Extra` is not known, so the range over it is taken to be empty"),
            ]
        );
    }

    #[test]
    fn a_syntax_error_is_unresolved_at_its_line() {
        let path = RepoPath::new("a.go").unwrap();
        let manifest = Manifest::from_template("kind: Pod\n{{ if }}\n", &path, 10, &json!({}));
        assert_eq!((manifest.objects.len(), &manifest.unresolved[0].at), (0, &path.at(11)));
    }
}
