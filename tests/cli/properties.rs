//! Seeded rewrites of the whole fixture.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use itertools::Itertools;
use karmap::internals::{GoFile, tokens};
use serde_json::Value;

use crate::support::*;

fn go_files(repo: &Repo) -> Vec<(PathBuf, String)> {
    let own =
        |path: &PathBuf| path.extension().is_some_and(|end| end == "go") && !path.starts_with(repo.root.join("vendor"));
    files_under(&repo.root)
        .into_iter()
        .filter(own)
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// Without citations, and without the order of lists, which follows them. A label may quote the source, so
/// names are changed back.
fn essence(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(essence).join("\n").lines().sorted().dedup().join("\n"),
        // A map has one such row for the functions of each file.
        Value::Object(_) if value["role"] == "code" || value["role"] == "shared" => {
            value["label"].as_str().unwrap().replace(", ", "\n")
        }
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(key, _)| !matches!(key.as_str(), "at" | "source" | "commands"));
            kept.map(|(key, field)| format!("{key}={}", essence(field))).join(" ")
        }
        _ => value.to_string().replace(RENAMED, ""),
    }
}

const RENAMED: &str = "Qz";

#[track_caller]
fn changes_only_citations(rewrite: impl Fn(&Repo, &mut Rng)) {
    let questions = BROAD_QUESTIONS.into_iter().chain(["controllers", "gates", "resources", "trace gate FastLane"]);
    let expected = questions.map(|words| (words, essence(&Repo::fixture().json(words)))).collect_vec();
    for seed in 0..2 {
        let repo = Repo::copy();
        rewrite(&repo, &mut Rng::with_seed(seed));
        for (words, expected) in &expected {
            let found = essence(&repo.json(words));
            assert!(found == *expected, "seed {seed}, {words}:\n{}", diffy::create_patch(expected, &found));
        }
    }
}

/// Adds [`RENAMED`] to these names, except where they are selected.
fn rename(text: &str, names: &[String]) -> String {
    let is_named = |(start, token): &(usize, &[u8])| {
        names.iter().any(|name| name.as_bytes() == *token) && !text[..*start].ends_with('.')
    };
    let mut renamed = text.to_owned();
    for (start, token) in tokens(text).filter(is_named).collect_vec().into_iter().rev() {
        renamed.insert_str(start + token.len(), RENAMED);
    }
    renamed
}

#[test]
fn renaming_locals_and_import_aliases() {
    changes_only_citations(|repo, random| {
        for (path, text) in go_files(repo) {
            let file = GoFile::new(text.clone());
            let words = tokens(&text).map(|(_, token)| String::from_utf8_lossy(token).into_owned()).collect_vec();
            let locals = words.windows(3).filter(|three| three[1..] == [":", "="]).map(|three| three[0].clone());
            let aliases = file.imports().filter_map(|import| Some(import.alias.as_deref()?.to_owned()));
            // A name that also means something else in the file stays.
            let is_shared = |name: &str| {
                file.imports().any(|import| import.alias.is_none() && import.path.ends_with(name))
                    || file
                        .outline()
                        .any(|part| !part.text.starts_with("func") && part.text.contains(&format!("\t{name} ")))
                    || text.contains(&format!("{name}: "))
                    || file.candidates().any(|(.., declared)| declared == name)
            };
            let names = locals.chain(aliases).unique().filter(|name| !matches!(&**name, "_" | ".") && !is_shared(name));
            fs::write(path, rename(&text, &names.filter(|_| random.bool()).collect_vec())).unwrap();
        }
    });
}

#[test]
fn reordering_declarations_and_moving_them_between_files() {
    changes_only_citations(|repo, random| {
        for (path, text) in go_files(repo) {
            let file = GoFile::new(text.clone());
            let mut parts = file.outline().map(|part| part.text).collect_vec();
            let Some(first) = parts.first().filter(|_| !file.is_generated()) else { continue };
            let head = &text[..text.find(first).unwrap()];
            random.shuffle(&mut parts);
            let (kept, moved) = parts.split_at(random.usize(..=parts.len()));
            let sibling = format!("{}_{}", ["a", "z"][random.usize(..2)], path.file_name().unwrap().display());
            fs::write(path.with_file_name(sibling), format!("{head}\n{}\n", moved.join("\n\n"))).unwrap();
            fs::write(path, format!("{head}\n{}\n", kept.join("\n\n"))).unwrap();
        }
    });
}

fn garble(text: &[u8], random: &mut Rng) -> Vec<u8> {
    const PIECES: [&str; 14] = ["", "{", "}", "\"", "`", "/*", "(", "\nfunc ", "é", "\0", "{{", "\n- ", ": ", "*"];
    let start = random.usize(..=text.len());
    let end = (start + random.usize(..30)).min(text.len());
    match random.u8(..3) {
        0 => text[..start].to_vec(),
        1 => [&text[..start], &text[random.usize(..=start)..]].concat(),
        _ => [&text[..start], PIECES[random.usize(..PIECES.len())].as_bytes(), &text[end..]].concat(),
    }
}

#[track_caller]
fn assert_no_panic(output: &std::process::Output, what: &str) {
    assert!(matches!(output.status.code(), Some(0..=2)), "{what}: {}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_garbled_checkout_causes_no_panic() {
    for seed in 0..rounds() {
        let (repo, mut random) = (Repo::in_git(), Rng::with_seed(seed));
        for path in files_under(&repo.root).into_iter().filter(|path| !path.starts_with(repo.root.join(".git"))) {
            if random.u8(..8) == 0 {
                fs::write(&path, garble(&fs::read(&path).unwrap(), &mut random)).unwrap();
            }
        }
        for words in BROAD_QUESTIONS.into_iter().chain(["impact --format html", "locate cargo", "verify"]) {
            assert_no_panic(&repo.run(words, ""), &format!("seed {seed}, {words}"));
        }
    }
}

#[test]
fn a_garbled_input_causes_no_panic() {
    let (repo, mut random) = (Repo::in_git(), Rng::with_seed(5));
    let manifest = repo.read("artifacts/deploy/karmada-controller-manager.yaml");
    let patch = repo.edit(DELIVERY, "began", "startéd").git(&["diff"]);
    let log = "I0101 00:00:00.000000 1 context.go:1] Starting \"delivery\"\n{\"ts\":1,\"msg\":\"Cargo\",\"caller\":\"a.go:2\"}\n";
    let review = format!("See [é](/tmp/{DELIVERY}#L3) and `../{DELIVERY}:9`.\n");
    for (words, input) in [
        ("verify --manifest -", &*manifest),
        ("verify --binary -", "\x7fELF\x02\x01\x01 Go buildinf:"),
        ("verify --log -", log),
        ("locate --log -", log),
        ("impact --diff -", &patch),
        ("cite --fix -", &review),
        ("explain placement --binding - --clusters -", &manifest),
    ] {
        for _ in 0..8 {
            let garbled = garble(input.as_bytes(), &mut random);
            let output = repo.command(words).write_stdin(garbled.clone()).output().unwrap();
            assert_no_panic(&output, &format!("{words} on {:?}", String::from_utf8_lossy(&garbled)));
        }
    }
}
