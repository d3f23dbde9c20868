//! Import declarations. They are only words and strings, and the import graph needs those of every file, so they are
//! read from the tokens.

use super::literal;
use super::outline::starts_name;
use super::syntax::Name;
use super::token::tokens;

#[derive(Debug, PartialEq)]
pub struct Import {
    pub alias: Option<Name>,
    pub path: Name,
}

impl Import {
    /// What the file calls the package, if that is named after its folder.
    pub fn name(&self) -> &str {
        self.alias.as_deref().or(self.path.rsplit('/').next()).unwrap_or_default()
    }
}

pub fn imports(declaration: &str) -> impl Iterator<Item = Import> {
    let mut alias = None;
    tokens(declaration).skip(1).filter_map(move |(start, token)| {
        let text = declaration.get(start..start + token.len())?;
        let before = std::mem::replace(&mut alias, (text == "." || starts_name(token[0])).then_some(text));
        let path = matches!(token[0], b'"' | b'`').then(|| literal::string(text)).flatten()?;
        Some(Import { alias: before.map(Name::from), path: path.into() })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_import_is_read() {
        let found =
            imports("import (\r\n\t\"a\" // b \"c\"\r\n\td /* e */ `f`; . \"g\"\n\t/* h */ \"\\x69\"\n\t_\"j\")");
        let expected = [(None, "a"), (Some("d"), "f"), (Some("."), "g"), (None, "i"), (Some("_"), "j")];
        assert!(found.eq(expected.map(|(alias, path)| Import { alias: alias.map(Name::from), path: path.into() })));
        assert!(imports("import \"a\"").eq([Import { alias: None, path: "a".into() }]));
    }
}
