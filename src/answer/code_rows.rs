//! The rows of a map that list functions.

use itertools::Itertools;

use super::map::{MapBuilder, Role};
use crate::model::facts::Declared;
use crate::wording::folded_list;

impl MapBuilder {
    /// One row for each file, or for each function if the map `is_full`.
    pub fn add_functions<'f>(&mut self, role: Role, functions: impl IntoIterator<Item = &'f Declared>, is_full: bool) {
        let functions = functions.into_iter().sorted_by_key(|function| &function.at).collect_vec();

        if is_full {
            return functions.iter().for_each(|one| self.cite(role, one.at.clone(), format!("`{}`", one.local_name())));
        }
        for file in functions.chunk_by(|a, b| a.at.path() == b.at.path()) {
            // Its own functions are those that people come to edit.
            let limit = if role == Role::Code { usize::MAX } else { 4 };
            let names = folded_list(file.iter().map(|function| format!("`{}`", function.name())), limit);
            self.cite(role, file[0].at.clone(), names);
        }
    }
}
