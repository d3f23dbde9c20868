//! What `impact` still uses in place of `cached.rs`. It goes when that reads `Facts` and `details::WayTo`.

use std::any::type_name;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Part, Survey};
use crate::model::Checkout;
use crate::model::controller::run::Run;
use crate::model::process::command::LibraryFlags;
use crate::program::Footprint;
use crate::source::Unresolved;

/// Facts that follow from a part's run and from nothing else, so that they can be reused.
pub trait Gathered: Serialize + DeserializeOwned + Send {
    fn of(run: &mut Run) -> Self;
}

impl Gathered for crate::model::facts::Facts {
    fn of(run: &mut Run) -> Self {
        Self::gather(run)
    }
}

/// For a survey that only needs to know which packages a part reads.
impl Gathered for () {
    fn of(_: &mut Run) {}
}

#[derive(Serialize, Deserialize)]
pub struct WithGaps<T> {
    pub found: T,
    gaps: Vec<Unresolved>,
}

impl Survey<'_> {
    /// [`Self::run`], without running a part whose code is as it was in an earlier run. Notes what was not resolved.
    pub fn gather<T: Gathered>(&self, checkout: &Checkout) -> Vec<Part<T>> {
        let parts = self.gather_and::<T, ()>(checkout, |_| false, |_| ()).into_iter();
        let noted = |(WithGaps { found, gaps }, ())| {
            checkout.note(gaps);
            found
        };
        parts.map(|part| part.map(noted)).collect()
    }

    /// Also lets `examine` see each part that reads a package which `is_of_interest` takes. It may see others too.
    pub fn gather_and<T: Gathered, U: Default + Send>(
        &self,
        checkout: &Checkout,
        is_of_interest: impl Fn(&str) -> bool + Sync,
        examine: impl Fn(&mut Run) -> U + Sync,
    ) -> Vec<Part<(WithGaps<T>, U)>> {
        let store = &checkout.target.store;
        self.visit(checkout, &|_| true, |pending| {
            let (component, reads_libraries) =
                (pending.startup.command.component, self.libraries == LibraryFlags::Read);
            let key = |at_startup| (type_name::<T>(), &component.folder, reads_libraries, at_startup, pending.index);
            let is_dull = |footprint: &Footprint| !footprint.folders().any(&is_of_interest);
            let at_startup = store.is_wanted().then(|| pending.at_startup()).flatten();
            let earlier =
                at_startup.filter(|read| is_dull(read)).and_then(|read| store.get(&key(read), checkout.program));
            if let Some((_, found)) = earlier.filter(|(read, _)| is_dull(read)) {
                return (found, U::default());
            }
            let watched = checkout.program.watched();
            pending.run(&watched, |run| {
                let found = WithGaps { found: T::of(run), gaps: run.unresolved().collect() };
                if let Some(at_startup) = at_startup
                    && let Some(footprint) = watched.footprint()
                {
                    store.put(&key(at_startup), &footprint, &found);
                }
                (found, examine(run))
            })
        })
    }
}
