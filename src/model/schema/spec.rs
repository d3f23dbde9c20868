//! What a field may hold. The Go types and a CRD both say so, and both are read into this.

use std::collections::BTreeSet;
use std::fmt;

use super::marker::{Markers, unquoted};
use super::member::JsonMember;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldSpec {
    pub json_type: JsonType,
    pub is_required: bool,
    pub default: Option<String>,
    /// `None` if it takes any value of its type.
    pub allowed: Option<BTreeSet<String>>,
    pub limits: BTreeSet<ValueLimit>,
}

/// Such as `maxLength: 32`, in OpenAPI's words.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ValueLimit {
    pub keyword: String,
    pub value: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct JsonType {
    /// From the outside in.
    pub collections: Vec<JsonCollection>,
    pub element: JsonElement,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JsonCollection {
    List,
    Map,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum JsonElement {
    /// As OpenAPI calls it: `string`, `integer`, `number`, `boolean` or `object`.
    Plain(String),
    /// The name of a Go type that has its own way into JSON, such as `Time`.
    Custom(String),
    #[default]
    Unknown,
}

/// The keywords of a schema that limit values. kubebuilder's markers have the same names, with a capital.
#[rustfmt::skip]
pub(super) const LIMIT_KEYWORDS: [&str; 14] = [
    "exclusiveMaximum", "exclusiveMinimum", "format", "maxItems", "maxLength", "maxProperties", "maximum", "minItems",
    "minLength", "minProperties", "minimum", "multipleOf", "pattern", "uniqueItems",
];

/// The keyword under which a rule in CEL is a limit.
pub(super) const CEL_RULE: &str = "rule";

impl FieldSpec {
    /// By its tag and its own markers.
    pub fn of_member(member: JsonMember) -> Self {
        let mut spec = Self { is_required: !member.omits_empty(), ..Self::default() };
        spec.apply(&Markers::on_member(member.unit.file, member.decl));
        spec
    }

    /// Later markers win, so those of a field's type go before the field's own.
    pub(super) fn apply(&mut self, markers: &Markers) {
        if let Some(default) = markers.value("kubebuilder:default").or_else(|| markers.value("default")) {
            self.default = Some(default.to_owned());
        }

        for text in markers.texts() {
            match text.strip_prefix("kubebuilder:validation:") {
                Some(validation) => self.apply_validation(validation.trim_start_matches("items:")),
                None if matches!(text, "optional" | "required") => self.is_required = text == "required",
                None => {}
            }
        }
    }

    fn apply_validation(&mut self, marker: &str) {
        let (name, value) = marker.split_once('=').unwrap_or((marker, "true"));
        match name.trim_end_matches(':') {
            "Optional" | "Required" => self.is_required = name == "Required",
            "Enum" => self.allowed = Some(enum_values(value)),
            "Type" => self.json_type.element = JsonElement::Custom(unquoted(value).to_owned()),
            "Schemaless" => self.json_type = JsonType::default(),
            name if name.starts_with("XValidation") => {
                self.limits.extend(cel_rule(marker).map(|rule| ValueLimit::new(CEL_RULE, &rule)));
            }
            name => {
                let keyword = LIMIT_KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(name));
                self.limits.retain(|limit| Some(limit.keyword.as_str()) != keyword);
                self.limits.extend(keyword.map(|keyword| ValueLimit::new(keyword, unquoted(value))));
            }
        }
    }
}

/// `a;b`, or `{a,b}`.
fn enum_values(list: &str) -> BTreeSet<String> {
    let braced = list.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    let values = braced.map_or_else(|| list.split(';'), |inner| inner.split(','));
    values.map(|value| unquoted(value).to_owned()).collect()
}

fn cel_rule(marker: &str) -> Option<String> {
    let (_, rest) = marker.split_once("rule=")?;
    match rest.strip_prefix('`') {
        Some(raw) => raw.split('`').next().map(str::to_owned),
        None => serde_json::Deserializer::from_str(rest).into_iter().next()?.ok(),
    }
}

impl ValueLimit {
    pub(super) fn new(keyword: &str, value: &str) -> Self {
        Self { keyword: keyword.to_owned(), value: value.to_owned() }
    }

    /// Whether every value that `other` lets through passes this too.
    pub(super) fn follows_from(&self, other: &Self) -> bool {
        let numbers = self.value.parse::<f64>().ok().zip(other.value.parse::<f64>().ok());
        match numbers {
            _ if self.keyword != other.keyword => false,
            Some((own, other)) if self.keyword.starts_with("max") => own >= other,
            Some((own, other)) if self.keyword.starts_with("min") => own <= other,
            _ => self.value == other.value || (self.value.as_str(), other.value.as_str()) == ("int64", "int32"),
        }
    }
}

impl JsonType {
    pub fn is_known(&self) -> bool {
        self.element != JsonElement::Unknown
    }

    pub(super) fn is_plain(&self) -> bool {
        matches!(self.element, JsonElement::Plain(_))
    }

    /// A type with its own way into JSON may take any form there.
    pub(super) fn is_comparable_to(&self, other: &Self) -> bool {
        self.is_known() && other.is_known() && self.is_plain() == other.is_plain()
    }

    /// False where either is not known well enough to say.
    pub(super) fn differs_from(&self, other: &Self) -> bool {
        match self.is_comparable_to(other) {
            true => self != other,
            false => self.collections.iter().zip(&other.collections).any(|(own, other)| own != other),
        }
    }
}

impl fmt::Display for ValueLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.keyword, self.value)
    }
}

impl fmt::Display for JsonType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let collections = self.collections.iter().map(|it| if *it == JsonCollection::List { "list" } else { "map" });
        let element = match &self.element {
            JsonElement::Plain(name) | JsonElement::Custom(name) => name,
            JsonElement::Unknown => "value",
        };

        let mut nouns = collections.chain([element]);
        f.write_str(nouns.next().unwrap_or_default())?;
        nouns.try_for_each(|noun| write!(f, " of {noun}s"))
    }
}
