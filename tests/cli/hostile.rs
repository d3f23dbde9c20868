//! A pull request's content is untrusted. It may cost its own part of an answer, and nothing else.

use itertools::Itertools;

use crate::support::*;

const ANCHOR: &str = "\tcargo.Status.Aboard = true\n";

/// `code` declares `hostile()`, which is run both exactly, at startup, and as a part of a reconciler.
#[track_caller]
fn survives(code: &str, gap: &str) {
    let repo = Repo::copy();
    repo.write("pkg/controllers/delivery/hostile.go", &format!("package delivery\nimport \"os\"\n{code}\n"));
    repo.edit(DELIVERY, ANCHOR, "\thostile()\n").edit(DELIVERY, "\tplan := ctrl.", "\thostile()\n\tplan := ctrl.");
    let answer = repo.json("trace controller delivery --all --component controller-manager");
    assert!(!places(&answer["maps"][0], "registration").is_empty());
    assert_has(&rows(&answer["unresolved"], &["what"]).join("\n"), gap);
}

fn body(statements: &str) -> String {
    format!("type T struct{{ A, B any }}\nfunc hostile() {{\n{statements}\n}}")
}

#[test]
fn cycles_end() {
    survives(
        "const a, b = b, a\nvar c = d\nvar d = c\ntype E = F\ntype F = E\ntype G struct{ *G; H }\ntype H interface{ H }\n\
         type P *P\nfunc hostile() { var e E; var g G; var p P; os.Y(a, c, e.x, g.y(), **p, G{}, P{}); hostile() }",
        "",
    );
}

#[test]
fn an_object_that_goes_too_many_ways_is_unresolved() {
    let fork = "if voyage.Spec.Ship == \"\" { part = part[\"a\"].(map[string]any) } else { part = part[\"b\"].(map[string]any) }\n";
    let statements = format!(
        "any := &unstructured.Unstructured{{}}\npart := any.Object\n{}part[\"c\"] = 1\nc.Update(ctx, any)",
        fork.repeat(60)
    );

    let answer = crate::effects::with_statements(&statements).json("effects --controller delivery");
    assert_has(&answer["unresolved"].to_string(), "objects go too many ways");
}

#[test]
fn deep_syntax_is_refused() {
    const DEPTH: usize = 20_000;
    for nested in [
        format!("_ = {}1{}", "(".repeat(DEPTH), ")".repeat(DEPTH)),
        format!("_ = os{}", ".a".repeat(DEPTH)),
        format!("_ = 1{}", "+1".repeat(DEPTH)),
        format!("{}{}", "if true {".repeat(DEPTH), "}".repeat(DEPTH)),
    ] {
        survives(&body(&nested), "nested more than 200 deep");
    }
}

#[test]
fn what_doubles_at_each_step_ends() {
    let twice = |statement: &str| format!("{statement}\n").repeat(70);
    survives(&body(&format!("s := \"ab\"\n{}", twice("s += s"))), "");
    survives(&body(&format!("l := []int{{1}}\n{}", twice("l = append(l, l...)"))), "");
    survives(&body(&format!("var a, b any\n{}if os.X() {{ a = b }}\nos.Y(a)", twice("a, b = T{a, b}, T{b, a}"))), "");
    survives(&body(&format!("var _ {}int{}", "func(a, b ".repeat(70), ")".repeat(70))), "");
    let types = (0..70).map(|level| format!("type t{} struct{{ a t{level}; b t{level} }}\n", level + 1)).join("");
    survives(&body(&format!("type t0 int\n{types}_ = t70{{}}")), "");
}

#[test]
fn endless_work_is_cut_off() {
    let calls = (0..60).map(|level| format!("func f{level}() {{ f{0}(); f{0}() }}\n", level + 1)).join("");
    survives(&format!("{calls}func f60() {{}}\nfunc hostile() {{ f0() }}"), "analysis stopped here");
    let loops = |inner: &str| format!("{}{inner}{}", "for i := 0; i < 250; i++ {".repeat(5), "}".repeat(5));
    survives(&body(&loops("")), "analysis stopped here");
    for growing in ["a = T{A: a}", "a = a.Next()", "l = append(l, 1)", "s = long + \"x\"", "m[len(m)] = 1"] {
        let start =
            format!("a, l, m, s, long := os.A(), []int{{}}, map[int]int{{}}, \"\", {:?}\n", "x".repeat(100_000));
        survives(&body(&format!("{start}{}\nos.Y(a)", loops(growing))), "analysis stopped here");
    }
}

#[test]
fn controllers_past_the_limit_are_reported() {
    let repo = Repo::copy();
    let many =
        "for i := 0; i < 200; i++ { roster[fmt.Sprintf(\"a%d\", i)], roster[fmt.Sprintf(\"b%d\", i)] = idle, idle }";
    let idle = "func idle(any) (bool, error) { return true, nil }";
    repo.write(
        "cmd/controller-manager/app/many.go",
        &format!("package app\nimport \"fmt\"\nfunc init() {{ {many} }}\n{idle}\n"),
    );
    for words in ["controllers", "check", "verify -- --controllers=*"] {
        assert_has(&rows(&repo.json(words)["unresolved"], &["what"]).join("\n"), "more than 300 controllers");
    }
}

#[test]
fn a_huge_file_is_named_and_left_out() {
    let repo = Repo::copy();
    repo.write("pkg/controllers/delivery/huge.go", &"/".repeat(33 << 20));
    assert_has(&repo.text("trace controller delivery"), "it is larger than 32 MiB");
}

#[test]
fn manifests_end_at_their_limits() {
    let laughs = (0..40).map(|level| format!("l{0}: &l{0} [*l{level}, *l{level}]\n", level + 1)).join("");
    let template = "charts/karmada/templates/hostile.yaml";
    for (path, text) in [
        ("artifacts/deploy/hostile.yaml", format!("kind: Pod\nmetadata: x\nl0: &l0 x\n{laughs}")),
        ("artifacts/deploy/hostile.yaml", format!("kind: Pod\nmetadata: x\nx: {}", "[".repeat(50_000))),
        (template, r#"{{ define "a" }}{{ include "a" . }}{{ include "a" . }}{{ end }}{{ include "a" . }}"#.to_owned()),
        (template, format!("{}{}", "{{ if true }}".repeat(20_000), "{{ end }}".repeat(20_000))),
        (template, format!("{{{{ $s := \"ab\" }}}}{}{{{{ $s }}}}", "{{ $s = print $s $s }}".repeat(70))),
        (template, format!("{{{{ $l := 1 }}}}{}{{{{ toYaml $l }}}}", "{{ $l = list $l $l }}".repeat(70))),
        (
            template,
            r#"{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ toYaml $d }}{{ indent 99999999999 "x" }}"#.to_owned(),
        ),
    ] {
        let repo = Repo::copy();
        let answer = repo.write(path, &text).json("deployments");
        assert_has(&rows(&answer["deployments"], &["method"]).join(" "), "helm");
        assert_has(&rows(&answer["unresolved"], &["at"]).join("\n"), path);
    }
}

#[cfg(unix)]
#[test]
fn links_are_not_followed() {
    use std::os::unix::fs::symlink;

    let repo = Repo::in_git();
    let outside = repo.scratch.path().join("outside");
    std::fs::rename(repo.root.join("pkg/events"), &outside).unwrap();
    symlink(&outside, repo.root.join("pkg/events")).unwrap();
    symlink(outside.join("events.go"), repo.root.join("pkg/controllers/delivery/linked.go")).unwrap();
    symlink("..", repo.root.join("charts/karmada/templates/ring")).unwrap();
    repo.commit();
    for revision in ["", "--rev HEAD"] {
        let answer = repo.text(&format!("{revision} trace controller delivery --format html"));
        assert!(answer.contains("behind a symbolic link") && !answer.contains("\"CargoDelivered\""), "{answer}");
        assert_has(&repo.text(&format!("{revision} deployments")), "helm");
    }
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    const NOISE: &str = "\u{1b}]0;title\u{7}\u{9b}2J\u{202e}\u{8}";
    let repo = Repo::copy();
    repo.edit(DELIVERY, "delivery-controller", &format!("delivery{NOISE}"));
    repo.edit("artifacts/deploy/karmada-scheduler.yaml", "- --", "- --\u{202e}");
    let log = format!("E0101 00:00:00.000000 1 delivery.go:52] \"Cargo {NOISE}\"\n");
    for words in ["controllers", "trace controller delivery", "check", "locate --log -", "cite -"].into_iter().chain([
        &*format!("trace flag '{NOISE}'"),
        &*format!("verify -- '--{NOISE}'"),
        &*format!("--rev '{NOISE}' gates"),
    ]) {
        for format in ["text", "markdown", "json", "sarif", "github", "mermaid", "html"] {
            let mut command = repo.command(&format!("--format {format} {words}"));
            let output = command.env("CLICOLOR_FORCE", "1").write_stdin(log.clone()).output().unwrap();
            let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            let has_noise = printed.contains("\u{1b}]") || printed.contains(['\u{7}', '\u{9b}', '\u{202e}', '\u{8}']);
            assert!((format == "github" || !printed.is_empty()) && !has_noise, "{words}: {printed:?}");
        }
    }
    // A text that is not for a terminal comes back whole.
    assert_eq!(repo.text_with("cite --fix -", NOISE), NOISE);
}
