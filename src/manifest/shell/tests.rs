use itertools::Itertools;

use super::*;
use crate::manifest::lines::LineIndex;

const VARIABLES: [(&str, &str); 4] = [("A", "1"), ("EMPTY", ""), ("TWO", " --x  --y=*,z "), ("B_2", "é")];
const PARAMETERS: [&str; 4] = ["zero", "--one=a b", "", "three"];

/// With `VARIABLES`, an unknown `SECRET`, and `PARAMETERS`.
fn run(script: &str) -> (Vec<Vec<Partial>>, Vec<String>) {
    let mut environment = Environment::default();
    VARIABLES.iter().for_each(|(name, value)| environment.declare(name, Some(value)));
    environment.declare("SECRET", None);

    let mut shell = Shell::new(&environment);
    let words = ["sh", "-c", script].into_iter().chain(PARAMETERS);
    shell.start(words.map(|word| Argument::new(Partial::written(word), ())).collect(), None);
    let commands = shell.commands.into_iter().map(|words| words.into_iter().map(|word| word.text).collect());
    (commands.collect(), shell.doubts.into_iter().map(|doubt| doubt.what).collect())
}

/// The arguments of each run of `app`.
#[track_caller]
fn check(script: &str, expected: &[&[&str]]) {
    let commands = run(script).0.into_iter().filter(|words| words[0].as_str() == "app");
    let found = commands.map(|words| words[1..].iter().map(|word| word.as_str().to_owned()).collect_vec());
    assert_eq!(found.collect_vec(), expected, "{script}");
}

#[test]
fn words_keep_their_lines() {
    let script = "cd /; A=1 exec app \\\n  --x='a b' >> log 2>&1 | tee\n# no\nls";
    let lines = LineIndex::new(script);
    let commands = commands(script, &|offset| lines.line(offset));
    let shown = commands.iter().map(|words| words.iter().map(|word| format!("{}@{}", word.text, word.at)).join(" "));
    assert_eq!(shown.collect_vec(), ["cd@1 /@1", "app@1 --x=a b@2", "tee@2", "ls@4"]);
}

#[test]
fn operators_and_redirections_need_no_spaces() {
    check("cd /&&app --v=4 2>&1|tee log;app -a>log -b <in -c&", &[&["--v=4"], &["-a", "-b", "-c"]]);
    check("app --x=a\\\nb 2>&- --y # --z", &[&["--x=ab", "--y"]]);
}

#[test]
fn variables_expand_and_split() {
    check(
        r#"app $A${A}x "$TWO" $TWO $EMPTY "$EMPTY" '$A' \$A"#,
        &[&["11x", " --x  --y=*,z ", "--x", "--y=*,z", "", "$A", "$A"]],
    );
    check(r#"app "$0" "$@" "$*""#, &[&["zero", "--one=a b", "", "three", "--one=a b  three"]]);
    check(r#"shift 2; set -- "$@" -x; app "$@"; set --; app "$@""#, &[&["three", "-x"], &[]]);
    check("app ${EMPTY:-a b} ${EMPTY-a} ${A:+--v=$A} ${A:?}", &[&["a", "b", "--v=1", "1"]]);
    check(r#"F=(-a "b c"); F+=(-d); app "${F[@]}""#, &[&["-a", "b c", "-d"]]);
    check("A=2 app $A; A=3; export A=$A$A; app $A", &[&["1"], &["33"]]);
}

#[test]
fn what_is_not_known_stays_as_a_placeholder() {
    check(
        "app $SECRET --a=$OTHER `date` $(cut -d, -f1) ${A%1} $((1+1))",
        &[&["$(SECRET)", "--a=${OTHER}", "$(date)", "$(cut -d…)", "${A}", "{{…}}"]],
    );
    check("app {{ .Flag }}=a * --b={x,y} '{{c}}'", &[&["{{ .Flag }}=a", "{{*}}", "--b={{…}}", "{{c}}"]]);
    check(". /etc/settings; app $A; IFS=,; A=1; app $A \"$A\"", &[&["${A}"], &["${A}", "1"]]);

    let (commands, doubts) = run("app ${OTHER:-4} ${SECRET:-4}");
    assert_eq!(commands[0][1..], [Partial::known("4"), Partial::gap("${SECRET}")]);
    assert!(doubts[0].starts_with("`OTHER` is taken to be unset"));
}

#[test]
fn a_known_condition_chooses_and_another_leaves_open() {
    check(r#"if [ "$A" = 2 ]; then app a; elif [ -z "$EMPTY" ]; then exec app b; fi; app c"#, &[&["b"]]);
    check(r#"if probe; then exec app a; fi; app b"#, &[&["a"], &["b"]]);
    check("probe && A=2 && app $A; app $A; probe || exit; B=3; app $B", &[&["2"], &["${A}"], &["3"]]);
    check("probe && A=2 || app $A", &[&["${A}"]]);
    check("for x in a b; do A=$A,$x; done; while probe; do app $A $TWO; TWO=; done", &[&["1,a,b", "${TWO}"]]);
    check("(A=2); A=3 | cat; case $1 in a) EMPTY=x;; esac; app $A $EMPTY", &[&["1", "${EMPTY}"]]);
}

#[test]
fn functions_wrappers_and_inner_scripts_are_followed() {
    check(r#"go() { local A=2; app $A "$@"; }; go x; app $A"#, &[&["2", "x"], &["1"]]);
    check("f() { probe && return; A=2; }; f; app $A", &[&["${A}"]]);
    check("B=2; env C=3 bash -eo pipefail -c 'exec tini -- app $A $B $C'", &[&["1", "${B}", "3"]]);
    check("cat <<EOF\napp it's\nEOF\nbash <<'EOF'\napp $A\nEOF\neval app '$A'", &[&["1"], &["1"]]);
}

#[test]
fn a_script_past_a_limit_is_given_up_with_a_doubt() {
    for script in [
        format!("{}app{}", "( ".repeat(500), " )".repeat(500)),
        format!("app {}x{}", "${N:-".repeat(500), "}".repeat(500)),
        format!("{}app $A", "A=$A$A; ".repeat(80)),
        format!("{}app", "set -- \"$@\" \"$@\"; ".repeat(80)),
        format!("{}app{}", "while a; do ".repeat(30), "; done".repeat(30)),
        "f() { f; f; }; f".to_owned(),
        "a ".repeat(SCRIPT_LIMIT),
        ") a ".repeat(8000),
        "a|".repeat(OPERATOR_LIMIT + 1),
    ] {
        assert!(run(&script).1.iter().any(|doubt| doubt.starts_with("a script is followed to")), "{:.40}", script);
    }
    assert!(run("app 'a").1[0].starts_with("the script does not parse"));
}

#[test]
fn no_text_makes_it_panic() {
    let pieces =
        "app|é| |\n|'|\"|\\|$|${|}|$(|)|`|{{|}}|A|:-|=|<<E|E|>|&&|;|if |then |fi|[ | ]|(|@|#".split('|').collect_vec();
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..3000 {
        run(&(0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).join(""));
    }
}

/// Compares with the system's `sh`: what is said to be known must be right, and most of it must be known.
#[cfg(unix)]
mod against_sh {
    use fastrand::Rng;

    use super::*;

    const ROUNDS: usize = 300;

    /// Each script ends with a `printf` of the words to compare.
    fn compare(script: fn(&mut Rng) -> String) {
        let (mut random, mut compared) = (Rng::with_seed(5), 0);
        for _ in 0..ROUNDS {
            let script = script(&mut random);
            let (commands, doubts) = run(&script);
            let words =
                commands.last().filter(|_| doubts.is_empty()).map(|words| words[2..].iter().map(Partial::as_known));
            let Some(words) = words.and_then(Iterator::collect::<Option<Vec<_>>>) else { continue };

            let mut real = std::process::Command::new("sh");
            let real = real.args(["-c", &script]).args(PARAMETERS).envs(VARIABLES).output().unwrap();
            assert_eq!(words.join("@") + "@", String::from_utf8_lossy(&real.stdout), "{script}");
            compared += 1;
        }
        assert!(compared > ROUNDS / 2, "only {compared} were known");
    }

    fn pick(random: &mut Rng, pieces: &[&'static str]) -> &'static str {
        pieces[random.usize(..pieces.len())]
    }

    #[test]
    fn words_expand_alike() {
        #[rustfmt::skip]
        const PIECES: [&str; 41] = [
            " ", " ", " ", " \\\n ", ".\\\n", "a", "--b=", "4", "é", ",", "/", ":", ".", "-c", "=", "\\ ", "\\$", "\\\"",
            "''", "\"\"", "' $A \\'", "\" $A $TWO\\$\\a\"", "\"'\"", "$A.", "$TWO,", "$EMPTY/", "$B_2:", "${A}", "${TWO}",
            "\"$EMPTY\"", "$1", "$2", " \"$@\" ", " \"x${@}y\" ", "\"$*\"", "${EMPTY:-p q}", "\"${EMPTY:-$A}\"",
            "${A:+\"$TWO\"}", "${A:-x}", " 2>&1 ", " </dev/null ",
        ];
        compare(|random| format!("printf %s@ . {}", (0..random.usize(1..7)).map(|_| pick(random, &PIECES)).join("")));
    }

    fn statement(random: &mut Rng, depth: u32) -> String {
        #[rustfmt::skip]
        const SIMPLE: [&str; 12] = [
            "A=${A}x", "A=2", "export A=3", "EMPTY=$A", "true", "false", "! true", "[ \"$A\" = 2 ]", "[ -z \"$EMPTY\" ]",
            "A=4 true", "ls / >/dev/null", "ls /none 2>/dev/null",
        ];
        if depth == 0 {
            return pick(random, &SIMPLE).to_owned();
        }
        let [a, b, c] = [(); 3].map(|()| statement(random, depth - 1));
        match random.u8(..10) {
            0 => format!("{a} && {b}"),
            1 => format!("{a} || {b}"),
            2 => format!("{a}&&{b}||{c}"),
            3 => format!("if {a}; then {b}; else {c}; fi"),
            4 => format!("if {a}\nthen :\nelif {b}\nthen {c}\nfi"),
            5 => format!("for x in 1 2; do {a} && break; {b}; done"),
            6 => format!("{{ f{depth}() {{ {a} || return; {b}; }}; f{depth}; }}"),
            7 => format!("( {a} )"),
            _ => format!("{{ {a}; {b}; }}"),
        }
    }

    #[test]
    fn statements_leave_the_same_variables() {
        compare(|random| {
            let depth = random.u32(1..3);
            format!("{}; printf %s@ \"$A\" \"$EMPTY\"", statement(random, depth))
        });
    }
}
