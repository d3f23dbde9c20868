//! What a change means for Search.

use itertools::Itertools;

use super::Change;
use crate::karmada::search::Boundary;
use crate::karmada::search::overreach::Overreach;
use crate::model::Checkout;

impl Change {
    /// The parts of Search that it touches.
    pub fn search_boundaries(&self) -> Vec<Boundary> {
        let paths = self.paths.iter().filter(|path| !path.is_under(self.profile.docs_folder));
        paths.filter_map(Boundary::of).sorted().dedup().collect()
    }

    /// Where it is for OpenSearch, and goes beyond that backend.
    pub fn open_search_overreach(&self, head: &Checkout) -> Vec<Overreach> {
        let written = self.declarations.iter().filter(|found| found.is_written_product());
        let (in_search, elsewhere): (Vec<_>, Vec<_>) =
            written.partition(|found| Boundary::of(found.at.path()).is_some());

        let changed = in_search.into_iter().filter_map(|found| found.symbol(head.program)).collect_vec();
        Overreach::find(head.program, &changed, elsewhere.is_empty())
    }
}
