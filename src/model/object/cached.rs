//! Writes to objects that an informer's cache still holds.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::location::ObjectLocation;
use super::{ObjectFlow, key};
use crate::model::facts::EffectTarget;
use crate::program::{At, CopyDepth, Handle, HandleKind, ObjectAction, Site, Term};
use crate::source::Citation;

#[derive(PartialEq, Eq, Hash, Clone, Serialize, Deserialize)]
pub struct CacheWrite {
    /// The call of the lister.
    pub read_at: Citation,
    /// The write, or the last line on the way to it in the file, or else the package, of that call.
    pub at: Citation,
    pub written_at: Citation,
}

impl<'a> ObjectFlow<'_, 'a> {
    pub fn cache_writes(&mut self) -> Vec<CacheWrite> {
        let mut all = Vec::new();
        for event in self.events {
            let (ObjectAction::Store(target, _) | ObjectAction::Remove(target)) = event.action else { continue };
            for location in self.locate(target).iter().flat_map(|found| self.with_aliases(*found)).collect_vec() {
                all.extend(self.cache_write(target, location, event.at));
            }
        }
        all.into_iter().unique().collect()
    }

    fn cache_write(&mut self, target: &'a Handle<'a>, location: ObjectLocation<'a>, at: At<'a>) -> Option<CacheWrite> {
        let read = self.lister_behind(location.base)?;
        if location.path.is_empty() || self.goes_to_a_copied_map(target, location) {
            return None;
        }

        let last_in = |is_near: &dyn Fn(Site) -> bool| {
            self.graph.last_places(at, |symbol| is_near(symbol.site())).into_iter().next()
        };
        let near = last_in(&|site| site.file.path == read.site.file.path)
            .or_else(|| last_in(&|site| site.folder() == read.site.folder()));
        Some(CacheWrite { read_at: read.site.cite(), at: near.unwrap_or(at).site.cite(), written_at: at.site.cite() })
    }

    /// The call of a lister that gave this object, or the map that this `Unstructured` was made around.
    fn lister_behind(&mut self, object: &'a Handle<'a>) -> Option<&'a Term<'a>> {
        let same = match object.kind {
            HandleKind::Received { from, .. } => return from.filter(|call| is_of_lister(call)),
            HandleKind::Made { ty, fields: [content] } if self.is_untyped_object(ty) => {
                self.machine.handle_of(content.value)?
            }
            HandleKind::Copy { of, depth: CopyDepth::Repeated, .. } => of,
            _ => return None,
        };
        self.locate(same).iter().filter(|found| found.path.is_empty()).find_map(|found| self.lister_behind(found.base))
    }

    /// The getters of an `Unstructured` give copies, so only its setters change it.
    fn goes_to_a_copied_map(&self, target: &'a Handle<'a>, location: ObjectLocation<'a>) -> bool {
        let is_entry = matches!(location.path.keyed(), Some((EffectTarget::Label | EffectTarget::Annotation, [_, ..])));
        let may_be_unstructured =
            self.is_untyped_object(location.base_type) || self.machine.names.type_name(location.base_type).is_none();
        may_be_unstructured && is_entry && key::entry_key(target).is_some()
    }
}

/// A lister takes only a name or a selector. A client takes a context and options too.
fn is_of_lister(call: &Term) -> bool {
    matches!(call.name, "Get" | "List") && call.args.is_some_and(|args| args.len() == 1)
}
