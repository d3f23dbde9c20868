//! The events that a watch lets through.

use crate::support::*;

const VOYAGE_STATUS: &str = "pkg/controllers/status/voyage_status.go";
const IMPORTS: [&str; 5] = [
    "reflect",
    "k8s.io/client-go/util/workqueue",
    "sigs.k8s.io/controller-runtime/pkg/builder",
    "sigs.k8s.io/controller-runtime/pkg/event",
    "sigs.k8s.io/controller-runtime/pkg/predicate",
];

const DECLARATIONS: &str = r#"
func moved(e event.UpdateEvent) bool {
	old, now := e.ObjectOld.(*freightv1alpha1.Cargo), e.ObjectNew.(*freightv1alpha1.Cargo)
	return old.Spec.Voyage != now.Spec.Voyage || !reflect.DeepEqual(old.Status, now.Status)
}

type onlyAboard struct{ predicate.Funcs }

func (onlyAboard) Create(e event.CreateEvent) bool { return e.Object.(*freightv1alpha1.Cargo).Status.Aboard }

func enqueueIfMoved(_ context.Context, e event.UpdateEvent, queue workqueue.RateLimitingInterface) {
	if moved(e) {
		queue.Add(ctrl.Request{})
	}
}
"#;

/// Gives the watch of Cargo these arguments after its kind.
pub fn set_watch(repo: &Repo, arguments: &str) {
    repo.edit(VOYAGE_STATUS, "handler.EnqueueRequestsFromMapFunc(voyageOf)", arguments);
    repo.declare(VOYAGE_STATUS, &IMPORTS, DECLARATIONS);
}

pub fn filtered(predicate: &str) -> String {
    format!("handler.EnqueueRequestsFromMapFunc(voyageOf), builder.WithPredicates({predicate})")
}

/// For create, update and delete: how it passes, and what is compared or tested.
fn events(arguments: &str) -> String {
    let repo = Repo::copy();
    set_watch(&repo, arguments);
    let answer = repo.json("effects --controller voyageStatus --kind Cargo");

    let each = ["create", "update", "delete"].map(|event| {
        let filter = &answer["wakes"][0]["events"][event];
        let subjects = [rows(&filter["compares"], &["name"]), rows(&filter["tests"], &["name"])].concat();
        [vec![filter["passes"].as_str().unwrap().to_owned()], subjects].concat().join(" ")
    });
    each.join("; ")
}

#[test]
fn predicates_say_which_events_pass_and_what_they_compare() {
    let never = "func(event.DeleteEvent) bool { return false }";
    for (predicate, expected) in [
        ("predicate.Funcs{}", "always; always; always"),
        (
            &format!("predicate.Funcs{{UpdateFunc: moved, DeleteFunc: {never}}}"),
            "always; on-change spec.voyage status; never",
        ),
        ("predicate.GenerationChangedPredicate{}", "always; on-change metadata.generation; always"),
        (
            "predicate.Or(predicate.GenerationChangedPredicate{}, predicate.LabelChangedPredicate{})",
            "always; on-change metadata.generation *; always",
        ),
        (
            "predicate.Or(predicate.GenerationChangedPredicate{}, predicate.Funcs{})",
            "always; always metadata.generation; always",
        ),
        (
            "predicate.GenerationChangedPredicate{}, predicate.Funcs{UpdateFunc: func(event.UpdateEvent) bool { return false }}",
            "always; never metadata.generation; always",
        ),
        ("onlyAboard{}", "sometimes status.aboard; always; always"),
    ] {
        assert_eq!(events(&filtered(predicate)), expected, "{predicate}");
    }
}

#[test]
fn a_handler_drops_the_events_for_which_it_enqueues_nothing() {
    assert_eq!(events("handler.Funcs{UpdateFunc: enqueueIfMoved}"), "never; on-change spec.voyage status; never");
}

#[test]
fn an_informer_takes_the_events_that_it_has_functions_for() {
    let answer = Repo::fixture().json("effects --controller Dispatcher --kind Voyage");
    let events = &answer["wakes"][0]["events"];
    assert_ne!(events["update"]["passes"], "never");
    assert_eq!(events["delete"]["passes"], "never");
}
