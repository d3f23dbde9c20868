//! `karmap effects`: what reaches an API server, and what does not.

use crate::support::*;

const IMPORTS: [&str; 9] = [
    "encoding/json",
    "maps",
    "strings",
    "github.com/evanphx/json-patch/v5",
    "k8s.io/apimachinery/pkg/api/meta",
    "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured",
    "k8s.io/apimachinery/pkg/types",
    "k8s.io/apimachinery/pkg/util/sets",
    "sigs.k8s.io/controller-runtime/pkg/controller/controllerutil",
];

const HELPERS: &str = r#"
func stamp(obj client.Object, key string) {
	labels := obj.GetLabels()
	if labels == nil {
		labels = map[string]string{}
	}
	labels[key] = "yes"
	obj.SetLabels(labels)
}

func merged(old, new map[string]string) map[string]string {
	if old == nil {
		return new
	}
	maps.Copy(old, new)
	return old
}

func assign(spec *freightv1alpha1.VoyageSpec) { spec.Ship = "ketch" }
"#;

/// The fixture, with these statements run by `delivery` on a `voyage` that it has fetched.
pub fn with_statements(statements: &str) -> Repo {
    let repo = Repo::copy();
    add_statements(&repo, statements);
    repo
}

pub fn add_statements(repo: &Repo, statements: &str) {
    let function = format!(
        "func (c *Controller) extra(ctx context.Context, key client.ObjectKey, cargo *freightv1alpha1.Cargo) {{\n\
        voyage := &freightv1alpha1.Voyage{{}}\nc.Get(ctx, key, voyage)\n{statements}\n}}\n{HELPERS}"
    );
    repo.edit(
        DELIVERY,
        "cargo.Status.Aboard = true",
        "c.extra(ctx, req.NamespacedName, cargo); cargo.Status.Aboard = true",
    );
    repo.edit(DELIVERY, "import (", "import (\nmetav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"");
    repo.declare(DELIVERY, &IMPORTS, &function);
    repo.edit(DELIVERY, "import \"github.com/evanphx", "import jsonpatch \"github.com/evanphx");

    let status = "type VoyageStatus struct {";
    repo.edit(FREIGHT, status, &format!("{status}\nConditions []metav1.Condition `json:\"conditions\"`"));
}

const FREIGHT: &str = "pkg/apis/freight/v1alpha1/types.go";

fn effects(repo: &Repo) -> Vec<String> {
    let mut found = rows(
        &repo.json("effects --controller delivery --component controller-manager")["effects"],
        &["access", "kind", "what", "name"],
    );
    found.dedup();
    found
}

/// The changes that the statements add, sorted.
fn changes(statements: &str) -> Vec<String> {
    let usual = effects(&Repo::fixture());
    let added = effects(&with_statements(statements)).into_iter().filter(|row| !usual.contains(row));
    let mut changes = Vec::from_iter(added.filter(|row| !row.starts_with("reads")));
    changes.sort();
    changes
}

#[test]
fn each_part_has_its_own_writes_and_reads() {
    let repo = Repo::fixture();
    let all = repo.json("effects");
    let found = rows(&all["effects"], &["component", "controller", "access", "kind", "name", "at"]);

    let assigned = repo.at("pkg/scheduler/scheduler.go", "voyage.Spec.Ship = s.panel");
    assert!(found.contains(&format!("karmada-scheduler null writes Voyage spec.ship {assigned}")), "{found:#?}");
    assert_has(&found.join("\n"), "Dispatcher reads Voyage spec.ship");
    assert_has(&found.join("\n"), "Dispatcher reads ConfigMap freight.karmada.io/order");
    assert_has(&all["effects"].to_string(), r#""copied_from":["Voyage.spec.crates"]"#);

    assert_has(&repo.text("effects --kind voyages"), "writes Voyage.spec.ship");
    assert_has(&repo.text("effects --format mermaid"), "[[\"karmada-scheduler\"]]");
    assert_has(&repo.error("effects --kind Voyge"), "Did you mean `Voyage`?");
    assert_has(&repo.error("effects --controller delivry"), "Did you mean `delivery`?");
}

#[test]
fn a_change_counts_only_if_its_object_is_sent_afterwards() {
    const NONE: [&str; 0] = [];
    assert_eq!(changes(r#"voyage.Spec.Ship = "a"; c.Update(ctx, voyage)"#), ["writes Voyage field spec.ship"]);
    assert_eq!(changes(r#"voyage.Spec.Ship = "a""#), NONE);
    assert_eq!(changes(r#"c.Update(ctx, voyage); voyage.Spec.Ship = "a""#), NONE);
    assert_eq!(changes(r#"scratch := voyage.DeepCopy(); scratch.Spec.Ship = "a"; c.Update(ctx, voyage)"#), NONE);
    assert_eq!(changes(r#"spec := voyage.Spec; spec.Ship = "a"; c.Update(ctx, voyage)"#), NONE);
    assert_eq!(changes(r#"sent := voyage.DeepCopy(); voyage.Spec.Ship = "a"; c.Update(ctx, sent)"#), NONE);
}

#[test]
fn a_pointer_and_a_map_of_a_copied_struct_lead_into_the_object() {
    assert_eq!(changes("assign(&voyage.Spec); c.Update(ctx, voyage)"), ["writes Voyage field spec.ship"]);
    assert_eq!(
        changes(r#"spec := voyage.Spec; spec.Crates["a"] = "b"; c.Update(ctx, voyage)"#),
        ["writes Voyage field spec.crates"]
    );
}

#[test]
fn a_helper_that_changed_a_scratch_copy_changes_the_object_too() {
    let statements = r#"
        scratch, other := voyage.DeepCopy(), voyage.DeepCopy()
        for _, one := range []*freightv1alpha1.Voyage{scratch, other} {
            assign(&one.Spec)
        }
        stamp(scratch, "a.io/scratch")
        stamp(other, "a.io/real")
        c.Update(ctx, other)"#;
    assert_eq!(changes(statements), ["writes Voyage field spec.ship", "writes Voyage label a.io/real"]);
}

#[test]
fn the_status_goes_only_through_its_subresource() {
    let both = r#"voyage.Spec.Ship = "a"; voyage.Status.Duty = 1;"#;
    assert_eq!(changes(&format!("{both} c.Update(ctx, voyage)")), ["writes Voyage field spec.ship"]);
    assert_eq!(changes(&format!("{both} c.Status().Update(ctx, voyage)")), ["writes Voyage field status.duty"]);
}

#[test]
fn a_whole_status_is_told_by_the_fields_that_changed_in_it() {
    let statements =
        "status := voyage.Status.DeepCopy(); status.Duty = 2; voyage.Status = *status; c.Status().Update(ctx, voyage)";
    assert_eq!(changes(statements), ["writes Voyage field status.duty"]);

    let copied = "charter := &freightv1alpha1.Charter{}; c.Get(ctx, key, charter); voyage.Spec = charter.Spec; c.Update(ctx, voyage)";
    assert_eq!(changes(copied), ["writes Voyage field spec"]);
}

#[test]
fn a_patch_has_only_what_changed_since_its_copy() {
    let prepared = r#"voyage.Spec.Waters = "calm"; before := voyage.DeepCopy(); voyage.Spec.Ship = "a""#;
    let by_bytes = "old, _ := json.Marshal(before); now, _ := json.Marshal(voyage); patch, _ := jsonpatch.CreateMergePatch(old, now)
        c.Patch(ctx, voyage, client.RawPatch(types.MergePatchType, patch))";

    for sending in ["c.Patch(ctx, voyage, client.MergeFrom(before))", by_bytes] {
        assert_eq!(changes(&format!("{prepared}; {sending}")), ["writes Voyage field spec.ship"]);
    }

    let spelt = r#"c.Patch(ctx, voyage, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"ship":"a"},"metadata":{"labels":{"a.io/b":null}}}`)))"#;
    assert_eq!(changes(spelt), ["removes Voyage label a.io/b", "writes Voyage field spec.ship"]);
}

#[test]
fn a_literal_and_its_callback_both_count() {
    let statements = r#"
        wanted := &freightv1alpha1.Charter{
            ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"a.io/made": "yes"}, Finalizers: []string{"a.io/keep"}},
            Spec:       freightv1alpha1.VoyageSpec{Waters: voyage.Spec.Waters},
        }
        found := &freightv1alpha1.Charter{}
        controllerutil.CreateOrUpdate(ctx, c.Client, found, func() error {
            found.Labels = merged(found.Labels, wanted.Labels)
            found.Finalizers = sets.List(sets.New(found.Finalizers...).Insert(wanted.Finalizers...))
            found.Spec = wanted.Spec
            return nil
        })"#;
    let expected =
        ["writes Charter field spec.waters", "writes Charter finalizer a.io/keep", "writes Charter label a.io/made"];
    assert_eq!(changes(statements), expected);
}

#[test]
fn nil_in_a_literal_is_no_write() {
    let creating = |crates: &str| {
        changes(&format!(
            "build := func(crates map[string]string) *freightv1alpha1.Voyage {{
                return &freightv1alpha1.Voyage{{Spec: freightv1alpha1.VoyageSpec{{Crates: crates}}}}
            }}
            c.Create(ctx, build({crates}))"
        ))
    };
    assert_eq!(creating("nil"), [""; 0]);
    assert_eq!(creating("cargo.Spec.Crates"), ["writes Voyage field spec.crates"]);
}

#[test]
fn keys_are_set_and_removed_by_helpers_and_by_hand() {
    let statements = r#"
        controllerutil.AddFinalizer(voyage, "a.io/added")
        controllerutil.RemoveFinalizer(voyage, "a.io/dropped")
        var kept []string
        for _, finalizer := range voyage.Finalizers {
            if finalizer != "a.io/filtered" {
                kept = append(kept, finalizer)
            }
        }
        voyage.Finalizers = kept
        for name := range voyage.Annotations {
            if strings.HasPrefix(name, "old.io/") {
                delete(voyage.Annotations, name)
            }
        }
        stamp(voyage, "by.io/"+cargo.Name)
        c.Update(ctx, voyage)
        meta.SetStatusCondition(&voyage.Status.Conditions, metav1.Condition{Type: "Sailing"})
        meta.RemoveStatusCondition(&voyage.Status.Conditions, "Moored")
        c.Status().Update(ctx, voyage)"#;

    let expected = [
        "removes Voyage annotation old.io/*",
        "removes Voyage condition Moored",
        "removes Voyage finalizer a.io/dropped",
        "removes Voyage finalizer a.io/filtered",
        "writes Voyage condition Sailing",
        "writes Voyage field status.conditions",
        "writes Voyage finalizer a.io/added",
        "writes Voyage label by.io/*",
    ];
    assert_eq!(changes(statements), expected);
}

#[test]
fn a_member_that_is_cut_out_of_its_list_is_removed() {
    let cutting = |rest: &str| {
        changes(&format!(
            "for i, name := range voyage.Finalizers {{ if name == \"a.io/cut\" {{ voyage.Finalizers = {rest} }} }}
            c.Update(ctx, voyage)"
        ))
    };

    let removed = ["removes Voyage finalizer a.io/cut"];
    assert_eq!(cutting("append(voyage.Finalizers[:i], voyage.Finalizers[i+1:]...)"), removed);
    assert!(!cutting("append(voyage.Finalizers[:i+1], voyage.Finalizers[i:]...)").concat().contains("removes"));
}

#[test]
fn a_key_that_is_given_as_a_format_keeps_its_known_start() {
    let repo = with_statements(r#"stamp(voyage, fmt.Sprintf("by.io/"+cargo.Name)); c.Update(ctx, voyage)"#);
    repo.declare(DELIVERY, &["fmt"], "");
    assert!(effects(&repo).contains(&"writes Voyage label by.io/*".to_owned()), "{:?}", effects(&repo));
}

#[test]
fn an_unstructured_object_has_its_fields_by_name() {
    let statements = r#"
        any := &unstructured.Unstructured{}
        c.Get(ctx, key, any)
        unstructured.SetNestedField(any.Object, int64(1), "spec", "replicas")
        unstructured.RemoveNestedField(any.Object, "spec", "paused")
        c.Update(ctx, any)"#;
    assert_eq!(changes(statements), ["removes * field spec.paused", "writes * field spec.replicas"]);
}

#[test]
fn a_key_that_is_built_at_run_time_is_unresolved() {
    let repo = with_statements("stamp(voyage, cargo.Spec.Voyage); c.Update(ctx, voyage)");
    let gaps = rows(&repo.json("effects --kind Voyage")["unresolved"], &["at", "what"]);

    let at = repo.at(DELIVERY, "labels[key] =");
    assert_eq!(gaps, [format!("{at} which labels are written to a Voyage here is decided at run time")]);
}

#[test]
fn a_write_keeps_its_own_line_and_that_of_the_call() {
    let repo = with_statements("assign(&voyage.Spec)\nc.Update(ctx, voyage)");
    let answer = repo.json("effects --controller delivery --kind Voyage");
    assert_eq!(answer["effects"][0]["at"], repo.at(DELIVERY, "func assign"));
    assert_eq!(answer["effects"][0]["sent"][0]["at"], repo.at(DELIVERY, "c.Update(ctx, voyage)"));

    let map = repo.text("trace controller delivery --all --component controller-manager");
    assert_has(&map, "writes Voyage: spec.ship");
    assert_has(&map, "Of what it writes, Dispatcher reads ConfigMap.data, Voyage.spec.ship.");
}

/// A small model says which of some copies has which fields, and so what an update of one of them must write.
#[test]
fn random_copies_and_assignments_give_just_the_fields_that_are_sent() {
    const FIELDS: [(&str, &str); 2] = [("Ship", "ship"), ("Waters", "waters")];
    let mut random = fastrand::Rng::with_seed(16);

    for _ in 0..4 * rounds() {
        // Each variable points to one of the objects.
        let (mut objects, mut variables, mut code) = (vec![[false; 2]], vec![0], "v0 := voyage\n".to_owned());
        for _ in 0..8 {
            let (chosen, next, field) = (random.usize(..variables.len()), variables.len(), random.usize(..2));
            let object = variables[chosen];
            match random.usize(..5) {
                0 => {
                    code += &format!("v{next} := v{chosen}\n");
                    variables.push(object);
                }
                1 | 2 => {
                    code += &format!("v{next} := v{chosen}.DeepCopy()\n");
                    variables.push(objects.len());
                    objects.push(objects[object]);
                }
                3 => {
                    code += &format!("assign(&v{chosen}.Spec)\n");
                    objects[object][0] = true;
                }
                _ => {
                    code += &format!("v{chosen}.Spec.{} = \"x\"\n", FIELDS[field].0);
                    objects[object][field] = true;
                }
            }
        }

        let sent = random.usize(..variables.len());
        let written = FIELDS.iter().zip(objects[variables[sent]]).filter(|(_, is_written)| *is_written);
        let expected = Vec::from_iter(written.map(|((_, name), _)| format!("writes Voyage field spec.{name}")));
        assert_eq!(changes(&format!("{code}c.Update(ctx, v{sent})")), expected, "{code}sending v{sent}");
    }
}
