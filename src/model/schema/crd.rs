//! The fields of a CRD. A schema can be a megabyte long and a chart's copy is a template, so this goes by indentation,
//! which the generator keeps regular, and not through a YAML parser.

use itertools::Itertools;
use rayon::prelude::*;

use super::kind::DeclaredKind;
use super::marker::unquoted;
use super::spec::{CEL_RULE, FieldSpec, JsonCollection, JsonElement, LIMIT_KEYWORDS, ValueLimit};
use super::structs::joined;
use crate::source::{Citation, RepoPath, Snapshot};

/// Keeps the recursion within a thread's stack.
const DEPTH_LIMIT: usize = 64;

/// One version of one kind.
pub struct CrdSchema {
    pub group: String,
    pub kind: String,
    pub version: String,
    /// Where its schema starts.
    pub at: Citation,
    /// Each comes before those within it.
    pub fields: Vec<CrdField>,
    /// False if a part is in YAML's flow style, or nested too deeply, and so was not read.
    pub is_complete: bool,
}

pub struct CrdField {
    pub path: String,
    pub line: u32,
    pub spec: FieldSpec,
}

impl CrdSchema {
    /// Of the files whose text passes `may_matter`.
    pub fn in_files(snapshot: &Snapshot, files: &[RepoPath], may_matter: impl Fn(&str) -> bool + Sync) -> Vec<Self> {
        let texts = files.par_iter().filter_map(|path| Some((path, snapshot.read(path).filter(|it| may_matter(it))?)));
        texts.flat_map_iter(|(path, text)| Self::read(path, &text)).collect()
    }

    pub fn read(path: &RepoPath, text: &str) -> Vec<Self> {
        let lines = text.lines().zip(1..).filter_map(|(text, number)| CrdLine::new(text, number)).collect_vec();
        let specs = CrdBlock(&lines).entries().filter(|entry| entry.key == "spec");
        specs.filter_map(|spec| Self::versions(path, spec.body)).flatten().collect()
    }

    fn versions(path: &RepoPath, spec: CrdBlock) -> Option<Vec<Self>> {
        let group = spec.get("group")?.text();
        let kind = spec.get("names").and_then(|names| names.body.get("kind")).map(CrdEntry::text).unwrap_or_default();

        let mut versions = Vec::new();
        for entry in spec.get("versions")?.body.items() {
            let Some(root) = entry.get("schema").and_then(|schema| schema.body.get("openAPIV3Schema")) else {
                continue;
            };
            let version = entry.get("name").map(CrdEntry::text).unwrap_or_default();

            let (group, kind, at) = (group.clone(), kind.clone(), path.at(root.line));
            let mut found = Self { group, kind, version, at, fields: Vec::new(), is_complete: true };
            found.add_schema(root, "", &mut FieldSpec::default(), 0);
            versions.push(found);
        }
        Some(versions)
    }

    pub fn describes(&self, kind: &DeclaredKind) -> bool {
        (&self.group, &self.kind, Some(&self.version)) == (&kind.group, &kind.name, kind.version.as_ref())
    }

    pub fn field(&self, path: &str) -> Option<&CrdField> {
        self.fields.iter().find(|field| field.path == path)
    }

    /// Reads the schema of the field at `path` into `spec`, and adds the fields within it.
    fn add_schema(&mut self, schema: CrdEntry, path: &str, spec: &mut FieldSpec, depth: usize) {
        if depth == DEPTH_LIMIT || !matches!(schema.value, "" | "{}") {
            return self.is_complete = false;
        }

        let mut element = None;
        for entry in schema.body.entries() {
            match entry.key {
                "type" => spec.json_type.element = JsonElement::Plain(entry.text()),
                "items" => element = Some((JsonCollection::List, entry)),
                "additionalProperties" if entry.value.is_empty() => element = Some((JsonCollection::Map, entry)),
                "properties" => self.add_properties(entry, path, schema.body.get("required"), depth),
                "allOf" => entry.body.items().flat_map(CrdBlock::entries).for_each(|part| add_limit(spec, part)),
                _ => add_limit(spec, entry),
            }
        }

        if let Some((collection, element)) = element {
            spec.json_type.collections.push(collection);
            spec.json_type.element = JsonElement::Unknown;
            self.add_schema(element, path, spec, depth + 1);
        }
    }

    fn add_properties(&mut self, properties: CrdEntry, prefix: &str, required: Option<CrdEntry>, depth: usize) {
        self.is_complete &= matches!(properties.value, "" | "{}");
        let required = required.map(CrdEntry::list).unwrap_or_default();

        for property in properties.body.entries() {
            let (path, position) = (joined(prefix, property.key), self.fields.len());
            self.fields.push(CrdField { path: path.clone(), line: property.line, spec: FieldSpec::default() });

            let mut spec = FieldSpec { is_required: required.iter().contains(&property.key), ..FieldSpec::default() };
            self.add_schema(property, &path, &mut spec, depth + 1);
            self.fields[position].spec = spec;
        }
    }
}

fn add_limit(spec: &mut FieldSpec, entry: CrdEntry) {
    match entry.key {
        "default" => spec.default = Some(entry.text()),
        "enum" => spec.allowed = Some(entry.list().into_iter().map(str::to_owned).collect()),
        "x-kubernetes-validations" => {
            let rules = entry.body.items().filter_map(|validation| validation.get(CEL_RULE));
            spec.limits.extend(rules.map(|rule| ValueLimit::new(CEL_RULE, &rule.text())));
        }
        keyword if LIMIT_KEYWORDS.contains(&keyword) => _ = spec.limits.insert(ValueLimit::new(keyword, &entry.text())),
        _ => {}
    }
}

struct CrdLine<'t> {
    /// Of its text, which comes after the dash of a list's item.
    indentation: usize,
    starts_item: bool,
    text: &'t str,
    number: u32,
}

impl<'t> CrdLine<'t> {
    /// `None` for a blank line, a comment and a template's action.
    fn new(line: &'t str, number: u32) -> Option<Self> {
        let written = line.trim_ascii_start();
        let text = written.strip_prefix("- ").map_or(written, str::trim_ascii_start);

        let (indentation, starts_item) = (line.len() - text.len(), text.len() < written.len());
        let is_yaml = !(written.is_empty() || written.starts_with('#') || written.starts_with("{{"));
        is_yaml.then(|| Self { indentation, starts_item, text: text.trim_ascii_end(), number })
    }
}

/// A mapping or a list, with all that it holds.
#[derive(Clone, Copy)]
struct CrdBlock<'b>(&'b [CrdLine<'b>]);

#[derive(Clone, Copy)]
struct CrdEntry<'b> {
    key: &'b str,
    /// What follows the key on its line.
    value: &'b str,
    line: u32,
    body: CrdBlock<'b>,
}

impl<'b> CrdBlock<'b> {
    fn entries(self) -> impl Iterator<Item = CrdEntry<'b>> {
        let outermost = self.0.first().map_or(0, |first| first.indentation);
        self.0.chunk_by(move |_, next| next.indentation > outermost).filter_map(|lines| {
            let (first, body) = lines.split_first()?;
            let (key, value) = first.text.split_once(": ").or_else(|| Some((first.text.strip_suffix(':')?, "")))?;
            let value = if value.starts_with('#') { "" } else { value.trim() };
            Some(CrdEntry { key: unquoted(key), value, line: first.number, body: Self(body) })
        })
    }

    fn items(self) -> impl Iterator<Item = Self> {
        let outermost = self.0.first().map_or(0, |first| first.indentation);
        self.0.chunk_by(move |_, next| next.indentation > outermost || !next.starts_item).map(Self)
    }

    fn get(self, key: &str) -> Option<CrdEntry<'b>> {
        self.entries().find(|entry| entry.key == key)
    }
}

impl<'b> CrdEntry<'b> {
    /// Its value on one line, however the generator has folded it.
    fn text(self) -> String {
        let first = Some(self.value).filter(|value| !value.is_empty() && !value.starts_with(['|', '>']));
        unquoted(&first.into_iter().chain(self.body.0.iter().map(|line| line.text)).join(" ")).to_owned()
    }

    fn list(self) -> Vec<&'b str> {
        let in_brackets = self.value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let items = in_brackets.into_iter().flat_map(|list| list.split_terminator(','));
        items.chain(self.body.0.iter().map(|line| line.text)).map(unquoted).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "\
{{- if .Values.crds }}
spec:
  group: g
  names:
    kind: K
  versions:
  - additionalPrinterColumns:
    - name: AGE
    name: v1
    schema:
      openAPIV3Schema:
        properties:
          properties:
            description: |-
              properties:
                hidden:

              - type: text
            items:
              additionalProperties:
                enum:
                - a
                - \"1\"
                type: string
              type: object
            minItems: 1
            type: array
          spec:
            properties:
              mode:
                default: 'on'
                type: string
            required: [mode]
            type: object
            x-kubernetes-validations:
            - message: m
              rule: has(self.a) ||
                has(self.b)
{{- end }}
";

    fn summary(text: &str) -> Vec<String> {
        let schemas = CrdSchema::read(&RepoPath::new("a.yaml").unwrap(), text);
        let fields = schemas.iter().flat_map(|schema| &schema.fields);
        let line = |CrdField { path, spec, .. }: &CrdField| {
            let FieldSpec { json_type, is_required, default, allowed, limits } = spec;
            format!("{path}: {json_type} {is_required} {default:?} {allowed:?} [{}]", limits.iter().join("; "))
        };
        fields.map(line).collect()
    }

    #[test]
    fn fields_are_told_from_keywords_and_prose() {
        let expected = [
            r#"properties: list of maps of strings false None Some({"1", "a"}) [minItems: 1]"#,
            "spec: object false None None [rule: has(self.a) || has(self.b)]",
            r#"spec.mode: string true Some("on") None []"#,
        ];
        assert_eq!(summary(SAMPLE), expected);
        assert_eq!(summary(&SAMPLE.replace('\n', "\r\n\r\n")), expected);
    }

    #[test]
    fn no_edit_causes_a_panic_or_a_field_on_a_blank_line() {
        let mut random = fastrand::Rng::with_seed(16);
        for _ in 0..500 {
            let (mut text, start) = (SAMPLE.to_owned(), random.usize(..SAMPLE.len()));
            let end = (start + random.usize(..30)).min(text.len());
            text.replace_range(start..end, ["", "\n", "- ", "é", "\"", ": ", "\t"][random.usize(..7)]);

            for field in CrdSchema::read(&RepoPath::new("a.yaml").unwrap(), &text).iter().flat_map(|it| &it.fields) {
                assert!(text.lines().nth(field.line as usize - 1).unwrap().contains(':'));
            }
        }
    }
}
