//! Reconcilers that look their request's key up among objects of a kind that they do not watch.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::golang::{ExprKind, Func};
use crate::model::controller::reconciler::Reconciler;
use crate::model::controller::run::Run;
use crate::model::controller::watch::KindType;
use crate::program::library::objects::{META, UNSTRUCTURED, is_api_package};
use crate::source::Citation;

#[derive(Serialize, Deserialize)]
pub struct MismatchedKey {
    pub watched: String,
    pub watched_at: Citation,
    pub fetched: String,
    pub fetched_at: Citation,
}

impl MismatchedKey {
    pub(super) fn gather(run: &Run) -> Vec<Self> {
        run.reconcilers.iter().filter_map(|reconciler| Self::of(run, reconciler)).collect()
    }

    fn of<'a>(run: &Run<'_, 'a>, reconciler: &Reconciler<'a>) -> Option<Self> {
        let (watch, watched) = reconciler.watches.iter().find_map(|watch| Some((watch, watch.reconciled_kind()?)))?;
        let entry = reconciler.entry?;
        let lines = lines_with_request_key(entry.decl.func()?);

        let gets = run.record.library_calls.iter().filter(|call| call.term.name == "Get");
        let gets = gets.filter_map(|call| Some((call, KindType::of(run.machine, call.term.arg(2))?))).collect_vec();
        let (get, fetched) = gets
            .iter()
            .find(|(call, _)| run.record.symbol(call.context) == Some(entry) && lines.contains(&call.term.site.line))?;

        let is_watched = reconciler.watches.iter().any(|watch| watch.kind.is_none_or(|kind| kind.name == fetched.name));
        let is_known = is_api_package(fetched.package) && ![META, UNSTRUCTURED].contains(&fetched.package);
        let fetches_its_own =
            gets.iter().any(|(call, kind)| kind.name == watched.name && run.record.symbol(call.context) == Some(entry));
        (is_known && !is_watched && !fetches_its_own).then(|| Self {
            watched: watched.name.to_owned(),
            watched_at: watch.at.site.cite(),
            fetched: fetched.name.to_owned(),
            fetched_at: get.term.site.cite(),
        })
    }
}

/// Of the calls whose second argument is the `NamespacedName` of the function's second parameter.
fn lines_with_request_key(reconcile: &Func) -> Vec<u32> {
    let request = reconcile.signature.params.get(1).and_then(|param| param.slot);
    let mut lines = Vec::new();
    reconcile.walk(&mut |expr| {
        if let ExprKind::Call { args, .. } = &expr.kind
            && let Some(ExprKind::Select(owner, name)) = args.get(1).map(|key| &key.kind)
            && &**name == "NamespacedName"
            && matches!(owner.kind, ExprKind::Local(slot, _) if Some(slot) == request)
        {
            lines.push(expr.span.line);
        }
        true
    });
    lines
}
