//! One requirement of a Kubernetes label or field selector.

use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct SelectorRequirement {
    pub key: String,
    pub operator: String,
    pub values: BTreeSet<String>,
}

impl SelectorRequirement {
    pub fn equals(key: &str, value: &str) -> Self {
        Self { key: key.to_owned(), operator: "In".to_owned(), values: [value.to_owned()].into() }
    }

    /// Whether Kubernetes builds a selector from it. Only a field selector may compare numbers.
    pub fn is_valid(&self, may_compare: bool) -> bool {
        let has_right_values = match self.operator.as_str() {
            "In" | "NotIn" => !self.values.is_empty(),
            "Exists" | "DoesNotExist" => self.values.is_empty(),
            "Gt" | "Lt" => may_compare && self.bound().is_some(),
            _ => false,
        };
        has_right_values && is_key(&self.key) && self.values.iter().all(|value| value.is_empty() || is_name(value))
    }

    /// Whether it holds for a key that has these values; none if the key is absent.
    pub fn holds(&self, actual: &[impl AsRef<str>]) -> bool {
        let is_listed = || actual.iter().any(|value| self.values.contains(value.as_ref()));
        let numbers = || actual.first()?.as_ref().parse::<i64>().ok().zip(self.bound());
        match self.operator.as_str() {
            "In" => is_listed(),
            "NotIn" => !is_listed(),
            "Exists" => !actual.is_empty(),
            "DoesNotExist" => actual.is_empty(),
            "Gt" => numbers().is_some_and(|(value, bound)| value > bound),
            "Lt" => numbers().is_some_and(|(value, bound)| value < bound),
            _ => false,
        }
    }

    fn bound(&self) -> Option<i64> {
        self.values.iter().exactly_one().ok()?.parse().ok()
    }
}

fn is_key(key: &str) -> bool {
    let is_part = |part: &str| is_word(part, "-") && !part.contains(char::is_uppercase);
    match key.split_once('/') {
        Some((prefix, name)) => prefix.len() <= 253 && prefix.split('.').all(is_part) && is_name(name),
        None => is_name(key),
    }
}

fn is_name(text: &str) -> bool {
    text.len() <= 63 && is_word(text, "-_.")
}

/// Letters and digits, with any of `inner` between them.
fn is_word(text: &str, inner: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_plain) && text.ends_with(is_plain) && text.chars().all(|c| is_plain(c) || inner.contains(c))
}

impl fmt::Display for SelectorRequirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        write!(f, "{} {}", self.key, self.operator)?;
        let more = (self.values.len() > SHOWN).then_some("…");
        let values = self.values.iter().map(String::as_str).take(SHOWN).chain(more);
        if self.values.is_empty() { Ok(()) } else { write!(f, " ({})", values.format(", ")) }
    }
}
