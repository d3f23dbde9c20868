//! The facts of a checkout, and their gathering.
//!
//! Each component's `main` is run on the interpreter, and the facts are read from what that recorded. This layer knows
//! Kubernetes' libraries, and nothing of Karmada, commands or formats.

pub mod api;
mod checkout;
pub mod code;
pub mod controller;
pub mod facts;
pub mod history;
pub mod install;
pub mod meeting;
mod object;
pub mod process;
pub mod profile;
pub mod schema;
pub mod survey;
mod target;
pub mod testing;

pub use checkout::{Checkout, Examined, UnknownComponent};
pub use profile::Profile;
pub use target::Target;
