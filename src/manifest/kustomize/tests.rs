use itertools::Itertools;

use super::*;
use crate::manifest::containers;
use crate::manifest::helm::tests::written;

const EXAMPLE: &str = include_str!("example.txt");

fn build(files: &str) -> Manifest {
    let (_root, snapshot) = written(files);
    kustomize(&snapshot, &kustomization_in(&snapshot, "c/top").unwrap())
}

fn sorted_json(manifest: &Manifest) -> Vec<serde_json::Value> {
    let nodes = manifest.objects.iter().map(|object| &object.node);
    nodes.sorted_by_key(|node| (node.kind(), node.name())).map(Node::to_json).collect()
}

fn gaps(files: &str) -> Vec<String> {
    build(files).unresolved.iter().map(|gap| format!("{} {}", gap.at, gap.what.rsplit(": ").next().unwrap())).collect()
}

#[test]
fn the_objects_are_those_that_kustomize_prints() {
    let (_, printed) = EXAMPLE.split_once("\n== built.yaml").unwrap();
    let (built, expected) = (build(EXAMPLE), Manifest::from_yaml(printed, &RepoPath::new("a").unwrap(), 1));

    assert_eq!((built.unresolved.as_slice(), expected.objects.len()), (&[][..], 8));
    sorted_json(&built).into_iter().zip_eq(sorted_json(&expected)).for_each(|(own, real)| assert_eq!(own, real));
}

#[test]
fn each_value_cites_the_line_that_gave_it() {
    let built = build(EXAMPLE);
    let workload = &built.objects.iter().find(|object| object.node.kind() == Some("Deployment")).unwrap().node;
    let till = containers(workload).remove(0);

    let words = till.commands[0].iter().chain(&till.image).chain(&till.env);
    assert_eq!(
        words.map(|word| format!("{} {}", word.at, word.text)).collect_vec(),
        [
            "c/top/kustomization.yaml:18 --first",
            "c/base/shop.yaml:15 --peer=my-till-v2",
            "c/top/kustomization.yaml:12 example.com/till:v3",
            "c/top/merge.yaml:9 C",
            "c/top/merge.yaml:9 B",
            "c/base/shop.yaml:16 A",
        ]
    );
    assert_eq!(workload.get(&["metadata", "namespace"]).unwrap().at.to_string(), "c/top/kustomization.yaml:3");
}

#[test]
fn what_cannot_be_rendered_is_unresolved_and_the_rest_stands() {
    let files = "
== top/kustomization.yaml
resources:
- https://example.com/base?ref=v1
- ../../../outside.yaml
- .
- a.yaml
patches:
- patch: '{apiVersion: v1, kind: Pod, metadata: {name: other}}'
- {target: {kind: Pod}, patch: '[{op: remove, path: /spec}]'}
helmCharts: [{name: a}]
== top/a.yaml
{apiVersion: v1, kind: Pod, metadata: {name: a}}";

    assert_eq!(build(files).objects.len(), 1);
    assert_eq!(
        gaps(files).iter().map(|gap| gap.trim_start_matches("c/top/kustomization.yaml:")).collect_vec(),
        [
            "9 `helmCharts` of a kustomization is not rendered",
            "2 a remote resource is not fetched, so its objects are missing",
            "3 it names no file or kustomization in this checkout",
            "4 c/top/kustomization.yaml builds on itself",
            "7 the patch has no `target`, and is not the name of exactly one object",
            "8 this operation of a JSON patch does not apply",
        ]
    );
}

#[test]
fn copies_of_copies_end() {
    let copies = (0..40).map(|index| format!("{{op: copy, from: /metadata, path: /metadata/k{index}}}")).join(",");
    let files = format!(
        "\n== top/kustomization.yaml\nresources: [a.yaml]\npatches: [{{target: {{}}, patch: '[{copies}]'}}]\
         \n== top/a.yaml\n{{kind: Pod, metadata: {{name: {}}}}}",
        "a".repeat(1000)
    );
    assert_eq!(gaps(&files), ["c/top/kustomization.yaml:2 this operation of a JSON patch does not apply"]);
}

#[test]
fn damaged_files_never_panic_and_cite_only_lines_that_exist() {
    let (files, _) = EXAMPLE.split_once("\n== built.yaml").unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..60 {
        let kept = files.lines().filter(|line| line.starts_with("== ") || random.u8(..25) > 0);
        let damaged =
            kept.map(|line| if line.starts_with("== ") { format!("\n{line}") } else { line.to_owned() }).join("\n")
                + "\n";
        let (_root, snapshot) = written(&damaged);

        let built = kustomize(&snapshot, &kustomization_in(&snapshot, "c/top").unwrap());
        for at in built.objects.iter().map(|object| &object.node.at).chain(built.unresolved.iter().map(|gap| &gap.at)) {
            assert!(at.line().unwrap() as usize <= snapshot.read(at.path()).unwrap().lines().count(), "{at}");
        }
    }
}
