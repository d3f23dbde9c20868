//! What `--help` shows of a command's own flags.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::command::Command;
use super::docs::lists;
use super::flag::Flag;
use super::gate::GateSet;
use super::launch::{RegisteredNames, Registry};
use crate::model::facts::listings::GateFact;
use crate::program::{Machine, Text};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct HelpFacts {
    pub component: String,
    /// Neither the libraries' flags, nor the hidden and the deprecated ones.
    pub shown: Vec<ShownFlag>,
    /// `None` for a command that has no controllers.
    pub controllers: Option<RegisteredNames>,
    /// Of all its flags. `None` when there may be further ones.
    all_names: Option<Vec<String>>,
    /// Whether it takes `_` in a flag's name for `-`.
    normalises: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ShownFlag {
    pub name: String,
    pub at: Citation,
    /// `None` when it is not known.
    pub default: Option<String>,
    /// Whether the default is its type's zero, which pflag does not print.
    pub is_default_zero: bool,
    /// Whether the usage text itself ends as pflag's note of a default does.
    pub usage_ends_with_default: bool,
    /// The [`lists`] in the usage text of a list flag. `None` for one that is only partly known.
    pub lists: Vec<Option<Vec<String>>>,
    /// For the flag that sets the feature gates.
    pub gates: Option<ShownGates>,
}

#[derive(Serialize, Deserialize)]
pub struct ShownGates {
    pub gates: Vec<GateFact>,
    /// False when there may be further ones.
    pub is_whole: bool,
}

impl HelpFacts {
    pub fn gather(command: &mut Command, registry: Option<&Registry>) -> Self {
        let has_all_flags = command.unknown_flags().is_empty();
        let Command { machine, flags, component, normalises, .. } = command;

        let hiding_calls = machine.record.library_calls.iter().filter(|call| call.term.name == "MarkHidden");
        let hidden = hiding_calls.filter_map(|call| call.term.arg(0).as_str()).collect_vec();
        let shown = flags
            .iter()
            .filter(|flag| !flag.is_from_library() && flag.entry.deprecation.is_none() && !hidden.contains(&flag.name));

        Self {
            component: component.name.clone(),
            shown: shown.map(|flag| ShownFlag::new(machine, flag)).collect(),
            controllers: registry.map(Registry::names),
            all_names: has_all_flags.then(|| flags.iter().map(|flag| flag.name.to_owned()).collect()),
            normalises: *normalises,
        }
    }

    pub fn surely_lacks(&self, flag: &str) -> bool {
        let name = if self.normalises { flag.replace('_', "-") } else { flag.to_owned() };
        // cobra adds this one when the command is executed.
        name != "help" && self.all_names.as_ref().is_some_and(|names| !names.contains(&name))
    }
}

impl ShownFlag {
    fn new<'a>(machine: &mut Machine<'a>, flag: &Flag<'a>) -> Self {
        let default = flag.default(machine);
        let usage = flag.entry.usage.as_text().map_or("", |usage| usage.text);
        let gates = GateSet::behind(machine, flag);

        Self {
            name: flag.name.to_owned(),
            at: flag.site().cite(),
            is_default_zero: default.as_deref().is_some_and(|default| is_zero(flag, default)),
            default,
            usage_ends_with_default: usage.contains("(default ") && usage.trim_end().ends_with(')'),
            lists: lists_in_usage(flag, usage),
            gates: gates.map(|set| ShownGates {
                gates: set.gates.iter().map(GateFact::from).collect(),
                is_whole: set.is_whole,
            }),
        }
    }
}

fn is_zero(flag: &Flag, default: &str) -> bool {
    match flag.entry.definition.type_name {
        Some("string") => default.is_empty(),
        _ => matches!(default, "" | "0" | "0s" | "false" | "[]" | "<nil>"),
    }
}

fn lists_in_usage(flag: &Flag, usage: &str) -> Vec<Option<Vec<String>>> {
    if flag.entry.definition.type_name != Some("stringSlice") || !flag.entry.usage.is_certain {
        return Vec::new();
    }

    // pflag drops the backquotes.
    let usage = usage.replace('`', "");
    let owned = lists(&usage).map(|names| {
        let is_known = names.iter().all(|name| !name.contains(Text::GAP));
        is_known.then(|| names.into_iter().map(str::to_owned).collect())
    });
    owned.collect()
}
