//! Lists the forms of mirrored declarations that `src/karmada/mirror/known.yaml` lacks, each at its first revision.
//!
//! `cargo run --example mirrors -- DIR REV…`

use std::collections::BTreeSet;

use karmap::karmada::mirror::Table;
use karmap::karmada::placement::code::SchedulerCode;
use karmap::karmada::search::code::SearchCode;
use karmap::model::Target;

fn main() -> miette::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let target = Target::new(&karmap::karmada::PROFILE, arguments.next().unwrap_or_default().into(), None, None);
    let (table, mut seen) = (Table::built_in(), BTreeSet::new());
    for revision in arguments {
        target.at(&revision).ask(|checkout| {
            let scheduler = SchedulerCode::read(checkout, &table);
            let search = SearchCode::read(checkout, &table);
            let filters = scheduler.filters.iter().map(|filter| &filter.code);
            let others = [&scheduler.pipeline, &scheduler.division].into_iter().chain(&scheduler.term_loops);
            for change in filters.chain(others).chain(search.all()).flat_map(|mirror| &mirror.changes) {
                if seen.insert(change.what.clone()) {
                    println!("{revision} {} {}", change.at, change.what);
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}
