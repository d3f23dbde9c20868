//! The programs that a command line starts, through any shell script that it holds.
//!
//! tree-sitter parses a script, and it is then run on values that may be partly unknown. Nothing is executed. Where a
//! condition is not known each side is run, and a variable on which they differ is not known afterwards.

mod command;
mod expansion;
mod fields;
mod scope;
mod statement;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use super::environment::Environment;
use super::partial::{Argument, Partial};
use super::{ScriptDoubt, Word};
pub use command::script_position;
use scope::ShellScope;
use syntax::{OPERATOR_LIMIT, SCRIPT_LIMIT};

/// How deep statements, expansions and scripts may nest.
const DEPTH_LIMIT: usize = 100;
/// In bytes that are parsed, expanded or copied.
const WORK_LIMIT: usize = 128 * SCRIPT_LIMIT;

/// Whether a command succeeds; `None` when that is not known.
type ExitStatus = Option<bool>;

pub(super) struct Shell<'e, P> {
    environment: &'e Environment,
    scope: ShellScope<P>,
    functions: BTreeMap<String, Argument<P>>,
    /// The states in which `return`, `break` or `continue` left the function or loop that is running.
    left_early: Vec<ShellScope<P>>,
    /// The names that the running function declared `local`.
    locals: Vec<String>,
    depth: usize,
    work: usize,
    /// Each from its program on, without redirections.
    pub commands: Vec<Vec<Argument<P>>>,
    pub doubts: Vec<ScriptDoubt<P>>,
}

/// The commands of a piece of a script, about whose variables nothing is known. `locate` gives the place of a byte.
pub fn commands<P: Clone + PartialEq>(script: &str, locate: &dyn Fn(usize) -> P) -> Vec<Vec<Word<P>>> {
    let mut environment = Environment::default();
    environment.leave_open("");

    let lines = super::lines::with_offsets(script).map(|(offset, _)| (offset, locate(offset))).collect();
    let mut shell = Shell::new(&environment);
    shell.run_script(&Argument { text: Partial::written(script), at: locate(0), lines });
    shell.commands.into_iter().map(|words| words.into_iter().map(Word::from).collect()).collect()
}

impl<'e, P: Clone + PartialEq> Shell<'e, P> {
    pub fn new(environment: &'e Environment) -> Self {
        Self {
            environment,
            scope: ShellScope::from_environment(environment),
            functions: BTreeMap::new(),
            left_early: Vec::new(),
            locals: Vec::new(),
            depth: 0,
            work: 0,
            commands: Vec::new(),
            doubts: Vec::new(),
        }
    }

    fn run_script(&mut self, script: &Argument<P>) -> ExitStatus {
        let length = script.text.as_str().len();
        let tree = self.spend(length).then(|| syntax::parse(&script.text)).flatten();
        let Some(tree) = tree else {
            self.give_up(&script.at);
            return None;
        };

        if let Some(offset) = syntax::first_error(&tree) {
            self.doubt(
                script.place_of(offset),
                "the script does not parse here, so it may fail or be misread".to_owned(),
            );
        }
        self.run(script, tree.root_node(), &[])
    }

    /// Runs something one level deeper, unless a limit is reached.
    fn nested<T>(&mut self, at: &P, run: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == DEPTH_LIMIT || !self.spend(1) {
            self.give_up(at);
            return None;
        }
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        Some(result)
    }

    /// False once the limit is reached.
    fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        self.work <= WORK_LIMIT
    }

    fn give_up(&mut self, at: &P) {
        self.scope.forget_all();
        let size = format!("{} KiB, {OPERATOR_LIMIT} pipes and parentheses", SCRIPT_LIMIT >> 10);
        self.doubt(at, format!("a script is followed to {size}, {DEPTH_LIMIT} levels and a bounded number of steps"));
    }

    fn doubt(&mut self, at: &P, what: String) {
        const DOUBT_LIMIT: usize = 50;
        if self.doubts.len() < DOUBT_LIMIT && self.doubts.iter().all(|doubt| doubt.what != what) {
            self.doubts.push(ScriptDoubt { what, at: at.clone() });
        }
    }

    fn copy_scope(&mut self) -> ShellScope<P> {
        self.spend(self.scope.size());
        self.scope.clone()
    }
}
