//! The example programs that a change is about.

use super::{AlteredFunctions, Change};
use crate::model::Checkout;
use crate::model::code::imports::dependencies;

/// Those that link a package which changed, or uses a changed field, and which no real binary links. A change to shared
/// code is not about them.
pub(super) fn changed_examples(head: &Checkout, change: &Change, altered: &AlteredFunctions) -> Vec<String> {
    let (profile, mut left) = (head.profile(), &change.packages() | &altered.folders_using_fields);
    left.retain(|folder| !folder.starts_with("vendor/"));
    for binary in profile.binaries(head.snapshot()).iter().filter(|binary| !(profile.is_example)(&binary.name)) {
        if !left.is_empty() {
            left = &left - &binary.linked(head.program);
        }
    }
    if left.is_empty() {
        return Vec::new();
    }

    let linking =
        examples(head).into_iter().filter(|(_, folder)| !dependencies(head.program, [&**folder]).is_disjoint(&left));
    linking.map(|(name, _)| name).collect()
}

/// The name and the folder of each. One outside the folders of commands goes by its folder.
fn examples(head: &Checkout) -> Vec<(String, String)> {
    let profile = head.profile();
    let commands = profile.binaries(head.snapshot()).into_iter().filter(|binary| (profile.is_example)(&binary.name));

    let folders = head.program.folders_from(profile.example_folder).into_iter();
    let programs = folders.filter(|folder| head.program.package(folder).name() == Some("main"));
    commands.map(|binary| (binary.name, binary.folder)).chain(programs.map(|folder| (folder.clone(), folder))).collect()
}
