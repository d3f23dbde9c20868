//! Lists the forms of mirrored declarations that `src/karmada/mirror/known.yaml` lacks, each at its first revision.
//!
//! `cargo run --example mirrors -- DIR REV…`

use std::collections::BTreeSet;
use std::path::PathBuf;

use karmap::internals::unknown_forms;

fn main() -> miette::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let folder = PathBuf::from(arguments.next().unwrap_or_default());

    let mut seen = BTreeSet::new();
    for revision in arguments {
        for form in unknown_forms(&folder, &revision)?.into_iter().filter(|form| seen.insert(form.what.clone())) {
            println!("{revision} {} {}", form.at, form.what);
        }
    }
    Ok(())
}
