//! The manual says what the program does.

use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::{Command, CommandFactory};
use karmap::internals::Arguments;

use crate::support::{DELIVERY, Repo};

/// What the examples name in Karmada, and its counterpart in the fixture.
const COUNTERPARTS: &[(&str, &str)] = &[
    ("Cluster.spec.taints", "Ship.spec.waters"),
    ("ClusterSpec.Taints", "ShipSpec.Waters"),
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
    ("webhook PATH", "webhook /validate-ship"),
    ("webhook KIND", "webhook Ship"),
    ("metric METRIC", "metric ship_afloat"),
    ("label LABEL", "label BerthLabel"),
    ("label propagationpolicy.karmada.io/permanent-id", "label freight.karmada.io/berth"),
    ("annotation ANNOTATION", "annotation freight.karmada.io/note"),
    ("finalizer FINALIZER", "finalizer freight.karmada.io/unload"),
    ("finalizer karmada.io/binding-controller", "finalizer freight.karmada.io/unload"),
    ("condition CONDITION", "condition Sailing"),
    ("condition FullyApplied", "condition Sailing"),
    ("taint TAINT", "taint fleet.karmada.io/leaking"),
    ("--kind KIND", "--kind Cargo"),
    ("--kind Work", "--kind Cargo"),
    ("-C karmada", "-C ."),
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
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let pages =
        pages.chain(["README.md", "skills/karmap/SKILL.md"].map(project)).map(|page| fs::read_to_string(page).unwrap());
    let blocks = |page: String| {
        Vec::from_iter(page.split("```sh").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()))
    };
    let text = (pages.flat_map(blocks).collect::<String>() + &help_texts(&Arguments::command())).replace("\\\n", " ");
    let commands = text.lines().filter_map(|line| line.rsplit(" | ").next()?.trim().strip_prefix("karmap "));
    commands.map(|words| words.split(" > ").next().unwrap().to_owned()).collect()
}

const LOG: &str = "I0101 00:00:00.000000 1 main.go:1] hello\n";

/// Enough for the server to start, and to end when its input does.
const MCP_GREETING: &str = concat!(
    r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"#,
    r#""clientInfo":{"name":"test","version":"1"}}}"#,
    "\n",
    r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
    "\n",
);

/// The fixture in git, with each file that an example names.
fn with_users_files() -> Repo {
    let repo = Repo::in_git();
    let object = |name: &str| fs::read_to_string(project("fixtures/objects").join(name)).unwrap();

    repo.edit(DELIVERY, "delivery-controller", "handover-controller");
    repo.write("fix.patch", &repo.git(&["diff"]));

    for (name, text) in [
        ("review.md", DELIVERY.to_owned()),
        ("startup.log", LOG.to_owned()),
        ("controller-manager.log", LOG.to_owned()),
        ("deployment.yaml", repo.read("artifacts/deploy/karmada-controller-manager.yaml")),
        ("karmada-search.yaml", repo.read("artifacts/deploy/karmada-search.yaml")),
        ("role.yaml", object("role.yaml")),
        ("binding.yaml", object("binding.yaml")),
        ("clusters.yaml", object("clusters.yaml")),
        ("policy.yaml", object("policy.yaml")),
        ("web.yaml", object("workload.yaml")),
        ("values.yaml", repo.read("charts/karmada/values.yaml")),
        ("all.yaml", [object("binding.yaml"), object("clusters.yaml")].join("\n---\n")),
        ("registries.yaml", object("registry.yaml")),
        ("apiservice.yaml", object("apiservice.yaml")),
    ] {
        repo.write(name, &text);
    }
    crate::webhooks::add_webhooks(&repo);
    crate::keys::add_keys(&repo);
    fs::write(repo.root.join("karmada-agent"), go_binary("example.test/flotilla/cmd/agent")).unwrap();
    repo.commit();
    repo
}

/// A 64-bit ELF file with nothing but Go's build information.
fn go_binary(main_package: &str) -> Vec<u8> {
    let modules = format!("{0}path\t{main_package}\n{0}", "-".repeat(16));
    let info =
        [&b"\xff Go buildinf:\x08\x02"[..], &[0; 16], b"\x08go1.26.0", &[modules.len() as u8], modules.as_bytes()]
            .concat();
    let names = b"\0.go.buildinfo\0";

    // The file's header, and those of three sections: none, the names, and the information.
    let mut headers = vec![0; 256];
    let mut put = |offset: usize, bytes: &[u8]| headers[offset..offset + bytes.len()].copy_from_slice(bytes);
    put(0, b"\x7fELF\x02\x01\x01");
    put(40, &[64]);
    put(58, &[64, 0, 3, 0, 1]);
    for (header, name, kind, start, size) in [(128, 0, 3, 256, names.len()), (192, 1, 1, 256 + names.len(), info.len())]
    {
        put(header, &[name, 0, 0, 0, kind]);
        put(header + 24, &start.to_le_bytes());
        put(header + 32, &size.to_le_bytes());
    }
    [&headers[..], names, &info].concat()
}

/// What an example prints as an error, unless it is answered.
fn failure_of(example: &str, repo: &Repo) -> Option<String> {
    let words = COUNTERPARTS.iter().fold(example.to_owned(), |words, (real, own)| words.replace(real, own));
    let output = repo.run(&words, if words.ends_with(" mcp") { MCP_GREETING } else { LOG });

    let is_answered = matches!(output.status.code(), Some(0 | 1));
    (!is_answered).then(|| format!("{words}\n{}", String::from_utf8_lossy(&output.stderr)))
}

#[test]
fn every_example_is_answered() {
    let (repo, examples) = (with_users_files(), examples());
    assert!(examples.len() > 50);

    let failures: String = examples.iter().filter_map(|example| failure_of(example, &repo)).collect();
    assert!(failures.is_empty(), "{failures}");
}

/// Each question about the fixture in a `console` block, with the lines that are shown as its answer.
fn transcripts(page: &str) -> Vec<(&str, Vec<&str>)> {
    let starts = page.split("$ karmap -C fixtures/flotilla ").skip(1);
    let blocks = starts.filter_map(|rest| rest.split("```").next()?.split_once('\n'));
    blocks.map(|(words, shown)| (words, shown.lines().filter(|line| *line != "…").collect())).collect()
}

#[test]
fn the_answers_that_the_manual_shows_are_real() {
    let pages = fs::read_dir(project("docs")).unwrap().map(|page| page.unwrap().path()).chain([project("README.md")]);
    let pages = Vec::from_iter(pages.filter_map(|page| fs::read_to_string(page).ok()));
    let all = Vec::from_iter(pages.iter().flat_map(|page| transcripts(page)));
    assert!(all.len() > 3);

    for (words, shown) in all {
        let output = Repo::fixture().command(words).env("COLUMNS", "120").output().unwrap();
        let answer = String::from_utf8(output.stdout).unwrap();
        let mut lines = answer.lines();
        for line in shown {
            assert!(lines.any(|real| real == line), "`{words}` lacks {line:?}:\n{answer}");
        }
    }
}

#[test]
fn the_json_schema_is_current() {
    let (file, schema) = (project("docs/answer.schema.json"), karmap::internals::answer_schema(|_| true));
    let current = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(&file, &current).unwrap();
    }
    assert!(fs::read_to_string(file).unwrap().lines().eq(current.lines()), "renew it: INSTA_UPDATE=always cargo test");
}
