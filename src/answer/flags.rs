//! What would `--help` say?

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::{Error, Report};
use crate::model::Checkout;
use crate::model::facts::listings::{FlagFact, Listing};
use crate::source::{Citation, Unresolved};
use crate::wording::{counted, some_of};

#[derive(Serialize, JsonSchema)]
pub struct Flags {
    pub flags: Vec<FlagRow>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct FlagRow {
    pub component: String,
    pub name: String,
    pub shorthand: Option<String>,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub default: Option<String>,
    pub deprecated: bool,
    pub deprecation: Option<String>,
    pub usage: Option<String>,
    /// Whether a library defines it.
    pub library: bool,
    pub at: Citation,
}

pub fn answer(checkout: &Checkout, component: Option<&str>) -> Result<Flags, Error> {
    let mut flags = Vec::new();
    for Listing { component, entries, gaps } in checkout.flags(&checkout.chosen(component)?) {
        checkout.note(gaps.into_iter().chain(unknown_defaults(&entries)));
        flags.extend(entries.into_iter().map(|flag| FlagRow::new(&component, flag)));
    }
    Ok(Flags { flags })
}

/// One row for each of the component's own flags, and one for all those of libraries.
fn unknown_defaults(flags: &[FlagFact]) -> Vec<Unresolved> {
    let unknown = flags.iter().filter(|flag| flag.default.is_none());
    let (from_libraries, own): (Vec<_>, Vec<_>) = unknown.partition(|flag| flag.is_from_library);

    let names = some_of(from_libraries.iter().map(|flag| format!("--{}", flag.name)), 3);
    let summary = from_libraries.first().map(|flag| (flag, format!("some libraries' flags is not known: {names}")));

    let rows = own.iter().map(|flag| (flag, format!("--{} is not known", flag.name))).chain(summary);
    rows.map(|(flag, what)| Unresolved::new(flag.at.clone(), format!("the default of {what}"))).collect()
}

impl FlagRow {
    fn new(component: &str, flag: FlagFact) -> Self {
        Self {
            component: component.to_owned(),
            name: flag.name,
            shorthand: flag.shorthand,
            type_name: flag.type_name,
            default: flag.default,
            deprecated: flag.is_deprecated,
            deprecation: flag.deprecation,
            usage: flag.usage,
            library: flag.is_from_library,
            at: flag.at,
        }
    }

    fn cells(&self) -> [Cell; 5] {
        let usage = self.usage.as_deref().unwrap_or_default().split_whitespace().join(" ").replace('`', "'");
        let first_sentence = usage.split_inclusive(". ").next().unwrap_or_default().trim_end();

        [
            Cell::text(format!("--{}{}", self.name, if self.deprecated { " (deprecated)" } else { "" })),
            Cell::text(self.type_name.as_deref().unwrap_or("unknown")),
            Cell::text(shown_default(self.default.as_deref())),
            Cell::at(&self.at),
            Cell::text(first_sentence),
        ]
    }
}

/// A default, for people.
pub fn shown_default(default: Option<&str>) -> String {
    match default {
        None => "unknown".to_owned(),
        Some("") => "\"\"".to_owned(),
        Some(default) => format!("`{default}`"),
    }
}

fn tally(rows: &[FlagRow]) -> String {
    let from_libraries = rows.iter().filter(|row| row.library).count();
    let total =
        counted([(rows.len() - from_libraries, "flag", " of its own"), (from_libraries, "flag", " of libraries")]);

    match rows.iter().filter(|row| row.deprecated && !row.library).map(|row| format!("--{}", row.name)).join(", ") {
        deprecated if deprecated.is_empty() => total,
        deprecated => format!("{total}; deprecated: {deprecated}"),
    }
}

impl Report for Flags {
    fn describe(&self, document: &mut Document) {
        const HEADER: &[&str] = &["Flag", "Type", "Default", "Defined at", "Usage"];

        let by_component = self.flags.chunk_by(|a, b| a.component == b.component);
        document.summary(by_component.clone().map(|rows| (rows[0].component.as_str(), tally(rows))));

        for rows in by_component {
            let (from_libraries, own): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.library);
            document.title(&rows[0].component);
            document.table(HEADER, own.into_iter().map(FlagRow::cells));

            if !from_libraries.is_empty() {
                document.heading("From libraries");
                document.table(HEADER, from_libraries.into_iter().map(FlagRow::cells));
            }
        }
    }
}
