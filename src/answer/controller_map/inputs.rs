//! The flags and gates that bear on a controller.

use indexmap::IndexMap;
use itertools::Itertools;

use super::Drawing;
use crate::answer::gates;
use crate::answer::graph::{GraphNode, NodeKind};
use crate::answer::map::Role;
use crate::model::facts::details::{CopyTarget, GateInfluence, ManagerEffect};
use crate::model::process::docs::FlagDocs;
use crate::wording::folded_list;

impl Drawing<'_> {
    pub(super) fn flags(&mut self) {
        let mut copies = IndexMap::new();
        for flag in &self.anatomy.flags {
            let name = format!("--{}", flag.name);
            let effects = flag.through_manager.iter().map(|effect| format!(": {}", manager_effect(effect)));
            self.rows.cite(Role::Flag, flag.at.clone(), format!("{name}{}", effects.format("")));

            let start = NodeKind::Input.node(&name).at(flag.at.clone());
            self.rows.leading_in.push([start].into_iter().chain(flag.option.iter().map(GraphNode::from)).collect());

            for (at, target) in &flag.copies {
                copies.entry(at).or_insert((target, Vec::new())).1.push(name.clone());
            }
        }

        for (at, (target, flags)) in copies {
            self.rows.cite(
                Role::Propagation,
                at.clone(),
                format!("{} takes {}", receiver(target), folded_list(flags, 3)),
            );
        }
    }

    pub(super) fn docs(&mut self) {
        let Some(docs) = FlagDocs::read(self.checkout.snapshot(), self.component) else { return };

        for selector in self.anatomy.selectors.iter().filter(|_| self.facts.start.initializer().is_some()) {
            match docs.line_that_lists(selector, self.name) {
                Some(at) => self.rows.cite(Role::Docs, at, format!("--{selector} lists it")),
                None => self.rows.note(format!("The generated docs of --{selector} do not list it.")),
            }
        }

        for flag in self.anatomy.flags.iter().filter(|_| self.is_full) {
            if let Some(at) = docs.line_of(&flag.name) {
                self.rows.cite(Role::Docs, at, format!("--{}", flag.name));
            }
        }
    }

    pub(super) fn gates(&mut self) {
        for GateInfluence { gate, reads } in &self.anatomy.gates {
            self.rows.cite(Role::Gate, gate.at.clone(), gates::summary(gate));
            self.rows.leading_in.push(vec![NodeKind::Input.node(format!("gate {}", gate.name)).at(gate.at.clone())]);

            for read in reads {
                self.rows.cite_when(
                    Role::Gate,
                    read.at.clone(),
                    format!("reads {}", gate.name),
                    read.conditions.clone(),
                );
            }
        }
    }
}

fn manager_effect(effect: &ManagerEffect) -> String {
    match effect {
        ManagerEffect::Workers(kind) => format!("workers for {kind}"),
        ManagerEffect::Namespaces => "the namespaces that the manager's cache holds".to_owned(),
        ManagerEffect::Option(name) => format!("the manager's `{name}`"),
    }
}

fn receiver(target: &CopyTarget) -> String {
    match target {
        CopyTarget::Field(name) | CopyTarget::Argument(name) => format!("`{name}`"),
        CopyTarget::Entry(Some(key)) => format!("the entry `{key}`"),
        CopyTarget::Entry(None) => "an entry".to_owned(),
    }
}
