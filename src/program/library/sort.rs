//! Sorting, from `slices` and `sort`.

use crate::program::{At, Item, Machine, Shape, Term, Value};

/// How two elements are compared.
#[derive(Clone, Copy)]
enum Order<'a> {
    Natural,
    /// By a function of two elements that gives a number.
    Compared(Value<'a>),
    /// By a function of two positions that says whether the first comes before.
    Positions(Value<'a>),
}

pub fn evaluate<'a>(machine: &mut Machine<'a>, at: At<'a>, term: &'a Term<'a>) -> Option<Value<'a>> {
    let order = match (term.package, term.name) {
        ("slices", "Sort") | ("sort", "Strings" | "Ints") => Order::Natural,
        ("slices", "SortFunc" | "SortStableFunc") => Order::Compared(term.arg(1)),
        ("sort", "Slice" | "SliceStable") => Order::Positions(term.arg(1)),
        _ => return None,
    };

    let list = machine.content(term.arg(0));
    let sorted = match sorted(machine, at, list, order) {
        Some(items) => Value::from_items(machine.arena, items),
        None => {
            machine.run_callbacks_of(at, term);
            list.certain_if(false)
        }
    };
    machine.overwrite(list, sorted);
    Some(Value::UNKNOWN)
}

/// `None` unless every comparison is decided. Equal elements keep their order, which Go allows.
fn sorted<'a>(machine: &mut Machine<'a>, at: At<'a>, list: Value<'a>, order: Order<'a>) -> Option<Vec<&'a Item<'a>>> {
    let items = list.as_items().filter(|_| list.is_certain && !machine.is_running())?;
    if matches!(order, Order::Positions(_)) && !items.iter().all(|item| item.is_sure) {
        return None;
    }

    let (mut positions, mut is_decided) = (Vec::new(), true);
    for next in 0..items.len() {
        let place = positions.partition_point(|&earlier| {
            let is_before = is_before(machine, at, items, [next, earlier], order);
            is_decided &= is_before.is_some();
            is_before == Some(false)
        });
        is_decided.then(|| positions.insert(place, next))?;
    }
    Some(positions.into_iter().map(|position| items[position]).collect())
}

fn is_before<'a>(
    machine: &mut Machine<'a>,
    at: At<'a>,
    items: &[&Item<'a>],
    positions: [usize; 2],
    order: Order<'a>,
) -> Option<bool> {
    let [first, second] = positions.map(|position| items[position].value);
    match order {
        Order::Natural => first.is_less_than(second),
        Order::Compared(compare) => machine.apply(at, compare, &[first, second]).is_less_than(Value::NIL),
        Order::Positions(less) => {
            machine.apply(at, less, &positions.map(|position| Value::new(Shape::Int(position as i64)))).decided()
        }
    }
}
