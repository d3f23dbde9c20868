//! `${NAME:=default}` in a container's flags, which `envsubst` or an installer fills in after Kustomize has run.

use crate::manifest::{Content, Manifest, Node};
use crate::source::{Citation, Unresolved};

const DEFAULT_MARKS: [&str; 3] = [":=", ":-", "="];

pub fn fill_in(manifest: &mut Manifest) {
    for object in &mut manifest.objects {
        let pod = object.node.first_mut(&["spec", "template", "spec"]).into_iter();
        for container in pod.filter_map(|pod| pod.value_mut("containers")).flat_map(Node::items_mut) {
            let declared = Vec::from_iter(
                container.items(&["env"]).iter().filter_map(|one| one.text(&["name"])).map(str::to_owned),
            );
            for argument in container.value_mut("args").into_iter().flat_map(Node::items_mut) {
                manifest.caveats.extend(fill_argument(argument, &declared));
            }
        }
    }
}

fn fill_argument(argument: &mut Node<Citation>, declared: &[String]) -> Option<Unresolved> {
    let Content::Scalar(scalar) = &mut argument.content else { return None };
    let filled = Some(filled(&scalar.text, declared)).filter(|new| *new != scalar.text && new.starts_with("--"))?;

    scalar.text = filled;
    Some(Unresolved::new(
        argument.at.clone(),
        "`${…}` is taken to be filled in at install time, with its default if it has one",
    ))
}

/// A variable of the container's own was meant for `$(NAME)`, and stays as the mistake that it is.
fn filled(text: &str, declared: &[String]) -> String {
    let mut pieces = text.split("${");
    let start = pieces.next().unwrap_or_default().to_owned();

    pieces.fold(start, |done, piece| match piece.split_once('}') {
        Some((inner, rest)) if !declared.iter().any(|name| name == inner) => {
            match DEFAULT_MARKS.iter().find_map(|mark| inner.split_once(mark)) {
                Some((_, default)) => format!("{done}{}{rest}", default.trim_matches('"')),
                None => format!("{done}{{{{{inner}}}}}{rest}"),
            }
        }
        _ => format!("{done}${{{piece}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_its_default_or_else_a_placeholder() {
        let text = "--a=${A:=:80},${B:-x}${C}-${OWN}${D";
        assert_eq!(filled(text, &["OWN".to_owned()]), "--a=:80,x{{C}}-${OWN}${D");
    }
}
