//! Readers of the files that users hand to karmap: workloads, objects, values, logs and binaries.
//!
//! This layer says what a file holds. It does not know which container or component is Karmada's.

pub mod binary;
mod describe;
mod error;
mod given;
mod input;
pub mod log;
pub mod objects;
mod quoted;
pub mod role;
pub mod run;
pub mod scheduling;
mod section;
mod unit;
pub mod values;
pub mod workload;

pub use error::SuppliedError;
pub use given::Given;
pub use input::{InputLine, SuppliedFile};
