//! A change to a table of feature gates is about the gates whose entries differ, and not about all who use the table.

use itertools::Itertools;

use super::{Change, ChangedDeclaration};
use crate::golang::{Element, tokens};
use crate::model::Checkout;
use crate::model::facts::DeclarationId;
use crate::model::process::gate_table::gate_entries;
use crate::program::{Meaning, Resolver, Symbol};

impl Change {
    /// Without a base, any entry may be meant.
    pub(super) fn find_altered_gates(&mut self, base: Option<&Checkout>, head: &Checkout) {
        let (names, mut altered) = (Resolver::new(head.program), Vec::new());

        for changed in self.declarations.iter().filter(|found| found.is_gate_table) {
            let Some(table) = changed.symbol(head.program) else { continue };
            let earlier = base.map(|base| earlier_entries(base, changed)).unwrap_or_default();

            let entries = gate_entries(table).unwrap_or_default().iter();
            for key in entries.filter(|entry| !earlier.contains(&spelling(table, entry))).flat_map(|entry| &entry.key) {
                if let Some(Meaning::Symbol(constant)) = names.meaning(table.unit, key) {
                    altered.push(DeclarationId::of(constant));
                }
            }
        }
        self.altered_gates = altered;
    }
}

fn earlier_entries<'b>(base: &Checkout<'b>, changed: &ChangedDeclaration) -> Vec<Vec<&'b [u8]>> {
    let Some(table) = base.program.package(&changed.id.folder).find("", &changed.id.name) else { return Vec::new() };
    gate_entries(table).unwrap_or_default().iter().map(|entry| spelling(table, entry)).collect()
}

fn spelling<'a>(table: Symbol<'a>, entry: &Element) -> Vec<&'a [u8]> {
    let texts = entry.key.iter().chain([&entry.value]).map(|expr| table.unit.file.go.source(expr.span));
    texts.flat_map(tokens).map(|(_, token)| token).collect_vec()
}
