//! An object back from the text that kubectl prints for any kind without a describer of its own.
//!
//! That text spells each key as words, and prints a list's items one after another with nothing between them. But the
//! keys of each item are sorted, so one that is out of order starts the next.

use itertools::Itertools;

use super::{Line, entries, outline};
use crate::manifest::yaml::{Failure, NESTING_LIMIT, Problem};
use crate::manifest::{Content, Node};
use crate::supplied::InputLine;
use crate::supplied::section::Section;

type Keyed = (String, Node<InputLine>);

/// The object, and then the events under it. A list of one item reads as that item, and an empty list or map as an
/// empty text.
pub fn objects(section: &Section) -> Result<Vec<Node<InputLine>>, Failure<InputLine>> {
    let lines = outline(section)?;
    let Some(first) = lines.first() else { return Ok(Vec::new()) };

    let (mut fields, mut metadata, mut event_rows) = (Vec::new(), Vec::new(), &[][..]);
    for (line, body) in entries(&lines) {
        match line.key_and_value() {
            ("Namespace", "") => {}
            ("Name" | "Namespace", _) => metadata.push(field(line, body, 0)?),
            ("Labels", _) => metadata.push(("labels".to_owned(), pairs(line, body, '='))),
            ("Annotations", _) => metadata.push(("annotations".to_owned(), pairs(line, body, ':'))),
            ("Metadata", _) => metadata.extend(fields_in(body, 1)?),
            ("Events", _) => event_rows = body,
            _ => fields.push(field(line, body, 0)?),
        }
    }

    fields.push(("metadata".to_owned(), Node::map(first.at.clone(), metadata)));
    let object = Node::map(first.at.clone(), fields);
    let events = event_rows.iter().filter_map(|row| event(row, &object)).collect_vec();
    Ok([object].into_iter().chain(events).collect())
}

fn text(line: &Line, text: &str) -> Node<InputLine> {
    Node::scalar(line.at.clone(), text, true)
}

/// Labels or annotations. A long annotation stands under its key and is cut short, so it is left out.
fn pairs(heading: &Line, body: &[Line], separator: char) -> Node<InputLine> {
    let column = heading.depth + heading.text.len() - heading.key_and_value().1.len();
    let further = body.iter().filter(|line| line.depth <= column).map(|line| (line, line.text));

    let pairs = [(heading, heading.key_and_value().1)].into_iter().chain(further).filter_map(|(line, pair)| {
        let (key, value) = pair.split_once(separator)?;
        (separator == '=' || !value.is_empty()).then(|| (key, text(line, value.trim())))
    });
    Node::map(heading.at.clone(), pairs)
}

fn field(line: &Line, body: &[Line], depth: usize) -> Result<Keyed, Failure<InputLine>> {
    let (label, written) = line.key_and_value();
    let at = line.at.clone();

    let value = if depth > NESTING_LIMIT {
        return Err(Failure { at, problem: Problem::TooDeep });
    } else if matches!(written, "<nil>" | "<none>") {
        Node { at, content: Content::Null }
    } else if body.is_empty() || !written.is_empty() {
        text(line, written)
    } else if body.iter().any(has_key) {
        items(at, fields_in(body, depth + 1)?)
    } else {
        Node { at, content: Content::List(body.iter().map(|item| text(item, item.text)).collect()) }
    };
    Ok((key(label), value))
}

fn has_key(line: &Line) -> bool {
    line.text.ends_with(':') || line.text.contains(": ") || line.text.contains(":\t")
}

fn fields_in(body: &[Line], depth: usize) -> Result<Vec<Keyed>, Failure<InputLine>> {
    entries(body).filter(|(line, _)| has_key(line)).map(|(line, inner)| field(line, inner, depth)).collect()
}

/// A map, or a list of maps where the keys start over.
fn items(at: InputLine, fields: Vec<Keyed>) -> Node<InputLine> {
    let mut runs: Vec<Vec<Keyed>> = Vec::new();
    for field in fields {
        match runs.last_mut().filter(|run| run.last().is_some_and(|(last, _)| *last < field.0)) {
            Some(run) => run.push(field),
            None => runs.push(vec![field]),
        }
    }

    let maps = runs.into_iter().map(|run| Node::map(run[0].1.at.clone(), run));
    maps.exactly_one().unwrap_or_else(|maps| Node { at, content: Content::List(maps.collect()) })
}

/// Undoes kubectl's `smartLabelFor`: `API Version` was `apiVersion`, and `App - Name` was `app-name`. A key with any
/// other sign in it was left as it is.
fn key(label: &str) -> String {
    if !label.chars().all(|c| c.is_alphabetic() || c == ' ' || c == '-') {
        return label.to_owned();
    }

    let mut key = String::new();
    for word in label.split(' ') {
        key += &if key.is_empty() || key.ends_with('-') { word.to_lowercase() } else { word.to_owned() };
    }
    key
}

/// A row of `Type  Reason  Age  From  Message`.
fn event(row: &Line, object: &Node<InputLine>) -> Option<Node<InputLine>> {
    let cells = row.text.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect_vec();
    let ["Normal" | "Warning", reason, _, rest @ ..] = &cells[..] else { return None };
    let message = rest[usize::from(rest.len() > 1)..].join("  ");

    let subject = [("kind", &["kind"][..]), ("name", &["metadata", "name"]), ("namespace", &["metadata", "namespace"])];
    let subject = subject.into_iter().filter_map(|(key, path)| Some((key, object.get(path)?.clone())));
    // Events are sorted by name, and these are printed by time.
    let name = text(row, &format!("{:010}", row.at.line));

    let fields = [
        ("kind", text(row, "Event")),
        ("metadata", Node::map(row.at.clone(), [("name", name)])),
        ("involvedObject", Node::map(row.at.clone(), subject)),
        ("reason", text(row, reason)),
        ("message", text(row, &message)),
    ];
    Some(Node::map(row.at.clone(), fields))
}
