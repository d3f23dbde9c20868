//! The variables and parameters of a shell.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::manifest::environment::Environment;
use crate::manifest::partial::{Argument, Partial};

#[derive(Clone, PartialEq)]
pub enum ShellValue {
    Unset,
    /// It may be unset too.
    Unknown,
    /// One text, or the elements of an array.
    Set(Rc<[Partial]>),
}

impl From<Partial> for ShellValue {
    fn from(text: Partial) -> Self {
        Self::Set([text].into())
    }
}

#[derive(Clone)]
struct Variable {
    value: ShellValue,
    is_exported: bool,
}

#[derive(Clone)]
pub struct ShellScope<P> {
    variables: BTreeMap<String, Variable>,
    /// From `$0` on; `None` when they are not known.
    pub parameters: Option<Rc<[Argument<P>]>>,
    /// Whether code that was not followed may have set any variable.
    is_open: bool,
    /// Whether no path gets here, as after `exec` or `exit`.
    pub has_ended: bool,
}

impl<P: Clone + PartialEq> ShellScope<P> {
    pub(super) fn from_environment(environment: &Environment) -> Self {
        let exported = |value: &Partial| Variable { value: value.clone().into(), is_exported: true };
        let variables = environment.values.iter().map(|(name, value)| (name.clone(), exported(value))).collect();
        Self { variables, parameters: None, is_open: false, has_ended: false }
    }

    /// As a shell that this one starts finds it. No shell takes `IFS` from its environment.
    pub(super) fn enter_new_shell(&mut self, parameters: Rc<[Argument<P>]>) {
        self.variables.retain(|name, variable| variable.is_exported && name != "IFS");
        self.parameters = Some(parameters);
    }

    /// `None` for a variable that neither the container nor the script sets.
    pub fn get(&self, name: &str) -> Option<ShellValue> {
        self.variables.get(name).map(|variable| variable.value.clone()).or(self.is_open.then_some(ShellValue::Unknown))
    }

    pub fn set(&mut self, name: &str, value: ShellValue) {
        let is_exported = self.variables.get(name).is_some_and(|variable| variable.is_exported);
        self.variables.insert(name.to_owned(), Variable { value, is_exported });
    }

    pub(super) fn export(&mut self, name: &str) {
        self.variables.get_mut(name).into_iter().for_each(|variable| variable.is_exported = true);
    }

    /// Gives a variable back the value that it has in `earlier`.
    pub fn restore(&mut self, name: &str, earlier: &Self) {
        self.variables.remove(name);
        self.variables.extend(earlier.variables.get(name).map(|variable| (name.to_owned(), variable.clone())));
    }

    /// Whether words are split at white space, as they are unless the script sets `IFS`.
    pub(super) fn splits_as_usual(&self) -> bool {
        self.variables.get("IFS").is_none_or(|separators| separators.value == ShellValue::Unset)
    }

    pub(super) fn forget_all(&mut self) {
        self.variables.values_mut().for_each(|variable| variable.value = ShellValue::Unknown);
        self.is_open = true;
    }

    /// Keeps what holds both here and on another path.
    pub fn merge(&mut self, other: &Self) {
        if other.has_ended {
            return;
        }
        if self.has_ended {
            return self.clone_from(other);
        }

        for (name, variable) in &mut self.variables {
            if other.variables.get(name).is_none_or(|there| there.value != variable.value) {
                variable.value = ShellValue::Unknown;
            }
        }
        for (name, there) in &other.variables {
            let here = self.variables.entry(name.clone()).or_insert(Variable { value: ShellValue::Unknown, ..*there });
            here.is_exported |= there.is_exported;
        }
        self.parameters = self.parameters.take().filter(|here| other.parameters.as_ref() == Some(here));
        self.is_open |= other.is_open;
    }

    /// What a copy or a merge costs.
    pub fn size(&self) -> usize {
        let values = self.variables.values().flat_map(|variable| match &variable.value {
            ShellValue::Set(texts) => &texts[..],
            ShellValue::Unset | ShellValue::Unknown => &[],
        });
        let parameters = self.parameters.iter().flat_map(|all| all.iter()).map(|parameter| &parameter.text);

        // Texts are shared, and only compared.
        let compared: usize = values.chain(parameters).map(|text| 1 + text.as_str().len() / 64).sum();
        compared + self.variables.keys().map(|name| name.len() + 8).sum::<usize>()
    }
}
