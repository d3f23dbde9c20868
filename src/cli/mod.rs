//! The command line: arguments in, an answer out.

pub mod arguments;
mod logging;
mod output;

use std::io::{ErrorKind, IsTerminal, Write, stdout};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use miette::{IntoDiagnostic, MietteDiagnostic, MietteHandlerOpts, WrapErr};
use rayon::ThreadPool;
use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::model::Target;
use crate::question::{self, Question};
use crate::render::view::View;
use crate::render::{Format, Renderer, printable_lines};
use arguments::{Arguments, CliCommand};

/// Go code is interpreted by recursion, as deep as the limits on nesting allow. Only what is used is resident.
const STACK_SIZE: usize = 256 << 20;
const COULD_NOT_ANSWER: u8 = 2;

/// All that a question prints.
#[derive(Serialize, Deserialize)]
struct Printed {
    stdout: String,
    stderr: String,
    /// One for each `--output`.
    files: Vec<String>,
    has_errors: bool,
    /// Standard output is a text to keep, such as the user's own.
    is_verbatim: bool,
}

/// Starts the MCP server, for a folder and a revision.
type Serve = fn(PathBuf, Option<String>, Option<Cache>, ThreadPool) -> miette::Result<()>;

pub fn main(serve: Serve) -> ExitCode {
    let arguments = Arguments::parse();
    // A command in a help text has to stay on one line to be pasted.
    _ = miette::set_hook(Box::new(|_| Box::new(MietteHandlerOpts::new().wrap_lines(false).build())));
    run(&arguments, serve).unwrap_or_else(|error| {
        // It may quote the checkout or a supplied file.
        let mut plain = MietteDiagnostic::new(printable_lines(&format!("{error:#}")));
        plain.help = error.help().map(|help| printable_lines(&help.to_string()));
        _ = writeln!(anstream::stderr(), "{:?}", miette::Report::new(plain));
        ExitCode::from(COULD_NOT_ANSWER)
    })
}

fn run(arguments: &Arguments, serve: Serve) -> miette::Result<ExitCode> {
    let (folder, revision) = (arguments.folder.clone(), arguments.rev.clone());
    // An answer from the cache would leave nothing to log.
    let is_logging = logging::start();
    let cache = if arguments.no_cache || is_logging { None } else { Cache::for_user() };
    match &arguments.command {
        CliCommand::Ask(question) => {
            output::check(&arguments.output, arguments.overwrite)?;
            // Freeing all that was parsed would only delay the end of the process.
            let target = ManuallyDrop::new(question::target(folder, revision, cache));
            let formats: Vec<_> = arguments.output.iter().map(|output| output.format).collect();
            let view = View { is_whole: arguments.all, sections: arguments.section.clone(), width: terminal_width() };
            let asked = ("printed", question, arguments.format, formats, arguments.max_length, &view);
            let printed = threads()?
                .install(|| target.answer_once(&asked, |target| answer(question, target, arguments, &view)))?;
            arguments.output.iter().zip(&printed.files).try_for_each(|(output, text)| output.write(text))?;
            _ = anstream::stderr().write_all(printed.stderr.as_bytes());
            match (printed.is_verbatim, stdout().is_terminal()) {
                (true, false) => print(stdout(), printed.stdout.as_bytes()),
                (true, true) => print(stdout(), printable_lines(&printed.stdout).as_bytes()),
                (false, _) => print(anstream::stdout(), printed.stdout.as_bytes()),
            }?;
            return Ok(ExitCode::from(u8::from(printed.has_errors)));
        }
        CliCommand::Mcp => serve(folder, revision, cache, threads()?)?,
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "karmap", &mut script);
            print(stdout(), &script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// `COLUMNS` overrules the terminal, and gives a pipe a width.
fn terminal_width() -> Option<usize> {
    const NARROWEST: u16 = 40;
    let given = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()).filter(|columns| *columns > 0);
    let width = given.or_else(|| terminal_size::terminal_size_of(stdout()).map(|(width, _)| width.0))?;
    Some(usize::from(width.max(NARROWEST)))
}

fn threads() -> miette::Result<ThreadPool> {
    // Each holds a machine, so more would cost more memory than they save time. With 0, rayon takes the variable.
    let usual = std::thread::available_parallelism().map_or(1, usize::from).min(4);
    let count = if std::env::var_os("RAYON_NUM_THREADS").is_some() { 0 } else { usual };
    let builder = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_SIZE);
    builder.build().into_diagnostic().wrap_err("cannot start a thread")
}

fn answer(question: &Question, target: &Target, arguments: &Arguments, view: &View) -> miette::Result<Printed> {
    let reply = question.ask(target)?;
    let renderer = Renderer { reply: &*reply, target, markdown_limit: arguments.max_length, view };
    // A text that is printed as it is leaves no room for what is wrong with it.
    let is_verbatim = reply.verbatim().is_some() && matches!(arguments.format, Format::Text | Format::Markdown);
    Ok(Printed {
        stdout: renderer.render(arguments.format)?,
        stderr: if is_verbatim { crate::render::text::render(&reply.document(), None) } else { String::new() },
        files: arguments.output.iter().map(|output| renderer.render(output.format)).collect::<Result<_, _>>()?,
        has_errors: reply.has_errors(),
        is_verbatim,
    })
}

fn print(mut stream: impl Write, text: &[u8]) -> miette::Result<()> {
    match stream.write_all(text).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.into_diagnostic().wrap_err("cannot print the answer"),
    }
}
