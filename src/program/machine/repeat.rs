//! Loops.

use super::control::Jump;
use super::{Frame, Machine};
use crate::golang::{Expr, Stmt, Target};
use crate::program::{Form, Shape, Value};

/// A loop that is still going after this many rounds is taken to be of unknown length.
const ROUND_LIMIT: usize = 256;

impl<'a> Machine<'a> {
    pub(super) fn for_loop(
        &mut self,
        frame: &mut Frame<'a>,
        label: Option<&'a str>,
        condition: Option<&'a Expr>,
        update: &'a [Stmt],
        body: &'a [Stmt],
    ) {
        let round = |this: &mut Self, frame: &mut Frame<'a>| {
            this.jump_target(frame, Jump::Continue, label, |this, frame| this.block(frame, body));
            this.block(frame, update);
        };
        self.jump_target(frame, Jump::Break, label, |this, frame| {
            let Some(condition) = condition else { return this.some_rounds(frame, round) };
            for _ in 0..ROUND_LIMIT {
                if this.is_running() {
                    break;
                }
                match this.eval(frame, condition).decided() {
                    _ if this.is_dead => return,
                    Some(true) => round(this, frame),
                    Some(false) => return,
                    None => break,
                }
            }
            this.some_rounds(frame, |this, frame| {
                let test = this.eval(frame, condition);
                this.branch(frame, condition, test, &mut |this, frame, holds| {
                    if holds {
                        round(this, frame)
                    }
                });
            });
        });
    }

    /// Stands for any number of rounds, none included.
    fn some_rounds(&mut self, frame: &mut Frame<'a>, round: impl Fn(&mut Self, &mut Frame<'a>)) {
        self.optionally(frame, |this, frame| this.in_running_mode(|this| round(this, frame)));
    }

    fn optionally(&mut self, frame: &mut Frame<'a>, run: impl Fn(&mut Self, &mut Frame<'a>)) {
        self.fork(frame, 2, &mut |this, frame, arm| {
            if arm == 0 {
                run(this, frame)
            }
        });
    }

    pub(super) fn range_loop(
        &mut self,
        frame: &mut Frame<'a>,
        label: Option<&'a str>,
        targets: &'a [Target],
        over: &'a Expr,
        body: &'a [Stmt],
    ) {
        let collection = self.eval(frame, over);
        let (arena, content) = (self.arena, self.content(collection));
        self.note_condition(frame, over, content.trail);
        let (key_type, element_type) = self.names.element_types(collection.ty);
        let round = |this: &mut Self, frame: &mut Frame<'a>, key: Value<'a>, element: Value<'a>| {
            for (target, value) in targets.iter().zip([key.declared_as(key_type), element.declared_as(element_type)]) {
                this.store(frame, target, value, None);
            }
            this.jump_target(frame, Jump::Continue, label, |this, frame| this.block(frame, body));
        };
        self.jump_target(frame, Jump::Break, label, |this, frame| {
            if collection.function().is_some() {
                this.perhaps(|this| _ = this.apply(frame.at(over), collection, &[Value::NIL]));
            }
            let items = content.as_items().unwrap_or_default();
            let mut positions_are_known = content.is_certain;
            for (index, item) in items.iter().enumerate() {
                let position = Value::of(if positions_are_known { Shape::Int(index as i64) } else { Shape::Unknown });
                let key = item.key.map_or(position, |key| key.certain_if(content.is_certain));
                let visit = |this: &mut Self, frame: &mut Frame<'a>| {
                    round(this, frame, key, item.value.part_of(arena, content))
                };
                match item.is_sure && content.is_certain {
                    _ if this.is_dead => return,
                    true => visit(this, frame),
                    false => this.optionally(frame, |this, frame| {
                        if !item.is_sure {
                            this.guard(frame, over, Value::UNKNOWN, true);
                        }
                        visit(this, frame);
                    }),
                }
                positions_are_known &= item.is_sure;
            }
            // Known items are uncertain values here, so they already take every way that a further one could.
            if content.as_items().is_none() || items.is_empty() && !content.is_certain {
                let shape = if content.term().is_some() { content.shape } else { Shape::Unknown };
                let element = Value::of(shape).derived_from(arena, &[content]);
                let is_channel = matches!(this.names.underlying(collection.ty), Form::Channel(_));
                this.some_rounds(frame, |this, frame| {
                    round(this, frame, if is_channel { element } else { Value::UNKNOWN }, element)
                });
            }
        });
    }
}
