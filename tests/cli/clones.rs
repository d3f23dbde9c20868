//! Each kind of clone gives the answer of a full one, or says what it lacks.

use std::fs;

use serde_json::Value;

use crate::support::*;

const MAP: &str = "trace controller delivery";

impl Repo {
    /// Makes `../NAME`.
    fn clone_to(&self, name: &str, options: &[&str]) {
        self.git(&["config", "uploadpack.allowFilter", "true"]);
        self.git(&[&["clone", "--quiet", "--no-local"], options, &[".", &format!("../{name}")]].concat());
    }
}

fn gaps(answer: &Value) -> String {
    rows(&answer["unresolved"], &["at", "what"]).join("\n")
}

#[test]
fn shallow_partial_linked_detached_and_crlf_clones_agree() {
    let repo = Repo::in_git();
    repo.commit();
    let expected = repo.json(MAP);
    repo.clone_to("shallow", &["--depth=1"]);
    repo.clone_to("partial", &["--filter=blob:none"]);
    repo.clone_to("crlf", &["--config=core.autocrlf=true"]);
    repo.git(&["worktree", "add", "--quiet", "--detach", "../linked"]);
    for clone in ["shallow", "partial", "crlf", "linked"] {
        assert_eq!(repo.json(&format!("-C ../{clone} {MAP}")), expected, "{clone}");
        assert_eq!(repo.json(&format!("-C ../{clone} --rev HEAD {MAP}")), expected, "{clone}");
        assert_eq!(repo.json(&format!("-C ../{clone} impact --base HEAD"))["changed_files"], 0, "{clone}");
    }
}

#[test]
fn a_partial_clone_fetches_nothing_and_names_what_it_lacks() {
    let repo = Repo::in_git();
    repo.edit(DELIVERY, "delivery-controller", "handover-controller").commit();
    repo.clone_to("partial", &["--filter=blob:none"]);
    let old = format!("-C ../partial --rev v1.0.0 {MAP}");
    for _ in 0..2 {
        assert_has(&gaps(&repo.json(&old)), &format!("{DELIVERY} could not be read: its git object is not in"));
    }
    repo.git(&["-C", "../partial", "checkout", "--quiet", "v1.0.0"]);
    assert_eq!(repo.json(&old), repo.json(&format!("--rev v1.0.0 {MAP}")));
}

#[test]
fn a_lost_object_is_named() {
    let repo = Repo::in_git();
    let id = repo.git(&["rev-parse", &format!("HEAD:{DELIVERY}")]);
    let expected = repo.json(MAP);
    fs::remove_file(repo.root.join(".git/objects").join(&id[..2]).join(id[2..].trim())).unwrap();
    for cache in ["", "--no-cache"] {
        assert_eq!(repo.json(&format!("{cache} {MAP}")), expected);
    }
    assert_has(&gaps(&repo.json(&format!("--rev HEAD {MAP}"))), &format!("{DELIVERY} could not be read"));
}

#[test]
fn a_sparse_checkout_gives_the_whole_answer() {
    let repo = Repo::in_git();
    let questions = [MAP, "check --notes", "deployments", "impact --base HEAD", "impact pkg/util/worker.go"];
    let expected = questions.map(|words| repo.json(words));
    repo.git(&["sparse-checkout", "set", "cmd", "pkg/controllers"]);
    assert!(!repo.root.join("charts").exists());
    assert_eq!(questions.map(|words| repo.json(words)), expected);

    fs::remove_file(repo.root.join("pkg/controllers/delivery/delivery_test.go")).unwrap();
    assert!(!repo.text(MAP).contains("delivery/delivery_test.go"));
}

#[test]
fn a_file_without_bearing_need_not_be_there() {
    let repo = Repo::in_git();
    repo.write("docs/picture.png", "a picture").commit();
    let id = repo.git(&["rev-parse", "HEAD:docs/picture.png"]);
    fs::remove_file(repo.root.join(".git/objects").join(&id[..2]).join(id[2..].trim())).unwrap();
    let answer = repo.json("--rev HEAD impact --base v1.0.0");
    assert_eq!(
        (rows(&answer["changes"], &["path", "change"]), gaps(&answer)),
        (vec!["docs/picture.png added".to_owned()], String::new())
    );
}

#[test]
fn a_clone_without_a_revisions_objects_is_not_told_that_the_revision_lacks_something() {
    let repo = Repo::in_git();
    repo.edit(CONTROLLERS, "func init() {", "func init() {\n").write("go.mod", &(repo.read("go.mod") + "\n")).commit();

    for filter in ["blob:none", "tree:0", "tree:1"] {
        let clone = filter.replace(':', "-");
        repo.clone_to(&clone, &[&format!("--filter={filter}")]);
        for question in ["controllers", MAP] {
            let error = repo.error(&format!("-C ../{clone} --rev v1.0.0 {question}"));
            assert_has(&error, "this clone lacks git objects");
        }
    }
    assert_has(&repo.error("-C ../tree-0 impact --base v1.0.0"), "this clone lacks git objects");
}

#[test]
fn a_name_is_not_called_absent_while_a_file_cannot_be_read() {
    let repo = Repo::copy();
    repo.write(CONTROLLERS, &(repo.read(CONTROLLERS) + &"/".repeat(33 << 20)));
    assert_has(&repo.error("trace controller tariff"), "may be in code that could not be read");
}
