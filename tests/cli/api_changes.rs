//! What `impact` and `check` say of a change to the API's types and CRDs.

use crate::fields::{FREIGHT, TWIN, add_twin};
use crate::support::{Repo, assert_has, rows};

const FLEET: &str = "pkg/apis/fleet/v1alpha1/types.go";
const CRD: &str = "charts/karmada/_crds/bases/freight/freight.karmada.io_voyages.yaml";
const RULE: &str = "stale-generated-api";

const TONNAGE: &str = "\tTonnage  int64    `json:\"tonnage,omitempty\"`";

fn api_rows(repo: &Repo) -> Vec<String> {
    let all = rows(&repo.json("impact --base HEAD")["surface"], &["kind", "name", "change", "incompatible", "detail"]);
    all.iter().filter_map(|row| Some(row.strip_prefix("api-")?.to_owned())).collect()
}

#[test]
fn each_alteration_of_a_field_has_its_sentence() {
    let repo = Repo::in_git();
    let marked = |markers: &str| format!("\t// +kubebuilder:validation:{markers}\n{TONNAGE}");
    let original = repo.edit(FLEET, TONNAGE, &marked("Maximum=9")).read(FLEET);
    repo.commit();

    let kept = marked("Maximum=9");
    for (field, expected) in [
        (
            format!("{kept}\n\tCrew []struct{{ Name string }} `json:\"crew,omitempty\"`"),
            &["crew added false a new optional list of objects"][..],
        ),
        (format!("{kept}\n\tFlag string `json:\"flag\"`"), &["flag added true a new required string"]),
        (String::new(), &["tonnage removed true stored objects"]),
        (
            kept.replace("tonnage", "tons"),
            &["tonnage removed true it is now `tons`", "tons added false the new JSON name"],
        ),
        (kept.replace("int64", "string"), &["tonnage changed true its type changes from integer to string"]),
        (kept.replace("int64", "*int64"), &["tonnage changed false its Go type changes"]),
        (kept.replace("int64", "int32"), &["tonnage changed true it is now checked for `format: int32`"]),
        (kept.replace(",omitempty", ""), &["tonnage changed true it is now required"]),
        (
            format!("\t// +kubebuilder:default=3\n{kept}"),
            &["tonnage default-changed true objects that leave it out now get `3`"],
        ),
        (marked("Maximum=8"), &["tonnage changed true it is now checked for `maximum: 8`, not `maximum: 9`"]),
        (marked("Maximum=10"), &["tonnage changed false"]),
        (
            format!("\t// +kubebuilder:validation:Enum=1;2\n{kept}"),
            &["tonnage changed true it now takes only `1` and `2`"],
        ),
        (format!("\t// Other words.\n{kept}"), &[]),
        (kept.replace("Tonnage", "Weight"), &[]),
    ] {
        let found = api_rows(repo.write(FLEET, &original.replace(&kept, &field)));
        assert_eq!(found.len(), expected.len(), "{field}: {found:#?}");
        found.iter().zip(expected).for_each(|(row, part)| assert_has(row, &format!("field Ship.spec.{part}")));
    }
}

#[test]
fn a_marker_on_a_named_type_reaches_the_users_of_its_fields() {
    let repo = Repo::in_git();
    repo.edit(FLEET, "type SyncMode", "// +kubebuilder:validation:Enum=Push;Pull\ntype SyncMode").commit();
    repo.edit(FLEET, "Push;Pull", "Push;Pull;Drift");

    assert_eq!(api_rows(&repo), ["field Ship.spec.syncMode changed false it now also takes `Drift`"]);
    assert!(rows(&repo.json("impact --base HEAD")["controllers"], &["name"]).contains(&"delivery".to_owned()));
}

#[test]
fn a_default_in_a_crd_alone_is_a_change_to_the_api() {
    let repo = Repo::in_git();
    let answer = repo.edit(CRD, "default: open", "default: coastal").json("impact --base HEAD");

    let sentence = "objects that leave it out now get `coastal`, not `open` (in the CRD)";
    assert_eq!(api_rows(&repo), [format!("field Voyage.spec.waters default-changed true {sentence}")]);
    assert_eq!(rows(&answer["components"], &["name"]), ["karmada-scheduler"]);
    assert_eq!(rows(&answer["findings"], &["rule"]), [RULE]);

    // Now both say so, and each kind that shares the struct has one row.
    repo.edit(FREIGHT, "default=open", "default=coastal");
    let names = rows(&repo.json("impact --base HEAD")["surface"], &["name"]);
    assert_eq!(names, ["Charter.spec.waters", "Voyage.spec.waters"]);
}

#[test]
fn a_new_kind_is_one_row_and_the_operators_api_counts() {
    let repo = Repo::in_git();
    repo.declare(
        FLEET,
        &[],
        "type Buoy struct {\n\tmetav1.TypeMeta\n\tmetav1.ObjectMeta\n\tSpec ShipSpec `json:\"spec\"`\n}",
    );
    repo.edit("operator/pkg/apis/operator/v1alpha1/types.go", "`json:\"tag\"`", "`json:\"tag,omitempty\"`");

    let kind = "kind Buoy added false a new kind in `fleet.karmada.io/v1alpha1`";
    assert_eq!(api_rows(&repo), [kind, "field Harbor.spec.tag changed false it is now optional"]);
}

#[test]
fn fields_that_may_be_in_an_unread_library_are_not_called_removed() {
    let repo = Repo::in_git();
    repo.edit(FLEET, TONNAGE, "\tmetav1.Elsewhere `json:\",inline\"`");

    assert!(api_rows(&repo).is_empty());
    assert_has(
        &repo.json("impact --base HEAD")["unresolved"].to_string(),
        "whether `Ship.spec.tonnage` was added or removed",
    );
}

#[test]
fn companions_are_the_generators_that_read_the_type_and_its_twin() {
    let repo = Repo::in_git();
    add_twin(&repo);
    repo.commit();
    let companions = || rows(&repo.json("impact --base HEAD")["companions"], &["at"]);

    repo.edit(FLEET, TONNAGE, &format!("{TONNAGE}\n\tCrew int `json:\"crew,omitempty\"`"));
    assert_eq!(companions(), [&repo.at(TWIN, "type ShipSpec"), "hack/update-codegen.sh"]);

    repo.commit();
    repo.edit(FREIGHT, "MaxLength=32", "MaxLength=64");
    assert_eq!(companions(), ["hack/update-crdgen.sh"]);
    repo.edit(FREIGHT, "\tShip string", "\tShip *string");
    assert_eq!(companions(), ["hack/update-codegen.sh", "hack/update-crdgen.sh"]);
}

#[test]
fn go_types_are_held_against_their_crds() {
    let repo = Repo::copy();
    let original = repo.assert_finds(RULE, &[]).read(FREIGHT);

    for (old, new, expected) in [
        (
            "\tShip string",
            "\tCrew int `json:\"crew\"`\n\tShip string",
            "in Voyage's CRD and Charter's CRD it is missing",
        ),
        ("\tShip string `json:\"ship,omitempty\"`\n", "", "`VoyageSpec.ship` disagrees"),
        ("Ship string", "Ship []string", "its type is string"),
        ("ship,omitempty", "ship", "it is optional"),
        ("default=open", "default=coastal", "its default is `open`"),
        ("MaxLength=32", "MaxLength=64", "it has `maxLength: 32`"),
        ("MaxLength=32", "Enum=open;coastal", "it takes any value"),
    ] {
        repo.write(FREIGHT, &original).edit(FREIGHT, old, new).assert_finds(RULE, &[expected]);
    }

    // Older versions of controller-gen let `omitempty` win.
    repo.write(FREIGHT, &original)
        .edit(FREIGHT, "\tShip string", "\t// +required\n\tShip string")
        .assert_finds(RULE, &[]);
    repo.write(CRD, &repo.read(CRD).replace('\n', "\r\n")).assert_finds(RULE, &[]);
}

#[test]
fn a_nested_type_meta_and_a_field_without_a_schema_are_as_they_are_generated() {
    let repo = Repo::copy();
    let fields = "Papers Papers `json:\"papers,omitempty\"`\n\
                  // +kubebuilder:validation:Schemaless\nExtra *Extra `json:\"extra,omitempty\"`\n\tShip string";
    let types = "type Papers struct {\nmetav1.TypeMeta `json:\",inline\"`\n}\n\n\
                 // +kubebuilder:validation:MinProperties=1\ntype Extra struct{}";
    repo.edit(FREIGHT, "\tShip string", fields).declare(FREIGHT, &[], types);

    let schema = [
        "extra:",
        "  x-kubernetes-preserve-unknown-fields: true",
        "papers:",
        "  properties:",
        "    kind:",
        "      type: string",
        "  type: object",
        "ship:",
    ];
    for crd in [CRD.to_owned(), CRD.replace("voyages", "charters")] {
        repo.edit(&crd, "ship:", &schema.join("\n              "));
    }
    repo.assert_finds(RULE, &[]);
}

#[test]
fn go_types_are_held_against_their_deep_copies() {
    let (repo, copies) = (Repo::copy(), "pkg/apis/fleet/v1alpha1/zz_generated.copies.go");
    let method =
        |owner: &str, body: &str| format!("func (in *{owner}) DeepCopyInto(out *{owner}) {{ *out = *in; {body} }}\n");
    let generate = |in_ship: &str, in_spec: &str| {
        let methods = [method("Ship", in_ship), method("ShipList", "_ = in.Items"), method("ShipSpec", in_spec)];
        repo.write(
            copies,
            &format!("// Code generated by a tool. DO NOT EDIT.\n\npackage v1alpha1\n\n{}", methods.concat()),
        )
    };

    generate("", "").edit(FLEET, TONNAGE, &format!("{TONNAGE}\n\tDraught int")).assert_finds(RULE, &[]);
    repo.edit(FLEET, "Draught int", "Draught *int").assert_finds(RULE, &["`ShipSpec.Draught`", "`Ship.Spec`"]);
    generate("in.Spec.DeepCopyInto(&out.Spec)", "_ = in.Draught").assert_finds(RULE, &[]);
}
