//! The namespaces and APIs that the controller-manager is told not to propagate.

use itertools::Itertools;

use super::written::Written;
use crate::golang::ExprKind;
use crate::karmada::layout::{SKIPPED_APIS, SKIPPED_APIS_FLAG, SKIPPED_NAMESPACES_FLAG};
use crate::manifest::Word;
use crate::model::Checkout;
use crate::model::process::argument::{CommandLine, CommandWord, csv};
use crate::model::process::component::Component;
use crate::model::process::setting::FlagSettings;
use crate::program::Resolver;
use crate::source::{Citation, Unresolved, module_file};
use crate::supplied::InputLine;

/// The entries of one list, or `None` if they are not known.
pub struct SkipList {
    pub flag: &'static str,
    pub entries: Option<Vec<String>>,
    /// The flag's definition.
    pub at: Option<Citation>,
    /// The argument, unless the entries are the flag's default.
    pub input: Option<InputLine>,
}

/// A group, one of its versions, or one kind in that.
pub struct SkippedApi {
    group: String,
    version: Option<String>,
    kind: Option<String>,
}

pub struct Skipped {
    pub namespaces: SkipList,
    pub apis: SkipList,
    /// Those that are always skipped, each with its place. `None` for one that could not be read.
    pub built_in_apis: Vec<(Option<SkippedApi>, Citation)>,
}

impl Skipped {
    /// `arguments` are those that `manager` runs with, as far as they are known.
    pub fn read(checkout: &Checkout, manager: &Component, arguments: &[Word<InputLine>]) -> Self {
        let settings = FlagSettings::read(checkout, manager, &[SKIPPED_NAMESPACES_FLAG, SKIPPED_APIS_FLAG], &[]);
        let settings = settings.map_err(|why| checkout.note([why])).ok();

        Self {
            namespaces: SkipList::read(SKIPPED_NAMESPACES_FLAG, settings.as_ref(), arguments, namespaces_in),
            apis: SkipList::read(SKIPPED_APIS_FLAG, settings.as_ref(), arguments, apis_in),
            built_in_apis: built_in_apis(checkout),
        }
    }
}

/// The flag is a list, whose mentions add up.
fn namespaces_in(values: &[&str]) -> Option<Vec<String>> {
    let lists: Option<Vec<_>> = values.iter().map(|value| csv(value)).collect();
    Some(lists?.into_iter().flat_map(|record| record.fields).collect())
}

/// The flag is a text, whose last mention counts.
fn apis_in(values: &[&str]) -> Option<Vec<String>> {
    let last = values.last().filter(|last| !last.is_empty());
    Some(last.into_iter().flat_map(|last| last.split(';')).map(str::to_owned).collect())
}

impl SkipList {
    fn read(
        flag: &'static str,
        settings: Option<&FlagSettings>,
        arguments: &[Word<InputLine>],
        entries_in: fn(&[&str]) -> Option<Vec<String>>,
    ) -> Self {
        let setting = settings.and_then(|settings| settings.flag(flag));
        let mentions = CommandLine::without_table(arguments).mentions.into_iter();
        let mentions = mentions.filter(|mention| mention.flag.replace('_', "-") == flag).collect_vec();

        let words = mentions.iter().filter_map(|mention| mention.value_index).map(|index| &arguments[index]);
        let is_open = words.map(CommandWord::from).any(|word| !word.is_known())
            || arguments.iter().map(CommandWord::from).any(CommandWord::may_be_any_flag);

        // pflag prints a list's default in brackets.
        let default = setting.and_then(|setting| setting.default.as_deref());
        let default =
            default.map(|text| text.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(text));
        let values = mentions.iter().map(|mention| mention.value).collect_vec();
        let values = if values.is_empty() { default.map(|default| vec![default]) } else { Some(values) };

        Self {
            flag,
            entries: values.filter(|_| !is_open).and_then(|values| entries_in(&values)),
            at: setting.map(|setting| setting.at.clone()),
            input: mentions.last().map(|mention| arguments[mention.index].at.clone()),
        }
    }
}

impl SkippedApi {
    /// One entry of the flag: `GROUP`, `GROUP/VERSION`, `GROUP/VERSION/KIND,KIND` or `v1/KIND,KIND`.
    pub fn listed_in(entry: &str) -> Vec<Self> {
        let (group, version, kinds) = match entry.split('/').collect_vec()[..] {
            [version, kinds] if version.starts_with("v1") => ("", Some("v1"), Some(kinds)),
            [group, version] => (group, Some(version), None),
            [group, version, kinds] => (group, Some(version), Some(kinds)),
            _ => (entry, None, None),
        };

        let kinds = kinds.map_or(vec![None], |kinds| kinds.split(',').map(|kind| Some(kind.to_owned())).collect());
        kinds
            .into_iter()
            .map(|kind| Self { group: group.to_owned(), version: version.map(str::to_owned), kind })
            .collect()
    }

    pub fn covers(&self, api_version: &str, kind: &str) -> bool {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        self.group == group
            && self.version.as_ref().is_none_or(|own| own == version)
            && self.kind.as_ref().is_none_or(|own| own == kind)
    }
}

/// From each call by which the constructor disables something.
fn built_in_apis(checkout: &Checkout) -> Vec<(Option<SkippedApi>, Citation)> {
    let (names, (folder, name)) = (Resolver::new(checkout.program), SKIPPED_APIS);
    let Some(constructor) = checkout.program.package(folder).find("", name) else {
        checkout.note([Unresolved::new(
            module_file(),
            format!("`{name}`, which lists the skipped APIs, is not in {folder}"),
        )]);
        return vec![(None, module_file())];
    };

    let mut found = Vec::new();
    constructor.decl.walk(&mut |expr| {
        if let ExprKind::Call { callee, args, .. } = &expr.kind
            && let (ExprKind::Select(_, method), [argument]) = (&callee.kind, &args[..])
        {
            let api = disabled_by(method, Written { names: &names, unit: constructor.unit, expr: argument });
            found.push((api, constructor.unit.file.cite(expr.span.line)));
        }
        true
    });

    let unread = found.iter().filter(|(api, _)| api.is_none());
    checkout.note(unread.map(|(_, at)| Unresolved::new(at.clone(), "which API this skips could not be read")));
    found
}

fn disabled_by(method: &str, argument: Written) -> Option<SkippedApi> {
    let part = |name| argument.field(name)?.text();
    let (group, version, kind) = match method {
        "DisableGroup" => (argument.text()?, None, None),
        "DisableGroupVersion" => (part("Group")?, Some(part("Version")?), None),
        "DisableGroupVersionKind" => (part("Group")?, Some(part("Version")?), Some(part("Kind")?)),
        _ => return None,
    };
    Some(SkippedApi { group, version, kind })
}
