//! Logs as they are written, stored and quoted.

use super::*;
use crate::supplied::input::tests::input;

const TEXT: &str = r#"E0102 03:04:05.678901      17 sync.go:42] "Could not \"sync\"" err="no route" item={"a":"b c=d"} worker count=5"#;
const JSON: &str = r#"{"ts":1.5,"caller":"sync.go:42","msg":"Could not \"sync\"","err":"no route","item":{"a":"b c=d"},"worker count":5}"#;

pub fn entries(text: &str) -> Vec<LogEntry> {
    let mut entries = Vec::new();
    stream("given", text.as_bytes(), |entry| entries.push(entry)).unwrap();
    entries
}

struct Log {
    records: Vec<LogRecord>,
    traces: Vec<StackTrace>,
    ending: Ending,
}

fn log(text: &str) -> Log {
    let (mut records, mut traces) = (Vec::new(), Vec::new());
    let ending = stream("given", text.as_bytes(), |entry| match entry {
        LogEntry::Record(record) => records.push(record),
        LogEntry::Trace(trace) => traces.push(trace),
        LogEntry::Usage(_) => {}
    });
    Log { records, traces, ending: ending.unwrap() }
}

#[test]
fn every_format_and_prefix_gives_the_same_record() {
    let values = [("err", "no route"), ("item", r#"{"a":"b c=d"}"#), ("worker count", "5")];
    let expected = LogRecord {
        at: input("x").at(3),
        pod: None,
        severity: LogLevel::Error,
        caller: Some(Caller { file: "sync.go".into(), line: 42 }),
        message: "Could not \"sync\"".into(),
        values: values.map(|(key, value)| (key.into(), value.into())).into(),
    };
    for line in [TEXT, JSON] {
        let time = "2030-01-02T03:04:05.6Z";
        for written in [
            line.to_owned(),
            format!("{time} {line}"),
            format!("`{line}`"),
            format!("\x1b[31mpod\x1b[0m {line}"),
            format!("{time} stderr F {line}"),
            format!("{time} stderr P {}\n{time} stderr F {}", &line[..50], &line[50..]),
            format!("Jan  2 03:04:05 box app[17]: {line}"),
            serde_json::json!({"log": format!("{line}\n"), "stream": "stderr"}).to_string(),
        ] {
            let found = log(&format!("$ kubectl logs app\r\n\r\n{written}\r\n"));
            assert_eq!(found.records, std::slice::from_ref(&expected), "{written}");
            assert_eq!(found.ending, Ending::Complete);
        }
        assert_eq!(log(&format!("[pod/a/b] {time} {line}")).records[0].pod.as_deref(), Some("pod/a/b"));
    }
}

#[test]
fn only_structured_messages_lose_their_quotes() {
    let message = |text| log(&format!("W0102 03:04:05.678901 1 a.go:1] {text}")).records.remove(0).message;
    assert_eq!(message(r#""a" is disabled"#), r#""a" is disabled"#);
    assert_eq!(message("size=3 is too small"), "size=3 is too small");
    assert_eq!(message(r#""Done""#), "Done");
    assert_eq!(message(r#" "msg"="Done" "count"=1"#), "Done");
}

#[test]
fn a_log_cut_anywhere_is_never_complete() {
    for line in [TEXT, JSON] {
        for length in 2..line.len() {
            assert_ne!(log(&format!("{line}\n{}", &line[..length])).ending, Ending::Complete, "{}", &line[..length]);
        }
        let second = input("x").at(2);
        assert_eq!(log(&format!("{line}\n{}", &line[..48])).ending, Ending::CutOff(second.clone()));
        assert_eq!(log(&format!("{line}\n{line}")).ending, Ending::Unterminated(second));
        assert_eq!(log(&format!("{line}\nme@box:~$ ")).ending, Ending::Complete);
    }
}

#[test]
fn every_line_end_counts_once() {
    for end in ["\n", "\r\n", "\r"] {
        let found = log(&[TEXT, "", JSON, TEXT].join(end));
        assert_eq!(found.records.iter().map(|record| record.at.line).collect_vec(), [1, 3, 4]);
    }
}

#[test]
fn a_header_cut_at_any_word_keeps_its_place() {
    for start in 1..=TEXT.find("sync.go").unwrap() {
        let record = log(&TEXT[start..]).records.remove(0);
        assert_eq!((record.severity, record.caller.as_ref().unwrap().line), (LogLevel::Unknown, 42));
        assert_eq!(record.value("err"), Some("no route"));
    }
    assert!(log("see [a.go:1] there").records[0].is_bare());
}

#[test]
fn a_record_cut_short_keeps_what_it_has() {
    let cut = |end: &str| log(&TEXT[..TEXT.find(end).unwrap()]).records.remove(0);
    assert_eq!(cut("ync\\").message, "Could not \"s");
    assert_eq!(cut("r=").message, "Could not \"sync\"");
    assert_eq!(cut("ute").value("err"), Some("no ro"));
}

#[test]
fn each_recorder_relays_the_same_event() {
    for body in [
        r#""Event occurred" object="a/b" kind="Ship" type="Warning" reason="Sank" message="Hit a rock""#,
        r#""Event occurred" object="a/b" type="Warning" reason="Sank" action="Sail" note="Hit a rock""#,
        r#"Event(v1.ObjectReference{Kind:"Ship", Name:"b"}): type: 'Warning' reason: 'Sank' Hit a rock"#,
        r#""Hit a rock" logger="events" type="Warning" object={"kind":"Ship"} reason="Sank""#,
        r#""events: Hit a rock" type="Warning" object={Kind:Ship Name:b} reason="Sank""#,
        r#"manager/events "msg"="Warning"  "message"="Hit a rock" "object"={"kind":"Ship"} "reason"="Sank""#,
    ] {
        let record = log(&format!("I0102 03:04:05.678901 1 event.go:1] {body}")).records.remove(0);
        assert_eq!(record.relayed_event(), Some(RelayedEvent { reason: "Sank", message: "Hit a rock" }), "{body}");
    }
}

const STACK: &str = "goroutine 7 [running]:
panic({0x1c4a3e0?, 0xc000a1b2c0?})
\t/usr/local/go/src/runtime/panic.go:770 +0x132
example.com/shop/cart.(*Cart[...]).Add.func1(...)
\tC:/Users/A B/shop/cart/cart.go:12
main.main()
\t/build/main.go:5 +0x1d fp=0xc0 sp=0xc1 pc=0x43
created by example.com/shop/cart.Run in goroutine 1
\texample.com/shop@v1.0.0/cart/run.go:9 +0x25";

#[test]
fn a_stack_is_read_wherever_it_stands() {
    let each =
        |prefix: &str| format!("panic: boom\n\n{STACK}").lines().map(|line| format!("{prefix}{line}\n")).join("");
    let (header, indented) = ("E0102 03:04:05.678901 1 runtime.go:1]", STACK.replace('\n', "\n\t"));

    for text in [
        each(""),
        each("").replace('\t', "    "),
        each("").replace('\t', "").replace('\n', "\n\n"),
        each("2030-01-02T03:04:05.6Z stderr F "),
        each("[pod/a/b] 2030-01-02T03:04:05.6Z "),
        each("Jan  2 03:04:05 box app[17]: ").replace('\t', "#011"),
        each("").lines().map(|line| serde_json::json!({"log": format!("{line}\n")})).join("\n"),
        format!("{header} \"Observed a panic\" panic=\"boom\" stacktrace=<\n\t{indented}\n > a=1\n{TEXT}"),
        serde_json::json!({"msg": "Observed a panic", "panic": "boom", "stacktrace": STACK}).to_string(),
    ] {
        let found = log(&text);
        let [trace] = &found.traces[..] else { panic!("{text}") };
        let frames = trace.frames.iter().map(|frame| format!("{} {}", frame.names().join("."), frame.place.line));

        assert_eq!(frames.collect_vec(), ["panic 770", "Cart.Add.func1 12", "main 5", "Run 9"], "{text}");
        assert_eq!((trace.cause.as_deref(), trace.frames[1].package()), (Some("panic: boom"), "example.com/shop/cart"));
        assert!(!found.records.iter().any(LogRecord::is_bare), "{text}");
    }

    let dump = log(&format!("{STACK}\n\n{STACK}\npanic: again\n{STACK}"));
    assert_eq!(dump.traces.iter().map(|trace| trace.is_first).collect_vec(), [true, false, true]);
}

#[test]
fn a_usage_text_gives_only_its_program() {
    let found = entries("Usage:\n  shop [flags]\n\nFlags:\n  --port int   The port\nunknown flag: --prot\n");
    let [LogEntry::Usage(program), LogEntry::Record(exit)] = &found[..] else { panic!("{found:?}") };
    assert_eq!((program.as_str(), refused_flag(&exit.message)), ("shop", Some("prot")));
}

#[test]
fn a_digest_counts_every_record_in_few_groups() {
    let (mut digest, mut random) = (LogDigest::default(), fastrand::Rng::with_seed(9));
    let word = |_| String::from_iter((0..6).map(|_| random.lowercase()));
    let text = (0..500).map(word).map(|word| format!("I0102 03:04:05.678901 1 a.go:1] Saw {word}\n")).join("");
    entries(&text).into_iter().for_each(|entry| digest.add(entry));

    assert_eq!((digest.groups().count(), digest.groups().map(|group| group.count).sum()), (9, 500_u64));
}

#[test]
fn damage_to_one_line_leaves_the_next_alone() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let mut line: Vec<char> = [TEXT, JSON][random.usize(..2)].chars().collect();
        for _ in 0..3 {
            let position = random.usize(..line.len());
            line[position] = ['é', '"', '\\', ' ', '=', '{', ']'][random.usize(..7)];
        }
        let found = log(&format!("{}\n{TEXT}\n", String::from_iter(line)));
        assert_eq!(found.records.last().unwrap().value("worker count"), Some("5"));
    }
}
