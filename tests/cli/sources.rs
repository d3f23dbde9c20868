//! Checkouts and revisions as they really are.

use std::process::{Command, Stdio};

use crate::support::*;

const MAP: &str = "trace controller delivery";

#[test]
fn a_clean_work_tree_and_its_commit_give_one_answer() {
    let repo = Repo::in_git();
    let clean = repo.json(MAP);
    assert_eq!(clean, repo.json(&format!("{MAP} --rev HEAD -C pkg/util")));
    repo.edit(DELIVERY, "package delivery", "// Moved down.\npackage delivery");
    assert_eq!((&clean["source"]["dirty"], &repo.json(MAP)["source"]["dirty"]), (&false.into(), &true.into()));
    assert_eq!(clean, repo.json(&format!("--rev v1.0.0 {MAP}")));
}

#[test]
fn line_ends_a_byte_order_mark_and_the_modules_name_change_nothing() {
    let repo = Repo::copy();
    let expected = repo.json(MAP);
    for file in files_under(&repo.root) {
        let text = std::fs::read_to_string(&file).unwrap().replace("example.test/flotilla", "fork.test/other/v2");
        std::fs::write(&file, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    }
    assert_eq!(repo.json(MAP), expected);
}

#[test]
fn a_file_that_is_being_edited_is_named_and_the_rest_is_used() {
    let repo = Repo::copy();
    repo.edit(DELIVERY, "func (c *Controller) sweep", "func half() {\n\tif x := \n\nfunc (c *Controller) sweep");
    let answer = repo.json(MAP);
    assert!(rows(&answer["unresolved"], &["at"]).iter().any(|at| at.starts_with(DELIVERY)));
    assert!(!places(&answer["maps"][0], "watch").is_empty());
}

#[test]
fn what_cannot_be_opened_is_explained() {
    let repo = Repo::in_git();
    assert_has(&repo.error("-C .. controllers"), "there is no go.mod here or above");
    assert_has(&repo.error("-C nowhere controllers"), "cannot open the folder");
    assert_has(&repo.error("--rev v7 controllers"), "no tag, branch or commit is named `v7`");
    assert_has(&repo.error("--rev=--output=x controllers"), "no tag, branch or commit");
    assert_has(&Repo::copy().error("--rev HEAD controllers"), "not in one");

    let without_git = repo.command("--rev HEAD controllers").env("PATH", "").output().unwrap();
    assert_has(&String::from_utf8_lossy(&without_git.stderr), "install git");
    repo.command("controllers").env("PATH", "").assert().success();

    repo.commit();
    repo.git(&["clone", "--quiet", "--depth=1", "--no-local", ".", "../shallow"]);
    assert_has(&repo.error("-C ../shallow --rev v1.0.0 controllers"), "git fetch --unshallow");
}

#[test]
fn colour_is_for_terminals_and_a_closed_pipe_is_no_error() {
    let repo = Repo::fixture();
    let printed = |variables: &[&str]| {
        repo.command("controllers").envs(variables.iter().map(|name| (name, "1"))).output().unwrap().stdout
    };
    assert!(!printed(&[]).contains(&0x1b) && printed(&["CLICOLOR_FORCE"]).contains(&0x1b));
    assert!(!printed(&["CLICOLOR_FORCE", "NO_COLOR"]).contains(&0x1b));

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_karmap"));
    let output = command
        .current_dir(&repo.root)
        .args(["--no-cache", "controllers"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
