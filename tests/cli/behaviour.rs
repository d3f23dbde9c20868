//! What `impact` says that a change does, and who lies downstream.

use crate::effects::add_statements;
use crate::support::*;
use crate::wakes::{filtered, set_watch};

const SCHEDULER: &str = "pkg/scheduler/scheduler.go";
const VOYAGE_STATUS: &str = "pkg/controllers/status/voyage_status.go";

fn behaviour(repo: &Repo) -> Vec<String> {
    let all = rows(&repo.json("impact --base HEAD")["surface"], &["controller", "kind", "name", "change"]);
    let mut found = Vec::from_iter(all.into_iter().filter(|row| !row.contains("api-field")));
    found.sort();
    found.dedup();
    found
}

#[test]
fn new_writes_and_calls_are_told_for_their_controller() {
    let repo = Repo::in_git();
    add_statements(&repo, r#"stamp(voyage, "a.io/seen"); assign(&voyage.Spec); c.Update(ctx, voyage)"#);

    let found = behaviour(&repo);
    for row in ["delivery label a.io/seen added", "delivery field-write Voyage.spec.ship added"] {
        assert!(found.contains(&row.to_owned()), "{found:#?}");
    }
    assert_has(&found.join("\n"), "delivery api-call update voyages on the control-plane server added");
    assert_has(&repo.text("impact --base HEAD"), "now writes spec.ship; label a.io/seen on Voyage.");
}

#[test]
fn a_predicate_changes_when_the_events_that_pass_do() {
    let repo = Repo::in_git();
    set_watch(&repo, &filtered("predicate.Funcs{DeleteFunc: func(event.DeleteEvent) bool { return false }}"));
    assert_eq!(behaviour(&repo), ["voyageStatus predicate Cargo changed"]);
    assert_has(&repo.text("impact --base HEAD"), "now ignores all delete events of Cargo.");

    repo.commit();
    repo.edit(VOYAGE_STATUS, "predicate.Funcs{DeleteFunc", "predicate.Funcs{UpdateFunc: moved, DeleteFunc");
    assert_has(&repo.text("impact --base HEAD"), "now looks at spec.voyage, status to filter update events of Cargo.");
}

#[test]
fn a_watch_that_goes_is_told_once() {
    let repo = Repo::in_git();
    repo.edit(VOYAGE_STATUS, "Watches(&freightv1alpha1.Cargo{}, handler.EnqueueRequestsFromMapFunc(voyageOf)).", "");
    assert_eq!(behaviour(&repo), ["voyageStatus watch Cargo removed"]);
}

#[test]
fn moving_and_renaming_code_gives_no_row_and_one_line() {
    let repo = Repo::in_git();
    repo.edit(DELIVERY, "cargo.Status.Aboard = true", "markAboard(&cargo.Status)");
    repo.declare(DELIVERY, &[], "func markAboard(status *freightv1alpha1.CargoStatus) { status.Aboard = true }");
    for path in ["pkg/dispatcher/dispatcher.go", COMMAND] {
        let renamed = repo.read(path).replace("*Dispatcher", "*Clerk").replace("Dispatcher struct", "Clerk struct");
        repo.write(path, &renamed.replace(".Dispatcher{", ".Clerk{"));
    }

    assert_eq!(repo.json("impact --base HEAD")["has_news"], false, "{:?}", behaviour(&repo));
    assert!(repo.text("impact --base HEAD --format markdown").starts_with("<details>\n<summary>No finding"));
}

#[test]
fn those_who_read_what_changed_code_writes_are_downstream() {
    let repo = Repo::fixture();
    let place = repo.at(SCHEDULER, "voyage.Spec.Ship = s.panel");
    let found = rows(&repo.json(&format!("impact {place}"))["downstream"], &["name", "through", "at"]);

    let read = repo.at("pkg/dispatcher/dispatcher.go", r#"voyage.Spec.Ship == """#);
    assert_eq!(found, [format!("Dispatcher Voyage.spec.ship {read}")]);

    let reader = repo.at(SCHEDULER, "func (s *Scheduler) collect");
    assert_eq!(repo.json(&format!("impact {reader}"))["downstream"], serde_json::json!([]));
}
