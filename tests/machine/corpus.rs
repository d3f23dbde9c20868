//! The cases in `corpus/`. The comment above each says what Go prints: after `// is: ` where the machine has to know
//! that, and after `// may be: ` where it need not.

use itertools::Itertools;

use crate::program::Cases;

const FILES: [&str; 4] = [
    include_str!("corpus/language.go"),
    include_str!("corpus/generics.go"),
    include_str!("corpus/library.go"),
    include_str!("corpus/unfollowed.go"),
];

struct Expected {
    name: &'static str,
    printed: &'static str,
    must_be_known: bool,
}

fn corpus() -> (Cases, Vec<Expected>) {
    let expected = |(comment, line): (&'static str, &'static str)| {
        let known = comment.strip_prefix("// is: ");
        let printed = known.or(comment.strip_prefix("// may be: "))?;
        let name = line.strip_prefix("func ").and_then(|rest| rest.split_once('(')).expect(comment).0;
        Some(Expected { name, printed, must_be_known: known.is_some() })
    };
    let all = FILES.iter().flat_map(|text| text.lines().tuple_windows()).filter_map(expected).collect_vec();
    assert!(all.len() > 80);
    (Cases::new(FILES, all.iter().map(|case| case.name.to_owned()).collect()), all)
}

#[test]
fn the_machine_agrees_with_the_comments() {
    let (cases, expected) = corpus();
    let wrong = expected.iter().zip(cases.claims()).filter(|(case, claim)| match case.must_be_known {
        true => !claim.is_exactly(case.printed),
        false => !claim.allows(case.printed),
    });
    let wrong = wrong.map(|(case, claim)| format!("{} is {}, not {claim:?}", case.name, case.printed)).join("\n");
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
#[ignore = "needs Go"]
fn go_agrees_with_the_comments() {
    let (cases, expected) = corpus();
    let wrong = expected.iter().zip(cases.printed_by_go()).filter(|(case, printed)| case.printed != printed);
    let wrong = wrong.map(|(case, printed)| format!("{} is {printed}", case.name)).join("\n");
    assert!(wrong.is_empty(), "{wrong}");
}
