//! The models that are written in Go, in `go/`, and run by the machine like any other code.
//!
//! They say what a library's function does to the values that the machine follows, in the simplest way. They are
//! never compiled. A `yield` returns only to go on, so they do not test what it says.

use std::sync::OnceLock;

use super::SETS;
use crate::program::{Package, Symbol};

const SOURCES: [(&str, &str); 10] = [
    ("cmp", include_str!("go/cmp.go")),
    ("iter", include_str!("go/iter.go")),
    ("maps", include_str!("go/maps.go")),
    ("slices", include_str!("go/slices.go")),
    ("strings", include_str!("go/strings.go")),
    ("sync", include_str!("go/sync.go")),
    ("sync/atomic", include_str!("go/atomic.go")),
    ("golang.org/x/sync/errgroup", include_str!("go/errgroup.go")),
    ("k8s.io/utils/ptr", include_str!("go/ptr.go")),
    (SETS, include_str!("go/sets.go")),
];

static PACKAGES: [OnceLock<Package>; SOURCES.len()] = [const { OnceLock::new() }; SOURCES.len()];

/// The model of a library's function or type, if it has one in Go.
pub fn in_go(package: &str, name: &str) -> Option<Symbol<'static>> {
    let position = SOURCES.iter().position(|(path, _)| *path == package)?;
    PACKAGES[position].get_or_init(|| Package::model(package, SOURCES[position].1)).find("", name)
}

#[cfg(test)]
mod tests {
    use crate::golang::GoFile;

    #[test]
    fn every_model_parses() {
        for (package, text) in super::SOURCES {
            let file = GoFile::new(text.to_owned());
            assert!(file.decls().count() > 0 && file.errors().is_empty(), "{package}: {:?}", file.errors());
        }
    }
}
