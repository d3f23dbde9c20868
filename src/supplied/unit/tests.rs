//! Units as systemd reads them. The expected words are those of its manual and of `systemd-analyze verify`.

use super::*;
use crate::supplied::input::tests::input;

fn read(text: &str) -> Vec<Container<InputLine>> {
    assert!(is_unit(text));
    workload(&input(text), text).unwrap().containers
}

fn commands(text: &str) -> Vec<String> {
    let commands = read(text).into_iter().flat_map(|container| container.commands);
    commands.map(|words| words.iter().map(|word| &word.text).join("|")).collect()
}

#[test]
fn quotes_escapes_and_prefixes_are_systemds() {
    let text = r#"ExecStart=-@/bin/app zero --a="b c"d --e='f g' "x\ty\x41\101" \q a\ b \; 100%% %i a$(A)"#;
    assert_eq!(commands(text), ["/bin/app|--a=b cd|--e=f g|x\tyAA|\\q|a\\ b|;|100%|{{%i}}|a$(A)"]);
    assert_eq!(commands("ExecStart=a one ; b \";\" two"), ["a|one", "b|;|two"]);

    let open = workload(&input("x"), "[Service]\nExecStart=a 'b").unwrap_err();
    assert_eq!(open.to_string(), "cannot read the unit at given:2: a quote is not closed");
}

#[test]
fn lines_continue_past_comments_and_a_drop_in_resets() {
    let text = "[Unit]\nExecStart=not\n[Service]\nExecStart=old\n# drop-in\n[Service]\nExecStart=\nExecStart = app \\\n# --a \\\n  --b \\\n\n--c\n";
    let words = read(text).remove(0).commands.concat();
    assert_eq!(words.iter().map(|word| format!("{}@{}", word.text, word.at.line)).join(" "), "app@8 --b@10");

    let broken = read("ExecStart=app --a \\ \n  --b\n").remove(0);
    assert_eq!((broken.commands[0].len(), broken.doubts.len()), (3, 1));
}

#[test]
fn variables_expand_as_in_the_manual() {
    let variables = "Environment=ONE=one \"TWO='two two' too\" THREE=\n";
    assert_eq!(commands(&format!("{variables}ExecStart=a ${{ONE}} ${{TWO}} ${{THREE}}")), ["a|one|'two two' too|"]);
    assert_eq!(commands(&format!("{variables}ExecStart=a $ONE $TWO $THREE $FOUR $$ONE")), ["a|one|two two|too|$ONE"]);
    assert_eq!(commands(&format!("{variables}ExecStart=:a ${{ONE}}")), ["a|${ONE}"]);
    assert_eq!(commands(&format!("{variables}ExecStart=sh -c 'exec a --x=$ONE'")), ["a|--x=one"]);
    assert_eq!(commands("EnvironmentFile=/etc/a\nExecStart=a $MORE --x=${X}"), ["a|{{MORE}}|--x={{X}}"]);

    let within = read(&format!("{variables}ExecStart=a --x=$ONE")).remove(0).unexpanded;
    assert_eq!(within[0].1, Unexpanded::WithinWord("ONE".into()));
}

#[test]
fn no_text_causes_a_panic() {
    let pieces = ["\\", "\"", "'", "$", "{", "}", "%", "x", "u", "4", "é", " ", ";", "@", "\n", "A"];
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..3000 {
        let tail: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        accepted += usize::from(workload(&input("x"), &format!("Environment=A=b\nExecStart={tail}")).is_ok());
    }
    assert!((1000..3000).contains(&accepted), "{accepted}");
}
