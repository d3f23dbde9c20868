//! Updates that are tried again after a conflict, and those that then put back what an earlier read gave.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{LoggedWrite, ObjectEdit, ObjectFlow, ObjectPath, ObjectUpdate};
use crate::model::api::{ApiCall, Verb};
use crate::model::facts::ObjectKind;
use crate::program::{ActivationId, CopyDepth, Handle, HandleKind, LibraryCall, Site};
use crate::source::Citation;

const RETRY: &str = "k8s.io/client-go/util/retry";

/// A request that a conflict can refuse.
#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct UpdateAttempt {
    pub kind: ObjectKind,
    pub at: Citation,
    /// The function that it is in.
    pub function: String,
    /// `None` if nothing on any way to it tries again.
    pub retried_at: Option<Citation>,
}

/// A whole status that is assigned, in each round of a retry, from a copy that was taken before the first.
#[derive(Serialize, Deserialize)]
pub struct StaleStatus {
    pub kind: ObjectKind,
    /// Those that the code means to change in it.
    pub fields: BTreeSet<String>,
    pub at: Citation,
    /// The function that it is in.
    pub function: String,
    pub read_again_at: Citation,
}

/// The callback of a retry.
#[derive(Clone, Copy)]
pub struct RetryLoop<'a> {
    site: Site<'a>,
    body: ActivationId,
}

impl<'a> ObjectFlow<'_, 'a> {
    pub fn retry_around(&self, update: &ObjectUpdate<'_, 'a>, calls: &[LibraryCall<'a>]) -> Option<RetryLoop<'a>> {
        let retries = Vec::from_iter(calls.iter().filter(|call| call.term.package == RETRY));
        let mut leading = self.graph.calls_leading_to(update.call.at.context).into_iter();

        let call = leading.find(|call| retries.iter().any(|retry| retry.term.site == call.site))?;
        Some(RetryLoop { site: call.site, body: call.target? })
    }

    /// `None` for a patch, which meets no conflict unless it asks to.
    pub fn attempt(&self, update: &ObjectUpdate<'_, 'a>, retry: Option<RetryLoop>) -> Option<UpdateAttempt> {
        let ApiCall { verb: Verb::Update, at, .. } = update.call else { return None };
        Some(UpdateAttempt {
            kind: update.kind.clone(),
            at: at.site.cite(),
            function: self.graph.symbol(at.context)?.qualified_name(),
            retried_at: retry.map(|retry| retry.site.cite()),
        })
    }

    pub fn stale_status(
        &mut self,
        update: &ObjectUpdate<'_, 'a>,
        retry: RetryLoop<'a>,
        calls: &[ApiCall<'a>],
    ) -> Option<StaleStatus> {
        let write = *update.writes.iter().find(|write| write.path.is_section() && write.path.is_under("status"))?;
        let inside = self.graph.activations_under(retry.body);
        let is_inside = |activation: Option<ActivationId>| activation.is_some_and(|it| inside.contains(&it));

        let mut reads = calls.iter().filter(|call| call.term.name == "Get" && is_inside(call.at.context.activation));
        let read = reads.find(|call| ObjectKind::from(&call.resource) == update.kind)?;
        // A run that the callback shares with earlier code has its events before that.
        let mut activations = self.events.iter().map(|event| event.at.context.activation);
        let start = activations.position(|activation| activation >= Some(retry.body) && is_inside(activation))?;
        let copied = time_of_copy(self.machine.handle_of(write.value?)?)?;
        if copied > start || write.time <= start {
            return None;
        }

        Some(StaleStatus {
            kind: update.kind.clone(),
            fields: self.fields_changed_in_copy(update, write)?,
            at: write.at.site.cite(),
            function: self.graph.symbol(write.at.context)?.qualified_name(),
            read_again_at: read.at.site.cite(),
        })
    }

    /// `None` unless the value is a copy of the status of this kind.
    fn fields_changed_in_copy(
        &mut self,
        update: &ObjectUpdate<'_, 'a>,
        write: LoggedWrite<'a>,
    ) -> Option<BTreeSet<String>> {
        let content = self.trace(write.value?, write.path, write.time, true);
        content.iter().find(|part| {
            matches!(&part.edit, ObjectEdit::Copies(source)
                if source.path.is_same_place(write.path) && source.kind.as_ref() == Some(&update.kind))
        })?;

        let changed = content.iter().filter(|part| part.site.is_some());
        let fields = changed.filter_map(|part| ObjectPath(part.path.0.get(..2)?).last()?.name());
        Some(fields.map(str::to_owned).collect())
    }
}

/// When the first copy was taken on the way to this value.
fn time_of_copy(handle: &Handle) -> Option<usize> {
    match handle.kind {
        HandleKind::Copy { of, depth: CopyDepth::Repeated, .. } | HandleKind::Part(of, _) => time_of_copy(of),
        HandleKind::Copy { time, depth: CopyDepth::Deep, .. } => Some(time),
        HandleKind::Copy { of, time, .. } => time_of_copy(of).or(Some(time)),
        _ => None,
    }
}
