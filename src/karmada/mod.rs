//! What only Karmada has: its layout, sync modes, Search, the scheduler and placement.

pub mod mirror;
pub mod placement;
pub mod plugin;
pub mod search;
pub mod sync_mode;
