//! Variables, with a journal of writes so that both ways of a branch can be run from the same state.

use bumpalo::Bump;
use itertools::Itertools;

use super::value::{Item, Shape, Value};

pub type CellId = u32;

/// Lists the slices whose elements were overwritten, each with what it has become.
pub const OVERWRITTEN: CellId = 1;

/// A variable, or a part of one.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Place<'a> {
    pub cell: CellId,
    pub path: &'a [PathSegment<'a>],
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum PathSegment<'a> {
    Field(&'a str),
    Element(usize),
}

impl<'a> Place<'a> {
    pub fn whole(cell: CellId) -> Self {
        Self { cell, path: &[] }
    }

    pub fn then(self, arena: &'a Bump, hop: PathSegment<'a>) -> Self {
        Self {
            path: arena.alloc_slice_fill_with(self.path.len() + 1, |index| *self.path.get(index).unwrap_or(&hop)),
            ..self
        }
    }

    pub fn field_names(self) -> impl Iterator<Item = &'a str> {
        self.path.iter().filter_map(|hop| if let PathSegment::Field(name) = hop { Some(*name) } else { None })
    }
}

/// A moment to which the heap can return.
#[derive(Clone, Copy)]
pub struct Mark {
    writes: usize,
    size: CellId,
}

/// The cells written since a mark, as one path left them.
#[derive(Clone)]
pub struct Changes<'a> {
    /// Sorted by cell.
    written: Vec<(CellId, Value<'a>)>,
    /// Cells from here on that it did not write are not known to that path.
    size: CellId,
}

impl Changes<'_> {
    /// For a path that began at `mark`, and so cannot see what another path allocated since.
    pub(super) fn forked_at(self, mark: Mark) -> Self {
        Self { size: mark.size, ..self }
    }
}

#[derive(Clone)]
pub struct Heap<'a> {
    arena: &'a Bump,
    cells: Vec<Value<'a>>,
    /// Each write, with the value that it replaced.
    journal: Vec<(CellId, Value<'a>)>,
}

impl<'a> Heap<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        // Cell 0 stands for a variable whose declaration was not run. The other is `OVERWRITTEN`.
        Self { arena, cells: vec![Value::UNKNOWN, Value::NIL], journal: Vec::new() }
    }

    /// The variables as they stand, without their past.
    pub fn detached_copy<'b>(&self, arena: &'b Bump) -> Heap<'b>
    where
        'a: 'b,
    {
        Heap { arena, cells: self.cells.clone(), journal: Vec::new() }
    }

    pub fn size(&self) -> CellId {
        self.cells.len() as CellId
    }

    pub fn cells(&self) -> &[Value<'a>] {
        &self.cells
    }

    pub(super) fn allocate(&mut self, value: Value<'a>) -> CellId {
        self.cells.push(value);
        self.size() - 1
    }

    pub fn read(&self, place: Place<'a>) -> Value<'a> {
        place
            .path
            .iter()
            .fold(self.cells[place.cell as usize], |whole, hop| part(whole, *hop).part_of(self.arena, whole))
    }

    /// Replaces what is at `place` by a function of it.
    pub fn update(&mut self, place: Place<'a>, change: &mut dyn FnMut(Value<'a>) -> Value<'a>) {
        if place.cell != 0 {
            self.set(place.cell, with_part(self.arena, self.cells[place.cell as usize], place.path, change));
        }
    }

    fn set(&mut self, cell: CellId, value: Value<'a>) {
        self.journal.push((cell, std::mem::replace(&mut self.cells[cell as usize], value)));
    }

    pub fn mark(&self) -> Mark {
        Mark { writes: self.journal.len(), size: self.size() }
    }

    pub(super) fn undo(&mut self, mark: Mark) {
        for (cell, replaced) in self.journal.drain(mark.writes..).rev() {
            self.cells[cell as usize] = replaced;
        }
    }

    /// Makes the writes since `mark` outlast any later undoing.
    pub fn keep(&mut self, mark: Mark) {
        self.journal.truncate(mark.writes);
    }

    /// The same for only the cells that were allocated since `mark`.
    pub(super) fn keep_new(&mut self, mark: Mark) {
        let since = self.journal.split_off(mark.writes);
        self.journal.extend(since.into_iter().filter(|(cell, _)| *cell < mark.size));
    }

    /// Sorted.
    pub(super) fn written_since(&self, mark: Mark) -> impl Iterator<Item = CellId> + use<> {
        self.journal[mark.writes..].iter().map(|(cell, _)| *cell).sorted_unstable().dedup()
    }

    pub fn changes(&self, since: Mark) -> Changes<'a> {
        let cells = self.written_since(since);
        Changes { written: cells.map(|cell| (cell, self.cells[cell as usize])).collect(), size: self.size() }
    }

    /// Returns to `mark`, and then to the state that stands for any of `paths`. Where their values have nothing in
    /// common, `refine` may know better: it is given the value on each path.
    pub fn merge<'c>(
        &mut self,
        mark: Mark,
        paths: impl Iterator<Item = &'c Changes<'a>> + Clone,
        refine: Option<Refine<'_, 'a>>,
    ) where
        'a: 'c,
    {
        self.undo(mark);

        for cell in paths.clone().map(|path| path.written.iter().map(|(cell, _)| *cell)).kmerge().dedup() {
            let on_path = |path: &Changes<'a>| self.value_after(path, cell);
            let joined = paths.clone().filter_map(on_path).tree_reduce(|a, b| a.join(self.arena, b));
            let mut joined = joined.unwrap_or(Value::UNKNOWN);

            if let (Some(refine), Shape::Unknown) = (refine, joined.shape)
                && let Some(values) = paths.clone().map(on_path).collect::<Option<Vec<_>>>()
            {
                joined = refine(joined, &values);
            }
            self.set(cell, joined);
        }
    }

    /// What `cell` held at the end of a path that began from the present state. `None` if that path did not have it.
    fn value_after(&self, path: &Changes<'a>, cell: CellId) -> Option<Value<'a>> {
        match path.written.binary_search_by_key(&cell, |(cell, _)| *cell) {
            Ok(index) => Some(path.written[index].1),
            Err(_) => (cell < path.size).then(|| self.cells[cell as usize]),
        }
    }
}

pub type Refine<'r, 'a> = &'r dyn Fn(Value<'a>, &[Value<'a>]) -> Value<'a>;

fn part<'a>(whole: Value<'a>, hop: PathSegment<'a>) -> Value<'a> {
    match (whole.shape, hop) {
        (Shape::Struct(_) | Shape::Zero, PathSegment::Field(name)) => whole.field(name).unwrap_or(Value::NIL),
        (Shape::Items(items), PathSegment::Element(index)) => {
            items.get(index).map_or(Value::UNKNOWN, |item| item.value)
        }
        _ => Value::UNKNOWN,
    }
}

fn with_part<'a>(
    arena: &'a Bump,
    whole: Value<'a>,
    path: &[PathSegment<'a>],
    change: &mut dyn FnMut(Value<'a>) -> Value<'a>,
) -> Value<'a> {
    let Some((&hop, rest)) = path.split_first() else { return change(whole) };

    let shape = match (whole.shape, hop) {
        (Shape::OneOf(all), _) => Shape::one_of(arena, all.iter().map(|one| with_part(arena, **one, path, change))),
        (Shape::Items(items), PathSegment::Element(index)) if index < items.len() => {
            let items = arena.alloc_slice_copy(items);
            items[index] =
                arena.alloc(Item { value: with_part(arena, items[index].value, rest, change), ..*items[index] });
            Shape::Items(items)
        }
        (Shape::Struct(_) | Shape::Zero, PathSegment::Field(name)) => {
            let changed = (name, with_part(arena, part(whole, hop), rest, change));
            let fields = whole.fields();
            let index = fields.iter().position(|(field, _)| *field == name).unwrap_or(fields.len());
            Shape::Struct(arena.alloc_slice_fill_with(fields.len().max(index + 1), |at| {
                if at == index { changed } else { fields[at] }
            }))
        }
        _ => whole.shape,
    };
    Value { shape, ..whole }
}
