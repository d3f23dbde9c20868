//! The manual says what the program does.

use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::{Command, CommandFactory};
use karmap::cli::arguments::Arguments;

use crate::support::{DELIVERY, Repo};

/// What the examples name in Karmada, and its counterpart in the fixture.
const COUNTERPARTS: [(&str, &str); 15] = [
    ("v1.12.0", "v1.0.0"),
    ("origin/master", "main"),
    ("controller binding", "controller delivery"),
    ("controller NAME", "controller delivery"),
    ("remedy binding", "delivery"),
    ("verify NAME", "verify delivery"),
    ("flag NAME", "flag controllers"),
    ("flag --NAME", "flag --controllers"),
    ("gate NAME", "gate FastLane"),
    ("controller cluster", "controller delivery"),
    ("resources Work", "resources Cargo"),
    ("search proxying", "search proxy"),
    ("scheduler PLUGIN", "scheduler"),
    ("pkg/util/worker.go:115", DELIVERY),
    ("deployment.yaml", "artifacts/deploy/karmada-controller-manager.yaml"),
];

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn help_texts(command: &Command) -> String {
    let own = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    assert!(command.has_subcommands() || own.contains("karmap "), "{} has no example", command.get_name());
    command.get_subcommands().map(help_texts).fold(own + "\n", |all, inner| all + &inner)
}

/// The arguments of each `karmap` line in the shell blocks of the manual, and in `--help`.
fn examples() -> Vec<String> {
    let pages = fs::read_dir(project("docs")).unwrap().map(|page| page.unwrap().path());
    let pages =
        pages.chain(["README.md", "skills/karmap/SKILL.md"].map(project)).map(|page| fs::read_to_string(page).unwrap());
    let blocks = |page: String| {
        Vec::from_iter(page.split("```sh").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()))
    };
    let text = (pages.flat_map(blocks).collect::<String>() + &help_texts(&Arguments::command())).replace("\\\n", " ");
    let commands = text.lines().filter_map(|line| line.rsplit(" | ").next()?.trim().strip_prefix("karmap "));
    commands.map(|words| words.split(" > ").next().unwrap().to_owned()).collect()
}

#[test]
fn every_example_is_answered() {
    let (repo, examples) = (Repo::in_git(), examples());
    repo.write("review.md", DELIVERY).commit();
    assert!(examples.len() > 50);
    let failure = |example: &String| {
        let words = COUNTERPARTS.iter().fold(example.clone(), |words, (real, own)| words.replace(real, own));
        let output = repo.run(&words, "I0101 00:00:00.000000 1 main.go:1] hello\n");
        let error = String::from_utf8(output.stderr).unwrap();
        // An example that needs a user's own files or client gets as far as asking for them.
        let lacks_input =
            ["cannot read", "cannot open the folder", "cannot serve"].iter().any(|why| error.contains(why));
        (!matches!(output.status.code(), Some(0 | 1)) && !lacks_input).then(|| format!("{words}\n{error}"))
    };
    let failures: String = examples.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn the_json_schema_is_current() {
    let (file, schema) = (project("docs/answer.schema.json"), karmap::answer::schema::of(|_| true));
    let current = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(&file, &current).unwrap();
    }
    assert!(fs::read_to_string(file).unwrap().lines().eq(current.lines()), "renew it: INSTA_UPDATE=always cargo test");
}
