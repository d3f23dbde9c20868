use itertools::Itertools;
use serde_json::json;

use super::*;
use crate::source::RepoPath;

fn parse(source: &str) -> Result<Template, Unresolved> {
    let path = RepoPath::new("t").unwrap();
    Template::parse(MarkedText::from_file(source, &path, 1), path.at(1))
}

fn render(source: &str) -> TemplateOutput {
    let template = parse(source).unwrap();
    let data = json!({"n": 2, "s": "a-b", "l": ["x", "y"], "m": {"k": 1, "j": {"i": true}}, "none": null});
    Library::new([&template]).render(&template, TemplateValue::from_json(&data))
}

fn failure(source: &str) -> String {
    let gaps = render(source).unresolved;
    gaps.iter()
        .map(|gap| format!("{} {}", gap.at, gap.what.trim_start_matches("the template could not be evaluated: ")))
        .join("; ")
}

/// Each template, and what Helm prints for it.
const EXAMPLES: &[(&str, &str)] = &[
    ("a {{- .n -}} b{{ .absent }}{{ (.absent).deeper }}{{/* c */}}", "a2b"),
    ("{{ if .none }}a{{ else if .l }}b{{ else }}c{{ end }}", "b"),
    ("{{ with .m.j }}{{ .i }}{{ $.n }}{{ end }}{{ with .none }}a{{ else }}{{ .n }}{{ end }}", "true22"),
    ("{{ range $k, $v := .m }}{{ $k }}={{ $v }};{{ end }}", "j=map[i:true];k=1;"),
    (
        "{{ range until 9 }}{{ if eq . 1 }}{{ continue }}{{ end }}{{ if gt . 2 }}{{ break }}{{ end }}{{ . }}{{ end }}",
        "02",
    ),
    ("{{ range .none }}a{{ else }}b{{ end }}", "b"),
    ("{{ $a := list }}{{ range .l }}{{ $a = append $a . }}{{ $a := 1 }}{{ end }}{{ join \",\" $a }}", "x,y"),
    ("{{ define \"d\" }}<{{ . }}>{{ end }}{{ template \"d\" 1 }}{{ include \"d\" .s | upper }}", "<1><A-B>"),
    (
        "{{ omit .m \"j\" }} {{ pick .m \"j\" | keys }} {{ kindIs \"map\" .m }} {{ kindOf .l }}",
        "map[k:1] [j] true slice",
    ),
    ("{{ $c := fromYaml \"a: {b: 1}\" }}{{ $_ := set $c \"d\" $c.a.b }}{{ toJson $c }}", "{\"a\":{\"b\":1},\"d\":1}"),
    ("{{ sha256sum .s | trunc 8 }}", "d44362d6"),
    ("{{ tpl \"{{ .n }}\" . }}", "2"),
    ("{{ or .none 0 .s }} {{ and .none .none.x.y }} {{ not .l }} {{ empty \"\" }}", "a-b  false true"),
    ("{{ default 1 .none }}{{ .n | default 1 }}{{ coalesce 0 3 }}{{ ternary 4 5 false }}{{ default 6 }}", "12356"),
    (
        "{{ printf \"%s/%d %q %v%%\" .s 2 .s .l }} {{ print 1 2 \"a\" 3 }} {{ cat 1 .none \"a\" }}",
        "a-b/2 \"a-b\" [x y]% 1 2a3 1 a",
    ),
    ("{{ quote .n }}{{ quote .none }}{{ squote .s }}{{ toString .n | b64enc }}", "\"2\"'a-b'Mg=="),
    (
        "{{ .s | trunc 2 | trimSuffix \"-\" }} {{ trunc -1 .s }} {{ trimPrefix \"a\" .s }} {{ trim \" c \" }}{{ trim \" \" }}",
        "a b -b c",
    ),
    ("{{ replace \"-\" \" \" .s | nospace }} {{ base \"a/b.c\" }} {{ splitList \"-\" .s | last }}", "ab b.c b"),
    (
        "{{ has \"y\" .l }} {{ hasKey .m \"z\" }} {{ contains \"-\" .s }} {{ len .m }} {{ concat .l .l | first }}",
        "true false true 2 x",
    ),
    (
        "{{ index .l 1 }} {{ index .m \"j\" \"i\" }} {{ (dict \"a\" 1).a }} {{ sub (add 1 (mul .n 3)) (int \"2\") }}",
        "y true 1 5",
    ),
    ("{{ toYaml .m | nindent 2 }}{{ toJson .l | indent 1 }}", "\n  j:\n    i: true\n  k: 1 [\"x\",\"y\"]"),
    (
        "{{ semverCompare \">=1.9-0\" \"v1.20.1-gke.1\" }} {{ semverCompare \"<1.9.0-0 || 1.19\" \"v1.20.1\" }}",
        "true false",
    ),
];

#[test]
fn templates_print_what_helm_prints() {
    for (source, expected) in EXAMPLES {
        let output = render(source);
        assert_eq!((output.text.as_str(), output.unresolved), (*expected, vec![]), "{source}");
    }
}

#[test]
fn output_cites_the_line_that_wrote_it() {
    let output = render(
        "{{ define \"d\" -}}\n\n  three\n{{ print\n\"four\" }}{{ end -}}\nsix\n{{- include \"d\" . | nindent 2 }}\neight",
    );
    let line_of = |word| output.text.place_of(output.text.as_str().find(word).unwrap()).unwrap().line().unwrap();
    assert_eq!(["three", "four", "six", "eight"].map(line_of), [3, 4, 6, 8]);
}

#[test]
fn a_failure_names_its_line_and_keeps_the_finished_documents() {
    let source = "a: 1\n---\nb: {{ .absent.deeper }}\n";
    assert_eq!(failure(source), "t:3 `.deeper` is read from `.absent`, which is nil");
    assert_eq!(render(source).text.as_str(), "a: 1\n");
    assert_eq!(failure("\n{{ required \"set it\" .none }}"), "t:2 `required`: set it");
    assert_eq!(failure("{{ index .l 2 }}"), "t:1 index 2 is out of range");
    assert_eq!(failure("{{ .s.x }}"), "t:1 `.x` is read from something that is not a map");
}

#[test]
fn an_unsupported_function_is_opaque_and_unresolved() {
    let output = render("a: {{ randAlpha 5 | b64enc | quote }}");
    assert_eq!((output.text.as_str(), output.unresolved.len()), ("a: \"{{randAlpha}}\"", 1));
}

#[test]
fn a_map_that_others_hold_too_is_not_changed_unnoticed() {
    assert_eq!(failure(r#"{{ $a := dict }}{{ $_ := set $a "x" 1 }}{{ $_ := set $a "y" 1 }}"#), "");
    assert!(failure(r#"{{ $a := dict }}{{ $b := $a }}{{ $_ := set $a "x" 1 }}"#).contains("`set` is not evaluated"));
    assert!(failure(r#"{{ $a := .m }}{{ $_ := set $a "x" 1 }}"#).contains("`set` is not evaluated"));
}

#[test]
fn runaway_templates_end_with_the_limit_that_they_met() {
    let (deep, large) = ("t:1 it nests or recurses more than 200 levels deep", "t:1 it makes more than 16 MiB of text");
    for (source, expected) in [
        ("{{ define \"d\" }}{{ template \"d\" }}{{ end }}{{ template \"d\" }}", deep),
        ("{{ define \"d\" }}{{ include \"d\" . }}{{ end }}{{ template \"d\" }}", deep),
        ("{{ $t := \"{{ tpl . . }}\" }}{{ tpl $t $t }}", deep),
        ("{{ range 9999999999 }}{{ end }}", "t:1 it takes more than 1000000 steps"),
        ("{{ $s := \"a\" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}", large),
        ("{{ $l := 1 }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}", large),
        ("{{ range 99 }}{{ indent 999999 \"\" }}{{ end }}", large),
        ("{{ until 9999999999 }}", large),
        ("{{ $l := 1 }}{{ range 999 }}{{ $l = list $l }}{{ end }}", "t:1 its lists and maps nest more than 128 deep"),
        ("{{ indent 9999999999 \"\" }}", "t:1 `indent`: 9999999999 is not a possible width"),
    ] {
        assert_eq!(failure(source), expected, "{source}");
    }
}

#[test]
fn mentions_follow_with_variables_and_index() {
    let source = "{{ if false }}{{ with .Values.a }}{{ .b }}{{ $.Values.c }}{{ else }}{{ .z }}{{ end }}{{ end }}
{{ $d := .Values.d }}{{ $d.e | quote }}{{ range $item := $d }}{{ $item.z }}{{ .z }}{{ end }}
{{ define \"x\" }}{{ (index .root.Values \"f-g\").h }}{{ end }}";
    let mentions = parse(source).unwrap().mentioned_values();
    let shown = mentions
        .iter()
        .map(|ValueMention { path, at, .. }| format!("{}@{at}", path.keys().join(".")))
        .sorted()
        .join(" ");
    assert_eq!(shown, "a.b@t:1 a@t:1 c@t:1 d.e@t:2 d@t:2 f-g.h@t:3 f-g@t:3");
}

#[test]
fn damaged_templates_never_panic_and_cite_all_that_they_print() {
    let words = EXAMPLES
        .iter()
        .flat_map(|(source, _)| source.split(' '))
        .chain(["é", "\"é\"", "\n", "-1", "nil"])
        .collect_vec();
    let mut random = fastrand::Rng::with_seed(12);
    let mut rendered = 0;
    for _ in 0..5000 {
        let mut source = EXAMPLES[random.usize(..EXAMPLES.len())].0.split(' ').collect_vec();
        for _ in 0..2 {
            let position = random.usize(..source.len());
            source[position] = words[random.usize(..words.len())];
        }
        let source = source.join(" ");
        if parse(&source).is_ok() {
            let text = render(&source).text;
            assert!((0..text.as_str().len()).all(|offset| text.place_of(offset).is_some()), "{source}");
            rendered += 1;
        }
    }
    assert!(rendered > 500);
}
