//! Which releases have the lines, messages and frames that this revision lacks.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::coverage::prints;
use super::frame::{declares, holder, is_built_from};
use crate::golang::GoFile;
use crate::manifest::lines::LineIndex;
use crate::model::{Checkout, Profile};
use crate::source::{ReleaseRange, SoughtCode, Unresolved, module_file};
use crate::supplied::log::{Caller, StackFrame};

/// Something in a log that tells builds apart.
#[derive(Clone, Copy)]
pub enum BuildClue<'l> {
    Line(&'l Caller, &'l str),
    Message(&'l str),
    Frame(&'l StackFrame),
}

#[derive(Default)]
pub struct FittingReleases {
    /// Those that agree with the most clues. Empty if none agrees with any.
    pub ranges: Vec<ReleaseRange>,
    /// Whether they have each clue on its very line.
    pub is_exact: bool,
}

/// What the releases say of some clues.
#[derive(Default)]
pub(super) struct ReleaseVerdict {
    pub fitting: FittingReleases,
    /// For each clue, whether any release has it, on whichever line.
    pub is_released: Vec<bool>,
}

/// Each clue has two bits: that a file has it, and that it is on the line named.
struct Clues<'c> {
    clues: &'c [BuildClue<'c>],
    profile: &'c Profile,
}

/// `sure` says of each clue whether it is known to be from this project, as opposed to a library.
pub(super) fn search(checkout: &Checkout, clues: &[BuildClue], sure: &[bool]) -> ReleaseVerdict {
    let repository = checkout.target.repository().ok();
    let sought = Clues { clues, profile: checkout.profile() };
    let releases = repository.map(|repository| repository.search_releases(&sought)).unwrap_or_default();

    let unread = releases.iter().filter(|(_, found)| found.is_none()).count();
    let gap = format!("{unread} of the releases were not searched for the log's lines: this clone lacks their files");
    checkout.note((unread > 0).then(|| Unresolved::new(module_file(), gap)));

    let found = releases.iter().map(|(_, found)| found.clone().unwrap_or_default()).collect_vec();
    let is_released = (0..clues.len()).map(|clue| found.iter().any(|bits| bits.contains(2 * clue))).collect_vec();
    let own = is_released.iter().zip(sure).filter(|(is_released, is_sure)| **is_released || **is_sure).count();

    let scores = found.iter().map(|bits| bits.count_ones(..)).collect_vec();
    let best = scores.iter().copied().max().unwrap_or_default();
    let is_best = scores.iter().map(|score| *score == best && best > 0);
    let ranges = ReleaseRange::covering(releases.iter().map(|(release, _)| release).zip(is_best));
    ReleaseVerdict { fitting: FittingReleases { ranges, is_exact: best == 2 * own }, is_released }
}

impl SoughtCode for Clues<'_> {
    fn may_be_in_folder(&self, name: &str) -> bool {
        let holds_no_code =
            ["vendor", "testdata", "generated", self.profile.docs_folder, self.profile.installs.chart_folder];
        !(name.starts_with('.') || holds_no_code.contains(&name) || self.profile.development_folders.contains(&name))
    }

    fn may_be_in_file(&self, path: &str) -> bool {
        let is_written = path.ends_with(".go") && !path.ends_with("_test.go") && !path.contains("generated");
        is_written && self.clues.iter().any(|clue| clue.may_be_in(path))
    }

    fn found_in(&self, path: &str, text: &str) -> FixedBitSet {
        let mut found = FixedBitSet::with_capacity(2 * self.clues.len());
        let mut file = None;

        for (index, clue) in self.clues.iter().enumerate() {
            if clue.may_be_in(path)
                && clue.may_be_in_text(text)
                && let Some(is_exact) = clue.is_on_its_line(file.get_or_insert_with(|| GoFile::new(text.to_owned())))
            {
                found.insert(2 * index);
                found.set(2 * index + 1, is_exact);
            }
        }
        found
    }
}

impl BuildClue<'_> {
    fn may_be_in(self, path: &str) -> bool {
        match self {
            Self::Line(caller, _) => caller.is_in(path),
            Self::Message(_) => true,
            Self::Frame(frame) => is_built_from(frame, path),
        }
    }

    /// Rules most files out for a message that may be in any: one that prints it has two neighbouring words of it.
    fn may_be_in_text(self, text: &str) -> bool {
        let Self::Message(message) = self else { return true };
        let words =
            message.split(|c: char| !c.is_alphabetic() && c != ' ').flat_map(|run| run.split(' ').tuple_windows());

        let mut pairs = words.filter(|(a, b): &(&str, &str)| !a.is_empty() && !b.is_empty()).take(4);
        pairs.any(|(a, b)| memchr::memmem::find(text.as_bytes(), format!("{a} {b}").as_bytes()).is_some())
    }

    /// `None` if the file does not have it at all.
    fn is_on_its_line(self, file: &GoFile) -> Option<bool> {
        match self {
            Self::Message(message) => file.strings().any(|(_, text)| prints(&text, message)).then_some(true),
            Self::Line(caller, message) => {
                let offsets = file.strings().filter(|(_, text)| prints(text, message)).map(|(offset, _)| offset);
                let lines = LineIndex::new(file.text());
                // The call may open on the line above its text.
                offsets.map(|offset| lines.line(file.text()[..offset].trim_end().len()) == caller.line).max()
            }
            Self::Frame(frame) if holder(file, frame).is_some() => Some(true),
            Self::Frame(frame) => file.outline().any(|part| declares(part, frame)).then_some(false),
        }
    }
}
