//! The mirrored declarations of a revision that `mirror/known.yaml` does not know.

use std::path::Path;

use super::mirror::Table;
use super::placement::code::SchedulerCode;
use super::propagation::code::DetectorCode;
use super::search::code::SearchCode;
use super::{PROFILE, operator};
use crate::model::{Checkout, Target};
use crate::source::{SourceError, Unresolved};

pub fn unknown_forms(folder: &Path, revision: &str) -> Result<Vec<Unresolved>, SourceError> {
    let target = Target::new(&PROFILE, folder.to_owned(), Some(revision.to_owned()), None);
    Ok(target.examine(&target.open()?, in_checkout).value)
}

fn in_checkout(checkout: &Checkout) -> Vec<Unresolved> {
    let table = Table::built_in();
    let (scheduler, search) = (SchedulerCode::read(checkout, &table), SearchCode::read(checkout, &table));

    let (detector, merging) = (DetectorCode::read(checkout, &table), operator::merging(checkout, &table));

    let filters = scheduler.filters.iter().map(|filter| &filter.code);
    let others = [&scheduler.pipeline, &scheduler.division].into_iter().chain(&scheduler.term_loops);
    let all = filters.chain(others).chain(search.all()).chain(detector.all());
    all.chain(merging.exists().then_some(&merging)).flat_map(|mirror| mirror.changes.clone()).collect()
}
