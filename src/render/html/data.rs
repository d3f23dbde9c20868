//! What the page's scripts show on demand, as JSON. They only ever put it into the page as text.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};

use super::svg::class_of;
use crate::answer::Excerpts;
use crate::answer::document::{Document, DocumentBlock};
use crate::answer::web::{Web, WebLink, WebTopic};
use crate::render::{printable, printable_lines};

pub fn for_scripts(document: &Document, excerpts: &Excerpts) -> String {
    let ranges = excerpts.ranges.iter().map(|(at, range)| (printable(&at.to_string()), range));
    let files = excerpts.lines.iter().map(|(path, lines)| {
        let lines = BTreeMap::from_iter(lines.iter().map(|(number, line)| (number, printable_lines(line))));
        (printable(path.as_str()), lines)
    });
    let web =
        document.blocks.iter().find_map(|block| if let DocumentBlock::Web(web) = block { Some(web) } else { None });

    let data =
        json!({"ranges": BTreeMap::from_iter(ranges), "files": BTreeMap::from_iter(files), "web": web.map(web_data)});

    // Nothing in a script element may look like a tag or a comment.
    data.to_string().replace('<', "\\u003c")
}

fn web_data(web: &Web) -> Value {
    let topics = web.topics.values().map(|WebTopic { id, kind, name, group }| {
        json!({"id": printable(id), "kind": class_of(*kind), "name": printable(name), "group": group})
    });
    let links = web.links.iter().map(|WebLink { from, to, headings: (forward, backward), note, at }| {
        json!([from, to, forward, backward, printable(note), at.as_ref().map(|at| printable(&at.to_string()))])
    });
    json!({"topics": topics.collect_vec(), "links": links.collect_vec()})
}
