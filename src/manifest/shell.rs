//! The simple commands of a `sh -c` script. Nothing is expanded, and control flow is not followed.

use super::Word;
use super::lines::with_offsets;

/// A quote that stays open for longer is taken for a stray one, as in the prose of a here-document.
const QUOTED_LINES_LIMIT: usize = 40;

/// Which word is the script, if these words start a shell with `-c`.
pub fn script_position<P>(words: &[Word<P>]) -> Option<usize> {
    let is_shell =
        |word: &Word<P>| matches!(word.text.rsplit('/').next(), Some("sh" | "bash" | "ash" | "dash" | "zsh"));
    let takes_script = |word: &Word<P>| {
        let letters = word.text.strip_prefix('-').unwrap_or_default();
        letters.contains('c') && letters.chars().all(|letter| letter.is_ascii_alphabetic())
    };
    let shell = words.iter().position(is_shell)?;
    let option = shell + words[shell..].iter().position(takes_script)?;
    (option + 1..words.len()).find(|&position| words[position].text != "--")
}

/// Each command from its program on, without redirections. `locate` gives the place of a byte of `script`.
pub fn commands<P>(script: &str, locate: &dyn Fn(usize) -> P) -> Vec<Vec<Word<P>>> {
    let mut commands = Commands { done: Vec::new(), current: Vec::new(), awaits_file: false };
    let mut start = 0;
    while start < script.len() {
        let (line, words) = next_line(&script[start..]);
        let mut cursor = 0;
        for word in words {
            // The lexer gives no offsets, so the word is looked up by the part of it that needs no quoting.
            let head = word.split(|c: char| !c.is_alphanumeric() && !"-_/.".contains(c)).next().unwrap_or_default();
            let found = line[cursor..].find(head).map(|distance| cursor + distance);
            commands.push(&word, locate(start + found.unwrap_or(cursor)));
            cursor = found.map_or(cursor, |found| found + head.len());
        }
        if !line.trim_end().ends_with('\\') {
            commands.end_command();
        }
        start += line.len();
    }
    commands.end_command();
    commands.done
}

/// The first line of `script`, with those that an open quote joins to it, and its words.
fn next_line(script: &str) -> (&str, Vec<String>) {
    let candidates = with_offsets(script).map(|(offset, line)| &script[..offset + line.len()]);
    let split = |line: &str| shlex::split(line.trim_end().trim_end_matches('\\'));
    candidates.take(QUOTED_LINES_LIMIT).find_map(|line| Some((line, split(line)?))).unwrap_or_else(|| {
        let line = script.split_inclusive('\n').next().unwrap_or(script);
        (line, line.split_whitespace().map(str::to_owned).collect())
    })
}

struct Commands<P> {
    done: Vec<Vec<Word<P>>>,
    current: Vec<Word<P>>,
    /// The last word was a redirection without its file.
    awaits_file: bool,
}

impl<P> Commands<P> {
    fn push(&mut self, word: &str, at: P) {
        if matches!(word, ";" | "&" | "&&" | "|" | "||") {
            return self.end_command();
        }
        let text = word.trim_end_matches(';');
        let is_redirection = text.trim_start_matches(['1', '2', '&']).starts_with(['<', '>']);
        let is_file = std::mem::replace(&mut self.awaits_file, is_redirection && text.ends_with(['<', '>']));
        let precedes_program = self.current.is_empty()
            && (matches!(text, "exec" | "env" | "if" | "then" | "else" | "while" | "until" | "do")
                || (text.contains('=') && !text.starts_with('-')));
        if !(is_redirection || is_file || precedes_program) {
            self.current.push(Word { text: text.to_owned(), at });
        }
        if text.len() < word.len() {
            self.end_command();
        }
    }

    fn end_command(&mut self) {
        if !self.current.is_empty() {
            self.done.push(std::mem::take(&mut self.current));
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::manifest::lines::LineIndex;

    fn check(script: &str, expected: &[&str]) {
        let lines = LineIndex::new(script);
        let show = |words: &Vec<Word<u32>>| words.iter().map(|word| format!("{}@{}", word.text, word.at)).join(" ");
        assert_eq!(commands(script, &|offset| lines.line(offset)).iter().map(show).collect_vec(), expected);
    }

    #[test]
    fn commands_end_at_operators_and_lines() {
        check(
            "cd /; A=1 exec app \\\n  --x='a b' >> log 2>&1 | tee\n# no\nls",
            &["cd@1 /@1", "app@1 --x=a b@2", "tee@2", "ls@4"],
        );
    }

    #[test]
    fn quotes_join_lines_unless_they_never_close() {
        check("app 'a\nb' --c", &["app@1 a\nb@1 --c@2"]);
        check("echo it's\napp --c", &["echo@1 it's@1", "app@2 --c@2"]);
    }

    #[test]
    fn quoted_words_come_back_unchanged() {
        let pieces = ["a", "é", " ", "'", "\"", "$X", "=", ",", "*", "#"];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..1000 {
            let mut word = || format!("--{}", (0..4).map(|_| pieces[random.usize(..pieces.len())]).join(""));
            let words = ["app".to_owned(), word(), word()];
            let script = shlex::try_join(words.iter().map(String::as_str)).unwrap();
            let found = commands(&script, &|_| ()).concat();
            assert_eq!(found.into_iter().map(|word| word.text).collect_vec(), words, "{script}");
        }
    }
}
