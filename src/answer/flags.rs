//! What would `--help` say?

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Cell, Document};
use super::{Error, Report};
use crate::model::Checkout;
use crate::model::process::command::{Command, Depth, LibraryFlags};
use crate::model::process::flag::Flag;
use crate::program::{Machine, Text};
use crate::source::{Citation, Unresolved};
use crate::wording::some_of;

#[derive(Serialize, JsonSchema)]
pub struct Flags {
    pub flags: Vec<Row>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "FlagRow")]
pub struct Row {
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
    let rows =
        checkout.with_commands(&checkout.chosen(component)?, Depth::Wiring, LibraryFlags::Read, |mut command| {
            checkout.note(command.unknown_flags());
            let rows = list(&mut command);
            let unknown = rows.iter().filter(|row| row.default.is_none() && !row.library);
            checkout.note(
                unknown
                    .map(|row| Unresolved::new(row.at.clone(), format!("the default of --{} is not known", row.name))),
            );
            let from_libraries = rows.iter().filter(|row| row.default.is_none() && row.library).collect_vec();
            let what = format!(
                "the default of some libraries' flags is not known: {}",
                some_of(from_libraries.iter().map(|row| format!("--{}", row.name)), 3)
            );
            checkout.note(from_libraries.first().map(|row| Unresolved::new(row.at.clone(), what)));
            rows
        });
    Ok(Flags { flags: rows.concat() })
}

pub fn list(command: &mut Command) -> Vec<Row> {
    command.flags.iter().map(|flag| Row::of(&mut command.machine, &command.component.name, flag)).collect()
}

impl Row {
    pub fn of<'a>(machine: &mut Machine<'a>, component: &str, flag: &Flag<'a>) -> Self {
        let text = |value: crate::program::Value| Some(value.as_text()?.text.replace(Text::GAP, "…").trim().to_owned());
        Self {
            component: component.to_owned(),
            name: flag.name.to_owned(),
            shorthand: flag.entry.shorthand.map(str::to_owned),
            type_name: flag.type_name(machine).map(str::to_owned),
            default: flag.default(machine),
            deprecated: flag.entry.deprecation.is_some(),
            deprecation: flag.entry.deprecation.and_then(text),
            usage: text(flag.entry.usage),
            library: flag.is_from_library(),
            at: flag.site().cite(),
        }
    }

    /// Its default, for people.
    pub fn shown_default(&self) -> String {
        match self.default.as_deref() {
            None => "unknown".to_owned(),
            Some("") => "\"\"".to_owned(),
            Some(default) => format!("`{default}`"),
        }
    }
}

impl Report for Flags {
    fn describe(&self, document: &mut Document) {
        let cells = |row: &Row| {
            let name = format!("--{}{}", row.name, if row.deprecated { " (deprecated)" } else { "" });
            let usage = row.usage.as_deref().unwrap_or_default().split_whitespace().join(" ").replace('`', "'");
            let first_sentence = usage.split_inclusive(". ").next().unwrap_or_default().trim_end();
            let type_name = Cell::text(row.type_name.as_deref().unwrap_or("unknown"));
            [
                Cell::text(name),
                type_name,
                Cell::text(row.shown_default()),
                Cell::at(&row.at),
                Cell::text(first_sentence),
            ]
        };
        for rows in self.flags.chunk_by(|a, b| a.component == b.component) {
            document.title(&rows[0].component);
            let (from_libraries, own): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.library);
            document.table(&["Flag", "Type", "Default", "Defined at", "Usage"], own.into_iter().map(cells));
            if !from_libraries.is_empty() {
                document.heading("From libraries");
                document
                    .table(&["Flag", "Type", "Default", "Defined at", "Usage"], from_libraries.into_iter().map(cells));
            }
        }
    }
}
