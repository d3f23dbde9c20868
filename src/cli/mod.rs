//! The command line: arguments in, an answer out.

mod arguments;
mod check;
mod explain;

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use miette::{IntoDiagnostic, MietteHandlerOpts, WrapErr};

use crate::answer::{self, Answer, Error, Report, Target, history};
use crate::render::{Format, render};
use crate::supplied::Input;
use arguments::{Arguments, HistoryKind, Question, Trace};

/// Go code is interpreted by recursion, as deep as the limits on nesting allow. Only what is used is resident.
const STACK_SIZE: usize = 256 << 20;
const COULD_NOT_ANSWER: u8 = 2;

/// What is printed, and whether it holds an error finding.
struct Output {
    text: String,
    has_errors: bool,
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // A command in a help text has to stay on one line to be pasted.
    _ = miette::set_hook(Box::new(|_| Box::new(MietteHandlerOpts::new().wrap_lines(false).build())));
    match run(&arguments) {
        Ok(has_errors) => ExitCode::from(u8::from(has_errors)),
        Err(error) => {
            _ = writeln!(anstream::stderr(), "{error:?}");
            ExitCode::from(COULD_NOT_ANSWER)
        }
    }
}

fn run(arguments: &Arguments) -> miette::Result<bool> {
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build();
    let output = threads.into_diagnostic().wrap_err("cannot start a thread")?.install(|| ask(arguments))?;
    match anstream::stdout().write_all(output.text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).into_diagnostic().wrap_err("cannot print the answer")
        }
        _ => Ok(output.has_errors),
    }
}

fn ask(arguments: &Arguments) -> Result<Output, Error> {
    let target = Target { folder: arguments.folder.clone(), revision: arguments.rev.clone() };
    let format = arguments.format;
    match &arguments.question {
        Question::Controllers { only } => {
            print(format, target.ask(|checkout| answer::controllers::answer(checkout, only.name())))
        }
        Question::Flags { only } => print(format, target.ask(|checkout| answer::flags::answer(checkout, only.name()))),
        Question::Gates { only } => print(format, target.ask(|checkout| answer::gates::answer(checkout, only.name()))),
        Question::Deployments { only } => {
            print(format, target.ask(|checkout| answer::deployments::answer(checkout, only.name())))
        }
        Question::Rbac { only, controller, emit_role } => {
            let question = answer::rbac::Question {
                component: only.name(),
                controller: controller.as_deref(),
                emits_role: *emit_role,
            };
            print(format, target.ask(|checkout| answer::rbac::answer(checkout, &question)))
        }
        Question::Resources { kind, only, sync_mode } => {
            let question = answer::resources::Question {
                kind: kind.as_deref(),
                component: only.name(),
                sync_mode: sync_mode.as_deref(),
            };
            print(format, target.ask(|checkout| answer::resources::answer(checkout, &question)))
        }
        Question::Plugins { only } => {
            print(format, target.ask(|checkout| answer::plugins::answer(checkout, only.name())))
        }
        Question::Locate { log: Some(path), .. } => {
            let (name, log) = Input::open(path)?;
            print(format, target.ask(|checkout| answer::locate::answer_for_log(checkout, &name, log)))
        }
        Question::Locate { message, .. } => print(
            format,
            target.ask(|checkout| answer::locate::answer(checkout, message.as_deref().unwrap_or_default())),
        ),
        Question::Trace(Trace::Search { name, scope }) => {
            print(format, target.ask(|checkout| answer::search_map::answer(checkout, name.as_deref(), scope.all)))
        }
        Question::Trace(Trace::Scheduler { plugin, scope }) => {
            print(format, target.ask(|checkout| answer::scheduler_map::answer(checkout, plugin.as_deref(), scope.all)))
        }
        Question::Impact { places, base, diff } => {
            use answer::impact::Request;
            let planned = (!places.is_empty()).then(|| Request::Planned(places.clone()));
            let request = read(diff)?.map(Request::Patch).or(base.clone().map(Request::Since)).or(planned);
            print(format, answer::impact::answer(&target, &request.unwrap_or(Request::Branch)))
        }
        Question::Verify(given) => {
            let request = answer::verify::Request {
                component: given.only.name().map(str::to_owned),
                names: given.names.clone(),
                arguments: given.arguments.clone(),
                manifest: read(&given.manifest)?,
                log: read(&given.log)?,
                binary: read(&given.binary)?,
            };
            print(format, answer::verify::answer(&target, &request))
        }
        Question::History { kind, name, only } => {
            let kind = match kind {
                HistoryKind::Controller => history::Kind::Controller,
                HistoryKind::Flag => history::Kind::Flag,
                HistoryKind::Gate => history::Kind::Gate,
            };
            let question = history::Question { kind, name, component: only.name(), progress: &show_progress };
            print(format, target.ask(|checkout| history::answer(checkout, &question)))
        }
        Question::Trace(Trace::Flag { name, scope }) => {
            print(format, target.ask(|checkout| answer::flag_map::answer(checkout, name, scope.only.name(), scope.all)))
        }
        Question::Trace(Trace::Gate { name, scope }) => {
            print(format, target.ask(|checkout| answer::gate_map::answer(checkout, name, scope.only.name())))
        }
        Question::Check(question) => check::ask(question, &target, format),
        Question::Explain(question) => explain::ask(question, &target, format),
        Question::Trace(Trace::Controller { name, scope }) => print(
            format,
            target.ask(|checkout| answer::controller_map::answer(checkout, name, scope.only.name(), scope.all)),
        ),
    }
}

fn read(path: &Option<PathBuf>) -> Result<Option<Input>, Error> {
    Ok(path.as_deref().map(Input::read).transpose()?)
}

/// One line on a terminal, which is wiped at the end.
fn show_progress(done: usize, total: usize) {
    if std::io::stderr().is_terminal() {
        let line = if done < total { format!("Reading release {done} of {total}") } else { String::new() };
        _ = write!(std::io::stderr(), "\r{line:32}\r");
    }
}

fn print(format: Format, answer: Result<Answer<impl Report>, Error>) -> Result<Output, Error> {
    answer.map(|answer| Output { text: render(&answer, format), has_errors: answer.has_errors() })
}
