//! The log of what code does with API objects.

use super::{At, Handle, Term, Value};
use crate::golang::Expr;

#[derive(Clone, Copy)]
pub struct ObjectEvent<'a> {
    pub at: At<'a>,
    pub action: ObjectAction<'a>,
}

#[derive(Clone, Copy)]
pub enum ObjectAction<'a> {
    Read(&'a Handle<'a>),
    Store(&'a Handle<'a>, &'a Value<'a>),
    Remove(&'a Handle<'a>),
    /// With another part of an object, or with a value that may be a key.
    Compare(&'a Handle<'a>, &'a Value<'a>),
    TestForNil(&'a Handle<'a>),
    /// `len` of labels, finalizers or the like.
    Measure(&'a Handle<'a>),
    /// A selection from, or a dereference of, a field that may be a pointer.
    Follow(&'a Handle<'a>, &'a Expr),
    /// An element of a list goes into another, as when some are filtered out.
    Keep(&'a Handle<'a>),
    /// A library fills the object in.
    Fill(&'a Handle<'a>, &'a Term<'a>),
    /// A call that may send an object to a server has returned.
    Send(&'a Term<'a>),
    /// A function was not run again for a further object.
    Lose,
}

impl ObjectEvent<'_> {
    /// Whether it compares a part of a watched object before an update with that part after it.
    pub fn compares_an_update(&self) -> bool {
        let ObjectAction::Compare(handle, other) = self.action else { return false };
        other.handle.is_some_and(|other| handle.is_other_side_of(other))
    }
}
