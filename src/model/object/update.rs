//! Requests that change an object which exists, with what the code assigns in it after it was fetched.

use std::ptr;

use itertools::Itertools;

use super::{LoggedWrite, ObjectFlow};
use crate::model::api::{ApiCall, Purpose, Verb};
use crate::model::facts::ObjectKind;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::{CopyDepth, Handle, HandleKind, ObjectAction, Value};

pub struct ObjectUpdate<'c, 'a> {
    pub(super) call: &'c ApiCall<'a>,
    pub(super) kind: ObjectKind,
    pub(super) object: Value<'a>,
    /// How many events had been logged when it was sent.
    pub(super) time: usize,
    pub(super) writes: Vec<LoggedWrite<'a>>,
}

impl ObjectUpdate<'_, '_> {
    /// `CreateOrUpdate` and `CreateOrPatch` fetch the object themselves, and hand it to a callback.
    pub(super) fn has_callback(&self) -> bool {
        self.call.term.name.starts_with("CreateOr")
    }
}

/// The argument that is the object, for a call that creates or changes one of a known kind.
pub(super) fn sent_object<'a>(call: &ApiCall<'a>) -> Option<Value<'a>> {
    let position = match call.term.name {
        "CreateOrUpdate" | "CreateOrPatch" => 2,
        "Create" | "Update" | "UpdateStatus" => 1,
        "Patch" if call.term.package.starts_with(CONTROLLER_RUNTIME) => 1,
        _ => return None,
    };
    (call.purpose == Purpose::Direct && !call.resource.is_any()).then(|| call.term.arg(position))
}

impl<'a> ObjectFlow<'_, 'a> {
    pub fn updates<'c>(&mut self, calls: &'c [ApiCall<'a>]) -> Vec<ObjectUpdate<'c, 'a>> {
        let changing = calls.iter().filter(|call| matches!(call.verb, Verb::Update | Verb::Patch));
        let each_once = changing.unique_by(|call| (ptr::from_ref(call.term), &call.resource.name));
        each_once.filter_map(|call| self.update(call)).collect()
    }

    fn update<'c>(&mut self, call: &'c ApiCall<'a>) -> Option<ObjectUpdate<'c, 'a>> {
        let (object, kind) = (sent_object(call)?, ObjectKind::from(&call.resource));
        let handle = self.machine.handle_of(object)?;
        let mut update = ObjectUpdate { call, kind, object, time: self.time_of(call.term), writes: Vec::new() };

        update.writes = match update.has_callback() {
            true => self.writes_in_callback(handle, call),
            false => self.writes_since_fetch(handle, update.time),
        };
        Some(update)
    }

    fn writes_in_callback(&mut self, object: &'a Handle<'a>, call: &ApiCall<'a>) -> Vec<LoggedWrite<'a>> {
        let mut all = self.locate(object).iter().flat_map(|location| self.logged_writes(location.base)).collect_vec();
        all.retain(|write| self.graph.first_way_to(write.at.context).any(|caller| caller.site == call.at.site));
        all
    }

    /// Those to the object, and to the objects that it is a copy of. None if it was never fetched.
    fn writes_since_fetch(&mut self, object: &'a Handle<'a>, time: usize) -> Vec<LoggedWrite<'a>> {
        let mut all = Vec::new();
        for base in self.locate(object).iter().filter(|location| location.path.is_empty()).map(|found| found.base) {
            let Some(fetched) = self.fetched_original(base) else { continue };
            let since = self.time_of_fetch(fetched);
            all.extend(self.logged_writes(base).into_iter().filter(|write| (since..=time).contains(&write.time)));

            if let (HandleKind::Copy { time: copied, .. }, false) = (base.kind, ptr::eq(fetched, base)) {
                all.extend(
                    self.logged_writes(fetched).into_iter().filter(|write| (since..=copied).contains(&write.time)),
                );
            }
        }
        all
    }

    /// The object from a server that `base` is, or is a copy of.
    fn fetched_original(&mut self, mut base: &'a Handle<'a>) -> Option<&'a Handle<'a>> {
        loop {
            let fills = self.fills.get(&ptr::from_ref(base)).map_or(&[][..], Vec::as_slice);
            if fills.iter().any(|call| matches!(call.name, "Get" | "List")) {
                return Some(base);
            }
            base = match base.kind {
                HandleKind::Received { from: Some(call), .. } if matches!(call.name, "Get" | "List") => {
                    return Some(base);
                }
                HandleKind::Copy { depth: CopyDepth::Encoded, .. } => return None,
                HandleKind::Copy { of, .. } => self.locate(of).iter().find(|found| found.path.is_empty())?.base,
                _ => return None,
            };
        }
    }

    /// What the code put in an object before a client filled it in does not last.
    fn time_of_fetch(&self, object: &'a Handle<'a>) -> usize {
        let first = self.fills.get(&ptr::from_ref(object)).and_then(|calls| calls.first());
        let is_it =
            |action| matches!(action, ObjectAction::Fill(_, call) if first.is_some_and(|first| ptr::eq(*first, call)));
        first.and_then(|_| self.events.iter().position(|event| is_it(event.action))).unwrap_or_default()
    }

    fn logged_writes(&self, base: &'a Handle<'a>) -> Vec<LoggedWrite<'a>> {
        self.writes.get(&ptr::from_ref(base)).cloned().unwrap_or_default()
    }
}
