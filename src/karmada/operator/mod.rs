//! The arguments that the operator gives each component for a user's Karmada resource.

mod code;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::mirror::{Mirror, Mirrors, Table};
use crate::manifest::{Argument, Container, Environment, Node, Partial};
use crate::model::Checkout;
use crate::model::install::{Deployment, Method};
use crate::model::process::component::Component;
use crate::model::process::contract::ManifestLine;
use crate::source::{Citation, Unresolved};
use crate::supplied::InputLine;
use code::SettingsUse;

const GATES_FLAG: &str = "feature-gates";
const EXTRA_ARGUMENTS: (&str, &str) = ("extraArgs", "ExtraArgs");
/// The other settings of a component that are about its arguments, by their keys and their Go fields.
const OTHER_SETTINGS: [(&str, &str); 2] = [("featureGates", "FeatureGates"), ("controllers", "Controllers")];

/// One component as the operator would run it.
pub struct Operated<'c> {
    pub component: &'c Component,
    pub container: Container<ManifestLine>,
    pub ignored: Vec<IgnoredSetting>,
}

/// A setting that the resource's schema has, and that the operator never reads.
pub struct IgnoredSetting {
    pub path: String,
    pub input: InputLine,
    /// The code that would have to.
    pub at: Citation,
}

pub fn is_resource<P>(object: &Node<P>) -> bool {
    object.kind() == Some("Karmada")
        && object.text(&["apiVersion"]).is_none_or(|version| version.starts_with("operator."))
}

/// Whether `key` is a component's name in camel case.
pub fn is_key_of(key: &str, component: &str) -> bool {
    key.eq_ignore_ascii_case(&component.replace('-', ""))
}

/// Its key under `spec.components`, and what that holds.
pub fn settings<'r>(resource: &'r Node<InputLine>, component: &str) -> Option<(&'r str, &'r Node<InputLine>)> {
    let mut all =
        resource.fields(&["spec", "components"]).filter_map(|(key, field)| Some((key, field.value.get(&[])?)));
    all.find(|(key, _)| is_key_of(key, component))
}

/// How the operator lays the extra arguments over its own.
pub fn merging(checkout: &Checkout, table: &Table) -> Mirror {
    Mirrors::new(checkout.program, table).first_of(&["buildArgumentListFromMap"])
}

/// Those of `components` that the operator installs.
pub fn operate<'c>(checkout: &Checkout, resource: &Node<InputLine>, components: &[&'c Component]) -> Vec<Operated<'c>> {
    let installs = checkout.installs().all.iter().filter(|install| install.method == Method::Operator).collect_vec();
    let merging = merging(checkout, &Table::built_in());

    let operated = components.iter().filter_map(|component| {
        let deployment = installs.iter().flat_map(|install| install.deployments_of(component)).next()?;
        let operated = Operated::new(checkout, resource, component, &deployment)?;

        // What the code that merges the settings does to the arguments is known now.
        checkout.note(
            deployment.unresolved().filter(|gap| gap.at.path() != merging.at.path()).chain(merging.changes.clone()),
        );
        Some(operated)
    });
    operated.collect()
}

impl<'c> Operated<'c> {
    fn new(
        checkout: &Checkout,
        resource: &Node<InputLine>,
        component: &'c Component,
        base: &Deployment,
    ) -> Option<Self> {
        let (own, usage) = (settings(resource, &component.name), SettingsUse::read(checkout.program, &component.name));
        if own.is_none() && !usage.is_default && usage.at.is_some() {
            return None;
        }

        let (mut ignored, mut flags) = (Vec::new(), BTreeMap::new());
        if usage.gets_gates {
            flags.extend(gates(resource, base).map(|gates| (GATES_FLAG, gates)));
        }

        for (key, field) in [EXTRA_ARGUMENTS].into_iter().chain(OTHER_SETTINGS) {
            let Some((name, setting)) = own.and_then(|(name, own)| Some((name, own.field(key)?))) else { continue };
            let (path, input) = (format!("spec.components.{name}.{key}"), setting.key_at.clone());

            match &usage.at {
                Some(at) if !usage.fields.contains(field) => {
                    ignored.push(IgnoredSetting { path, input, at: at.clone() })
                }
                _ if (key, field) == EXTRA_ARGUMENTS => flags.extend(extra_flags(&setting.value)),
                at => {
                    let what = format!("what the operator makes of `{path}` is not known, and it was left out");
                    checkout.note([Unresolved::new(at.clone().unwrap_or(base.at.clone()), what)]);
                }
            }
        }

        if usage.at.is_none() {
            let what = format!(
                "no code was found that applies the settings of {}; `extraArgs` is taken to apply",
                component.name
            );
            checkout.note([Unresolved::new(base.at.clone(), what)]);
        }
        Some(Self { component, container: container(component, base, flags), ignored })
    }
}

type FlagValue = (String, ManifestLine);

fn extra_flags(extra: &Node<InputLine>) -> impl Iterator<Item = (&str, FlagValue)> {
    extra.fields(&[]).map(|(name, field)| {
        (name, (field.value.as_str().unwrap_or_default().to_owned(), ManifestLine::Input(field.key_at.clone())))
    })
}

/// `spec.featureGates`, after those that the operator sets itself.
fn gates(resource: &Node<InputLine>, base: &Deployment) -> Option<FlagValue> {
    let given = resource.get(&["spec"])?.field("featureGates")?;
    let own = own_flags(base).remove(GATES_FLAG).map(|(value, _)| value);

    let each = given.value.fields(&[]).map(|(name, field)| format!("{name}={}", field.value.to_json()));
    let each = Some(each.collect_vec()).filter(|each| !each.is_empty())?;
    Some((own.into_iter().chain(each).join(","), ManifestLine::Input(given.key_at.clone())))
}

/// The operator keeps only those that are written `--name=value`.
fn own_flags<'d>(base: &'d Deployment) -> BTreeMap<&'d str, FlagValue> {
    let flags = base.arguments.iter().filter_map(|word| {
        let (name, value) = word.text.strip_prefix("--")?.split_once('=')?;
        Some((name, (filled_in(value), ManifestLine::At(word.at.clone()))))
    });
    flags.collect()
}

/// A blank in the operator's template is filled in as it runs.
fn filled_in(value: &str) -> String {
    if value.is_empty() || value.ends_with('=') {
        format!("{value}{}", Partial::unknown().as_str())
    } else {
        value.to_owned()
    }
}

fn container(component: &Component, base: &Deployment, given: BTreeMap<&str, FlagValue>) -> Container<ManifestLine> {
    let arguments = if given.is_empty() {
        base.arguments.iter().map(|word| (filled_in(&word.text), ManifestLine::At(word.at.clone()))).collect_vec()
    } else {
        let merged: BTreeMap<_, _> = own_flags(base).into_iter().chain(given).collect();
        merged.into_iter().map(|(name, (value, at))| (format!("--{name}={value}"), at)).collect()
    };

    let mut environment = Environment::default();
    base.container.env.iter().for_each(|variable| environment.declare(&variable.text, None));

    let at = ManifestLine::At(base.at.clone());
    let words = [(component.name.clone(), at.clone())].into_iter().chain(arguments);
    let words = words.map(|(text, at)| Argument::new(Partial::written(&text), at)).collect_vec();
    Container::running(&component.name, at, &words, environment)
}
