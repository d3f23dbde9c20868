//! The source around the citations of a document.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Error;
use super::document::Document;
use crate::model::Target;
use crate::source::{Citation, RepoPath};
use crate::wording::count;

const LINES_BEFORE: usize = 3;
const LINES: usize = 12;
/// In characters. Only generated files have longer lines.
const LONGEST_LINE: usize = 10_000;

/// A line that several places show is kept once.
#[derive(Default)]
pub struct Excerpts {
    /// The numbers of the first and the last line that are shown for each place.
    pub ranges: BTreeMap<Citation, [usize; 2]>,
    pub lines: BTreeMap<RepoPath, BTreeMap<usize, String>>,
}

impl Excerpts {
    pub fn read(target: &Target, document: &Document) -> Result<Self, Error> {
        let snapshot = target.open()?.with_overlay(document.patched.clone());

        let mut excerpts = Self::default();
        for (path, places) in document.citations().into_iter().into_group_map_by(|at| at.path()) {
            if let Some(text) = snapshot.read(path) {
                let lines = text.lines().collect_vec();
                places.into_iter().for_each(|at| excerpts.add(at, &lines));
            }
        }
        Ok(excerpts)
    }

    fn add(&mut self, at: &Citation, lines: &[&str]) {
        let first = (at.line().unwrap_or(1) as usize).saturating_sub(LINES_BEFORE).max(1);
        let last = (first + LINES - 1).min(lines.len());
        self.ranges.insert(at.clone(), [first, last]);

        let kept = self.lines.entry(at.path().clone()).or_default();
        for number in first..=last {
            kept.entry(number).or_insert_with(|| bounded(lines[number - 1]));
        }
    }
}

fn bounded(line: &str) -> String {
    match line.chars().count().saturating_sub(LONGEST_LINE) {
        0 => line.to_owned(),
        lost => format!("{line:.LONGEST_LINE$} … [karmap cut {} here]", count(lost, "character")),
    }
}
