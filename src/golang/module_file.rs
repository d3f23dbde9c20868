//! The syntax of `go.mod` and `go.work`.

/// One line, which in a bracketed block takes the block's verb.
#[derive(Debug, PartialEq)]
pub struct Directive {
    pub verb: String,
    pub words: Vec<String>,
    pub line: u32,
}

impl Directive {
    pub fn all_in(text: &str) -> Vec<Self> {
        let (mut all, mut block) = (Vec::new(), None);
        for (line, code) in (1..).zip(text.lines().map(|line| line.split("//").next().unwrap_or_default().trim())) {
            if let Some(verb) = code.strip_suffix('(') {
                block = Some(verb.trim_end());
            } else if code == ")" {
                block = None;
            } else if !code.is_empty() {
                let mut words = code.split_whitespace().map(|word| word.trim_matches(['"', '`']));
                let verb = block.or_else(|| words.next()).unwrap_or_default().to_owned();
                all.push(Self { verb, words: words.map(str::to_owned).collect(), line });
            }
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_gives_its_verb_to_each_line() {
        let all = Directive::all_in("module \"a/b\" // c\r\n\r\nrequire(\r\n\td v1 // indirect\r\n)\r\nuse ./e");
        let lines = all.iter().map(|found| format!("{} {} {}", found.line, found.verb, found.words.join(" ")));
        assert_eq!(Vec::from_iter(lines), ["1 module a/b", "4 require d v1", "6 use ./e"]);
    }
}
