//! `karmap cite`.

use crate::support::{DELIVERY, Repo, assert_has, rows};

const NOTES: &str = "pkg/notes/notes.go";

fn repo() -> Repo {
    let repo = Repo::copy();
    repo.write(NOTES, "/*\nLicence\n*/\n\n// Package notes.\npackage notes\n");
    repo
}

/// Each text, the rules that it breaks, and what it is mended to if it can be.
const CASES: [(&str, &str, &str); 20] = [
    ("See pkg/notes/notes.go:6, (`go.mod`) and **pkg/notes/notes.go:4-6**.", "", ""),
    ("Mounts /etc/certs/config.yaml and/or k8s.io/api/core/v1/types.go; run ./hack/x.sh on pkg/**/*.go.", "", ""),
    ("[Docs](https://example.test/a.go), [plan](plan.md), pod.yaml:3 at 12:30:45.", "", ""),
    ("```sh\ngo run ./pkg/gone.go --focus-file=/a_test.go:3\n```", "", ""),
    ("```\npkg/gone.go:3\n```", "missing-path", ""),
    ("`/tmp/work/pkg/notes/notes.go:6`", "absolute-path", "`pkg/notes/notes.go:6`"),
    ("C:\\src\\pkg\\notes\\notes.go:6.", "absolute-path", "pkg/notes/notes.go:6."),
    ("file:///home/a/pkg/notes/notes.go#L6", "absolute-path", "pkg/notes/notes.go:6"),
    ("/tmp/scratch/plan.md", "absolute-path", ""),
    ("../../pkg/notes/notes.go:6", "dotted-path", "pkg/notes/notes.go:6"),
    ("pkg\\notes\\notes.go:6", "citation-form", "pkg/notes/notes.go:6"),
    ("[notes.go:6](pkg/notes/notes.go)", "source-link", "`pkg/notes/notes.go:6`"),
    (
        "[the clause](https://example.test/a/b/blob/main/pkg/notes/notes.go#L6)",
        "source-link",
        "the clause (`pkg/notes/notes.go:6`)",
    ),
    ("[gone](pkg/gone.go)", "source-link", ""),
    ("notes/notes.go:6", "missing-path", "pkg/notes/notes.go:6"),
    ("notes.go:6", "bare-file-name", "pkg/notes/notes.go:6"),
    ("pkg/elsewhere/notes.go:6", "missing-path", ""),
    (
        "pkg/notes/notes.go:7 pkg/notes/notes.go:0 pkg/notes/notes.go:6-99999999999",
        "line-out-of-range line-out-of-range line-out-of-range",
        "",
    ),
    ("pkg/notes/notes.go:2 pkg/notes/notes.go:4 pkg/notes/notes.go:5", "empty-line empty-line empty-line", ""),
    ("/a/pkg/notes/notes.go:70", "absolute-path line-out-of-range", ""),
];

#[test]
fn each_fault_is_found_and_mended_where_that_is_certain() {
    let repo = repo();
    for (text, rules, mended) in CASES {
        let findings = &repo.json_with("cite -", text)["findings"];
        assert_eq!(rows(findings, &["rule"]).join(" "), rules, "{text}");
        assert!(rows(findings, &["at"]).iter().all(|at| repo.root.join(at.split(':').next().unwrap()).is_file()));
        assert!(!findings.to_string().contains("/tmp/"), "{findings}");
        assert_eq!(repo.text_with("cite --fix -", text), if mended.is_empty() { text } else { mended });
    }
}

#[test]
fn a_text_keeps_its_line_ends_and_what_is_left_is_reported_beside_it() {
    let output = repo().run("cite --fix -", "\u{feff}é\t./pkg/notes/notes.go:6\r\n\r\npkg/gone.go\r\n");
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "é\tpkg/notes/notes.go:6\r\n\r\npkg/gone.go\r\n");
    assert_has(&String::from_utf8(output.stderr).unwrap(), "stdin:3: pkg/gone.go does not exist in this revision");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_citation_is_held_against_the_revision() {
    let repo = Repo::in_git();
    repo.git(&["rm", "--quiet", DELIVERY]);
    let status = |words| repo.run(words, DELIVERY).status.code();
    assert_eq!((status("cite -"), status("--rev v1.0.0 cite -")), (Some(1), Some(0)));
}

#[test]
fn own_markdown_passes() {
    let repo = Repo::fixture();
    for words in [
        "trace controller delivery --all",
        "trace search",
        "trace scheduler",
        "deployments",
        "check --notes",
        "flags",
        "rbac",
    ] {
        let answer = repo.json_with("cite -", &repo.text(&format!("{words} --format markdown")));
        assert!(answer["citations"].as_u64() > Some(3), "{words}");
        assert_eq!(rows(&answer["findings"], &["message"]), [""; 0], "{words}");
    }
}

#[test]
fn mending_any_text_twice_changes_nothing_more() {
    let (repo, mut random) = (repo(), fastrand::Rng::with_seed(3));
    let pieces = CASES.iter().map(|case| case.0).chain(["é", "[", "](", ":", "#L", "/", "<code>", "`"]);
    let pieces = Vec::from_iter(pieces);
    for _ in 0..25 {
        let text: String =
            (0..12).flat_map(|_| [pieces[random.usize(..pieces.len())], [" ", "\n\n"][random.usize(..2)]]).collect();
        let mended = repo.text_with("cite --fix -", &text);
        assert_eq!(repo.text_with("cite --fix -", &mended), mended, "{text}");
    }
}

#[test]
fn a_finding_about_a_blank_line_cites_only_the_file() {
    let answer = Repo::fixture().json_with("cite -", &format!("{DELIVERY}:3"));
    assert_eq!(rows(&answer["findings"], &["rule", "at"]), [format!("empty-line {DELIVERY}")]);
}
