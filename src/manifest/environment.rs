//! A container's variables, and `$(NAME)` as the kubelet expands it.

use std::collections::{BTreeMap, BTreeSet};

use super::Node;
use super::partial::{Argument, Partial};

/// In bytes, for all the values that are put into one container's variables and arguments. Linux takes about as much.
const EXPANSION_LIMIT: usize = 2 << 20;

#[derive(Default)]
pub struct Environment {
    pub(super) values: BTreeMap<String, Partial>,
    /// Any variable that starts with one of these may come from a ConfigMap or a Secret.
    open_prefixes: Vec<String>,
    /// The names in the references that stayed as they were written.
    undeclared: BTreeSet<String>,
    expanded_bytes: usize,
}

/// A reference to a variable that reaches a program as text.
#[derive(Clone, Debug, PartialEq)]
pub enum Unexpanded {
    /// `$(NAME)`, where no such variable is declared, or none before the one whose value has this.
    Undeclared(String),
    /// `${NAME}` or `$NAME`, where no shell reads it.
    ForShell(String),
    /// `$NAME` within a word of a systemd unit.
    WithinWord(String),
}

impl Environment {
    pub(super) fn from_container<P>(container: &Node<P>) -> Self {
        let mut environment = Self::default();
        for source in container.items(&["envFrom"]) {
            environment.leave_open(source.text(&["prefix"]).unwrap_or_default());
        }
        // A placeholder may stand for a whole list.
        if container.text(&["env"]).or(container.text(&["envFrom"])).is_some() {
            environment.leave_open("");
        }

        for variable in container.items(&["env"]) {
            let value = variable.text(&["value"]).unwrap_or_default();
            let is_from_elsewhere = value.is_empty() && variable.get(&["valueFrom"]).is_some();
            match variable.text(&["name"]).filter(|name| !name.contains("{{")) {
                Some(name) => environment.declare(name, (!is_from_elsewhere).then_some(value)),
                None => environment.leave_open(""),
            }
        }
        environment
    }

    pub fn leave_open(&mut self, prefix: &str) {
        self.open_prefixes.push(prefix.split("{{").next().unwrap_or_default().to_owned());
    }

    /// `None` for a value that is not known. A value sees the variables before it, and the last of a name counts.
    pub fn declare(&mut self, name: &str, value: Option<&str>) {
        let value = value.map(|value| self.expand(&Argument::new(Partial::written(value), ())).text);
        self.values.insert(name.to_owned(), value.unwrap_or_else(|| Partial::gap(format!("$({name})"))));
    }

    /// Whether Kubernetes may set this variable although the container does not declare it.
    pub(super) fn may_have(&self, name: &str) -> bool {
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
        is_name && (is_of_a_service(name) || self.open_prefixes.iter().any(|prefix| name.starts_with(prefix)))
    }

    /// `$$` is one `$`, and a reference to a variable that does not exist stays as it is.
    pub fn expand<P: Clone>(&mut self, written: &Argument<P>) -> Argument<P> {
        let text = written.text.as_str();
        let last_close = text.rfind(')').unwrap_or_default();
        let (mut expanded, mut copied, mut cursor) = (written.slice(0..0), 0, 0);

        while let Some(start) = text[cursor..].find('$').map(|distance| cursor + distance) {
            let rest = &text[start + 1..];
            let reference = rest.strip_prefix('(').filter(|_| start < last_close).and_then(|rest| rest.split_once(')'));
            let (length, value) = match reference {
                Some((name, _)) => (name.len() + 3, self.value_of(name)),
                None if rest.starts_with('$') => (2, Some(Partial::known("$"))),
                None => (1, None),
            };
            cursor = start + length;

            if let Some(value) = value {
                expanded.append("", &written.slice(copied..start));
                expanded.text.push(&value);
                copied = cursor;
            }
        }
        expanded.append("", &written.slice(copied..text.len()));
        expanded
    }

    fn value_of(&mut self, name: &str) -> Option<Partial> {
        match self.values.get(name) {
            Some(value) if self.expanded_bytes + value.as_str().len() <= EXPANSION_LIMIT => {
                self.expanded_bytes += value.as_str().len();
                Some(value.clone())
            }
            None if !self.may_have(name) => {
                self.undeclared.insert(name.to_owned());
                None
            }
            _ => Some(Partial::gap(format!("$({name})"))),
        }
    }

    /// What looks like a reference in a word that a program gets, unless it was escaped on purpose.
    pub(super) fn unexpanded_in(&self, word: &Partial) -> Vec<Unexpanded> {
        let known = word.pieces().filter(|(_, is_known)| *is_known);
        known.flat_map(|(text, _)| text.split('$').skip(1)).filter_map(|rest| self.reference_at(rest)).collect()
    }

    fn reference_at(&self, text: &str) -> Option<Unexpanded> {
        if let Some((name, _)) = text.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            return self.undeclared.get(name).cloned().map(Unexpanded::Undeclared);
        }

        let is_braced = text.starts_with('{');
        let name = text.trim_start_matches('{').split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        // Other text after a dollar may be a password, or a part of a pattern.
        let is_usual = name.starts_with(|c: char| c.is_ascii_uppercase()) && !name.contains(char::is_lowercase);
        let is_variable = is_braced && !name.is_empty() || is_usual || self.values.contains_key(name);
        is_variable.then(|| Unexpanded::ForShell(name.to_owned()))
    }
}

/// The kubelet adds variables for each Service: `NAME_SERVICE_HOST`, `NAME_PORT_443_TCP` and the like.
fn is_of_a_service(name: &str) -> bool {
    let has_number = name.split("_PORT_").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    has_number || name.ends_with("_SERVICE_HOST") || name.contains("_SERVICE_PORT") || name == "KUBERNETES_PORT"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::yaml::tests::one;

    /// With each gap in angle brackets.
    fn expanded(container: &str, text: &str) -> String {
        let text = Environment::from_container(&one(container)).expand(&Argument::new(Partial::written(text), ())).text;
        text.pieces().map(|(piece, is_known)| if is_known { piece.to_owned() } else { format!("<{piece}>") }).collect()
    }

    #[test]
    fn only_the_form_with_parentheses_expands() {
        let container = "env: [{name: A, value: x}]";
        assert_eq!(expanded(container, "$(A) ${A} $A $(B) $(A"), "x ${A} $A $(B) $(A");
        assert_eq!(expanded(container, "$$(A) $$$(A) $$ $é $"), "$(A) $x $ $é $");
        assert_eq!(expanded(container, "$(B$(A)) $()"), "$(B$(A)) $()");
    }

    #[test]
    fn variables_are_declared_in_order() {
        let container = "env:
- {name: A, value: '1'}
- {name: B, value: $(A)$(C)$$(A)}
- {name: A, value: $(A)2}
- {name: C}
- {name: D, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
- {name: E, value: '$(D):80'}";
        assert_eq!(expanded(container, "$(A) $(B) [$(C)] $(E)"), "12 1$(C)$(A) [] <$(D)>:80");
    }

    #[test]
    fn some_variables_need_no_declaration() {
        let container = "envFrom: [{prefix: MY_, configMapRef: {name: a}}]";
        assert_eq!(expanded(container, "$(MY_A) $(A) $(DB_SERVICE_HOST)"), "<$(MY_A)> $(A) <$(DB_SERVICE_HOST)>");
    }

    #[test]
    fn a_value_that_doubles_without_end_is_not_known() {
        let container = format!("env:\n- {{name: A, value: x}}\n{}", "- {name: A, value: $(A)$(A)}\n".repeat(80));
        assert!(expanded(&container, "$(A)").contains("<$(A)>"));
    }
}
