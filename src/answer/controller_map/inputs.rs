//! The flags and gates that bear on a controller.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::Drawing;
use crate::answer::graph::Kind;
use crate::answer::map::Role;
use crate::answer::map_graph::option_on;
use crate::model::process::docs::FlagDocs;
use crate::model::process::gate::Gate;
use crate::model::process::manager::Scope;
use crate::program::{Copied, Input, StepKind, Trail, UseKind};
use crate::wording::{some_of, when};

impl<'a> Drawing<'_, '_, 'a> {
    /// `selectors` are the flags that choose among the controllers.
    pub(super) fn flags(&mut self, selectors: &[&'a str]) {
        let mut flags: BTreeMap<&str, Vec<(Trail, Option<String>)>> = BTreeMap::new();
        for (trail, effect) in self.flag_trails() {
            for flag in trail.inputs().iter().filter_map(|input| input.flag()) {
                flags.entry(flag).or_default().push((trail, effect.clone()));
            }
        }
        let mut copies: IndexMap<_, (String, Vec<Input>)> = IndexMap::new();
        for (&name, trails) in &flags {
            let (Some(flag), input) = (self.run.flag(name), Input::Flag(name)) else { continue };
            let effects =
                trails.iter().filter_map(|(_, effect)| effect.as_ref()).unique().map(|effect| format!(": {effect}"));
            self.rows.add(Role::Flag, flag.site(), format!("{input}{}", effects.format("")));
            let option = trails.iter().find_map(|(trail, _)| option_on(self.run, *trail, input));
            self.rows
                .leading_in
                .push([Kind::Input.node(input).at(flag.site().cite())].into_iter().chain(option).collect());
            // Calls with like arguments share a run, so a second copy is on the way to no use of its own.
            let copies_here =
                self.run.record.transfers.iter().filter(|transfer| {
                    transfer.step.copied == Copied::Setting && transfer.trail.inputs().contains(&input)
                });
            let on_the_way = trails.iter().flat_map(|(trail, _)| trail.steps(Some(input)).into_iter().rev());
            for step in on_the_way.chain(copies_here.map(|transfer| transfer.step)) {
                let target = match step.kind {
                    _ if !self.run.owns(step.site) => continue,
                    StepKind::Field { name, .. } => format!("`{name}`"),
                    StepKind::Entry { key } => key.map_or("an entry".to_owned(), |key| format!("the entry `{key}`")),
                    StepKind::Argument { callee }
                        if self.run.component.holds(step.site) && step.copied == Copied::Setting =>
                    {
                        format!("`{callee}`")
                    }
                    StepKind::Argument { .. } => continue,
                };
                copies.entry(step.site).or_insert((target, Vec::new())).1.push(input);
            }
        }
        for (site, (target, inputs)) in copies {
            self.rows.add(Role::Propagation, site, format!("{target} takes {}", some_of(inputs, 3)));
        }
        let Some(docs) = FlagDocs::read(self.checkout.snapshot(), self.run.component) else { return };
        for selector in selectors.iter().filter(|_| self.run.controller.initializer().is_some()) {
            let name = self.run.controller.name;
            match docs.line_that_lists(selector, name) {
                Some(at) => self.rows.cite(Role::Docs, at, format!("--{selector} lists it")),
                None => self.rows.notes.push(format!("The generated docs of --{selector} do not list it.")),
            }
        }
        for name in flags.keys().filter(|_| self.is_full) {
            docs.line_of(name).into_iter().for_each(|at| self.rows.cite(Role::Docs, at, format!("--{name}")));
        }
    }

    /// The ways by which flags take effect in it, each with what it does where that is known.
    fn flag_trails(&mut self) -> Vec<(Trail<'a>, Option<String>)> {
        let mut trails = self.run.record.uses.iter().map(|found| (found.trail, None)).collect_vec();
        for setting in self.run.settings() {
            let effect = match setting.scope {
                Scope::Workers => format!("workers for {}", setting.name.split('.').next().unwrap_or_default()),
                Scope::Namespaces => "the namespaces that the manager's cache holds".to_owned(),
                Scope::All if self.is_full => format!("the manager's `{}`", setting.name),
                Scope::All => continue,
            };
            trails.push((setting.trail, Some(effect)));
        }
        trails
    }

    pub(super) fn gates(&mut self) {
        let reads = self.run.record.uses.iter().filter(|found| matches!(found.kind, UseKind::GateRead));
        let reads = reads.filter_map(|read| Some((read.trail.inputs().first()?.gate()?, read))).into_group_map();
        for gate in Gate::all(self.run.machine) {
            let Some(reads) = reads.get(gate.name) else { continue };
            self.rows.add(Role::Gate, gate.site, gate.to_string());
            self.rows.leading_in.push(vec![Kind::Input.node(format!("gate {}", gate.name)).at(gate.site.cite())]);
            for read in reads {
                let conditions =
                    self.run.conditions_at(read.at()).into_iter().filter(|fact| fact.input != Input::Gate(gate.name));
                self.rows.add(Role::Gate, read.site, format!("reads {}{}", gate.name, when(conditions)));
            }
        }
    }
}
