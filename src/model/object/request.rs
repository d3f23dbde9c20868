//! What a request to write sends to a server.

use itertools::Itertools;

use super::path::{JsonStep, KeyText, ObjectPath};
use super::{ContentChange, ObjectEdit, ObjectFlow};
use crate::model::api::{ApiCall, Purpose, Unread, Verb};
use crate::model::facts::ObjectKind;
use crate::program::library::CONTROLLER_RUNTIME;
use crate::program::library::admission::{AdmissionStep, BuiltWebhook};
use crate::program::{At, ObjectAction, Record, Site, Term, Value};

/// A call that sends an object, or a patch for one.
pub struct Sending<'a> {
    pub at: At<'a>,
    pub kind: ObjectKind,
    pub changes: Vec<ContentChange<'a>>,
}

impl<'a> ObjectFlow<'_, 'a> {
    pub fn sendings(&mut self, calls: &[ApiCall<'a>], record: &Record<'a>) -> Vec<Sending<'a>> {
        let writes = calls.iter().filter(|call| {
            matches!(call.verb, Verb::Create | Verb::Update | Verb::Patch)
                && matches!(call.purpose, Purpose::Direct | Purpose::IfAbsent)
                && call.term.name != "NewController"
        });
        let each_once =
            writes.unique_by(|call| (std::ptr::from_ref(call.term), &call.resource.name, &call.resource.subresource));
        let mut all = each_once.map(|call| self.request(call)).collect_vec();

        let to_libraries = calls.iter().filter(|call| matches!(call.resource.unread, Some(Unread::Library { .. })));
        all.extend(
            to_libraries.unique_by(|call| std::ptr::from_ref(call.term)).flat_map(|call| self.handed_over(call)),
        );

        let responses = record.library_calls.iter().filter(|call| is_admission_patch(call.term));
        all.extend(responses.map(|call| self.whole_object(call.at(), call.term.arg(1), self.time_of(call.term))));
        all.extend(self.defaulted(record).into_iter().map(|(at, object)| self.whole_object(at, object, usize::MAX)));
        all
    }

    fn request(&mut self, call: &ApiCall<'a>) -> Sending<'a> {
        let (term, time) = (call.term, self.time_of(call.term));
        let is_of_runtime = term.package.starts_with(CONTROLLER_RUNTIME);
        let (object, mut changes) = match term.name {
            "Patch" if is_of_runtime => (term.arg(1), self.runtime_patch(term.arg(1), term.arg(2), time)),
            "Patch" => (term.arg(3), self.raw_patch(term.arg(3), time)),
            name => {
                // `CreateOrUpdate` takes a client first, and `UpdateScale` or a dynamic `Apply` a name.
                let is_second = name.starts_with("CreateOr") || !is_of_runtime && is_options(self, term.arg(3));
                let mut options = term.operands().filter_map(Value::term);
                let body = options.find(|option| option.name == "WithSubResourceBody").map(|option| option.arg(0));
                let object = body.unwrap_or(term.arg(if is_second { 2 } else { 1 }));
                (object, self.content_of(object, time))
            }
        };

        let named = ObjectKind::from(&call.resource);
        let kind = if named.is_any() { self.kind_of_object(object, time) } else { named };
        changes.retain(|change| is_accepted(call, &kind, change));
        changes.iter_mut().for_each(|change| widen_if_new(call, change));
        Sending { at: call.at, kind, changes }
    }

    /// A library that has a client may send any object that it is given.
    fn handed_over(&mut self, call: &ApiCall<'a>) -> Vec<Sending<'a>> {
        let time = self.time_of(call.term);
        let mut objects = call.term.args.unwrap_or_default().to_vec();
        objects.retain(|object| object.handle.is_some() && self.kind_of(object.ty).is_some());
        objects.into_iter().map(|object| self.whole_object(call.at, object, time)).collect()
    }

    fn whole_object(&mut self, at: At<'a>, object: Value<'a>, time: usize) -> Sending<'a> {
        Sending { at, kind: self.kind_of_object(object, time), changes: self.content_of(object, time) }
    }

    /// The objects that a builder's defaulters are handed. Whatever they change goes back to the API server.
    fn defaulted(&self, record: &Record<'a>) -> Vec<(At<'a>, Value<'a>)> {
        let terms = record.library_calls.iter().map(|call| call.term);
        let built = terms.flat_map(|term| BuiltWebhook::completed_by(&self.machine.names, term));

        let mut found = Vec::new();
        for webhook in built.filter(|webhook| webhook.step == AdmissionStep::Defaulting) {
            for call in record.calls.iter().filter(|call| call.site == webhook.term.site) {
                let method = call.callee.function().filter(|it| webhook.step.methods().contains(&it.symbol.name()));
                let object = method.and_then(|it| webhook.handler.map_or(it.receiver, |_| call.args.get(1).copied()));
                found.extend(object.map(|object| (call.at(), object)));
            }
        }
        found
    }

    /// Startup leaves the callback of a `CreateOrUpdate` for later, so its place in the log says nothing.
    pub(super) fn time_of(&self, call: &'a Term<'a>) -> usize {
        let is_it = |action| matches!(action, ObjectAction::Send(sent) if std::ptr::eq(sent, call));
        let logged = self.events.iter().position(|event| is_it(event.action));
        let is_late = |time: &usize| self.has_callback_after(call, *time);
        logged.filter(|time| !is_late(time)).unwrap_or(usize::MAX)
    }

    fn has_callback_after(&self, call: &'a Term<'a>, time: usize) -> bool {
        let from_callback = |at: At<'a>| self.graph.callers(at.context).iter().any(|caller| caller.site == call.site);
        let (before, after) = self.events.split_at(time);
        call.name.starts_with("CreateOr")
            && !before.iter().any(|event| from_callback(event.at))
            && after.iter().any(|event| from_callback(event.at))
    }

    /// An unstructured object may have been converted from a typed one.
    fn kind_of_object(&mut self, object: Value<'a>, time: usize) -> ObjectKind {
        let handle = self.machine.handle_of(object);
        let own_types = handle.map_or(&[][..], |handle| self.locate(handle)).iter().map(|location| location.ty);
        let own = own_types.map(|ty| self.kind_of(ty)).all_equal_value().ok().flatten();
        let given = || self.sources_of(handle?, time).into_iter().map(|source| source.kind).all_equal_value().ok()?;
        own.or_else(given).unwrap_or_else(ObjectKind::any)
    }

    /// `Patch(ctx, object, client.MergeFrom(old))` and its like.
    pub(super) fn runtime_patch(&mut self, object: Value<'a>, patch: Value<'a>, time: usize) -> Vec<ContentChange<'a>> {
        let made = patch.term().filter(|made| made.args.is_some());
        let sides = made.and_then(|made| self.machine.handle_of(made.arg(0))).zip(self.machine.handle_of(object));
        match (made.map(|made| (made.name, made.arg(1))), sides) {
            (Some(("RawPatch", bytes)), _) => self.raw_patch(bytes, time),
            (_, Some((old, new))) => self.difference(old, new, time),
            _ => self.content_of(object, time),
        }
    }

    fn raw_patch(&mut self, bytes: Value<'a>, time: usize) -> Vec<ContentChange<'a>> {
        let spelt = bytes.as_text().and_then(|text| Some((serde_json::from_str(text.text).ok()?, text.named_at)));
        let mut changes = Vec::new();
        match spelt {
            Some((json, site)) => self.add_spelt(&json, ObjectPath::default(), site, &mut changes),
            None => changes = self.content_of(bytes, time),
        }

        // A list of operations has its paths as values.
        if changes.iter().any(|change| change.path.0.first() == Some(&JsonStep::Any)) {
            changes = vec![ContentChange { path: ObjectPath::default(), edit: ObjectEdit::Obscures, site: None }];
        }
        changes
    }

    /// A merge patch that is written out as JSON.
    fn add_spelt(
        &self,
        json: &serde_json::Value,
        path: ObjectPath<'a>,
        site: Site<'a>,
        all: &mut Vec<ContentChange<'a>>,
    ) {
        let arena = self.machine.arena;
        let edit = match json {
            serde_json::Value::Object(entries) => {
                for (name, inner) in entries {
                    let step = JsonStep::Key(arena.alloc(KeyText { text: arena.alloc_str(name), named_at: site }));
                    self.add_spelt(inner, path.then(arena, &[step]), site, all);
                }
                return;
            }
            serde_json::Value::Null => ObjectEdit::Removes,
            serde_json::Value::Array(_) if path.is_empty() || path.keyed().is_some() => ObjectEdit::Obscures,
            _ => ObjectEdit::Assigns,
        };
        all.push(ContentChange { path, edit, site: Some(site) });
    }
}

fn is_options<'a>(flow: &ObjectFlow<'_, 'a>, value: Value<'a>) -> bool {
    flow.machine.names.type_name(value.ty).is_some_and(|(_, name)| name.ends_with("Options"))
}

/// `admission.PatchResponseFromRaw(original, current)`.
fn is_admission_patch(term: &Term) -> bool {
    term.name == "PatchResponseFromRaw" && term.package.starts_with(CONTROLLER_RUNTIME)
}

/// A server takes the status only through its subresource, and nothing else there.
pub(super) fn is_accepted(call: &ApiCall, kind: &ObjectKind, change: &ContentChange) -> bool {
    match call.resource.subresource.as_deref() {
        Some("status") => change.path.is_empty() || change.path.is_under("status"),
        None => kind.is_any() || !change.path.is_under("status"),
        Some(_) => true,
    }
}

/// An object that was only handed on changes nothing, unless it is new to the server that it goes to.
fn widen_if_new(call: &ApiCall, change: &mut ContentChange) {
    let ObjectEdit::Copies(source) = &change.edit else { return };
    let is_new = source.is_decoded || call.verb == Verb::Create && !call.term.name.starts_with("CreateOr");
    if change.path.is_empty() && is_new {
        change.edit = ObjectEdit::Obscures;
    }
}
