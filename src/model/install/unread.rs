//! The places that leave an install, or a part of one of its objects, only partly known.

use super::{Install, has_placeholder};
use crate::manifest::{Assumed, Assumption, Manifest, Node};
use crate::source::Citation;

impl Install {
    /// A place that may create further objects.
    pub fn unread(&self) -> Option<&Citation> {
        self.manifests.iter().find_map(|manifest| {
            let may_hide_objects = |assumption: &&Assumption| match assumption.assumed {
                Assumed::EmptyRange(_) => true,
                Assumed::OpaqueTemplate(_) => manifest.objects.is_empty(),
                Assumed::TrueCondition(_) => false,
            };
            let assumed = manifest.assumptions.iter().find(may_hide_objects).map(|assumption| &assumption.at);
            manifest.unresolved.first().map(|gap| &gap.at).or(assumed)
        })
    }

    /// A template in `object`, from `start` on, that may print further entries.
    pub fn unread_within(&self, object: &Node<Citation>, start: &Citation) -> Option<&Citation> {
        let holds_it = |manifest: &Manifest| manifest.objects.iter().any(|own| std::ptr::eq(&own.node, object));
        let manifest = self.manifests.iter().find(|manifest| !manifest.assumptions.is_empty() && holds_it(manifest))?;

        let mut assumptions = assumptions_from(manifest, start);
        assumptions.find(|assumption| !matches!(assumption.assumed, Assumed::TrueCondition(_))).map(|found| &found.at)
    }
}

/// Those between `start` and the next object of its file.
pub(super) fn assumptions_from<'m>(manifest: &'m Manifest, start: &Citation) -> impl Iterator<Item = &'m Assumption> {
    let starts = manifest.objects.iter().map(|object| &object.node.at);
    let end = starts.filter(|other| other.path() == start.path() && *other > start).min();

    let is_between = move |at: &Citation| at.path() == start.path() && at >= start && end.is_none_or(|end| at < end);
    manifest.assumptions.iter().filter(move |assumption| is_between(&assumption.at))
}

/// A placeholder that stands for the value of `key`, or for an item of that list.
pub fn unread_entry<'n>(owner: &'n Node<Citation>, key: &str) -> Option<&'n Citation> {
    let mut nodes = owner.get(&[key]).into_iter().chain(owner.items(&[key]));
    nodes.find(|node| node.as_str().is_some_and(has_placeholder)).map(|node| &node.at)
}
