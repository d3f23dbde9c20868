//! Which of a cobra command's subcommands runs the controllers.

use std::cmp::Reverse;

use bumpalo::Bump;

use super::command::{Command, Depth, LibraryFlags, follow_wiring};
use super::component::Component;
use super::manager::Manager;
use super::startup::run_hooks;
use crate::model::profile::builds_manager;
use crate::program::library::COBRA;
use crate::program::library::manager::handed_object;
use crate::program::{Program, Shape, Value};
use crate::source::Unresolved;

/// Commands may be added to each other in a ring.
const DEPTH_LIMIT: usize = 4;

impl Component {
    /// The subcommand that these arguments run, if that is not the one with its controllers.
    pub fn other_subcommand_in<'w>(
        &self,
        program: &Program,
        arguments: impl Iterator<Item = &'w str>,
    ) -> Option<String> {
        // cobra looks past flags. After one without `=`, a word may be its value.
        let unflagged = arguments.filter(|word| !(word.starts_with('-') && word.contains('=')));
        let words = Vec::from_iter(unflagged.take_while(|word| !word.starts_with('-')));
        if words.is_empty() || self.profile.found.is_none() {
            return None;
        }

        let others: Vec<Vec<String>> = program.kept(&("other subcommands", self.identity()), || {
            let arena = Bump::new();
            let command = Command::build(program, &arena, self, Depth::Wiring, LibraryFlags::Skip);
            let owned = |way: &Vec<&str>| way.iter().map(ToString::to_string).collect();
            command.iter().flat_map(|command| &command.other_subcommands).map(owned).collect()
        });
        others.iter().find(|way| way.iter().eq(words.iter().take(way.len()))).map(|way| way.join(" "))
    }
}

impl<'a> Command<'a> {
    /// Makes this the command, among the root and those below it, that hands its manager the most.
    pub(super) fn choose_subcommand(&mut self) {
        let mut ways = self.ways_from(vec![self.value]);
        if ways.len() > 1 {
            let mut counted =
                Vec::from_iter(ways.iter().filter_map(|way| Some((self.handovers_of(way)?, way.clone()))));
            counted.sort_by_key(|(count, _)| Reverse(*count));
            ways.splice(..0, counted.iter().take(1).map(|(_, way)| way.clone()));
            counted.iter().skip(1).filter(|(count, _)| *count > 0).for_each(|(_, way)| self.note_left_out(way));

            let apart = Vec::from_iter(ways[1..].iter().filter(|way| self.builds_manager_apart(way)));
            apart.into_iter().for_each(|way| self.note_left_out(way));
        }

        self.value = self.enter(&ways[0]);
        self.subcommand = self.words_of(&ways[0]);
        let all = ways.iter().map(|way| self.words_of(way));
        self.other_subcommands = all.filter(|words| !self.subcommand.starts_with(words)).collect();
    }

    /// Whether its own package has a manager. Only the component's wiring is followed, so a trial would not get there.
    fn builds_manager_apart(&self, way: &[Value<'a>]) -> bool {
        let hooks =
            ["RunE", "Run"].iter().filter_map(|name| self.machine.pointee(*way.last()?).field(name)?.function());
        let mut apart = hooks.filter(|hook| !self.component.holds(hook.site()));
        apart.any(|hook| hook.symbol.unit.package.files.iter().any(builds_manager))
    }

    /// `way`, and each longer one that it is the start of.
    fn ways_from(&self, way: Vec<Value<'a>>) -> Vec<Vec<Value<'a>>> {
        let in_main = self.machine.record.library_calls.iter().map(|call| call.term);
        let terms = self.machine.library.calls_before_main.iter().copied().chain(in_main);
        let additions =
            terms.filter(|term| (term.package, term.name) == (COBRA, "AddCommand") && way.len() < DEPTH_LIMIT);
        let to_last =
            additions.filter(|term| term.receiver.zip(way.last()).is_some_and(|(to, last)| to.is_same(*last)));

        let added = to_last.flat_map(|term| term.args.unwrap_or_default());
        let known = added.filter(|command| matches!(command.shape, Shape::Pointer(_)));
        let longer = Vec::from_iter(known.flat_map(|command| self.ways_from([&way[..], &[*command]].concat())));
        [vec![way], longer].concat()
    }

    /// How many things it hands to its manager; `None` if it builds none.
    fn handovers_of(&self, way: &[Value<'a>]) -> Option<usize> {
        let (mut trial, component) = (self.clone(), self.component);
        let command = trial.enter(way);
        trial.machine.take_record();
        trial.machine.set_call_policy(move |machine, invocation| follow_wiring(component, machine, invocation));

        // Nothing is known of the arguments, and a default may well be refused.
        for entry in trial.machine.flags_of(command) {
            trial.machine.expose(entry.definition.target, self.site);
        }
        run_hooks(&mut trial.machine, command, self.site);

        let record = &trial.machine.record;
        Manager::find(record).map(|_| record.library_calls.iter().filter_map(|call| handed_object(call.term)).count())
    }

    /// The last command of `way`, with the flags and the hooks that it inherits.
    fn enter(&mut self, way: &[Value<'a>]) -> Value<'a> {
        let mut parent = None;
        for &command in way {
            self.machine.inherit_flags(command, parent, self.site);
            parent.into_iter().for_each(|parent| self.inherit_hook(command, parent));
            parent = Some(command);
        }
        parent.unwrap_or(self.value)
    }

    /// cobra runs the nearest persistent hook.
    fn inherit_hook(&mut self, command: Value<'a>, parent: Value<'a>) {
        let hook_of = |command| {
            let fields = self.machine.pointee(command).fields().iter().copied();
            fields.into_iter().find(|(name, _)| name.starts_with("PersistentPreRun"))
        };
        if let (None, Some((name, hook))) = (hook_of(command), hook_of(parent)) {
            self.machine.set_field(command, name, hook);
        }
    }

    fn words_of(&self, way: &[Value<'a>]) -> Vec<&'a str> {
        let usages = way[1..].iter().map(|command| self.machine.pointee(*command).field("Use").and_then(Value::as_str));
        usages.map(|usage| usage.and_then(|usage| usage.split(' ').next()).unwrap_or("?")).collect()
    }

    fn note_left_out(&mut self, way: &[Value<'a>]) {
        let (site, words) = (way.last().and_then(|command| command.site()).unwrap_or(self.site), self.words_of(way));
        let command = [&[self.component.name.as_str()][..], &words].concat().join(" ");
        let what = format!("`{command}` builds a manager too, and is left out: one subcommand of a binary is read");
        self.machine.record.skipped_code.push(Unresolved::new(site.cite(), what));
    }
}
