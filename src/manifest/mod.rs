//! YAML, Helm charts and Go templates to Kubernetes objects whose fields keep their source lines.
//!
//! This layer knows nothing of controllers.

mod container;
pub(crate) mod lines;
mod node;
mod placeholder;
pub(crate) mod shell;
pub mod yaml;

pub use container::{Container, Word, containers, pod_spec};
pub use node::{Content, Field, Node, Scalar};
