//! Fields that an object is created with, and that the code which updates it in its place leaves as they were.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::update::sent_object;
use super::{ObjectFlow, ObjectPath, ObjectUpdate};
use crate::model::api::{ApiCall, Verb};
use crate::model::facts::ObjectKind;
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct UncarriedFields {
    pub kind: ObjectKind,
    /// By JSON path, each with the line that sets it in the new object.
    pub fields: BTreeMap<String, Citation>,
    /// The last assignment to the spec of the existing object.
    pub at: Citation,
    /// The function that it is in.
    pub function: String,
    pub sent_at: Citation,
}

impl<'a> ObjectFlow<'_, 'a> {
    pub fn uncarried_fields(
        &mut self,
        update: &ObjectUpdate<'_, 'a>,
        calls: &[ApiCall<'a>],
    ) -> Option<UncarriedFields> {
        let carried = update.writes.iter().filter(|write| write.path.is_empty() || write.path.is_under("spec"));
        let carried: Vec<_> =
            carried.map(|write| Some((field_of_spec(write.path)?, write.at))).collect::<Option<_>>()?;
        let is_carried = |name: &str| carried.iter().any(|(other, _)| *other == name);

        let (set, sender) = (self.fields_at_creation(update, calls)?, self.graph.symbol(update.call.at.context)?);
        let in_sender = carried.iter().filter(|(_, at)| self.graph.symbol(at.context) == Some(sender));
        let (_, last) = in_sender.filter(|(name, _)| set.contains_key(name)).max_by_key(|(_, at)| at.site.line)?;

        let missing = set.into_iter().filter(|(name, _)| !is_carried(name));
        let fields: BTreeMap<_, _> = missing.map(|(name, at)| (format!("spec.{name}"), at)).collect();
        Some(UncarriedFields {
            kind: update.kind.clone(),
            fields: Some(fields).filter(|fields| !fields.is_empty())?,
            at: last.site.cite(),
            function: sender.qualified_name(),
            sent_at: update.call.at.site.cite(),
        })
    }

    /// The fields of the spec that the object would be created with.
    fn fields_at_creation(
        &mut self,
        update: &ObjectUpdate<'_, 'a>,
        calls: &[ApiCall<'a>],
    ) -> Option<BTreeMap<&'a str, Citation>> {
        let is_alternative = |call: &&ApiCall<'a>| {
            (call.verb, call.at.context.activation) == (Verb::Create, update.call.at.context.activation)
                && ObjectKind::from(&call.resource) == update.kind
        };
        let desired =
            if update.has_callback() { update.object } else { sent_object(calls.iter().find(is_alternative)?)? };

        if !update.has_callback()
            && self.machine.handle_of(desired)?.identity == self.machine.handle_of(update.object)?.identity
        {
            return None;
        }

        // Of several lines for one field, the first is kept.
        let content = self.content_of(desired, update.time);
        Some(content.iter().rev().filter_map(|part| Some((field_of_spec(part.path)?, part.site?.cite()))).collect())
    }
}

fn field_of_spec(path: ObjectPath<'_>) -> Option<&str> {
    path.0.get(1).filter(|_| path.is_under("spec"))?.name()
}
