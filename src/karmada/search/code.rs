//! One revision's Search: the code that decides what its cache and its proxy keep.

use crate::karmada::mirror::{Mirror, Mirrors, Table};
use crate::model::Checkout;

pub struct SearchCode {
    /// Which clusters a registry reaches.
    pub targets: Mirror,
    /// Which kinds a registry's selectors name.
    pub selectors: Mirror,
    /// Starts and stops the watches on one cluster.
    pub cache: Mirror,
    pub backend: Mirror,
    pub proxy: Mirror,
}

impl SearchCode {
    pub fn read(checkout: &Checkout, table: &Table) -> Self {
        let mirrors = Mirrors::new(checkout.program, table);
        Self {
            targets: mirrors.first_of(&["Controller.getClusterMatchedRegistries", "Controller.getClusters"]),
            selectors: mirrors.first_of(&["Controller.getResources"]),
            cache: mirrors.first_of(&["Controller.doCacheCluster"]),
            backend: mirrors.first_of(&["AddBackend"]),
            proxy: mirrors.first_of(&["Controller.reconcile"]),
        }
    }

    pub fn all(&self) -> [&Mirror; 5] {
        [&self.targets, &self.selectors, &self.cache, &self.backend, &self.proxy]
    }
}
