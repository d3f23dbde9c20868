//! The places of a message or a log, laid out for people.

use itertools::Itertools;

use super::{Located, Match, Tally, TraceSummary, Unmatched};
use crate::answer::Report;
use crate::answer::document::{Cell, Document};
use crate::model::code::message::Fit;
use crate::rules::Finding;
use crate::wording::{count, excerpt, folded_list};

impl Report for Located {
    fn describe(&self, document: &mut Document) {
        document.list(self.traces.iter().map(TraceSummary::sentence));
        if !self.see_also.is_empty() {
            document.text("This names a key or a field of API objects. For who writes and reads it:");
            document.code("sh", &self.see_also);
        } else if let Some(why) = self.why_nothing_matches() {
            document.text(why);
        }

        let columns = ["Level", "Lines", "Source", "Components", "Controllers", "Text"];
        document.table(&columns, self.matches.iter().map(Match::cells));

        if !self.unmatched.is_empty() {
            document.heading("Not from this revision's own code");
            document.table(&["Level", "Lines", "Header says", "First at"], self.unmatched.iter().map(Unmatched::cells));
        }
        document.findings(&self.findings);
    }

    fn findings(&self) -> Option<&[Finding]> {
        Some(&self.findings)
    }
}

impl Located {
    fn why_nothing_matches(&self) -> Option<String> {
        if !self.matches.is_empty() || !self.traces.is_empty() {
            return None;
        }

        Some(match &self.refused_flag {
            Some(flag) => format!(
                "The flag parser wrote this: the program has no `--{flag}`. `karmap verify --log` compares that with \
                this revision."
            ),
            None if !self.findings.is_empty() || self.unmatched.is_empty() => {
                "No text in this revision's own code matches. The message may come from a library or from another build."
                    .to_owned()
            }
            None => "No header names a place where this revision's own code logs its message. That comes from a library, \
                another program or another build; a message without its header is searched for by its text alone."
                .to_owned(),
        })
    }
}

impl TraceSummary {
    fn sentence(&self) -> String {
        let cause = self.cause.iter().map(|cause| format!(" for {}", excerpt(cause))).join("");
        let frames = count(self.frames, "frame");
        format!("The stack trace{cause} has {frames}, {} in this project's own code.", self.own_frames)
    }
}

impl Match {
    fn cells(&self) -> [Cell; 6] {
        let fit = match self.kind {
            Fit::Whole => "",
            Fit::Part => "in part: ",
            Fit::Use => "uses ",
            Fit::Cut => "cut from ",
            Fit::Frame => "in ",
        };

        [
            Cell::text(self.tally.as_ref().map_or("", |tally| tally.severity)),
            Cell::text(self.tally.iter().map(|tally| tally.count).join("")),
            Cell::at(&self.at),
            Cell::text(self.short_components.join(", ")),
            Cell::text(folded_list(self.controllers.iter().map(|owner| &owner.name), 3)),
            Cell::text(format!("{fit}{}", excerpt(&self.text))),
        ]
    }
}

impl Unmatched {
    fn cells(&self) -> [Cell; 4] {
        let Self { caller, tally: Tally { severity, count, input } } = self;
        [severity.to_string(), count.to_string(), format!("`{caller}`"), format!("`{input}`")].map(Cell::Text)
    }
}
