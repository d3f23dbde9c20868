//! One run of a function.

use bumpalo::Bump;

use super::{At, call, control};
use crate::golang::{Expr, Signature, Slot};
use crate::program::heap::{CellId, Mark};
use crate::program::{ActivationId, Context, ExprInDecl, Guard, Item, Site, Symbol, Type, Unit, Value};

#[derive(Clone)]
pub struct Frame<'a> {
    pub arena: &'a Bump,
    pub symbol: Symbol<'a>,
    pub signature: Option<&'a Signature>,
    pub type_arguments: &'a [Type<'a>],
    pub activation: Option<ActivationId>,
    /// Set in a library's model: all that it does is put down to this call.
    pub caller: Option<ModelCall<'a>>,
    pub slots: Vec<CellId>,
    pub guards: Option<&'a Guard<'a>>,
    /// Variables that an enclosing `if` found not to be nil.
    pub not_nil: Vec<Slot>,
    /// Variables of enclosing loops, where their items are in the collection only on some paths.
    pub optional_items: Vec<Slot>,
    pub rounds: Vec<Round<'a>>,
    pub start: Mark,
    pub exits: Vec<control::ReturnPath<'a>>,
    pub jump_targets: Vec<control::JumpTarget<'a>>,
    pub deferred: Vec<call::Prepared<'a>>,
}

/// The round of an enclosing `for i := range list`. It is known which item `i` stands for, even where `i` is not.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub index: Slot,
    pub list: &'a [&'a Item<'a>],
    pub element: Value<'a>,
}

#[derive(Clone, Copy)]
pub struct ModelCall<'a> {
    pub site: Site<'a>,
    pub source: &'a str,
    pub syntax: Option<ExprInDecl<'a>>,
    pub guards: Option<&'a Guard<'a>>,
}

impl<'a> Frame<'a> {
    pub fn new(arena: &'a Bump, symbol: Symbol<'a>, start: Mark) -> Self {
        Self {
            arena,
            symbol,
            signature: None,
            type_arguments: &[],
            activation: None,
            caller: None,
            slots: vec![0; symbol.decl.reassigned.len()],
            guards: None,
            not_nil: Vec::new(),
            optional_items: Vec::new(),
            rounds: Vec::new(),
            start,
            exits: Vec::new(),
            jump_targets: Vec::new(),
            deferred: Vec::new(),
        }
    }

    pub fn unit(&self) -> Unit<'a> {
        self.symbol.unit
    }

    pub(super) fn at_line(&self, line: u32) -> At<'a> {
        let site = self.caller.map_or_else(|| self.unit().file.site(line), |caller| caller.site);
        At { context: Context { activation: self.activation, guards: self.guards }, site }
    }

    pub fn at(&self, expr: &Expr) -> At<'a> {
        self.at_line(expr.span.line)
    }

    pub fn source(&self, expr: &Expr) -> &'a str {
        self.caller.map_or_else(|| self.unit().file.go.source(expr.span), |caller| caller.source)
    }

    pub fn syntax(&self, expr: &'a Expr) -> Option<ExprInDecl<'a>> {
        self.caller.map_or(Some(ExprInDecl { expr, decl: self.symbol.decl }), |caller| caller.syntax)
    }
}
