//! Records from klog's text and JSON logs, behind whatever kubectl or a container runtime put before them.

mod exit_line;
mod json;
mod text;

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};

use itertools::Itertools;

use super::{InputLine, SuppliedError, SuppliedFile};

/// JSON logs have no warnings: those come as `Info`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LogLevel {
    Info,
    Warning,
    Error,
    Fatal,
}

/// The logging call. Text logs give the file's name; JSON logs give its last folder too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Caller {
    pub file: String,
    pub line: u32,
}

impl Caller {
    /// Whether it may be in this file.
    pub fn is_in(&self, path: &str) -> bool {
        path.strip_suffix(&self.file).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    }

    fn parse(text: &str) -> Option<Self> {
        let (file, line) = text.rsplit_once(':')?;
        Some(Self { file: file.to_owned(), line: line.parse().ok()? })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LogRecord {
    pub at: InputLine,
    /// `pod/NAME/CONTAINER`, from `kubectl logs --prefix`.
    pub pod: Option<String>,
    pub severity: LogLevel,
    /// `None` too for the error or panic that a process prints, without a header, as it ends.
    pub caller: Option<Caller>,
    /// Of a structured record, without its quotes and values.
    pub message: String,
    pub values: Vec<(String, String)>,
}

impl LogRecord {
    pub fn value(&self, key: &str) -> Option<&str> {
        self.values.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Complete,
    /// The last record has no line break. It may be whole, as in pasted text, or cut.
    Unterminated(InputLine),
    /// The last line stops inside a record.
    CutOff(InputLine),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Log {
    /// Never empty.
    pub records: Vec<LogRecord>,
    /// Lines that are not blank and belong to no record: prompts, stack traces, usage text.
    pub other_lines: Vec<(InputLine, String)>,
    pub ending: Ending,
}

pub fn read(input: &SuppliedFile) -> Result<Log, SuppliedError> {
    let content = input.text()?;
    let mut log = Log { records: Vec::new(), other_lines: Vec::new(), ending: Ending::Complete };
    let mut lines = content.split_inclusive('\n').zip(1..).peekable();
    while let Some((written, number)) = lines.next() {
        let at = input.at(number);
        let (mut line, mut last) = (Cow::from(written.trim_end_matches(['\r', '\n'])), written);
        // A container runtime stores a long line in parts, each but the last tagged `P`.
        while let Some((_, true)) = runtime_part(last)
            && let Some((next, _)) = lines.next_if(|(next, _)| runtime_part(next).is_some())
        {
            line.to_mut().extend(runtime_part(next).map(|(part, _)| part));
            last = next;
        }
        let mut line = json::docker_line(&line).map_or(line, Cow::from);

        // klog writes a value of several lines between `=<` and `>`, each line after a tab.
        if let Some(start) = line.trim_end().strip_suffix("=<") {
            let inside = std::iter::from_fn(|| lines.next_if(|(next, _)| next.contains('\t')));
            let value = inside.filter_map(|(next, _)| Some(next.split_once('\t')?.1.trim_end())).join(" ");
            let end = lines.next_if(|(next, _)| next.contains(" >")).and_then(|(next, _)| next.split_once(" >"));
            line = format!("{start}={}{}", serde_json::Value::from(value), end.map_or("", |(_, rest)| rest)).into();
        }
        let record = parse_record(line.trim_end(), &at).or_else(|| exit_line::parse(line.trim_end(), &at));
        let is_terminated = last.ends_with('\n');
        match &record {
            Some(record) if !is_terminated && has_open_quote(&record.message) => log.ending = Ending::CutOff(at),
            Some(_) if !is_terminated => log.ending = Ending::Unterminated(at),
            Some(_) => log.ending = Ending::Complete,
            None if line.trim().is_empty() => {}
            None => {
                if starts_a_record(&line) {
                    log.ending = Ending::CutOff(at.clone());
                }
                log.other_lines.push((at, line.into_owned()));
            }
        }
        log.records.extend(record);
    }
    if log.records.is_empty() { Err(SuppliedError::NoLogLines(input.name().to_owned())) } else { Ok(log) }
}

/// Hands each record to `visit`, and holds no more than a line at a time. A longer line than this is cut.
pub fn stream(name: &str, log: impl Read, mut visit: impl FnMut(LogRecord)) -> Result<(), SuppliedError> {
    const LINE_LIMIT: u64 = 1 << 20;
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(log);
    let mut reader = BufReader::with_capacity(1 << 16, decoded);
    let unreadable = |error: std::io::Error| SuppliedError::Unreadable(name.to_owned(), error.kind());

    let (mut bytes, mut at, mut is_log) = (Vec::new(), InputLine::first_of(name), false);
    while reader.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut bytes).map_err(unreadable)? > 0 {
        let line = String::from_utf8_lossy(&bytes);
        let line = json::docker_line(&line).map_or(line, Cow::from);
        if let Some(record) = parse_record(line.trim_end(), &at) {
            is_log = true;
            visit(record);
        }

        at.line = at.line.saturating_add(u32::from(bytes.ends_with(b"\n")));
        bytes.clear();
    }

    if is_log { Ok(()) } else { Err(SuppliedError::NoLogLines(name.to_owned())) }
}

/// One line that was pasted, with its header.
pub fn parse_line(line: &str) -> Option<LogRecord> {
    parse_record(line.trim_end(), &InputLine::first_of("the message"))
}

/// A message without a header, which may be a structured one.
pub fn parse_message(message: &str) -> LogRecord {
    let at = InputLine::first_of("the message");
    let plain = || LogRecord {
        at: at.clone(),
        pod: None,
        severity: LogLevel::Info,
        caller: None,
        message: message.to_owned(),
        values: Vec::new(),
    };
    text::parse(&format!("I0101 00:00:00.000000 1 unknown.go:1] {message}"), &at)
        .map_or_else(plain, |record| LogRecord { caller: None, ..record })
}

/// The text of a line in the container runtime's format, `TIME STREAM TAG TEXT`, and whether more of it follows.
fn runtime_part(line: &str) -> Option<(&str, bool)> {
    let (_, rest) = line.trim_end_matches(['\r', '\n']).split_once(' ')?;
    let (tag, part) = rest.strip_prefix("stderr ").or(rest.strip_prefix("stdout "))?.split_at_checked(2)?;
    matches!(tag, "P " | "F ").then_some((part, tag == "P "))
}

/// Prefixes vary without end, so a record is looked for at the start of each of the first words.
fn word_starts(line: &str) -> impl Iterator<Item = &str> {
    const PREFIX_WORDS_LIMIT: usize = 12;
    let starts = line.match_indices([' ', '\t']).map(|(space, _)| &line[space + 1..]);
    [line].into_iter().chain(starts).filter(|rest| !rest.starts_with(' ')).take(PREFIX_WORDS_LIMIT)
}

fn parse_record(line: &str, at: &InputLine) -> Option<LogRecord> {
    let record = word_starts(line).find_map(|rest| text::parse(rest, at).or_else(|| json::parse(rest, at)))?;
    Some(LogRecord { pod: pod_of(line), ..record })
}

fn pod_of(line: &str) -> Option<String> {
    let (pod, _) = line.strip_prefix('[')?.split_once("] ")?;
    pod.starts_with("pod/").then(|| pod.to_owned())
}

fn starts_a_record(line: &str) -> bool {
    word_starts(line).any(|rest| text::starts_header(rest) || json::is_unfinished(rest))
}

fn has_open_quote(message: &str) -> bool {
    (message.matches('"').count() - message.matches("\\\"").count()) % 2 == 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::supplied::input::tests::input;

    const TEXT: &str = r#"E0102 03:04:05.678901      17 sync.go:42] "Could not \"sync\"" err="no route" item={"a":"b c=d"} worker count=5"#;
    const JSON: &str = r#"{"ts":1.5,"caller":"sync.go:42","msg":"Could not \"sync\"","err":"no route","item":{"a":"b c=d"},"worker count":5}"#;

    fn log(text: &str) -> Log {
        read(&input(text)).unwrap()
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
                format!("{time} stderr F {line}"),
                format!("{time} stderr P {}\n{time} stderr F {}", &line[..50], &line[50..]),
                format!("Jan  2 03:04:05 box app[17]: {line}"),
                serde_json::json!({"log": format!("{line}\n"), "stream": "stderr"}).to_string(),
            ] {
                let found = log(&format!("$ kubectl logs app\r\n\r\n{written}\r\n"));
                assert_eq!(found.records, std::slice::from_ref(&expected), "{written}");
                assert_eq!((found.other_lines.len(), found.ending), (1, Ending::Complete));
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
                assert_ne!(
                    log(&format!("{line}\n{}", &line[..length])).ending,
                    Ending::Complete,
                    "{}",
                    &line[..length]
                );
            }
            let second = input("x").at(2);
            assert_eq!(log(&format!("{line}\n{}", &line[..48])).ending, Ending::CutOff(second.clone()));
            assert_eq!(log(&format!("{line}\n{line}")).ending, Ending::Unterminated(second));
            assert_eq!(log(&format!("{line}\nme@box:~$ ")).ending, Ending::Complete);
        }
    }

    #[test]
    fn text_without_records_is_an_error() {
        assert_eq!(read(&input("kind: Pod\n{\"a\": 1}\n")), Err(SuppliedError::NoLogLines("given".into())));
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
}
