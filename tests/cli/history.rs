//! `karmap history`.

use crate::support::*;

#[test]
fn a_default_that_changed_in_a_patch_release_shows_on_each_line() {
    let repo = Repo::in_git();
    let original = repo.read(FEATURES);
    let off = original.replace("Default: true", "Default: false");
    for (tag, text) in
        [("v1.0.1", &original), ("v1.0.10", &off), ("v1.1.0-rc.0", &original), ("v1.1.0", &off), ("v1.2.0", &off)]
    {
        repo.write(FEATURES, text).release(tag);
    }
    let spans = rows(&repo.json("history gate FastLane --component agent")["spans"], &["from", "to", "default"]);
    assert_eq!(spans, ["v1.0.0 v1.0.1 on", "v1.0.10 v1.0.10 off", "v1.1.0 v1.2.0 off"]);
}

#[test]
fn a_removed_controller_and_a_changed_flag_have_spans() {
    let repo = Repo::in_git();
    repo.edit(CONTROLLERS, "[\"retirement\"]", "[\"scrapping\"]")
        .edit(OPTIONS, "2*time.Hour", "90*time.Minute")
        .release("v1.1.0");
    assert_has(&repo.text("history controller retirement"), "No release after v1.0.0 has it.");
    assert_eq!(
        rows(&repo.json("history flag --retire-after")["spans"], &["from", "default"]),
        ["v1.0.0 2h0m0s", "v1.1.0 1h30m0s"]
    );
    assert_has(&repo.error("history controller scraping"), "Did you mean `scrapping`?");
    repo.git(&["tag", "--delete", "v1.0.0", "v1.1.0"]);
    assert_has(&repo.error("history gate FastLane"), "git fetch --tags");
}
