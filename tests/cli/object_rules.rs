//! The rules that follow API objects. Each test has a hit, and near misses that must stay quiet.

use crate::support::{Repo, rows};

const TARIFF: &str = "pkg/controllers/tariff/tariff.go";
const DISPATCHER: &str = "pkg/dispatcher/dispatcher.go";
const TYPES: &str = "pkg/apis/freight/v1alpha1/types.go";
const VOYAGE: &str = "pkg/controllers/retirement/voyage.go";
const CHARTER: &str = "pkg/controllers/retirement/charter.go";
const RETRY: &str = "k8s.io/client-go/util/retry";
const IMPORTS: [&str; 8] = [
    "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured",
    "k8s.io/apimachinery/pkg/labels",
    "k8s.io/apimachinery/pkg/runtime",
    "k8s.io/client-go/tools/cache",
    "sigs.k8s.io/controller-runtime/pkg/builder",
    "sigs.k8s.io/controller-runtime/pkg/controller/controllerutil",
    "sigs.k8s.io/controller-runtime/pkg/event",
    "sigs.k8s.io/controller-runtime/pkg/predicate",
];

/// The tariff controller runs `code` once it has fetched its `voyage`.
fn reconciling(code: &str) -> Repo {
    let repo = Repo::copy();
    repo.edit(TARIFF, "\tbefore :=", &format!("\t{code}\n\tbefore :=")).declare(TARIFF, &IMPORTS, "");
    repo
}

/// The dispatcher runs `code` once it has fetched its `voyage`, and sends that.
fn add_other_writer(repo: &Repo, code: &str) {
    let creation = "\treturn client.IgnoreAlreadyExists(d.Create(ctx, &freightv1alpha1.Cargo{";
    repo.edit(DISPATCHER, creation, &format!("\t{code}\n\t_ = d.Update(ctx, voyage)\n{creation}"));
    repo.declare(DISPATCHER, &["sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"], "");
}

fn filter_voyages(repo: &Repo, predicate: &str) {
    let filtered = format!("For(&freightv1alpha1.Voyage{{}}, builder.WithPredicates({predicate}))");
    repo.edit(TARIFF, "For(&freightv1alpha1.Voyage{})", &filtered);
}

fn comparing(field: &str) -> String {
    let [old, new] = ["Old", "New"].map(|side| format!("e.Object{side}.(*freightv1alpha1.Voyage).{field}"));
    format!("predicate.Funcs{{UpdateFunc: func(e event.UpdateEvent) bool {{ return {old} != {new} }}}}")
}

#[test]
fn stuck_finalizer() {
    let adding =
        |name: &str| reconciling(&format!("controllerutil.AddFinalizer(voyage, {name:?})\n_ = c.Update(ctx, voyage)"));
    adding("foregroundDeletion").assert_finds("stuck-finalizer", &[]);

    let repo = adding("example.io/duty");
    add_other_writer(&repo, "controllerutil.RemoveFinalizer(voyage, \"example.io/other\")");
    repo.assert_finds("stuck-finalizer", &["adds the finalizer `example.io/duty` to a Voyage"]);
    repo.edit(DISPATCHER, "example.io/other", "example.io/duty").assert_finds("stuck-finalizer", &[]);

    repo.edit(DISPATCHER, "\"example.io/duty\"", "key.Name").assert_finds("stuck-finalizer", &[]);
    assert!(repo.json("check")["unresolved"].to_string().contains("removes the finalizer `example.io/duty`"));
}

#[test]
fn shared_field_overwritten() {
    let rule = "shared-field-overwritten";
    let literal = "voyage.Labels = map[string]string{\"example.io/duty\": \"paid\"}";
    let shared = |code: &str| {
        let repo = reconciling(&format!("{code}\n_ = c.Update(ctx, voyage)"));
        add_other_writer(&repo, "voyage.Labels[\"example.io/packed\"] = \"yes\"");
        repo
    };

    shared(literal)
        .assert_finds(rule, &["replaces all labels of an existing Voyage, and so drops `example.io/packed`"]);
    for test in ["voyage.Labels == nil", "len(voyage.GetLabels()) == 0", "all := &voyage.Labels; true &&\n*all == nil"]
    {
        shared(&format!("if {test} {{\n{literal}\n}}")).assert_finds(rule, &[]);
    }
    shared(&format!("if labels := voyage.Annotations; labels != nil {{\n{literal}\n}}"))
        .assert_finds(rule, &["replaces all labels"]);
    shared("voyage.Labels = labels.Merge(voyage.Labels, labels.Set{\"a\": \"b\"})").assert_finds(rule, &[]);
    shared(
        "all := map[string]string{\"a\": \"b\"}\nfor k, v := range voyage.Labels {\nall[k] = v\n}\nvoyage.Labels = all",
    )
    .assert_finds(rule, &[]);
    shared(&format!("{literal}\nvoyage.Labels[\"example.io/packed\"] = \"no\"")).assert_finds(rule, &[]);
    reconciling(&format!("{literal}\n_ = c.Update(ctx, voyage)")).assert_finds(rule, &[]);
}

#[test]
fn field_not_carried() {
    let desired = "desired := &freightv1alpha1.Cargo{Spec: freightv1alpha1.CargoSpec{Voyage: voyage.Spec.Ship, Crates: voyage.Spec.Crates}}";
    let by_callback = |copies: &str| {
        reconciling(&format!(
            "{desired}\ncargo := desired.DeepCopyObject().(*freightv1alpha1.Cargo)\n\
             controllerutil.CreateOrUpdate(ctx, c.Client, cargo, func() error {{\n{copies}\nreturn nil\n}})"
        ))
    };
    let (rule, one) = ("field-not-carried", "cargo.Spec.Voyage = desired.Spec.Voyage");

    by_callback(one).assert_finds(rule, &["creates a Cargo with `spec.crates`"]);
    for copies in [&format!("{one}\ncargo.Spec.Crates = desired.Spec.Crates"), "cargo.Spec = desired.Spec", ""] {
        by_callback(copies).assert_finds(rule, &[]);
    }

    let by_hand = format!(
        "{desired}\nif c.Create(ctx, desired) != nil {{\ncargo := &freightv1alpha1.Cargo{{}}\n\
         _ = c.Get(ctx, req.NamespacedName, cargo)\n{one}\n_ = c.Update(ctx, cargo)\n}}"
    );
    reconciling(&by_hand).assert_finds(rule, &["creates a Cargo with `spec.crates`"]);
}

#[test]
fn dropped_creates() {
    let repo = reconciling("");
    filter_voyages(&repo, "predicate.Funcs{CreateFunc: func(e event.CreateEvent) bool { return false }}");
    repo.assert_finds("dropped-event", &["refuses create events"]);

    repo.edit(TARIFF, "{ return false }", "{ arrivals <- e; return false }");
    repo.declare(TARIFF, &[], "var arrivals = make(chan event.CreateEvent)").assert_finds("dropped-event", &[]);
    repo.edit(TARIFF, "arrivals <- e; ", "").edit(TARIFF, ".Build(c)", ".Owns(&freightv1alpha1.Cargo{}).Build(c)");
    repo.assert_finds("dropped-event", &[]);
}

#[test]
fn dropped_updates() {
    let finds = |code: &str, predicate: &str, expected: &[&str]| {
        let repo = reconciling(code);
        filter_voyages(&repo, predicate);
        repo.assert_finds("dropped-event", expected);
    };
    let removal = "controllerutil.RemoveFinalizer(voyage, \"example.io/duty\")\n_ = c.Update(ctx, voyage)";

    finds(removal, &comparing("Spec.Ship"), &["drops the update that starts the deletion of a Voyage"]);
    finds(removal, "predicate.GenerationChangedPredicate{}", &[]);
    finds("", &comparing("Spec.Ship"), &[]);
    finds("", &comparing("Status.ArrivedAt"), &["uses `status.duty` of a Voyage"]);
    finds("", &comparing("Status.Duty"), &[]);
}

#[test]
fn a_request_for_another_kind() {
    let repo = Repo::copy();
    repo.edit(TARIFF, "For(&freightv1alpha1.Voyage{})", "For(&freightv1alpha1.Charter{})");
    repo.assert_finds("dropped-event", &["is `For` a Charter, but gets a Voyage by the request's key"]);

    reconciling("_ = c.Get(ctx, req.NamespacedName, &freightv1alpha1.Cargo{})").assert_finds("dropped-event", &[]);
}

#[test]
fn unlocked_list_patch() {
    let rule = "unlocked-list-patch";
    let repo = reconciling(
        "old := voyage.DeepCopyObject().(client.Object)\nvoyage.Spec.Ports = append(voyage.Spec.Ports, \"customs\")\n\
         voyage.Spec.Ship = \"tender\"\n_ = c.Patch(ctx, voyage, client.MergeFrom(old))",
    );
    repo.edit(TYPES, "type VoyageSpec struct {", "type VoyageSpec struct {\n\tPorts []string `json:\"ports\"`");
    // The scheduler writes the ship too, which is no list.
    repo.assert_finds(rule, &[]);

    add_other_writer(&repo, "voyage.Spec.Ports = []string{\"home\"}");
    repo.assert_finds(rule, &["replaces `spec.ports` of a Voyage by a merge patch without a lock"]);
    repo.edit(TYPES, "Ports []string", "Ports []byte").assert_finds(rule, &[]);
    repo.edit(TYPES, "Ports []byte", "Ports []string").edit(
        TARIFF,
        "MergeFrom(old)",
        "MergeFromWithOptions(old, client.MergeFromWithOptimisticLock{})",
    );
    repo.assert_finds(rule, &[]);
}

#[test]
fn unhandled_tombstone() {
    let finds = |body: &str, expected: &[&str]| {
        let repo = Repo::copy();
        repo.edit(DISPATCHER, "AddFunc: add,", &format!("AddFunc: add, DeleteFunc: func(gone any) {{\n{body}\n}},"));
        repo.assert_finds("unhandled-tombstone", expected);
    };
    let checked = "if object, ok := gone.(client.Object); ok {\nadd(object)\n}";

    finds("add(gone.(client.Object))", &["panics on the tombstone"]);
    finds(checked, &["ignores the tombstone"]);
    finds(&format!("{checked} else {{\nadd(gone.(toolscache.DeletedFinalStateUnknown).Obj)\n}}"), &[]);
    finds("toolscache.DeletionHandlingMetaNamespaceKeyFunc(gone)", &[]);
}

#[test]
fn cache_mutated() {
    let finds = |code: &str, expected: &[&str]| {
        let repo = reconciling(&format!("cached, _ := c.Lister.Get(req.Name)\n{code}"));
        repo.edit(TARIFF, "\tRates Rates", "\tRates Rates\n\tLister cache.GenericLister");
        repo.declare(
            TARIFF,
            &[],
            "func stamp(u *unstructured.Unstructured) { u.SetLabels(map[string]string{\"a\": \"b\"}) }",
        );
        repo.assert_finds("cache-mutated", expected);
    };
    let (hit, object) = (["takes from a lister is written to"], "cached.(*unstructured.Unstructured)");
    let converted = "content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(cached)";

    finds(&format!("stamp({object})"), &hit);
    finds(&format!("{converted}\nstamp(&unstructured.Unstructured{{Object: content}})"), &hit);
    finds(
        &format!(
            "wrap := func() *unstructured.Unstructured {{\n{converted}\nreturn &unstructured.Unstructured{{Object: content}}\n}}\nwrap()\nstamp(wrap())"
        ),
        &hit,
    );
    finds(&format!("stamp({object}.DeepCopy())"), &[]);
    finds(&format!("{object}.GetLabels()[\"a\"] = \"b\""), &[]);
}

#[test]
fn a_condition_may_vouch_for_an_optional_field_of_the_status() {
    let condition = "meta.IsStatusConditionTrue(voyage.Status.Conditions, \"Piloted\")";
    for (test, severity) in [("true", "warning"), (condition, "note")] {
        let repo = reconciling(&format!("if {test} {{\nprintln(voyage.Status.Pilot.Voyage)\n}}"));
        let fields = "Pilot *CargoSpec `json:\"pilot,omitempty\"`\nConditions []metav1.Condition `json:\"conditions\"`";
        repo.edit(TYPES, "type VoyageStatus struct {", &format!("type VoyageStatus struct {{\n{fields}"));
        repo.declare(TARIFF, &["k8s.io/apimachinery/pkg/api/meta"], "");
        assert_eq!(rows(&repo.json("check --select unchecked-optional")["findings"], &["severity"]), [severity]);
    }
}

#[test]
fn unchecked_optional() {
    let rule = "unchecked-optional";
    let with_pilot = |comment: &str, code: &str| {
        let repo = reconciling(code);
        let field = format!("\t{comment}\n\tPilot *CargoSpec `json:\"pilot,omitempty\"`\n\t// Waters is where");
        repo.edit(TYPES, "\t// Waters is where", &field);
        let helpers = "func piloted(v *freightv1alpha1.Voyage) bool { return v.Spec.Pilot != nil }\n\
                       func nameOf(pilot *freightv1alpha1.CargoSpec) string { return pilot.Voyage }\n\
                       func hired(v *freightv1alpha1.Voyage) func() {\nif v.Spec.Pilot == nil {\nreturn nil\n}\n\
                       pilot := v.Spec.Pilot\nreturn func() { nameOf(pilot) }\n}\n";
        repo.declare(TARIFF, &[], helpers);
        repo
    };

    let direct = "println(voyage.Spec.Pilot.Voyage)";
    for code in [direct, "_ = *voyage.Spec.Pilot", "nameOf(voyage.Spec.Pilot)", &format!("{direct}\npiloted(voyage)")] {
        with_pilot("", code).assert_finds(rule, &["follows the optional `spec.pilot` of a Voyage"]);
    }

    for code in [
        "if voyage.Spec.Pilot != nil {\nnameOf(voyage.Spec.Pilot)\n}",
        "if pilot := voyage.Spec.Pilot; pilot != nil && pilot.Voyage != \"\" {\n}",
        "crew := func() func() { return func() func() { return hired(voyage) }() }\ncrew()()",
        &format!("if piloted(voyage) {{\n{direct}\n}}"),
        &format!("voyage.Spec.Pilot = &freightv1alpha1.CargoSpec{{}}\n{direct}"),
    ] {
        with_pilot("", code).assert_finds(rule, &[]);
    }
    for marker in ["// +required", "// +kubebuilder:default={}"] {
        with_pilot(marker, direct).assert_finds(rule, &[]);
    }

    for default in [
        "if v.Spec.Pilot == nil {\nv.Spec.Pilot = &CargoSpec{}\n}",
        "v.Spec.Pilot = cmp.Or(v.Spec.Pilot, &CargoSpec{})",
    ] {
        let function = format!("func Default(v *Voyage) {{\n{default}\n}}\n");
        with_pilot("", direct).declare(TYPES, &["cmp"], &function).assert_finds(rule, &[]);
    }

    for (refusal, expected) in [("field.Required(nil, \"\")", &[][..]), ("nil", &["follows the optional"])] {
        let repo = with_pilot("", direct);
        let check = format!(
            "func check(v *Voyage) *field.Error {{\nif v.Spec.Pilot == nil {{\nreturn {refusal}\n}}\nreturn nil\n}}"
        );
        repo.declare(TYPES, &["k8s.io/apimachinery/pkg/util/validation/field"], &check).assert_finds(rule, expected);
    }
}

#[test]
fn a_status_from_before_a_retry_undoes_another_writers() {
    let retrying = |before: &str, inside: &str| {
        let repo = reconciling(&format!(
            "{before}\n_ = retry.RetryOnConflict(retry.DefaultRetry, func() error {{\n\
             _ = c.Get(ctx, req.NamespacedName, voyage)\n{inside}\nreturn c.Status().Update(ctx, voyage)\n}})"
        ));
        repo.declare(TARIFF, &[RETRY], "");
        repo
    };
    let (rule, snapshot) = ("shared-field-overwritten", "status := voyage.Status\nstatus.Duty = 1");

    retrying(snapshot, "voyage.Status = status").assert_finds(rule, &["wrote to `status.arrivedAt`"]);
    retrying("", &format!("{snapshot}\nvoyage.Status = status")).assert_finds(rule, &[]);
    retrying(snapshot, "voyage.Status.Duty = status.Duty").assert_finds(rule, &[]);
}

#[test]
fn twin_drift() {
    let rule = "twin-drift";
    let updating = |for_voyage: &str, for_charter: &str| {
        let repo = Repo::copy();
        for (path, name, code) in [(VOYAGE, "voyage", for_voyage), (CHARTER, "charter", for_charter)] {
            repo.edit(path, "\tc.Recorder.Event(", &format!("\t{}\n\tc.Recorder.Event(", code.replace("it", name)));
            repo.declare(path, &[RETRY], "");
        }
        repo
    };
    let once = "it.Spec.Ship = \"\"\n_ = c.Update(ctx, it)";
    let retried = format!("_ = retry.RetryOnConflict(retry.DefaultRetry, func() error {{\n{once}\nreturn nil\n}})");

    updating(&retried, once).assert_finds(rule, &["does not try its update of a Charter again"]);
    updating(&retried, &retried).assert_finds(rule, &[]);
    updating(once, once).assert_finds(rule, &[]);
    updating(once, &format!("it.Spec.Waters = \"\"\n{once}"))
        .assert_finds(rule, &["`VoyageController.Reconcile` for a Voyage does not write `spec.waters`"]);

    let limiter = "controller.Options{RateLimiter: backoff.Limiter[ctrl.Request](c.Backoff)}";
    let repo = Repo::copy();
    repo.edit(CHARTER, limiter, "controller.Options{}")
        .assert_finds(rule, &["SetupWithManager` for a Charter does not use `--"]);
}

#[test]
fn a_change_to_one_twin_names_the_other() {
    let companions = |repo: &Repo| repo.json("impact --base HEAD")["companions"].to_string();
    let repo = Repo::in_git();

    repo.edit(VOYAGE, "left > 0", "left > time.Second");
    assert!(companions(&repo).contains("the twin of `VoyageController.Reconcile`, for a Charter"));
    repo.edit(CHARTER, "left > 0", "left > time.Second");
    assert!(!companions(&repo).contains("twin"));

    // One that catches up with the other leaves nothing to do.
    repo.edit(CHARTER, "left > time.Second", "left > 0").commit();
    repo.edit(CHARTER, "left > 0", "left > time.Second");
    assert!(!companions(&repo).contains("twin"));
}
