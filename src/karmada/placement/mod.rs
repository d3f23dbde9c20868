//! The scheduler's rules that supplied objects can settle: filters, the order of terms, and replica division.

pub mod affinity;
pub mod binding;
pub mod caveat;
pub mod cluster;
pub mod code;
pub mod diagnosis;
pub mod division;
pub mod eligibility;
pub mod evidence;
mod filters;
pub mod origin;
pub mod policy;
pub mod reason;
pub mod replicas;
pub mod selector;
mod weight;

/// The kinds that say where workloads go.
pub const POLICY_KINDS: &[&str] = &["PropagationPolicy", "ClusterPropagationPolicy"];
