//! The command line: arguments in, an answer out.

mod arguments;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;
use miette::{IntoDiagnostic, MietteHandlerOpts, WrapErr};

use crate::answer::{self, Answer, Error, Report, Target};
use crate::render::{Format, render};
use arguments::{Arguments, Question, Trace};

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
        Question::Trace(Trace::Controller { name, scope }) => print(
            format,
            target.ask(|checkout| answer::controller_map::answer(checkout, name, scope.only.name(), scope.all)),
        ),
    }
}

fn print(format: Format, answer: Result<Answer<impl Report>, Error>) -> Result<Output, Error> {
    answer.map(|answer| Output { text: render(&answer, format), has_errors: answer.has_errors() })
}
