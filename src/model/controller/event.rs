//! Kubernetes events.

use crate::program::{At, LibraryCall, Record, Text};

pub struct Event<'a> {
    pub at: At<'a>,
    /// `None` when it is not known.
    pub reason: Option<&'a Text<'a>>,
}

impl<'a> Event<'a> {
    pub fn is_recorded_by(call: &LibraryCall) -> bool {
        reason_position(call).is_some()
    }

    /// One for each reason that each call can give.
    pub fn all(arena: &'a bumpalo::Bump, record: &Record<'a>) -> Vec<Self> {
        let reasons =
            record.library_calls.iter().filter_map(|call| Some((call, call.term.arg(reason_position(call)?))));
        let each = reasons.flat_map(|(call, reason)| reason.alternatives(arena).map(move |one| (call.at(), one)));
        // A variable that is set on every path still has its zero value among its alternatives.
        let each = each.filter(|(_, reason)| reason.as_str() != Some(""));
        each.map(|(at, reason)| Self { at, reason: reason.as_text().filter(|text| text.is_complete) }).collect()
    }
}

/// Which argument is the reason, if this is a call on an event recorder.
fn reason_position(call: &LibraryCall) -> Option<usize> {
    let position = match call.term.name {
        "Event" | "Eventf" => 2,
        "AnnotatedEventf" => 3,
        _ => return None,
    };
    // The recorder of events.k8s.io takes a related object as well.
    call.term.chain().find_map(|term| match (term.package, term.name) {
        ("k8s.io/client-go/tools/record", _) | (_, "GetEventRecorderFor") => Some(position),
        ("k8s.io/client-go/tools/events", _) | (_, "GetEventRecorder") => Some(position + 1),
        _ => None,
    })
}
