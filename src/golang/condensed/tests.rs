//! The condensed copy lowers to the same syntax, on the same lines and bytes, as the text itself.

use std::path::PathBuf;

use fastrand::Rng;
use itertools::Itertools;

use super::*;
use crate::golang::GoFile;
use crate::golang::lower::{lower, lower_parsed};
use crate::golang::parse::ParseTree;

/// Parses the text as it is, but for `new(expr)`, which the grammar does not know. `None` if it has an error.
fn parsed_plainly(text: &str) -> Option<ParseTree> {
    [false, true].into_iter().find_map(|hides_every_new| {
        let mut copy = Condensed { text: Vec::new(), origins: Vec::new() };
        text.bytes().enumerate().for_each(|(at, byte)| copy.push(byte, at..at + 1));
        copy.push(b'\n', text.len()..text.len());
        copy.hide_new(hides_every_new);
        ParseTree::from_copy(copy).filter(|parsed| parsed.first_error_row().is_none())
    })
}

#[track_caller]
fn assert_all_lower_alike(texts: &[impl AsRef<str>]) {
    let differences = texts.iter().filter_map(|text| difference(text.as_ref())).collect_vec();
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.iter().take(5).join("\n"));
}

fn difference(text: &str) -> Option<String> {
    let Some(parsed) = parsed_plainly(text) else { return Some(format!("{text}\ndoes not parse")) };
    let (plain, condensed) = (lower_parsed(&parsed, text, 1, 0), lower(text, 1, 0));
    if postcard::to_stdvec(&plain) == postcard::to_stdvec(&condensed) {
        return None;
    }

    let [plain, condensed] = [plain, condensed].map(|found| format!("{:#?} {:?}", found.decls, found.error));
    Some(format!("{text}\n{}", diffy::create_patch(&plain, &condensed)))
}

/// `KARMAP_TEST_GO` names another folder to read, such as a checkout of Karmada.
#[test]
fn whole_files_lower_alike() {
    let folders = match std::env::var_os("KARMAP_TEST_GO") {
        Some(folder) => vec![PathBuf::from(folder)],
        None => {
            ["fixtures", "src", "tests/machine"].map(|own| PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(own)).into()
        }
    };
    let entries = folders.iter().flat_map(|folder| {
        walkdir::WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != "vendor").flatten()
    });

    let mut texts = Vec::new();
    for entry in entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "go")) {
        let file = GoFile::new(std::fs::read_to_string(entry.path()).unwrap());
        texts.extend(file.outline().map(|declaration| declaration.text.to_owned()));
    }

    println!("{} declarations", texts.len());
    assert!(texts.len() > 500);
    assert_all_lower_alike(&texts);
}

#[test]
fn what_the_copy_spells_differently_lowers_alike() {
    assert_all_lower_alike(&[
        "func f(a(int), b (T)) (c(int)) { var d(T); _ = make(chan T)(g(1)) }",
        "func f() { a.b.c(x.y).d.e(); a.\n\tb.c(); (a.b)(c); a . b }",
        "func f() { _ = []byte(s); _ = map[K]V(m); _ = (*T)(p); _ = p.T(x); _ = func() T(g) }",
        "func f() { g[int](x); p.G[p.T, []U](x); g[a.b]; _ = T[int]{}; p.G[*p.T](x, y) }",
        "func f() { _ = a - -b & ^c + +d; _ = a < -b; c <- -1; _ = a / *p; _ = 1. + .5 + 0x1p-2 + 1e+3i }",
        "func f() { _ = \"//\" + `/*` + \"\\\"\" + `a\nb`; _ = '\"' /* \" */ + '`' // `\n}",
        "func f() { _, _, _ = new(T), new(1+2), new([]int); é漢.x_1(true, nil) }",
        "type I interface{ M(x) p.T; p.J; ~int | p.K }",
        "type S struct { p.T `a:\"b\"`; *p.U; a, b func(T) U }",
        "const (\n\ta, b = iota, f(iota) // c\n\n\tc, d\n)",
    ]);
}

/// In these, `E`, `S` and `Y` stand for an expression, a statement and a type, and a space for any gap. The first
/// three of each hold no others.
const EXPRESSIONS: &[&str] = &[
    "x",
    "a.b.é",
    "\"/* \\\" */\"",
    "1.5",
    "'`'",
    "`a\n//b`",
    "nil",
    "f( E )",
    "p.F( E , E ... )",
    "( E ) . m( )",
    "a.b( E ).c.d",
    "E + E",
    "E &^ E",
    "E < E",
    "( - E )",
    "( <- E )",
    "( * E )",
    "x[ E ]",
    "x[ E : E ]",
    "x.( Y )",
    "[] Y { E }",
    "p.T{ k : E }",
    "( Y )( E )",
    "[]byte( E )",
    "make( Y , E )",
    "new( Y )",
    "func( v Y ) Y { S }",
    "g[ Y , Y ]( E )",
];
const STATEMENTS: &[&str] = &[
    "f( )",
    "x ++",
    "return",
    "x := E",
    "a.b , _ = E , E",
    "var\tv\tY = E",
    "c <- E",
    "go\tp.F( E )",
    "S ; S",
    "S // c\n S",
    "if ( E ) { S } else { S }",
    "for\tk := range ( E ) { S }",
    "switch\tv := x.( type ) { case\tY : S }",
];
const TYPES: &[&str] = &[
    "int",
    "p.T",
    "interface{}",
    "* Y",
    "[] Y",
    "map[ Y ] Y",
    "chan\tY",
    "func( Y ) ( Y )",
    "p.G[ Y ]",
    "struct{ f\tY }",
    "interface{ M( Y ) }",
];
const GAPS: &[&str] = &["", "", "", " ", "\t ", "/* c */"];

fn expand(form: &str, depth: u32, random: &mut Rng) -> String {
    let mut text = String::new();
    for letter in form.chars() {
        let forms = match letter {
            'E' => EXPRESSIONS,
            'S' => STATEMENTS,
            'Y' => TYPES,
            ' ' => {
                text += GAPS[random.usize(..GAPS.len())];
                continue;
            }
            _ => {
                text.push(letter);
                continue;
            }
        };
        let choice = random.usize(..if depth == 0 { 3 } else { forms.len() });
        text += &expand(forms[choice], depth.saturating_sub(1), random);
    }
    text
}

#[test]
fn generated_functions_lower_alike() {
    let mut random = Rng::with_seed(15);
    let texts = (0..1000).map(|_| expand("func\tf( ) { S\n}", 4, &mut random));
    // A gap may fuse two tokens into something that is not Go.
    let valid = texts.filter(|text| parsed_plainly(text).is_some()).collect_vec();

    assert!(valid.len() > 800, "{}", valid.len());
    assert_all_lower_alike(&valid);
}

#[test]
fn what_is_left_points_into_the_original() {
    let original = "if a.Bé.c(\"//\", 1.E5, '\"') { // d\n\t\t_ = `e\n f` /* g */ }";
    let condensed = Condensed::new(original, Callees::AsNames);
    assert_eq!(condensed.text, b"if X(\"\",1.E5, '\"') { \n_= `e\n f` /* g */ }\n");
    assert_eq!([3..4, 5..7].map(|range| &original[condensed.original(range)]), ["a.Bé.c", "\"//\""]);
}

#[test]
fn only_a_name_that_is_called_is_spelt_as_a_number() {
    let original = "func (r T) m(f func()) { a.b([]byte(c)).d()\n e().\n g()\n var _ interface{ h() } }";
    let expected = "func(X X)X(X func()) {0([]X(X)).X()\n0().\nX()\nvar _ interface{X() } }\n";
    assert_eq!(String::from_utf8(Condensed::new(original, Callees::AsNumbers).text).unwrap(), expected);
}
