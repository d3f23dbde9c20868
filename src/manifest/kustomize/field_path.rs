//! The paths of replacements, such as `spec.containers.[name=manager].args.0`.

use super::Cited;
use crate::manifest::Content;
use crate::source::Citation;

/// A dot within brackets, or after a backslash, is a part of its segment.
pub fn segments(path: &str) -> Vec<String> {
    let mut segments: Vec<String> = Vec::new();
    for piece in path.strip_prefix('.').unwrap_or(path).split('.') {
        match segments.last_mut() {
            Some(last) if last.ends_with('\\') => last.replace_range(last.len() - 1.., &format!(".{piece}")),
            Some(last) if last.starts_with('[') && !last.ends_with(']') => last.extend([".", piece]),
            _ => segments.push(piece.to_owned()),
        }
    }
    segments
}

/// Every node at the path. With `new_at`, what is missing is made, and is null at the end of the path.
pub fn find<'n>(node: &'n mut Cited, path: &[String], new_at: Option<&Citation>) -> Vec<&'n mut Cited> {
    path.iter()
        .fold(vec![node], |nodes, segment| nodes.into_iter().flat_map(|node| step(node, segment, new_at)).collect())
}

fn step<'n>(node: &'n mut Cited, segment: &str, new_at: Option<&Citation>) -> Vec<&'n mut Cited> {
    let bracketed = segment.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let condition = bracketed.and_then(|inner| inner.split_once('='));
    let index = segment.parse::<usize>().ok().filter(|_| !matches!(node.content, Content::Map(_)));

    if condition.is_none() && index.is_none() && segment != "*" {
        let key = bracketed.unwrap_or(segment);
        return Vec::from_iter(match new_at {
            Some(at) => node.entry(key, at),
            None => node.value_mut(key),
        });
    }

    if node.is_null() && new_at.is_some() {
        node.content = Content::List(Vec::new());
    }
    let Content::List(items) = &mut node.content else { return Vec::new() };
    let is_meant = |position: usize, item: &Cited| match condition {
        Some(("", value)) => item.as_str().is_some_and(|text| text.contains(value)),
        Some((key, value)) => item.text(&[key]) == Some(value),
        None => index.is_none_or(|index| index == position),
    };

    match (new_at.filter(|_| !items.iter().enumerate().any(|(position, item)| is_meant(position, item))), condition) {
        (Some(at), Some(("", value))) => items.push(Cited::scalar(at.clone(), value, false)),
        (Some(at), Some((key, value))) => {
            items.push(Cited::map(at.clone(), [(key, Cited::scalar(at.clone(), value, false))]))
        }
        (Some(at), None) if index == Some(items.len()) => items.push(Cited::null(at)),
        _ => {}
    }
    items.iter_mut().enumerate().filter(|(position, item)| is_meant(*position, item)).map(|(_, item)| item).collect()
}
