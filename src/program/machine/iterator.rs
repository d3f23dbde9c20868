//! `range` over a function. The loop's frame waits here, and is taken up again whenever the function yields.

use super::repeat::RangeLoop;
use super::{At, Frame, Machine};
use crate::program::{Guard, Shape, Value};

#[derive(Clone, Default)]
pub struct Loops<'a> {
    started: u32,
    waiting: Vec<(u32, RangeLoop<'a>, Frame<'a>)>,
}

impl<'a> Machine<'a> {
    pub(super) fn range_over_function(&mut self, frame: &mut Frame<'a>, range: RangeLoop<'a>, function: Value<'a>) {
        self.loops.started += 1;
        let (id, at, source) = (self.loops.started, frame.at(range.over), frame.source(range.over));
        let placeholder = Frame::new(self.arena, frame.symbol, frame.start);
        self.loops.waiting.push((id, range, std::mem::replace(frame, placeholder)));

        self.apply_as(source, at, function, &[Value::new(Shape::Yield(id))]);
        if let Some((_, resumed)) = self.take_loop(id) {
            *frame = resumed;
        }
    }

    /// Runs one round. A `break` or `return` goes straight to its target, so the function is never told to stop.
    pub(super) fn yield_to(&mut self, id: u32, at: At<'a>, values: &[Value<'a>]) -> Value<'a> {
        let Some((range, mut frame)) = self.take_loop(id) else { return Value::UNKNOWN };

        // The round runs under the conditions of the loop, and under those of the yield.
        let outer = frame.guards;
        for guard in Guard::within(at.context.guards, outer) {
            frame.guards = Some(self.arena.alloc(Guard { outer: frame.guards, ..*guard }));
        }
        let value = |index: usize| values.get(index).copied().unwrap_or(Value::UNKNOWN);
        self.round(&mut frame, range, value(0), value(1));
        frame.guards = outer;

        self.loops.waiting.push((id, range, frame));
        Value::new(Shape::Bool(true))
    }

    fn take_loop(&mut self, id: u32) -> Option<(RangeLoop<'a>, Frame<'a>)> {
        let position = self.loops.waiting.iter().rposition(|(waiting, ..)| *waiting == id)?;
        let (_, range, frame) = self.loops.waiting.remove(position);
        Some((range, frame))
    }
}
