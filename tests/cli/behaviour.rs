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
fn a_write_on_any_kind_does_not_hide_one_that_goes() {
    let repo = Repo::in_git();
    let typed = r#"stamp(voyage, "a.io/seen"); c.Update(ctx, voyage)"#;
    add_statements(
        &repo,
        &format!(r#"u := &unstructured.Unstructured{{}}; stamp(u, "a.io/seen"); c.Update(ctx, u); {typed}"#),
    );
    repo.commit();

    repo.edit(DELIVERY, typed, "c.Update(ctx, voyage)");
    assert_eq!(behaviour(&repo), ["delivery label a.io/seen removed"]);
}

#[test]
fn a_watch_of_a_channel_is_told() {
    let repo = Repo::in_git();
    let watch = "WatchesRawSource(source.Channel(ticks, handler.EnqueueRequestsFromMapFunc(voyageOf)))";
    repo.edit(VOYAGE_STATUS, "Complete(c)", &format!("{watch}.Complete(c)"));
    let imports = ["sigs.k8s.io/controller-runtime/pkg/event", "sigs.k8s.io/controller-runtime/pkg/source"];
    repo.declare(VOYAGE_STATUS, &imports, "var ticks = make(chan event.GenericEvent)");

    assert_eq!(behaviour(&repo), ["voyageStatus watch channel added"]);
    assert_has(&repo.text("impact --base HEAD"), "voyageStatus now watches a channel.");
}

#[test]
fn a_predicate_changes_when_the_events_that_pass_do() {
    let repo = Repo::in_git();
    set_watch(&repo, &filtered("predicate.Funcs{DeleteFunc: func(event.DeleteEvent) bool { return false }}"));
    assert_eq!(behaviour(&repo), ["voyageStatus predicate Cargo changed"]);
    assert_has(&repo.text("impact --base HEAD"), "now ignores all delete events of Cargo.");

    repo.commit();
    repo.edit(VOYAGE_STATUS, "predicate.Funcs{DeleteFunc", "predicate.Funcs{UpdateFunc: moved, DeleteFunc");
    assert_has(
        &repo.text("impact --base HEAD"),
        "now takes only some update events of Cargo (on a change of spec.voyage, status).",
    );

    repo.commit();
    repo.edit(VOYAGE_STATUS, "old.Spec.Voyage != now.Spec.Voyage", "old.Generation != now.Generation");
    let expected =
        "now looks at metadata.generation and no longer looks at spec.voyage to decide what to do with update";
    assert_has(&repo.text("impact --base HEAD"), expected);
}

#[test]
fn what_a_predicate_looks_at_behind_a_comparison_counts_too() {
    let repo = Repo::in_git();
    let test = "func(e event.UpdateEvent) bool { return moved(e) }";
    set_watch(&repo, &filtered(&format!("predicate.Funcs{{UpdateFunc: {test}}}")));
    repo.commit();

    let generations = "e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration()";
    repo.edit(VOYAGE_STATUS, "return moved(e)", &format!("return {generations} && moved(e)"));
    assert_has(&repo.text("impact --base HEAD"), "voyageStatus now looks at metadata.generation to decide");
}

#[test]
fn events_that_changed_alike_share_a_clause() {
    let repo = Repo::in_git();
    let refusals = "CreateFunc: func(event.CreateEvent) bool { return false }, DeleteFunc: func(event.DeleteEvent) bool { return false }";
    set_watch(&repo, &filtered(&format!("predicate.Funcs{{{refusals}}}")));
    assert_has(&repo.text("impact --base HEAD"), "now ignores all create and delete events of Cargo.");
}

#[test]
fn a_process_does_not_start_or_stop_a_call_that_its_controllers_make() {
    let repo = Repo::in_git();
    let index = r#"mgr.GetFieldIndexer().IndexField(ctx, &freightv1alpha1.Cargo{}, "ship", nil)"#;
    repo.edit(COMMAND, "return mgr.Start(", &format!("{index}\nreturn mgr.Start("));
    repo.edit(
        COMMAND,
        "import (",
        "import (\nfreightv1alpha1 \"github.com/karmada-io/karmada/pkg/apis/freight/v1alpha1\"",
    );
    assert_eq!(behaviour(&repo), [""; 0]);

    repo.edit(COMMAND, "freightv1alpha1.Cargo{}", "corev1.Node{}");
    repo.edit(COMMAND, "import (", "import (\ncorev1 \"k8s.io/api/core/v1\"");
    assert_has(&repo.text("impact --base HEAD"), "karmada-controller-manager now watches nodes.");
}

#[test]
fn a_metric_counts_where_it_is_registered_and_so_do_its_labels() {
    let (repo, metrics) = (Repo::in_git(), "pkg/metrics/metrics.go");
    let surface = || rows(&repo.json("impact --base HEAD")["surface"], &["component", "name", "change", "detail"]);

    repo.edit(metrics, "hold.\",\n\t}, []string{\"ship\"}", "hold.\",\n\t}, []string{\"vessel\"}");
    assert_eq!(surface(), ["karmada-controller-manager crates_stowed_total changed `{ship}` to `{vessel}`"]);

    repo.commit();
    repo.edit(metrics, "{deliveryDuration, shipAfloat}", "{deliveryDuration, cratesStowed, shipAfloat}");
    assert_eq!(surface(), ["karmada-agent crates_stowed_total added "]);
}

#[test]
fn a_new_controller_is_told_with_its_gate() {
    let repo = Repo::in_git();
    repo.edit(CONTROLLERS, "\"tariff\"", "\"duty\"");
    assert_has(
        &repo.text("impact --base HEAD"),
        "controller duty added in controller-manager: default on, only with TariffCollection",
    );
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

#[test]
fn a_write_has_readers_only_on_the_server_that_it_goes_to() {
    let (hold, label) = ("pkg/util/hold/hold.go", r#"map[string]string{"freight.karmada.io/order": "1"}"#);
    let downstream = |repo: &Repo| rows(&repo.json("impact --base HEAD")["downstream"], &["name", "is_sure"]);

    let repo = Repo::in_git();
    // Only in the agent is it known where the fixture's `delivery` writes.
    repo.edit(CONTROLLERS, r#"roster["delivery"] = launchDelivery"#, "").commit();
    repo.edit(hold, "{Name: cargo.Name}", &format!("{{Name: cargo.Name, Labels: {label}}}"));
    assert_eq!(downstream(&repo), [""; 0]);

    let repo = Repo::in_git();
    add_statements(
        &repo,
        &format!("c.Create(ctx, &corev1.ConfigMap{{ObjectMeta: metav1.ObjectMeta{{Labels: {label}}}}})"),
    );
    assert_eq!(downstream(&repo), ["Dispatcher true"]);

    let repo = Repo::in_git();
    add_statements(&repo, &format!("u := &unstructured.Unstructured{{}}; u.SetLabels({label}); c.Create(ctx, u)"));
    assert_eq!(downstream(&repo), ["Dispatcher false"]);
    assert_has(&repo.text("impact --base HEAD"), "Dispatcher may read label freight.karmada.io/order");
}

#[test]
fn a_predicate_that_only_tests_a_field_is_downstream_of_it() {
    let repo = Repo::copy();
    let test = "func(e event.UpdateEvent) bool { return e.ObjectNew.GetLabels()[\"a.io/seen\"] != \"\" }";
    set_watch(&repo, &filtered(&format!("predicate.Funcs{{UpdateFunc: {test}}}")));
    add_statements(&repo, r#"stamp(cargo, "a.io/seen"); c.Update(ctx, cargo)"#);

    let found = repo.json(&format!("impact {}", repo.at(DELIVERY, "stamp(cargo")));
    assert!(rows(&found["downstream"], &["name"]).contains(&"voyageStatus".to_owned()), "{}", found["downstream"]);
}
