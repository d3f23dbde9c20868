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

/// Marks in a [`folded_list`]. Unicode keeps these two for a program's own use, so no text should have them.
const BEFORE_FOLDED_NAME: char = '\u{fdd0}';
const AFTER_FOLDED_NAMES: char = '\u{fdd1}';

/// [`some_of`], but the further names stay in the text, for each format to count, show or open on demand.
pub fn folded_list(names: impl IntoIterator<Item = impl Display>, limit: usize) -> String {
    let names = names.into_iter().map(|name| name.to_string()).unique().collect_vec();
    if names.len().saturating_sub(limit) < 2 {
        return names.join(", ");
    }

    let further = names[limit..].iter().map(|name| format!("{BEFORE_FOLDED_NAME}, {}", unfolded(name))).join("");
    format!("{}{further}{AFTER_FOLDED_NAMES}", names[..limit].join(", "))
}

/// The end of a [`folded_list`].
pub struct FoldedNames {
    /// `and 2 more`.
    pub stand_in: String,
    /// `, d, e`.
    pub names: String,
}

/// A text in pieces, each of which is always shown, with what is folded after it.
pub fn folds(text: &str) -> impl Iterator<Item = (&str, Option<FoldedNames>)> {
    text.split_inclusive(AFTER_FOLDED_NAMES).map(|piece| match piece.split_once(BEFORE_FOLDED_NAME) {
        Some((shown, rest)) if rest.ends_with(AFTER_FOLDED_NAMES) => {
            let stand_in = format!("and {} more", rest.split(BEFORE_FOLDED_NAME).count());
            (shown, Some(FoldedNames { stand_in, names: unfolded(rest) }))
        }
        _ => (piece, None),
    })
}

/// With every name of its folded lists.
pub fn unfolded(text: &str) -> String {
    text.replace([BEFORE_FOLDED_NAME, AFTER_FOLDED_NAMES], "")
}

/// With a count in place of the names that are folded.
pub fn with_counts(text: &str) -> String {
    folds(text)
        .map(|(shown, rest)| rest.map_or(shown.to_owned(), |rest| format!("{shown} {}", rest.stand_in)))
        .collect()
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

/// `a Work`, `an EndpointSlice`.
pub fn with_article(kind: &str) -> String {
    format!("{} {kind}", if kind.starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" })
}

/// `1 test`, `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `1 test in 2 packages and 3 specs`, from each number, its noun and what follows that. Zeros are left out.
pub fn counted<'t>(counts: impl IntoIterator<Item = (usize, &'t str, &'t str)>) -> String {
    let present = counts.into_iter().filter(|(number, ..)| *number > 0);
    and_list(present.map(|(number, noun, rest)| count(number, noun) + rest))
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
    fn a_folded_list_reads_as_a_short_one_or_as_a_whole_one() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let (names, limit) = (0..random.usize(..9), random.usize(1..6));
            let text = format!("{0}; {0}.", folded_list(names.clone(), limit));
            assert_eq!(with_counts(&text), format!("{0}; {0}.", some_of(names.clone(), limit)));
            assert_eq!(unfolded(&text), format!("{0}; {0}.", names.clone().join(", ")));
        }

        let nested = folded_list((1..4).map(|outer| folded_list([outer, 7, 8], 1)), 1);
        assert_eq!(with_counts(&nested), "1 and 2 more and 2 more");
        assert_eq!(unfolded(&nested), "1, 7, 8, 2, 7, 8, 3, 7, 8");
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
