//! YAML, Helm charts and Go templates to Kubernetes objects whose fields keep their source lines.
//!
//! This layer knows nothing of controllers.

mod container;
mod embedded;
mod environment;
mod helm;
pub mod lines;
mod node;
mod objects;
mod partial;
mod placeholder;
pub mod shell;
mod template;
pub mod yaml;

pub use container::{Container, ScriptDoubt, Word, container, containers, mount_of, pod_spec, volume_of};
pub use environment::{Environment, Unexpanded};
pub use helm::{Chart, HelmRelease, Rendered};
pub use node::{Content, Field, Node, Scalar};
pub use objects::{Manifest, Object};
pub use partial::{Argument, Partial};
pub use template::{Assumed, Assumption, Usage, ValueMention, ValuePath, ValueRead, ValueTest};
