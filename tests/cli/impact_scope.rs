//! The components and tests that `impact` names for libraries, examples, data files and gates.

use crate::support::*;

const ROPE: &str = "vendor/example.test/rope/rope.go";
const FIBRE: &str = "vendor/example.test/fibre/fibre.go";
const MODULES: &str = "vendor/modules.txt";

fn names(repo: &Repo, key: &str) -> Vec<String> {
    rows(&repo.json("impact --base HEAD")[key], &["name"])
}

#[test]
fn a_library_counts_for_the_binaries_that_link_it_at_any_depth() {
    let repo = Repo::in_git();
    repo.write(ROPE, "package rope\n\nimport _ \"example.test/fibre\"\n\nfunc Tie() {}\n");
    repo.write(FIBRE, "package fibre\n\nconst Strength = 1\n").write(MODULES, "# example.test/fibre v1.0.0\n");
    repo.declare("pkg/scheduler/scheduler.go", &["example.test/rope"], "func tie() { rope.Tie() }");
    assert_eq!(names(&repo, "components"), ["karmada-scheduler"]);
    repo.commit();

    repo.edit(FIBRE, "= 1", "= 2").edit(MODULES, "v1.0.0", "v1.1.0");
    repo.write("go.mod", &(repo.read("go.mod") + "\nrequire (\n\tgo.example/fibre v1.1.0\n)\n"));
    assert_eq!(names(&repo, "components"), ["karmada-scheduler"]);
    assert_eq!(rows(&repo.json(&format!("impact {FIBRE}"))["components"], &["name"]), ["karmada-scheduler"]);

    // Another compiler builds them all.
    repo.write("go.mod", &(repo.read("go.mod") + "toolchain go1.99.0\n"));
    assert!(names(&repo, "components").contains(&"karmada-agent".to_owned()));
}

#[test]
fn an_example_is_named_for_its_own_code_only() {
    let repo = Repo::in_git();
    let main = "package main\n\nimport _ \"example.test/flotilla/pkg/util\"\n\nfunc main() { println(1) }\n";
    repo.write("cmd/buoy-example/main.go", main).write("examples/pier/server/main.go", main).commit();

    repo.edit("cmd/buoy-example/main.go", "(1)", "(2)").edit("examples/pier/server/main.go", "(1)", "(2)");
    assert_eq!(names(&repo, "components"), ["karmada-buoy-example", "examples/pier/server"]);
    repo.commit();

    repo.declare("pkg/util/worker.go", &[], "func init() {}");
    assert!(!names(&repo, "components").join(" ").contains("example"));
}

#[test]
fn a_test_that_walks_a_folder_belongs_to_the_files_in_it() {
    let (repo, interpreter) = (Repo::in_git(), "pkg/lua/scripts/sloop/script.yaml");
    let tests = r#"package lua

import (
	"path/filepath"
	"testing"
)

const folder = "./scripts"

func TestAll(t *testing.T)    { filepath.Walk(folder, nil) }
func TestSloops(t *testing.T) { filepath.Glob("scripts/sloop/*.yaml") }
func TestTop(t *testing.T)    { filepath.Glob("scripts/*.yaml") }
func TestOthers(t *testing.T) { filepath.Walk("scripts-old", nil) }
"#;
    repo.write("pkg/lua/lua_test.go", tests).write("pkg/lua/lua.go", "package lua\n");
    repo.write(interpreter, "kind: ResourceInterpreterCustomization\nspec:\n  target: {kind: Sloop}\n  lua: one\n")
        .commit();

    repo.edit(interpreter, "lua: one", "lua: two");
    assert_eq!(names(&repo, "tests"), ["TestAll", "TestSloops"]);
    assert_eq!(names(&repo, "changes"), ["Sloop"]);
}

#[test]
fn a_gate_has_only_the_tests_that_can_ask_for_it() {
    let repo = Repo::in_git();
    let tests = "package features\n\nimport \"testing\"\n\n\
                 func TestFast(t *testing.T) { Gate.Enabled(FastLane) }\n\n\
                 func TestStorm(t *testing.T) { Gate.Enabled(StormWatch) }\n";
    repo.write("pkg/features/features_test.go", tests).commit();

    crate::review::add_a_gate(&repo);
    assert_eq!(names(&repo, "tests"), [""; 0]);

    repo.edit(FEATURES, "{Default: true", "{Default: false");
    let tests = names(&repo, "tests");
    assert!(tests.contains(&"TestFast".to_owned()) && !tests.contains(&"TestStorm".to_owned()), "{tests:?}");
}

#[test]
fn a_patch_may_have_any_prefixes() {
    let repo = Repo::in_git();
    repo.edit(DELIVERY, "events.ReasonCargoDelivered", "\"CargoLanded\"");
    repo.write("pkg/util/a b.go", "package util\n\nfunc Added() {}\n");
    repo.git(&["rm", "--quiet", "pkg/util/backoff/backoff_test.go"]);
    repo.git(&["mv", "pkg/util/dial.go", "pkg/util/ring.go"]);
    repo.commit();

    let changes = |revision: &str, options: &str, only: &str| {
        let arguments = ["diff"].into_iter().chain(options.split(' ')).chain(["v1.0.0", "HEAD", "--", only]);
        let patch = repo.git(&Vec::from_iter(arguments));
        repo.json_with(&format!("--rev {revision} impact --diff -"), &patch)["changes"].take()
    };
    let expected = changes("HEAD", "--patch", ".");
    for options in [
        "--src-prefix=old/ --dst-prefix=new/",
        "--src-prefix=x/y/ --dst-prefix=z/y/",
        "--src-prefix=s/ --dst-prefix=s/",
        "--no-prefix",
    ] {
        assert_eq!(changes("HEAD", options, "."), expected, "{options}");
        assert_eq!(changes("v1.0.0", options, "."), expected, "{options}");
    }

    let created = changes("v1.0.0", "--src-prefix=old/ --dst-prefix=new/tree/", "pkg/util/a b.go");
    assert_eq!(rows(&created, &["path"]), ["pkg/util/a b.go"]);
}
