//! The test code that reads a changed file, or walks a folder around it.

use itertools::Itertools;

use super::embedding::takes_in;
use super::{Change, enclosing_folders, is_go_file, is_vendored};
use crate::golang::ExprKind;
use crate::model::Checkout;
use crate::model::facts::DeclarationId;
use crate::program::{Symbol, Unit};

/// The declarations of test files that spell out such a path. `go test` runs in the package's folder, so the paths are
/// taken from there. Only the packages around the file are looked at.
pub(super) fn file_readers(head: &Checkout, change: &Change) -> Vec<DeclarationId> {
    let paths = change.other_files.iter().map(|(path, _)| path);
    let data_files =
        paths.filter(|path| !is_vendored(path) && (!is_go_file(path) || path.as_str().contains("/testdata/")));
    let in_folders = data_files
        .flat_map(|path| enclosing_folders(path).map(move |folder| (folder, &path.as_str()[folder.len() + 1..])));

    let mut readers = Vec::new();
    for (folder, files) in in_folders.into_group_map().into_iter().sorted() {
        let units = head.program.package(folder).test_units(head.program);
        readers.extend(units.flat_map(|unit| naming(unit, &files)).map(DeclarationId::of));
    }
    readers
}

/// The declarations with a text that names one of `files`, or a folder or pattern that has one.
fn naming<'a>(unit: Unit<'a>, files: &[&str]) -> Vec<Symbol<'a>> {
    let starts = files.iter().filter_map(|file| file.split('/').next()).unique().collect_vec();
    let candidates = unit.symbols_where(|text| starts.iter().any(|start| text.contains(start)));

    let mut found = Vec::new();
    for symbol in candidates {
        symbol.decl.walk(&mut |expr| {
            if matches!(&expr.kind, ExprKind::Str(text) if files.iter().any(|file| takes_in(text, file))) {
                found.push(symbol);
            }
            true
        });
    }
    found.dedup();
    found
}
