//! The values that a user gives to Helm.

use std::sync::Arc;

use super::{InputLine, SuppliedError, SuppliedFile, objects};
use crate::manifest::{Content, Node};

pub struct HelmValues {
    /// A map.
    pub tree: Node<InputLine>,
    /// The lines that define an anchor. Such a value is used through its aliases.
    pub anchor_lines: Vec<u32>,
}

pub fn read(input: &SuppliedFile) -> Result<HelmValues, SuppliedError> {
    let refuse = |why: String| SuppliedError::NoValues(input.name().to_owned(), why);

    let mut tree = Node { at: input.at(1), content: Content::Map(Default::default()) };
    for document in objects::documents(input)? {
        match (&document.content, document.kind().zip(document.get(&["apiVersion"]))) {
            (Content::Map(_), None) => merge(&mut tree, document),
            (_, Some((kind, _))) => {
                return Err(refuse(format!("it has a {}, which goes to --manifest", kind.escape_debug())));
            }
            (_, None) => return Err(refuse(format!("{} is not a map of keys", document.at))),
        }
    }

    // `helm get values` prints `null` for a release without any.
    let text = input.pasted_text()?;
    let says_nothing = |line: &str| matches!(line.trim(), "" | "---" | "{}" | "null") || line.trim().starts_with('#');
    if tree.size() == 1 && !text.lines().all(|line| says_nothing(line) || line.trim_end().ends_with(" VALUES:")) {
        return Err(refuse("it has no key".to_owned()));
    }

    let anchor_lines = text.lines().zip(1..).filter(|(line, _)| line.contains(": &")).map(|(_, number)| number);
    Ok(HelmValues { tree, anchor_lines: anchor_lines.collect() })
}

/// As Helm lays one file over another: maps merge, and anything else replaces.
fn merge(base: &mut Node<InputLine>, added: Node<InputLine>) {
    match (&mut base.content, added.content) {
        (Content::Map(fields), Content::Map(added)) => {
            let fields = Arc::make_mut(fields);
            for (key, field) in Arc::unwrap_or_clone(added) {
                match fields.get_mut(&key) {
                    Some(known) => merge(&mut known.value, field.value),
                    None => _ = fields.insert(key, field),
                }
            }
        }
        (_, content) => *base = Node { at: added.at, content },
    }
}
