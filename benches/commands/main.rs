//! Times every command of the real binary. `docs/performance.md` gives the method.

mod questions;
mod timing;
mod tree;

use std::path::PathBuf;
use std::process::Command;

use clap::{Parser, ValueEnum};
use itertools::Itertools;
use karmap::internals::Format;

use timing::{Cost, Mcp};
use tree::Tree;

#[derive(Parser)]
struct Options {
    /// A checkout, which is copied and not changed
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/flotilla"))]
    checkout: PathBuf,
    /// The revision of it to time
    #[arg(long, default_value = "HEAD")]
    rev: String,
    /// Picks the controller, flag, gate and file that are asked about
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Copy the module's commands and packages until it is this many times as large
    #[arg(long, default_value_t = 1)]
    scale: usize,
    /// Each figure is the median of this many runs
    #[arg(long, default_value_t = 5)]
    runs: usize,
    /// Only the commands with this text
    #[arg(long, default_value = "")]
    only: String,
    /// Only these formats; by default, all that a command has
    #[arg(long, value_delimiter = ',')]
    formats: Vec<Format>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let options = Options::parse();
    let tree = Tree::copy(&options.checkout, &options.rev, options.scale);
    let questions = questions::about(&tree, options.seed);
    let median = |run: &mut dyn FnMut() -> Option<Cost>| Cost::median(options.runs, run);
    let peer = |words: &[&str]| {
        // As with grep, 1 is no match.
        let statuses: &[i32] = if words[0] == "ast-grep" { &[0, 1] } else { &[0] };
        Cost::of(Command::new(words[0]).args(&words[1..]).current_dir(&tree.root), statuses)
    };
    let scan = || peer(&["ast-grep", "run", "-l", "go", "--globs", "!vendor", "-p", "controllers[$K] = $V", "."]);

    println!("| Peer | ms | MB |\n|---|--:|--:|");
    for (name, cost) in [
        ("ast-grep, one pattern", median(&mut || scan())),
        ("go list -deps -test", median(&mut || peer(&["go", "list", "-e", "-deps", "-test", "./..."]))),
        ("gopls references", median(&mut || peer(&["gopls", "references", &questions.initializer]))),
    ] {
        let cells = cost.map(|cost| format!("{:.0} | {:.0}", cost.milliseconds, cost.megabytes));
        println!("| {name} | {} |", cells.unwrap_or("not installed, or failed | ".to_owned()));
    }

    println!("\nMilliseconds, and how many times faster than the scan.\n");
    println!("| Command | Format | No cache | With --rev | Empty cache | Warm | After one edit | MB |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
    let formats = if options.formats.is_empty() { Format::value_variants() } else { &options.formats };
    for words in questions.commands.iter().filter(|words| words.join(" ").contains(&options.only)) {
        let scanned = median(&mut || scan());
        for format in formats {
            let ask = |more: &[&str]| {
                Cost::of(tree.karmap().arg(format!("--format={format}")).args(more).args(words), &[0, 1])
            };
            let cold = median(&mut || ask(&["--no-cache"]));
            // Every command has text, and most lack some other formats.
            if cold.is_none() && *format != Format::Text {
                continue;
            }
            let costs = [
                cold,
                median(&mut || ask(&["--no-cache", "--rev=HEAD"])),
                median(&mut || tree.with_empty_cache(|| ask(&[]))),
                median(&mut || ask(&[])),
                median(&mut || tree.with_edit(&questions.edited, || ask(&[]))),
            ];
            let peak = costs.iter().flatten().map(|cost| cost.megabytes).fold(0.0, f64::max);
            let cells = costs.iter().map(|cost| Cost::against(*cost, scanned)).join(" | ");
            println!("| `{}` | {format} | {cells} | {peak:.0} |", words.join(" "));
        }
    }

    println!("\n| MCP call | No cache | Warm | After one edit |\n|---|--:|--:|--:|");
    let [mut cold, mut warm] =
        [&["--no-cache", "mcp"][..], &["mcp"]].map(|words| Mcp::start(tree.karmap().args(words)));
    for call in questions.calls.iter().filter(|call| call.to_string().contains(&options.only)) {
        warm.call(call);
        let (scanned, costs) = (
            median(&mut || scan()),
            [
                median(&mut || cold.call(call)),
                median(&mut || warm.call(call)),
                median(&mut || tree.with_edit(&questions.edited, || warm.call(call))),
            ],
        );
        let cells = costs.iter().map(|cost| Cost::against(*cost, scanned)).join(" | ");
        println!("| {} `{}` | {cells} |", call["name"].as_str().unwrap(), call["arguments"]);
    }
}
