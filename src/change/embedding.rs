//! A file that `//go:embed` takes in changes the variable below that line.

use itertools::Itertools;

use super::{Change, ChangedDeclaration, Edit, enclosing_folders, is_vendored};
use crate::model::Checkout;
use crate::program::{Symbol, Unit};

impl Change {
    pub(super) fn add_embedding_variables(&mut self, head: &Checkout, edit: Edit) {
        let mut variables = Vec::new();
        for (path, _) in self.other_files.iter().filter(|(path, _)| !is_vendored(path)) {
            for folder in enclosing_folders(path).rev() {
                let relative = &path.as_str()[folder.len() + 1..];
                variables.extend(head.program.package(folder).units().flat_map(|unit| embedding(unit, relative)));
            }
        }

        let changed = variables.into_iter().unique().map(|symbol| ChangedDeclaration::new(self.profile, symbol, edit));
        self.declarations.extend(changed);
    }
}

/// The variables of a Go file that take in the file at this path from its folder.
fn embedding<'a>(unit: Unit<'a>, path: &str) -> Vec<Symbol<'a>> {
    let mut variables = Vec::new();
    for (line, number) in unit.file.go.text().lines().zip(1..) {
        let Some(patterns) = line.trim().strip_prefix("//go:embed ") else { continue };
        if patterns.split_whitespace().any(|pattern| takes_in(pattern, path)) {
            variables.extend(unit.symbols_where(|_| true).find(|symbol| symbol.decl.line > number));
        }
    }
    variables
}

/// Whether a pattern matches the file at `path`, or a folder around it. A `*` stops at a slash, as in Go.
pub(super) fn takes_in(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_matches(['"', '`']).trim_start_matches("all:").trim_start_matches("./");
    let Ok(glob) = glob::Pattern::new(pattern.trim_end_matches('/')) else { return false };

    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let mut ends = path.match_indices('/').map(|(slash, _)| slash).chain([path.len()]);
    ends.any(|end| glob.matches_with(&path[..end], options))
}
