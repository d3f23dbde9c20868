//! Which methods a selector such as `x.Start` may call, judged from tokens.

use itertools::Itertools;

use crate::golang::{GoFile, tokens};
use crate::program::library::CALLED_METHODS;

/// Methods that the standard library and Kubernetes call on whatever they are handed.
const CALLED_ON_ANY_VALUE: [&str; 12] = [
    "String",
    "Error",
    "Unwrap",
    "Is",
    "Set",
    "Type",
    "Read",
    "Write",
    "Close",
    "MarshalJSON",
    "UnmarshalJSON",
    "DeepCopyObject",
];

/// A manager calls these once it is started.
const CALLED_BY_MANAGER: [&str; 2] = ["Start", "Reconcile"];

/// An informer calls these once it has the handler.
const CALLED_BY_INFORMER: [&str; 3] = ["OnAdd", "OnUpdate", "OnDelete"];

/// Whether a library may call a method of this name although no code shows it.
pub fn is_called_unseen(method: &str) -> bool {
    let needs_a_call = CALLED_BY_MANAGER.contains(&method) || CALLED_BY_INFORMER.contains(&method);
    !needs_a_call && (CALLED_ON_ANY_VALUE.contains(&method) || CALLED_METHODS.contains(&method))
}

/// Whether the method that `declaration` declares cannot be called without arguments.
pub fn needs_arguments(declaration: &str) -> bool {
    // `func (r Receiver) Name(` comes before the parameters.
    let after_receiver = tokens(declaration).map(|(_, token)| token).skip_while(|token| *token != b")");
    let parameters = after_receiver.skip(3).take(3).collect_vec();

    !matches!(parameters[..], [b")" | b".", ..] | [_, b".", b"."])
}

/// `operand.name`, where `name` may be a method.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MethodSelection<'t> {
    /// The last word before the dot; empty after a bracket.
    pub operand: &'t [u8],
    pub name: &'t [u8],
    /// False for `operand.name()`.
    pub may_have_arguments: bool,
}

impl<'t> MethodSelection<'t> {
    /// `name` is a part of `text`.
    pub fn in_text(text: &str, operand: &'t [u8], name: &'t [u8]) -> Self {
        let end = name.as_ptr_range().end.addr() - text.as_ptr().addr();
        Self { operand, name, may_have_arguments: !text.as_bytes()[end..].starts_with(b"()") }
    }

    /// The methods that a library may call because of this, if it is one of the library's own.
    pub fn callbacks(self) -> &'static [&'static str] {
        let makes_informer = self.name.starts_with(b"New") && self.name.ends_with(b"Informer");
        match self.name {
            b"Start" if self.may_have_arguments => &CALLED_BY_MANAGER,
            b"NewInformerWithOptions" => &CALLED_BY_INFORMER,
            name if makes_informer || name.starts_with(b"AddEventHandler") => &CALLED_BY_INFORMER,
            _ => &[],
        }
    }
}

/// The selectors of a file that are a library's own method, under a name that the module's types use too: `Run` of a
/// `*testing.T`, and `Start` of an informer factory.
pub struct LibraryMethods<'t>(Vec<(&'t [u8], &'static str)>);

impl<'t> LibraryMethods<'t> {
    pub fn in_file(file: &'t GoFile) -> Self {
        let mut found = Vec::new();
        for import in file.imports() {
            let Some(method) = common_method_of(&import.path) else { continue };
            if file.text().contains(&format!(".{method}(")) {
                let package = import.alias.as_deref().or(import.path.rsplit('/').next()).unwrap_or_default();
                found.extend(names_typed_by(file.text(), package).map(|name| (name, method)));
            }
        }
        Self(found)
    }

    pub fn contains(&self, selector: MethodSelection) -> bool {
        self.0.iter().any(|(operand, method)| *operand == selector.operand && method.as_bytes() == selector.name)
    }
}

fn common_method_of(import_path: &str) -> Option<&'static str> {
    match import_path.rsplit('/').next()? {
        "testing" if import_path == "testing" => Some("Run"),
        "informers" | "externalversions" | "dynamicinformer" | "metadatainformer" => Some("Start"),
        _ => None,
    }
}

/// The variables and fields that are declared as `name package.Type`, `name *package.Type` or `name := package.New()`.
fn names_typed_by<'t>(text: &'t str, package: &str) -> impl Iterator<Item = &'t [u8]> {
    let qualifier = format!("{package}.");
    let before_each_use = text.match_indices(&qualifier).map(|(start, _)| &text[..start]).collect_vec();

    let names = before_each_use.into_iter().filter_map(|before| {
        let before = before.trim_end_matches('*').strip_suffix(' ')?;
        let before = before.trim_end_matches(":=").trim_end_matches(' ');
        before.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next()
    });
    names.filter(|name| !name.is_empty()).unique().map(str::as_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_parameter_needs_an_argument() {
        for parameters in ["", "...int", "options ...Option"] {
            assert!(!needs_arguments(&format!("func (p *Pair[K, V]) Start({parameters}) {{}}")));
        }
        for parameters in ["int", "context.Context", "ctx context.Context", "a, b int", "a int, rest ...int"] {
            assert!(needs_arguments(&format!("func (Worker) Start({parameters}) {{}}")));
        }
    }

    #[test]
    fn names_are_found_by_the_package_of_their_type() {
        let text = "func f(t *testing.T, other mytesting.T) {\n\tb := testing.New()\n\ttesting.Short()\n}";
        assert_eq!(names_typed_by(text, "testing").collect_vec(), [b"t", b"b"]);
    }
}
