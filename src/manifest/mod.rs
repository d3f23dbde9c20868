//! YAML, Helm charts, kustomizations and Go templates to Kubernetes objects whose fields keep their source lines.
//!
//! This layer knows nothing of controllers.

mod comparison;
mod container;
mod embedded;
mod environment;
mod helm;
mod kustomize;
pub mod lines;
mod node;
mod objects;
mod partial;
mod placeholder;
pub mod shell;
mod template;
pub mod yaml;

pub use comparison::rendered_objects;
pub use container::{Container, ScriptDoubt, Word, container, containers, mount_of, pod_spec, volume_of};
pub use environment::{Environment, Unexpanded};
pub use helm::{Chart, HelmRelease, Rendered};
pub use kustomize::{bases_of, kustomization_in, kustomize};
pub use node::{Content, Field, MapFields, Node, Scalar};
pub use objects::{Manifest, Object};
pub use partial::{Argument, Partial};
pub use template::{Assumed, Assumption, Usage, ValueMention, ValuePath, ValueRead, ValueTest};
