//! What only Karmada has: its layout, sync modes, installers in Go, Search, the detector, the scheduler and placement.

mod branch;
mod install;
pub mod interpreter;
pub mod launch;
mod layout;
pub mod mirror;
pub mod operator;
pub mod placement;
pub mod plugin;
pub mod plugin_state;
pub mod propagation;
pub mod scheduler;
pub mod search;
mod sync_mode;
pub mod unknown_forms;

pub use layout::{PROFILE, SCHEDULER, SEARCH, is_scheduler, is_search};
