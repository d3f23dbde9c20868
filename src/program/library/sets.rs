//! `k8s.io/apimachinery/pkg/util/sets`. A set is a map without values.

use itertools::Itertools;

use super::SETS;
use crate::program::{Item, Machine, Shape, Term, Type, Value};

const SET: Type = Type::Library(&(SETS, "Set"));

pub fn evaluate<'a>(machine: &mut Machine<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    let args = term.args?;
    Some(match (term.receiver, term.name) {
        (None, "New" | "NewString") => {
            let set = machine.new_map([]).typed(SET);
            insert_arguments(machine, set, term)
        }
        (None, "KeySet" | "StringKeySet") => {
            let entries = machine.content(term.arg(0));
            let arena = machine.arena;
            let keys = entries.as_items()?.iter().map(|entry| &*arena.alloc(Item { value: Value::NIL, ..**entry }));
            machine.new_map(keys).typed(SET).certain_if(entries.is_certain)
        }
        (None, "List") => members(machine, term.arg(0))?,
        (Some(set), "List" | "UnsortedList") => members(machine, set)?,
        (Some(set), "Insert") => insert_arguments(machine, set, term),
        (Some(set), "Delete") => {
            args.iter().for_each(|member| machine.remove(set, Some(*member)));
            set
        }
        (Some(set), "Has") => machine.look_up(set, term.arg(0)).1,
        (Some(set), "Len") => machine.length(set),
        _ => return None,
    })
}

fn members<'a>(machine: &Machine<'a>, set: Value<'a>) -> Option<Value<'a>> {
    let content = machine.content(set);
    let member = |item: &&'a Item<'a>| Some(&*machine.arena.alloc(Item { key: None, value: *item.key?, ..**item }));
    let Shape::Items(items) = content.shape else { return None };
    let sorted = items.iter().filter_map(member).sorted_by_key(|item| item.value.as_str());
    let is_in_order = items.iter().all(|item| item.is_open || item.key.is_some_and(|key| key.as_str().is_some()));
    Some(Value::from_items(machine.arena, sorted).derived_from(machine.arena, &[content]).certain_if(is_in_order))
}

fn insert_arguments<'a>(machine: &mut Machine<'a>, set: Value<'a>, term: &Term<'a>) -> Value<'a> {
    for member in term.args.unwrap_or_default() {
        let site = member.as_text().map_or(term.site, |text| text.site);
        // An uncertain one was spread from a list that may lack it, or have any number of others.
        match member.shape {
            _ if member.is_certain || machine.is_running() => machine.insert(set, *member, Value::NIL, site),
            Shape::Unknown | Shape::Foreign(_) => machine.leave_open(set, *member, site),
            _ => machine.at_any_time(|machine| machine.insert(set, *member, Value::NIL, site)),
        }
    }
    set
}
