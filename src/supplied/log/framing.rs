//! What stands around a program's own output: prefixes, wrappers, and the breaks within one record.

use std::iter::Peekable;

use super::lines::{LINE_LIMIT, LogLine};
use super::{json, text};

/// A container runtime stores a long line in parts, each but the last tagged `P`.
pub fn join_runtime_parts(line: &mut LogLine, lines: &mut Peekable<impl Iterator<Item = LogLine>>) {
    let mut goes_on = runtime_part(&line.text).is_some_and(|(_, goes_on)| goes_on);
    while goes_on && let Some(next) = lines.next_if(|next| runtime_part(&next.text).is_some()) {
        let (part, has_more) = runtime_part(&next.text).unwrap_or_default();
        line.text.extend((line.text.len() < LINE_LIMIT).then_some(part));
        (goes_on, line.is_terminated) = (has_more, next.is_terminated);
    }
}

/// The text of a line in the container runtime's format, `TIME STREAM TAG TEXT`, and whether more of it follows.
fn runtime_part(line: &str) -> Option<(&str, bool)> {
    let (_, rest) = line.split_once(' ')?;
    let (tag, part) = rest.strip_prefix("stderr ").or(rest.strip_prefix("stdout "))?.split_at_checked(2)?;
    matches!(tag, "P " | "F ").then_some((part, tag == "P "))
}

pub fn unwrapped(line: String) -> String {
    json::docker_line(&line).unwrap_or(line)
}

/// klog writes a value of several lines between `=<` and `>`, each line after a tab. This quotes it, and says whether
/// its end was found.
pub fn join_block(line: &mut LogLine, lines: &mut Peekable<impl Iterator<Item = LogLine>>) -> bool {
    let (mut value, mut after) = (String::new(), None);
    while after.is_none()
        && let Some(next) = lines.next_if(|next| !word_starts(&next.text).any(text::starts_header))
    {
        let next = unwrapped(next.text);
        let inner = without_prefix(next.trim_end());
        after = inner.trim_start_matches(' ').strip_prefix('>').map(str::to_owned);
        if after.is_none() && value.len() < LINE_LIMIT {
            value.extend([inner.trim_start(), "\n"]);
        }
    }

    line.text.truncate(line.text.trim_end().len() - 1);
    line.text += &serde_json::Value::from(value.trim_end()).to_string();
    line.text.extend(after.as_deref());
    after.is_some() && line.text.len() < LINE_LIMIT
}

/// A line as Markdown quotes it. Nothing is left of a code fence.
pub fn without_backticks(line: &str) -> &str {
    match line.trim_start() {
        fence if fence.starts_with("```") && !fence.contains(' ') => "",
        code if code.starts_with('`') && code.ends_with('`') => code.trim_matches('`'),
        _ => line,
    }
}

/// Prefixes vary without end, so a record is looked for at the start of each of the first words.
pub fn word_starts(line: &str) -> impl Iterator<Item = &str> {
    const PREFIX_WORDS_LIMIT: usize = 12;
    let starts = line.match_indices([' ', '\t']).map(|(space, _)| &line[space + 1..]);
    [line].into_iter().chain(starts).filter(|rest| !rest.starts_with(' ')).take(PREFIX_WORDS_LIMIT)
}

/// Without what kubectl, a container runtime or the journal put before a line.
pub fn without_prefix(line: &str) -> &str {
    let words: Vec<_> = line.splitn(7, ' ').collect();
    let is_time =
        |word: &str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('T') && word.contains(':');
    let is_unit = |word: &&str| word.ends_with("]:") && word.contains(|c: char| c.is_ascii_digit());

    let pod = usize::from(pod_of(line).is_some());
    let is_dated = words.iter().take(4).any(|word| word.matches(':').count() >= 2);
    let length = match (words.iter().position(is_unit), &words[pod..]) {
        (Some(unit), _) if is_dated && !words[..unit].contains(&"goroutine") => unit + 1,
        (_, [time, "stderr" | "stdout", "F" | "P", ..]) if is_time(time) => pod + 3,
        (_, [time, ..]) if is_time(time) => pod + 1,
        _ => pod,
    };
    line.splitn(length + 1, ' ').nth(length).unwrap_or_default()
}

pub fn pod_of(line: &str) -> Option<String> {
    let (pod, _) = line.strip_prefix('[')?.split_once(']')?;
    pod.starts_with("pod/").then(|| pod.to_owned())
}
