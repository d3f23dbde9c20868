//! Things and how each bears on the others, for a reader to go from one to the next.

use indexmap::IndexMap;

use super::graph::NodeKind;
use crate::source::Citation;

#[derive(Clone, Default)]
pub struct Web {
    /// By their ids.
    pub topics: IndexMap<String, WebTopic>,
    pub links: Vec<WebLink>,
}

#[derive(Clone)]
pub struct WebTopic {
    pub id: String,
    pub kind: NodeKind,
    pub name: String,
    /// What it is listed under.
    pub group: &'static str,
}

#[derive(Clone)]
pub struct WebLink {
    /// Positions in [`Web::topics`].
    pub from: usize,
    pub to: usize,
    pub headings: LinkHeadings,
    pub note: String,
    pub at: Option<Citation>,
}

/// What a link stands under as seen from its start, and as seen from its end, where that lists it at all.
pub type LinkHeadings = (&'static str, Option<&'static str>);

impl Web {
    pub fn link(&mut self, ends: [&WebTopic; 2], headings: LinkHeadings, note: String, at: Option<&Citation>) {
        let [from, to] = ends.map(|topic| self.add(topic));
        self.links.push(WebLink { from, to, headings, note, at: at.cloned() });
    }

    fn add(&mut self, topic: &WebTopic) -> usize {
        self.topics
            .get_index_of(&topic.id)
            .unwrap_or_else(|| self.topics.insert_full(topic.id.clone(), topic.clone()).0)
    }
}
