//! Prints the objects of a kustomization or a chart as JSON, to compare them with those of Kustomize or Helm.
//!
//! `cargo run --example render -- CHECKOUT FOLDER`

use karmap::internals::{Snapshot, rendered_objects};
use miette::miette;

fn main() -> miette::Result<()> {
    let [_, checkout, folder] = &Vec::from_iter(std::env::args())[..] else {
        return Err(miette!("give a checkout, and a folder in it"));
    };

    let snapshot = Snapshot::open(checkout.as_ref(), None, |_| true, &Default::default())?;
    let objects = rendered_objects(&snapshot, folder).ok_or(miette!("the folder has no kustomization and no chart"))?;
    println!("{objects}");
    Ok(())
}
