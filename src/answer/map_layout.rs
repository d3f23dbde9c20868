//! Maps, laid out for people: the answer first, then the most useful rows. The maps of one thing in several
//! components are shown as one.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::Report;
use super::document::{Cell, Document};
use super::map::{Map, MapItem, MapKind, Maps, Reach, Role};
use super::test_commands::TestCommands;
use super::uses::Uses;
use crate::wording::{and_list, folded_list};

/// The rows of a terminal that a map may take.
const HEIGHT: usize = 100;
/// How many controllers a line of the summary names.
const NAMES_IN_SUMMARY: usize = 6;

/// The maps of one thing.
struct MapGroup<'m> {
    whole: &'m Maps,
    maps: Vec<&'m Map>,
}

pub struct MapSection {
    /// Gives it its place among the others.
    pub role: Role,
    pub heading: &'static str,
    pub rows: Vec<Vec<Cell>>,
}

impl Report for Maps {
    fn describe(&self, document: &mut Document) {
        document.height = Some(HEIGHT);
        document.script = Some(tests_of(&self.maps).script());

        let names = self.maps.iter().map(|map| &map.name).unique().collect_vec();
        if names.len() > 1 {
            document.text(format!("{} maps: {}.", names.len(), and_list(names.iter().map(|name| format!("`{name}`")))));
        }

        for name in names {
            MapGroup { whole: self, maps: self.maps.iter().filter(|map| map.name == *name).collect() }
                .describe(document);
        }
    }
}

fn tests_of<'m>(maps: impl IntoIterator<Item = &'m Map>) -> TestCommands {
    let mut all = TestCommands::default();
    maps.into_iter().for_each(|map| all.add_all(&map.tests));
    all
}

pub(super) fn title(kind: MapKind, maps: &[&Map]) -> String {
    match and_list(maps.iter().filter_map(|map| map.component.as_ref())) {
        components if components.is_empty() => format!("{kind} `{}`", maps[0].name),
        components => format!("{kind} `{}` in {components}", maps[0].name),
    }
}

/// The sections that come before the test commands, and the first after them. Others follow in the order of their roles.
fn leading_roles(kind: MapKind) -> Option<[&'static [Role]; 2]> {
    use Role::*;
    Some(match kind {
        MapKind::Controller => [&[Code, Registration, Watch, Writes, Flag, Gate], &[Reconciler, Metric, Event, Index]],
        MapKind::Flag => [&[Use, Flag, Validation, Manifest, Docs], &[Option, Guard, UnitTest]],
        MapKind::Gate => [&[Effect, Read, Definition, Manifest], &[]],
        MapKind::Field | MapKind::Key(_) => [&[Use, Definition, Woken, Defaulting, Validation, Copy], &[]],
        MapKind::Webhook => [&[Handler, Code, Registration, Manifest], &[]],
        MapKind::Metric => [&[Writer, Definition, Registration], &[]],
        // These follow the way of a request or a binding.
        MapKind::Scheduler | MapKind::SchedulerPlugin | MapKind::SearchBoundary | MapKind::SearchStorage => {
            return None;
        }
    })
}

fn rank_among(roles: &[Role], section: &MapSection) -> usize {
    roles.iter().position(|role| role.heading() == section.role.heading()).unwrap_or(usize::MAX)
}

impl<'m> MapGroup<'m> {
    fn describe(&self, document: &mut Document) {
        let Maps { kind, uses, .. } = self.whole;
        document.title(title(*kind, &self.maps));
        self.describe_summary(document);
        self.maps.iter().for_each(|map| document.graph(map.graph(*kind, uses.as_ref())));

        let mut first = uses.iter().flat_map(Uses::sections).chain(self.sections()).collect_vec();
        let mut rest = Vec::new();
        if let Some([before, after]) = leading_roles(*kind) {
            rest = first.extract_if(.., |section| rank_among(before, section) == usize::MAX).collect();
            first.sort_by_key(|section| rank_among(before, section));
            rest.sort_by_key(|section| (rank_among(after, section), section.role));
        }

        first.into_iter().for_each(|section| document.section(section.heading, &[], section.rows));
        self.describe_commands(document);
        rest.into_iter().for_each(|section| document.section(section.heading, &[], section.rows));
        document.section("Controllers", &[], self.reach_rows());
    }

    /// Each distinct thing that the maps have, with the maps that have it.
    fn holders<T: Eq + Hash, I: IntoIterator<Item = T>>(&self, of: impl Fn(&'m Map) -> I) -> IndexMap<T, Vec<&'m Map>> {
        let mut all: IndexMap<T, Vec<_>> = IndexMap::new();
        for map in &self.maps {
            of(map).into_iter().for_each(|thing| all.entry(thing).or_default().push(*map));
        }
        all
    }

    /// Marked, unless every map has it.
    fn cell(&self, holders: &[&Map], text: &str) -> Cell {
        let components = holders.iter().map(|map| &map.short_component).unique().collect_vec();
        match components.len() < self.maps.len() {
            true => Cell::OnlyIn { components: components.iter().join(", "), text: text.to_owned() },
            false => Cell::text(text),
        }
    }

    fn describe_summary(&self, document: &mut Document) {
        let mut rows = Vec::new();
        for (line, holders) in self.holders(|map| &map.summary) {
            rows.push((line.term, line.at.as_ref().map_or_else(|| self.cell(&holders, &line.text), Cell::at)));
        }
        for (words, holders) in self.holders(|map| map.reach.as_ref().map(reach_words)) {
            rows.push(("Reaches", self.cell(&holders, &words)));
        }

        let differing = self.whole.differences.iter().map(|found| found.item.role.heading().to_lowercase());
        rows.extend(
            Some(differing.unique().join(", "))
                .filter(|text| !text.is_empty())
                .map(|text| ("Differs in", Cell::Text(text))),
        );
        rows.extend(self.holders(|map| &map.notes).iter().map(|(note, holders)| ("Note", self.cell(holders, note))));

        // A term is written once, over all its lines.
        let terms = rows.iter().map(|(term, _)| *term).unique().collect_vec();
        let lines = terms.into_iter().flat_map(|term| {
            let cells = rows.iter().filter(move |(own, _)| *own == term).map(|(_, cell)| cell.clone());
            cells
                .enumerate()
                .map(move |(index, cell)| [Cell::Term(if index == 0 { term } else { "" }.to_owned()), cell])
        });
        document.table(&[], lines);
    }

    fn reach_rows(&self) -> Vec<Vec<Cell>> {
        let mut rows = Vec::new();
        for (map, reach) in self.maps.iter().filter_map(|map| Some((map, map.reach.as_ref()?))) {
            for (verb, names) in [("reaches", &reach.reaches), ("does not reach", &reach.does_not_reach)] {
                rows.extend(
                    (!names.is_empty()).then(|| vec![self.cell(&[map], &format!("{verb} {}", names.join(", ")))]),
                );
            }
        }
        rows
    }

    fn describe_commands(&self, document: &mut Document) {
        let tests = tests_of(self.maps.iter().copied());
        let commands = [tests.short_for_tests(), tests.short_for_specs()].concat();
        if !commands.is_empty() {
            document.heading("Test commands");
            document.code("sh", commands);
        }
    }

    fn sections(&self) -> Vec<MapSection> {
        let items = self.holders(|map| &map.items).into_iter().sorted_by_key(|(item, _)| item.role).collect_vec();
        let by_heading = items.chunk_by(|(a, _), (b, _)| a.role.heading() == b.role.heading());

        let sections = by_heading.map(|items| {
            let role = items[0].0.role;
            MapSection { role, heading: role.heading(), rows: self.rows(items) }
        });
        sections.collect()
    }

    /// One row for each place. What the first component has at another place comes last, and so is cut first.
    fn rows(&self, items: &[(&MapItem, Vec<&Map>)]) -> Vec<Vec<Cell>> {
        let mut rows: IndexMap<_, (Vec<&str>, &[&Map])> = IndexMap::new();
        for (item, holders) in items {
            let is_common = self.maps.iter().map(|map| map.count_like(item)).all_equal();
            let is_repeat = is_common && !self.maps[0].items.contains(item);

            let holders = if is_common && !is_repeat { &self.maps } else { holders };
            let components = holders.iter().map(|map| &map.short_component).join(", ");
            rows.entry((is_repeat, &item.at, components)).or_insert((Vec::new(), holders)).0.push(&item.label);
        }

        // What the components say differently of one place stands together.
        let places: IndexSet<_> = items.iter().map(|(item, _)| &item.at).collect();
        let ordered = rows.into_iter().sorted_by_key(|((is_repeat, at, _), _)| (*is_repeat, places.get_index_of(at)));
        let cells = ordered.map(|((is_repeat, at, components), (labels, holders))| match is_repeat {
            true => vec![Cell::at(at), Cell::text(format!("{} (in {components})", labels.join("; ")))],
            false => vec![Cell::at(at), self.cell(holders, &labels.join("; "))],
        });
        cells.collect()
    }
}

/// The shorter of the two lists says the same.
fn reach_words(Reach { reaches, does_not_reach }: &Reach) -> String {
    match (reaches.len(), does_not_reach.len()) {
        (0, _) => "no controller".to_owned(),
        (_, 0) => "every controller".to_owned(),
        (some, others) if some > others.max(NAMES_IN_SUMMARY) => {
            format!("every controller but {}", folded_list(does_not_reach, NAMES_IN_SUMMARY))
        }
        _ => folded_list(reaches, NAMES_IN_SUMMARY),
    }
}
