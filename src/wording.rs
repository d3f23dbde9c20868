//! Phrases that rules, answers and formats share.

use std::fmt::Display;

use itertools::Itertools;

/// A sentence that offers the nearest of `known`, with a space after it; empty if none is near.
pub fn did_you_mean<'n>(name: &str, known: impl IntoIterator<Item = &'n str>) -> String {
    let wanted = name.to_lowercase();
    let score = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let is_part =
            wanted.len().min(candidate.len()) > 2 && (candidate.contains(&wanted) || wanted.contains(&candidate));
        strsim::normalized_damerau_levenshtein(&wanted, &candidate) + if is_part { 0.5 } else { 0.0 }
    };
    let scored = known.into_iter().unique().map(|candidate| (score(candidate), candidate));
    let near = scored.filter(|(score, _)| *score >= 0.55).sorted_by(|a, b| b.0.total_cmp(&a.0)).take(3).collect_vec();
    match near.first() {
        None => String::new(),
        Some((_, best)) if best.eq_ignore_ascii_case(name) => {
            format!("Names are case-sensitive: did you mean `{best}`? ")
        }
        Some(_) => format!("Did you mean {}? ", near.iter().map(|(_, name)| format!("`{name}`")).join(" or ")),
    }
}

pub fn history_hint(kind: &str, name: &str) -> String {
    format!("`{}` shows the releases that have it", shell_line(["karmap", "history", kind, name]))
}

/// `a, b, c and 4 more`.
pub fn some_of(names: impl IntoIterator<Item = impl Display>, limit: usize) -> String {
    let names = names.into_iter().map(|name| name.to_string()).unique().collect_vec();
    match names.len().saturating_sub(limit) {
        0 | 1 => names.join(", "),
        more => format!("{} and {more} more", names[..limit].join(", ")),
    }
}

/// `a, b and c`, each once.
pub fn and_list(names: impl IntoIterator<Item = impl Display>) -> String {
    listed(names, "and")
}

/// `a, b or c`, each once.
pub fn or_list(names: impl IntoIterator<Item = impl Display>) -> String {
    listed(names, "or")
}

fn listed(names: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    match &names.into_iter().map(|name| name.to_string()).unique().collect_vec()[..] {
        [first @ .., last] if !first.is_empty() => format!("{} {conjunction} {last}", first.join(", ")),
        only => only.concat(),
    }
}

/// ` when A=true and B=false`, or nothing.
pub fn when(conditions: impl IntoIterator<Item = impl Display>) -> String {
    let all = conditions.into_iter().join(" and ");
    if all.is_empty() { all } else { format!(" when {all}") }
}

/// Source text on one short line, as code.
pub fn excerpt(source: &str) -> String {
    const LIMIT: usize = 70;
    let line = source.split_whitespace().join(" ").replace('`', "\"");
    if line.chars().count() > LIMIT { format!("`{line:.LIMIT$}…`") } else { format!("`{line}`") }
}

/// `1 test`, `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Quotes only the words that need it. A path or a name holds no control character.
pub fn shell_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=,".contains(c));
    let quoted =
        |word: &str| if is_plain(word) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) };
    words.into_iter().map(|word| quoted(word.as_ref())).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_the_words_that_were_written() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = ["a", "./b", " ", "'", "\"", "$(x)", "`", "\\", "|", "é", "*", "#"];
        for _ in 0..500 {
            let word: String = (0..random.usize(..5)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert_eq!(shlex::split(&shell_line(["go", &word])), Some(vec!["go".to_owned(), word]));
        }
    }

    #[test]
    fn only_near_names_are_offered() {
        let known = ["delivery", "shipStatus", "voyageStatus"];
        assert_eq!(did_you_mean("delivry", known), "Did you mean `delivery`? ");
        assert_eq!(did_you_mean("shipstatus", known), "Names are case-sensitive: did you mean `shipStatus`? ");
        assert_eq!(did_you_mean("status", known), "Did you mean `shipStatus` or `voyageStatus`? ");
        assert_eq!(did_you_mean("anchor", known), "");
    }
}
