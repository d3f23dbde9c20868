//! One controller of a component, or the rest of its process.

use serde::{Deserialize, Serialize};

/// What was found in one part of a component.
#[derive(Serialize, Deserialize)]
pub struct Part<T> {
    pub component: String,
    /// `None` for the process apart from its controllers.
    pub controller: Option<String>,
    pub is_registered: bool,
    pub found: T,
}

impl<T> Part<T> {
    pub fn as_ref(&self) -> Part<&T> {
        let Self { component, controller, is_registered, found } = self;
        Part { component: component.clone(), controller: controller.clone(), is_registered: *is_registered, found }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Part<U> {
        let Self { component, controller, is_registered, found } = self;
        Part { component, controller, is_registered, found: change(found) }
    }
}

impl<A, B> Part<(A, B)> {
    /// The same part twice, each with one half of what was found.
    pub fn unzip(self) -> (Part<A>, Part<B>) {
        let Self { component, controller, is_registered, found: (first, second) } = self;
        let part = Part { component: component.clone(), controller: controller.clone(), is_registered, found: first };
        (part, Part { component, controller, is_registered, found: second })
    }
}

/// The parts of each component.
pub fn by_component<T>(parts: &[Part<T>]) -> impl Iterator<Item = &[Part<T>]> {
    parts.chunk_by(|a, b| a.component == b.component)
}
