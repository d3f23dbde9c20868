//! The scheduler's rules that supplied objects can settle: filters, the order of terms, and replica division.

pub mod affinity;
pub mod binding;
pub mod cluster;
pub mod division;
pub mod eligibility;
mod filters;
pub mod scheduler;
mod selector;
