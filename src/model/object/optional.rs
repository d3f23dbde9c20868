//! Optional pointers of API objects that code follows with no test for nil on the way.

use std::ptr;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{ObjectFlow, ObjectSource};
use crate::golang::Expr;
use crate::model::facts::{Declared, EffectSubject};
use crate::model::schema::FieldSpec;
use crate::model::schema::member::JsonMember;
use crate::program::{At, Context, Form, Handle, HandleKind, ObjectAction, Selection};
use crate::source::Citation;

/// How many calls below the way a test may lie, as in `if !hasFailover(binding)`.
const HELPER_DEPTH: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct BlindDereference {
    pub field: Declared,
    /// `None` in a struct that was decoded by itself.
    pub subject: Option<EffectSubject>,
    pub at: Citation,
    /// The function that it is in.
    pub function: String,
    /// The line that names the field, if that is another.
    pub taken_at: Option<Citation>,
}

/// By a field's name: the tests of such a field for nil, and the assignments to it.
type Precautions<'a> = FxHashMap<&'a str, Vec<(&'a Handle<'a>, Context<'a>)>>;

impl<'a> ObjectFlow<'_, 'a> {
    pub fn blind_dereferences(&mut self) -> Vec<BlindDereference> {
        let (mut precautions, mut seen, mut found) = (Precautions::default(), FxHashSet::default(), Vec::new());
        for (time, event) in self.events.iter().enumerate() {
            match event.action {
                ObjectAction::TestForNil(handle) | ObjectAction::Store(handle, _) => {
                    for one in handle.choices().map(original) {
                        let Some((_, Selection::Field(name, _))) = one.selection() else { continue };
                        precautions.entry(name).or_default().push((one, event.at.context));
                    }
                }
                ObjectAction::Follow(pointer, expr) if seen.insert((ptr::from_ref(expr), pointer.pattern)) => {
                    found.extend(self.blind_dereference(pointer, expr, event.at, time, &precautions));
                }
                _ => {}
            }
        }
        found
    }

    fn blind_dereference(
        &mut self,
        pointer: &'a Handle<'a>,
        expr: &'a Expr,
        at: At<'a>,
        time: usize,
        precautions: &Precautions<'a>,
    ) -> Option<BlindDereference> {
        let member = self.member_at(pointer).filter(|member| self.may_be_nil(*member))?;
        let of_name = precautions.get(&*member.decl.name).into_iter().flatten();
        let tests = of_name.filter(|(other, _)| self.member_at(other).is_none_or(|it| ptr::eq(it.decl, member.decl)));
        let tests = tests.map(|(_, context)| *context).collect_vec();
        if self.is_on_the_way(tests.clone(), at.context) || !self.panics_on_nil(member, expr) {
            return None;
        }

        let source = self.sources_of(pointer, time).into_iter().find(|source| self.may_lack_fields(source))?;
        let subject = source.kind.as_ref().zip(source.path.field());
        let mut earlier = self.events[..time].iter().rev();
        let taken =
            earlier.find(|event| matches!(event.action, ObjectAction::Read(it) if it.identity == pointer.identity));

        // A constructor may test the pointer, and keep it for methods that are called elsewhere.
        if taken.is_some_and(|event| self.is_on_the_way(tests, event.at.context)) {
            return None;
        }

        Some(BlindDereference {
            field: member.declared()?,
            subject: subject.map(|(kind, field)| EffectSubject::new(kind, field)),
            at: at.site.cite(),
            function: self.graph.symbol(at.context)?.qualified_name(),
            taken_at: taken.filter(|event| event.at.site != at.site).map(|event| event.at.site.cite()),
        })
    }

    fn member_at(&mut self, handle: &'a Handle<'a>) -> Option<JsonMember<'a>> {
        let (whole, Selection::Field(name, in_code)) = handle.selection()? else { return None };
        let is_struct =
            |flow: &Self, ty| matches!(flow.api_structure(flow.machine.names.pointee(ty)), Form::Struct(..));

        let owner = [self.type_at(whole), in_code].into_iter().find(|ty| is_struct(self, *ty))?;
        JsonMember::way_to(&self.machine.names, owner, name)?.pop()
    }

    /// By its declaration: a pointer that is neither required nor given a default.
    fn may_be_nil(&self, member: JsonMember<'a>) -> bool {
        if !matches!(self.machine.names.form(member.ty()), Form::Pointer(_)) {
            return false;
        }

        let spec = FieldSpec::of_member(member);
        spec.default.is_none() && !spec.is_required
    }

    /// Whether one of `places` is in a function on the first way to `context`, or in a helper of one.
    fn is_on_the_way(&self, mut places: Vec<Context<'a>>, context: Context<'a>) -> bool {
        let callers = self.graph.first_way_to(context).map(|call| call.context);
        let way = callers.chain([context]).filter_map(|context| context.activation).collect_vec();

        for _ in 0..=HELPER_DEPTH {
            if places.iter().filter_map(|place| place.activation).any(|activation| way.contains(&activation)) {
                return true;
            }
            let callers = places.iter().flat_map(|place| self.graph.callers(*place)).map(|call| call.context);
            places = callers.unique_by(|caller| caller.activation).collect();
        }
        false
    }

    /// A method that takes the pointer may allow for nil. If it is the module's own, it is judged by what it does.
    fn panics_on_nil(&self, member: JsonMember<'a>, expr: &'a Expr) -> bool {
        let (names, Some(name)) = (&self.machine.names, expr.selected_name()) else { return true };
        if JsonMember::way_to(names, member.ty(), name).is_some() {
            return true;
        }

        let target = names.type_name(member.ty()).and_then(|(package, name)| names.declared_in(package, name));
        target.is_some_and(|target| {
            let package = target.unit.package;
            let generated = || package.bulk_units(names.program).find_map(|unit| unit.find(target.name(), name).next());
            let method = package.find(target.name(), name).or_else(generated);
            method.and_then(|method| method.decl.receiver()).is_none_or(|receiver| !receiver.is_pointer)
        })
    }

    /// Kubernetes fills in the specs of its own kinds, by code that is in no checkout.
    fn may_lack_fields(&mut self, source: &ObjectSource<'a>) -> bool {
        let root = self.type_at(source.base);
        let is_own = self.machine.names.declaration(root).is_some();
        (source.kind.is_some() || source.is_decoded) && (is_own || source.path.is_under("status"))
    }
}

/// A deep copy of a pointer is nil if that is.
fn original<'a>(handle: &'a Handle<'a>) -> &'a Handle<'a> {
    if let HandleKind::Copy { of, .. } = handle.kind { original(of) } else { handle }
}
